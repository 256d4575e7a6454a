//! The stored names, in falling order of base score. A name's number is its tantivy document.

use std::io;

use bytemuck::{Pod, Zeroable};

use super::base::{Place, Points, SmallLog, to_points};
use crate::Result;
use crate::home::{Bundle, BundleWriter, MappedRows, Rows, Table};
use crate::kb::Origin;
use crate::text::{self, Analyser};

/// Words past these are not indexed: such a label is a description, and such a word no word.
const MAX_WORDS: usize = 64;
const MAX_WORD_BYTES: usize = 255;
/// Every this many names, the base score is repeated in a table that is small enough to stay cached.
const LANDMARK_SPACING: usize = 2048;
const POINTS_PER_BASE_STEP: Points = 10;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Name {
    pub entity: u32,
    base: i16,
    origin: u8,
    /// A position in the summary's list of languages. The main one is 0.
    pub language: u8,
}

impl Name {
    pub fn new(entity: u32, origin: Origin, language: u8) -> Self {
        Self { entity, base: 0, origin: origin as u8, language }
    }

    pub fn set_base(&mut self, score: f32) {
        self.base = (to_points(score) / POINTS_PER_BASE_STEP).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
    }

    #[inline]
    pub fn base(&self) -> Points {
        Points::from(self.base) * POINTS_PER_BASE_STEP
    }

    /// Counts from 0 for the highest base score to `u16::MAX`.
    pub fn base_rank(&self) -> u32 {
        (i32::from(i16::MAX) - i32::from(self.base)) as u32
    }

    pub fn origin(&self) -> Origin {
        Origin::ALL.get(usize::from(self.origin)).copied().unwrap_or(Origin::Title)
    }
}

/// A word of a name: 26 bits of stem, 2 of place and 4 of form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Token(u32);

impl Token {
    pub const MAX_STEMS: usize = 1 << 26;

    pub fn new(stem: u32, place: Place, form: Form) -> Self {
        Self(stem << 6 | (place as u32) << 4 | u32::from(form.0))
    }

    pub fn stem(self) -> u32 {
        self.0 >> 6
    }

    /// With the stem that `numbers` has in the place of its own.
    pub fn renumbered(self, numbers: &[u32]) -> Self {
        Self::new(numbers[self.stem() as usize], self.place(), self.form())
    }

    /// Stem and place together, which name a posting list.
    pub fn term(self) -> u32 {
        self.0 >> 4
    }

    pub fn place(self) -> Place {
        [Place::Main, Place::Qualifier, Place::Stop, Place::Stop][(self.term() & 3) as usize]
    }

    pub fn form(self) -> Form {
        Form(self.0 as u8 & 15)
    }
}

/// Tells apart the words of one stem, well enough: by their length, a final s, and whether they are ASCII.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Form(u8);

impl Form {
    /// `word` is normalised.
    pub fn of(word: &str) -> Self {
        Self((text::ascii(word).len() % 4) as u8 | u8::from(word.ends_with('s')) << 2 | u8::from(!word.is_ascii()) << 3)
    }

    /// One of eight bits.
    pub fn ending(self) -> u8 {
        1 << (self.0 & 7)
    }
}

/// Hands each word of a name to `take`, as the index spells it.
pub fn for_each_word(name: &str, analyser: Analyser, mut take: impl FnMut(&str, Place, Form)) {
    let normalised = text::normalise(name);
    let words = text::words(&normalised);
    let is_stop_word =
        |word: &text::Word| text::is_latin(&word.text) && analyser.is_stop_word(&text::ascii(&word.text));
    let has_content = words.iter().any(|word| !word.in_qualifier && !is_stop_word(word));
    for word in words.iter().filter(|word| word.text.len() <= MAX_WORD_BYTES).take(MAX_WORDS) {
        let place = match (is_stop_word(word), word.in_qualifier) {
            (true, in_qualifier) if has_content || in_qualifier => Place::Stop,
            (_, true) => Place::Qualifier,
            (_, false) => Place::Main,
        };
        take(&text::ascii(&word.text), place, Form::of(&word.text));
    }
}

/// The names of a build, before they are written.
#[derive(Default)]
pub struct NameTables {
    pub names: Vec<Name>,
    pub tokens: Rows<Token>,
    /// Empty for a title, which the entity has.
    pub texts: Rows<u8>,
    /// By stem.
    pub idfs: Vec<SmallLog>,
}

impl NameTables {
    pub fn write(&self, out: &mut BundleWriter) -> io::Result<()> {
        let landmarks: Vec<Points> = self.names.iter().step_by(LANDMARK_SPACING).map(Name::base).collect();
        out.table("name.landmarks", &landmarks)?;
        out.table("names", &self.names)?;
        self.tokens.write("name.tokens", out)?;
        self.texts.write("name.texts", out)?;
        out.table("stem.idfs", &self.idfs)
    }
}

pub struct Names {
    pub names: Table<Name>,
    pub tokens: MappedRows<Token>,
    pub texts: MappedRows<u8>,
    idfs: Table<SmallLog>,
    landmarks: Table<Points>,
}

impl Names {
    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        Ok(Self {
            names: bundle.table("names")?,
            tokens: MappedRows::open(bundle, "name.tokens")?,
            texts: MappedRows::open(bundle, "name.texts")?,
            idfs: bundle.table("stem.idfs")?,
            landmarks: bundle.table("name.landmarks")?,
        })
    }

    pub fn stem_count(&self) -> u32 {
        self.idfs.len() as u32
    }

    pub fn idf(&self, stem: u32) -> f32 {
        self.idfs.get(stem as usize).map_or(0.0, |idf| idf.get())
    }

    /// A number from which on every name's base score is below `base`.
    pub(super) fn end_of(&self, base: Points) -> u32 {
        (self.landmarks.partition_point(|&landmark| landmark >= base) * LANDMARK_SPACING) as u32
    }
}

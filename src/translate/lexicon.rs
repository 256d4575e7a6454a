//! A stored table from source words to scored English words. Neighbours and dictionaries both use it.

use std::borrow::Cow;
use std::io;

use fst::{IntoStreamer, Streamer};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tantivy::directory::OwnedBytes;

use crate::home::{Bundle, BundleWriter, MappedRows, Rows};
use crate::math::touch;
use crate::{Result, text};

/// Scores are stored in steps of this, which covers CSLS's range in 16 bits.
const SCORE_STEP: f32 = 1.0 / 8192.0;

const MIN_ROOT_LETTERS: usize = 4;
const MAX_ENDING_LETTERS: u32 = 3;
const FORMS_TRIED: usize = 12;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
struct Translation {
    english: u32,
    score: i16,
}

/// Collects distinct source words with their translations, most frequent word first.
#[derive(Default)]
pub struct LexiconBuilder<'a> {
    sources: Vec<&'a str>,
    english: IndexSet<&'a str, FxBuildHasher>,
    entries: Rows<Translation>,
}

impl<'a> LexiconBuilder<'a> {
    pub fn add(&mut self, source: &'a str, translations: impl Iterator<Item = (&'a str, f32)>) {
        let entry = |(english, score): (&'a str, f32)| Translation {
            english: self.english.insert_full(english).0 as u32,
            score: (score / SCORE_STEP).round() as i16,
        };
        let entries: Vec<Translation> = translations.map(entry).collect();
        self.entries.push(&entries);
        self.sources.push(source);
    }

    pub fn write(&self, out: &mut BundleWriter) -> io::Result<()> {
        out.table("words", &word_map(self.sources.iter().map(|&word| word.into()).zip(0..).collect())?)?;
        let accented = self.sources.iter().zip(0..).filter(|(word, _)| !word.is_ascii());
        out.table("plain", &word_map(accented.map(|(word, rank)| (text::ascii(word), rank)).collect())?)?;
        self.english.iter().collect::<Rows<u8>>().write("english", out)?;
        self.entries.write("entries", out)
    }
}

/// Of equal words, the most frequent counts.
fn word_map(mut ranks: Vec<(Cow<str>, u64)>) -> io::Result<Vec<u8>> {
    ranks.sort_unstable();
    ranks.dedup_by(|later, first| later.0 == first.0);
    let map = fst::Map::from_iter(ranks.iter().map(|(word, rank)| (word.as_bytes(), *rank)));
    Ok(map.map_err(io::Error::other)?.into_fst().into_inner())
}

pub struct Lexicon {
    ranks: fst::Map<OwnedBytes>,
    /// The words that are not ASCII, by their spelling in ASCII.
    plain_ranks: fst::Map<OwnedBytes>,
    english: MappedRows<u8>,
    entries: MappedRows<Translation>,
}

impl Lexicon {
    pub fn open(bundle: &Bundle) -> Result<Self> {
        let map = |table: &str| fst::Map::new(bundle.bytes(table)?).map_err(|_| bundle.unreadable(table));
        Ok(Self {
            ranks: map("words")?,
            plain_ranks: map("plain")?,
            english: MappedRows::open(bundle, "english")?,
            entries: MappedRows::open(bundle, "entries")?,
        })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Looks up a normalised word.
    pub fn entry(&self, word: &str) -> Option<Entry<'_>> {
        self.ranks.get(word).map(|rank| Entry { lexicon: self, rank: rank as u32, changes: 0 })
    }

    /// Like [`Lexicon::entry`], but the word may lack its accents, have others, or write ä as ae.
    pub fn entry_by_letters(&self, word: &str) -> Option<Entry<'_>> {
        self.entry(word).or_else(|| {
            let plain = text::ascii(word);
            let unaccented = || self.ranks.get(&*plain).filter(|_| text::is_latin(word));
            let umlauts = || self.plain_ranks.get(plain.replace("ae", "a").replace("oe", "o").replace("ue", "u"));
            let rank = self.plain_ranks.get(&*plain).or_else(unaccented).or_else(umlauts)?;
            Some(Entry { lexicon: self, rank: rank as u32, changes: 0 })
        })
    }

    fn starting_with(&self, prefix: &str) -> fst::map::Stream<'_> {
        self.ranks.range().ge(prefix).lt([prefix.as_bytes(), &[0xff]].concat()).into_stream()
    }

    /// Another form of the word: the one that differs least, and only in its last letters.
    pub fn inflection_of(&self, word: &str) -> Option<Entry<'_>> {
        let ends = word.char_indices().skip(MIN_ROOT_LETTERS).map(|(end, _)| end).chain([word.len()]);
        let roots: Vec<&str> =
            ends.map(|end| &word[..end]).filter(|root| root.chars().count() >= MIN_ROOT_LETTERS).collect();
        let mut best: Option<(u32, u32)> = None;
        for (cut, root) in (0..=MAX_ENDING_LETTERS).zip(roots.into_iter().rev()) {
            if best.is_some_and(|(changes, _)| changes < cut) {
                break;
            }
            let mut forms = self.starting_with(root);
            for _ in 0..FORMS_TRIED {
                let Some((form, rank)) = forms.next() else { break };
                let added = String::from_utf8_lossy(&form[root.len()..]).chars().count() as u32;
                if added <= MAX_ENDING_LETTERS && cut + added > 0 {
                    best = best.into_iter().chain([(cut + added, rank as u32)]).min();
                }
            }
        }
        best.map(|(changes, rank)| Entry { lexicon: self, rank, changes })
    }
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    lexicon: &'a Lexicon,
    /// The word's place in its source file, which is in order of frequency.
    pub rank: u32,
    /// How many letters of the ending were cut or added to find it.
    pub changes: u32,
}

impl<'a> Entry<'a> {
    /// Best first.
    pub fn translations(self) -> impl ExactSizeIterator<Item = (&'a str, f32)> {
        let Lexicon { english, entries, .. } = self.lexicon;
        touch(
            entries
                .row(self.rank)
                .iter()
                .map(|each| english.row(each.english).first().map_or(0, |&first| first.into())),
        );
        entries.row(self.rank).iter().map(|each| (english.text(each.english), f32::from(each.score) * SCORE_STEP))
    }
}

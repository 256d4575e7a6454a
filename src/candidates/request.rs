//! What a caller asks for, and what comes back.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::Explanation;
use crate::index::Entity;
use crate::kb::Kind;
use crate::text::{Language, normalise};
use crate::{Error, Result};

/// For each word of a mention, English words with their scores.
pub type SimilarWords = BTreeMap<String, Vec<(String, f64)>>;

/// A text that names an entity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mention<'a> {
    /// Literal text of at most 1,000 characters.
    pub text: &'a str,
    /// `None` searches with every language pack.
    pub language: Option<Language>,
    /// Replaces the vector look-up for the words that it has.
    pub similar_words: Option<&'a SimilarWords>,
    /// Scored English mentions, which [`Method::Paper`] searches for instead of translating.
    pub plausible: Option<&'a [(String, f64)]>,
}

impl<'a> Mention<'a> {
    /// A mention in `language`, or in an unknown one for `None`.
    pub fn new(text: &'a str, language: impl Into<Option<Language>>) -> Self {
        Self { text, language: language.into(), ..Self::default() }
    }

    /// The caller's own neighbours of a normalised word, best first.
    pub(super) fn neighbours_of(&self, word: &str) -> Option<Vec<(String, f64)>> {
        let mut given = self.similar_words?.iter().find(|(given, _)| normalise(given) == word)?.1.clone();
        given.sort_by(|a, b| b.1.total_cmp(&a.1));
        Some(given)
    }
}

/// How candidates are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Method {
    /// Score every combination of the words' alternatives at once
    #[default]
    Lattice,
    /// Run BM25 for the ten best combinations, as Liu et al. (2021) do
    Paper,
}

/// A part of the lattice method that can be switched off, to measure what it adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Source {
    /// CSLS neighbours
    Vectors,
    /// The pack's dictionary
    Dictionary,
    /// Similar spellings and romanisations
    Spelling,
    /// Compounds, inflections, missing accents, phrases and numerals
    Words,
    /// The ranker, which leaves the lattice's order
    Reranking,
    /// The name model
    Names,
}

/// The parts that are switched on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sources(u8);

impl Sources {
    pub const ALL: Self = Self(u8::MAX);

    pub fn without(self, source: Source) -> Self {
        Self(self.0 & !(1 << source as u8))
    }

    pub fn has(self, source: Source) -> bool {
        self.0 & 1 << source as u8 != 0
    }
}

/// Settings of a retrieval.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// How many candidates to return at most.
    pub top: usize,
    /// How to find them.
    pub method: Method,
    /// Which kinds of entity may be candidates.
    pub kinds: Vec<Kind>,
    /// Parts of the lattice method to leave out.
    pub without: Vec<Source>,
    /// Whether to fill in [`Retrieval::explanation`].
    pub explain: bool,
    /// Whether JSON output has each candidate's label and description.
    pub labels: bool,
    /// When to give up, with [`Error::Deadline`]. It is looked at between mentions.
    pub deadline: Option<Instant>,
    /// Ends the call early, in the same way.
    pub cancellation: Option<Cancellation>,
}

/// A flag that another thread sets to end a call. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Makes the calls that have this flag fail with [`Error::Deadline`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Options {
    pub(crate) fn check_time(&self) -> Result<()> {
        let is_cancelled = self.cancellation.as_ref().is_some_and(|flag| flag.0.load(Ordering::Relaxed));
        if is_cancelled || self.deadline.is_some_and(|deadline| deadline < Instant::now()) {
            Err(Error::Deadline)
        } else {
            Ok(())
        }
    }

    pub(crate) fn sources(&self) -> Sources {
        self.without.iter().copied().fold(Sources::ALL, Sources::without)
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            top: 1000,
            method: Method::default(),
            kinds: Kind::ALL.to_vec(),
            without: Vec::new(),
            explain: false,
            labels: false,
            deadline: None,
            cancellation: None,
        }
    }
}

/// An entity that a mention may name.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    /// The entity.
    pub entity: Entity<'a>,
    /// Higher is better. It orders one mention's candidates, and is no probability.
    pub score: f64,
}

/// The answer for one mention.
#[derive(Clone, Debug, Default)]
pub struct Retrieval<'a> {
    /// Best first. Ties go to resources, then categories, then classes, and then by URI.
    pub candidates: Vec<Candidate<'a>>,
    /// The 20 best word-by-word translations, with their scores.
    pub plausible: Vec<(String, f64)>,
    /// Why, if [`Options::explain`] is set.
    pub explanation: Option<Explanation>,
    pub(crate) is_labelled: bool,
}

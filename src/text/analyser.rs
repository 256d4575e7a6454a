//! The part of the analysis that depends on the language of the names: stems and stop words.

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

use super::{ascii, normalise, words};
use crate::text::Language;

/// Most frequent first, and spelt as in the index. The `s` is that of a possessive.
const ENGLISH: [&str; 17] =
    ["the", "of", "and", "in", "a", "s", "for", "on", "to", "at", "by", "from", "with", "an", "as", "is", "or"];
const MAX_STOP_WORD_BYTES: usize = 5;

#[derive(Clone, Copy)]
pub struct Analyser {
    /// Words are stemmed as the index spells them, so only languages in the Latin script have a stemmer.
    stemmer: Option<Algorithm>,
    /// Words that say nothing about which name is meant.
    pub stop_words: &'static [&'static str],
}

impl Analyser {
    pub fn of(language: Language) -> Self {
        use Algorithm::*;
        let (stemmer, stop_words): (_, &[&str]) = match language.as_str() {
            "en" => (Some(English), &ENGLISH),
            "de" => (Some(German), &["der", "von", "und", "die", "in", "des", "das", "im", "am", "den", "fur", "zu"]),
            "es" => (Some(Spanish), &["de", "la", "el", "del", "y", "en", "los", "las", "a", "al", "por", "para"]),
            "fr" => (Some(French), &["de", "la", "le", "du", "des", "et", "les", "d", "l", "en", "a", "au", "sur"]),
            "it" => (Some(Italian), &["di", "del", "la", "il", "e", "della", "in", "dei", "d", "l", "a", "le", "per"]),
            "nl" => (Some(Dutch), &["van", "de", "het", "en", "in", "der", "voor", "op", "een", "aan"]),
            "pt" => (Some(Portuguese), &["de", "do", "da", "o", "a", "e", "dos", "das", "em", "os", "as", "no", "na"]),
            "ro" => (Some(Romanian), &["de", "din", "si", "a", "al", "la", "lui", "in", "pe", "cu"]),
            "da" => (Some(Danish), &["i", "og", "af", "for", "den", "det", "de", "til"]),
            "no" | "nb" => (Some(Norwegian), &["i", "og", "av", "for", "den", "det", "de", "til"]),
            "sv" => (Some(Swedish), &["i", "och", "av", "for", "den", "det", "de", "till"]),
            "fi" => (Some(Finnish), &["ja"]),
            _ => (None, &[]),
        };
        Self { stemmer, stop_words }
    }

    /// The Snowball stem of a lower-case word.
    pub fn stem(self, word: &str) -> Cow<'_, str> {
        self.stemmer.map_or(word.into(), |algorithm| Stemmer::new(algorithm).stem(word))
    }

    pub fn is_stop_word(self, word: &str) -> bool {
        word.len() <= MAX_STOP_WORD_BYTES && self.stop_words.contains(&word)
    }

    /// A name's words without its stop words and qualifier, as the index spells them.
    pub fn main_words(self, name: &str) -> Vec<String> {
        let normalised = normalise(name);
        let main = words(&normalised).into_iter().filter(|word| !word.in_qualifier);
        main.map(|word| ascii(&word.text).into_owned()).filter(|word| !self.is_stop_word(word)).collect()
    }
}

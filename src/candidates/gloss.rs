//! Quick facts about the words of running text, for which a slot would be too slow.

use super::lattice::{commonness, is_function_word};
use super::request::{Source, Sources};
use super::retriever::Retriever;
use crate::math::Clustered;
use crate::text::{self, Language};

/// In a context, a word counts with the meanings that have this share of its probability.
const MIN_MEANING_SHARE: f32 = 0.08;

impl Retriever {
    /// Up to `count` translations of a normalised word, best first, and whether it is a function word.
    pub fn glosses(&self, word: &str, language: Option<Language>, count: usize) -> (Vec<String>, bool) {
        let translator = self.translator(language, Sources::ALL);
        let neighbours =
            translator.neighbour_tables().filter_map(|table| table.entry(word)).min_by_key(|entry| entry.rank);
        let listed =
            translator.dictionaries().filter_map(|table| table.entry(word)).flat_map(|entry| entry.translations());
        let listed: Vec<&str> = listed.map(|each| each.0).collect();
        let near: Vec<&str> =
            neighbours.into_iter().flat_map(|entry| entry.translations()).map(|each| each.0).collect();
        // What both give is the surest, and a dictionary lists many a word as its own translation.
        let ranked = near
            .iter()
            .filter(|each| listed.contains(each))
            .chain(listed.iter().filter(|each| **each != word))
            .chain(near.first());
        let distinct: indexmap::IndexSet<&&str> = ranked.filter(|_| word.starts_with(char::is_alphabetic)).collect();
        let is_frequent = neighbours.is_some_and(|entry| is_function_word(word, commonness(entry.rank)));
        (distinct.into_iter().take(count).map(|&each| each.to_owned()).collect(), is_frequent)
    }

    /// What a normalized word of a context may mean, with probabilities. A foreign function word means nothing.
    pub fn meanings(&self, word: &str, language: Option<Language>) -> Vec<(String, f32)> {
        if self.packs_for(language).is_empty() {
            return vec![(text::ascii(word).into_owned(), 1.0)];
        }
        let slot = self.translator(language, Sources::ALL.without(Source::Spelling)).slot(word, None);
        let meanings = slot.alternatives.into_iter().filter(|each| each.share >= MIN_MEANING_SHARE);
        // A slot has only the words of names, and a small knowledge base has many more in its abstracts.
        let is_in_no_name = |word: &String| self.index.stem_number(&self.index.analyser.stem(word)).is_none();
        let gloss = self.glosses(word, language, 1).0.pop().or_else(|| Some(word.to_owned())).filter(is_in_no_name);
        let all = meanings.map(|each| (each.text, each.share)).chain(gloss.map(|word| (word, 1.0)));
        all.filter(|_| !slot.is_stop_word).collect()
    }

    /// The clusters of a language's words, if a pack has its vectors.
    pub fn clusters(&self, language: Option<Language>) -> &[Clustered] {
        let is_main = language == Some(self.index.language());
        let packs = self.packs.iter().filter(|pack| is_main || Some(pack.language) == language);
        packs
            .filter_map(|pack| Some(&*pack.clusters.as_ref()?[usize::from(is_main)]))
            .max_by_key(|table| table.len())
            .unwrap_or_default()
    }
}

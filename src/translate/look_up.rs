//! A word's translations, from a home's packs or straight from two files of vectors.

use serde::Serialize;

use super::{Entry, Pack, nms};
use crate::home::{Home, rounded};
use crate::index::Index;
use crate::text::{Analyser, Language, normalise};
use crate::{Error, Result};

/// What one pack knows of a word.
#[derive(Clone, Debug, Serialize)]
pub struct Translations {
    /// As it was asked for.
    pub word: String,
    /// The pack's language, or `None` if no pack has the word.
    pub lang: Option<Language>,
    /// Its CSLS neighbours with their scores, best first.
    pub neighbours: Vec<(String, f64)>,
    /// Those of them that SemanticNMS drops, since a better one has their stem.
    pub suppressed: Vec<String>,
    /// Its entries in the dictionary.
    pub dictionary: Vec<String>,
}

/// Looks each word up in the pack of `language`, or for `None` in each pack that has it. The home needs no index.
pub fn translate(home: &Home, words: &[impl AsRef<str>], language: Option<Language>) -> Result<Vec<Translations>> {
    let mut packs = Pack::open_all(home)?;
    packs.retain(|pack| language.is_none_or(|language| language == pack.language));
    if packs.is_empty() {
        let cause =
            language.map_or("this home has no pack".to_owned(), |code| format!("this home has no pack for '{code}'"));
        return Err(Error::home(home.path(), cause, "make one with `xel setup LANG` or `xel add-language LANG`"));
    }
    let analyser = Analyser::of(Index::summary_of(home)?.map_or(Language::ENGLISH, |index| index.language));
    let look_up = |word: &str| {
        let mut found: Vec<Translations> = packs.iter().filter_map(|pack| pack.translations(word, analyser)).collect();
        let (neighbours, suppressed, dictionary) = Default::default();
        let unknown = Translations { word: word.to_owned(), lang: None, neighbours, suppressed, dictionary };
        found.extend(found.is_empty().then_some(unknown));
        found
    };
    home.guarded(|| Ok(words.iter().flat_map(|word| look_up(word.as_ref())).collect()))
}

impl Pack {
    fn translations(&self, word: &str, analyser: Analyser) -> Option<Translations> {
        let normalised = normalise(word.trim());
        let [neighbours, dictionary] =
            [&self.neighbours, &self.dictionary].map(|table| table.as_ref()?.entry(&normalised));
        let scored = |entry: Option<Entry>| -> Vec<(String, f64)> {
            entry
                .into_iter()
                .flat_map(Entry::translations)
                .map(|(text, score)| (text.to_owned(), rounded(score)))
                .collect()
        };
        neighbours.or(dictionary).map(|_| Translations {
            word: word.to_owned(),
            lang: Some(self.language),
            suppressed: nms::suppress(analyser, scored(neighbours).into_iter())
                .1
                .into_iter()
                .map(|each| each.word)
                .collect(),
            neighbours: scored(neighbours),
            dictionary: scored(dictionary).into_iter().map(|(text, _)| text).collect(),
        })
    }
}

//! A language pack: a table of CSLS neighbours, a dictionary, or both. Each is a part of the home.

use std::collections::BTreeSet;

use serde::Serialize;

use super::lexicon::Lexicon;
use super::subwords::Subwords;
use crate::Result;
use crate::home::{Home, Part, Table};
use crate::math::Clustered;
use crate::text::Language;

/// What a language pack holds.
#[derive(Clone, Debug, Serialize)]
pub struct PackSummary {
    /// The language that it translates.
    pub language: Language,
    /// Words with stored neighbours.
    pub vector_words: usize,
    /// Recall@10 of those neighbours against exact search.
    pub neighbour_recall: Option<f64>,
    /// Words and phrases in the dictionary.
    pub dictionary_words: usize,
    /// The files that its vectors came from.
    pub sources: Vec<String>,
}

pub struct Pack {
    pub language: Language,
    pub neighbours: Option<Lexicon>,
    pub dictionary: Option<Lexicon>,
    pub subwords: Option<Subwords>,
    /// Of its words, and of those of the language of the names.
    pub clusters: Option<[Table<Clustered>; 2]>,
    recall: Option<f64>,
    sources: Vec<String>,
}

impl Pack {
    /// Every pack of a home, by language code.
    pub fn open_all(home: &Home) -> Result<Vec<Self>> {
        let code = |part: &str| Part::named(part)?.language();
        let languages: BTreeSet<Language> = home.parts().filter_map(|(part, _)| code(part)).collect();
        languages.into_iter().map(|language| Self::open(home, language)).collect()
    }

    pub fn open(home: &Home, language: Language) -> Result<Self> {
        let vectors = home.bundle(Part::Vectors(language))?;
        let dictionary = home.bundle(Part::Dictionary(language))?;
        Ok(Self {
            language,
            neighbours: vectors.as_ref().map(Lexicon::open).transpose()?,
            dictionary: dictionary.as_ref().map(Lexicon::open).transpose()?,
            subwords: vectors.as_ref().map(Subwords::open).transpose()?.flatten(),
            clusters: vectors
                .as_ref()
                .and_then(|bundle| Some([bundle.table("clusters").ok()?, bundle.table("target_clusters").ok()?])),
            sources: vectors.as_ref().and_then(|bundle| bundle.json("sources").ok()).unwrap_or_default(),
            recall: vectors.map(|bundle| bundle.json("recall")).transpose()?,
        })
    }

    pub fn summary(&self) -> PackSummary {
        PackSummary {
            language: self.language,
            vector_words: self.neighbours.as_ref().map_or(0, Lexicon::len),
            neighbour_recall: self.recall,
            sources: self.sources.clone(),
            dictionary_words: self.dictionary.as_ref().map_or(0, Lexicon::len),
        }
    }
}

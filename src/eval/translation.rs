//! Precision of word translation, as MUSE measures it: for each source word, any listed translation counts.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::report::{Report, percent};
use crate::home::Home;
use crate::text::Language;
use crate::translate::{VectorPair, dictionary, translate};
use crate::{Error, Progress, Result};

/// Whose neighbours to score.
#[derive(Clone, Copy)]
pub enum Neighbours<'a> {
    /// Those of two files of aligned vectors: the source and the target.
    Vectors(&'a Path, &'a Path),
    /// Those of a home's pack, in this language or else the one that has most of a dictionary's words.
    Pack(&'a Home, Option<Language>),
}

/// The scores on one dictionary, in percent.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "named as in the JSON")]
pub struct TranslationScores {
    pub file: String,
    /// The source words that were scored.
    pub words: usize,
    /// Those that were not, for want of a vector.
    pub skipped: usize,
    #[serde(rename = "p@1")]
    pub at_1: f64,
    #[serde(rename = "p@5")]
    pub at_5: f64,
    #[serde(rename = "p@10")]
    pub at_10: f64,
}

/// Scores CSLS neighbours against test dictionaries.
pub fn translation(
    files: &[PathBuf],
    of: Neighbours,
    encoding: Option<crate::files::Encoding>,
    progress: &Progress,
) -> Result<Report<TranslationScores>> {
    let gold = files
        .iter()
        .map(|path| dictionary::read(std::slice::from_ref(path), encoding, progress))
        .collect::<Result<Vec<_>>>()?;
    let vectors = match of {
        Neighbours::Vectors(source, target) => Some(VectorPair::read([source, target], progress)?),
        Neighbours::Pack(..) => None,
    };
    let score = |(path, gold): (&PathBuf, &dictionary::Dictionary)| {
        let words: Vec<&str> = gold.keys().map(String::as_str).collect();
        let found = match of {
            Neighbours::Pack(home, language) => {
                let mut known = std::collections::BTreeMap::<Language, usize>::new();
                translate(home, &words, language)?
                    .iter()
                    .filter_map(|word| word.lang)
                    .for_each(|pack| *known.entry(pack).or_default() += 1);
                let language = known.into_iter().max_by_key(|&(_, count)| count).map(|(pack, _)| pack).or(language);
                let found = translate(home, &words, language)?.into_iter();
                found.map(|word| word.neighbours.into_iter().map(|(text, _)| text).collect()).collect()
            }
            Neighbours::Vectors(..) => {
                vectors.iter().flat_map(|vectors| vectors.neighbours(&words)).collect::<Vec<_>>()
            }
        };
        let can_be_found = |meaning: &String| vectors.as_ref().is_none_or(|vectors| vectors.has_target(meaning));
        let scored = gold
            .values()
            .zip(&found)
            .filter(|(meanings, found)| !found.is_empty() && meanings.iter().any(can_be_found));
        let places: Vec<Option<usize>> =
            scored.map(|(meanings, found)| found.iter().position(|word| meanings.contains(word))).collect();
        if places.is_empty() {
            return Err(Error::input(path, None, "none of its words has a vector", "put the source word first"));
        }
        let [at_1, at_5, at_10] =
            [1, 5, 10].map(|cut| percent(places.iter().flatten().filter(|&&place| place < cut).count(), places.len()));
        Ok(TranslationScores {
            file: path.display().to_string(),
            words: places.len(),
            skipped: words.len() - places.len(),
            at_1,
            at_5,
            at_10,
        })
    };
    Ok(Report::new(files.iter().zip(&gold).map(score).collect::<Result<_>>()?))
}

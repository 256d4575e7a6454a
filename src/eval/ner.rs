//! Entity precision, recall and F1, as conlleval counts them: span and type must both be right.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;

use super::tally::prf;
use crate::Result;
use crate::annotate::ner::Named;
use crate::engine::Engine;
use crate::formats::{ReadOptions, conll};

/// Percentages over some entities.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs, reason = "named as in the JSON")]
pub struct Matches {
    pub gold: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Matches {
    pub(super) fn new(right: usize, found: usize, gold: usize) -> Self {
        let [precision, recall, f1] = prf(right, found, gold);
        Self { gold, precision, recall, f1 }
    }
}

/// The scores of a recogniser on one file.
#[derive(Clone, Debug, Serialize)]
pub struct NerScores {
    /// The file's path.
    pub file: String,
    /// How many tokens it has.
    pub tokens: usize,
    /// Over all entities.
    #[serde(flatten)]
    pub all: Matches,
    /// With the types left aside.
    pub span_f1: f64,
    /// Over those of each type.
    pub kinds: BTreeMap<String, Matches>,
}

/// Tags a CoNLL file's sentences, and scores that against its tags.
pub fn ner(engine: &Engine, path: &Path, reading: &ReadOptions) -> Result<NerScores> {
    let sentences = engine.sentences(path, reading, conll::read_tagged)?;
    let found: Vec<Vec<Named>> =
        engine.guarded(|| Ok(sentences.par_iter().map(|each| engine.recognise(each)).collect()))?;
    let score = |is_counted: &dyn Fn(&Named) -> bool, is_same: fn(&Named, &Named) -> bool| {
        let pairs = sentences
            .iter()
            .zip(&found)
            .flat_map(|(sentence, found)| found.iter().map(move |each| (each, &sentence.entities)));
        let pairs = pairs.filter(|(each, _)| is_counted(each));
        let right = pairs.clone().filter(|(each, gold)| gold.iter().any(|gold| is_same(each, gold))).count();
        Matches::new(
            right,
            pairs.count(),
            sentences.iter().flat_map(|each| &each.entities).filter(|gold| is_counted(gold)).count(),
        )
    };
    let classes: std::collections::BTreeSet<&String> =
        sentences.iter().flat_map(|each| &each.entities).map(|gold| &gold.class).collect();
    Ok(NerScores {
        file: path.display().to_string(),
        tokens: sentences.iter().map(|sentence| sentence.words.len()).sum(),
        all: score(&|_| true, Named::is_same),
        span_f1: score(&|_| true, |a, b| a.tokens == b.tokens).f1,
        kinds: classes
            .into_iter()
            .map(|class| (class.clone(), score(&|each| each.class == *class, Named::is_same)))
            .collect(),
    })
}

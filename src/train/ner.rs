//! Training a recogniser on CoNLL files.

use std::path::PathBuf;

use crate::annotate::ner::{self, NerModel, NerOptions};
use crate::engine::Engine;
use crate::formats::{ReadOptions, conll};
use crate::{Error, Progress, Result};

/// What to train a recogniser on.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct NerData {
    /// CoNLL or IOB2 files: a token and its tag a line, and a blank line after each sentence.
    #[cfg_attr(feature = "cli", arg(value_name = "FILE", required = true))]
    pub files: Vec<PathBuf>,
    /// Such a file, only to set the balance of precision and recall; may be repeated.
    #[cfg_attr(feature = "cli", arg(long = "dev", value_name = "FILE"))]
    pub tuning: Vec<PathBuf>,
    /// Text with a tweet or paragraph a line, for clusters, letter case and self-training; may be repeated.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub unlabelled: Vec<PathBuf>,
    /// How to read them all.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub reading: ReadOptions,
}

/// Trains a recogniser. The engine's home gives it names, translations and word clusters.
pub fn train_ner(engine: &Engine, data: &NerData, options: &NerOptions, progress: &Progress) -> Result<NerModel> {
    let read = |paths: &[PathBuf], read: conll::Read| {
        let files = paths.iter().map(|path| engine.sentences(path, &data.reading, read));
        files.collect::<Result<Vec<_>>>().map(|files| files.concat())
    };
    let (labelled, tuning) = (read(&data.files, conll::read_tagged)?, read(&data.tuning, conll::read_tagged)?);
    let unlabelled = read(&data.unlabelled, conll::read_untagged)?;
    let first = data.files.first().cloned().unwrap_or_default();
    if labelled.iter().all(|sentence| sentence.entities.is_empty()) {
        return Err(Error::input(&first, None, "no token is tagged as an entity", "give a file with B- and I- tags"));
    }
    engine.guarded(|| Ok(ner::train(&engine.retriever, [&labelled, &unlabelled, &tuning], options, progress)))
}

//! Installing a sentence encoder.

use crate::build::EncoderSummary;
use crate::embed::{DEFAULT_ENCODER, Encoder, ImportedModel};
use crate::home::{Home, Part, Publisher};
use crate::index::Index;
use crate::{Progress, Result};
use std::path::Path;

/// Which encoder to install.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct EncoderOptions {
    /// A folder, or else a name on Hugging Face, of a BERT-family sentence-transformers model.
    #[cfg_attr(feature = "cli", arg(value_name = "NAME or DIR", default_value = DEFAULT_ENCODER))]
    pub model: String,
}

impl Default for EncoderOptions {
    fn default() -> Self {
        Self { model: DEFAULT_ENCODER.to_owned() }
    }
}

/// Installs a sentence encoder in `home`, which must have an index.
pub fn add_encoder(home: &Path, options: &EncoderOptions, progress: &Progress) -> Result<EncoderSummary> {
    Index::open(&Home::open(home)?)?;
    let model = ImportedModel::read(&options.model, progress)?;
    let summary = EncoderSummary { model: model.name.clone() };
    let mut publisher = Publisher::begin(home, progress)?;
    publisher.add(Part::Encoder, |out| {
        out.json("summary", &summary)?;
        model.write(out)
    })?;
    drop(model);
    if let Some(encoder) = Encoder::open(&publisher.draft()?)? {
        encoder.try_out(&options.model)?;
    }
    publisher.commit()?;
    Ok(summary)
}

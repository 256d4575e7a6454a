//! Training models on files with gold.

mod examples;
mod linker;
mod names;
mod ner;
mod relations;
mod retrieval;
mod spotter;
mod texts;

use std::path::{Path, PathBuf};

pub use crate::embed::names::NameOptions;
pub use examples::GoldFile;
pub use linker::train_linker;
pub use names::train_names;
pub use ner::{NerData, train_ner};
pub use relations::train_relations;
pub use retrieval::train_retrieval;
pub use spotter::train_spotter;

use crate::Error;
pub use crate::annotate::SpotModel;
pub use crate::annotate::ner::{Group, NerModel, NerOptions};
use crate::formats::{Fold, ReadOptions};
pub use crate::rank::{LinkModel, Weights};
pub use crate::relations::{RelationKind, RelationModel, RelationOptions};

/// What to train on.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct TrainingData {
    /// Records with "keywords" and gold "uris", or texts whose mentions have a "uri", as JSON or NIF.
    #[cfg_attr(feature = "cli", arg(value_name = "FILE", required = true))]
    pub files: Vec<PathBuf>,
    /// How to read them.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub reading: ReadOptions,
    /// Leave out the gold entities of this fold, such as 1/5, to score them afterwards.
    #[cfg_attr(feature = "cli", arg(long, value_name = "K/N"))]
    pub hold_out: Option<Fold>,
}

fn nothing_retrieved(path: Option<&Path>) -> Error {
    Error::input(
        path.unwrap_or("".as_ref()),
        None,
        "no gold entity was retrieved",
        "use a home that has these entities",
    )
}

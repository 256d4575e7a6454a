//! Named-entity recognition for short, noisy text: a linear-chain CRF.

mod crf;
#[cfg(feature = "train")]
mod crf_training;
mod features;
mod knowledge;
mod lexicon;
mod model;
mod tags;
#[cfg(feature = "train")]
mod train;

pub use crf::Tagging;
pub use features::{Group, Word};

pub use model::{NerModel, Reading, Tagger};
pub use tags::{Named, Sentence, UNTYPED, entities_of};
#[cfg(feature = "train")]
pub use train::{NerOptions, train};

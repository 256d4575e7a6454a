//! How a relation model is trained, and on what.

use super::pair::Pair;
use crate::Progress;

/// The kinds of relation model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum RelationKind {
    /// Over words and their clusters; trains in seconds
    Linear,
    /// On the home's encoder; more accurate, in all its languages; trains in minutes
    Encoder,
}

/// Settings of a relation model's training.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct RelationOptions {
    /// The kind of model; by default the encoder if the home has one, and linear for distant labels.
    #[cfg_attr(feature = "cli", arg(long))]
    pub kind: Option<RelationKind>,
    /// How many of the encoder's top layers to tune; by default half of them.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub layers: Option<usize>,
    /// How often to go through the pairs; by default from 2 to 20, by their number.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..65_536)))]
    pub epochs: Option<usize>,
    /// Sets the order of the pairs, and the dropout.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = 0))]
    pub seed: u64,
}

/// What either kind learns from.
pub struct TrainingSet<'a> {
    /// Each with its class.
    pub examples: Vec<(&'a Pair, usize)>,
    pub classes: usize,
    pub options: &'a RelationOptions,
    pub progress: &'a Progress,
}

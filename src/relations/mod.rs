//! The relation that a sentence states between two entities, as a classification with direction and a class for none.

mod features;
mod linear;
mod model;
mod network;
mod options;
mod pair;
mod triples;
mod tuning;

pub use model::{Classifier, RelationModel};
pub use options::{RelationKind, RelationOptions};
pub use pair::{Labelled, Pair, Prediction, Relation};
pub use triples::{Candidate, Triple, pairs_in, triples_of};

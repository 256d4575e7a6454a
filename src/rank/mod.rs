//! Ranking: one network scores a mention's candidates together with NIL, for `retrieve`, `link` and `annotate`.

mod cascade;
mod decisions;
mod explain;
mod features;
mod linker;
mod model;
mod passages;
mod ranking;
mod request;
mod retrieval;

pub use cascade::{Caches, Linker, Surroundings};
pub use decisions::{Decision, Decisions, Staleness, folded};
pub use explain::LinkExplanation;
pub use features::relative::add_features as add_relative_features;
pub use features::row::{ColumnType, MAX_CELL_BYTES, Row};
pub use features::types::{WantedType, check_type};
pub use features::{Feature, Features};
pub use linker::Detections;
pub use model::{LinkModel, Weights};
pub use ranking::{Ranking, Scored};
pub use request::{Alternative, Document, Evidence, Link, LinkOptions, MAX_ALTERNATIVES, Ranker, Span, Status};

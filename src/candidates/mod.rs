//! Candidate generation: from a mention to the entities that it may name.

mod explain;
mod gloss;
pub mod lattice;
pub mod paper;
mod pool;
mod query;
mod request;
mod retriever;
mod rewrites;

pub use explain::{ExplainedCandidate, Explanation, format_parts};
pub use pool::{Match, Pool, Stage};
pub use query::Query;
pub use request::{Cancellation, Candidate, Mention, Method, Options, Retrieval, SimilarWords, Source};
pub use retriever::{MAX_MENTION_CHARS, Retriever};
pub use rewrites::Rewrite;

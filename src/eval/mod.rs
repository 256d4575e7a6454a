//! Scoring against gold.

mod annotation;

mod comparison;
mod linking;
mod ner;
mod outcome;
mod page;
mod profile;
mod relations;
mod report;
mod retrieval;
mod tally;
#[cfg(feature = "packs")]
mod translation;

pub use annotation::{AnnotationScores, annotation};
pub use comparison::{Comparable, Counts, Difference, compare};
pub use linking::{LinkingScores, linking};
pub use ner::{Matches, NerScores, ner};
pub use outcome::{Cause, Outcome};
pub use page::Page;
pub use profile::{Condition, DocumentProfile, Means, MentionProfile, Profile, profile, profiles_as_nif};
pub use relations::{RelationScores, relations};
pub use report::Report;
pub use retrieval::{FileScores, Recall, retrieval};
pub use tally::Bin;
#[cfg(feature = "packs")]
pub use translation::{Neighbours, TranslationScores, translation};

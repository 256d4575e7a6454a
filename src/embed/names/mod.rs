//! The name model: a name's vector is the normalised sum of the vectors of its character n-grams, from one table for all
//! languages (Wieting et al., 2016; Zhou et al., 2020).

mod derived;
mod lists;
mod model;
mod ngrams;
mod search;
mod train;

pub use derived::refresh_derived_parts;
pub use lists::Lists;
pub use model::NameModel;
pub use search::{Effort, NameSearch, Query, Similarity};
pub use train::{NameGroups, NameOptions, train};

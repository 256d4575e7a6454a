//! Numerical building blocks that know nothing of entities: matrices, quantised vectors, k-means and fitting weights.

mod byte_products;
pub mod cluster;
mod dense;
mod directory;
mod nearest;
pub mod network;
pub mod nibbles;
mod optimizer;
mod quantised;
mod sparse;
pub mod training;

pub use cluster::{Clustered, word_key};
#[cfg(test)]
pub use dense::tests;
pub use dense::*;
pub use directory::HashDirectory;
pub use nearest::nearest;
pub use optimizer::Adam;
pub use quantised::{Quantised, QuantisedRow};
pub use sparse::{Key, SparseWeights, Weight, key};

/// Reads values only to fetch them. In so tight a loop the cache misses overlap, and the real work then finds them ready.
#[inline]
pub fn touch(values: impl Iterator<Item = u32>) {
    std::hint::black_box(values.fold(0, |sum, value| sum ^ value));
}

/// A boolean as a feature value.
#[inline]
pub fn flag(is_set: bool) -> f32 {
    f32::from(is_set)
}

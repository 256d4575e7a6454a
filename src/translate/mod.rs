//! From a word in another language to words of the language of the names.

#[cfg(feature = "train")]
mod align;
#[cfg(feature = "packs")]
mod binary_sizes;
pub mod csls;
pub mod dictionary;
#[cfg(feature = "packs")]
mod graph;
mod lexicon;
mod look_up;
pub mod nms;
mod pack;
mod subwords;
#[cfg(feature = "packs")]
mod vector_file;
#[cfg(feature = "packs")]
mod vectors;

#[cfg(feature = "train")]
pub use align::{Alignment, AlignmentSources, Round, align};
pub use csls::{NEIGHBOURS, NeighbourSearch};
pub use dictionary::Dictionary;
pub use lexicon::{Entry, Lexicon, LexiconBuilder};
pub use look_up::{Translations, translate};
pub use pack::{Pack, PackSummary};
#[cfg(feature = "packs")]
pub use vectors::{DEFAULT_MAX_WORDS, VectorPair, Vectors};

//! Turning whole names and sentences into vectors, in which those of one meaning are near in any language.

pub mod names;
mod sentences;

pub use sentences::*;

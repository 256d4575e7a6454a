//! The demo home, whose files are a crate of their own.

pub use xel_demo::{MANIFEST, get_part};

pub const NAME: &str = "the demo home";

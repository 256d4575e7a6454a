//! The encodings that a text file may be said to have.

use std::str::FromStr;

use crate::Error;

/// A text encoding, by one of its names in the WHATWG's Encoding Standard, such as `windows-1252` or `shift_jis`.
#[derive(Clone, Copy, Debug)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let unknown = || Error::Argument(format!("{name:?} is no encoding; use one such as windows-1252 or shift_jis"));
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self).ok_or_else(unknown)
    }
}

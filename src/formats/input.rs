//! Where records come from, and how to read them.

use std::path::Path;

use super::read::read_records;
use super::texts::read_texts;
use super::{ReadOptions, Record};
use crate::Result;
use crate::text::Language;

/// Where records come from.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// Mentions in a file, or on standard input for `-`.
    File(&'a Path),
    /// Texts to annotate, in a file or a folder.
    Texts(&'a Path),
    /// Records in memory.
    Records(&'a [Record]),
}

impl<'a> Input<'a> {
    /// The file, if it is one.
    pub fn path(self) -> Option<&'a Path> {
        match self {
            Self::File(path) | Self::Texts(path) => Some(path),
            Self::Records(_) => None,
        }
    }

    /// Hands each record to `take`. Of a file in several languages, it reads those that `wants` accepts.
    pub fn read(
        self,
        options: &ReadOptions,
        wants: &dyn Fn(Language) -> bool,
        mut take: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::File(path) => read_records(path, options, wants, take),
            Self::Texts(path) => read_texts(path, options, &mut take),
            Self::Records(records) => records.iter().cloned().try_for_each(take),
        }
    }
}

//! How to read users' files of records.

use std::path::{Path, PathBuf};

use crate::files::{Encoding, SheetChoice, Sniffed};
use crate::text::Language;
use crate::{Progress, Result};

/// How to read files of mentions, texts or gold.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The language of records that name none. `None` tells it from their text.
    pub lang: Option<Language>,
    /// That of the files, if it is not UTF-8.
    pub encoding: Option<Encoding>,
    /// The column or field that has the mentions or texts, if not a usual one.
    pub column: Option<String>,
    /// The sheet of a workbook that has several.
    pub sheet: Option<String>,
    /// The column or field that has each mention's context.
    pub context: Option<String>,
    /// The column or field that has each mention's type, or else the type of all.
    pub entity_type: Option<String>,
    /// Whether each line of a plain file is a text of its own.
    pub lines: bool,
    /// A file to leave out of a folder: that which the results go to.
    pub except: Option<PathBuf>,
    /// Where notices go, such as of a language that was taken from a file's name.
    pub progress: Progress,
}

impl ReadOptions {
    pub(super) fn open(&self, path: &Path) -> Result<Sniffed> {
        Sniffed::open(path, self.encoding, self.choose_sheet(), &Progress::default())
    }

    pub(super) fn choose_sheet(&self) -> SheetChoice<'_> {
        SheetChoice { name: self.sheet.as_deref(), column: self.column.as_deref() }
    }
}

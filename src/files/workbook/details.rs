//! What a sheet has that its CSV form lacks.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A cell counts ten bytes more than its text.
pub const MAX_SHEET_BYTES: usize = 500 << 20;
pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const COMPOUND_FILE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// The value of a cell that is not text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Typed {
    Number(f64),
    /// A number that its format displays as an identifier, such as 02134.
    Identifier {
        number: f64,
        text: String,
    },
    Truth(bool),
    /// As in ISO 8601.
    Date(String),
    /// In days.
    Duration(f64),
}

/// Which sheet of a workbook to read: the one with this `name`, or else the only visible one with cells, or else the only
/// one whose header has this `column`.
#[derive(Clone, Copy, Default)]
pub struct SheetChoice<'a> {
    pub name: Option<&'a str>,
    pub column: Option<&'a str>,
}

/// Rows are numbered from 1.
#[derive(Default)]
pub struct SheetDetails {
    /// By row, the cells that are not text, with their column indices.
    pub typed_cells: BTreeMap<u64, Vec<(usize, Typed)>>,
    /// Sorted by start.
    pub hidden_rows: Vec<Range<u64>>,
    /// The empty rows at the top, which the CSV omits.
    pub skipped_row_count: u64,
    pub column_count: usize,
    /// The index in the sheet of each column of the CSV, which omits long runs of empty ones.
    pub column_indices: Vec<u32>,
    pub name: String,
}

impl SheetDetails {
    pub fn is_hidden(&self, row: u64) -> bool {
        let index = self.hidden_rows.partition_point(|rows| rows.start <= row);
        index > 0 && self.hidden_rows[index - 1].contains(&row)
    }
}

/// Whether a file that starts with `bytes` has the container format of a workbook.
pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(ZIP_MAGIC) || bytes.starts_with(COMPOUND_FILE_MAGIC)
}

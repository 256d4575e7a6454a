//! The cells of a sheet that have values, which the reader of each format collects.

use std::collections::BTreeSet;
use std::ops::Range;

use super::details::{SheetDetails, Typed};
use super::value::Value;

const MAX_HEADER_ROW: u32 = 50;
const BYTES_PER_CELL: usize = 10;
/// A longer run of empty columns shrinks to one column, so that a distant note does not widen every row.
const MAX_EMPTY_COLUMNS: u32 = 16;
/// LibreOffice's largest sheets have this many rows.
const MAX_ROW_COUNT: u32 = 1 << 24;

/// A row and a column, from 0.
pub type Position = (u32, u32);

#[derive(Debug)]
pub enum SheetError {
    Malformed(String),
    TooLarge {
        row: u32,
    },
    UncachedFormula(Position),
    /// Why results cannot be added to the sheet.
    Unwritable(String),
}

impl<E: std::error::Error> From<E> for SheetError {
    fn from(error: E) -> Self {
        Self::Malformed(error.to_string())
    }
}

pub struct SheetEntry {
    pub name: String,
    pub is_visible: bool,
}

/// A workbook of one format.
pub trait Workbook {
    fn list_sheets(&self) -> &[SheetEntry];

    /// `index` is a position in [`Workbook::list_sheets`].
    fn read_cells(&mut self, index: usize, grid: &mut Grid) -> Result<(), SheetError>;
}

#[derive(Clone)]
struct Cell {
    position: Position,
    text: Range<u32>,
    typed: Option<Box<Typed>>,
}

#[derive(Default)]
pub struct Grid {
    cells: Vec<Cell>,
    texts: String,
    /// The first cell of each merged range, and its last row.
    merged_ranges: Vec<(Position, u32)>,
    hidden_rows: Vec<Range<u64>>,
    remaining_bytes: usize,
}

impl Grid {
    pub fn new(max_bytes: usize) -> Self {
        Self { remaining_bytes: max_bytes, ..Self::default() }
    }

    pub fn push(&mut self, position: Position, value: Value) -> Result<(), SheetError> {
        self.fill(position, (1, 1), value)
    }

    /// Gives `value` to a rectangle of cells that starts at `position`.
    pub fn fill(
        &mut self,
        (row, column): Position,
        (height, width): (u32, u32),
        value: Value,
    ) -> Result<(), SheetError> {
        if value.text.is_empty() {
            return Ok(());
        }
        self.reserve(row, (height as usize).saturating_mul(width as usize), value.text.len())?;
        if row.saturating_add(height) > MAX_ROW_COUNT || column.checked_add(width).is_none() {
            return Err(SheetError::Malformed("a cell is outside the sheet".to_owned()));
        }
        let start = self.texts.len() as u32;
        self.texts.push_str(&value.text);
        let cell = Cell { position: (0, 0), text: start..self.texts.len() as u32, typed: value.typed.map(Box::new) };
        for row in row..row + height {
            self.cells.extend((column..column + width).map(|column| Cell { position: (row, column), ..cell.clone() }));
        }
        Ok(())
    }

    pub fn merge(&mut self, first: Position, last_row: u32) {
        self.merged_ranges.extend((last_row > first.0).then_some((first, last_row)));
    }

    pub fn hide_rows(&mut self, first_row: u32, row_count: u32) {
        let rows = u64::from(first_row) + 1..u64::from(first_row) + 1 + u64::from(row_count);
        match self.hidden_rows.last_mut().filter(|last| last.end == rows.start) {
            Some(last) => last.end = rows.end,
            None => self.hidden_rows.push(rows),
        }
    }

    /// Whether a cell that may be in the header reads `text`, in any letter case.
    pub fn has_text_near_top(&self, text: &str) -> bool {
        let (last_row, text) =
            (self.cells.first().map_or(0, |cell| cell.position.0 + MAX_HEADER_ROW), text.to_lowercase());
        let mut top = self.cells.iter().take_while(|cell| cell.position.0 <= last_row);
        top.any(|cell| self.texts[cell.text.start as usize..cell.text.end as usize].trim().to_lowercase() == text)
    }

    fn reserve(&mut self, row: u32, cell_count: usize, text_bytes: usize) -> Result<(), SheetError> {
        let remaining = self.remaining_bytes.checked_sub(cell_count.saturating_mul(text_bytes + BYTES_PER_CELL));
        self.remaining_bytes = remaining.ok_or(SheetError::TooLarge { row })?;
        Ok(())
    }

    /// Copies each merged cell into the rows below it, down to the last row that has a value.
    fn expand_merged_ranges(&mut self) -> Result<(), SheetError> {
        self.cells.sort_by_key(|cell| cell.position);
        let (final_row, mut copies) = (self.cells.last().map_or(0, |cell| cell.position.0), Vec::new());
        for ((row, column), last_row) in std::mem::take(&mut self.merged_ranges) {
            let Ok(index) = self.cells.binary_search_by_key(&(row, column), |cell| cell.position) else { continue };
            let (cell, rows) = (self.cells[index].clone(), row + 1..=last_row.min(final_row));
            self.reserve(row, rows.clone().count(), cell.text.len())?;
            copies.extend(rows.map(|row| Cell { position: (row, column), ..cell.clone() }));
        }
        // The copies come first, so they replace the values that a merged range covers.
        self.cells.splice(..0, copies);
        self.cells.sort_by_key(|cell| cell.position);
        self.cells.dedup_by_key(|cell| cell.position);
        Ok(())
    }

    /// CSV with a record for each row, from the first that has a value.
    pub fn into_csv(mut self) -> Result<(Vec<u8>, SheetDetails), SheetError> {
        self.expand_merged_ranges()?;
        let used_columns = Vec::from_iter(self.cells.iter().map(|cell| cell.position.1).collect::<BTreeSet<_>>());
        let (mut column_count, mut next_column) = (0, 0);
        let mut assign_index = |&column: &u32| {
            let gap = column - std::mem::replace(&mut next_column, column + 1);
            column_count += 1 + if gap > MAX_EMPTY_COLUMNS { 1 } else { gap as usize };
            column_count - 1
        };
        let column_indices: Vec<usize> = used_columns.iter().map(&mut assign_index).collect();
        self.hidden_rows.sort_by_key(|rows| rows.start);
        let (mut current_row, mut current_index) = (self.cells.first().map_or(0, |cell| cell.position.0), 0);
        let mut details = SheetDetails {
            hidden_rows: std::mem::take(&mut self.hidden_rows),
            skipped_row_count: current_row.into(),
            column_count,
            ..SheetDetails::default()
        };
        for (&index, &column) in column_indices.iter().zip(&used_columns) {
            details.column_indices.extend(column - (index - details.column_indices.len()) as u32..=column);
        }
        let mut csv = Vec::new();
        for Cell { position: (row, column), text, typed } in std::mem::take(&mut self.cells) {
            // The comma keeps an empty row, so that rows keep their numbers.
            for _ in std::mem::replace(&mut current_row, row)..row {
                csv.extend(b",\n");
                current_index = 0;
            }
            let index = column_indices[used_columns.partition_point(|&used| used < column)];
            let separator_count = index - std::mem::replace(&mut current_index, index);
            self.reserve(row, separator_count / BYTES_PER_CELL, 0)?;
            csv.extend(std::iter::repeat_n(b',', separator_count));
            let text = &self.texts[text.start as usize..text.end as usize];
            csv.extend(format!("\"{}\"", text.replace('"', "\"\"")).bytes());
            if let Some(typed) = typed {
                details.typed_cells.entry(u64::from(row) + 1).or_default().push((index, *typed));
            }
        }
        Ok((csv, details))
    }
}

/// B7 for row 6 and column 1.
pub fn format_position((row, column): Position) -> String {
    let indices = std::iter::successors(Some(column), |index| (index / 26).checked_sub(1));
    let letters: Vec<char> = indices.map(|index| char::from(b'A' + (index % 26) as u8)).collect();
    format!("{}{}", String::from_iter(letters.into_iter().rev()), u64::from(row) + 1)
}

/// The inverse of [`format_position`].
pub fn parse_position(reference: &str) -> Option<Position> {
    let (letters, digits) = reference.split_at(reference.find(|c: char| c.is_ascii_digit())?);
    let add_letter = |sum: u32, letter: char| sum.checked_mul(26)?.checked_add(letter.to_digit(36)? - 9);
    let column = letters.chars().filter(|&c| c != '$').try_fold(0, add_letter)?;
    Some((digits.parse::<u32>().ok()?.checked_sub(1)?, column.checked_sub(1)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_round_trip() {
        assert_eq!(format_position((1_048_575, 16_383)), "XFD1048576");
        for column in 0..20_000 {
            assert_eq!(parse_position(&format_position((column * 7, column))), Some((column * 7, column)));
        }
    }
}

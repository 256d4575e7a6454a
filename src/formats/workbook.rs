//! Writing rows as a workbook.

use std::io::{BufReader, BufWriter, Cursor, Seek, Write};
use std::path::{Path, PathBuf};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, XlsxError};
use tempfile::SpooledTempFile;

use super::reviewable::{TargetTable, find_decision_column};
use super::write::{SheetCell, SheetRow};
use super::{ReadOptions, Subject};
use crate::files::{self, Sniffed, Table, Typed};
use crate::{Error, Result};

/// Beyond this, the rows of links wait on disk.
const MAX_BUFFERED_BYTES: usize = 32 << 20;

/// Makes an .xlsx file of the rows that [`super::Format::Xlsx`] gives. A table of links is made ready for review.
pub struct WorkbookWriter {
    workbook: Workbook,
    rows: u32,
    header: Vec<String>,
    /// The user's workbook, if the results go into a copy of it, and its path.
    source: Option<(TargetTable, PathBuf)>,
    /// The rows that have a review, as JSON, and how many of their cells are xel's.
    reviewed_rows: BufWriter<SpooledTempFile>,
    added_count: Option<usize>,
}

impl WorkbookWriter {
    /// With one empty sheet. Its rows wait on disk, and not in memory.
    pub fn new() -> Result<Self> {
        let mut workbook = Workbook::new();
        workbook.add_worksheet_with_constant_memory().and_then(|sheet| sheet.set_freeze_panes(1, 0)).map_err(failed)?;
        Ok(Self::with_workbook(workbook, MAX_BUFFERED_BYTES))
    }

    /// One that never touches the disk.
    pub(crate) fn in_memory() -> Result<Self> {
        let mut workbook = Workbook::new();
        workbook.add_worksheet().set_freeze_panes(1, 0).map_err(failed)?;
        Ok(Self::with_workbook(workbook, usize::MAX))
    }

    fn with_workbook(workbook: Workbook, max_buffered_bytes: usize) -> Self {
        let reviewed_rows = BufWriter::new(SpooledTempFile::new(max_buffered_bytes));
        Self { workbook, rows: 0, header: Vec::new(), source: None, reviewed_rows, added_count: None }
    }

    /// Adds the links to a copy of the file `path`, whose content is `bytes`, if that is an .xlsx workbook.
    /// `options` must be those that its records are read with.
    pub fn copy_workbook(&mut self, bytes: Vec<u8>, path: &Path, options: &ReadOptions) -> Result<()> {
        if files::extension(path) == "xlsm" || !files::is_amendable(&bytes) {
            return Ok(());
        }
        let file =
            Sniffed::of(Box::new(Cursor::new(bytes.clone())), path, options.choose_sheet(), files::MAX_SHEET_BYTES)?;
        let column = Subject::mentions(options.column.as_deref()).column();
        let mut table = Table::open(file, path, &[column], "name the column of mentions with `column`")?;
        let mut decisions = std::collections::BTreeMap::new();
        if let Some(index) = find_decision_column(&table.header) {
            while let Some(mut row) = table.next_row()? {
                decisions.insert(row.line, row.cells.swap_remove(index));
            }
        }
        let sheet = table.sheet.unwrap_or_default();
        let target = TargetTable {
            workbook: bytes,
            sheet_name: sheet.name,
            header_number: table.header_line,
            header: table.header,
            column_indices: sheet.column_indices,
            decisions: Some(decisions),
        };
        self.source = Some((target, path.to_owned()));
        Ok(())
    }

    /// `bytes` are whole rows.
    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        for row in serde_json::Deserializer::from_slice(bytes).into_iter::<SheetRow>() {
            let mut row = row.map_err(|error| Error::Internal(error.to_string()))?;
            if self.header.is_empty() {
                let to_text =
                    |cell: &SheetCell| if let SheetCell::Text(text) = cell { text.clone() } else { String::new() };
                self.header = row.cells.iter().map(to_text).collect();
            }
            if let Some(review) = &mut row.review {
                review.row_number = if self.source.is_some() { review.row_number } else { u64::from(self.rows) + 1 };
                self.added_count = Some(review.added_count);
                serde_json::to_writer(&mut self.reviewed_rows, &row).map_err(|error| report_io_error(error.into()))?;
            }
            if self.source.is_none() {
                self.push(row)?;
            }
        }
        Ok(())
    }

    pub(super) fn push(&mut self, row: SheetRow) -> Result<()> {
        self.rows += 1;
        self.write_row(row).map_err(|error| match error {
            XlsxError::MaxStringLengthExceeded => self.over("a cell", "32,767 characters in a workbook; write CSV"),
            XlsxError::RowColumnLimitError => self.over("the sheet", "1,048,576 rows and 16,384 columns; write CSV"),
            other => failed(other),
        })
    }

    /// The whole file.
    pub fn finish(mut self) -> Result<Vec<u8>> {
        let (target, path) = match self.source {
            Some(source) => source,
            None => {
                let target = TargetTable {
                    workbook: self.workbook.save_to_buffer().map_err(failed)?,
                    sheet_name: self.workbook.worksheet_from_index(0).map_err(failed)?.name(),
                    header_number: 1,
                    header: self.header.clone(),
                    column_indices: (0..self.header.len() as u32).collect(),
                    decisions: None,
                };
                (target, PathBuf::from("the workbook"))
            }
        };
        let Some(added_count) = self.added_count else { return Ok(target.workbook) };
        self.reviewed_rows.flush().and_then(|()| self.reviewed_rows.rewind()).map_err(report_io_error)?;
        let rows = serde_json::Deserializer::from_reader(BufReader::new(self.reviewed_rows.get_mut())).into_iter();
        let mut failure = None;
        let rows = rows.map_while(|row| row.map_err(|error| failure = Some(error)).ok());
        let bytes = target.amend(&path, (&self.header, added_count), rows)?;
        failure.map_or(Ok(bytes), |error| Err(report_io_error(error.into())))
    }

    fn over(&self, what: &str, limit: &'static str) -> Error {
        Error::Limit { what: format!("row {} of the results: {what}", self.rows), limit }
    }

    fn write_row(&mut self, SheetRow { cells, is_hidden, .. }: SheetRow) -> Result<(), XlsxError> {
        let (sheet, row) = (self.workbook.worksheet_from_index(0)?, self.rows - 1);
        let shown_as = |pattern: &str| Format::new().set_num_format(pattern);
        if is_hidden {
            sheet.set_row_hidden(row)?;
        }
        for (place, cell) in cells.into_iter().enumerate() {
            let column = u16::try_from(place).map_err(|_| XlsxError::RowColumnLimitError)?;
            match cell {
                SheetCell::Text(text) if row == 0 => {
                    sheet.set_column_width(column, text.chars().count().clamp(18, 40) as f64)?;
                    sheet.write_string_with_format(row, column, text, &Format::new().set_bold())
                }
                SheetCell::Text(text) => sheet.write_string(row, column, text),
                SheetCell::Typed(Typed::Number(number)) => sheet.write_number(row, column, number),
                SheetCell::Typed(Typed::Identifier { number, text }) => {
                    sheet.write_number_with_format(row, column, number, &shown_as(&derive_number_format(number, &text)))
                }
                SheetCell::Typed(Typed::Truth(truth)) => sheet.write_boolean(row, column, truth),
                SheetCell::Typed(Typed::Duration(days)) => {
                    sheet.write_number_with_format(row, column, days, &shown_as("[h]:mm:ss"))
                }
                SheetCell::Typed(Typed::Date(iso)) => match ExcelDateTime::parse_from_str(&iso) {
                    Ok(date) => {
                        let pattern = if iso.contains(':') { "yyyy-mm-dd hh:mm:ss" } else { "yyyy-mm-dd" };
                        sheet.write_datetime_with_format(row, column, date, &shown_as(pattern))
                    }
                    // A workbook has no date before 1900.
                    Err(_) => sheet.write_string(row, column, iso),
                },
            }?;
        }
        Ok(())
    }
}

/// The format code that displays `number` as `text`.
fn derive_number_format(number: f64, text: &str) -> String {
    let encode = |c: char| match c {
        '0'..='9' => "0".to_owned(),
        '.' if number.fract() != 0.0 => ".".to_owned(),
        _ => format!("\\{c}"),
    };
    text.chars().map(encode).collect()
}

fn failed(error: XlsxError) -> Error {
    report_io_error(std::io::Error::other(error.to_string()))
}

fn report_io_error(error: std::io::Error) -> Error {
    Error::io("write", "the workbook".as_ref())(error)
}

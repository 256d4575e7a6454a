//! A table in memory: from a file that was sent, to records, and back to a file.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::read::is_table_of;
use super::write::{SheetCell, SheetRow};
use super::{Format, ReadOptions, Record, Subject};
use crate::files::{self, Column, Layout, Sniffed, Table, TableRow, Typed};
use crate::{Error, Result};

const MAX_ROWS: usize = 50_000;
const MAX_CELL_BYTES: usize = 20 << 20;
/// The header that a list of names gets.
const LIST_HEADER: &str = "name";

/// With what it takes to write it again as it was.
#[derive(Serialize, Deserialize)]
pub struct Sheet {
    #[serde(flatten)]
    layout: Layout,
    rows: Vec<Vec<String>>,
    /// The row and the place of each cell that is no text.
    #[serde(default)]
    typed: Vec<(usize, usize, Typed)>,
    /// The index of the column that `xel link` takes the names from, if the header tells.
    #[serde(default)]
    column: Option<usize>,
    /// Where each row is in the file, from 1.
    #[serde(default)]
    lines: Vec<u64>,
}

/// A file that was sent, read by the rules of `xel link`.
pub struct UploadedTable {
    layout: Layout,
    rows: Vec<TableRow>,
    column: Option<usize>,
    /// Whether the file is a list of names, and `layout` is not its own.
    pub is_list: bool,
}

impl UploadedTable {
    /// `name` is that of the file. Unlike the command, it accepts a header that lacks a usual column of names.
    pub fn read(bytes: impl AsRef<[u8]> + Send + 'static, name: &Path, options: &ReadOptions) -> Result<Self> {
        let file = Sniffed::decode(
            Box::new(Cursor::new(bytes)),
            name,
            options.encoding,
            options.choose_sheet(),
            MAX_CELL_BYTES,
        )?;
        let (subject, mut rows) = (Subject::mentions(options.column.as_deref()).column(), Vec::new());
        let mut push_row = |row: TableRow| {
            if rows.len() >= MAX_ROWS || rows.len() * row.cells.len() > MAX_CELL_BYTES / 10 {
                return Err(Error::Limit {
                    what: "the table".to_owned(),
                    limit: "50,000 rows and 2 million cells; use `xel link`",
                });
            }
            rows.push(row);
            Ok(())
        };
        let list_layout = || Layout {
            header: vec![LIST_HEADER.to_owned()],
            written_header: vec![LIST_HEADER.to_owned()],
            has_byte_order_mark: true,
            ..Layout::default()
        };
        if !is_table_of(&file, subject) {
            let mut previous_line = 0;
            files::for_each_line(file.reader, name, |line, text| {
                let skipped_row_count = line - previous_line - 1;
                previous_line = if text.is_empty() { previous_line } else { line };
                let row = TableRow { line, cells: vec![text.to_owned()], skipped_row_count, ..TableRow::default() };
                if text.is_empty() { Ok(()) } else { push_row(row) }
            })?;
            return Ok(Self { layout: list_layout(), rows, column: Some(0), is_list: true });
        }
        let guessed_name = file.guess_header_cell(subject);
        let required = guessed_name.as_deref().map_or(subject, |name| Column { given: Some(name), usual: &[] });
        let mut table = Table::open(file, name, &[required], "save it with the header as its first row")?;
        // One column without a usual name has no header.
        let is_list = guessed_name.is_some() && table.header.iter().filter(|name| !name.is_empty()).count() == 1;
        let column = if is_list { required } else { subject }.find(&table.header);
        let only_name = |row: TableRow| match column.filter(|_| is_list) {
            Some(index) => TableRow { cells: vec![row.cells[index].clone()], typed_cells: Vec::new(), ..row },
            None => row,
        };
        if is_list {
            push_row(only_name(TableRow {
                line: table.header_line,
                cells: table.header.clone(),
                ..TableRow::default()
            }))?;
        }
        while let Some(row) = table.next_row()? {
            push_row(only_name(row))?;
        }
        let (layout, column) = if is_list { (list_layout(), Some(0)) } else { (table.layout(), column) };
        Ok(Self { layout, rows, column, is_list })
    }

    pub fn into_sheet(self) -> Sheet {
        let Self { layout, mut rows, column, .. } = self;
        let typed = rows.iter_mut().enumerate().flat_map(|(row_index, row)| {
            std::mem::take(&mut row.typed_cells)
                .into_iter()
                .map(move |(column_index, cell)| (row_index, column_index, cell))
        });
        let (typed, lines) = (typed.collect(), rows.iter().map(|row| row.line).collect());
        Sheet { layout, typed, lines, column, rows: rows.into_iter().map(|row| row.cells).collect() }
    }

    pub fn into_records(self) -> Vec<Record> {
        let (layout, index) = (Arc::new(self.layout), self.column.unwrap_or(0));
        self.rows.into_iter().map(|row| Record::of_row(&layout, row, Subject::mentions(None), index)).collect()
    }
}

impl Sheet {
    /// As CSV, TSV or a workbook.
    #[cfg(feature = "workbooks")]
    pub fn write(mut self, format: Format) -> Result<Vec<u8>> {
        let (header, mut out) = (std::mem::take(&mut self.layout.header), Vec::new());
        if self.rows.iter().any(|row| row.len() != header.len()) || !b",;\t|".contains(&self.layout.separator) {
            return Err(Error::Argument(
                "each row must be as long as the header, and the separator a usual one".to_owned(),
            ));
        }
        if format != Format::Xlsx {
            out.extend("\u{feff}".bytes().filter(|_| self.layout.has_byte_order_mark));
            format.write_rows_like(Some(&self.layout), [header].into_iter().chain(self.rows), &mut out);
            return Ok(out);
        }
        let mut rows: Vec<Vec<SheetCell>> =
            [header].into_iter().chain(self.rows).map(|row| row.into_iter().map(SheetCell::Text).collect()).collect();
        for (row, place, typed) in self.typed {
            if let Some(cell) = rows[1..].get_mut(row).and_then(|cells| cells.get_mut(place)) {
                *cell = SheetCell::Typed(typed);
            }
        }
        let mut writer = super::WorkbookWriter::in_memory()?;
        rows.into_iter().try_for_each(|cells| writer.push(SheetRow { cells, is_hidden: false, review: None }))?;
        writer.finish()
    }
}

impl Record {
    /// A record for each row of a table. The `options` name the column of mentions, and maybe those of contexts and types.
    pub fn of_table(
        header: &[String],
        rows: Vec<Vec<String>>,
        options: &ReadOptions,
        is_type: impl Fn(&str) -> bool,
    ) -> Result<Vec<Self>> {
        let subject = Subject::mentions(options.column.as_deref());
        let missing = || {
            Error::Argument(format!("there is no column {:?} among {:?}", subject.column().name(), header.join(", ")))
        };
        let place = subject.column().find(header).ok_or_else(missing)?;
        let layout = Arc::new(Layout { header: header.to_vec(), written_header: header.to_vec(), ..Layout::default() });
        let record = |(line, mut cells): (u64, Vec<String>)| {
            cells.resize(header.len(), String::new());
            let mut record = Self::of_row(&layout, TableRow { line, cells, ..TableRow::default() }, subject, place);
            record.take_named(options, &is_type).map(|()| record)
        };
        (1..).zip(rows).map(record).collect()
    }
}

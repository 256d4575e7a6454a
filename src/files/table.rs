//! CSV and TSV as spreadsheets save them: any common separator, a title above the header, blank rows.

use std::cell::Cell;
use std::io::Read;
use std::path::Path;
use std::rc::Rc;

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::formula_guard::{is_formula, remove_guard};
use super::workbook::{SheetDetails, Typed};
use super::{Limited, SAVE_AS_UTF8, Sniffed, is_code_fence, read_failure, text};
use crate::{Error, Result};

const SEPARATORS: [u8; 4] = *b",;\t|";
pub const MAX_TITLE_ROWS: usize = 50;
/// A last row that is added to every file. A cell whose quote is never closed swallows it.
const END: &[u8] = b"\n\0\n";

/// The names that a column may have: the one that the user gave, or else the usual ones.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    pub given: Option<&'a str>,
    pub usual: &'a [&'a str],
}

impl<'a> Column<'a> {
    pub fn usually(usual: &'a [&'a str]) -> Self {
        Self { given: None, usual }
    }

    /// Its place among `names`. Letter case, blanks and punctuation count only where they tell two apart.
    pub fn find(self, names: &[impl AsRef<str>]) -> Option<usize> {
        let letters = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let find = |wanted: &str| {
            let exact = names.iter().position(|name| name.as_ref() == wanted);
            let wanted = Some(letters(wanted)).filter(|letters| !letters.is_empty());
            exact.or_else(|| names.iter().position(|name| Some(letters(name.as_ref())) == wanted))
        };
        self.given.map_or_else(|| self.usual.iter().find_map(|name| find(name)), find)
    }

    pub fn name(self) -> &'a str {
        self.given.or(self.usual.first().copied()).unwrap_or_default()
    }
}

impl Sniffed {
    /// Whether it is a table with this column. Without a table's extension, its header tells.
    pub fn is_table_with(&self, column: Column) -> bool {
        // Names and prose have commas, so a text file is a table only by its tabs.
        let separators: &[u8] = if self.extension.is_empty() { &SEPARATORS } else { b"\t" };
        let has_header =
            || Header::find(&self.start, separators, &[column]).is_some_and(|header| filled(&header.names) > 1);
        self.is_table() || (!self.is_json() && (column.given.is_some() || has_header()))
    }

    /// If no row has this `column`, a cell of the likeliest header: the first row that is as wide as most.
    pub fn guess_header_cell(&self, column: Column) -> Option<String> {
        if column.given.is_some() || Header::find(&self.start, &SEPARATORS, &[column]).is_some() {
            return None;
        }
        let find_header = |&separator: &u8| {
            let rows = first_rows(&self.start, separator);
            let mut widths: Vec<usize> = rows.iter().map(|row| filled(row)).filter(|&width| width > 0).collect();
            widths.sort_unstable();
            let median = *widths.get(widths.len() / 2)?;
            Some((median, rows.into_iter().find(|row| filled(row) >= median)?))
        };
        let (_, header) = SEPARATORS.iter().rev().filter_map(find_header).max_by_key(|header| header.0)?;
        header.into_iter().find(|name| !name.is_empty())
    }

    /// Whether its first lines each have several cells between tabs, as in Excel's "Unicode Text".
    pub fn has_tabs(&self) -> bool {
        let mut lines = self.start.lines().filter(|line| !line.trim().is_empty());
        lines.next().is_some_and(|first| first.trim().contains('\t'))
            && lines.next().is_none_or(|line| line.contains('\t'))
    }
}

fn csv_options(separator: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

fn first_rows(start: &str, separator: u8) -> Vec<Vec<String>> {
    let rows = csv_options(separator).from_reader(start.as_bytes()).into_records().flatten();
    rows.take(MAX_TITLE_ROWS).map(|row| row.iter().map(|cell| cell.trim().to_owned()).collect()).collect()
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

/// Whether a row is neither blank nor the fence of a Markdown code block.
fn has_content(cells: &[String]) -> bool {
    cells.iter().any(|cell| !cell.trim().is_empty()) && !matches!(cells, [line] if is_code_fence(line.as_bytes()))
}

struct Header {
    names: Vec<String>,
    separator: u8,
    /// The rows above it that have text.
    rows_above: usize,
}

impl Header {
    /// The first row that has the `required` columns, and only a title above it.
    fn find(start: &str, separators: &[u8], required: &[Column]) -> Option<Self> {
        let mut headers = Vec::new();
        for &separator in separators {
            let rows = first_rows(start, separator);
            for (place, row) in rows
                .iter()
                .enumerate()
                .filter(|(_, row)| filled(row) > 0 && required.iter().all(|column| column.find(row).is_some()))
            {
                let above: Vec<_> = rows[..place].iter().filter(|row| has_content(row)).collect();
                // A cell of data may well read "Text". So the rows above must be narrower, or one that is set apart.
                let lacks_only_its_first_name = |other: &[String]| {
                    other.len() == row.len() && other[0].is_empty() && filled(other) + 1 == row.len()
                };
                let is_narrower =
                    |other: &&Vec<String>| filled(other) < filled(row) && !lacks_only_its_first_name(other);
                let is_set_apart = || {
                    above.len() == 1
                        && start
                            .trim_start()
                            .lines()
                            .nth(1)
                            .is_some_and(|line| line.trim_matches([' ', separator.into()]).is_empty())
                };
                let is_asked_for = filled(row) == 1 && required.iter().all(|column| column.given.is_some());
                if required.len() > 1 || is_asked_for || above.iter().all(is_narrower) || is_set_apart() {
                    headers.push(Self { names: row.clone(), separator, rows_above: above.len() });
                }
            }
        }
        // A title may be the very name of a column, so a header with more columns wins.
        let is_title = |header: &Self| filled(&header.names) == 1;
        headers
            .into_iter()
            .min_by_key(|header| (is_title(header), header.rows_above, std::cmp::Reverse(header.names.len())))
    }
}

/// What it takes to write a table again as it was.
#[derive(Debug, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Layout {
    pub header: Vec<String>,
    /// With its blanks.
    #[serde(skip)]
    pub written_header: Vec<String>,
    pub separator: u8,
    pub has_byte_order_mark: bool,
    pub has_carriage_returns: bool,
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            header: Vec::new(),
            written_header: Vec::new(),
            separator: b',',
            has_byte_order_mark: false,
            has_carriage_returns: false,
        }
    }
}

/// A row that is not blank, with as many cells as the header.
#[derive(Clone, Debug, Default)]
pub struct TableRow {
    pub line: u64,
    pub cells: Vec<String>,
    /// In a workbook, the cells that are not text, with their column indices.
    pub typed_cells: Vec<(usize, Typed)>,
    pub is_hidden: bool,
    /// Whether a cell had a formula without xel's guard.
    pub has_formula: bool,
    /// The blank rows and repeated headers directly above it.
    pub skipped_row_count: u64,
}

pub struct Table<'a> {
    written_header: Vec<String>,
    is_marked: bool,
    pub sheet: Option<SheetDetails>,
    pub header_line: u64,
    /// The last line of the row that was read last.
    last_line: u64,
    /// Whether each record counts as one line: in a workbook, and where lines end in a lone carriage return.
    counts_records: bool,
    /// Whether rows with text stand above the header.
    pub has_title: bool,
    pub header: Vec<String>,
    pub separator: u8,
    path: &'a Path,
    rows: csv::Reader<Limited<Box<dyn Read>>>,
    item_bytes: Rc<Cell<usize>>,
    has_carriage_returns: bool,
}

impl<'a> Table<'a> {
    /// The header must have all `required` columns. `remedy` says how to name others.
    pub fn open(file: Sniffed, path: &'a Path, required: &[Column], remedy: &'static str) -> Result<Self> {
        let too_long = || Error::Limit { what: format!("{}: the header", path.display()), limit: "4 MB" };
        if file.has_truncated_first_line() {
            return Err(too_long());
        }
        let Some(Header { names: header, separator, rows_above }) =
            Header::find(&file.start, if file.sheet.is_some() { b"," } else { &SEPARATORS }, required)
        else {
            let rows: Vec<_> = SEPARATORS.iter().flat_map(|&separator| first_rows(&file.start, separator)).collect();
            // The widest is the likeliest header, and among equals the first.
            let widest = rows.iter().rev().max_by_key(|row| filled(row)).map_or(&[][..], |row| row);
            if filled(widest) == 0 {
                return Err(Error::input(path, None, "the file is empty", "give a table with a header"));
            }
            if file.start.contains(['\0', char::REPLACEMENT_CHARACTER]) {
                return Err(Error::input(path, None, "the file is not UTF-8", SAVE_AS_UTF8));
            }
            let Some(missing) =
                required.iter().find(|column| column.find(widest).is_none()).map(|column| column.name())
            else {
                return Err(Error::input(
                    path,
                    None,
                    "it is unclear which row is the header; delete any rows above it",
                    remedy,
                ));
            };
            let shown: String = widest.join(", ").chars().take(300).collect();
            return Err(Error::input(path, None, format!("there is no column {missing:?} among {shown:?}"), remedy));
        };
        let item_bytes = Rc::new(Cell::new(0));
        let has_carriage_returns = file.start.split('\n').next().is_some_and(|line| line.ends_with('\r'));
        let first_line_end = file.start.trim_start_matches(|c| c != '\r' && c != '\n');
        let has_lone_returns =
            first_line_end.starts_with('\r') && !first_line_end.trim_start_matches('\r').starts_with('\n');
        // With the line feed as the only terminator, line numbers are exact, and so are the counts of empty lines.
        let terminator = if has_lone_returns { Terminator::CRLF } else { Terminator::Any(b'\n') };
        let reader: Box<dyn Read> = Box::new(text(file.reader).chain(END));
        let mut table = Self {
            written_header: Vec::new(),
            is_marked: file.is_marked,
            last_line: file.sheet.as_ref().map_or(0, |sheet| sheet.skipped_row_count),
            counts_records: has_lone_returns || file.sheet.is_some(),
            sheet: file.sheet,
            header_line: 0,
            has_title: rows_above > 0,
            header,
            separator,
            path,
            rows: (csv_options(separator).terminator(terminator))
                .from_reader(Limited { reader, item_bytes: Rc::clone(&item_bytes) }),
            item_bytes,
            has_carriage_returns,
        };
        for _ in 0..=rows_above {
            let row = table.next_filled_row()?.unwrap_or_default();
            (table.written_header, table.header_line) = (row.cells, row.line);
        }
        if file.is_truncated && table.rows.position().byte() > file.start.len() as u64 {
            return Err(too_long());
        }
        // A note beside the table makes a workbook wider than its header.
        let column_count = table.sheet.as_ref().map_or(table.header.len(), |sheet| sheet.column_count);
        table.header.resize(column_count, String::new());
        table.written_header.resize(column_count, String::new());
        if table.has_guards() {
            table.header.iter_mut().chain(&mut table.written_header).for_each(remove_guard);
        }
        Ok(table)
    }

    /// A spreadsheet program keeps the guards of a CSV file when it saves that as a workbook.
    fn has_guards(&self) -> bool {
        self.sheet.is_none() || self.header.iter().any(|name| name.starts_with("xel_"))
    }

    pub fn layout(&self) -> Layout {
        let Self { separator, is_marked: has_byte_order_mark, has_carriage_returns, .. } = *self;
        Layout {
            header: self.header.clone(),
            written_header: self.written_header.clone(),
            separator,
            has_byte_order_mark,
            has_carriage_returns,
        }
    }

    /// How many columns come before the unnamed ones at the right, which hold notes.
    pub fn count_named_columns(&self) -> usize {
        self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)
    }

    pub fn next_row(&mut self) -> Result<Option<TableRow>> {
        let previous_line = self.last_line;
        while let Some(mut row) = self.next_filled_row()? {
            let cell_count = row.cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1);
            if cell_count > self.header.len() {
                let cause = format!("the row has {cell_count} cells, and the header {}", self.header.len());
                return Err(Error::input(
                    self.path,
                    Some(row.line),
                    cause,
                    "put quotes around cells with the separator",
                ));
            }
            if self.has_swallowed_rows(&row.cells) {
                let remedy = "put the cell in quotes, and double the quote within it";
                return Err(Error::input(self.path, Some(row.line), "a stray quote swallows the next rows", remedy));
            }
            row.cells.resize(self.header.len(), String::new());
            row.has_formula = row.cells.iter().any(|cell| is_formula(cell));
            if self.has_guards() {
                row.cells.iter_mut().for_each(remove_guard);
            }
            // Files that were joined end to end repeat their header.
            if self.header.len() > 1 && row.cells.iter().map(|cell| cell.trim()).eq(&self.header) {
                continue;
            }
            if let Some(sheet) = &mut self.sheet {
                row.typed_cells = sheet.typed_cells.remove(&row.line).unwrap_or_default();
                row.is_hidden = sheet.is_hidden(row.line);
            }
            return Ok(Some(TableRow { skipped_row_count: row.line.saturating_sub(previous_line + 1), ..row }));
        }
        Ok(None)
    }

    /// Many programs write TSV without quoting. Then the lines of what seems one row are each a whole row.
    fn has_swallowed_rows(&self, cells: &[String]) -> bool {
        let is_whole = |line: &str| line.split('\t').count() == self.header.len();
        let has_both = |cell: &String| cell.contains('\n') && cell.contains('\t');
        self.separator == b'\t' && cells.iter().any(has_both) && {
            let row = cells.join("\t");
            row.lines().next().is_some_and(is_whole) && row.lines().next_back().is_some_and(is_whole)
        }
    }

    fn next_filled_row(&mut self) -> Result<Option<TableRow>> {
        let mut record = ByteRecord::new();
        loop {
            self.item_bytes.set(0);
            let read = self.rows.read_byte_record(&mut record);
            // The record's own position omits the empty lines before it, so its line is counted back from its end.
            let is_unclosed = record.as_slice().ends_with(END);
            let break_count = memchr::memchr_iter(b'\n', record.as_slice()).count() as u64;
            let last_line = self.rows.position().line() - u64::from(!is_unclosed);
            let line =
                if self.counts_records { self.last_line + 1 } else { last_line.saturating_sub(break_count).max(1) };
            self.last_line = if self.counts_records { line } else { last_line };
            let fault = |cause: &str, remedy| Error::input(self.path, Some(line), cause, remedy);
            match read.map_err(csv::Error::into_kind) {
                Err(csv::ErrorKind::Io(error)) => return Err(read_failure(self.path, Some(line), error)),
                _ if is_unclosed => return Err(fault("a quote is never closed", "close it, or double it")),
                Ok(true) if record.as_slice() != b"\0" => {}
                _ => return Ok(None),
            }
            let cells = record.iter().map(|cell| Some(std::str::from_utf8(cell).ok()?.to_owned()));
            let mut cells: Vec<String> =
                cells.collect::<Option<_>>().ok_or_else(|| fault("the row is not UTF-8", SAVE_AS_UTF8))?;
            if let Some(last) = cells.last_mut() {
                last.truncate(last.trim_end_matches('\r').len());
            }
            if has_content(&cells) {
                return Ok(Some(TableRow { line, cells, ..TableRow::default() }));
            }
        }
    }
}

/// The items in a cell: a JSON list, or else what `|`, or else what `;` or line breaks separate.
pub fn list_cell(cell: &str) -> Vec<String> {
    let separators: &[char] = if cell.contains('|') { &['|'] } else { &[';', '\n', '\r'] };
    let items = serde_json::from_str(cell).unwrap_or_else(|_| cell.split(separators).map(str::to_owned).collect());
    Vec::into_iter(items).map(|item: String| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
}

//! Writing answers: what all kinds of finding share.

use std::borrow::Cow;
use std::cell::Cell;
use std::io::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cells::{CHOICE_PREFIX, DECISION, OUR_PREFIX};
use super::object::{Object, write_json, write_key};
use super::review::Review;
use super::{Record, nif};
use crate::files::formula_guard::add_guard;
use crate::files::{Layout, Typed};
use crate::rank::Status;
use crate::text::Language;

pub const ERROR: &str = "error";
/// A user's cell that is longer stands only in the first of a record's rows, or a long text would be there for each mention.
const MAX_REPEATED_BYTES: usize = 2000;

/// A form of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// For reading
    Table,
    /// One JSON array
    Json,
    /// A JSON object a line
    #[cfg_attr(feature = "cli", value(alias = "ndjson"))]
    Jsonl,
    /// Comma-separated rows
    Csv,
    /// Tab-separated rows
    Tsv,
    /// An Excel workbook
    Xlsx,
    /// Texts with their mentions, as NIF in Turtle
    #[cfg_attr(feature = "cli", value(aliases = ["ttl", "turtle"]))]
    Nif,
    /// A token a line, with its entity and its IOB2 tag
    Conll,
    /// The relations of annotated texts, as N-Triples
    #[cfg_attr(feature = "cli", value(alias = "ntriples"))]
    Nt,
}

/// A record with the answer for each of its keywords.
#[derive(Debug)]
pub struct Answer<'a, T> {
    /// The record.
    pub record: &'a Record,
    /// The language that it was taken to be in.
    pub language: Option<Language>,
    /// What was found for each mention, or why the record was refused.
    pub findings: Result<Vec<T>, String>,
    /// The names of the cells that the findings have in a table.
    pub columns: Arc<[String]>,
}

/// What is found for one mention of a record, in each form of output. Only xel implements it.
pub trait Finding: Sized {
    /// The names of the cells of [`Finding::rows`], unless the options add more.
    const COLUMNS: &[&str];
    /// The field of a JSON record that has the findings.
    const FIELD: &str;
    /// The formats that [`Finding::write_further`] writes.
    const FURTHER_FORMATS: &[Format] = &[];

    /// Whether a record has one finding for each of its [`Finding::subjects`].
    const IS_BY_KEYWORD: bool = true;

    /// Whether a person may confirm or correct it in a table.
    const IS_REVIEWED: bool = false;

    /// For such a finding, the entries of its drop-down, and whether it is doubtful.
    fn review(&self) -> (Vec<String>, bool) {
        Default::default()
    }

    /// What each finding of a record is for.
    fn subjects(record: &Record) -> Vec<&str> {
        record.keywords.iter().map(String::as_str).collect()
    }

    /// For a link, whether it was made.
    fn status(&self) -> Option<Status> {
        None
    }

    /// The rows of a CSV file with these `columns` of xel's. There may be none.
    fn rows(&self, record: &Record, columns: &[String]) -> Vec<Vec<String>>;

    /// Appends lines for a terminal.
    fn write_lines(&self, out: &mut Vec<u8>);

    /// Appends all findings of a record for a person to read, with `emphasis` before and after what should stand out.
    fn write_readable(all: &[Self], record: &Record, _emphasis: [&str; 2], out: &mut Vec<u8>) {
        for (keyword, finding) in Self::subjects(record).into_iter().zip(all) {
            let _ = writeln!(out, "{}", printable(keyword));
            finding.write_lines(out);
        }
    }

    /// Adds the fields for all findings of a record.
    fn write_fields(all: &[Self], object: &mut Object);

    /// Appends all findings of a record in a format that only some findings have.
    fn write_further(_all: &[Self], _answer: &Answer<Self>, _format: Format, _out: &mut Vec<u8>) {}
}

impl Format {
    /// Whether every kind of result has this form.
    pub fn is_common(self) -> bool {
        !matches!(self, Self::Nif | Self::Conll | Self::Nt)
    }

    /// What comes before the `first` answer, if there is one.
    pub fn opening<T: Finding>(self, first: Option<&Answer<T>>) -> Vec<u8> {
        let columns = first
            .map_or_else(|| T::COLUMNS.iter().map(|&name| name.to_owned()).collect(), |first| first.columns.clone());
        let ours = columns.iter().map(String::as_str).chain([ERROR]);
        let layout = first.and_then(|answer| answer.record.row.as_ref()).map(|row| &*row.layout);
        let header: Vec<String> = match layout {
            Some(layout) => kept(&layout.header, &columns)
                .map(|place| layout.written_header[place].clone())
                .chain(ours.map(|name| format!("{OUR_PREFIX}{name}")))
                .collect(),
            None => ["id", "keyword"]
                .into_iter()
                .take(1 + usize::from(T::IS_BY_KEYWORD))
                .chain(ours)
                .map(str::to_owned)
                .collect(),
        };
        let mut out = Vec::new();
        match self {
            Self::Json => out.extend_from_slice(b"[\n"),
            Self::Csv | Self::Tsv | Self::Xlsx => {
                out.extend(
                    "\u{feff}"
                        .bytes()
                        .filter(|_| self != Self::Xlsx && layout.is_some_and(|layout| layout.has_byte_order_mark)),
                );
                self.write_rows_like(layout, [header], &mut out);
            }
            Self::Nif => out.extend(nif::opening().bytes()),
            Self::Table | Self::Jsonl | Self::Conll | Self::Nt => {}
        }
        out
    }

    /// What comes between two answers.
    pub fn separator(self) -> &'static str {
        match self {
            Self::Table => "\n",
            Self::Json => ",\n",
            _ => "",
        }
    }

    /// What comes after the last.
    pub fn closing(self) -> &'static str {
        if self == Self::Json { "\n]\n" } else { "" }
    }

    /// Appends one answer to `out`.
    pub fn write<T: Finding>(self, answer: &Answer<T>, out: &mut Vec<u8>) {
        match self {
            _ if T::FURTHER_FORMATS.contains(&self) => {
                answer.findings.iter().for_each(|all| T::write_further(all, answer, self, out))
            }
            Self::Table => answer.write_readable(["", ""], out),
            Self::Json | Self::Jsonl => {
                write_object(answer, out);
                out.extend((self == Self::Jsonl).then_some(b'\n'));
            }
            Self::Csv | Self::Tsv | Self::Xlsx => self.write_table_rows(answer, out),
            Self::Nif | Self::Conll | Self::Nt => {}
        }
    }

    /// The blank rows above a record are repeated, so that the output lines up with the input.
    fn write_table_rows<T: Finding>(self, answer: &Answer<T>, out: &mut Vec<u8>) {
        let (rows, source) = (rows(answer), answer.record.row.as_ref());
        let blank_count = source.map_or(0, |row| row.content.skipped_row_count as usize);
        let blank_width = rows.first().filter(|_| self != Self::Xlsx && blank_count > 0).map_or(0, Vec::len);
        let blank_rows = std::iter::repeat_n(vec![String::new(); blank_width], blank_count);
        if self != Self::Xlsx {
            return self.write_rows_like(source.map(|row| &*row.layout), blank_rows.chain(rows), out);
        }
        self.write_rows(blank_rows, out);
        let is_hidden = source.is_some_and(|row| row.content.is_hidden);
        for row in rows {
            let review = source.filter(|_| T::IS_REVIEWED).map(|source| {
                let (choices, is_doubtful) = answer.findings.iter().flatten().next().map(T::review).unwrap_or_default();
                Review { row_number: source.content.line, added_count: answer.columns.len() + 1, choices, is_doubtful }
            });
            write_json(&SheetRow { cells: with_types(answer, row), is_hidden, review }, out);
        }
    }

    /// Appends rows as CSV, or in this format if it is TSV or a workbook. A cell that a spreadsheet would run stays text.
    pub fn write_rows<Row: IntoIterator<Item = String>>(self, rows: impl IntoIterator<Item = Row>, out: &mut Vec<u8>) {
        self.write_rows_like(None, rows, out);
    }

    /// A user's CSV keeps its separator and its line ends.
    pub(super) fn write_rows_like<Row: IntoIterator<Item = String>>(
        self,
        layout: Option<&Layout>,
        rows: impl IntoIterator<Item = Row>,
        out: &mut Vec<u8>,
    ) {
        if self == Self::Xlsx {
            let convert = |row: Row| SheetRow {
                cells: row.into_iter().map(SheetCell::Text).collect(),
                is_hidden: false,
                review: None,
            };
            return rows.into_iter().for_each(|row| write_json(&convert(row), out));
        }
        let own = layout.map(|layout| layout.separator).filter(|&separator| separator != b'\t');
        let end = if layout.is_some_and(|layout| layout.has_carriage_returns) {
            csv::Terminator::CRLF
        } else {
            csv::Terminator::Any(b'\n')
        };
        let mut writer = csv::WriterBuilder::new()
            .delimiter(if self == Self::Tsv { b'\t' } else { own.unwrap_or(b',') })
            .terminator(end)
            .from_writer(out);
        for row in rows {
            // Writing to memory cannot fail.
            let _ = writer.write_record(row.into_iter().map(add_guard));
        }
    }
}

/// A cell on its way to a [`super::WorkbookWriter`].
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum SheetCell {
    Text(String),
    Typed(Typed),
}

#[derive(Serialize, Deserialize)]
pub struct SheetRow {
    pub cells: Vec<SheetCell>,
    pub is_hidden: bool,
    pub review: Option<Review>,
}

/// A workbook's cells keep their types, and xel's own figures are numbers.
fn with_types<T>(answer: &Answer<T>, row: Vec<String>) -> Vec<SheetCell> {
    let own = answer.record.row.iter().flat_map(|row| {
        kept(&row.layout.header, &answer.columns)
            .map(|place| (row.content.typed_cells.iter().find(|cell| cell.0 == place), &row.content.cells[place]))
    });
    let mut types = own.map(|(cell, text)| cell.map(|cell| (cell.1.clone(), text)));
    let first_of_ours = row.len() - 1 - answer.columns.len();
    let cell = |(place, text): (usize, String)| {
        let name = answer.columns.get(place.wrapping_sub(first_of_ours)).map_or("", String::as_str);
        let is_figure = name.ends_with("confidence") || ["rank", "score", "start", "end"].contains(&name);
        // A restated decision is no longer the cell that was read.
        let typed = (types.next().flatten().filter(|(_, original)| **original == text).map(|(typed, _)| typed))
            .or_else(|| text.parse().ok().filter(|number: &f64| is_figure && number.is_finite()).map(Typed::Number));
        typed.map_or(SheetCell::Text(text), SheetCell::Typed)
    };
    row.into_iter().enumerate().map(cell).collect()
}

/// The places of a user's cells, without those that an earlier run added and this one adds again.
fn kept<'a>(header: &'a [String], columns: &'a [String]) -> impl Iterator<Item = usize> + 'a {
    let is_ours = |name: &str| {
        name.strip_prefix(OUR_PREFIX).is_some_and(|name| {
            name == ERROR || name.starts_with(CHOICE_PREFIX) || columns.iter().any(|column| column == name)
        })
    };
    (0..header.len()).filter(move |&place| !is_ours(&header[place]))
}

/// The rows of each finding, or one for a mention without any or a refused record.
pub fn rows<T: Finding>(answer: &Answer<T>) -> Vec<Vec<String>> {
    let record = answer.record;
    let raw_id = || record.fields.get("id").map(|id| id.get().to_owned()).unwrap_or_default();
    let id: String = record.field("id", "").map_or_else(|_| raw_id(), Option::unwrap_or_default);
    let own = record.row.as_ref().map_or_else(
        || vec![id],
        |row| kept(&row.layout.header, &answer.columns).map(|place| row.content.cells[place].clone()).collect(),
    );
    let decision_index = record.row.as_ref().and_then(|row| {
        kept(&row.layout.header, &answer.columns).position(|index| Some(index) == row.find_own_column(DECISION))
    });
    let uri_index = answer.columns.iter().position(|name| name == "uri");
    let is_first = Cell::new(true);
    let row = |keyword: &str, mut cells: Vec<String>, error: &str| {
        let limit = if is_first.replace(false) { usize::MAX } else { MAX_REPEATED_BYTES };
        let own = own.iter().map(|cell| if cell.len() > limit { String::new() } else { cell.clone() });
        let mut start: Vec<_> =
            own.chain((T::IS_BY_KEYWORD && record.row.is_none()).then(|| keyword.to_owned())).collect();
        cells.resize(answer.columns.len(), String::new());
        if let Some((decision_index, uri_index)) = decision_index.zip(uri_index)
            && let Some(decision) = record.restate_confirmation(&cells[uri_index])
        {
            start[decision_index] = decision;
        }
        [start, cells, vec![error.to_owned()]].concat()
    };
    let findings = match &answer.findings {
        Ok(findings) => findings,
        Err(error) => return vec![row("", Vec::new(), error)],
    };
    let of_keyword = |(keyword, finding): (&str, &T)| {
        let mut rows = finding.rows(record, &answer.columns);
        rows.resize(rows.len().max(T::IS_BY_KEYWORD.into()), Vec::new());
        rows.into_iter().map(|cells| row(keyword, cells, "")).collect::<Vec<_>>()
    };
    let keywords = T::subjects(record).into_iter().chain(std::iter::repeat(""));
    let mut rows: Vec<_> = keywords.zip(findings).flat_map(of_keyword).collect();
    // A user's table keeps all its rows.
    rows.extend((rows.is_empty() && record.row.is_some()).then(|| row("", Vec::new(), "")));
    rows
}

impl<T: Finding> Answer<'_, T> {
    /// Its first row in a table: a cell for each of its `columns`, and then one for its refusal.
    pub fn cells(&self) -> Vec<String> {
        let mut row = rows(self).into_iter().next().unwrap_or_default();
        row.split_off(row.len().saturating_sub(self.columns.len() + 1))
    }

    /// Appends it as [`Format::Table`] does, with `emphasis` before and after what should stand out.
    pub fn write_readable(&self, emphasis: [&str; 2], out: &mut Vec<u8>) {
        match &self.findings {
            Ok(all) => T::write_readable(all, self.record, emphasis, out),
            Err(error) => drop(writeln!(out, "refused: {}", printable(error))),
        }
    }
}

/// Control characters would be commands to a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { text.into() }
}

fn write_object<T: Finding>(answer: &Answer<T>, out: &mut Vec<u8>) {
    let fields = &answer.record.fields;
    let mut ours = Object { record: answer.record, names: Vec::new(), out: None };
    let add_ours = |object: &mut Object| match &answer.findings {
        Ok(findings) => T::write_fields(findings, object),
        Err(error) => object.field(ERROR, |out| write_json(error, out)),
    };
    add_ours(&mut ours);
    out.push(b'{');
    for (name, value) in fields.iter().filter(|(name, _)| *name != T::FIELD && !ours.names.contains(&name.as_str())) {
        write_key(name, out);
        out.extend_from_slice(value.get().as_bytes());
    }
    add_ours(&mut Object { out: Some(out), ..ours });
    out.push(b'}');
}

//! Reading records from JSON, tables, lists of mentions, NIF, and QALD's own files.

use std::path::Path;
use std::sync::Arc;

use super::json::for_each_json;
use super::record::Subject;
use super::{ReadOptions, Record, nif, qald};
use crate::files::{self, Column, Sniffed, Table};
use crate::text::Language;
use crate::{Error, Result};

/// Hands each record of a file, or of standard input for `-`, to `take`.
///
/// A broken file ends the reading with an error. A record of the wrong shape only has a [`Record::fault`].
/// Of a file in several languages, it reads those that `wants` accepts.
pub fn read_records(
    path: &Path,
    options: &ReadOptions,
    wants: &dyn Fn(Language) -> bool,
    mut take: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let (file, subject) = (options.open(path)?, Subject::mentions(options.column.as_deref()));
    let start = file.start.trim_start();
    if is_table_of(&file, subject.column()) {
        for_each_row(file, path, subject, "name the column of mentions with `column`", take)
    } else if nif::is_nif(&file.extension, start) {
        nif::read(&files::whole_text(file.reader, path)?, path)?.into_iter().try_for_each(take)
    } else if file.is_json() {
        for_each_json(file.reader, path, subject, |json, record| {
            match record.fault.is_some() && record.fields.contains_key("questions") {
                true => qald::of_json(json, path, record.line, wants)?.into_iter().try_for_each(&mut take),
                false => take(record),
            }
        })
    } else if file.extension == "xml" || start.starts_with("<?xml") || start.starts_with("<dataset") {
        qald::of_xml(file.reader, path, wants)?.into_iter().try_for_each(take)
    } else if start.is_empty() {
        Err(Error::input(path, None, "the file is empty", "give a mention a line, a table, or JSON"))
    } else {
        let take =
            |line, text: &str| if text.is_empty() { Ok(()) } else { take(Record::at(line).with_keywords(&[text])) };
        files::for_each_line(file.reader, path, take)
    }
}

pub fn is_table_of(file: &Sniffed, column: Column) -> bool {
    let start = file.start.trim_start();
    let is_markup = start.starts_with(['<', '@']) || nif::is_nif(&file.extension, start) || file.is_json();
    file.is_table_with(column) || (file.has_tabs() && !is_markup)
}

/// Hands each row of a table to `take`. `remedy` says how to name the subject's column.
pub fn for_each_row(
    file: Sniffed,
    path: &Path,
    subject: Subject,
    remedy: &'static str,
    mut take: impl FnMut(Record) -> Result<()>,
) -> Result<()> {
    let mut table = Table::open(file, path, &[subject.column()], remedy)?;
    let (place, header) = (subject.column().find(&table.header).unwrap_or(0), Arc::new(table.layout()));
    while let Some(row) = table.next_row()? {
        let mut record = Record::of_row(&header, row, subject, place);
        record.unread = table.has_title.then_some("the rows above its header");
        take(record)?;
    }
    Ok(())
}

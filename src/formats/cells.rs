//! A record's cells or fields besides its mention: those that are evidence, and those that options name.

use serde_json::Value;

use super::record::Row;
use super::{ReadOptions, Record};
use crate::files::Column;
use crate::{Error, Result};

/// Marks the columns that are added to a user's table.
pub const OUR_PREFIX: &str = "xel_";
/// The column in which a user marks a row.
pub const DECISION: &str = "decision";
/// Starts the hidden columns of a workbook that hold the entries of each row's drop-down.
pub const CHOICE_PREFIX: &str = "choice_";
/// xel gives these another meaning.
const RESERVED: [&str; 9] = ["id", "lang", "context", "type", "text", "keywords", "uris", "uri", "gold"];

fn text_of(json: &str) -> Option<String> {
    match serde_json::from_str(json).ok()? {
        Value::String(text) => Some(text),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

impl Record {
    pub(crate) fn is_row(&self) -> bool {
        self.row.is_some()
    }

    /// Those that may say which entity its one mention names, each with its column.
    pub(crate) fn other_cells(&self) -> impl Iterator<Item = (&str, String)> {
        let in_row = self.row.iter().flat_map(|row| {
            // Unnamed columns at the right hold notes.
            let header = &row.layout.header;
            let named = &header[..header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1)];
            named.iter().zip(&row.content.cells).enumerate().filter(|each| each.0 != row.subject)
        });
        let in_row = in_row.map(|(_, (name, cell))| (name.as_str(), cell.clone()));
        let fields =
            self.fields.iter().filter(|_| self.row.is_none() && self.keywords.len() == 1 && self.spans.is_none());
        let fields = fields
            .filter(|(_, json)| !json.get().starts_with(['[', '{']))
            .filter_map(|(name, json)| Some((name.as_str(), text_of(json.get())?)));
        let is_other = |(name, _): &(&str, String)| {
            !name.starts_with(OUR_PREFIX) && !RESERVED.iter().any(|word| name.eq_ignore_ascii_case(word))
        };
        in_row.chain(fields.filter(|(_, text)| !self.keywords.contains(text))).filter(is_other)
    }

    pub(super) fn find_cell(&self, name: &str) -> Option<String> {
        let column = Column { given: Some(name), usual: &[] };
        match &self.row {
            Some(row) => Some(row.content.cells[column.find(&row.layout.header)?].clone()),
            None => text_of(self.fields[column.find(&self.fields.keys().collect::<Vec<_>>())?].get()),
        }
    }

    /// The cell that an `option` names. A table must have its column, but a JSON record may lack the field.
    pub(crate) fn cell(&self, name: &str, option: &str) -> Result<Option<String>> {
        match (self.find_cell(name), &self.row) {
            (None, Some(row)) => Err(Error::Argument(format!(
                "`{option}` names the column {name:?}, but the header has {:?}; use one of those",
                row.layout.header.join(", ")
            ))),
            (cell, _) => Ok(cell),
        }
    }

    /// Takes its context and its type from the columns that the options name. The latter may be a type for all records.
    pub(crate) fn take_named(&mut self, options: &ReadOptions, is_type: impl Fn(&str) -> bool) -> Result<()> {
        if let Some(name) = &options.context {
            if self.row.is_none() && self.fields.len() == 1 {
                return Err(Error::Argument(format!(
                    "`context` names the column {name:?}, but this is a mere list; give a table"
                )));
            }
            self.text = self.cell(name, "context")?.or(self.text.take());
        }
        if let Some(name) = &options.entity_type {
            self.entity_type = match self.find_cell(name) {
                None if is_type(name) => Some(name.clone()),
                _ => self.cell(name, "entity_type")?.or_else(|| Some(name.clone())),
            };
        }
        Ok(())
    }
}

impl Row {
    /// The index of the column that xel added as `name`.
    pub(super) fn find_own_column(&self, name: &str) -> Option<usize> {
        let has_prefix = |name: &String| name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("xel"));
        let column = Some(&self.layout.header).filter(|header| header.iter().any(has_prefix))?;
        Column { given: Some(&format!("{OUR_PREFIX}{name}")), usual: &[] }.find(column)
    }
}

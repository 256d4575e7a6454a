//! Whether a file keeps all that is in it when its records are answered in its place.

use serde_json::Value;

use super::cells::OUR_PREFIX;
use super::record::{EXPLANATION, PLAUSIBLE, RESULTS};
use super::write::{ERROR, rows};
use super::{Answer, Finding, Format, Record};
use crate::files::formula_guard::is_formula;

impl Record {
    /// What would be lost of it in this format, whatever the answer.
    pub fn certain_loss(&self, format: Format) -> Option<&'static str> {
        let is_gold = |span: &super::spans::GivenSpan| span.gold.is_some() && !span.fields.contains_key("confidence");
        match &self.row {
            _ if self.unread.is_some() => self.unread,
            Some(_) if !matches!(format, Format::Csv | Format::Tsv) => Some("the table"),
            Some(row) => (row.content.has_formula || row.layout.header.iter().any(|name| is_formula(name)))
                .then_some("a cell that starts as a formula does"),
            None if self.fields.is_empty() && self.fault.is_some() => Some("a record that cannot be read"),
            None => self.spans.iter().flatten().any(is_gold).then_some("the gold of its mentions"),
        }
    }
}

impl<T: Finding> Answer<'_, T> {
    /// The field or column of the record that this answer would change. An earlier link may be a person's correction.
    pub fn replaced_field(&self) -> Option<String> {
        let Some(row) = &self.record.row else {
            let mut json = Vec::new();
            Format::Json.write(self, &mut json);
            let new: indexmap::IndexMap<String, &serde_json::value::RawValue> =
                serde_json::from_slice(&json).unwrap_or_default();
            let has_results = self.record.fields.contains_key(RESULTS);
            let is_derived = |name: &str| has_results && [RESULTS, PLAUSIBLE, EXPLANATION].contains(&name);
            let parse = |json: &str| serde_json::from_str(json).ok();
            let is_kept = |old: &str, new: &str| {
                old == new || parse(old).zip(parse(new)).is_some_and(|(old, new)| is_within(&old, &new))
            };
            let mut fields = self.record.fields.iter().filter(|(name, _)| !is_derived(name));
            return Some(
                fields.find(|(name, old)| new.get(*name).is_none_or(|new| !is_kept(old.get(), new.get())))?.0.clone(),
            );
        };
        let new = rows(self);
        let is_changed = |name: &str, cell: &String| {
            let ours = self
                .columns
                .iter()
                .position(|column| Some(&**column) == name.strip_prefix(OUR_PREFIX) && !is_score(column));
            ours.is_some_and(|place| new.iter().all(|row| row[row.len() - 1 - self.columns.len() + place] != *cell))
        };
        Some(
            row.layout
                .header
                .iter()
                .zip(&row.content.cells)
                .find(|(name, cell)| !cell.is_empty() && is_changed(name, cell))?
                .0
                .clone(),
        )
    }
}

fn is_score(name: &str) -> bool {
    matches!(name, "confidence" | "score" | ERROR) || name.starts_with("candidate_")
}

/// Whether `new` says all that `old` does, short of xel's scores.
fn is_within(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            old.iter().all(|(name, old)| new.get(name).is_some_and(|new| is_score(name) || is_within(old, new)))
        }
        (Value::Array(old), Value::Array(new)) => {
            old.len() <= new.len() && old.iter().zip(new).all(|(a, b)| is_within(a, b))
        }
        _ => old == new,
    }
}

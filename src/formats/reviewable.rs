//! Making a workbook of links ready for review: highlighted rows, hyperlinks, and a drop-down of each row's candidates.

use std::collections::BTreeMap;
use std::path::Path;

use super::cells::{CHOICE_PREFIX, DECISION, OUR_PREFIX};
use super::review::{MAX_CHOICE_COUNT, Review};
use super::write::{SheetCell, SheetRow};
use crate::Result;
use crate::files::{AmendedColumn, AmendedRow, Amendment, CellValue, Column, Typed, amend_workbook};

/// A table in an .xlsx workbook, to which the results are added.
pub struct TargetTable {
    pub workbook: Vec<u8>,
    pub sheet_name: String,
    pub header_number: u64,
    pub header: Vec<String>,
    /// The index in the sheet of each column of `header`.
    pub column_indices: Vec<u32>,
    /// The cells of `xel_decision`, by row number. `None` if the workbook was just written from the results.
    pub decisions: Option<BTreeMap<u64, String>>,
}

pub fn find_decision_column(header: &[String]) -> Option<usize> {
    Column { given: Some(&format!("{OUR_PREFIX}{DECISION}")), usual: &[] }.find(header)
}

impl TargetTable {
    /// The workbook with the results in it. The last `added_count` columns of `header` and of `rows` are xel's.
    pub fn amend(
        self,
        path: &Path,
        (header, added_count): (&[String], usize),
        rows: impl Iterator<Item = SheetRow>,
    ) -> Result<Vec<u8>> {
        let (first_added, decision_index) = (header.len().saturating_sub(added_count), find_decision_column(header));
        let indices: Vec<usize> =
            decision_index.filter(|&index| index < first_added).into_iter().chain(first_added..header.len()).collect();
        let to_column = |name: String, is_hidden| {
            let position = self.header.iter().position(|existing| existing.trim() == name.trim());
            AmendedColumn {
                existing_index: position.and_then(|index| self.column_indices.get(index).copied()),
                name,
                is_hidden,
            }
        };
        let choice_names = (1..=MAX_CHOICE_COUNT).map(|number| format!("{OUR_PREFIX}{CHOICE_PREFIX}{number}"));
        let columns = indices.iter().map(|&index| to_column(header[index].clone(), false));
        let amendment = Amendment {
            sheet_name: &self.sheet_name,
            header_number: self.header_number,
            columns: columns.chain(choice_names.map(|name| to_column(name, true))).collect(),
            drop_down: (indices.iter().position(|&index| Some(index) == decision_index))
                .map(|position| (position, indices.len()..indices.len() + MAX_CHOICE_COUNT)),
        };
        let to_amended = |SheetRow { cells, review, .. }| {
            let Review { row_number, mut choices, is_doubtful, .. } = review?;
            let text_of = |index: usize| match cells.get(index) {
                Some(SheetCell::Text(text)) => text.as_str(),
                _ => "",
            };
            let old_decision = self.decisions.as_ref().map(|all| all.get(&row_number).map_or("", String::as_str));
            let is_decision_text = |index: usize| matches!(cells.get(index), Some(SheetCell::Text(_)));
            let to_value = |&index: &usize| match (cells.get(index), text_of(index)) {
                (_, text) if Some(index) == decision_index => match old_decision {
                    Some(old) if old != text && is_decision_text(index) => CellValue::Text(text.to_owned()),
                    _ => CellValue::Unchanged,
                },
                (Some(&SheetCell::Typed(Typed::Number(number))), _) => CellValue::Number(number),
                (_, text) if is_id_column(&header[index]) && is_url(text) => CellValue::Hyperlink(text.to_owned()),
                (_, text) => CellValue::Text(text.to_owned()),
            };
            choices.resize(MAX_CHOICE_COUNT, String::new());
            let is_decided =
                decision_index.is_some_and(|index| !is_decision_text(index) || is_valid_mark(text_of(index)));
            Some(AmendedRow {
                number: row_number,
                cells: indices.iter().map(to_value).chain(choices.into_iter().map(CellValue::Text)).collect(),
                is_highlighted: is_doubtful && !is_decided,
            })
        };
        amend_workbook(&self.workbook, path, &amendment, &mut rows.filter_map(to_amended))
    }
}

fn is_valid_mark(text: &str) -> bool {
    !text.trim().is_empty() && !text.starts_with(super::review::STALE_PREFIX)
}

fn is_id_column(name: &str) -> bool {
    name.ends_with("_uri") || name.ends_with("_wikipedia")
}

fn is_url(text: &str) -> bool {
    (text.starts_with("http://") || text.starts_with("https://"))
        && !text.contains(|c: char| c.is_whitespace() || c.is_control())
}

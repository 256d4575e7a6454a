//! Finding a reviewer's decisions in a file that is about to be replaced.

use std::path::Path;

use super::{Column, SheetChoice, Sniffed, Table, workbook};
use crate::{Error, Progress, Result};

const DECISION_COLUMN: Column = Column { given: Some("xel_decision"), usual: &[] };
const REMEDY: &str = "delete the file if you no longer need it";

/// Whether a cell below `xel_decision` is filled, in any sheet. It fails for a table that cannot be read in full.
pub fn has_decisions(path: &Path) -> Result<bool> {
    let progress = Progress::default();
    let open = || super::open(path, None, &progress);
    if !workbook::is_workbook(&super::peek(open()?, 4).map_err(Error::io("read", path))?.0) {
        return has_filled_decision(Sniffed::open(path, None, SheetChoice::default(), &progress)?, path);
    }
    for sheet in workbook::list_sheet_names(open()?, path)? {
        if has_filled_decision(
            Sniffed::open(path, None, SheetChoice { name: Some(&sheet), column: None }, &progress)?,
            path,
        )? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_filled_decision(file: Sniffed, path: &Path) -> Result<bool> {
    let has_column = file.start.to_lowercase().replace(['_', ' ', '-'], "").contains("xeldecision");
    if file.is_json() && !file.is_table() {
        return if has_column { has_decision_field(file, path) } else { Ok(false) };
    }
    if file.is_table() && (file.start.contains('\0') || file.has_truncated_first_line()) {
        return Err(Error::input(path, None, "its header cannot be read", REMEDY));
    }
    if !has_column {
        return Ok(false);
    }
    let mut table = Table::open(file, path, &[DECISION_COLUMN], REMEDY)?;
    let is_decision = |name: &String| DECISION_COLUMN.find(&[name]).is_some();
    let columns: Vec<bool> = table.header.iter().map(is_decision).collect();
    while let Some(row) = table.next_row()? {
        if row.cells.iter().zip(&columns).any(|(cell, &is_decision)| is_decision && !cell.trim().is_empty()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_decision_field(file: Sniffed, path: &Path) -> Result<bool> {
    let mut is_found = false;
    super::json::for_each_value(file.reader, path, REMEDY, |_, json| {
        let record: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
        is_found |= record[DECISION_COLUMN.name()].as_str().is_some_and(|decision| !decision.trim().is_empty());
        Ok(())
    })?;
    Ok(is_found)
}

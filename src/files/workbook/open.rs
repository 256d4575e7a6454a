//! Opening a workbook of any format, and choosing its sheet.

use std::io::{Cursor, Read};
use std::path::Path;

use super::details::{MAX_SHEET_BYTES, SheetChoice, SheetDetails, ZIP_MAGIC};
use super::grid::{Grid, SheetError, Workbook, format_position};
use super::ods::{CONTENT_MEMBER, OdsWorkbook};
use super::xls::XlsWorkbook;
use super::xlsx::XlsxWorkbook;
use super::xml::Archive;
use crate::{Error, Result};

const MAX_FILE_BYTES: u64 = 200 << 20;

/// The chosen sheet, as CSV.
pub fn read_sheet(
    reader: impl Read,
    path: &Path,
    choice: SheetChoice,
    max_bytes: usize,
) -> Result<(Vec<u8>, SheetDetails)> {
    with_workbook(reader, path, |workbook| {
        let (index, mut grid) = (choose_sheet(workbook, path, choice, max_bytes)?, Grid::new(max_bytes));
        let csv = workbook.read_cells(index, &mut grid).and_then(|()| grid.into_csv());
        let (csv, details) = csv.map_err(|error| convert_error(error, path, max_bytes))?;
        Ok((csv, SheetDetails { name: workbook.list_sheets()[index].name.clone(), ..details }))
    })
}

/// Those of all sheets, hidden and empty ones too.
pub fn list_sheet_names(reader: impl Read, path: &Path) -> Result<Vec<String>> {
    with_workbook(reader, path, |workbook| Ok(workbook.list_sheets().iter().map(|sheet| sheet.name.clone()).collect()))
}

fn with_workbook<T>(reader: impl Read, path: &Path, action: impl FnOnce(&mut dyn Workbook) -> Result<T>) -> Result<T> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(Error::io("read", path))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::Limit {
            what: format!("{}: the workbook", path.display()),
            limit: "200 MB; save it as CSV",
        });
    }
    let convert = |error| convert_error(error, path, MAX_SHEET_BYTES);
    crate::contain(|| action(&mut *open_workbook(&bytes).map_err(convert)?))
        .map_err(|cause| convert(SheetError::Malformed(cause)))?
}

fn open_workbook(bytes: &[u8]) -> Result<Box<dyn Workbook + '_>, SheetError> {
    if !bytes.starts_with(ZIP_MAGIC) {
        return Ok(Box::new(XlsWorkbook::open(bytes)?));
    }
    let archive = Archive::new(Cursor::new(bytes))?;
    Ok(match archive.index_for_name(CONTENT_MEMBER) {
        Some(_) => Box::new(OdsWorkbook::open(archive)?),
        None => Box::new(XlsxWorkbook::open(bytes, archive)?),
    })
}

fn choose_sheet(
    workbook: &mut dyn Workbook,
    path: &Path,
    SheetChoice { name, column }: SheetChoice,
    max_bytes: usize,
) -> Result<usize> {
    let mut indices: Vec<usize> = (0..workbook.list_sheets().len()).collect();
    if name.is_none() {
        indices.retain(|&index| workbook.list_sheets()[index].is_visible);
    }
    if name.is_none() && indices.len() > 1 {
        // A grid without capacity fails at the first cell.
        indices.retain(|&index| workbook.read_cells(index, &mut Grid::new(0)).is_err());
    }
    if let Some(column) = column.filter(|_| name.is_none() && indices.len() > 1) {
        // A sheet that cannot be read may be the intended one.
        let may_have_column = |&index: &usize| {
            let mut grid = Grid::new(max_bytes);
            workbook.read_cells(index, &mut grid).is_err() || grid.has_text_near_top(column)
        };
        if let [index] = indices.iter().copied().filter(may_have_column).collect::<Vec<_>>()[..] {
            return Ok(index);
        }
    }
    let names: Vec<&str> = indices.iter().map(|&index| &*workbook.list_sheets()[index].name).collect();
    let report =
        |cause: &str| Error::input(path, None, format!("{cause} {:?}", names.join(", ")), "name one with `sheet`");
    match (name, &indices[..]) {
        (Some(name), _) => (names.iter().position(|each| each.to_lowercase() == name.to_lowercase()))
            .ok_or_else(|| report(&format!("there is no sheet {name:?} among"))),
        (None, &[index]) => Ok(index),
        (None, []) => Err(Error::input(path, None, "the workbook is empty", "give a table with a header")),
        (None, _) => Err(report("it has several sheets:")),
    }
}

pub fn convert_error(error: SheetError, path: &Path, max_bytes: usize) -> Error {
    match error {
        SheetError::Malformed(cause) => {
            let cause = format!("it is a ZIP archive, or a workbook that is damaged or has a password ({cause})");
            Error::input(path, None, cause, "unpack it, or save it again as .xlsx or CSV")
        }
        SheetError::TooLarge { row } => Error::Limit {
            what: format!("{}:{}: the sheet", path.display(), u64::from(row) + 1),
            limit: match max_bytes {
                MAX_SHEET_BYTES => "500 MB of cells; save it as CSV",
                _ => "20 MB of cells; use `xel link`",
            },
        },
        SheetError::Unwritable(cause) => {
            Error::input(path, None, cause, "change the sheet, or write the results as CSV")
        }
        SheetError::UncachedFormula(position) => Error::input(
            path,
            Some(u64::from(position.0) + 1),
            format!("the formula in cell {} has no cached value", format_position(position)),
            "open the workbook in a spreadsheet program and save it, which computes the value",
        ),
    }
}

//! Reading a sheet of a workbook. It becomes CSV, so that all tables are read by one set of rules.

#[cfg(feature = "workbooks")]
mod amend;
#[cfg(feature = "workbooks")]
mod grid;
#[cfg(feature = "workbooks")]
mod ods;
#[cfg(feature = "workbooks")]
mod open;
#[cfg(feature = "workbooks")]
mod value;
#[cfg(feature = "workbooks")]
mod xls;
#[cfg(feature = "workbooks")]
mod xlsx;
#[cfg(feature = "workbooks")]
mod xml;

mod details;

#[cfg(feature = "workbooks")]
pub use amend::{AmendedColumn, AmendedRow, Amendment, CellValue, amend_workbook, is_amendable};
pub use details::{MAX_SHEET_BYTES, SheetChoice, SheetDetails, Typed, is_workbook};
#[cfg(feature = "workbooks")]
pub use open::{list_sheet_names, read_sheet};

#[cfg(not(feature = "workbooks"))]
pub fn read_sheet(
    _: impl std::io::Read,
    path: &std::path::Path,
    _: SheetChoice,
    _: usize,
) -> crate::Result<(Vec<u8>, SheetDetails)> {
    Err(crate::Error::input(path, None, "it is a workbook", "compile xel with its `workbooks` feature"))
}

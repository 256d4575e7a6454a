//! Excel's .xlsx. calamine reads the values; a second pass finds what it does not report.

use std::io::Cursor;

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use ssfmt::NumberFormat;

use super::grid::{Grid, SheetEntry, SheetError, Workbook, parse_position};
use super::value::{Value, parse_number_format};
use super::xml::{Archive, CellCursor, Node, find_sheet_member, get_attribute, visit_nodes};

pub struct XlsxWorkbook<'a> {
    archive: Archive<'a>,
    workbook: Xlsx<Cursor<&'a [u8]>>,
    sheets: Vec<SheetEntry>,
}

impl<'a> XlsxWorkbook<'a> {
    pub fn open(bytes: &'a [u8], archive: Archive<'a>) -> Result<Self, SheetError> {
        let workbook = Xlsx::new(Cursor::new(bytes))?;
        let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let sheets = sheets
            .map(|sheet| SheetEntry { name: sheet.name.clone(), is_visible: sheet.visible == SheetVisible::Visible });
        Ok(Self { archive, sheets: sheets.collect(), workbook })
    }

    /// Finds hidden rows, merged ranges, and formulas without a cached value.
    fn read_layout(&mut self, name: &str, grid: &mut Grid) -> Result<(), SheetError> {
        let (member, mut cursor) = (find_sheet_member(&mut self.archive, name)?, CellCursor::default());
        let (mut has_formula, mut has_value, mut is_string, mut is_in_value) = (false, false, false, false);
        visit_nodes(&mut self.archive, &member, |node| {
            cursor.advance(&node);
            match node {
                Node::Start("row", element)
                    if matches!(get_attribute(element, "hidden").as_deref(), Some("1" | "true")) =>
                {
                    grid.hide_rows(cursor.position.0, 1);
                }
                Node::Start("c", element) => {
                    (has_formula, has_value) = (false, false);
                    is_string = get_attribute(element, "t").as_deref() == Some("str");
                }
                Node::Start("f", _) => has_formula = true,
                // Only a string result may be empty.
                Node::Start("v" | "is", _) => (has_value, is_in_value) = (is_string, true),
                Node::Text(_) => has_value |= is_in_value,
                Node::End("v" | "is") => is_in_value = false,
                Node::End("c") if has_formula && !has_value => {
                    return Err(SheetError::UncachedFormula(cursor.position));
                }
                Node::Start("mergeCell", element) => {
                    let range = get_attribute(element, "ref").unwrap_or_default();
                    let corners =
                        range.split_once(':').and_then(|(first, last)| parse_position(first).zip(parse_position(last)));
                    corners.into_iter().for_each(|(first, last)| grid.merge(first, last.0));
                }
                _ => {}
            }
            Ok(())
        })
    }
}

impl Workbook for XlsxWorkbook<'_> {
    fn list_sheets(&self) -> &[SheetEntry] {
        &self.sheets
    }

    fn read_cells(&mut self, index: usize, grid: &mut Grid) -> Result<(), SheetError> {
        let name = self.sheets[index].name.clone();
        let mut cells = self.workbook.worksheet_cells_reader(&name)?;
        let formats =
            cells.styles().iter().map(|style| parse_number_format(&style.number_format.as_ref()?.format_code));
        let formats: Vec<Option<NumberFormat>> = formats.collect();
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            if *cell.get_value() != DataRef::Empty {
                let format = formats.get(style).and_then(Option::as_ref);
                grid.push(cell.get_position(), Value::from_data(Data::from(cell.get_value().clone()), format))?;
            }
        }
        drop(cells);
        self.read_layout(&name, grid)
    }
}

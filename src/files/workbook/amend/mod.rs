//! Adding columns to a copy of an .xlsx workbook.
//!
//! Only the XML that must change is rewritten, and every other archive member is copied byte for byte. A crate that
//! loads a workbook into an object model would drop whatever that model lacks, such as pivot tables and form controls.

mod parts;
mod rewrite;
mod sheet;

use std::collections::BTreeMap;
use std::io::{BufReader, BufWriter, Cursor, Write};
use std::ops::Range;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::grid::{SheetError, format_position, parse_position};
use super::xml::{self, Archive, Node, get_attribute, visit_nodes};
use crate::Result;
use sheet::SheetEditor;

const MAX_COLUMN_COUNT: u32 = 16_384;

/// A column that gets new cells.
pub struct AmendedColumn {
    pub name: String,
    /// Its index, if the sheet has it already.
    pub existing_index: Option<u32>,
    pub is_hidden: bool,
}

pub enum CellValue {
    Unchanged,
    Text(String),
    Hyperlink(String),
    Number(f64),
}

pub struct AmendedRow {
    /// From 1.
    pub number: u64,
    /// One for each [`AmendedColumn`].
    pub cells: Vec<CellValue>,
    pub is_highlighted: bool,
}

/// The change to one sheet.
pub struct Amendment<'a> {
    pub sheet_name: &'a str,
    pub header_number: u64,
    pub columns: Vec<AmendedColumn>,
    /// Positions in `columns`: the one with a drop-down, and the adjacent ones that hold each row's entries.
    pub drop_down: Option<(usize, Range<usize>)>,
}

/// An [`Amendment`] with the index of each of its columns in the sheet.
struct Placement<'a> {
    amendment: &'a Amendment<'a>,
    indices: Vec<u32>,
    /// Those of the columns that the sheet lacks.
    new_indices: Range<u32>,
}

impl<'a> Placement<'a> {
    fn new(amendment: &'a Amendment, first_free_index: u32) -> Self {
        let mut new_indices = first_free_index..first_free_index;
        let assign_index = |column: &AmendedColumn| {
            new_indices.end += u32::from(column.existing_index.is_none());
            column.existing_index.unwrap_or_else(|| new_indices.end - 1)
        };
        Self { amendment, indices: amendment.columns.iter().map(assign_index).collect(), new_indices }
    }

    /// A `range` that starts at the header, widened to the new columns. Otherwise sorting it would leave them behind.
    fn widen_range(&self, range: &str) -> Option<String> {
        let (first, last) = range.split_once(':')?;
        let (starts_at_header, (last_row, last_column)) =
            (u64::from(parse_position(first)?.0) + 1 == self.amendment.header_number, parse_position(last)?);
        (starts_at_header && !self.new_indices.is_empty() && last_column + 1 < self.new_indices.end)
            .then(|| format!("{first}:{}", format_position((last_row, self.new_indices.end - 1))))
    }
}

/// A copy of the workbook `source`, with `rows` in ascending order. `path` names it in errors.
pub fn amend_workbook(
    source: &[u8],
    path: &Path,
    amendment: &Amendment,
    rows: &mut dyn Iterator<Item = AmendedRow>,
) -> Result<Vec<u8>> {
    write_copy(source, amendment, rows).map_err(|error| super::open::convert_error(error, path, super::MAX_SHEET_BYTES))
}

fn write_copy(
    source: &[u8],
    amendment: &Amendment,
    rows: &mut dyn Iterator<Item = AmendedRow>,
) -> Result<Vec<u8>, SheetError> {
    let mut archive = Archive::new(Cursor::new(source))?;
    let workbook = xml::find_workbook_member(&mut archive)?;
    let sheet = xml::find_sheet_member(&mut archive, amendment.sheet_name)?;
    let placement = Placement::new(amendment, find_first_free_column(&mut archive, &sheet, amendment.header_number)?);
    if placement.new_indices.end > MAX_COLUMN_COUNT {
        return Err(SheetError::Unwritable("the sheet has no free columns for the results".to_owned()));
    }
    // The members that change besides the sheet.
    let mut members = BTreeMap::<String, Vec<u8>>::new();
    let mut first_style = None;
    for styles in xml::list_related_members(&mut archive, &workbook, "/styles")? {
        let (content, index) = parts::add_styles(&mut archive, &styles)?;
        first_style = index;
        members.insert(styles, content);
    }
    for table in xml::list_related_members(&mut archive, &sheet, "/table")? {
        members.insert(table.clone(), parts::widen_table(&mut archive, &table, &placement)?);
    }
    members.insert(workbook.clone(), parts::widen_filter_name(&mut archive, &workbook, &placement)?);

    let (mut copy, relationships) = (ZipWriter::new(Cursor::new(Vec::new())), xml::get_relationships_name(&sheet));
    let options = SimpleFileOptions::default().compression_level(Some(2));
    let changed = members.keys().chain([&sheet, &relationships]);
    let changed: Vec<usize> = changed.filter_map(|name| xml::find_member(&mut archive, name)).collect();
    for index in (0..archive.len()).filter(|index| !changed.contains(index)) {
        copy.raw_copy_file(archive.by_index_raw(index)?)?;
    }
    copy.start_file(&sheet, options)?;
    // The hash keeps the ids apart from those that an earlier run left in the source.
    let id_prefix = format!("xel{:x}_", xxhash_rust::xxh3::xxh3_64(source) as u32);
    let editor = SheetEditor::new(&placement, rows, first_style, &id_prefix);
    let hyperlinks =
        editor.rewrite(BufReader::new(xml::open_member(&mut archive, &sheet)?), BufWriter::new(&mut copy))?;
    members.insert(relationships.clone(), parts::set_hyperlinks(&mut archive, &relationships, &hyperlinks)?);
    for (name, content) in members {
        copy.start_file(name, options)?;
        copy.write_all(&content)?;
    }
    Ok(copy.finish()?.into_inner())
}

/// The index after the last column with a value, a formula or a merged range, from the header down.
fn find_first_free_column(archive: &mut Archive, sheet: &str, header_number: u64) -> Result<u32, SheetError> {
    let (mut cursor, mut first_free) = (xml::CellCursor::default(), 0);
    visit_nodes(archive, sheet, |node| {
        cursor.advance(&node);
        let used = match node {
            Node::Start("v" | "is" | "f", _) => Some(cursor.position),
            Node::Start("mergeCell", element) => {
                get_attribute(element, "ref").and_then(|range| parse_position(range.rsplit(':').next()?))
            }
            _ => None,
        };
        if let Some((_, column)) = used.filter(|&(row, _)| u64::from(row) + 1 >= header_number) {
            first_free = column.saturating_add(1).max(first_free).min(MAX_COLUMN_COUNT);
        }
        Ok(())
    })?;
    Ok(first_free)
}

/// Whether `bytes` are an .xlsx workbook, whatever their file is called.
pub fn is_amendable(bytes: &[u8]) -> bool {
    let find_workbook = |mut archive| xml::find_workbook_member(&mut archive).ok();
    Archive::new(Cursor::new(bytes)).ok().and_then(find_workbook).is_some_and(|name| name.ends_with(".xml"))
}

//! LibreOffice's .ods, streamed. calamine would allocate the rectangle around all cells, and omits formats and merges.

use std::collections::BTreeSet;

use quick_xml::events::BytesStart;

use super::grid::{Grid, SheetEntry, SheetError, Workbook};
use super::value::Value;
use super::xml::{Archive, Node, get_attribute, parse_attribute, visit_nodes};

pub const CONTENT_MEMBER: &str = "content.xml";
/// Bounds the expansion of `<text:s text:c="N"/>`.
const MAX_SPACE_RUN: usize = 64;

pub struct OdsWorkbook<'a> {
    archive: Archive<'a>,
    sheets: Vec<SheetEntry>,
}

/// A cell whose element is open.
struct OpenCell {
    /// From its attributes. `None` for a number or a text, which need the displayed text.
    value: Option<Value>,
    number: Option<f64>,
    has_uncached_formula: bool,
    repeat_count: u32,
    displayed: String,
    paragraph_count: usize,
    is_in_paragraph: bool,
    /// The depth within a child that is not cell text, such as a comment or a shape.
    skipped_depth: usize,
}

impl<'a> OdsWorkbook<'a> {
    pub fn open(mut archive: Archive<'a>) -> Result<Self, SheetError> {
        let (mut sheets, mut hidden_styles, mut style, mut depth) =
            (Vec::new(), BTreeSet::new(), String::new(), 0_usize);
        visit_nodes(&mut archive, CONTENT_MEMBER, |node| {
            let get_text = |element, name| get_attribute(element, name).unwrap_or_default().into_owned();
            match node {
                Node::Start("style", element) => style = get_text(element, "name"),
                Node::Start("table-properties", element) if get_text(element, "display") == "false" => {
                    hidden_styles.insert(style.clone());
                }
                Node::Start("table", element) => {
                    let is_visible = !hidden_styles.contains(&get_text(element, "style-name"));
                    let name = get_attribute(element, "name").filter(|_| depth == 0);
                    sheets.extend(name.map(|name| SheetEntry { name: name.into_owned(), is_visible }));
                    depth += 1;
                }
                Node::End("table") => depth = depth.saturating_sub(1),
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { archive, sheets })
    }
}

impl Workbook for OdsWorkbook<'_> {
    fn list_sheets(&self) -> &[SheetEntry] {
        &self.sheets
    }

    fn read_cells(&mut self, index: usize, grid: &mut Grid) -> Result<(), SheetError> {
        let name = &*self.sheets[index].name;
        let (mut is_in_sheet, mut row, mut row_count, mut column) = (false, 0_u32, 1, 0_u32);
        let mut open_cell: Option<OpenCell> = None;
        visit_nodes(&mut self.archive, CONTENT_MEMBER, |node| {
            if let Some(cell) = open_cell.take_if(|cell| cell.consume(&node)) {
                if cell.has_uncached_formula && cell.displayed.is_empty() {
                    return Err(SheetError::UncachedFormula((row, column)));
                }
                let from_text = || match cell.number {
                    Some(number) if matches!(&*cell.displayed, "TRUE" | "FALSE") => Value::from_truth(number != 0.0),
                    Some(number) => Value::from_number(number, Some(&cell.displayed)),
                    None => Value::from_text(&*cell.displayed),
                };
                grid.fill((row, column), (row_count, cell.repeat_count), cell.value.clone().unwrap_or_else(from_text))?;
                column = column.saturating_add(cell.repeat_count);
            }
            match node {
                _ if open_cell.is_some() => {}
                Node::Start("table", element) => is_in_sheet = get_attribute(element, "name").as_deref() == Some(name),
                _ if !is_in_sheet => {}
                Node::Start("table-row", element) => {
                    (row_count, column) = (parse_attribute(element, "number-rows-repeated").unwrap_or(1), 0);
                    if matches!(get_attribute(element, "visibility").as_deref(), Some("collapse" | "filter")) {
                        grid.hide_rows(row, row_count);
                    }
                }
                Node::End("table-row") => row = row.saturating_add(row_count),
                Node::Start("table-cell" | "covered-table-cell", element) => {
                    let span: u32 = parse_attribute(element, "number-rows-spanned").unwrap_or(1);
                    grid.merge((row, column), row.saturating_add(span).saturating_sub(1));
                    open_cell = Some(OpenCell::new(element));
                }
                _ => {}
            }
            Ok(())
        })
    }
}

impl OpenCell {
    fn new(element: &BytesStart) -> Self {
        let get = |name| get_attribute(element, name);
        let (value_type, is_error) = (get("value-type"), element.attributes_raw().contains("value-type=\"error\""));
        let value = match value_type.as_deref() {
            _ if is_error => None,
            Some("boolean") => parse_attribute(element, "boolean-value").map(Value::from_truth),
            Some("date") => get("date-value").map(|iso| Value::from_iso_date(&iso)),
            Some("time") => get("time-value").and_then(|iso| parse_duration_days(&iso)).map(Value::from_days),
            _ => get("string-value").map(Value::from_text),
        };
        let number = parse_attribute(element, "value").filter(|_| !is_error);
        Self {
            has_uncached_formula: get("formula").is_some() && value.is_none() && number.is_none(),
            value,
            number,
            repeat_count: parse_attribute(element, "number-columns-repeated").unwrap_or(1),
            displayed: String::new(),
            paragraph_count: 0,
            is_in_paragraph: false,
            skipped_depth: 0,
        }
    }

    /// Returns whether `node` ends the cell.
    fn consume(&mut self, node: &Node) -> bool {
        match *node {
            Node::Start(..) if self.skipped_depth > 0 => self.skipped_depth += 1,
            Node::End(_) if self.skipped_depth > 0 => self.skipped_depth -= 1,
            Node::Start("p" | "h", _) => {
                self.displayed.extend((self.paragraph_count > 0).then_some('\n'));
                (self.paragraph_count, self.is_in_paragraph) = (self.paragraph_count + 1, true);
                // A formula whose result is the empty string has an empty paragraph.
                self.has_uncached_formula = false;
            }
            Node::Start(..) if !self.is_in_paragraph => self.skipped_depth = 1,
            Node::Start("s", element) => {
                self.displayed.push_str(&" ".repeat(parse_attribute(element, "c").unwrap_or(1).min(MAX_SPACE_RUN)));
            }
            Node::Start("tab", _) => self.displayed.push('\t'),
            Node::Start("line-break", _) => self.displayed.push('\n'),
            Node::Text(text) if self.is_in_paragraph => self.displayed.push_str(text),
            Node::End("p" | "h") => self.is_in_paragraph = false,
            Node::End(_) => return !self.is_in_paragraph,
            _ => {}
        }
        false
    }
}

/// 0.5 for `PT12H00M00S`.
fn parse_duration_days(iso: &str) -> Option<f64> {
    let (sign, unsigned) = iso.strip_prefix('-').map_or((1.0, iso), |rest| (-1.0, rest));
    let convert_part = |part: &str| {
        let units = [('D', 1.0), ('H', 24.0), ('M', 1440.0), ('S', 86_400.0)];
        let (digits, per_day) =
            units.into_iter().find_map(|(unit, per_day)| Some((part.strip_suffix(unit)?, per_day)))?;
        Some(digits.trim_start_matches(['P', 'T']).parse::<f64>().ok()? / per_day)
    };
    unsigned.split_inclusive(['D', 'H', 'M', 'S']).map(convert_part).sum::<Option<f64>>().map(|days| sign * days)
}

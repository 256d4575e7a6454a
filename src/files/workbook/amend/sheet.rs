//! Rewriting the XML of the amended sheet in one pass.

use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::iter::Peekable;

use quick_xml::events::Event;

use super::super::grid::{Position, SheetError, format_position, parse_position};
use super::super::xml::{CellCursor, Node, get_attribute, parse_attribute};
use super::parts::{Hyperlinks, RELATIONSHIP_NAMESPACE, to_absolute};
use super::rewrite::{Token, escape_text, visit_tokens};
use super::{AmendedRow, CellValue, Placement};

/// Excel's limits.
const MAX_HYPERLINK_COUNT: usize = 65_000;
const MAX_HYPERLINK_BYTES: usize = 2000;
const MAX_CELL_CHARS: usize = 32_767;
/// The elements that the schema puts between `sheetData` and `dataValidations`.
const ELEMENTS_BEFORE_VALIDATIONS: &str = "sheetCalcPr sheetProtection protectedRanges scenarios autoFilter sortState \
    dataConsolidate customSheetViews mergeCells phoneticPr conditionalFormatting";
const FLUSH_BYTES: usize = 1 << 16;

/// The child of the root that is being read, if its content changes.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Columns,
    Rows,
    Validations,
    Hyperlinks,
    Other,
}

#[derive(Default)]
struct Cell {
    xml: Vec<u8>,
    style: Option<usize>,
    has_formula: bool,
}

pub struct SheetEditor<'a> {
    placement: &'a Placement<'a>,
    rows: Peekable<Box<dyn Iterator<Item = AmendedRow> + 'a>>,
    /// See [`super::parts::add_styles`].
    first_style: Option<usize>,
    id_prefix: &'a str,
    out: Vec<u8>,
    section: Section,
    cursor: CellCursor,
    /// Those of the current row, by column index.
    cells: BTreeMap<u32, Cell>,
    /// The number of the last amended row.
    last_number: u64,
    /// The children of `cols`, by first column index, of `dataValidations` and of `hyperlinks`, until they are written.
    columns: BTreeMap<u32, Vec<u8>>,
    validations: Vec<u8>,
    hyperlink_elements: Vec<u8>,
    hyperlinks: Hyperlinks,
    /// Whether the current validation or hyperlink is replaced.
    is_replaced: bool,
    /// Whether the rows are written, and the validations and hyperlinks are not.
    are_lists_pending: bool,
}

impl<'a> SheetEditor<'a> {
    pub fn new(
        placement: &'a Placement<'a>,
        rows: &'a mut dyn Iterator<Item = AmendedRow>,
        first_style: Option<usize>,
        id_prefix: &'a str,
    ) -> Self {
        let names = placement.amendment.columns.iter().map(|column| match column.existing_index {
            Some(_) => CellValue::Unchanged,
            None => CellValue::Text(column.name.clone()),
        });
        let header =
            AmendedRow { number: placement.amendment.header_number, cells: names.collect(), is_highlighted: false };
        let rows: Box<dyn Iterator<Item = AmendedRow>> = Box::new([header].into_iter().chain(rows));
        Self {
            placement,
            rows: rows.peekable(),
            first_style,
            id_prefix,
            out: Vec::new(),
            section: Section::Other,
            cursor: CellCursor::default(),
            cells: BTreeMap::new(),
            last_number: 0,
            columns: BTreeMap::new(),
            validations: Vec::new(),
            hyperlink_elements: Vec::new(),
            hyperlinks: Hyperlinks::default(),
            is_replaced: false,
            are_lists_pending: false,
        }
    }

    pub fn rewrite(mut self, input: impl BufRead, mut output: impl Write) -> Result<Hyperlinks, SheetError> {
        visit_tokens(input, |token| {
            match self.section {
                _ if token.depth <= 1 => self.edit_section(token)?,
                Section::Rows => self.edit_row(&token)?,
                Section::Columns => self.collect_column(token),
                Section::Validations | Section::Hyperlinks => self.collect_list_item(&token),
                Section::Other => token.write_to(&mut self.out),
            }
            if self.out.len() > FLUSH_BYTES {
                output.write_all(&std::mem::take(&mut self.out))?;
            }
            Ok(())
        })?;
        output.write_all(&self.out)?;
        output.flush()?;
        Ok(self.hyperlinks)
    }

    fn edit_section(&mut self, mut token: Token) -> Result<(), SheetError> {
        match &token.event {
            Event::Start(element) if token.depth == 1 => {
                let (name, range) = (element.local_name().as_ref().to_owned(), get_attribute(element, "ref"));
                let range = range.unwrap_or_default().into_owned();
                self.section = Section::Other;
                match &*name {
                    "cols" => self.section = Section::Columns,
                    "dataValidations" => self.section = Section::Validations,
                    "hyperlinks" => self.section = Section::Hyperlinks,
                    "sheetData" => {
                        self.section = Section::Rows;
                        self.write_columns();
                    }
                    "dimension" => token.set_attribute("ref", Some(&self.widen_dimension(&range))),
                    "autoFilter" => {
                        token.set_attribute("ref", Some(&self.placement.widen_range(&range).unwrap_or(range)))
                    }
                    _ if ELEMENTS_BEFORE_VALIDATIONS.split(' ').any(|earlier| earlier == name) => {}
                    _ => self.write_pending_lists(),
                }
            }
            Event::End(_) if token.depth == 0 => {
                self.section = Section::Other;
                self.write_pending_lists();
            }
            Event::End(_) if self.section == Section::Rows => {
                self.write_missing_rows(u64::MAX)?;
                self.are_lists_pending = true;
            }
            _ => {}
        }
        if matches!(self.section, Section::Rows | Section::Other) {
            token.write_to(&mut self.out);
        }
        Ok(())
    }

    fn widen_dimension(&self, range: &str) -> String {
        let first = range.split(':').next().unwrap_or("A1");
        let (row, column) = range.rsplit(':').next().and_then(parse_position).unwrap_or_default();
        format!("{first}:{}", format_position((row, column.max(self.placement.new_indices.end.saturating_sub(1)))))
    }

    /// Keeps the parts of a `col` element that are outside the new columns.
    fn collect_column(&mut self, mut token: Token) {
        let Some(element) = token.as_start("col") else { return };
        let [min, max] = ["min", "max"].map(|name| parse_attribute(element, name).unwrap_or(1_u32));
        let (end_tag, new) = (format!("</{}>", element.name().as_ref()), &self.placement.new_indices);
        let parts = if new.is_empty() {
            [(min, max), (1, 0)]
        } else {
            [(min, max.min(new.start)), (min.max(new.end + 1), max)]
        };
        for (min, max) in parts.into_iter().filter(|(min, max)| min <= max) {
            token.set_attribute("min", Some(&min.to_string()));
            token.set_attribute("max", Some(&max.to_string()));
            let xml = self.columns.entry(min).or_default();
            token.write_to(xml);
            xml.extend(end_tag.bytes());
        }
    }

    fn write_columns(&mut self) {
        let columns = self.placement.amendment.columns.iter().zip(&self.placement.indices);
        for (column, index) in columns.filter(|each| each.0.existing_index.is_none()) {
            let width = if ["uri", "label", "decision"].iter().any(|end| column.name.ends_with(end)) { 32 } else { 16 };
            let (number, hidden) = (index + 1, u8::from(column.is_hidden));
            let xml =
                format!(r#"<col min="{number}" max="{number}" width="{width}" customWidth="1" hidden="{hidden}"/>"#);
            self.columns.insert(number, xml.into_bytes());
        }
        let children: Vec<u8> = std::mem::take(&mut self.columns).into_values().flatten().collect();
        write_list("cols", &children, &mut self.out);
    }

    fn edit_row(&mut self, token: &Token) -> Result<(), SheetError> {
        match &token.event {
            Event::Start(element) => self.cursor.advance(&Node::Start(element.local_name().as_ref(), element)),
            Event::End(element) => self.cursor.advance(&Node::End(element.local_name().as_ref())),
            _ => {}
        }
        let (row, column) = self.cursor.position;
        if token.depth > 2 {
            let cell = self.cells.entry(column).or_default();
            cell.style = token.as_start("c").map_or(cell.style, |element| parse_attribute(element, "s"));
            cell.has_formula |= token.as_start("f").is_some();
            token.write_to(&mut cell.xml);
            return Ok(());
        }
        let mut token = Token { event: token.event.borrow(), depth: token.depth };
        if token.as_start("row").is_some() {
            self.write_missing_rows(u64::from(row) + 1)?;
            // It is a hint of the row's width, which changes.
            token.set_attribute("spans", None);
        } else if token.is_end("row") {
            let amended = self.rows.next_if(|amended| amended.number == u64::from(row) + 1);
            self.write_cells(amended)?;
        }
        token.write_to(&mut self.out);
        Ok(())
    }

    /// Writes the amended rows before `number` that have no element, as one below a merged cell may not.
    fn write_missing_rows(&mut self, number: u64) -> Result<(), SheetError> {
        while let Some(amended) = self.rows.next_if(|amended| amended.number < number) {
            self.out.extend(format!(r#"<row r="{}">"#, amended.number).bytes());
            self.write_cells(Some(amended))?;
            self.out.extend(b"</row>");
        }
        Ok(())
    }

    fn write_cells(&mut self, amended: Option<AmendedRow>) -> Result<(), SheetError> {
        let mut cells = std::mem::take(&mut self.cells);
        if let Some(AmendedRow { number, cells: values, is_highlighted }) = amended {
            let is_header = number == self.placement.amendment.header_number;
            let header_style = cells.range(..self.placement.new_indices.start).rev().find_map(|cell| cell.1.style);
            self.last_number = number;
            for (value, &column) in values.into_iter().zip(&self.placement.indices) {
                let position = (number.saturating_sub(1) as u32, column);
                let style_offset =
                    usize::from(matches!(value, CellValue::Hyperlink(_))) + 2 * usize::from(is_highlighted);
                let style = self.first_style.filter(|_| style_offset > 0).map(|first| first + style_offset - 1);
                let Some(xml) = self.format_cell(position, value, if is_header { header_style } else { style })? else {
                    continue;
                };
                if cells
                    .insert(column, Cell { xml: xml.into_bytes(), ..Cell::default() })
                    .is_some_and(|old| old.has_formula)
                {
                    let cause = format!("cell {} has a formula where a result goes", format_position(position));
                    return Err(SheetError::Unwritable(cause));
                }
            }
        }
        cells.into_values().for_each(|cell| self.out.extend(cell.xml));
        Ok(())
    }

    fn format_cell(
        &mut self,
        position: Position,
        value: CellValue,
        style: Option<usize>,
    ) -> Result<Option<String>, SheetError> {
        let reference = format_position(position);
        let start = format!(r#"<c r="{reference}" s="{}""#, style.unwrap_or(0));
        if let CellValue::Hyperlink(target) = &value
            && target.len() <= MAX_HYPERLINK_BYTES
            && self.hyperlinks.added_targets.len() < MAX_HYPERLINK_COUNT
        {
            let id = format!("{}{reference}", self.id_prefix);
            let xml = format!(r#"<hyperlink xmlns:r="{RELATIONSHIP_NAMESPACE}" ref="{reference}" r:id="{id}"/>"#);
            self.hyperlink_elements.extend(xml.bytes());
            self.hyperlinks.added_targets.push((id, target.clone()));
        }
        Ok(Some(match value {
            CellValue::Unchanged => return Ok(None),
            CellValue::Number(number) => format!("{start}><v>{number}</v></c>"),
            CellValue::Text(text) if text.is_empty() => style.map(|_| format!("{start}/>")).unwrap_or_default(),
            CellValue::Text(text) if text.chars().count() > MAX_CELL_CHARS => {
                return Err(SheetError::Unwritable(format!("cell {reference} would have over 32,767 characters")));
            }
            CellValue::Text(text) | CellValue::Hyperlink(text) => {
                format!(r#"{start} t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#, escape_text(&text))
            }
        }))
    }

    /// Keeps a validation or a hyperlink, unless an earlier run gave it to a column that changes.
    fn collect_list_item(&mut self, token: &Token) {
        let Placement { amendment, indices, .. } = self.placement;
        let drop_down_column = amendment.drop_down.as_ref().map(|drop_down| indices[drop_down.0]);
        if let Some(element) = token.as_start("dataValidation") {
            let cells = get_attribute(element, "sqref").unwrap_or_default();
            self.is_replaced =
                cells.split([' ', ':']).all(|cell| parse_position(cell).map(|cell| cell.1) == drop_down_column);
        } else if let Some(element) = token.as_start("hyperlink") {
            let cell = get_attribute(element, "ref").and_then(|cell| parse_position(&cell));
            self.is_replaced = cell.is_some_and(|(row, column)| {
                u64::from(row) >= amendment.header_number
                    && indices.contains(&column)
                    && Some(column) != drop_down_column
            });
            self.hyperlinks
                .removed_ids
                .extend(get_attribute(element, "id").filter(|_| self.is_replaced).map(String::from));
        }
        match self.section {
            _ if self.is_replaced => {}
            Section::Validations => token.write_to(&mut self.validations),
            _ => token.write_to(&mut self.hyperlink_elements),
        }
    }

    fn write_pending_lists(&mut self) {
        if !std::mem::take(&mut self.are_lists_pending) {
            return;
        }
        let Placement { amendment, indices, .. } = self.placement;
        if let Some((column, entries)) =
            amendment.drop_down.as_ref().filter(|_| self.last_number > amendment.header_number)
        {
            let locate = |number: u64, column: usize| format_position((number as u32 - 1, indices[column]));
            let first_number = amendment.header_number + 1;
            // The row is relative, so one validation gives each row its own entries, also after sorting.
            let [first, last] =
                [entries.start, entries.end - 1].map(|column| to_absolute(&locate(first_number, column), ""));
            let cells = format!("{}:{}", locate(first_number, *column), locate(self.last_number, *column));
            let formula = format!("<formula1>{first}:{last}</formula1>");
            let xml =
                format!(r#"<dataValidation type="list" allowBlank="1" sqref="{cells}">{formula}</dataValidation>"#);
            self.validations.extend(xml.bytes());
        }
        write_list("dataValidations", &self.validations, &mut self.out);
        write_list("hyperlinks", &self.hyperlink_elements, &mut self.out);
    }
}

/// The schema forbids an empty list.
fn write_list(name: &str, children: &[u8], out: &mut Vec<u8>) {
    if !children.trim_ascii().is_empty() {
        out.extend([format!("<{name}>").as_bytes(), children, format!("</{name}>").as_bytes()].concat());
    }
}

//! The changes to the archive members around an amended sheet: styles, tables, the filter's name and relationships.

use std::io::BufReader;

use quick_xml::events::{BytesText, Event};

use super::super::grid::{SheetError, format_position, parse_position};
use super::super::xml::{self, Archive, get_attribute, parse_attribute};
use super::Placement;
use super::rewrite::{Token, escape_text, visit_tokens};

pub const RELATIONSHIP_NAMESPACE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const NO_RELATIONSHIPS: &str =
    r#"<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"></Relationships>"#;
const HYPERLINK_FONT: &str = r#"<font><u/><sz val="11"/><color rgb="FF0563C1"/><name val="Calibri"/></font>"#;
const HIGHLIGHT_FILL: &str = r#"<fill><patternFill patternType="solid"><fgColor rgb="FFFFE699"/></patternFill></fill>"#;

/// The changes to a sheet's hyperlinks.
#[derive(Default)]
pub struct Hyperlinks {
    pub removed_ids: std::collections::BTreeSet<String>,
    /// Each with its relationship id.
    pub added_targets: Vec<(String, String)>,
}

/// A copy of the member `name`. `edit` may change each token, and write before it.
fn edit_member(
    archive: &mut Archive,
    name: &str,
    mut edit: impl FnMut(&mut Token, &mut Vec<u8>),
) -> Result<Vec<u8>, SheetError> {
    let mut out = Vec::new();
    visit_tokens(BufReader::new(xml::open_member(archive, name)?), |mut token| {
        edit(&mut token, &mut out);
        token.write_to(&mut out);
        Ok(())
    })?;
    Ok(out)
}

/// Adds three cell styles: a hyperlink, a highlighted cell, and both. Also returns the index of the first.
pub fn add_styles(archive: &mut Archive, name: &str) -> Result<(Vec<u8>, Option<usize>), SheetError> {
    const LISTS: [(&str, usize); 3] = [("fonts", 1), ("fills", 1), ("cellXfs", 3)];
    let (mut counts, mut current_list) = ([0; 3], None);
    let unchanged = edit_member(archive, name, |token, _| match (&token.event, token.depth) {
        (Event::Start(_), 1) => current_list = LISTS.iter().position(|list| token.as_start(list.0).is_some()),
        (Event::Start(_), 2) => current_list.into_iter().for_each(|list| counts[list] += 1),
        _ => {}
    })?;
    // The second fill is reserved.
    if counts.contains(&0) || counts[1] < 2 {
        return Ok((unchanged, None));
    }
    let format_style = |font: usize, fill: usize| {
        format!(r#"<xf numFmtId="0" fontId="{font}" fillId="{fill}" borderId="0" applyFont="1" applyFill="1"/>"#)
    };
    let styles = [(counts[0], 0), (0, counts[1]), (counts[0], counts[1])].map(|(font, fill)| format_style(font, fill));
    let additions = [HYPERLINK_FONT, HIGHLIGHT_FILL, &styles.concat()];
    let content = edit_member(archive, name, |token, out| {
        for (index, (list, added_count)) in LISTS.into_iter().enumerate() {
            if token.depth == 1 && token.as_start(list).is_some() {
                token.set_attribute("count", Some(&(counts[index] + added_count).to_string()));
            } else if token.depth == 1 && token.is_end(list) {
                out.extend(additions[index].bytes());
            }
        }
    })?;
    Ok((content, Some(counts[2])))
}

/// Adds the new columns to a table that ends right before them.
pub fn widen_table(archive: &mut Archive, name: &str, placement: &Placement) -> Result<Vec<u8>, SheetError> {
    let (mut is_adjacent, mut last_id) = (false, 0_u32);
    let new_columns = || placement.amendment.columns.iter().filter(|column| column.existing_index.is_none());
    edit_member(archive, name, |token, out| {
        let element = token.as_start("table").or(token.as_start("autoFilter"));
        if let Some(range) = element.and_then(|element| Some(get_attribute(element, "ref")?.into_owned())) {
            let last_column = range.rsplit(':').next().and_then(parse_position).map(|last| last.1 + 1);
            let widened = placement.widen_range(&range).filter(|_| last_column == Some(placement.new_indices.start));
            is_adjacent |= token.depth == 0 && widened.is_some();
            widened.filter(|_| is_adjacent).inspect(|range| token.set_attribute("ref", Some(range)));
        }
        last_id = last_id.max(token.as_start("tableColumn").and_then(|each| parse_attribute(each, "id")).unwrap_or(0));
        if let Some(count) = token.as_start("tableColumns").and_then(|each| parse_attribute::<u16>(each, "count")) {
            let added_count = if is_adjacent { new_columns().count() } else { 0 };
            token.set_attribute("count", Some(&(usize::from(count) + added_count).to_string()));
        }
        if is_adjacent && token.is_end("tableColumns") {
            for (id, column) in (u64::from(last_id) + 1..).zip(new_columns()) {
                out.extend(format!(r#"<tableColumn id="{id}" name="{}"/>"#, escape_text(&column.name)).bytes());
            }
        }
    })
}

/// Widens the defined name that holds the range of the sheet's filter, which LibreOffice reads.
pub fn widen_filter_name(archive: &mut Archive, name: &str, placement: &Placement) -> Result<Vec<u8>, SheetError> {
    let (mut sheet_names, mut is_in_filter) = (Vec::new(), false);
    let widen = |text: &str| {
        let (sheet, range) = text.rsplit_once('!')?;
        let widened = placement.widen_range(range)?;
        let (first, last) = widened.split_once(':')?;
        Some(format!("{sheet}!{first}:{}", to_absolute(&format_position(parse_position(last)?), "$")))
    };
    edit_member(archive, name, |token, _| match &token.event {
        Event::Start(element) => {
            let name = get_attribute(element, "name").unwrap_or_default();
            let sheet = parse_attribute(element, "localSheetId").and_then(|index: usize| sheet_names.get(index));
            is_in_filter =
                name == "_xlnm._FilterDatabase" && sheet.is_some_and(|own| own == placement.amendment.sheet_name);
            sheet_names.extend(token.as_start("sheet").map(|_| name.into_owned()));
        }
        Event::Text(text) if is_in_filter => {
            if let Some(widened) = widen(&text.xml10_content()) {
                token.event = Event::Text(BytesText::from_escaped(widened));
            }
        }
        _ => {}
    })
}

/// `$B7` for `B7`, with `row_mark` before the row.
pub fn to_absolute(reference: &str, row_mark: &str) -> String {
    let (column, row) = reference.split_at(reference.find(|c: char| c.is_ascii_digit()).unwrap_or(0));
    format!("${column}{row_mark}{row}")
}

/// The sheet's relationships with these `hyperlinks`. The member `name` need not exist.
pub fn set_hyperlinks(archive: &mut Archive, name: &str, hyperlinks: &Hyperlinks) -> Result<Vec<u8>, SheetError> {
    let (mut out, mut is_removed) = (Vec::new(), false);
    let edit = |token: Token| {
        if let Some(element) = token.as_start("Relationship") {
            is_removed = get_attribute(element, "Id").is_some_and(|id| hyperlinks.removed_ids.contains(&*id));
        }
        for (id, target) in hyperlinks.added_targets.iter().take_while(|_| token.is_end("Relationships")) {
            let attributes = format!(r#"Id="{id}" Type="{RELATIONSHIP_NAMESPACE}/hyperlink" TargetMode="External""#);
            out.extend(format!(r#"<Relationship {attributes} Target="{}"/>"#, escape_text(target)).bytes());
        }
        if !is_removed || token.depth == 0 {
            token.write_to(&mut out);
        }
        Ok(())
    };
    match xml::find_member(archive, name) {
        Some(_) => visit_tokens(BufReader::new(xml::open_member(archive, name)?), edit)?,
        None => visit_tokens(NO_RELATIONSHIPS.as_bytes(), edit)?,
    }
    Ok(out)
}

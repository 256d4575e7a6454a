//! Finding and streaming the XML members of a workbook's ZIP archive.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Cursor, Read};

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use zip::ZipArchive;

use super::grid::{Position, SheetError, parse_position};

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Names are without their namespace prefix.
pub enum Node<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    End(&'a str),
    Text(&'a str),
}

/// Passes each node of the member `name` to `visit`. An empty element has a start and an end.
pub fn visit_nodes(
    archive: &mut Archive,
    name: &str,
    visit: impl FnMut(Node) -> Result<(), SheetError>,
) -> Result<(), SheetError> {
    visit_stream(BufReader::new(open_member(archive, name)?), visit)
}

pub fn find_member(archive: &mut Archive, name: &str) -> Option<usize> {
    let is_member = |member: &str| member.replace('\\', "/").eq_ignore_ascii_case(name);
    (0..archive.len()).find(|&index| {
        archive.by_index_raw(index).is_ok_and(|file| is_member(&String::from_utf8_lossy(file.name_raw())))
    })
}

pub fn open_member<'a>(archive: &'a mut Archive, name: &str) -> Result<impl Read + 'a, SheetError> {
    let index = find_member(archive, name).ok_or_else(|| SheetError::Malformed(format!("it has no {name}")))?;
    Ok(archive.by_index(index)?)
}

fn visit_stream(stream: impl BufRead, mut visit: impl FnMut(Node) -> Result<(), SheetError>) -> Result<(), SheetError> {
    let (mut reader, mut buffer) = (Reader::from_reader(stream), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) => visit(Node::Start(element.local_name().as_ref(), &element))?,
            Event::End(element) => visit(Node::End(element.local_name().as_ref()))?,
            Event::Text(text) => visit(Node::Text(&text.xml10_content()))?,
            Event::CData(text) => visit(Node::Text(&text.xml10_content()))?,
            Event::GeneralRef(entity) => {
                visit(Node::Text(&quick_xml::escape::unescape(&format!("&{};", entity.xml10_content()))?))?;
            }
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

/// The first attribute whose local name is `name`.
pub fn get_attribute<'a>(element: &'a BytesStart, name: &str) -> Option<Cow<'a, str>> {
    let mut attributes = element.attributes();
    let attribute = attributes.with_checks(false).flatten().find(|each| each.key.local_name().as_ref() == name)?;
    attribute.normalized_value(XmlVersion::Implicit1_0).ok()
}

pub fn parse_attribute<T: std::str::FromStr>(element: &BytesStart, name: &str) -> Option<T> {
    get_attribute(element, name)?.parse().ok()
}

/// The member that has the relationships of the member `source`.
pub fn get_relationships_name(source: &str) -> String {
    let (directory, file) = source.split_at(source.rfind('/').map_or(0, |index| index + 1));
    format!("{directory}_rels/{file}.rels")
}

/// The members that `source` points to. `is_match` gets each relationship's id and type.
fn follow_relationships(
    archive: &mut Archive,
    source: &str,
    is_match: impl Fn(&str, &str) -> bool,
) -> Result<Vec<String>, SheetError> {
    let (relationships, mut targets) = (get_relationships_name(source), Vec::new());
    if find_member(archive, &relationships).is_none() {
        return Ok(targets);
    }
    visit_nodes(archive, &relationships, |node| {
        let Node::Start("Relationship", element) = node else { return Ok(()) };
        let [id, kind, target] = ["Id", "Type", "Target"].map(|name| get_attribute(element, name).unwrap_or_default());
        let mut segments: Vec<&str> = source.split('/').filter(|_| !target.starts_with('/')).collect();
        segments.pop();
        for segment in target.split('/').filter(|segment| !matches!(*segment, "" | ".")) {
            if segment == ".." { segments.truncate(segments.len().saturating_sub(1)) } else { segments.push(segment) }
        }
        targets.extend(is_match(&id, &kind).then(|| segments.join("/")));
        Ok(())
    })?;
    Ok(targets)
}

/// Those that `source` points to by a relationship whose type ends in `kind`.
pub fn list_related_members(archive: &mut Archive, source: &str, kind: &str) -> Result<Vec<String>, SheetError> {
    follow_relationships(archive, source, |_, own_kind| own_kind.ends_with(kind))
}

pub fn find_workbook_member(archive: &mut Archive) -> Result<String, SheetError> {
    let workbook = list_related_members(archive, "", "/officeDocument")?.pop();
    workbook.ok_or_else(|| SheetError::Malformed("it has no workbook part".to_owned()))
}

pub fn find_sheet_member(archive: &mut Archive, name: &str) -> Result<String, SheetError> {
    let (workbook, mut sheet_id) = (find_workbook_member(archive)?, String::new());
    visit_nodes(archive, &workbook, |node| {
        if let Node::Start("sheet", element) = node
            && get_attribute(element, "name").as_deref() == Some(name)
        {
            sheet_id = get_attribute(element, "id").unwrap_or_default().into_owned();
        }
        Ok(())
    })?;
    let sheet = follow_relationships(archive, &workbook, |id, _| id == sheet_id)?.pop();
    sheet.ok_or_else(|| SheetError::Malformed(format!("it has no part for the sheet {name:?}")))
}

/// Tracks the current cell of a sheet, whose rows and cells may omit their references.
#[derive(Default)]
pub struct CellCursor {
    pub position: Position,
    /// That of the next row or cell, unless it has a reference.
    next: Position,
}

impl CellCursor {
    pub fn advance(&mut self, node: &Node) {
        match node {
            Node::Start("row", element) => {
                let row = parse_attribute(element, "r").map_or(self.next.0, |number: u32| number.saturating_sub(1));
                (self.position, self.next) = ((row, 0), (row.saturating_add(1), 0));
            }
            Node::Start("c", element) => {
                let given = get_attribute(element, "r").and_then(|reference| parse_position(&reference));
                self.position.1 = given.map_or(self.next.1, |cell| cell.1);
                self.next.1 = self.position.1.saturating_add(1);
            }
            _ => {}
        }
    }
}

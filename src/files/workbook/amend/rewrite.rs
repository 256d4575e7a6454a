//! Copying XML as a stream of tokens, some of which are changed on the way.

use std::io::BufRead;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, Writer};

use super::super::grid::SheetError;

/// An event, with the number of elements around it. An empty element has a start and an end.
pub struct Token<'a> {
    pub event: Event<'a>,
    pub depth: usize,
}

impl Token<'_> {
    pub fn write_to(&self, out: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        let _ = Writer::new(out).write_event(self.event.borrow());
    }

    /// The element that it starts, if that has the local `name`.
    pub fn as_start(&self, name: &str) -> Option<&BytesStart<'_>> {
        match &self.event {
            Event::Start(element) if element.local_name().as_ref() == name => Some(element),
            _ => None,
        }
    }

    pub fn is_end(&self, name: &str) -> bool {
        matches!(&self.event, Event::End(element) if element.local_name().as_ref() == name)
    }

    /// Replaces the attribute `name` of a start tag, or removes it for `None`.
    pub fn set_attribute(&mut self, name: &str, value: Option<&str>) {
        let Event::Start(element) = &self.event else { return };
        let mut attributes = element.attributes();
        let others = attributes.with_checks(false).flatten().filter(|attribute| attribute.key.as_ref() != name);
        let changed = BytesStart::new(element.name().as_ref().to_owned()).with_attributes(others);
        self.event = Event::Start(changed.with_attributes(value.map(|value| (name, value))));
    }

    /// Makes the namespace of a root with a prefix the default one, so that added elements need no prefix.
    fn declare_default_namespace(&mut self) {
        let Event::Start(root) = &self.event else { return };
        let declaration = root.name().prefix().map(|prefix| format!("xmlns:{}", prefix.as_ref()));
        let namespace = declaration.and_then(|name| Some(root.try_get_attribute(&name).ok()??.value.into_owned()));
        namespace.inspect(|namespace| self.set_attribute("xmlns", Some(namespace)));
    }
}

pub fn visit_tokens(
    input: impl BufRead,
    mut visit: impl FnMut(Token) -> Result<(), SheetError>,
) -> Result<(), SheetError> {
    let (mut reader, mut buffer, mut depth) = (Reader::from_reader(input), Vec::new(), 0_usize);
    reader.config_mut().expand_empty_elements = true;
    loop {
        buffer.clear();
        let event = reader.read_event_into(&mut buffer)?;
        let is_start = matches!(event, Event::Start(_));
        match event {
            Event::Eof => return Ok(()),
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
        let mut token = Token { event, depth };
        if depth == 0 {
            token.declare_default_namespace();
        }
        visit(token)?;
        depth += usize::from(is_start);
    }
}

/// `text` as XML content or as an attribute's value. XML has no form for most control characters.
pub fn escape_text(text: &str) -> String {
    let is_illegal = |c: char| (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    quick_xml::escape::escape(text.replace(is_illegal, " ")).into_owned()
}

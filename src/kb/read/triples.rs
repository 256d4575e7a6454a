//! A file of triples. It is read line by line, which is quick and survives bad lines, until it turns out to be Turtle.

use std::path::Path;

use oxrdf::{NamedOrBlankNode, Term};
use oxttl::TurtleParser;
use oxttl::turtle::LowLevelTurtleParser;

use super::ntriples::{self, Node, Triple};
use super::rdf::Vocabulary;
use crate::files::{Block, MAX_ITEM_BYTES};
use crate::kb::statement::Sink;
use crate::kb::{Reading, Report};
use crate::{Error, Result};

const BAD_LINE_SAMPLES: usize = 5;
/// So much text after a line that is no N-Triples must be Turtle, or the line is just bad.
const TRIAL_BYTES: usize = 2000;

pub struct TripleFile<'a> {
    path: &'a Path,
    vocabulary: Vocabulary<'a>,
    /// With the line where it took over.
    turtle: Option<(LowLevelTurtleParser, u64)>,
    /// What the Turtle parser has had since its last triple.
    pending_bytes: usize,
    bad_lines: u64,
    samples: Vec<(u64, &'static str)>,
    awaits_footer: bool,
}

impl<'a> TripleFile<'a> {
    pub fn new(path: &'a Path, reading: Reading<'a>) -> Self {
        let vocabulary = Vocabulary::new(reading);
        Self {
            path,
            vocabulary,
            turtle: None,
            pending_bytes: 0,
            bad_lines: 0,
            samples: Vec::new(),
            awaits_footer: false,
        }
    }

    pub fn read(&mut self, block: &Block, sink: &mut dyn Sink) -> Result<()> {
        if self.turtle.is_some() {
            return self.read_turtle(Some(block.starting_at(0)), sink);
        }
        for (number, line) in block.lines() {
            if line.starts_with(b"#") {
                self.awaits_footer |= number == 1 && line.starts_with(b"# started");
                self.awaits_footer &= !line.starts_with(b"# completed");
                continue;
            }
            match ntriples::parse(line) {
                Ok(triple) => self.vocabulary.add(&triple, sink),
                Err(_) if self.samples.len() < BAD_LINE_SAMPLES && is_turtle(block.starting_at(number)) => {
                    (self.turtle, self.awaits_footer) = (Some((turtle_parser(), number)), false);
                    return self.read_turtle(Some(block.starting_at(number)), sink);
                }
                Err(cause) => {
                    self.bad_lines += 1;
                    self.samples.extend((self.samples.len() < BAD_LINE_SAMPLES).then_some((number, cause)));
                }
            }
        }
        Ok(())
    }

    pub fn finish(mut self, sink: &mut dyn Sink, report: &mut Report) -> Result<()> {
        self.read_turtle(None, sink)?;
        let path = self.path.display();
        report.bad_lines += self.bad_lines;
        report.warnings.extend(self.samples.iter().map(|(line, cause)| format!("{path}:{line}: skipped: {cause}")));
        if self.awaits_footer {
            report.warnings.push(format!("{path}: no '# completed' line, so the file may be cut off"));
        }
        Ok(())
    }

    /// `None` ends the file. A fault ends the reading, since it may spoil any number of triples.
    fn read_turtle(&mut self, bytes: Option<&[u8]>, sink: &mut dyn Sink) -> Result<()> {
        let Some((parser, first_line)) = &mut self.turtle else { return Ok(()) };
        self.pending_bytes += bytes.map_or(0, <[u8]>::len);
        match bytes {
            Some(bytes) => parser.extend_from_slice(bytes),
            None => parser.end(),
        }
        while let Some(parsed) = parser.parse_next() {
            let triple = parsed.map_err(|error| {
                Error::input(
                    self.path,
                    Some(*first_line + error.location().start.line),
                    error.message(),
                    "mend the Turtle",
                )
            })?;
            self.pending_bytes = 0;
            let subject = match &triple.subject {
                NamedOrBlankNode::NamedNode(node) => Node::Iri(node.as_str().into()),
                NamedOrBlankNode::BlankNode(_) => Node::Blank,
            };
            let object = match &triple.object {
                Term::NamedNode(node) => Node::Iri(node.as_str().into()),
                Term::Literal(literal) => Node::Literal { text: literal.value().into(), language: literal.language() },
                Term::BlankNode(_) => Node::Blank,
            };
            self.vocabulary.add(&Triple { subject, predicate: triple.predicate.as_str().into(), object }, sink);
        }
        if self.pending_bytes > MAX_ITEM_BYTES {
            return Err(Error::Limit { what: format!("{}: a statement", self.path.display()), limit: "64 MB" });
        }
        Ok(())
    }
}

fn turtle_parser() -> LowLevelTurtleParser {
    TurtleParser::new().lenient().low_level()
}

fn is_turtle(text: &[u8]) -> bool {
    let text = text.trim_ascii_start();
    let first_word = text.split(u8::is_ascii_whitespace).next().unwrap_or_default();
    if ["@prefix", "@base", "prefix", "base"].iter().any(|word| first_word.eq_ignore_ascii_case(word.as_bytes())) {
        return true;
    }
    let mut parser = turtle_parser();
    parser.extend_from_slice(&text[..text.len().min(TRIAL_BYTES)]);
    if text.len() <= TRIAL_BYTES {
        parser.end();
    }
    let parsed: Vec<bool> = std::iter::from_fn(|| parser.parse_next()).map(|triple| triple.is_ok()).collect();
    !parsed.is_empty() && !parsed.contains(&false)
}

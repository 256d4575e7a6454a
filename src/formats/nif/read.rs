//! Reading NIF corpora, with the faults that published ones have.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use indexmap::IndexMap;
use oxrdf::{NamedOrBlankNode, Term};
use oxttl::TurtleParser;

use super::{ITSRDF, NIF, PREFIXES};
use crate::candidates::MAX_MENTION_CHARS;
use crate::formats::Record;
use crate::formats::spans::{Offsets, StatedSpan};
use crate::kb::iri;
use crate::text::Language;
use crate::{Error, Result};

const FORM: &str = "give NIF in Turtle, with nif:isString for each text";
/// An anchor is looked for within so many bytes of its offsets.
const MAX_SHIFT: usize = 20_000;

#[derive(Default)]
struct Node {
    text: Option<String>,
    language: Option<Language>,
    context: Option<String>,
    anchor: Option<String>,
    offsets: [Option<usize>; 2],
    /// `None` stands for NIL.
    entities: Vec<Option<String>>,
    class: Option<String>,
}

pub fn is_nif(extension: &str, start: &str) -> bool {
    matches!(extension, "ttl" | "nif" | "nt") || start.contains(NIF) && !start.starts_with(['[', '{'])
}

/// A record for each text, in the file's order. Mentions whose text is missing get a record with a null `text`.
pub fn read(turtle: &str, path: &Path) -> Result<Vec<Record>> {
    let (nodes, faults) = parse(turtle);
    let mut mentions: IndexMap<&str, Vec<(&str, &Node)>> =
        nodes.iter().filter(|(_, node)| node.text.is_some()).map(|(id, _)| (id.as_str(), Vec::new())).collect();
    if mentions.is_empty() {
        let (line, cause) = faults
            .into_iter()
            .next()
            .map_or((None, "there is no text".to_owned()), |(line, cause)| (Some(line), cause));
        return Err(Error::input(path, line, cause, FORM));
    }
    for (id, node) in nodes.iter().filter(|(_, node)| node.text.is_none() && !node.is_structure()) {
        node.context.iter().for_each(|context| mentions.entry(context).or_default().push((id, node)));
    }
    let mut records: Vec<Record> =
        mentions.into_iter().map(|(id, mentions)| record(id, nodes.get(id), &mentions)).collect();
    records[0].warnings.extend(faults.into_iter().map(|(line, cause)| format!("line {line}: skipped: {cause}")));
    Ok(records)
}

impl Node {
    /// Sentences and paragraphs refer to their text as mentions do.
    fn is_structure(&self) -> bool {
        self.class.as_deref() == Some("") && self.entities.is_empty()
    }
}

fn parse(turtle: &str) -> (IndexMap<String, Node>, Vec<(u64, String)>) {
    // Declaring whatever looks like a prefix lets those pass that the file forgets. Its own declarations win.
    let words = turtle.split(|c: char| c.is_whitespace() || "^,;[(".contains(c));
    let used: BTreeSet<&str> = words
        .filter_map(|word| Some(word.split_once(':')?.0))
        .filter(|name| name.bytes().all(|b| b.is_ascii_alphanumeric()))
        .collect();
    let usual = [
        ("dbr", "http://dbpedia.org/resource/"),
        ("dbo", "http://dbpedia.org/ontology/"),
        ("rdf", "http://www.w3.org/1999/02/22-rdf-syntax-ns#"),
    ];
    let known = PREFIXES.into_iter().chain(usual).map(|(name, namespace)| (name, namespace.to_owned()));
    let mut prefixes = used.into_iter().map(|name| (name, format!("urn:{name}:"))).chain(known);
    let parser = prefixes
        .try_fold(TurtleParser::new().lenient(), |parser, (name, namespace)| parser.with_prefix(name, namespace));

    let (mut nodes, mut faults) = (IndexMap::<String, Node>::new(), Vec::new());
    for triple in parser.unwrap_or_default().for_slice(turtle) {
        let triple = match triple {
            Ok(triple) => triple,
            Err(error) => {
                faults.push((error.location().start.line + 1, error.message().to_owned()));
                continue;
            }
        };
        let id = match triple.subject {
            NamedOrBlankNode::NamedNode(node) => node.into_string(),
            NamedOrBlankNode::BlankNode(node) => node.to_string(),
        };
        let (node, predicate) = (nodes.entry(id).or_default(), triple.predicate.as_str());
        match (predicate.strip_prefix(NIF).or(predicate.strip_prefix(ITSRDF)).unwrap_or(predicate), triple.object) {
            ("isString", Term::Literal(text)) => {
                node.language = text.language().and_then(|tag| tag.parse().ok()).or(node.language);
                node.text = Some(text.value().to_owned());
            }
            ("predLang", Term::NamedNode(language)) => {
                node.language =
                    node.language.or(language.as_str().rsplit('/').next().and_then(|code| code.parse().ok()));
            }
            ("anchorOf", Term::Literal(text)) => node.anchor = Some(text.value().to_owned()),
            ("beginIndex", Term::Literal(number)) => node.offsets[0] = number.value().trim().parse().ok(),
            ("endIndex", Term::Literal(number)) => node.offsets[1] = number.value().trim().parse().ok(),
            ("referenceContext", Term::NamedNode(context)) => node.context = Some(context.into_string()),
            ("referenceContext", Term::BlankNode(context)) => node.context = Some(context.to_string()),
            ("taIdentRef", Term::NamedNode(entity)) => node.entities.push(entity_id(entity.as_str())),
            ("taIdentRef", _) => node.entities.push(None),
            ("taClassRef", Term::NamedNode(class)) if node.class.as_deref().is_none_or(str::is_empty) => {
                node.class = Some(iri::from_rdf(class.as_str()).into_owned());
            }
            (_, Term::NamedNode(class))
                if matches!(class.as_str().strip_prefix(NIF), Some("Sentence" | "Paragraph" | "Section" | "Title")) =>
            {
                node.class.get_or_insert_default();
            }
            _ => {}
        }
    }
    (nodes, faults)
}

/// `None` for the IRIs that corpora make up for NIL.
fn entity_id(uri: &str) -> Option<String> {
    let is_nil = ["/notInWiki/", "/unknown_entity/", "/unknown/"].iter().any(|mark| uri.contains(mark));
    (!is_nil).then(|| iri::from_rdf(uri).into_owned())
}

fn record(id: &str, context: Option<&Node>, mentions: &[(&str, &Node)]) -> Record {
    let text = context.and_then(|context| context.text.as_deref());
    let offsets = Offsets::of(text.unwrap_or_default());
    let (mut warnings, mut spans) = (Vec::new(), Vec::new());
    for &(name, node) in mentions {
        let mut warn = |warning: String| warnings.push(format!("<{name}>: {warning}"));
        let bytes = match text {
            Some(text) => locate(name, node, text, &offsets, &mut warn),
            None => {
                warn("its context has no text".to_owned());
                None
            }
        };
        let Some(anchor) = text.zip(bytes.clone()).map(|(text, bytes)| &text[bytes]).or(node.anchor.as_deref()) else {
            continue;
        };
        let points = bytes.map(|bytes| offsets.points(&bytes));
        let (start, end) = points.map(|points| (points.start, points.end)).unzip();
        let entity_type = node.class.clone().filter(|class| !class.is_empty());
        let uris = (!node.entities.is_empty()).then(|| node.entities.iter().flatten().cloned().collect());
        spans.push(StatedSpan { start, end, text: Some(anchor.to_owned()), entity_type, uri: None, uris });
    }
    spans.sort_by_key(|span| (span.start, span.end));
    let language = context.and_then(|context| context.language);
    let record = Record::at(0).with_field("id", id).with_text(text).with_language(language);
    let mut record = record.with_spans(spans.into_iter().map(StatedSpan::with_fields));
    record.warnings = warnings;
    record
}

/// A mention's bytes. Where its anchor and its offsets disagree, the anchor's nearest occurrence wins.
fn locate(
    name: &str,
    node: &Node,
    text: &str,
    offsets: &Offsets,
    warn: &mut impl FnMut(String),
) -> Option<Range<usize>> {
    let in_name = || {
        name.rsplit_once("char=")?
            .1
            .split_once(',')
            .and_then(|(start, end)| Some(start.parse().ok()?..end.parse().ok()?))
    };
    let points: Option<Range<usize>> =
        node.offsets[0].zip(node.offsets[1]).map(|(start, end)| start..end).or_else(in_name);
    if points.as_ref().is_some_and(|points| points.len() > MAX_MENTION_CHARS) {
        warn("its offsets are more than 1,000 characters apart".to_owned());
        return None;
    }
    let bytes = points.as_ref().and_then(|points| offsets.bytes(points)).filter(|bytes| !bytes.is_empty());
    let found = bytes.clone().map(|bytes| &text[bytes]);
    let Some(anchor) = node.anchor.as_deref().filter(|&anchor| Some(anchor) != found && !anchor.is_empty()) else {
        return bytes.or_else(|| {
            warn("skipped: its offsets are not within the text".to_owned());
            None
        });
    };
    let near = bytes.as_ref().map(|bytes| bytes.start).or(points.map(|points| points.start)).unwrap_or(0);
    let [from, to] =
        [near.saturating_sub(MAX_SHIFT), near.saturating_add(MAX_SHIFT)].map(|at| text.floor_char_boundary(at));
    let starts = text[from..to].match_indices(anchor).map(|(at, _)| from + at);
    let moved = starts.min_by_key(|start| start.abs_diff(near)).map(|start| start..start + anchor.len());
    let remedy = match (&moved, found) {
        (Some(_), _) => "moved to the anchor",
        (None, Some(_)) => "kept at the offsets",
        (None, None) => "kept without a place",
    };
    warn(format!("the anchor is {anchor:?}, but the offsets give {:?}; {remedy}", found.unwrap_or_default()));
    moved.or(bytes)
}

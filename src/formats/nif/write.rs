//! Writing NIF as Turtle.

use std::ops::Range;

use oxrdf::vocab::{rdf, xsd};
use oxrdf::{Literal, NamedNode, Term, TripleRef};
use oxttl::TurtleSerializer;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{ITSRDF, NIF, PREFIXES};
use crate::formats::Record;
use crate::kb::iri;
use serde_json::{Value, json};

pub const HFTS: &str = "https://raw.githubusercontent.com/santifa/hfts/master/ont/hfts.ttl#";
const NOT_IN_WIKI: &str = "http://aksw.org/notInWiki/";

pub fn opening() -> String {
    PREFIXES.iter().map(|(name, namespace)| format!("@prefix {name}: <{namespace}> .\n")).collect()
}

/// A mention to write.
pub struct Annotation<'a> {
    pub text: &'a str,
    /// In code points.
    pub place: Range<usize>,
    /// Empty for NIL.
    pub entities: Vec<String>,
    pub classes: Vec<String>,
    pub confidence: Option<f64>,
}

/// Triples, with those of one subject together.
#[derive(Default)]
pub struct Graph(Vec<(NamedNode, NamedNode, Term)>);

fn node(id: &str) -> NamedNode {
    NamedNode::new_unchecked(iri::to_rdf(id))
}

impl Graph {
    pub fn add(&mut self, subject: &str, predicate: &str, object: impl Into<Term>) {
        self.0.push((node(subject), NamedNode::new_unchecked(predicate), object.into()));
    }

    pub fn add_link(&mut self, subject: &str, predicate: &str, object: &str) {
        self.add(subject, predicate, node(object));
    }

    /// Adds a record's text, and returns its IRI: the record's `id` if that is one.
    pub fn add_text(&mut self, record: &Record, text: &str) -> String {
        let length = text.chars().count();
        let id = record.field::<String>("id", "").ok().flatten().filter(|id| iri::is_uri(id)).unwrap_or_else(|| {
            format!("urn:xel:text:{}-{:016x}#char=0,{length}", record.line, xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
        });
        self.add_string(&id, "Context", 0..length);
        let literal =
            record.language.map(|language| Literal::new_language_tagged_literal_unchecked(text, language.as_str()));
        self.add(&id, &format!("{NIF}isString"), literal.unwrap_or_else(|| text.into()));
        id
    }

    /// Returns the mention's IRI.
    pub fn add_mention(&mut self, context: &str, mention: &Annotation) -> String {
        let Annotation { text, place, entities, classes, confidence } = mention;
        let (base, fragment) = context.split_once('#').unwrap_or((context, "char="));
        // Texts that differ only in their fragment must not share their mentions.
        let part = if fragment.starts_with("char=") { String::new() } else { format!("{fragment},") };
        let id = format!("{base}#{part}char={},{}", place.start, place.end);
        // A mention of the whole text needs an IRI of its own.
        let id = if id == context { id + "&mention" } else { id };
        self.add_string(&id, "Phrase", place.clone());
        self.add_link(&id, &format!("{NIF}referenceContext"), context);
        self.add(&id, &format!("{NIF}anchorOf"), Literal::from(*text));
        let nil = entities.is_empty().then(|| format!("{NOT_IN_WIKI}{}", utf8_percent_encode(text, NON_ALPHANUMERIC)));
        entities.iter().chain(&nil).for_each(|entity| self.add_link(&id, &format!("{ITSRDF}taIdentRef"), entity));
        classes.iter().for_each(|class| self.add_link(&id, &format!("{ITSRDF}taClassRef"), class));
        confidence.iter().for_each(|&value| self.add(&id, &format!("{ITSRDF}taConfidence"), Literal::from(value)));
        id
    }

    fn add_string(&mut self, id: &str, class: &str, place: Range<usize>) {
        for class in [class, "String", "RFC5147String"] {
            self.add_link(id, rdf::TYPE.as_str(), &format!("{NIF}{class}"));
        }
        for (name, index) in [("beginIndex", place.start), ("endIndex", place.end)] {
            self.add(
                id,
                &format!("{NIF}{name}"),
                Literal::new_typed_literal(index.to_string(), xsd::NON_NEGATIVE_INTEGER),
            );
        }
    }

    pub fn to_ntriples(&self) -> String {
        self.0.iter().map(|(subject, predicate, object)| format!("{subject} {predicate} {object} .\n")).collect()
    }

    /// With NIF's properties under their local names, as Spotlight's has them.
    pub fn to_json_ld(&self) -> Value {
        let (mut context, mut nodes) = (json!({}), Vec::new());
        for triples in self.0.chunk_by(|a, b| a.0 == b.0) {
            let mut node = json!({"@id": triples[0].0.as_str()});
            for (_, predicate, object) in triples {
                let (value, datatype) = match object {
                    Term::Literal(text) if text.language().is_some() => {
                        (json!({"@value": text.value(), "@language": text.language()}), xsd::STRING.as_str())
                    }
                    Term::Literal(text) => (text.value().into(), text.datatype().as_str()),
                    other => (other.to_string().trim_matches(['<', '>']).into(), "@id"),
                };
                let name = if *predicate == rdf::TYPE { "@type" } else { iri::local_name(predicate.as_str()) };
                if name != "@type" {
                    context[name] = json!({"@id": predicate.as_str(), "@type": datatype});
                }
                node[name] = match node[name].take() {
                    Value::Null => value,
                    Value::Array(earlier) => earlier.into_iter().chain([value]).collect(),
                    earlier => json!([earlier, value]),
                };
            }
            nodes.push(node);
        }
        json!({"@context": context, "@graph": nodes})
    }

    #[cfg(feature = "server")]
    pub fn to_rdf_xml(&self) -> String {
        let description = |(subject, predicate, object): &(NamedNode, NamedNode, Term)| {
            let (name, escaped) =
                (iri::local_name(predicate.as_str()), |text| quick_xml::escape::escape(text).replace('\r', "&#13;"));
            let (attribute, value, content) = match object {
                Term::Literal(text) => {
                    text.language().map_or(("rdf:datatype", text.datatype().as_str(), text.value()), |language| {
                        ("xml:lang", language, text.value())
                    })
                }
                Term::NamedNode(node) => ("rdf:resource", node.as_str(), ""),
                Term::BlankNode(node) => ("rdf:nodeID", node.as_str(), ""),
            };
            let [about, namespace, value, content] =
                [subject.as_str(), predicate.as_str().trim_end_matches(name), value, content].map(escaped);
            format!(
                r#"<rdf:Description rdf:about="{about}"><{name} xmlns="{namespace}" {attribute}="{value}">{content}</{name}></rdf:Description>"#
            )
        };
        let namespace = rdf::TYPE.as_str().trim_end_matches("type");
        format!(r#"<rdf:RDF xmlns:rdf="{namespace}">{}</rdf:RDF>"#, self.0.iter().map(description).collect::<String>())
    }

    /// Appends the triples, which rely on [`opening`].
    pub fn write(&self, out: &mut Vec<u8>) {
        let serializer = PREFIXES
            .iter()
            .try_fold(TurtleSerializer::new(), |all, &(name, namespace)| all.with_prefix(name, namespace));
        let mut writer = serializer.unwrap_or_default().for_writer(Vec::new());
        // Writing to memory cannot fail.
        self.0.iter().for_each(|(subject, predicate, object)| {
            drop(writer.serialize_triple(TripleRef::new(subject, predicate, object)))
        });
        let turtle = writer.finish().unwrap_or_default();
        out.push(b'\n');
        out.extend(
            turtle.split_inclusive(|&byte| byte == b'\n').skip_while(|line| line.starts_with(b"@prefix")).flatten(),
        );
    }
}

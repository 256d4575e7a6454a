//! Writing annotated texts.

use std::io::Write;

use serde::Serialize;
use serde_json::json;

use super::nif::Graph;
use super::object::{Object, write_json};
use super::write::{Finding, Format, printable};
use super::{Answer, Record};
use crate::annotate::Annotation;
use crate::home::rounded;
use crate::kb::iri;
use crate::rank::{LinkExplanation, Status};
use crate::relations::Triple;
use crate::text::{self, Language};

#[derive(Serialize)]
struct Written<'a> {
    start: usize,
    end: usize,
    text: &'a str,
    #[serde(rename = "type")]
    entity_type: Option<&'a str>,
    uri: Option<String>,
    label: Option<String>,
    confidence: f64,
    status: Status,
    #[serde(flatten)]
    ids: super::OtherIds,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    candidates: Vec<super::links::Written>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a LinkExplanation>,
}

impl Record {
    /// Its text with these mentions, as NIF.
    pub(crate) fn annotation_graph(&self, mentions: &[Annotation]) -> Graph {
        let (mut graph, text) = (Graph::default(), self.whole_text());
        let context = graph.add_text(self, text);
        for Annotation { bytes, points, entity_type, link } in mentions {
            graph.add_mention(&context, &link.annotation(&text[bytes.clone()], points.clone(), entity_type.as_deref()));
            link.add_other_ids(&mut graph);
        }
        graph
    }
}

impl Annotation<'_> {
    fn written<'a>(&'a self, text: &'a str) -> Written<'a> {
        let Self { bytes, points, entity_type, link } = self;
        Written {
            start: points.start,
            end: points.end,
            text: text.get(bytes.clone()).unwrap_or_default(),
            entity_type: entity_type.as_deref(),
            uri: link.entity.map(|entity| entity.uri()),
            label: link.entity.map(|entity| entity.label().into_owned()),
            confidence: rounded(link.confidence),
            status: link.status,
            ids: link.other_ids(),
            candidates: link.listed(),
            explanation: link.explanation.as_ref(),
        }
    }
}

/// All that is found in one text.
#[derive(Clone, Debug)]
pub struct Annotated<'a> {
    /// That which the text was read in.
    pub language: Option<Language>,
    /// In the text's order.
    pub mentions: Vec<Annotation<'a>>,
    /// `None` if the engine has no relation model.
    pub triples: Option<Vec<Triple<'a>>>,
}

impl Finding for Annotated<'_> {
    const COLUMNS: &'static [&'static str] =
        &["mention", "start", "end", "type", "uri", "label", "confidence", "status"];
    const FIELD: &'static str = "mentions";
    const FURTHER_FORMATS: &'static [Format] = &[Format::Nif, Format::Conll, Format::Nt];
    const IS_BY_KEYWORD: bool = false;

    fn subjects(_: &Record) -> Vec<&str> {
        Vec::new()
    }

    fn rows(&self, record: &Record, columns: &[String]) -> Vec<Vec<String>> {
        let row = |mention: &Annotation| {
            let Written { start, end, text, entity_type, uri, label, confidence, .. } =
                mention.written(record.whole_text());
            let texts = [entity_type.map(str::to_owned), uri, label].map(Option::unwrap_or_default);
            [text.to_owned(), start.to_string(), end.to_string()]
                .into_iter()
                .chain(texts)
                .chain([confidence.to_string()])
                .chain(mention.link.further_cells(columns))
                .collect()
        };
        self.mentions.iter().map(row).collect()
    }

    fn write_lines(&self, out: &mut Vec<u8>) {
        for Triple { subject, relation, object, confidence, is_known, .. } in self.triples.iter().flatten() {
            let triple = format!("{} -{}-> {}", subject.label(), iri::local_name(relation), object.label());
            let _ =
                writeln!(out, "  {}  {confidence:.3}  {}", printable(&triple), if *is_known { "known" } else { "new" });
        }
    }

    fn write_fields(all: &[Self], object: &mut Object) {
        let text = object.record.whole_text();
        object.field("text", |out| write_json(text, out));
        for Self { language, mentions, triples } in all {
            object.field("lang", |out| write_json(language, out));
            object.field(Self::FIELD, |out| {
                write_json(&mentions.iter().map(|each| each.written(text)).collect::<Vec<_>>(), out)
            });
            if let Some(triples) = triples {
                let written = |Triple { subject, relation, object, confidence, evidence, is_known }: &Triple| json!({"subject": subject.uri(), "relation": relation, "object": object.uri(), "confidence": rounded(*confidence), "evidence": text.get(evidence.clone()), "known": is_known});
                object.field("triples", |out| write_json(&triples.iter().map(written).collect::<Vec<_>>(), out));
            }
        }
    }

    fn write_further(all: &[Self], answer: &Answer<Self>, format: Format, out: &mut Vec<u8>) {
        let (text, Some(found)) = (answer.record.whole_text(), all.first()) else { return };
        match format {
            Format::Conll => write_conll(&found.mentions, text, out),
            Format::Nif => {
                answer.record.annotation_graph(&found.mentions).write(out);
                write_triples(found, out);
            }
            _ => write_triples(found, out),
        }
    }

    fn write_readable(all: &[Self], record: &Record, emphasis: [&str; 2], out: &mut Vec<u8>) {
        for found in all {
            write_highlighted(&found.mentions, record.whole_text(), emphasis, out);
            found.write_lines(out);
        }
    }
}

/// As N-Triples, which is also Turtle.
fn write_triples(found: &Annotated, out: &mut Vec<u8>) {
    for Triple { subject, relation, object, .. } in found.triples.iter().flatten() {
        let [subject, relation, object] = [&subject.uri(), *relation, &object.uri()].map(iri::to_rdf);
        let _ = writeln!(out, "<{subject}> <{relation}> <{object}> .");
    }
}

/// A token, its entity and its tag on each line.
fn write_conll(all: &[Annotation], text: &str, out: &mut Vec<u8>) {
    for sentence in text::sentences(text) {
        for token in sentence {
            let around = all
                .get(all.partition_point(|each| each.bytes.end <= token.start))
                .filter(|each| each.bytes.start <= token.start);
            let tag = around.map(|each| {
                format!(
                    "{}-{}",
                    if each.bytes.start == token.start { 'B' } else { 'I' },
                    each.entity_type.as_deref().unwrap_or("MISC")
                )
            });
            let entity = around
                .map(|each| each.link.entity.map_or("NIL".to_owned(), |entity| printable(&entity.uri()).into_owned()));
            let _ = writeln!(
                out,
                "{}\t{}\t{}",
                &text[token],
                entity.as_deref().unwrap_or("_"),
                tag.as_deref().unwrap_or("O")
            );
        }
        out.push(b'\n');
    }
}

/// The text with its mentions in brackets, and then each one's link.
fn write_highlighted(all: &[Annotation], text: &str, [on, off]: [&str; 2], out: &mut Vec<u8>) {
    let lines = |part: &str| part.split('\n').map(printable).collect::<Vec<_>>().join("\n");
    let mut position = 0;
    for Annotation { bytes, .. } in all {
        let _ = write!(out, "{}{on}[{}]{off}", lines(&text[position..bytes.start]), lines(&text[bytes.clone()]));
        position = bytes.end;
    }
    let _ = writeln!(out, "{}", lines(&text[position..]).trim_end());
    for each in all {
        let _ = write!(
            out,
            "  {:24} {:4}",
            printable(&text[each.bytes.clone()]),
            printable(each.entity_type.as_deref().unwrap_or_default())
        );
        each.link.write_lines(out);
    }
}

//! Writing links.

use std::io::Write;
use std::ops::Range;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

use super::cells::DECISION;
use super::nif::{Annotation, Graph};
use super::object::{Object, write_json};
use super::record::EXPLANATION;
use super::review::list_choices;
use super::spans::{GivenSpan, Offsets};
use super::write::{ERROR, Finding, Format, printable};
use super::{Answer, ListedEntity, OtherIds, Record};
use crate::candidates::Candidate;
use crate::home::{name_of, rounded};
use crate::kb::{iri, other_ids};
use crate::rank::{Link, Status};

/// Only this much of a text is searched for each keyword, and less of it in any letter case, which is slow.
const SEARCHED_BYTES: usize = 100_000;
const ANY_CASE_CHARS: usize = 4000;
const COMPARISONS: [&str; 2] = ["agrees", "conflicts"];
const OTHER_IDS: [&str; 2] = [other_ids::WIKIDATA, other_ids::WIKIPEDIA];

#[derive(Serialize)]
pub struct Written {
    uri: String,
    label: String,
    confidence: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(flatten)]
    ids: OtherIds,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    properties: IndexMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    agrees: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<String>,
}

/// Whether a column of links has this `name`, so that an added property cannot.
pub fn is_fixed_column(name: &str) -> bool {
    [Link::COLUMNS, &OTHER_IDS, &COMPARISONS, &[DECISION, ERROR]].iter().any(|names| names.contains(&name))
}

/// The columns after the status: other ids, the compared and the `added` properties, the candidates, and for a table that lacks it one
/// to mark rows in. That stays empty.
pub fn link_columns(
    first: Option<&Record>,
    [has_other_ids, has_comparisons]: [bool; 2],
    added: &[&str],
    candidates: usize,
) -> Vec<String> {
    let names = |rank| ["uri", "label", "confidence", "description"].map(|name| format!("candidate_{rank}_{name}"));
    let added = added
        .iter()
        .map(|&name| iri::local_name(name))
        .map(|name| if is_fixed_column(name) { format!("property_{name}") } else { name.to_owned() });
    let row = first.and_then(|record| record.row.as_ref());
    let decision = row.filter(|row| row.find_own_column(DECISION).is_none()).map(|_| DECISION.to_owned());
    let ids = OTHER_IDS
        .into_iter()
        .filter(|_| has_other_ids)
        .chain(COMPARISONS.into_iter().filter(|_| has_comparisons))
        .map(str::to_owned);
    ids.chain(added).chain((1..=candidates).flat_map(names)).chain(decision).collect()
}

impl Link<'_> {
    fn written(&self) -> Option<Written> {
        let (confidence, status) = (rounded(self.confidence), Some(self.status));
        self.entity.map(|entity| Written {
            uri: entity.uri(),
            label: entity.label().into_owned(),
            confidence,
            status,
            description: None,
            ids: entity.into(),
            properties: self.properties.iter().cloned().collect(),
            agrees: self.agrees.clone(),
            conflicts: self.conflicts.clone(),
        })
    }

    pub(super) fn listed(&self) -> Vec<Written> {
        let written = |Candidate { entity, score }: &Candidate| Written {
            uri: entity.uri(),
            label: entity.label().into_owned(),
            confidence: rounded(*score),
            status: None,
            properties: IndexMap::new(),
            agrees: Vec::new(),
            conflicts: Vec::new(),
            ids: (*entity).into(),
            description: ListedEntity::from(*entity).description,
        };
        self.candidates.iter().map(written).collect()
    }

    pub(super) fn other_ids(&self) -> OtherIds {
        self.entity.map(Into::into).unwrap_or_default()
    }

    /// Its status, its other ids if the `columns` have those, its properties, and then its candidates.
    pub(super) fn further_cells(&self, columns: &[String]) -> impl Iterator<Item = String> + use<'_> {
        let ids = columns.iter().any(|name| name == OTHER_IDS[0]).then(|| self.other_ids());
        let comparisons = columns
            .iter()
            .any(|name| name == COMPARISONS[0])
            .then(|| [&self.agrees, &self.conflicts].map(|names| names.join(" | ")));
        let cells =
            |each: Written| [each.uri, each.label, each.confidence.to_string(), each.description.unwrap_or_default()];
        [name_of(self.status)]
            .into_iter()
            .chain(ids.into_iter().flat_map(|ids| [ids.wikidata, ids.wikipedia].map(Option::unwrap_or_default)))
            .chain(comparisons.into_iter().flatten())
            .chain(self.properties.iter().map(|each| each.1.join(" | ")))
            .chain(self.listed().into_iter().flat_map(cells))
    }

    /// The user's mention with this link in it.
    fn in_span(&self, span: &GivenSpan) -> IndexMap<String, Box<RawValue>> {
        let mut fields = span.fields.clone();
        let (uri, label) = self.written().map(|written| (written.uri, written.label)).unzip();
        let ours = [("text", to_raw_value(&span.text)), ("uri", to_raw_value(&uri)), ("label", to_raw_value(&label))];
        let ours = ours
            .into_iter()
            .chain([("confidence", to_raw_value(&rounded(self.confidence))), ("status", to_raw_value(&self.status))]);
        let ours = ours.chain((!self.candidates.is_empty()).then(|| ("candidates", to_raw_value(&self.listed()))));
        let ours = ours.chain(self.explanation.as_ref().map(|explanation| (EXPLANATION, to_raw_value(explanation))));
        let OtherIds { wikidata, wikipedia } = self.other_ids();
        let ours = ours.chain(
            OTHER_IDS.into_iter().zip([wikidata, wikipedia]).filter_map(|(name, id)| Some((name, to_raw_value(&id?)))),
        );
        fields.retain(|name, _| name != "uris" && !OTHER_IDS.contains(&name.as_str()));
        fields.extend(ours.filter_map(|(name, value)| Some((name.to_owned(), value.ok()?))));
        fields
    }
}

impl Finding for Link<'_> {
    const COLUMNS: &'static [&'static str] = &["uri", "label", "confidence", "status"];
    const FIELD: &'static str = "links";
    const FURTHER_FORMATS: &'static [Format] = &[Format::Nif];

    const IS_REVIEWED: bool = true;

    fn review(&self) -> (Vec<String>, bool) {
        let candidates = self.alternatives.iter().map(|alternative| alternative.entity);
        (list_choices(self.entity.is_some(), candidates), self.is_doubtful())
    }

    fn status(&self) -> Option<Status> {
        Some(self.status)
    }

    fn subjects(record: &Record) -> Vec<&str> {
        record.document(None).spans.iter().map(|span| span.mention.text).collect()
    }

    fn rows(&self, _: &Record, columns: &[String]) -> Vec<Vec<String>> {
        let own = self.written().map(|link| [link.uri, link.label, link.confidence.to_string()]).unwrap_or_default();
        vec![own.into_iter().chain(self.further_cells(columns)).collect()]
    }

    fn write_lines(&self, out: &mut Vec<u8>) {
        let _ = match self.written() {
            Some(Written { uri, label, confidence, ids, .. }) => {
                let item = ids.wikidata.map(|item| format!("  {item}")).unwrap_or_default();
                writeln!(out, "    {confidence:.3}  {}  {}{item}", printable(&uri), printable(&label))
            }
            None if self.status == Status::Ambiguous => writeln!(out, "    NIL: several entities fit"),
            None => writeln!(out, "    NIL: nothing fits"),
        };
        for (name, values) in self.properties.iter().filter(|each| !each.1.is_empty()) {
            let _ = writeln!(out, "      {}: {}", printable(name), printable(&values.join(" | ")));
        }
        for Written { uri, label, confidence, .. } in self.listed() {
            let _ = writeln!(out, "      {confidence:.3}  {}  {}", printable(&uri), printable(&label));
        }
        let explanation = self.explanation.as_ref().map(ToString::to_string).unwrap_or_default();
        explanation.lines().for_each(|line| drop(writeln!(out, "{}", printable(line))));
    }

    fn write_fields(all: &[Self], object: &mut Object) {
        let keywords = Self::subjects(object.record);
        match &object.record.spans {
            Some(spans) => object.field("mentions", |out| {
                write_json(&spans.iter().zip(all).map(|(span, link)| link.in_span(span)).collect::<Vec<_>>(), out);
            }),
            None if all.iter().any(|link| link.explanation.is_some()) => {
                object.by_keyword(EXPLANATION, &keywords, all, |link, out| write_json(&link.explanation, out));
            }
            None => {}
        }
        object.by_keyword(Self::FIELD, &keywords, all, |link, out| write_json(&link.written(), out));
        object.by_keyword(object.free_name("status", "xel_status"), &keywords, all, |link, out| {
            write_json(&link.status, out)
        });
        if all.iter().any(|link| !link.candidates.is_empty()) {
            object.by_keyword(object.free_name("candidates", "xel_candidates"), &keywords, all, |link, out| {
                write_json(&link.listed(), out)
            });
        }
    }

    /// NIF needs a place for each mention, so one that the text lacks is added to its end.
    fn write_further(all: &[Self], answer: &Answer<Self>, _: Format, out: &mut Vec<u8>) {
        let record = answer.record;
        let document = record.document(None);
        let mut text = document.text.to_owned();
        let mut places = Vec::new();
        for span in &document.spans {
            places.push(
                span.place.clone().or_else(|| find_in_any_case(document.text, span.mention.text)).unwrap_or_else(
                    || {
                        text.extend((!text.is_empty()).then_some('\n'));
                        text.push_str(span.mention.text);
                        text.len() - span.mention.text.len()..text.len()
                    },
                ),
            );
        }
        let (mut graph, offsets) = (Graph::default(), Offsets::of(&text));
        let context = graph.add_text(record, &text);
        for ((span, link), bytes) in document.spans.iter().zip(all).zip(places).filter(|(_, bytes)| !bytes.is_empty()) {
            let annotation = link.annotation(&text[bytes.clone()], offsets.points(&bytes), span.entity_type);
            graph.add_mention(&context, &annotation);
            link.add_other_ids(&mut graph);
        }
        graph.write(out);
    }
}

/// The first place of `part` as it is written, or else in another letter case.
fn find_in_any_case(text: &str, part: &str) -> Option<Range<usize>> {
    let is_same =
        |found: &str| found.chars().flat_map(char::to_lowercase).eq(part.chars().flat_map(char::to_lowercase));
    let mut starts = text.char_indices().take(ANY_CASE_CHARS).map(|(start, _)| start);
    let start = text[..text.floor_char_boundary(SEARCHED_BYTES)]
        .find(part)
        .or_else(|| starts.find(|&at| text.get(at..at + part.len()).is_some_and(is_same)))?;
    Some(start..start + part.len())
}

impl Link<'_> {
    pub(super) fn add_other_ids(&self, graph: &mut Graph) {
        let Some((entity, item)) = self.entity.and_then(|entity| Some((entity, entity.wikidata()?))) else { return };
        let (uri, item) = (entity.uri(), format!("{}{item}", other_ids::WIKIDATA_NAMESPACE));
        if uri != item {
            graph.add_link(&uri, "http://www.w3.org/2002/07/owl#sameAs", &item);
        }
        entity.wikipedia().inspect(|page| graph.add_link(&uri, "http://xmlns.com/foaf/0.1/isPrimaryTopicOf", page));
    }

    pub(super) fn annotation<'t>(&self, text: &'t str, place: Range<usize>, class: Option<&str>) -> Annotation<'t> {
        Annotation {
            text,
            place,
            entities: self.entity.iter().map(|entity| entity.uri()).collect(),
            classes: class.into_iter().map(str::to_owned).collect(),
            confidence: self.entity.map(|_| rounded(self.confidence)),
        }
    }
}

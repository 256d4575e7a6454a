//! What a client of Spotlight asks for.

use axum::http::header::USER_AGENT;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::annotate::{AnnotateOptions, Annotation};
use crate::formats::Record;
use crate::index::Entity;
use crate::kb::iri;
use crate::rank::Link;
use crate::server::call::Call;
use crate::server::guard::header;
use crate::server::refusal::{Refusal, Reply};

const TYPE_PREFIXES: [(&str, &str); 3] = [
    ("http://dbpedia.org/ontology/", "DBpedia:"),
    ("http://schema.org/", "Schema:"),
    ("http://www.wikidata.org/entity/", "Wikidata:"),
];
const MAX_TYPES: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Question {
    #[serde(rename = "text")]
    given_text: Option<String>,
    #[serde(skip)]
    pub text: String,
    /// Those of `types`, by their local names.
    #[serde(skip)]
    wanted: rustc_hash::FxHashSet<String>,
    confidence: f32,
    support: i64,
    types: String,
    policy: String,
    url: String,
    sparql: String,
    disambiguator: Option<String>,
    /// Spotlight counts UTF-16 units, yet its clients in Python slice their strings with the offsets.
    #[serde(skip)]
    is_from_python: bool,
}

#[derive(Deserialize)]
struct Spots {
    #[serde(rename = "@text")]
    text: String,
    #[serde(default, rename = "surfaceForm")]
    spots: Vec<Spot>,
}

#[derive(Deserialize)]
struct Spot {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@offset")]
    offset: usize,
}

impl Question {
    pub fn of(call: &Call) -> Reply<Self> {
        let is_from_python = header(&call.head.headers, USER_AGENT).to_ascii_lowercase().contains("python");
        let mut question = Self { is_from_python, ..call.form()? };
        question.text = question.given_text.clone().unwrap_or_default();
        question.wanted = question.types.split(',').map(local).filter(|name| !name.is_empty()).collect();
        Err(Refusal::bad(match &question {
            Self { url, .. } if !url.is_empty() => "this server fetches nothing; send the page's text in place of url",
            Self { sparql, .. } if !sparql.is_empty() => "this server runs no SPARQL; filter with types instead",
            Self { given_text: None, .. } => "there is no text; send it as the parameter text",
            Self { confidence, .. } if !(0.0..=1.0).contains(confidence) => "confidence must be from 0 to 1",
            _ => return Ok(question),
        }))
    }

    /// Clients send a confidence of 0 by default, which must not link every look-alike.
    pub fn options(&self, call: &Call, candidates: usize) -> Reply<AnnotateOptions> {
        let mut options = call.options().annotation()?;
        options.linking.min_confidence = options.linking.min_confidence.max(self.confidence);
        options.linking.candidates = candidates;
        Ok(options)
    }

    /// spaCy's client fails on a list of candidates. It is the one in Python that names no disambiguator.
    pub fn takes_lists(&self) -> bool {
        !self.is_from_python || self.disambiguator.is_some()
    }

    pub fn keeps(&self, link: &Link) -> bool {
        link.entity.is_some_and(|entity| self.admits(entity))
    }

    pub fn admits(&self, entity: Entity) -> bool {
        let (wanted, local) = (&self.wanted, |name: &String| local(name));
        let is_listed = || types(entity).iter().any(|class| wanted.contains(&local(class)));
        support(entity) as i64 >= self.support && (wanted.is_empty() || is_listed() != self.is_blacklist())
    }

    fn is_blacklist(&self) -> bool {
        self.policy.trim().eq_ignore_ascii_case("blacklist")
    }

    pub fn echo(&self) -> Value {
        json!({
            "@text": self.text,
            "@confidence": self.confidence.to_string(),
            "@support": self.support.to_string(),
            "@types": self.types,
            "@sparql": "",
            "@policy": if self.is_blacklist() { "blacklist" } else { "whitelist" },
        })
    }

    /// A mention's offset as this client counts.
    pub fn offsets(&self) -> impl Fn(&Annotation) -> String {
        let starts = self.starts(&self.text);
        move |mention| starts.get(mention.points.start).copied().unwrap_or_default().to_string()
    }

    /// The client's offset of each code point.
    fn starts(&self, text: &str) -> Vec<usize> {
        let width = |c: char| if self.is_from_python { 1 } else { c.len_utf16() };
        text.chars().scan(0, |next, c| Some(std::mem::replace(next, *next + width(c)))).collect()
    }

    /// Reads `text` as the XML of a text with its mentions, and leaves that text in its place.
    pub fn unpack_spots(&mut self) -> Reply<Record> {
        const FORM: &str =
            r#"text must be like <annotation text="In Wien"><surfaceForm name="Wien" offset="3"/></annotation>"#;
        if self.text.trim().is_empty() {
            return Ok(Record::of_spans("", &[]));
        }
        let given: Spots =
            quick_xml::de::from_str(&self.text).map_err(|error| Refusal::bad(format!("{FORM}: {error}")))?;
        // GERBIL percent-encodes the attributes.
        let decoded =
            |text: &str| percent_encoding::percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
        let is_encoded = !given.text.contains(char::is_whitespace);
        let record = is_encoded
            .then(|| self.record_of(&given, decoded))
            .flatten()
            .or_else(|| self.record_of(&given, str::to_owned));
        let record = record.ok_or_else(|| Refusal::bad("a surfaceForm's name is not at its offset in the text"))?;
        self.text = record.whole_text().to_owned();
        Ok(record)
    }

    fn record_of(&self, given: &Spots, decode: impl Fn(&str) -> String) -> Option<Record> {
        let text = decode(&given.text);
        let (starts, points) = (self.starts(&text), text.chars().collect::<Vec<_>>());
        let span = |spot: &Spot| {
            let (start, name) =
                (starts.binary_search(&spot.offset).ok()?, decode(&spot.name).chars().collect::<Vec<_>>());
            points[start..].starts_with(&name).then_some((start..start + name.len(), None))
        };
        let mut spans: Vec<_> = given.spots.iter().map(span).collect::<Option<_>>()?;
        spans.sort_by_key(|(place, _)| place.start);
        Some(Record::of_spans(&text, &spans))
    }
}

fn local(name: &str) -> String {
    iri::local_name(name.trim()).to_lowercase()
}

/// The links that lead to an entity.
pub fn support(entity: Entity) -> usize {
    entity.backlink_ids().len().max(entity.counts().anchors as usize)
}

/// Its classes and all above them, as Spotlight names them.
pub fn types(entity: Entity) -> Vec<String> {
    let (mut all, mut done): (Vec<Entity>, usize) = (entity.types().collect(), 0);
    while let Some(class) = all.get(done).filter(|_| done < MAX_TYPES) {
        let is_new = |parent: &Entity| all.iter().all(|known| known.id() != parent.id());
        all.extend(class.types().filter(is_new).collect::<Vec<_>>());
        done += 1;
    }
    let short = |uri: String| {
        let prefixed = TYPE_PREFIXES.iter().find_map(|(long, short)| Some([short, uri.strip_prefix(long)?].concat()));
        prefixed.unwrap_or(uri)
    };
    all.iter().map(|class| short(class.uri())).collect()
}

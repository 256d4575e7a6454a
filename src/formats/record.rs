//! A record: the mentions or the text that are answered together, whatever file they came from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::spans::{self, Fields, GivenSpan, StatedSpan};
use crate::candidates::{Mention, SimilarWords};
use crate::files::{Column, Layout, TableRow, list_cell};
use crate::rank::{ColumnType, Document, Span};
use crate::text::Language;

pub const PLAUSIBLE: &str = "plausible_en_mentions";
pub const EXPLANATION: &str = "explanation";
pub const RESULTS: &str = "xel_cr_results";

pub const MAX_DOCUMENT_BYTES: usize = 10 << 20;
const BYTES_PER_MENTION: usize = 200;

/// Mentions that belong together, such as the keywords of a question.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Where it starts in its file, from 1, or 0 if its parts are scattered.
    pub line: u64,
    /// The distinct mentions.
    pub keywords: IndexSet<String>,
    /// Its own `lang`.
    pub language: Option<Language>,
    /// Why it cannot be answered.
    pub fault: Option<String>,
    /// What the output repeats of it.
    pub(super) fields: Fields,
    pub(super) uris: Option<Vec<String>>,
    /// What is wrong with it, but was mended.
    pub warnings: Vec<String>,
    /// Its `text`, or else its `context`.
    pub(crate) text: Option<String>,
    /// Its `mentions`, if it has those in place of keywords.
    pub(crate) spans: Option<Vec<GivenSpan>>,
    pub(super) entity_type: Option<String>,
    pub(super) row: Option<Row>,
    /// What its file has that no record holds.
    pub(super) unread: Option<&'static str>,
    /// Whether it came as JSON with `keywords`, which is the paper's form.
    pub(crate) is_papers: bool,
    pub(crate) column_type: Option<Arc<ColumnType>>,
    /// Whether its text is from an HTML file.
    pub(crate) is_html: bool,
    pub(super) similar_words: BTreeMap<String, SimilarWords>,
    pub(super) plausible: BTreeMap<String, Vec<(String, f64)>>,
}

/// What a record must have, and in which field.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Mentions(Column<'a>),
    Text(Column<'a>),
}

impl<'a> Subject<'a> {
    /// In the column or field that is `given`, or else in a usual one.
    pub fn mentions(given: Option<&'a str>) -> Self {
        Self::Mentions(Column {
            given,
            usual: &["mention", "mentions", "keyword", "keywords", "name", "label", "query", "text"],
        })
    }

    pub fn text(given: Option<&'a str>) -> Self {
        Self::Text(Column { given, usual: &["text", "context", "tweet", "sentence", "content", "body"] })
    }

    pub fn column(self) -> Column<'a> {
        let (Self::Mentions(column) | Self::Text(column)) = self;
        column
    }
}

/// The row of a table that a record came from.
#[derive(Clone, Debug)]
pub struct Row {
    pub layout: Arc<Layout>,
    /// The place of the mention or the text.
    pub subject: usize,
    pub content: TableRow,
}

impl Record {
    /// A record of keywords that belong together, with the text around them and their type.
    pub fn of_keywords(keywords: &[String], context: Option<&str>, entity_type: Option<&str>) -> Self {
        Self::at(1).with_context(context, entity_type).with_keywords(keywords)
    }

    /// A record of a text to annotate.
    pub fn of_text(text: &str) -> Self {
        Self::at(1).with_text(Some(text))
    }

    /// A record of a text with its mentions: where each is in code points, and its type if that is known.
    pub fn of_spans(text: &str, spans: &[(Range<usize>, Option<&str>)]) -> Self {
        let span = |(place, class): &(Range<usize>, Option<&str>)| StatedSpan {
            start: Some(place.start),
            end: Some(place.end),
            entity_type: class.map(str::to_owned),
            ..StatedSpan::default()
        };
        Self::of_text(text).with_spans(spans.iter().map(span).map(StatedSpan::with_fields))
    }

    pub(super) fn at(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    /// Adds a field for the output to repeat.
    pub(super) fn with_field(mut self, name: &str, value: impl Serialize) -> Self {
        self.fields.extend(spans::field(name, value));
        self
    }

    pub(super) fn with_fault(self, fault: String) -> Self {
        Self { fault: Some(fault), ..self }
    }

    pub(super) fn with_text(self, text: Option<&str>) -> Self {
        Self { text: text.map(str::to_owned), ..self.with_field("text", text) }
    }

    pub(super) fn with_keywords(self, keywords: &[impl AsRef<str> + Serialize]) -> Self {
        Self {
            keywords: keywords.iter().map(|each| each.as_ref().to_owned()).collect(),
            ..self.with_field("keywords", keywords)
        }
    }

    pub(super) fn with_language(self, language: Option<Language>) -> Self {
        Self { language, ..self.with_field("lang", language) }
    }

    pub(super) fn with_gold(self, uris: Vec<String>) -> Self {
        let record = self.with_field("uris", &uris);
        Self { uris: Some(uris), ..record }
    }

    fn with_context(mut self, context: Option<&str>, entity_type: Option<&str>) -> Self {
        for (name, value) in [("context", context), ("type", entity_type)] {
            self.fields.extend(value.and_then(|value| spans::field(name, value)));
        }
        Self { text: context.map(str::to_owned), entity_type: entity_type.map(str::to_owned), ..self }
    }

    pub(super) fn with_spans(mut self, stated: impl Iterator<Item = (StatedSpan, Fields)>) -> Self {
        let stated: Vec<_> = stated.collect();
        self.fields.extend(spans::field("mentions", stated.iter().map(|each| &each.1).collect::<Vec<_>>()));
        self.fault = self.set_spans(stated).err();
        self
    }

    pub(super) fn set_spans(&mut self, stated: Vec<(StatedSpan, Fields)>) -> Result<(), String> {
        let spans = spans::locate(stated, self.whole_text())?;
        self.keywords = spans.iter().map(|span| span.text.clone()).collect();
        self.spans = Some(spans);
        Ok(())
    }

    /// Twitter writes und for a language that it could not tell.
    pub(super) fn set_language(&mut self, code: Option<&str>) -> Result<(), String> {
        let code = code.filter(|code| !matches!(code.trim(), "" | "und"));
        self.language = code.map(str::parse::<Language>).transpose().map_err(|error| error.to_string())?;
        Ok(())
    }

    /// Each cell becomes a field, and that at `place` the subject.
    pub(super) fn of_row(layout: &Arc<Layout>, content: TableRow, subject: Subject, place: usize) -> Self {
        let (mut record, header, cells) = (Self::at(content.line), &layout.header, &content.cells);
        for (number, (name, cell)) in
            (1..).zip(header.iter().zip(cells)).filter(|(_, (name, cell))| name.len() + cell.len() > 0)
        {
            let is_taken = name.is_empty() || record.fields.contains_key(name);
            record = record.with_field(&if is_taken { format!("{name}_{number}") } else { name.clone() }, cell);
        }
        let cell =
            |names: &[&str]| Column::usually(names).find(header).filter(|&at| at != place).map(|at| cells[at].trim());
        record.fields.extend(cell(&["lang"]).and_then(|code| spans::field("lang", code)));
        record.fault = record.set_language(cell(&["lang"])).err();
        record = record.with_context(cell(&["context"]), cell(&["type"]));
        record = match subject {
            Subject::Mentions(_) => record.with_keywords(&[cells[place].trim()]),
            Subject::Text(_) => Self { entity_type: None, ..record.with_text(Some(&cells[place])) },
        };
        if let Some(uris) = cell(&["uris", "uri", "gold"]) {
            record = record.with_gold(list_cell(uris));
        }
        Self { row: Some(Row { layout: Arc::clone(layout), subject: place, content }), ..record }
    }

    /// Whether it says that its text has more names than its `mentions`.
    pub(crate) fn is_partial(&self) -> bool {
        self.field("partial", "") == Ok(Some(true))
    }

    /// Whether it asks that training also learn from the spans that mention detection finds in its text.
    pub(crate) fn is_detected(&self) -> bool {
        self.field("detect", "") == Ok(Some(true))
    }

    /// The entities whose links in its text are neither required nor wrong.
    pub(crate) fn optional_uris(&self) -> Vec<String> {
        self.field("optional", "").ok().flatten().unwrap_or_default()
    }

    /// Its `id`, as it was given.
    pub(crate) fn id(&self) -> Value {
        self.field("id", "").ok().flatten().unwrap_or_default()
    }

    /// Its `text`, or else its `context`.
    pub(crate) fn whole_text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// A field's value, or `None` if it is missing or null. The error says that it must be `form`.
    pub(super) fn field<T: DeserializeOwned>(&self, name: &str, form: &str) -> Result<Option<T>, String> {
        let parse = |raw: &RawValue| serde_json::from_str(raw.get()).map_err(|_| format!("{name:?} must be {form}"));
        self.fields.get(name).map_or(Ok(None), |raw| parse(raw))
    }

    pub(crate) fn list_field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    /// The type of its keywords.
    pub(crate) fn get_type(&self) -> Option<&str> {
        self.entity_type.as_deref().filter(|name| !name.trim().is_empty())
    }

    /// The types that it gives its mentions.
    pub(crate) fn types(&self) -> impl Iterator<Item = &String> {
        self.entity_type.iter().chain(self.spans.iter().flatten().flat_map(|span| &span.entity_type))
    }

    /// About how much work it is, in mentions.
    pub(crate) fn weight(&self) -> usize {
        self.keywords.len().max(1) + self.whole_text().len() / BYTES_PER_MENTION
    }

    /// The URIs that its mentions name, or why it cannot be scored.
    pub(crate) fn gold(&self) -> Result<Vec<String>, String> {
        match (&self.fault, &self.spans) {
            (Some(fault), _) => Err(fault.clone()),
            (_, Some(spans)) => Ok(spans.iter().flat_map(|span| &span.gold).flatten().cloned().collect()),
            _ => self.uris.clone().ok_or_else(|| r#"the record has no "uris"; add a list of strings"#.to_owned()),
        }
    }

    /// Each mention's gold as in [`GivenSpan`], unless it is that of a question with several keywords.
    pub(crate) fn gold_by_mention(&self) -> Option<Vec<Option<Vec<String>>>> {
        let of_spans = self.spans.as_ref().map(|spans| spans.iter().map(|span| span.gold.clone()).collect());
        of_spans.or_else(|| {
            self.gold().ok().filter(|uris| self.keywords.len() == 1 && uris.len() <= 1).map(|uris| vec![Some(uris)])
        })
    }

    /// Its keywords as mentions, in its own language or else in `language`.
    pub fn mentions(&self, language: Option<Language>) -> impl Iterator<Item = Mention<'_>> {
        self.keywords.iter().map(move |text| self.mention(text, language))
    }

    /// What the linker gets of it.
    pub fn document(&self, language: Option<Language>) -> Document<'_> {
        let keyword = |mention| Span { mention, place: None, entity_type: self.entity_type.as_deref(), row: None };
        let given = |span| {
            let GivenSpan { text, place, entity_type, .. }: &GivenSpan = span;
            Span {
                mention: self.mention(text, language),
                place: place.clone().map(|place| place.1),
                entity_type: entity_type.as_deref(),
                row: None,
            }
        };
        let spans = self
            .spans
            .as_ref()
            .map_or_else(|| self.mentions(language).map(keyword).collect(), |spans| spans.iter().map(given).collect());
        Document { text: self.text.as_deref().unwrap_or_default(), language: self.language.or(language), spans }
    }

    fn mention<'a>(&'a self, text: &'a str, language: Option<Language>) -> Mention<'a> {
        Mention {
            text,
            language: self.language.or(language),
            similar_words: self.similar_words.get(text),
            plausible: self.plausible.get(text).map(Vec::as_slice),
        }
    }
}

//! Reading records from JSON, of which the paper's form is one.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::value::RawValue;

use super::record::{PLAUSIBLE, RESULTS, Record, Subject};
use super::spans;
use crate::Result;
use crate::files::{Column, Reader, json};

type ScoredUris = Vec<(String, f64)>;

const MAX_DEPTH: usize = 128;
const FORM: &str = "give JSON in UTF-8: a list of records, or a record a line";

/// Hands each value of a JSON file to `take`, as compact JSON and as a record.
pub fn for_each_json(
    reader: Reader,
    path: &Path,
    subject: Subject,
    mut take: impl FnMut(&str, Record) -> Result<()>,
) -> Result<()> {
    json::for_each_record(reader, path, FORM, |line, json| {
        let too_deep = || "the record is over the limit of 128 levels of nesting".to_owned();
        match json.and_then(|json| compact(json).ok_or_else(too_deep)) {
            Ok(json) => take(&json, Record::parse(&json, subject, line)),
            Err(cause) => take("", Record::at(line).with_fault(cause)),
        }
    })
}

/// Valid JSON without its layout, or `None` if it is nested too deeply.
fn compact(json: &str) -> Option<String> {
    let (mut depth, mut in_string, mut is_escaped) = (0, false, false);
    let mut out = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '"' => in_string = !in_string,
            _ if in_string => {}
            '[' | '{' if depth == MAX_DEPTH => return None,
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            ' ' | '\t' | '\r' | '\n' => continue,
            _ => {}
        }
        out.push(c);
    }
    Some(out)
}

impl Record {
    /// `json` is one valid, compact value. A string is the subject itself.
    fn parse(json: &str, subject: Subject, line: u64) -> Self {
        let mut record = Self::at(line);
        match (json.starts_with('"').then(|| serde_json::from_str::<String>(json).ok()).flatten(), subject) {
            (Some(text), Subject::Mentions(_)) => record.with_keywords(&[text]),
            (Some(text), Subject::Text(_)) => record.with_text(Some(&text)),
            (None, _) => Self { fault: record.fill(json, subject).err(), ..record },
        }
    }

    /// The candidates of each keyword that an earlier run, or another system, has put into it.
    pub(crate) fn given_results(&self) -> Result<Option<BTreeMap<String, ScoredUris>>, String> {
        self.field(RESULTS, "{keyword: [[uri, score], ...]}")
    }

    fn fill(&mut self, json: &str, subject: Subject) -> Result<(), String> {
        self.fields = serde_json::from_str(json).map_err(|_| "a record must be an object or a string")?;
        self.uris = self.field("uris", "").ok().flatten();
        match subject {
            Subject::Mentions(column) => self.fill_mentions(column)?,
            Subject::Text(column) => {
                let names: Vec<_> = self.fields.keys().collect();
                let missing = || format!("the record has no {:?}; name its field with `column`", column.name());
                self.text =
                    Some(self.field(names[column.find(&names).ok_or_else(missing)?], "a string")?.unwrap_or_default());
            }
        }
        self.set_language(self.field::<String>("lang", "a language code")?.as_deref())
    }

    fn fill_mentions(&mut self, column: Column) -> Result<(), String> {
        let text = |name: &str| self.field::<String>(name, "").ok().flatten();
        (self.text, self.entity_type) = (text("context"), text("type"));
        self.is_papers = self.fields.contains_key("keywords");
        let mentions = self.fields.get("mentions").filter(|_| column.given.is_none() && !self.is_papers);
        if let Some(list) = mentions.map(|raw| raw.get()).filter(|list| list.starts_with("[{") || *list == "[]") {
            self.text = self.field("text", "a string")?.or(self.text.take());
            self.set_spans(spans::parse(list)?)?;
        } else {
            if column.given.is_some() || !self.is_papers {
                let missing =
                    || format!("the record has no {:?}; add a list of mentions", column.given.unwrap_or("keywords"));
                let list = match self.fields
                    [column.find(&self.fields.keys().collect::<Vec<_>>()).ok_or_else(missing)?]
                .get()
                {
                    number if number.starts_with(|c: char| c.is_ascii_digit()) => format!(r#"["{number}"]"#),
                    list if list.starts_with('[') => list.to_owned(),
                    "null" => r#"[""]"#.to_owned(),
                    one => format!("[{one}]"),
                };
                self.fields
                    .insert("keywords".to_owned(), RawValue::from_string(list).map_err(|error| error.to_string())?);
            }
            let keywords = self.field("keywords", "a list of strings")?;
            self.keywords = keywords.ok_or(r#"the record has no "keywords"; add a list of mentions"#)?;
        }
        self.similar_words = self.field("simwords", "{keyword: {word: [[english, score], ...]}}")?.unwrap_or_default();
        self.plausible = self.field(PLAUSIBLE, "{keyword: [[text, score], ...]}")?.unwrap_or_default();
        Ok(())
    }
}

//! The mentions of a record that has a text, each with its place.

use std::ops::Range;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::candidates::MAX_MENTION_CHARS;

/// A mention as a record gives it.
#[derive(Clone, Debug)]
pub struct GivenSpan {
    pub text: String,
    /// In code points, and in bytes.
    pub place: Option<(Range<usize>, Range<usize>)>,
    pub entity_type: Option<String>,
    /// Its `uri` or `uris`: empty for NIL, and `None` if it has neither.
    pub gold: Option<Vec<String>>,
    pub fields: Fields,
}

/// Fields as compact JSON, so that a user's numbers pass through digit for digit.
pub type Fields = IndexMap<String, Box<RawValue>>;

pub fn field(name: &str, value: impl Serialize) -> Option<(String, Box<RawValue>)> {
    Some((name.to_owned(), serde_json::value::to_raw_value(&value).ok()?))
}

/// What a file says of a mention, before it is checked against the text.
#[derive(Default, Deserialize)]
pub struct StatedSpan {
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub text: Option<String>,
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    pub uri: Option<String>,
    pub uris: Option<Vec<String>>,
}

impl StatedSpan {
    /// With the fields that it has in JSON.
    pub fn with_fields(self) -> (Self, Fields) {
        let (text, uris) = (self.text.as_ref(), self.uris.as_ref());
        let fields = [
            field("start", self.start),
            field("end", self.end),
            text.and_then(|text| field("text", text)),
            field("type", &self.entity_type),
            uris.and_then(|uris| field("uri", uris.first())),
            uris.filter(|uris| uris.len() > 1).and_then(|uris| field("uris", uris)),
        ];
        (self, fields.into_iter().flatten().collect())
    }
}

/// The byte at which each code point of a text starts, and the text's length.
pub struct Offsets(Option<Vec<u32>>, usize);

impl Offsets {
    pub fn of(text: &str) -> Self {
        let starts = || text.char_indices().map(|(byte, _)| byte as u32).chain([text.len() as u32]).collect();
        Self((!text.is_ascii()).then(starts), text.len())
    }

    pub fn bytes(&self, points: &Range<usize>) -> Option<Range<usize>> {
        let byte = |point: usize| match &self.0 {
            Some(starts) => starts.get(point).map(|&byte| byte as usize),
            None => (point <= self.1).then_some(point),
        };
        Some(byte(points.start)?..byte(points.end)?).filter(|bytes| bytes.start <= bytes.end)
    }

    pub fn points(&self, bytes: &Range<usize>) -> Range<usize> {
        let point = |byte: usize| {
            self.0.as_ref().map_or(byte, |starts| starts.partition_point(|&start| (start as usize) < byte))
        };
        point(bytes.start)..point(bytes.end)
    }
}

const FORM: &str = r#"each of "mentions" must be like {"start": 0, "end": 4, "text": "Bonn", "type": "LOC"}"#;

/// Reads a JSON list of mentions. The error is why the record is refused.
pub fn parse(list: &str) -> Result<Vec<(StatedSpan, Fields)>, String> {
    let (stated, fields): (Vec<_>, Vec<_>) =
        serde_json::from_str(list).ok().zip(serde_json::from_str(list).ok()).ok_or(FORM)?;
    Ok(stated.into_iter().zip(fields).collect())
}

/// Finds each mention in `text`. The error is why the record is refused.
pub fn locate(stated: Vec<(StatedSpan, Fields)>, text: &str) -> Result<Vec<GivenSpan>, String> {
    let offsets = Offsets::of(text);
    let span = |(known, fields): (StatedSpan, Fields)| {
        let place = known.start.zip(known.end).map(|(start, end)| {
            // Each mention gets a copy of its text, so this cannot wait for the engine's own check.
            if end.saturating_sub(start) > MAX_MENTION_CHARS {
                return Err(format!("the mention at {start}..{end} is over the limit of 1,000 characters"));
            }
            let outside = || format!("the mention at {start}..{end} is not within the text; count code points from 0");
            offsets.bytes(&(start..end)).map(|bytes| (start..end, bytes)).ok_or_else(outside)
        });
        let place = place.transpose()?;
        let text = match (place.as_ref().map(|(points, bytes)| (points, &text[bytes.clone()])), known.text) {
            (Some((points, found)), Some(given)) if found != given => {
                return Err(format!(
                    "the text has {found:?} at {points:?}, and not {given:?}; count code points from 0"
                ));
            }
            (found, given) => given.or(found.map(|(_, found)| found.to_owned())).ok_or(FORM)?,
        };
        let gold = known.uris.or_else(|| fields.contains_key("uri").then(|| known.uri.into_iter().collect()));
        Ok(GivenSpan { text, place, entity_type: known.entity_type, gold, fields })
    };
    stated.into_iter().map(span).collect()
}

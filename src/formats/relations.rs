//! Sentences with two entities and their relation: in the layout of SemEval-2010 task 8, or as JSON.

use std::ops::Range;
use std::path::Path;

use serde::Deserialize;

use super::ReadOptions;
use super::spans::Offsets;
use crate::relations::{Labelled, Pair, Relation};
use crate::text::Language;
use crate::{Error, Result, files};

const LAYOUT: &str =
    "write 1<TAB>\"The <e1>fire</e1> came from a <e2>spark</e2>.\", and then a line like Cause-Effect(e2,e1)";
const JSON: &str = r#"write {"text": "...", "subject": {"start": 0, "end": 5}, "object": {...}, "relation": "award"}, or mark <e1> and <e2> in the text"#;
const NO_RELATION: [&str; 5] = ["other", "no_relation", "none", "na", "n/a"];
const MAX_SENTENCE_BYTES: usize = 10_000;

#[derive(Deserialize)]
struct Written {
    #[serde(alias = "sentence")]
    text: String,
    lang: Option<Language>,
    #[serde(alias = "e1")]
    subject: Option<Argument>,
    #[serde(alias = "e2")]
    object: Option<Argument>,
    /// It must be there, but may be null.
    #[serde(alias = "label", deserialize_with = "Option::deserialize")]
    relation: Option<String>,
}

#[derive(Deserialize)]
struct Argument {
    start: usize,
    end: usize,
    #[serde(rename = "type")]
    class: Option<String>,
}

pub fn read(path: &Path, options: &ReadOptions) -> Result<Vec<Labelled>> {
    let file = options.open(path)?;
    let all = if file.is_json() { read_json(file.reader, path)? } else { read_layout(file.reader, path)? };
    if all.is_empty() {
        return Err(Error::input(path, None, "the file has no sentences", LAYOUT));
    }
    Ok(all)
}

fn read_json(reader: files::Reader, path: &Path) -> Result<Vec<Labelled>> {
    let mut all = Vec::new();
    files::json::for_each_value(reader, path, JSON, |line, json| {
        let parse = || {
            let Written { text, lang, subject, object, relation } =
                serde_json::from_str(json).map_err(|error| files::json::cause_of(&error))?;
            let mut pair = match subject.zip(object) {
                Some((subject, object)) => {
                    let offsets = Offsets::of(&text);
                    let bytes = |each: &Argument| {
                        offsets.bytes(&(each.start..each.end)).ok_or("an entity is not within the text")
                    };
                    Pair {
                        places: [bytes(&subject)?, bytes(&object)?],
                        types: [subject.class, object.class],
                        text,
                        language: None,
                    }
                }
                None => unmarked(&text)?,
            };
            pair.language = lang;
            labelled(pair, relation.as_deref().unwrap_or("none"), line)
        };
        all.push(parse().map_err(|cause| Error::input(path, Some(line), cause, JSON))?);
        Ok(())
    })?;
    Ok(all)
}

fn read_layout(reader: files::Reader, path: &Path) -> Result<Vec<Labelled>> {
    let (mut all, mut open) = (Vec::new(), None::<(Pair, u64)>);
    let fault = |line: u64, cause: &str| Error::input(path, Some(line), cause, LAYOUT);
    files::for_each_line(reader, path, |number, line| {
        if line.is_empty() || line.get(..8).is_some_and(|start| start.eq_ignore_ascii_case("comment:")) {
            return Ok(());
        }
        match open.take() {
            Some((_, first)) if line.contains("<e1>") => return Err(fault(first, "the sentence has no label")),
            Some((pair, _)) => all.push(labelled(pair, line, number).map_err(|cause| fault(number, &cause))?),
            None => {
                let numbered = line
                    .split_once(['\t', ' '])
                    .filter(|(id, rest)| !id.contains('<') && rest.trim_start().starts_with('"'));
                let sentence = numbered.or(line.split_once('\t')).map_or(line, |(_, rest)| rest).trim();
                let sentence = sentence.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(sentence);
                open = Some((unmarked(sentence).map_err(|cause| fault(number, &cause))?, number));
            }
        }
        Ok(())
    })?;
    open.map_or(Ok(all), |(_, line)| Err(fault(line, "the sentence has no label")))
}

/// Takes the markers out of a sentence.
fn unmarked(marked: &str) -> Result<Pair, String> {
    const MARKERS: [&str; 4] = ["<e1>", "</e1>", "<e2>", "</e2>"];
    let mut starts = [0; 4];
    for (marker, start) in MARKERS.into_iter().zip(&mut starts) {
        *start = match marked.match_indices(marker).collect::<Vec<_>>()[..] {
            [(only, _)] => only,
            [] => return Err(format!("the sentence has no {marker}")),
            _ => return Err(format!("the sentence has more than one {marker}")),
        };
    }
    let moved = starts.map(|own| {
        own - MARKERS
            .iter()
            .zip(starts)
            .filter(|(_, other)| *other < own)
            .map(|(marker, _)| marker.len())
            .sum::<usize>()
    });
    let mut text = marked.to_owned();
    let mut from_the_end: Vec<(usize, &str)> = starts.into_iter().zip(MARKERS).collect();
    from_the_end.sort_unstable_by(|a, b| b.cmp(a));
    from_the_end.into_iter().for_each(|(start, marker)| text.replace_range(start..start + marker.len(), ""));
    let places: [Range<usize>; 2] = [moved[0]..moved[1], moved[2]..moved[3]];
    Ok(Pair { text, places, ..Pair::default() })
}

/// The label's direction is from e1 to e2, which may come in either order.
fn labelled(mut pair: Pair, label: &str, line: u64) -> Result<Labelled, String> {
    let is_swapped = pair.places[1].start < pair.places[0].start;
    if is_swapped {
        pair.places.reverse();
        pair.types.reverse();
    }
    if pair.text.len() > MAX_SENTENCE_BYTES {
        return Err("the sentence is over the limit of 10,000 bytes".to_owned());
    }
    pair.pieces().ok_or("the two entities overlap, or one ends before it starts")?;
    let (name, direction) =
        label.split_once('(').map_or((label, None), |(name, rest)| (name, Some(rest.replace(' ', "").to_lowercase())));
    let is_reversed = match direction.as_deref().filter(|rest| rest.starts_with('e')) {
        None | Some("e1,e2)") => false,
        Some("e2,e1)") => true,
        Some(_) => return Err(format!("the label {label:?} has no direction like (e1,e2)")),
    };
    let name = if direction.is_some_and(|rest| rest.starts_with('e')) { name } else { label }.trim();
    if name.is_empty() {
        return Err("the label is empty".to_owned());
    }
    let is_none = NO_RELATION.iter().any(|none| name.eq_ignore_ascii_case(none));
    let relation = (!is_none).then(|| Relation { name: name.to_owned(), is_reversed: is_reversed != is_swapped });
    Ok(Labelled { key: pair.text.clone(), pair, relation, line })
}

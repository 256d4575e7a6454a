//! Cutting a document into passages, whose mentions are linked together.

use std::ops::Range;

use super::request::Document;

/// A passage ends after so many mentions or bytes. They share its text, and so many bytes around it, as context.
const PASSAGE_MENTIONS: usize = 24;
const PASSAGE_BYTES: usize = 500;
const MARGIN_BYTES: usize = 200;
/// Of a text in which the mentions' places are not known.
const CONTEXT_BYTES: usize = 4000;

/// The numbers of each passage's spans, in the text's order, and the bytes of its context.
pub fn passages(document: &Document) -> Vec<(Vec<usize>, Range<usize>)> {
    let (text, place) = (document.text, |number: usize| document.spans[number].place.clone());
    let mut numbers: Vec<usize> = (0..document.spans.len()).collect();
    numbers.sort_by_key(|&number| place(number).map(|place| place.start));
    let mut passages: Vec<(Vec<usize>, Option<Range<usize>>)> = Vec::new();
    for number in numbers {
        let start = |range: &Option<Range<usize>>| range.as_ref().map(|range| range.start);
        let has_room = |(members, range): &&mut (Vec<usize>, _)| {
            // An abbreviation in brackets stays with the name that it follows.
            let is_bracketed =
                start(&place(number)).and_then(|start| text.get(..start)).is_some_and(|before| before.ends_with('('));
            members.len() < PASSAGE_MENTIONS + usize::from(is_bracketed)
                && (is_bracketed
                    || start(&place(number)) <= start(range).map(|start| start.saturating_add(PASSAGE_BYTES)))
        };
        match passages.last_mut().filter(has_room) {
            Some((members, range)) => {
                members.push(number);
                range.iter_mut().zip(place(number)).for_each(|(range, place)| range.end = range.end.max(place.end));
            }
            None => passages.push((vec![number], place(number))),
        }
    }
    let widened = |range: Range<usize>| {
        range.start.saturating_sub(MARGIN_BYTES)..range.end.max(range.start).saturating_add(MARGIN_BYTES)
    };
    let whole = |range: Range<usize>| text.floor_char_boundary(range.start)..text.floor_char_boundary(range.end);
    passages.into_iter().map(|(members, range)| (members, whole(range.map_or(0..CONTEXT_BYTES, widened)))).collect()
}

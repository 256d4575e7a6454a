//! Telling the language of records from their text.

use super::Record;
use crate::text::{self, Language};

const SAMPLE_RECORDS: usize = 1000;
/// The sample is judged in this many pieces, which must agree.
const PIECES: usize = 4;
const MIN_WORDS_PER_PIECE: usize = 8;

pub fn is_sample_full(records: usize, weight: usize) -> bool {
    records >= SAMPLE_RECORDS || weight >= 10 * SAMPLE_RECORDS
}

impl Record {
    /// The language of the records that name none, if the first of them leave no doubt. Lists of names leave doubt.
    pub fn common_language(records: &[Self]) -> Option<Language> {
        let mut weight = 0;
        let last = (1..).zip(records).position(|(count, record)| {
            weight += record.weight();
            is_sample_full(count, weight)
        });
        from_text(last.map_or(records, |last| &records[..=last]))
    }
}

pub fn sample_of(records: &[Record]) -> String {
    let mut sample = String::new();
    for record in records.iter().filter(|record| record.language.is_none() && !record.is_html) {
        for part in record.text.iter().chain(record.keywords.iter().filter(|_| record.spans.is_none())) {
            sample.extend(text::normalise(&part[..part.floor_char_boundary(2000)]).chars().chain([' ']));
        }
    }
    sample
}

fn from_text(records: &[Record]) -> Option<Language> {
    let sample = sample_of(records);
    let words: Vec<&str> = sample.split_whitespace().collect();
    let piece_length = words.len().div_ceil(PIECES);
    if piece_length < MIN_WORDS_PER_PIECE {
        return None;
    }
    let found = text::reliable_language(&sample)?;
    words.chunks(piece_length).all(|piece| text::reliable_language(&piece.join(" ")) == Some(found)).then_some(found)
}

//! The pieces of a name that have vectors: its character n-grams and its words.

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use crate::text::scripts::{han, hangul};

/// The rest of a longer name is left out.
const MAX_CHARS: usize = 200;
/// An n-gram has four letters, or five Korean jamo, or two Chinese characters.
const MAX_WIDTH: u32 = 20;

fn width(c: char) -> u32 {
    match c {
        _ if han::is_han(c) => 7,
        _ if hangul::is_jamo(c) => 4,
        _ => 5,
    }
}

/// Stored models depend on this function.
fn extended(hash: u64, c: char) -> u64 {
    (hash.rotate_left(23) ^ u64::from(c)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Hands the hash of each piece of a [`crate::text::name_key`] to `take`, and whether the piece is in ASCII.
/// N-grams have no accents, so that those may be left out. Words keep them, since they can change a word's meaning.
#[inline(always)]
pub fn for_each(key: &str, mut take: impl FnMut(u32, bool)) {
    let key = &key[..key.floor_char_boundary(3 * MAX_CHARS)];
    let mut letters = SmallVec::<char, 64>::from([' ']);
    match key.is_ascii() {
        true => letters.extend(key.bytes().map(char::from).take(MAX_CHARS)),
        false => letters.extend(key.nfd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).take(MAX_CHARS)),
    }
    letters.push(' ');

    for start in 0..letters.len() {
        let (mut hash, mut total, mut is_ascii) = (1, 0, true);
        for (length, &c) in (1..).zip(&letters[start..]) {
            total += width(c);
            if total > MAX_WIDTH {
                break;
            }
            (hash, is_ascii) = (extended(hash, c), is_ascii && c.is_ascii());
            if length > 1 || !is_ascii {
                take((hash >> 32) as u32, is_ascii);
            }
        }
    }
    for word in key.split(' ') {
        take((word.chars().fold(2, extended) >> 32) as u32, word.is_ascii());
    }
}

//! Terms: the words of running text, as numbers that are quick to make.

use super::{ascii, normalise};

/// Cutting words to this length is a crude stemmer that suits any language.
const LETTERS: usize = 6;

pub type Term = u32;

/// The terms of a text. Single letters are left out.
pub fn terms(text: &str) -> impl Iterator<Item = Term> {
    text.split(|c| !super::chars::is_alphanumeric_or_mark(c))
        .filter(|word| word.len() > 1)
        .map(|word| if word.is_ascii() { term(word) } else { term(&ascii(&normalise(word))) })
}

/// `word` is ASCII, in any letter case.
pub fn term(word: &str) -> Term {
    let letters = word.as_bytes();
    let singular =
        letters.strip_suffix(b"s").or(letters.strip_suffix(b"S")).filter(|rest| rest.len() > 2).unwrap_or(letters);
    let packed = singular.iter().take(LETTERS).fold(0_u64, |packed, letter| packed << 8 | u64::from(letter | 0x20));
    (packed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as Term
}

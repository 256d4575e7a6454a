//! Rules of Thai, and of the scripts near it that have no spaces either.

pub fn is_thai(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e4e}')
}

/// Thai, Lao, Burmese or Khmer.
pub fn is_southeast_asian(c: char) -> bool {
    is_thai(c) || matches!(c, '\u{e81}'..='\u{ecd}' | '\u{1000}'..='\u{103f}' | '\u{1780}'..='\u{17d3}')
}

/// A vowel that is written before its consonant, and one that is written after it. No word ends or starts so.
pub fn is_leading_vowel(c: char) -> bool {
    matches!(c, '\u{e40}'..='\u{e44}' | '\u{ec0}'..='\u{ec4}')
}

pub fn is_following_vowel(c: char) -> bool {
    matches!(c, '\u{e30}' | '\u{e32}' | '\u{e33}' | '\u{e45}' | '\u{eb0}' | '\u{eb2}')
}

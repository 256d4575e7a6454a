//! Rules of the Japanese syllabaries.

pub fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{3096}') || is_katakana(c)
}

/// Foreign words and names are written in it, so a run of it is mostly one word.
pub fn is_katakana(c: char) -> bool {
    matches!(c, '\u{30a1}'..='\u{30fa}' | 'ー' | '\u{ff66}'..='\u{ff9f}')
}

//! Rules of the Hebrew script.

/// Conjunctions, prepositions and the article, which are written as the start of the next word.
pub const PREFIXES: [&str; 14] = ["ו", "ב", "ל", "מ", "ה", "כ", "ש", "וב", "ול", "ומ", "וה", "שב", "של", "מה"];

/// Vowel points and cantillation marks, which few texts write.
pub fn is_optional_mark(c: char) -> bool {
    matches!(c, '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c4}' | '\u{5c5}' | '\u{5c7}')
}

pub fn is_letter(c: char) -> bool {
    matches!(c, 'א'..='ת')
}

/// The geresh, which marks a foreign sound, and the signs that people type for it.
pub const GERESH: [char; 4] = ['׳', '\'', '’', '‘'];
/// The same for the gershayim, which stands before the last letter of an acronym.
pub const GERSHAYIM: [char; 4] = ['״', '"', '”', '“'];

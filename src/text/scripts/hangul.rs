//! Rules of the Korean script.

pub fn is_syllable(c: char) -> bool {
    matches!(c, '가'..='힣')
}

/// The consonants and vowels that a syllable decomposes into.
pub fn is_jamo(c: char) -> bool {
    matches!(c, '\u{1100}'..='\u{11ff}')
}

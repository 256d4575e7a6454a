//! Rules of the Cyrillic script.

/// Dictionaries and encyclopedias write it over a vowel, and running text does not.
pub const STRESS_MARK: char = '\u{301}';

pub fn is_cyrillic(c: char) -> bool {
    matches!(c, '\u{400}'..='\u{4ff}')
}

/// A stem with the vowel that may have dropped out before its last consonant: Павел for Павл-ом, and Лев for Льв-ом.
pub fn restore_vowel(stem: &str) -> Option<String> {
    let is_consonant = |c: char| is_cyrillic(c) && !"аеёиіїоуыэюяєй".contains(c);
    let (start, last) = stem.split_at(stem.char_indices().next_back()?.0);
    (start.ends_with(is_consonant) && last.starts_with(is_consonant))
        .then(|| format!("{}е{last}", start.trim_end_matches('ь')))
}

//! Rules of the Latin script.

/// What is left of a Turkish İ in lower case, beside the i.
pub const DOT_ABOVE: char = '\u{307}';

/// Whether a word is in the Latin script, going by its first letter.
pub fn is_latin(word: &str) -> bool {
    word.starts_with(|c| matches!(c, '\0'..='\u{2af}' | '\u{1e00}'..='\u{1eff}'))
}

/// The words that French, Italian and Catalan end with an apostrophe: `l'eau`, `dell'arte`.
pub fn is_elided(word: &str) -> bool {
    matches!(word, "c" | "d" | "j" | "l" | "m" | "n" | "s" | "t" | "un") || word.ends_with("qu") || word.ends_with("ll")
}

/// A name without the ending after its apostrophe, as Turkish and Finnish write their cases: `ankara'da`.
pub fn before_suffix(mention: &str) -> Option<&str> {
    let (name, suffix) = mention.rsplit_once(['\'', '’'])?;
    let last_word = name.rsplit(' ').next()?;
    (last_word.chars().count() > 2 && !is_elided(last_word) && suffix != "s" && suffix.chars().all(char::is_alphabetic))
        .then_some(name)
}

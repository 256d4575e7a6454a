//! Rules of the Arabic script.

/// Conjunctions and prepositions that are written as the start of the next word, each with what it leaves of the article.
pub const PREFIXES: [(&str, &str); 10] = [
    ("و", ""),
    ("ب", ""),
    ("ل", ""),
    ("ف", ""),
    ("ك", ""),
    ("لل", "ال"),
    ("وب", ""),
    ("ول", ""),
    ("ولل", "ال"),
    ("فب", ""),
];

/// Short vowels, which few texts write, and the stroke that only stretches a word.
pub fn is_optional_mark(c: char) -> bool {
    matches!(c, '\u{64b}'..='\u{652}' | '\u{670}' | '\u{640}')
}

/// Arabic and Persian keyboards give different code points for the same two letters.
pub fn usual_letter(c: char) -> char {
    match c {
        'ی' | 'ى' => 'ي',
        'ک' => 'ك',
        _ => c,
    }
}

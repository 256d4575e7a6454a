//! The rules of particular scripts, a file for each, and the functions that apply them.

pub mod arabic;
pub mod cyrillic;
pub mod devanagari;
pub mod han;
pub mod hangul;
pub mod hebrew;
pub mod kana;
pub mod latin;
pub mod thai;

/// Whether a letter's script has no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{e01}' && (han::is_han(c) || c == '々' || kana::is_kana(c) || thai::is_southeast_asian(c))
}

/// The prefixes of Arabic and Hebrew, each with what it takes of the word after it.
pub fn prefixes() -> impl Iterator<Item = (&'static str, &'static str)> {
    arabic::PREFIXES.into_iter().chain(hebrew::PREFIXES.map(|prefix| (prefix, "")))
}

/// Whether a mark that Unicode's composition leaves over says nothing about which word is meant.
pub fn is_optional_mark(c: char) -> bool {
    c == cyrillic::STRESS_MARK || c == latin::DOT_ABOVE || arabic::is_optional_mark(c) || hebrew::is_optional_mark(c)
}

/// What a normalised mention may be without the small words that its language attaches to a name. A name may also just
/// start or end like that.
pub fn strip_clitics(mention: &str) -> impl Iterator<Item = String> {
    let by_prefix = prefixes().filter_map(|(prefix, article)| Some(article.to_owned() + mention.strip_prefix(prefix)?));
    by_prefix.chain(latin::before_suffix(mention).map(str::to_owned)).filter(|base| base.chars().nth(1).is_some())
}

//! Rules of Chinese and Japanese.

use std::borrow::Cow;

/// Whether it is a Chinese character. Its sound depends on the language, so a romanisation says little about it.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3134f}')
}

/// The dots between the parts of a foreign name, which many writers leave out.
pub fn is_name_separator(c: char) -> bool {
    matches!(c, '・' | '·' | '‧' | '•' | '゠')
}

/// Traditional characters as simplified ones.
pub fn simplified(text: &str) -> Cow<'_, str> {
    if text.contains(is_han) { fast2s::convert(text).into() } else { text.into() }
}

/// The title of a city ends in 市, which people leave out: 大阪 is 大阪市.
pub fn as_city(name: &str) -> Option<String> {
    (name.chars().all(is_han) && (2..=4).contains(&name.chars().count())).then(|| format!("{name}市"))
}

//! Making the different ways to write a text equal.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// Folds Unicode form and letter case, and drops invisible characters. Accents stay.
pub fn normalise(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
        return if has_capitals { text.to_ascii_lowercase().into() } else { text.into() };
    }
    let mut folded = String::with_capacity(text.len());
    let is_context_free = text.chars().all(|c| super::chars::fold(c).map(|c| folded.push(c)).is_some());
    if is_context_free { folded.into() } else { normalise_in_context(text).into() }
}

pub(super) fn normalise_in_context(text: &str) -> String {
    // Going through upper case equates ß with SS, ς with Σ and ı with I.
    let folded = text.chars().filter(|&c| !is_invisible(c)).map(|c| if c == '´' { '\'' } else { c }).nfkd();
    let folded = folded.flat_map(char::to_lowercase).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    folded.nfc().filter(|&c| !super::scripts::is_optional_mark(c)).collect()
}

fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' | '™' | '®')
}

/// A normalised word as the index spells it: in ASCII letters, whatever its script.
pub fn ascii(word: &str) -> Cow<'_, str> {
    if word.is_ascii() {
        return word.into();
    }
    let letters = word.chars().flat_map(|c| any_ascii::any_ascii_char(c).chars());
    let spelt: String = letters.filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    if spelt.is_empty() { word.into() } else { spelt.into() }
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn form_and_case_do_not_matter() {
        let alphabet: Vec<char> = "aZßẞéÉöİıiΣςσёЁйЙǅﬁ ăŞ".chars().collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..8).filter_map(|_| random.choice(&alphabet)).collect();
            let expected = normalise(&text);
            for variant in [text.to_uppercase(), text.to_lowercase(), text.nfd().collect(), expected.to_string()] {
                assert_eq!(normalise(&variant), expected, "{text}");
            }
        }
    }

    #[test]
    fn folding_each_character_matches_the_full_algorithm() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200_000 {
            let block = [random.u32(..0x500), random.u32(..0x3400), random.u32(..0x1_0000)][random.usize(..3)];
            let text: String = (0..2).filter_map(|_| char::from_u32(block + random.u32(..0x80))).collect();
            assert_eq!(normalise(&text), normalise_in_context(&text), "{text:?}");
            assert!(text.chars().all(|c| crate::text::is_alphanumeric(c) == c.is_alphanumeric()));
        }
    }

    #[test]
    fn accents_stay_until_the_word_is_spelt_in_ascii() {
        assert_eq!(normalise("Düssel\u{ad}dorf Москва\u{301}"), "düsseldorf москва");
        assert_eq!(ascii("düsseldorf"), "dusseldorf");
        assert_eq!(ascii("москва"), "moskva");
    }
}

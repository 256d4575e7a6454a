//! Splitting a name or a mention into words.

use std::borrow::Cow;

use super::chars::{is_alphanumeric, is_alphanumeric_or_mark};
use super::scripts::latin::is_elided;

/// A word of a normalised text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word<'a> {
    pub text: Cow<'a, str>,
    /// In brackets or after a comma: it tells namesakes apart, and is often left out.
    pub in_qualifier: bool,
}

/// The words of a normalised text. Initials (`f.c.`, `j. r. r.`) are one word, and so are `o'brien` and `c++`.
/// A text with no letter or digit, such as `!!!`, is one word too.
pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words: Vec<Word> = Vec::new();
    let (mut brackets, mut after_comma, mut after_initial) = (0_usize, false, false);
    let mut rest = text;
    while let Some(start) = rest.find(is_alphanumeric) {
        let (gap, tail) = rest.split_at(start);
        let (word, tail) = tail.split_at(word_length(tail));
        if !words.is_empty() && gap != " " {
            brackets = (brackets + gap.matches('(').count()).saturating_sub(gap.matches(')').count());
            after_comma |= brackets == 0 && gap.contains(", ");
        }
        let is_initial = word.chars().nth(1).is_none() && word.starts_with(char::is_alphabetic);
        match words.last_mut() {
            Some(initials) if after_initial && is_initial && matches!(gap, "." | ". ") => {
                initials.text.to_mut().push_str(word);
            }
            Some(start) if matches!(gap, "'" | "’") && word != "s" && !is_elided(&start.text) => {
                start.text.to_mut().push_str(word);
            }
            _ => words.push(Word { text: word.into(), in_qualifier: brackets > 0 || after_comma }),
        }
        after_initial = is_initial;
        rest = tail;
    }
    if words.is_empty() {
        let symbols: String = text.chars().filter(|c| !c.is_whitespace() && !c.is_control()).collect();
        words.extend((!symbols.is_empty()).then(|| Word { text: symbols.into(), in_qualifier: false }));
    }
    words
}

fn word_length(text: &str) -> usize {
    let letters = text.find(|c| !is_alphanumeric_or_mark(c)).unwrap_or(text.len());
    let after_signs = text[letters..].trim_start_matches(['+', '#']);
    if letters == 1 && !after_signs.starts_with(char::is_alphanumeric) {
        text.len() - after_signs.len()
    } else {
        letters
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> String {
        let show = |word: &Word| if word.in_qualifier { format!("({})", word.text) } else { word.text.to_string() };
        words(text).iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn punctuation_separates_words() {
        assert_eq!(shown("l'eau des états-unis: \"ac/dc\" or* 2"), "l eau des états unis ac dc or 2");
        assert_eq!(shown(" \t"), "");
    }

    #[test]
    fn initials_and_signs_make_one_word() {
        assert_eq!(shown("j. r. r. tolkien f.c. john f. kennedy"), "jrr tolkien fc john f kennedy");
        assert_eq!(shown("c++ c# a+b"), "c++ c# a b");
        assert_eq!(shown("o’brien's dell'arte"), "obrien s dell arte");
        assert_eq!(shown("! ! !"), "!!!");
    }

    #[test]
    fn brackets_and_commas_start_a_qualifier() {
        assert_eq!(shown("mercury (planet) orbit"), "mercury (planet) orbit");
        assert_eq!(shown("mobile, alabama"), "mobile (alabama)");
        assert_eq!(shown("(500) days of 1,000"), "500 days of 1 000");
    }
}

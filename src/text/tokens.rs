//! Splitting running text, tweets included, into tokens and sentences. Both are ranges of its bytes.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::scripts::latin::is_elided;
use super::scripts::{hebrew, is_unspaced, thai};

/// A longer sentence is cut at the next space, since it is a list or no prose at all, and at twice this in any case.
const MAX_SENTENCE_TOKENS: usize = 120;
/// A line with more words than this, and with one in lower case, is prose that goes on in the next.
const MAX_ITEM_WORDS: usize = 3;
/// A longer token is cut, which bounds the work on each.
const MAX_WORD_BYTES: usize = 200;
const MAX_URL_BYTES: usize = 2000;
/// Before a capital, a full stop after one of these ends no sentence.
const ABBREVIATIONS: [&str; 26] = [
    "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Jr", "Sr", "Gen", "Col", "Lt", "Sgt", "Capt", "Gov", "Sen", "Rep",
    "Rev", "Inc", "Corp", "Co", "Ltd", "Bros", "vs", "bzw", "ca",
];

pub fn is_word_part(c: char) -> bool {
    (super::chars::is_alphanumeric_or_mark(c) && c != '\u{fe0f}') || c == '\u{ad}'
}

/// URLs, @handles, #tags and emoji stay whole, and so do `U.S.`, `3.5`, `O'Brien`, `C++` and `Coca-Cola`. In a script
/// without spaces, each character is a token, with the marks and vowels that belong to it.
pub fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let start =
            position + text[position..].find(|c: char| !c.is_whitespace() && !c.is_control() && c != '\u{feff}')?;
        position = start + token_length(&text[start..], text[..start].ends_with(is_word_part));
        Some(start..position)
    })
}

fn token_length(rest: &str, follows_word: bool) -> usize {
    let run = |text: &str, is_part: &dyn Fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
    if ["http://", "https://", "www."].iter().any(|start| rest.starts_with(start)) {
        let url = &rest[..run(&rest[..rest.floor_char_boundary(MAX_URL_BYTES)], &|c| {
            !c.is_whitespace() && !c.is_control() && !"<>\"".contains(c)
        })];
        return url.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']).len();
    }
    let near = &rest[..rest.floor_char_boundary(MAX_WORD_BYTES)];
    if let Some(name @ 1..) =
        near.strip_prefix(['@', '#']).filter(|_| !follows_word).map(|name| run(name, &|c| is_word_part(c) || c == '_'))
    {
        return name + 1;
    }

    if !rest.starts_with(super::is_alphanumeric) {
        return near.graphemes(true).next().map_or(near.len(), str::len);
    }
    if near.starts_with(is_unspaced) {
        let mut letters = near.graphemes(true);
        let start = letters
            .by_ref()
            .take(1 + usize::from(near.starts_with(thai::is_leading_vowel)))
            .map(str::len)
            .sum::<usize>();
        return start
            + letters.take_while(|next| next.starts_with(thai::is_following_vowel)).map(str::len).sum::<usize>();
    }
    let is_word_part =
        |c: char| (is_word_part(c) && !is_unspaced(c)) || matches!(c, '\u{200c}' | '\u{200d}' | '׳' | '״');
    let mut end = run(near, &is_word_part);
    while let Some(sign) = near[end..].chars().next() {
        let (word, after) = (&near[..end], &near[end + sign.len_utf8()..]);
        let next = &after[..run(after, &is_word_part)];
        let is_initial = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_uppercase);
        let ends_in_initial = word.rsplit('.').next().is_some_and(is_initial);
        let is_hebrew = word.ends_with(hebrew::is_letter) && next.starts_with(hebrew::is_letter);
        let joins = match sign {
            _ if is_hebrew && hebrew::GERESH.contains(&sign) => true,
            _ if is_hebrew && hebrew::GERSHAYIM.contains(&sign) => {
                next.chars().count() == 1 && !after[next.len()..].starts_with(hebrew::GERESH)
            }
            '\'' | '’' if !next.is_empty() && is_elided(&word.to_lowercase()) => return end + sign.len_utf8(),
            '\'' | '’' => next.chars().count() > 2,
            '-' | '&' => !next.is_empty(),
            '+' | '#'
                if word.ends_with(char::is_alphabetic)
                    && !after.trim_start_matches('+').starts_with(char::is_alphanumeric) =>
            {
                return near.len() - after.trim_start_matches('+').len();
            }
            '.' if (ends_in_initial && !is_initial(next)) || ABBREVIATIONS.contains(&word) => return end + 1,
            '.' | ',' => {
                (sign == '.' && ends_in_initial)
                    || [word, next].iter().all(|part| part.ends_with(|c: char| c.is_ascii_digit()))
            }
            _ => false,
        };
        if !joins {
            break;
        }
        end += sign.len_utf8() + next.len();
    }
    end
}

/// The tokens of each sentence. A blank line ends one too, and so does the end of an item in a list.
pub fn sentences(text: &str) -> Vec<Vec<Range<usize>>> {
    let mut all: Vec<Vec<Range<usize>>> = Vec::new();
    for token in tokens(text) {
        let goes_on = |sentence: &&mut Vec<Range<usize>>| {
            let mut earlier = sentence.iter().rev().map(|each| &text[each.clone()]);
            let last = earlier.find(|each| !["\"", "”", "“", "»", "«", "'", ")"].contains(each)).unwrap_or_default();
            let gap = &text[sentence.last().map_or(0, |last| last.end)..token.start];
            let is_stop = matches!(last, "。" | "！" | "？")
                || (matches!(last, "." | "!" | "?" | "…" | "؟" | "।" | "۔") && !gap.is_empty());
            let is_new = is_stop
                && !text[token.clone()]
                    .starts_with(|c: char| c.is_lowercase() || "」』”".contains(c) && gap.is_empty());
            let is_full = sentence.len() >= MAX_SENTENCE_TOKENS * (1 + usize::from(gap.is_empty()));
            let is_item = || {
                ends_in_item(&text[..token.start - gap.len()]) && !text[token.clone()].starts_with(char::is_lowercase)
            };
            !(is_new || is_full || gap.matches('\n').count() > 1 || (gap.contains('\n') && is_item()))
        };
        match all.last_mut().filter(goes_on) {
            Some(sentence) => sentence.push(token),
            None => all.push(vec![token]),
        }
    }
    all
}

/// Whether the last line of a text is like an item of a list, or a heading: short, or all in capitalised words.
fn ends_in_item(text: &str) -> bool {
    let line = text[text.floor_char_boundary(text.len().saturating_sub(200))..].rsplit('\n').next().unwrap_or_default();
    let words = line.split_whitespace().filter(|word| word.contains(char::is_alphabetic));
    let is_small = |word: &str| word.starts_with(char::is_lowercase) && word.len() > 3;
    let is_short = words.clone().count() <= MAX_ITEM_WORDS && line.chars().count() < 30;
    let is_prose = words.clone().any(is_small) || !line.contains(char::is_uppercase);
    !is_prose || (is_short && !words.skip(1).any(is_small))
}

/// The same, as copies.
pub fn sentence_words(text: &str) -> impl Iterator<Item = Vec<String>> {
    sentences(text).into_iter().map(|tokens| tokens.into_iter().map(|token| text[token].to_owned()).collect())
}

/// A token as it is looked up: `#NewYork2020` is "New York 2020".
pub fn spelt_out(token: &str) -> std::borrow::Cow<'_, str> {
    let Some(tag) = token.strip_prefix(['#', '@']).filter(|tag| !tag.is_empty()) else { return token.into() };
    let (mut words, letters) = (String::new(), tag.chars().collect::<Vec<_>>());
    for (place, &c) in letters.iter().enumerate() {
        let (before, after) = (letters[place.saturating_sub(1)], letters.get(place + 1).copied().unwrap_or(c));
        let starts_word = c.is_uppercase() && (before.is_lowercase() || (place > 0 && after.is_lowercase()))
            || c.is_numeric() != before.is_numeric();
        words.extend((starts_word && c != '_' && before != '_').then_some(' '));
        words.push(if c == '_' { ' ' } else { c });
    }
    words.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Vec<String> {
        let words =
            |sentence: Vec<Range<usize>>| sentence.into_iter().map(|token| &text[token]).collect::<Vec<_>>().join("|");
        sentences(text).into_iter().map(words).collect()
    }

    #[test]
    fn what_belongs_together_stays_whole() {
        assert_eq!(shown("@a_b: 👩‍🔧 #NewYork (https://x.org/a?b=1)."), ["@a_b|:|👩‍🔧|#NewYork|(|https://x.org/a?b=1|)|."]);
        assert_eq!(
            shown("Dr. O'Brien's U.S. trip cost 3,500.50. Voilà l'Italie!\n\nJ. Doe"),
            ["Dr.|O'Brien|'|s|U.S.|trip|cost|3,500.50|.", "Voilà|l'|Italie|!", "J.|Doe"]
        );
        assert_eq!(shown("ארה“ב ו“ג‘קרטה“"), ["ארה“ב|ו|“|ג‘קרטה|“"]);
        assert_eq!(shown("C++ a+b 在GPU上。ไปโรม"), ["C++|a|+|b|在|GPU|上|。", "ไป|โร|ม"]);
        assert_eq!(
            shown("Paris\nHilton said that she met Angela\nMerkel"),
            ["Paris", "Hilton|said|that|she|met|Angela|Merkel"]
        );
        assert_eq!(["#NewYork2020", "#NASAMars", "#a_B"].map(spelt_out), ["New York 2020", "NASA Mars", "a B"]);
    }
}

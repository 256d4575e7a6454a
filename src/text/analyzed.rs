//! The analysis of a name, for a mention and for an indexed name alike. Features compare two of these.

use std::ops::Range;

use smallvec::SmallVec;

use super::conventions::{is_long_legal_form, to_skeleton};
use super::name_forms::{greek_letters, is_title, parse_ordinal_word};
use super::scripts::han;
use super::{Analyser, ascii, is_legal_form, name_key, normalise, number_word, numeral, tokens, words};

const MIN_BYTES_WITH_LONG_FORM: usize = 18;
/// Further tokens are dropped, so that a set of tokens fits a `u32`.
const MAX_TOKENS: usize = 24;
const HAN_RARITY: f32 = 0.4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Core,
    /// In digits, as a Roman numeral of several letters, or in words.
    Number,
    StopWord,
    LegalForm,
    /// An honorific or a degree.
    Title,
}

/// A word in the index's spelling. Runs of letters and of digits are separate tokens, so that 90D matches 90 D.
#[derive(Clone, Debug)]
pub struct Token {
    /// In [`AnalyzedName::text_of`].
    bytes: Range<usize>,
    pub role: Role,
    /// Also set for a single letter that may be a Roman numeral.
    pub number: Option<usize>,
    pub stem: Option<u32>,
    /// In the home, from 0 to 1.
    pub rarity: f32,
    pub in_qualifier: bool,
    /// The index of the word that it comes from, and whether it is only a part of that.
    pub word_index: usize,
    pub is_fragment: bool,
}

impl Token {
    pub fn is_minor(&self) -> bool {
        matches!(self.role, Role::StopWord | Role::LegalForm | Role::Title)
    }

    pub fn is_main(&self) -> bool {
        !self.is_minor() && !self.in_qualifier
    }
}

#[derive(Clone, Debug, Default)]
pub struct AnalyzedName {
    pub normalized: String,
    /// The words outside the qualifier, in the index's spelling, separated by single spaces.
    pub plain: String,
    pub tokens: SmallVec<Token, 5>,
    token_texts: String,
}

impl AnalyzedName {
    /// `find_stem` maps a word's index and spelling to its stem and rarity, if the home has the word.
    pub fn new(name: &str, analyser: Analyser, find_stem: impl Fn(usize, &str) -> Option<(u32, f32)>) -> Self {
        let (normalized, mut all) = (normalise(name).into_owned(), SmallVec::<Token, 5>::new());
        let [mut plain, mut token_texts] = [0; 2].map(|_| String::with_capacity(normalized.len()));
        let words = words(&normalized);
        for (word_index, word) in words.iter().enumerate() {
            let greek = (words.len() > 1 && !word.text.is_ascii())
                .then(|| greek_letters().find(|each| word.text.chars().eq([each.0])));
            let (spelling, in_qualifier) =
                (greek.flatten().map_or_else(|| ascii(&word.text), |each| each.1.into()), word.in_qualifier);
            if !in_qualifier {
                plain.extend([if plain.is_empty() { "" } else { " " }, &spelling]);
            }
            let mut add_token = |text: &str, role, number, stem, rarity, is_fragment| {
                let bytes = token_texts.len()..token_texts.len() + text.len();
                token_texts.push_str(text);
                all.push(Token { bytes, role, number, stem, rarity, in_qualifier, word_index, is_fragment });
            };
            if !word.text.is_ascii() && word.text.contains(han::is_han) {
                // Each Han character is a word, as 市 is "city".
                let characters = han::simplified(&word.text);
                for text in tokens(&characters).map(|bytes| &characters[bytes]) {
                    let number = text.parse().ok();
                    add_token(text, number.map_or(Role::Core, |_| Role::Number), number, None, HAN_RARITY, true);
                }
                continue;
            }
            let (stem, number) = (
                find_stem(word_index, &spelling),
                numeral(&spelling)
                    .or_else(|| number_word(&spelling))
                    .or_else(|| parse_ordinal_word(&spelling).filter(|_| words.len() > 1)),
            );
            let is_ordinal = number.is_some() && ["st", "nd", "rd", "th"].iter().any(|end| spelling.ends_with(end));
            let runs = spelling.as_bytes().chunk_by(|a, b| is_ordinal || a.is_ascii_digit() == b.is_ascii_digit());
            for text in runs.filter_map(|run| str::from_utf8(run).ok()) {
                let is_whole = text.len() == spelling.len();
                let (digits, may_be_minor) = (text.parse().ok(), is_whole && words.len() > 1);
                let number = digits.or(number.filter(|_| is_whole));
                // Between two words, "a" is an initial more often than an article.
                let is_initial = text == "a" && (word_index > 0 || words.len() == 2);
                let role = if digits.is_some() || (number.is_some() && text.len() > 1) {
                    Role::Number
                } else if may_be_minor && !is_initial && analyser.is_stop_word(text) {
                    Role::StopWord
                } else if may_be_minor && (word_index == 0 || word_index + 2 >= words.len()) && is_legal_form(text) {
                    Role::LegalForm
                } else if is_whole
                    && (is_title(text, word_index, words.len())
                        || text == "d" && word_index > 2 && words[word_index - 1].text == "ph")
                {
                    Role::Title
                } else {
                    Role::Core
                };
                let rarity = stem.map_or(1.0, |stem| stem.1);
                add_token(text, role, number, stem.filter(|_| is_whole).map(|stem| stem.0), rarity, !is_whole);
            }
        }
        if all.len() > 2 && token_texts.len() >= MIN_BYTES_WITH_LONG_FORM {
            mark_long_legal_form(&mut all, &token_texts);
        }
        all.truncate(MAX_TOKENS);
        if all.iter().all(Token::is_minor) {
            all.iter_mut().for_each(|token| token.role = Role::Core);
        }
        drop(words);
        Self { normalized, plain, tokens: all, token_texts }
    }

    /// For a text whose stems are not needed.
    pub fn without_stems(name: &str, analyser: Analyser) -> Self {
        Self::new(name, analyser, |_, _| None)
    }

    #[inline]
    pub fn text_of(&self, token: &Token) -> &str {
        &self.token_texts[token.bytes.clone()]
    }

    /// All tokens but the minor ones, with a space between words.
    pub fn significant_text(&self) -> String {
        let mut text = String::with_capacity(self.normalized.len());
        let words = self.tokens.chunk_by(|a, b| a.word_index == b.word_index);
        for word in words.filter(|word| !word.iter().all(Token::is_minor)) {
            text.extend((!text.is_empty()).then_some(' '));
            text.extend(word.iter().filter(|token| !token.is_minor()).map(|token| self.text_of(token)));
        }
        text
    }

    /// The first letters of the words outside the qualifier: without the minor ones, without the stop words, and of all.
    pub fn initials(&self) -> [String; 3] {
        let words = self.tokens.chunk_by(|a, b| a.word_index == b.word_index).map(|word| &word[0]);
        let filters: [fn(&Token) -> bool; 3] = [Token::is_minor, |token| token.role == Role::StopWord, |_| false];
        filters.map(|is_skipped| {
            let kept = words.clone().filter(|token| !token.in_qualifier && !is_skipped(token));
            kept.filter_map(|token| self.text_of(token).chars().next()).collect()
        })
    }

    /// Whether the words of `other` occur consecutively among its own.
    pub fn contains(&self, other: &Self) -> bool {
        let (own, other) = (self.plain.as_bytes(), other.plain.as_bytes());
        let is_match = |start: usize| {
            (start == 0 || own[start - 1] == b' ')
                && own[start..].strip_prefix(other).is_some_and(|rest| rest.first().is_none_or(|&next| next == b' '))
        };
        (0..(own.len() + 1).saturating_sub(other.len())).any(is_match)
    }

    /// Whether the names differ in a decimal number (1.5 m, 15 m), or only in trailing signs (S24, S24+).
    pub fn has_conflicting_signs(&self, other: &Self) -> bool {
        let [first, second] = [self, other].map(|name| name.normalized.as_str());
        if !first.bytes().chain(second.bytes()).any(|byte| matches!(byte, b'+' | b'#' | b'.' | b',')) {
            return false;
        }
        let strip_signs = |name: &str| name_key(name).replace(['+', '#', ' '], "");
        let [own, others] = [first, second].map(parse_numbers);
        let lacks = |all: &[String], some: &[String]| some.iter().any(|number| !all.contains(number));
        (!trailing_signs(first).eq(trailing_signs(second)) && strip_signs(first) == strip_signs(second))
            || (own.iter().chain(&others).any(|number| number.contains('.'))
                && lacks(&own, &others)
                && lacks(&others, &own))
    }
}

fn trailing_signs(name: &str) -> impl Iterator<Item = &str> {
    name.split(' ').filter_map(|word| {
        let bare = word.trim_end_matches(['+', '#']);
        (!bare.is_empty() && bare.len() < word.len()).then(|| &word[bare.len()..])
    })
}

/// With a point as the decimal mark, and without thousands separators or a zero fraction.
fn parse_numbers(name: &str) -> Vec<String> {
    let runs = name.split(|c: char| !matches!(c, '0'..='9' | '.' | ',')).map(|run| run.trim_matches(['.', ',']));
    let canonicalize = |run: &str| match run.split(['.', ',']).skip(1).all(|group| group.len() == 3) {
        true => run.replace(['.', ','], ""),
        false => run.replace(',', ".").trim_end_matches('0').trim_end_matches('.').to_owned(),
    };
    runs.filter(|run| !run.is_empty()).map(canonicalize).collect()
}

/// Gives its role to the longest legal form that is written out at either end of a name.
fn mark_long_legal_form(tokens: &mut [Token], texts: &str) {
    let mut skeleton = String::with_capacity(texts.len());
    let append = |token: &Token| (skeleton.extend(to_skeleton(&texts[token.bytes.clone()])), skeleton.len()).1;
    let ends: SmallVec<usize, 12> = tokens.iter().map(append).collect();
    let prefix =
        (1..tokens.len()).rfind(|&count| is_long_legal_form(&skeleton[..ends[count - 1]])).map(|count| 0..count);
    let find_suffix = || (1..tokens.len()).find(|&start| is_long_legal_form(&skeleton[ends[start - 1]..]));
    let form = prefix.or_else(|| Some(find_suffix()?..tokens.len())).unwrap_or_default();
    tokens[form].iter_mut().for_each(|token| token.role = Role::LegalForm);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Language;

    fn analyze(name: &str) -> AnalyzedName {
        AnalyzedName::without_stems(name, Analyser::of(Language::ENGLISH))
    }

    #[test]
    fn tokens_get_their_roles() {
        use Role::*;
        let name = analyze("The Müller EOS-90D II GmbH (camera)");
        let tokens: Vec<_> = name.tokens.iter().map(|token| (name.text_of(token), token.role)).collect();
        let expected =
            [("the", StopWord), ("muller", Core), ("eos", Core), ("90", Number), ("d", Core), ("ii", Number)];
        assert_eq!(tokens, [&expected[..], &[("gmbh", LegalForm), ("camera", Core)]].concat());
        assert_eq!(name.plain, "the muller eos 90d ii gmbh");
        assert!(name.tokens[7].in_qualifier && name.tokens[4].is_fragment);
        assert_eq!(analyze("The The").tokens[0].role, Core);
        for name in
            ["Obschestvo s Ogranichennoi Otvetstvennostiu Volna", "Volna Spółka z ograniczoną odpowiedzialnością"]
        {
            assert_eq!(analyze(name).significant_text(), "volna");
        }
        assert_eq!(analyze("Bank of America Corp").initials(), ["ba", "bac", "boac"]);
    }

    #[test]
    fn titles_legal_forms_generations_and_greek_letters_are_recognized() {
        let cases = [
            ("Prof. Dr. Ida Noll, Ph.D.", "ida noll"),
            ("Joint Stock Company Vostok", "vostok"),
            ("Общество с ограниченной ответственностью Восток", "vostok"),
            ("株式会社山田", "山田"),
            ("Tubulin-α", "tubulin alpha"),
        ];
        cases.iter().for_each(|(name, expected)| assert_eq!(analyze(name).significant_text(), *expected));
        assert_eq!(analyze("Sam Cole Jr.").tokens[2].number, analyze("Sam Cole II").tokens[2].number);
    }

    #[test]
    fn containment_is_by_whole_words() {
        let name = analyze("New York City");
        assert!(["York", "new york", "City"].iter().all(|part| name.contains(&analyze(part))));
        assert!(!["ork", "New City", "New York City Hall"].iter().any(|part| name.contains(&analyze(part))));
    }

    #[test]
    fn signs_and_decimals_conflict_but_their_notations_do_not() {
        let conflicts = |a: &str, b: &str| analyze(a).has_conflicting_signs(&analyze(b));
        assert!(conflicts("Pipe 2.5 m", "Pipe 25 m") && conflicts("Note 10", "Note 10+") && conflicts("F#", "F++"));
        assert!(!conflicts("Pipe 2.50 m", "pipe 2,5m") && !conflicts("1,000 Hz", "1000 Hz"));
    }

    #[test]
    fn tokens_of_any_text_are_ordered_and_not_empty() {
        let (mut random, alphabet) =
            (fastrand::Rng::with_seed(2), "aZ9 ,.(')+éя東ก\u{301}".chars().collect::<Vec<_>>());
        for _ in 0..3000 {
            let name = analyze(&(0..random.usize(..60)).filter_map(|_| random.choice(&alphabet)).collect::<String>());
            assert!(name.tokens.len() <= MAX_TOKENS && name.tokens.is_sorted_by_key(|token| token.word_index));
            assert!(name.tokens.iter().all(|token| !name.text_of(token).is_empty()));
        }
    }
}

//! What the home knows of a sentence's tokens: their translations, and the spans that are names.

use std::ops::Range;

use smallvec::SmallVec;

use crate::annotate::known_names::Readings;
use crate::candidates::Retriever;
use crate::index::{MAX_PHRASE_WORDS, Name, Phrase, Place};
use crate::text::{self, Frequencies, Language};

pub const MAX_NAME_TOKENS: usize = MAX_PHRASE_WORDS + 2;
const MAX_TRANSLATED_TOKENS: usize = 5;
/// Each word has so many readings: as it is written, and in its best translations.
const READINGS: usize = 3;
const MAX_COMBINATIONS: usize = 12;

/// A token, apart from its sentence.
pub struct WordFacts {
    /// Without the sign of a tag.
    pub normalised: String,
    /// Best first.
    pub translations: SmallVec<String, { READINGS - 1 }>,
    /// Whether it is an article or a preposition, which names have only inside them.
    pub is_function_word: bool,
    pub frequencies: Frequencies,
    /// That in the text's language.
    pub frequency: f32,
    pub readings: Readings,
    /// Its bags of main words, each with whether it is a translation. None for a word that no name has.
    phrases: SmallVec<(Phrase, bool), READINGS>,
}

impl WordFacts {
    pub fn is_word(&self) -> bool {
        self.normalised.starts_with(text::is_alphanumeric)
    }
}

/// Tokens that have the main words of a name.
#[derive(Clone)]
pub struct NameSpan {
    pub tokens: Range<usize>,
    pub name: Name,
    pub is_translated: bool,
}

/// Tokens, a bag of their words, and whether any is translated.
type Bagged = (Range<usize>, Phrase, bool);

#[derive(Clone, Copy)]
pub struct WordLookup<'a> {
    pub retriever: &'a Retriever,
    pub language: Option<Language>,
    /// Whether the home's names are terms, which are found in the singular and the plural.
    pub finds_terms: bool,
}

impl WordLookup<'_> {
    pub fn look_up(&self, token: &str) -> WordFacts {
        let index = &self.retriever.index;
        let normalised = text::normalise(&text::spelt_out(token)).into_owned();
        let (translations, is_frequent) =
            self.retriever.glosses(normalised.trim_end_matches(['\'', '’']), self.language, READINGS - 1);
        let is_stop_word = |word: &str| index.analyser.is_stop_word(word);
        let is_function_word = is_frequent
            || translations.first().into_iter().any(|best| is_stop_word(best))
            || (is_stop_word(&normalised) && (translations.is_empty() || self.language.is_none()));
        let mut phrases = SmallVec::<(Phrase, bool), READINGS>::new();
        let is_readable = normalised.starts_with(text::is_alphanumeric)
            && !normalised.contains("://")
            && !token.starts_with(text::scripts::is_unspaced);
        for (reading, is_translated) in
            [(&normalised, false)].into_iter().chain(translations.iter().map(|each| (each, true)))
        {
            let phrase =
                if is_function_word && is_translated { Some(Phrase::default()) } else { index.phrase_of(reading) };
            phrases.extend(
                phrase
                    .filter(|&new| is_readable && phrases.iter().all(|each| each.0 != new))
                    .map(|new| (new, is_translated)),
            );
        }
        if matches!(token, "'" | "’" | "&" | "-") {
            phrases.push((Phrase::default(), false));
        }
        WordFacts {
            frequencies: Frequencies::of(&normalised),
            frequency: Frequencies::in_language(&normalised, self.language),
            readings: Readings::of(token, self.language, self.finds_terms),
            normalised,
            translations: translations.into(),
            is_function_word,
            phrases,
        }
    }

    /// The spans that have the main words of a name, or translations of them, by their starts and then their ends.
    pub fn names(&self, words: &[&WordFacts]) -> Vec<NameSpan> {
        let index = &self.retriever.index;
        let can_be_an_end = |word: &WordFacts| word.is_word() && !word.is_function_word;
        let mut spans: Vec<Bagged> = Vec::new();
        for start in (0..words.len()).filter(|&start| can_be_an_end(words[start])) {
            let mut bags = SmallVec::<(Phrase, bool), MAX_COMBINATIONS>::from([(Phrase::default(), false)]);
            for (end, word) in words.iter().enumerate().skip(start).take(MAX_NAME_TOKENS) {
                let longer =
                    bags.iter().flat_map(|bag| word.phrases.iter().map(move |next| (bag.0 + next.0, bag.1 || next.1)));
                bags =
                    longer.filter(|bag| !bag.1 || end - start < MAX_TRANSLATED_TOKENS).take(MAX_COMBINATIONS).collect();
                if bags.is_empty() {
                    break;
                }
                spans.extend(bags.iter().filter(|_| can_be_an_end(word)).map(|bag| (start..end + 1, bag.0, bag.1)));
            }
        }
        let listed = index.names_of(spans.iter().map(|span| span.1));
        let name = |((tokens, _, is_translated), listed): (Bagged, Option<(u32, Name)>)| {
            let ((number, name), opening) = (listed?, words[tokens.start]);
            // A translation may change the order of the words, and the text's own words may not.
            let is_in_order = || {
                let first = index.tokens(number).iter().find(|token| token.place() == Place::Main);
                opening.normalised.contains([' ', '-'])
                    || opening.phrases.iter().any(|each| Some(each.0) == first.map(|&token| Phrase::of(token)))
            };
            (is_translated || tokens.len() == 1 || is_in_order()).then_some(NameSpan { tokens, name, is_translated })
        };
        let all: Vec<NameSpan> = spans.into_iter().zip(listed).filter_map(name).collect();
        let best = |same: &[NameSpan]| same.iter().min_by_key(|each| each.name.base_rank()).cloned();
        all.chunk_by(|a, b| a.tokens == b.tokens).filter_map(best).collect()
    }
}

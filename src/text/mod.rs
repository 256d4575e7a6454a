//! One analysis of text, for building and for querying.

mod analyser;
mod analyzed;
mod chars;
mod conventions;
mod detect;
mod frequency;
mod inflection;
mod language;
mod name_key;
mod normalise;
mod numbers;
mod quantity;
pub mod scripts;
mod similarity;
mod sound;
mod terms;
mod tokens;
mod words;

pub use analyser::Analyser;
pub use analyzed::{AnalyzedName, Role, Token};
pub use chars::is_alphanumeric;
pub use conventions::{is_legal_form, is_placeholder, without_marks};
pub use detect::{LanguageEvidence, language_of, reliable_language};
pub use frequency::Frequencies;
pub use inflection::{Lemma, TRUNCATION_COST, combine_lemmas, find_lemmas};
pub use language::Language;
pub use name_key::{KeyHash, name_key, swapped};
pub use normalise::{ascii, capitalised, normalise};
pub use numbers::{number_forms, number_word, numeral};
pub use quantity::Quantity;
pub use scripts::latin::is_latin;
pub use similarity::{Trigrams, edit_distance, edit_similarity};
pub use sound::Sound;
pub use terms::{Term, term, terms};
pub use tokens::{is_word_part, sentence_words, sentences, spelt_out, tokens};
pub use words::{Word, words};

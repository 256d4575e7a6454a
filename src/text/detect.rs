//! Telling a text's language: by how frequent its words are in each, or else by its letters.

use smallvec::SmallVec;

use super::scripts::{han, kana, thai};
use super::{Frequencies, Language, is_word_part, normalise};

const SAMPLE_BYTES: usize = 1500;
/// In the units of [`Frequencies`]: the least mean of a text's words, and the least lead over the next language.
const MIN_MEAN: f32 = 0.2;
const MIN_LEAD: f32 = 0.15;
/// Below this mean, the text may be in a language that the table lacks, and that is like one which it has.
const SURE_MEAN: f32 = 0.45;
/// A sentence must fit another language better by this much, and by so much for each word, to differ from its text.
const SWITCH_LEAD: [f32; 2] = [0.8, 0.12];

/// The sum of the frequencies of a text's words in each language.
#[derive(Default)]
pub struct LanguageEvidence {
    sums: SmallVec<(Language, f32), 48>,
    words: f32,
    /// The letters of the scripts that have no spaces: kana, Chinese characters and Thai.
    unspaced: [f32; 3],
}

impl LanguageEvidence {
    /// A word with a capital may be a name from any language, and counts less.
    pub fn add(&mut self, word: &str, frequencies: Frequencies) {
        let scripts = [kana::is_kana, han::is_han, thai::is_thai];
        if scripts.iter().any(|&is_of| word.starts_with(is_of)) {
            self.unspaced
                .iter_mut()
                .zip(scripts)
                .for_each(|(count, is_of)| *count += word.matches(is_of).count() as f32);
        } else if word.starts_with(char::is_alphabetic) {
            let weight = if word.starts_with(char::is_uppercase) { 0.4 } else { 1.0 };
            self.words += weight;
            for (language, frequency) in frequencies.all() {
                match self.sums.iter_mut().find(|sum| sum.0 == language) {
                    Some(sum) => sum.1 += weight * frequency,
                    None => self.sums.push((language, weight * frequency)),
                }
            }
        }
    }

    fn sum(&self, language: Language) -> f32 {
        self.sums.iter().find(|sum| sum.0 == Frequencies::list_of(language)).map_or(0.0, |sum| sum.1)
    }

    fn by_script(&self) -> Option<Language> {
        let [kana, han, thai] = self.unspaced;
        let code = if thai > kana + han {
            "th"
        } else if kana > 0.0 {
            "ja"
        } else {
            "zh"
        };
        code.parse().ok().filter(|_| kana + han + thai > self.words)
    }

    fn by_words(&self) -> Option<Language> {
        let (best, sum) = self.sums.iter().copied().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let stands_out = self.sums.iter().all(|other| other.0 == best || other.1 + MIN_LEAD <= sum);
        (stands_out && sum >= MIN_MEAN * self.words).then_some(best)
    }

    /// That of a sentence in a text whose language is `whole`.
    pub fn language_within(&self, whole: Option<Language>) -> Option<Language> {
        let Some(whole) = whole else { return self.by_script().or_else(|| self.by_words()) };
        let [kana, han, _] = self.unspaced;
        // A Japanese heading may have no kana.
        let by_script =
            self.by_script().map(|own| if han > 0.0 && kana == 0.0 && whole.as_str() == "ja" { whole } else { own });
        let leads = |&own: &Language| self.sum(own) > self.sum(whole) + SWITCH_LEAD[0].max(SWITCH_LEAD[1] * self.words);
        by_script.or_else(|| self.by_words().filter(leads).filter(|_| Frequencies::has_list(whole))).or(Some(whole))
    }
}

/// The language that a text's start clearly is in.
pub fn language_of(text: &str) -> Option<Language> {
    let (sample, mut evidence) = (&text[..text.floor_char_boundary(SAMPLE_BYTES)], LanguageEvidence::default());
    sample.split(|c| !is_word_part(c)).for_each(|word| evidence.add(word, Frequencies::of(&normalise(word))));
    let by_words = evidence.by_words();
    let is_sure = |&best: &Language| best.as_str() != "sh" && evidence.sum(best) >= SURE_MEAN * evidence.words;
    let by_letters = || {
        let is_new = |&found: &Language| {
            !Frequencies::has_list(found) || by_words.is_none_or(|best| best == Frequencies::list_of(found))
        };
        reliable_language(sample).filter(is_new)
    };
    evidence.by_script().or(by_words.filter(is_sure)).or_else(by_letters).or(by_words)
}

/// By its letters alone, which takes a few sentences.
pub fn reliable_language(text: &str) -> Option<Language> {
    whatlang::detect(text).filter(whatlang::Info::is_reliable)?.lang().code().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_sentence_tells_its_language_and_a_name_does_not() {
        let texts = [
            ("sv", "Han gick hem efter jobbet."),
            ("pt", "Ela mora em Lisboa há dois anos."),
            ("uk", "Він живе у Києві вже рік."),
            ("hi", "वह दिल्ली में रहता है।"),
            ("ja", "東京に住んでいる。"),
            ("zh", "他住在北京。"),
            ("ka", "ის თბილისში ცხოვრობს და უნივერსიტეტში მუშაობს."),
        ];
        texts.iter().for_each(|(code, text)| assert_eq!(language_of(text), code.parse().ok(), "{text}"));
        assert_eq!([language_of("Angela Merkel"), language_of("")], [None, None]);
    }
}

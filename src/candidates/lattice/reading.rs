//! The ways to read a mention: word by word, a word as several, and several words as one.

use std::sync::Arc;

use quick_cache::sync::Cache;
use smallvec::SmallVec;

use super::compound;
use super::slot::{Alternative, Slot};
use super::weights::{Feature, Features};
use super::word::Translator;
use crate::candidates::request::{Mention, Source, Sources};
use crate::index::Slots;
use crate::math::flag;
use crate::text::{self, Language, Word};

const MAX_PHRASE_WORDS: usize = 4;
const MAX_PARTS: usize = 4;
/// Many an ordinary word is two others by chance. Splits that score less would only crowd the list.
const MIN_PART_SCORE: f32 = -4.3;
const ACRONYM_WORDS: std::ops::RangeInclusive<usize> = 2..=6;

/// A slot, at its position in the mention.
pub struct Span {
    pub slot: Arc<Slot>,
    /// Spans that overlap are other readings of the same words: a name can match only one of them.
    pub slots: Slots,
    /// Beside the slot's own.
    pub features: Features,
    pub in_qualifier: bool,
    /// Whether this is a whole word's plain reading. Those make up the mention once.
    pub is_word: bool,
}

/// A word's slot, and rows of slots that it may stand for instead.
pub struct Reading {
    whole: Arc<Slot>,
    expansions: Vec<Expansion>,
}

/// Each part has these features.
struct Expansion {
    parts: Vec<Arc<Slot>>,
    features: Features,
    is_likely: bool,
}

/// Readings by word, language, sources, and whether the word may be split.
pub type ReadingCache = Cache<(String, Option<Language>, Sources, bool), Arc<Reading>>;

impl Translator<'_> {
    /// The spans of a mention's words. Those past the last slot are left out.
    pub fn read_spans(&self, words: &[Word], mention: &Mention) -> Vec<Span> {
        let mut spans = Vec::new();
        let mut next_slot = 0;
        for (position, word) in words.iter().take(Slots::BITS as usize).enumerate() {
            let reading = self.cached(&word.text, true);
            let given = mention.neighbours_of(&word.text).map(|given| self.slot(&word.text, Some(&given)));
            let whole = given.map_or_else(|| reading.whole.clone(), Arc::new);
            // A word takes slots for its parts only while every later word can still have one.
            let room = (Slots::BITS as usize - next_slot).saturating_sub(words.len() - position - 1).max(1);
            let expansions = || reading.expansions.iter().filter(|expansion| expansion.parts.len() <= room);
            let width = expansions().map(|expansion| expansion.parts.len()).max().unwrap_or(1);
            let span = |slot: &Arc<Slot>, first: usize, end: usize, features: &Features| Span {
                slot: slot.clone(),
                slots: (Slots::MAX >> (Slots::BITS as usize - (end - first))) << (next_slot + first),
                features: features.clone(),
                in_qualifier: word.in_qualifier,
                is_word: false,
            };
            let splits_well = expansions().any(|expansion| expansion.is_likely);
            let splits =
                SmallVec::from([(Feature::SlotSplits, flag(width > 1)), (Feature::SlotSplitsWell, flag(splits_well))]);
            spans.push(Span { is_word: true, ..span(&whole, 0, width, &splits) });
            for Expansion { parts, features, .. } in expansions() {
                let end = |part: usize| if part + 1 == parts.len() { width } else { part + 1 };
                spans.extend(parts.iter().enumerate().map(|(part, slot)| span(slot, part, end(part), features)));
            }
            next_slot += width;
        }
        if self.sources.has(Source::Words) {
            let joined = self.joined_spans(&spans.iter().filter(|span| span.is_word).collect::<Vec<_>>());
            spans.extend(joined);
        }
        spans
    }

    fn cached(&self, word: &str, may_split: bool) -> Arc<Reading> {
        let key = (word.to_owned(), self.language, self.sources, may_split);
        self.cache.get(&key).unwrap_or_else(|| {
            let whole = Arc::new(self.slot(word, None));
            let expands = may_split && self.sources.has(Source::Words);
            let expansions = if expands { self.expansions(&whole) } else { Vec::new() };
            let reading = Arc::new(Reading { whole, expansions });
            self.cache.insert(key, reading.clone());
            reading
        })
    }

    fn expansions(&self, whole: &Slot) -> Vec<Expansion> {
        let mut expansions = self.phrase_translations(&whole.word);
        for (title, features) in self.synonyms(&text::ascii(&whole.word)) {
            if (2..=MAX_PARTS).contains(&title.len()) {
                let part = |word: String| {
                    let mut slot = self.builder();
                    slot.propose(word, features.clone());
                    Arc::new(slot.finish(&whole.word, 0.0))
                };
                expansions.push(Expansion {
                    parts: title.into_iter().map(part).collect(),
                    features: SmallVec::from([(Feature::SynonymPart, 1.0)]),
                    is_likely: false,
                });
            }
        }
        if let Some(split) = compound::split(self, &whole.word) {
            let is_name = self.idf(&text::ascii(&whole.word)).is_some();
            let parts: Vec<Arc<Slot>> = split.parts.iter().map(|part| self.cached(part, false).whole.clone()).collect();
            let least_common = parts.iter().map(|part| part.commonness).fold(1.0, f32::min);
            let is_whole_meaning = |part: &Alternative| {
                whole.alternatives.iter().any(|each| each.stem.id == part.stem.id && each.is_translation())
            };
            let agrees = parts.iter().any(|part| part.alternatives.iter().take(3).any(is_whole_meaning));
            let features = SmallVec::from([
                (Feature::Part, 1.0),
                (Feature::PartFrequent, 3.0 * (least_common - whole.commonness)),
                (Feature::PartAgrees, flag(agrees)),
                (Feature::PartCost, split.cost / split.parts.len() as f32 / 5.0 - 2.0),
                (Feature::PartOfTranslated, flag(whole.is_translated)),
                (Feature::PartOfName, flag(is_name)),
                (Feature::PartShort, flag(split.parts.iter().any(|part| part.chars().count() <= 3))),
            ]);
            if self.weights.score(&features) > MIN_PART_SCORE {
                expansions.push(Expansion { parts, features, is_likely: agrees && least_common > whole.commonness });
            }
        }
        expansions
    }

    /// The dictionary's translations of `source` that have several words.
    fn phrase_translations(&self, source: &str) -> Vec<Expansion> {
        let entries = self.dictionaries().filter_map(|dictionary| dictionary.entry(source));
        let phrases = entries.flat_map(|entry| entry.translations()).filter(|(english, _)| english.contains(' '));
        let expansion = |(english, _): (&str, f32)| {
            let words = english.split(' ').filter(|word| !self.index.analyser.is_stop_word(word)).take(MAX_PARTS);
            let part = |word: &str| self.slot_of(source, [(text::ascii(word).into_owned(), Feature::Dictionary)]);
            Expansion { parts: words.map(part).collect(), features: Features::new(), is_likely: false }
        };
        phrases.map(expansion).filter(|expansion| !expansion.parts.is_empty()).collect()
    }

    fn slot_of(&self, source: &str, english: impl IntoIterator<Item = (String, Feature)>) -> Arc<Slot> {
        let mut slot = self.builder();
        english.into_iter().for_each(|(word, evidence)| slot.propose(word, SmallVec::from([(evidence, 1.0)])));
        Arc::new(slot.finish(source, 0.0))
    }

    /// Spans over several words: phrases of the dictionary, words that English writes as one, and initials.
    fn joined_spans(&self, words: &[&Span]) -> Vec<Span> {
        let best = |word: &Span| word.slot.alternatives.first().map(|best| best.text.clone()).unwrap_or_default();
        let source = |run: &[&Span]| run.iter().map(|word| word.slot.word.as_str()).collect::<Vec<_>>().join(" ");
        let mut spans = Vec::new();
        let mut add = |run: &[&Span], slot: Arc<Slot>| {
            if !slot.alternatives.is_empty() {
                let slots = run.iter().fold(0, |slots, word| slots | word.slots);
                let features = SmallVec::from([(Feature::SlotWords, run.len() as f32 - 1.0)]);
                spans.push(Span { slot, slots, features, in_qualifier: run[0].in_qualifier, is_word: false });
            }
        };
        for pair in words.windows(2).filter(|pair| pair[0].in_qualifier == pair[1].in_qualifier) {
            let as_written = text::ascii(&pair[0].slot.word).into_owned() + &text::ascii(&pair[1].slot.word);
            let translated = Some(best(pair[0]) + &best(pair[1]));
            let translated =
                translated.filter(|both| *both != as_written && pair.iter().all(|word| !best(word).is_empty()));
            let joins = translated.map(|both| (both, Feature::JoinedTranslations)).into_iter();
            // Roads, forms and models go by an initial and their number: `Autobahn 7` is the A7.
            let is_numbered = pair[1].slot.word.bytes().all(|byte| byte.is_ascii_digit()) && !pair[0].slot.is_stop_word;
            let code = as_written
                .get(..1)
                .filter(|_| is_numbered)
                .map(|initial| (initial.to_owned() + &pair[1].slot.word, Feature::Code));
            add(pair, self.slot_of(&source(pair), joins.chain(code).chain([(as_written, Feature::Joined)])));
        }
        let content: Vec<&Span> =
            words.iter().copied().filter(|word| !word.in_qualifier && !word.slot.is_stop_word).collect();
        if ACRONYM_WORDS.contains(&content.len()) {
            let initials = content.iter().filter_map(|word| best(word).chars().next()).collect::<String>();
            if initials.len() > 2 {
                add(&content, self.slot_of(&source(&content), [(initials, Feature::Initials)]));
            }
        }
        let mut parts = Vec::new();
        for run in (2..=MAX_PHRASE_WORDS).flat_map(|length| words.windows(length)) {
            let phrase = source(run);
            let entries = self.dictionaries().filter_map(|dictionary| dictionary.entry(&phrase));
            let singles = entries.flat_map(|entry| entry.translations()).filter(|(english, _)| !english.contains(' '));
            add(
                run,
                self.slot_of(
                    &phrase,
                    singles.map(|(english, _)| (text::ascii(english).into_owned(), Feature::Dictionary)),
                ),
            );
            // Each word of a translation in several takes the place of one word of the phrase.
            parts.extend(
                self.phrase_translations(&phrase).into_iter().flat_map(|expansion| run.iter().zip(expansion.parts)),
            );
        }
        parts.into_iter().for_each(|(word, slot)| add(&[word], slot));
        spans
    }
}

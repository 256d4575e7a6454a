//! What one word may mean in English, from every source.

use smallvec::SmallVec;

use super::reading::ReadingCache;
use super::slot::{Slot, SlotBuilder, commonness, is_function_word};
use super::weights::{Feature, Features, LatticeWeights};
use crate::candidates::request::{Source, Sources};
use crate::index::{Entity, Index, SearchBreadth};
use crate::math::flag;
use crate::text::{self, Language, Sound};
use crate::translate::{Entry, Lexicon, Pack, nms};

const KEPT_NEIGHBOURS: usize = 14;
/// For a word that some name has, and for one that none has or that is in another script.
const KEPT_SPELLINGS: [usize; 2] = [10, 20];
/// Vectors align function words badly and dictionaries leave them out, so each may mean this many stop words.
const FUNCTION_WORDS: usize = 5;
const KEPT_COMPLETIONS: usize = 4;
const MIN_ROOT_LETTERS: usize = 4;
/// A word of the index with a higher IDF than this may itself be a typing error.
const RARE_IDF: f32 = 11.0;

/// The sources for one language, or for all.
pub struct Translator<'a> {
    pub index: &'a Index,
    pub packs: &'a [Pack],
    pub weights: &'a LatticeWeights,
    pub cache: &'a ReadingCache,
    pub sources: Sources,
    pub language: Option<Language>,
    /// As in [`crate::index::Filter`].
    pub label_language: Option<u8>,
}

/// What the sources know of the word that they translate.
struct Known<'a> {
    word: &'a str,
    spelt: &'a str,
    sound: Sound,
    /// 1 for the language's most frequent word, falling to 0 for a rare or unknown one.
    commonness: f32,
    in_dictionary: bool,
    /// 1 if many names have the word, falling to 0 if none has.
    in_index: f32,
}

impl<'a> Translator<'a> {
    pub fn neighbour_tables(&self) -> impl Iterator<Item = &'a Lexicon> {
        self.packs.iter().filter(|_| self.sources.has(Source::Vectors)).filter_map(|pack| pack.neighbours.as_ref())
    }

    pub fn dictionaries(&self) -> impl Iterator<Item = &'a Lexicon> {
        self.packs.iter().filter(|_| self.sources.has(Source::Dictionary)).filter_map(|pack| pack.dictionary.as_ref())
    }

    pub fn builder(&self) -> SlotBuilder<'a> {
        SlotBuilder::new(self.index, self.weights)
    }

    /// The IDF of a word, as the index spells it, if any name has it.
    pub fn idf(&self, spelt: &str) -> Option<f32> {
        self.index.stem_number(&self.index.analyser.stem(spelt)).map(|stem| self.index.idf(stem))
    }

    /// What the index calls the entities that have this word as a further name: `Kreta` redirects to `Crete`.
    pub fn synonyms(&self, spelt: &str) -> Vec<(Vec<String>, Features)> {
        let title = |entity: Entity| {
            let words = self.index.analyser.main_words(&entity.label());

            let features =
                SmallVec::from([(Feature::Synonym, 1.0), (Feature::SynonymPopularity, entity.popularity() / 10.0)]);
            (!words.is_empty() && words.iter().all(|word| word != spelt)).then_some((words, features))
        };
        self.index.synonyms(spelt, self.label_language).into_iter().filter_map(title).take(2).collect()
    }

    /// `given` takes the place of the word's CSLS neighbours.
    pub fn slot(&self, word: &str, given: Option<&[(String, f64)]>) -> Slot {
        let look_up = |lexicon: &'a Lexicon| match self.sources.has(Source::Words) {
            true => lexicon.entry_by_letters(word).or_else(|| lexicon.inflection_of(word)),
            false => lexicon.entry(word),
        };
        // The neighbours of a number are other numbers.
        let is_number = word.bytes().all(|byte| byte.is_ascii_digit());
        let neighbours: Vec<Entry> = self.neighbour_tables().filter(|_| !is_number).filter_map(look_up).collect();
        let entries: Vec<Entry> = self.dictionaries().filter_map(look_up).collect();
        let rank = neighbours.iter().filter(|entry| entry.changes == 0).map(|entry| entry.rank).min();
        let spelt = text::ascii(word);
        let idf = self.idf(&spelt);
        let known = Known {
            word,
            spelt: &spelt,
            sound: Sound::of(spelt.as_bytes()),
            commonness: rank.map_or(0.0, commonness),
            in_dictionary: entries.iter().any(|entry| entry.changes == 0),
            in_index: idf.map_or(0.0, |idf| (1.7 - idf / 10.0).clamp(0.1, 1.0)),
        };

        let mut slot = self.builder();
        known.propose_itself(&mut slot, &entries);
        entries.iter().for_each(|&entry| known.propose_dictionary(&mut slot, entry));
        if let Some(given) = given {
            known.propose_neighbours(&mut slot, given.iter().map(|(word, score)| (&**word, *score as f32)), 0);
        } else {
            neighbours
                .iter()
                .for_each(|entry| known.propose_neighbours(&mut slot, entry.translations(), entry.changes));
        }
        if rank.is_none() && given.is_none() && self.sources.has(Source::Vectors) {
            // As unsure as the neighbours of a form that is one letter off.
            let guesses =
                self.packs.iter().filter_map(|pack| pack.subwords.as_ref()).map(|subwords| subwords.neighbours(word));
            guesses.for_each(|guess| known.propose_neighbours(&mut slot, guess.into_iter(), 1));
        }
        if self.sources.has(Source::Spelling) && !word.contains(text::scripts::han::is_han) {
            let may_be_mistyped = !known.in_dictionary && idf.is_none_or(|idf| idf > RARE_IDF);
            self.propose_spellings(&mut slot, &known, may_be_mistyped);
            self.propose_other_lengths(&mut slot, &known);
        }
        if self.sources.has(Source::Words) {
            propose_numbers(&mut slot, word);
            for (mut title, features) in
                idf.into_iter().flat_map(|_| self.synonyms(&spelt)).filter(|(title, _)| title.len() == 1)
            {
                slot.propose(title.remove(0), features);
            }
        }
        if is_function_word(word, known.commonness) {
            for (rank, &english) in self.index.analyser.stop_words.iter().take(FUNCTION_WORDS).enumerate() {
                slot.propose(
                    english.to_owned(),
                    SmallVec::from([(Feature::Function, 1.0), (Feature::FunctionRank, (rank as f32).ln_1p())]),
                );
            }
        }
        Slot { is_translated: rank.is_some() || known.in_dictionary, ..slot.finish(word, known.commonness) }
    }

    fn propose_spellings(&self, slot: &mut SlotBuilder, known: &Known, typos: bool) {
        let breadth = SearchBreadth { words: 28, nearby: 56, typos };
        let length = known.sound.len() as f32;
        let is_latin = text::is_latin(known.word);
        let mut spellings: Vec<(f32, &str, Features)> = Vec::new();
        for similar in self.index.similar_words(known.spelt, &known.sound, breadth) {
            let distance = known.sound.distance(&similar.sound);
            if similar.text == known.spelt || distance > 0.8 + 0.2 * length {
                continue;
            }
            let edits = || text::edit_distance(known.spelt, similar.text) as f32;
            let features: Features = SmallVec::from([
                (Feature::Spelling, 1.0),
                (Feature::SpellingDistance, distance),
                (
                    if is_latin { Feature::SpellingShare } else { Feature::SpellingShareOtherScript },
                    5.0 * distance / length.max(1.0),
                ),
                if is_latin { (Feature::SpellingEdits, edits().ln()) } else { (Feature::SpellingOtherScript, 1.0) },
                (Feature::SpellingPrior, similar.prior / 10.0),
                (Feature::SpellingInIndex, known.in_index),
                (Feature::SpellingInDictionary, flag(known.in_dictionary)),
                (Feature::SpellingCommon, known.commonness),
            ]);
            // A famous word is the likelier, but a rare one tells more if a name has it.
            let merit =
                self.weights.score(&features) - self.weights.score(&[(Feature::SpellingPrior, similar.prior / 20.0)]);
            spellings.push((merit, similar.text, features));
        }
        spellings.sort_by(|a, b| b.0.total_cmp(&a.0));
        spellings
            .into_iter()
            .take(KEPT_SPELLINGS[usize::from(known.in_index < 0.4 || !is_latin)])
            .for_each(|(_, text, features)| slot.propose(text.to_owned(), features));
    }

    /// Languages end a name differently, and people shorten theirs: Maximin is Maximinus, and Peter is Pete.
    fn propose_other_lengths(&self, slot: &mut SlotBuilder, known: &Known) {
        let word = known.spelt;
        if word.len() < MIN_ROOT_LETTERS || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
            return;
        }
        let longer = self.index.completions(word, KEPT_COMPLETIONS);
        let shorter = (MIN_ROOT_LETTERS..word.len()).rev().take(3).map(|length| word[..length].to_owned());
        for stem in longer.into_iter().chain(shorter) {
            let features = SmallVec::from([
                (Feature::Root, 1.0),
                (Feature::RootChange, 5.0 * stem.len().abs_diff(word.len()) as f32 / stem.len().max(word.len()) as f32),
                (Feature::RootInIndex, known.in_index),
            ]);
            slot.propose_stemmed(stem.clone(), stem, features);
        }
    }
}

impl Known<'_> {
    fn likeness(&self, english: &str) -> f32 {
        self.sound.likeness(&Sound::of(english.as_bytes()))
    }

    fn propose_itself(&self, slot: &mut SlotBuilder, entries: &[Entry]) {
        let keeps_its_form = entries.iter().any(|entry| entry.translations().any(|(english, _)| english == self.word));
        let features = SmallVec::from([
            (Feature::Itself, 1.0),
            (Feature::ItselfCommon, self.commonness),
            (Feature::ItselfTranslated, flag(self.in_dictionary && !keeps_its_form)),
            (Feature::ItselfOtherScript, flag(!text::is_latin(self.word))),
        ]);
        slot.propose(self.spelt.to_owned(), features);
    }

    fn propose_dictionary(&self, slot: &mut SlotBuilder, entry: Entry) {
        let choices = (entry.translations().len() as f32).ln();
        for english in entry.translations().filter_map(|(english, _)| single_word(english)) {
            // Dictionaries list many a word as its own translation, which says little that `Itself` does not.
            let is_copy = english == self.word;
            let features = SmallVec::from([
                (Feature::Dictionary, 1.0),
                (Feature::DictionaryChoices, choices),
                if is_copy {
                    (Feature::DictionaryCopy, 1.0)
                } else {
                    (Feature::DictionaryAlike, self.likeness(&english))
                },
                (Feature::DictionaryInflected, (entry.changes as f32).sqrt()),
                (Feature::InflectedInIndex, flag(entry.changes > 0) * self.in_index),
            ]);
            slot.propose(english, features);
        }
    }

    fn propose_neighbours<'a>(
        &self,
        slot: &mut SlotBuilder,
        neighbours: impl Iterator<Item = (&'a str, f32)>,
        changes: u32,
    ) {
        let (kept, suppressed) = nms::suppress(
            slot.index.analyser,
            neighbours.filter_map(|(english, score)| Some((single_word(english)?, score))),
        );
        slot.suppressed.extend(suppressed.into_iter().map(|neighbour| neighbour.word));
        let best = kept.first().map_or(0.0, |best| best.value);
        for (rank, neighbour) in kept.into_iter().take(KEPT_NEIGHBOURS).enumerate() {
            let is_copy = neighbour.word == self.word;
            let features = SmallVec::from([
                (Feature::Neighbour, 1.0),
                // A user's own scores may be on any scale.
                (Feature::NeighbourScore, 5.0 * neighbour.value.clamp(-1.0, 1.0)),
                (Feature::NeighbourGap, 5.0 * (best - neighbour.value).min(1.0)),
                (Feature::NeighbourRank, (rank as f32).ln_1p()),
                (Feature::NeighbourAlike, if is_copy { 0.0 } else { self.likeness(&neighbour.word) }),
                (Feature::NeighbourCommon, self.commonness),
                (Feature::NeighbourInDictionary, flag(self.in_dictionary)),
                (Feature::NeighbourInflected, (changes as f32).sqrt()),
                (if changes > 0 { Feature::InflectedInIndex } else { Feature::NeighbourInIndex }, self.in_index),
            ]);
            slot.propose_stemmed(neighbour.word, neighbour.stem, features);
        }
    }
}

/// If the word or its best translation is a number, proposes the other ways to write it.
fn propose_numbers(slot: &mut SlotBuilder, word: &str) {
    let number = text::numeral(word).or_else(|| text::number_word(slot.best_translation()?));
    for form in number.into_iter().flat_map(text::number_forms).filter(|form| form != word) {
        slot.propose(
            form,
            SmallVec::from([(Feature::Number, 1.0), (Feature::NumberLetter, flag(matches!(word, "i" | "v" | "x")))]),
        );
    }
}

/// A translation as the index spells it, without the punctuation that vector files leave on words.
fn single_word(english: &str) -> Option<String> {
    if english.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Some(english.to_owned());
    }
    match &text::words(&text::normalise(english))[..] {
        [word] => Some(text::ascii(&word.text).into_owned()),
        _ => None,
    }
}

//! The token aligner: it matches the tokens of a mention with those of a name, and describes what is left on each side.

use smallvec::SmallVec;

use super::{Feature, Features};
use crate::candidates::Query;
use crate::math::flag;
use crate::text::{self, AnalyzedName, Frequencies, Language, Role, Sound, Token};

/// Two words that are less similar than this, by letters and by sounds, are not spellings of one word.
const MIN_SIMILARITY: f32 = 0.62;
/// Two spellings of one common word sound no more different than this, which is about two vowels.
const MAX_SPELLING_DISTANCE: f32 = 0.65;
const MAX_UNIT_LETTERS: usize = 3;
const MAX_JOINED_WORDS: u32 = 3;

/// A token with its text and its index in the name.
#[derive(Clone, Copy)]
struct Word<'a> {
    index: usize,
    text: &'a str,
    token: &'a Token,
}

impl Word<'_> {
    fn is_number(self) -> bool {
        self.token.role == Role::Number
    }

    /// In the language that has it most often.
    fn frequency(self) -> f32 {
        Frequencies::of(self.text).get(None)
    }

    /// Whether both are common in `language`, and end or sound differently, as Paula and Paul do, but not Jon and John.
    fn differs_from(self, other: Self, language: Language) -> bool {
        let [first, second] = [self, other].map(|word| Sound::of(word.text.trim_end_matches('h').as_bytes()));
        [self, other].iter().all(|word| Frequencies::of(word.text).get(Some(language)) > 0.0)
            && !text::swapped(self.text).any(|swapped| swapped == text::KeyHash::of(other.text))
            && (!first.ends_like(&second) || first.distance(&second) > MAX_SPELLING_DISTANCE)
    }

    /// As "f" does "fyodor", "univ" does "university", and "st" does "saint".
    fn abbreviates(self, long: Self) -> bool {
        let (short, mut rest) = (self.text.as_bytes(), long.text.bytes());
        let is_contraction = short.len() <= 4 && short.last() == long.text.as_bytes().last();
        short.first() == long.text.as_bytes().first()
            && (short.len() == 1 || short.len() + 2 < long.text.len())
            && short.len() < long.text.len()
            && [self, long].iter().all(|word| !word.token.is_fragment && !word.is_number())
            && self.token.role != Role::StopWord
            && ((short.len() <= 5 && long.text.starts_with(self.text))
                || (is_contraction && short.iter().all(|&letter| rest.any(|other| other == letter))))
    }
}

type Words<'a> = SmallVec<Word<'a>, 8>;

#[derive(Default)]
pub struct Alignment {
    /// For the mention and for the name, a bit for each matched token.
    pub matched: [u32; 2],
    /// The indices of a token of the mention and of the name's that it matches.
    pairs: SmallVec<(usize, usize), 8>,
    /// A feature that occurs several times takes its highest value.
    maxima: SmallVec<(Feature, f32), 40>,
    /// Counts of words, in halves.
    inflected: f32,
    translated: f32,
    abbreviated: f32,
    respelled: f32,
    distance: f32,
}

impl Alignment {
    /// The surest kinds of match come first, and each token is matched once. `mention` is the `query`'s name, or a base
    /// form of it. `language` is the home's.
    pub fn new(query: &Query, mention: &AnalyzedName, name: &AnalyzedName, language: Language) -> Self {
        let sides = [mention, name].map(|name| {
            name.tokens
                .iter()
                .enumerate()
                .map(|(index, token)| Word { index, text: name.text_of(token), token })
                .collect::<Words>()
        });
        let mut alignment = Self::default();
        alignment.pair(&sides, |a, b, _| a.text == b.text || (a.is_number() && a.token.number == b.token.number));
        (0..2).for_each(|side| alignment.join(&sides, side));
        alignment.inflected = alignment.pair(&sides, |a, b, _| a.token.stem.is_some() && a.token.stem == b.token.stem);
        alignment.translate(&sides, &query.meanings);
        let nicknames = alignment.pair(&sides, |a, b, _| sides[0].len() > 1 && text::are_nicknames(a.text, b.text));
        alignment.maxima.push((Feature::Nickname, nicknames));
        alignment.abbreviated += alignment.pair(&sides, |a, b, alignment| {
            let is_match = a.abbreviates(b) || b.abbreviates(a);
            // A short word that is a name of its own, as Wei is beside Weiming, is seldom an abbreviation.
            let short = if a.text.len() < b.text.len() { a } else { b };
            alignment.maxima.extend(
                (is_match && short.text.len() > 2).then(|| (Feature::ShortWordFrequency, 3.0 * short.frequency())),
            );
            alignment.maxima.extend(
                (is_match && b.text.len() > 2 && b.text.len() < a.text.len()).then_some((Feature::ExtendedWord, 1.0)),
            );
            is_match
        });
        // A lone word, or a foreign one, may be another language's form of the name, as Roma is of Rome.
        let [own_count, count] = sides
            .each_ref()
            .map(|words| words.iter().filter(|word| word.text.len() > 1 && !word.token.in_qualifier).count());
        let is_comparable = query.language.is_none_or(|own| own == language) && count > 1 && own_count == count;
        let comparable_in = (is_comparable && text::is_latin(&query.name.normalized)).then_some(language);
        alignment.respelled = alignment.pair(&sides, |a, b, alignment| alignment.respell(a, b, comparable_in));
        alignment.describe(&sides);
        alignment
    }

    /// The sum of both sides' unmatched shares, from 0 to 2.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    pub fn add_features(&self, features: &mut Features) {
        use Feature::*;
        self.maxima.iter().for_each(|&(feature, value)| features[feature] = features[feature].max(value));
        features.extend([
            (InflectedWords, self.inflected),
            (TranslatedWords, self.translated),
            (AbbreviatedWords, self.abbreviated),
            (RespeltWords, self.respelled),
            (ReorderedWords, flag(!self.pairs.is_sorted_by_key(|pair| pair.1))),
            (ConflictingWords, features[ExtraRarity].min(features[MissedRarity])),
            (ConflictingLetters, features[ExtraLetter] * flag(features[MissedWords] + features[MissedQualifier] > 0.0)),
            (ConflictingNumbers, features[ExtraNumber] * features[MissedNumber]),
            (
                ConflictingQualifiers,
                flag(features[ExtraWords] + features[ExtraQualifier] > 0.0) * features[MissedQualifier],
            ),
        ]);
    }

    fn unmatched<'s, 'a>(
        &self,
        sides: &'s [Words<'a>; 2],
        side: usize,
    ) -> impl Iterator<Item = Word<'a>> + Clone + use<'s, 'a> {
        let matched = self.matched[side];
        sides[side].iter().copied().filter(move |word| matched >> word.index & 1 == 0)
    }

    fn add_pair(&mut self, own: Word, other: Word) {
        self.matched = [self.matched[0] | 1 << own.index, self.matched[1] | 1 << other.index];
        self.pairs.extend((!other.token.is_minor()).then_some((own.index, other.index)));
    }

    /// Returns half the number of new pairs.
    fn pair(&mut self, sides: &[Words; 2], matches: impl Fn(Word, Word, &mut Self) -> bool) -> f32 {
        let before = self.matched[0].count_ones();
        for own in self.unmatched(sides, 0) {
            self.unmatched(sides, 1)
                .find(|&other| matches(own, other, self))
                .inspect(|&other| self.add_pair(own, other));
        }
        (self.matched[0].count_ones() - before) as f32 / 2.0
    }

    /// Matches a token of one `side` with several of the other: with their concatenation, or with their initials.
    fn join(&mut self, sides: &[Words; 2], side: usize) {
        for word in self.unmatched(sides, side).filter(|word| word.text.len() > if word.is_number() { 3 } else { 1 }) {
            let others = self.unmatched(sides, 1 - side);
            let match_run = |start: usize, by_initials: bool| {
                let (mut rest, mut bits) = (word.text, 0_u32);
                for other in others.clone().skip_while(|other| other.index < start) {
                    match rest.strip_prefix(if by_initials { other.text.get(..1)? } else { other.text }) {
                        // A number is split only at its thousands.
                        Some(shorter) if word.is_number() && (by_initials || shorter.len() % 3 != 0) => return None,
                        Some(shorter) => (rest, bits) = (shorter, bits | 1 << other.index),
                        None if by_initials && other.token.is_minor() && bits != 0 => {}
                        None => break,
                    }
                }
                let is_valid = if by_initials { !word.token.is_minor() } else { bits.count_ones() <= MAX_JOINED_WORDS };
                (rest.is_empty() && is_valid).then_some((bits, by_initials))
            };
            let mut starts =
                others.clone().filter(|other| other.text.as_bytes().first() == word.text.as_bytes().first());
            if let Some((bits, by_initials)) =
                starts.find_map(|start| match_run(start.index, false).or_else(|| match_run(start.index, true)))
            {
                self.matched[side] |= 1 << word.index;
                self.matched[1 - side] |= bits;
                self.abbreviated += flag(by_initials) * bits.count_ones().min(3) as f32 / 2.0;
            }
        }
    }

    /// A compound of the mention may match several tokens of the name.
    fn translate(&mut self, sides: &[Words; 2], meanings: &[Vec<(u32, f32)>]) {
        let untranslated = self.unmatched(sides, 0);
        for other in self.unmatched(sides, 1) {
            let find_share = |own: Word| {
                Some(meanings.get(own.token.word_index)?.iter().find(|each| Some(each.0) == other.token.stem)?.1)
            };
            let shares = untranslated.clone().filter_map(|own| Some((own, find_share(own)?)));
            if let Some((own, share)) = shares.clone().max_by(|a, b| a.1.total_cmp(&b.1)) {
                self.add_pair(own, other);
                // Words that the lattice has joined share their meaning.
                shares.filter(|each| each.1 == share).for_each(|each| self.matched[0] |= 1 << each.0.index);
                self.translated += flag(!other.token.is_minor()) / 2.0;
                self.maxima.push((Feature::TranslationDoubt, flag(!other.token.is_minor()) * -share.ln() / 3.0));
            }
        }
    }

    /// Whether two tokens are spellings of one word. Both names are in the language `comparable_in`, if that is set.
    fn respell(&mut self, own: Word, other: Word, comparable_in: Option<Language>) -> bool {
        use Feature::*;
        let (short, long) = (own.text.len().min(other.text.len()), own.text.len().max(other.text.len()));
        let may_match =
            short >= 3 && own.text.is_ascii() && 2 * short >= long && !own.is_number() && !other.is_number();
        let Some(by_letters) =
            may_match.then(|| text::edit_similarity(own.text, other.text)).filter(|&value| value >= 0.4)
        else {
            return false;
        };
        let by_sounds = Sound::of(own.text.as_bytes()).likeness(&Sound::of(other.text.as_bytes()));
        if by_letters.midpoint(by_sounds) < MIN_SIMILARITY {
            return false;
        }
        let (frequency, is_main) = (own.frequency(), !own.token.in_qualifier && !other.token.in_qualifier);
        self.maxima.extend([
            (RespeltEnding, flag(own.text.as_bytes().last() != other.text.as_bytes().last())),
            (RespeltEdits, ((1.0 - by_letters) * long as f32).ln_1p()),
            (RespeltLetters, 3.0 * (1.0 - by_letters)),
            (RespeltSounds, 3.0 * (1.0 - by_sounds)),
            (RespeltInHome, flag(own.token.stem.is_some()) * (1.5 - own.token.rarity)),
            (RespeltFrequency, 2.0 * frequency),
            (RespeltBothWords, if frequency > 0.0 { 3.0 * frequency.min(other.frequency()) } else { 0.0 }),
            (
                OtherWord,
                flag(
                    is_main
                        && frequency > 0.0
                        && comparable_in.is_some_and(|language| own.differs_from(other, language)),
                ),
            ),
        ]);
        true
    }

    fn describe(&mut self, sides: &[Words; 2]) {
        use Feature::*;
        #[rustfmt::skip]
        const UNMATCHED: [[Feature; 9]; 2] = [
            [ExtraWords, ExtraShare, ExtraRarity, ExtraFrequency, ExtraFirstWord, ExtraNumber, ExtraLetter, ExtraQualifier, ExtraMinorWords],
            [MissedWords, MissedShare, MissedRarity, MissedFrequency, MissedFirstWord, MissedNumber, MissedLetter, MissedQualifier, MissedMinorWords],
        ];
        let (is_main, rarity) = (|word: &Word| word.token.is_main(), |word: Word| word.token.rarity);
        for (side, names) in UNMATCHED.into_iter().enumerate() {
            let (left, total) =
                (self.unmatched(sides, side), sides[side].iter().copied().filter(is_main).map(rarity).sum::<f32>());
            let (main, Some(first)) = (left.clone().filter(is_main), left.clone().next()) else { continue };
            let words = main.clone().filter(|word| !word.is_number());
            let values = [
                (main.clone().count() as f32).ln_1p(),
                main.clone().map(rarity).sum::<f32>() / total.max(0.01),
                main.map(rarity).fold(0.0, f32::max),
                words
                    .clone()
                    .max_by(|&a, &b| rarity(a).total_cmp(&rarity(b)))
                    .map_or(0.0, |word| 1.0 - word.frequency()),
                flag(first.index == 0 && !first.token.is_minor()),
                flag(left.clone().any(Word::is_number)),
                flag(words.clone().any(|word| word.text.len() == 1)),
                flag(left.clone().any(|word| word.token.in_qualifier && !word.token.is_minor())),
                left.filter(|word| word.token.is_minor()).count().min(2) as f32 / 2.0,
            ];
            self.distance += values[1];
            self.maxima.extend(names.into_iter().zip(values));
        }
        let matched =
            sides[1].iter().copied().filter(|word| self.matched[1] >> word.index & 1 == 1 && !word.token.is_minor());
        let unknown = self
            .unmatched(sides, 0)
            .filter(|word| is_main(word) && word.token.stem.is_none() && !word.token.is_fragment);
        // A short word right after a number may be a unit, as in "200 mg".
        let find_unit = |side: usize| {
            let is_unit = |word: &Word| {
                word.text.len() <= MAX_UNIT_LETTERS && word.text.is_ascii() && word.token.role == Role::Core
            };
            self.unmatched(sides, side)
                .find(|word| is_unit(word) && sides[side][..word.index].last().is_some_and(|before| before.is_number()))
        };
        let has_other_unit = find_unit(0)
            .zip(find_unit(1))
            .is_some_and(|(a, b)| !a.text.starts_with(b.text) && !b.text.starts_with(a.text));
        let values = [
            (OtherUnit, flag(has_other_unit)),
            (MatchedRarity, matched.clone().map(rarity).sum::<f32>().ln_1p()),
            (RarestMatch, matched.map(rarity).fold(0.0, f32::max)),
            (UnknownWords, unknown.count().min(2) as f32 / 2.0),
        ];
        self.maxima.extend(values);
        self.pairs.sort_unstable();
    }
}

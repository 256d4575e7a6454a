//! The features that tell whether a span is a name.

use std::ops::Range;

use enum_map::{Enum, EnumMap};
use serde::{Deserialize, Serialize};

use super::kinds::{EntityKinds, usual_case};
use super::propose::{FUNCTION_WORD, Proposal, Sentence, overlap};
use super::uses::{TextUses, WordUses};
use crate::annotate::known_names::{Change, KnownName};
use crate::annotate::ner::{NerModel, Word};
use crate::candidates::Retriever;
use crate::kb::Origin;
use crate::math::flag;
use crate::math::network::Effect;
use crate::math::network::Named;
use crate::text::scripts::{self, han, hangul, kana};
use crate::text::{self, Frequencies, Language};

/// English gives these capitals, but they are no entities of a text.
const CALENDAR: &str = "monday tuesday wednesday thursday friday saturday sunday \
    january february march april may june july august september october november december";
/// Proposals this far apart in their order do not overlap, but for the longest.
const NEAR_PROPOSALS: usize = 40;
const MAX_WORD_TOKENS: usize = 4;

pub type Features = EnumMap<Feature, f32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    // Its length and its signs.
    Words,
    OneWord,
    Letters,
    OneLetter,
    Numeric,
    EndsInNumber,
    Tag,
    Comma,
    InnerSigns,
    Quoted,
    // Its letter case, and that of the words beside it.
    FirstCapital,
    LastCapital,
    CapitalShare,
    AllCapitals,
    /// Some of its words are in capitals, and some are not.
    MixedCapitals,
    StartsSentence,
    CapitalBefore,
    CapitalAfter,
    /// The text has it elsewhere with a capital that no sentence's start explains, or in lower case.
    CapitalElsewhere,
    SmallElsewhere,
    /// The highest probability that the tagger gives its last word elsewhere in the text, and whether that ends a person's name.
    TaggedElsewhere,
    SurnameElsewhere,
    /// It is only that surname; and how often the text has its last word, discounted for a frequent one.
    LoneSurname,
    Repeats,
    // How ordinary its words are: the rarest, the first, the last, and all as one word.
    Frequency,
    /// Whether the table of frequencies has the language.
    HasFrequencies,
    FirstFrequency,
    LastFrequency,
    WholeFrequency,
    InnerFrequency,
    FrequencyBefore,
    FrequencyAfter,
    /// How much more frequent its rarest word is in the text's language than in English, as a name is not.
    OwnFrequency,
    /// How often English gives a capital to its first word, to its last, and to the last word of its entity's label.
    FirstUsualCase,
    LastUsualCase,
    LabelUsualCase,
    Date,
    /// Without spaces: the frequency of a word that goes across its start or end, and a change of script at them.
    CutsWordAtStart,
    CutsWordAtEnd,
    SameScriptBefore,
    SameScriptAfter,
    Katakana,
    Hiragana,
    // The home's name with its letters: see `NameFacts`.
    Known,
    InLanguage,
    InMainLanguage,
    OnlyAnchor,
    Redirect,
    SpacedOtherwise,
    Affix,
    Compound,
    Ending,
    Namesakes,
    Popularity,
    Languages,
    Person,
    Place,
    Organisation,
    Work,
    /// The entity's labels in other languages resemble its own, as those of a concept do not; it has a qualifier.
    LabelCognates,
    LabelQualified,
    /// The name has capitals that the text lacks, or the other way round.
    LacksCapitals,
    AddsCapitals,
    /// A name has its main words in another order, or translations of them.
    Phrase,
    TranslatedPhrase,
    PhrasePopularity,
    /// It is only a name with a noun beside it.
    Joined,
    // Other names of the home: one around it, one that overlaps it, and those in it.
    InsideName,
    InsidePopularity,
    CrossesName,
    HasNames,
    StartsWithPerson,
    EndsWithPerson,
    // The recogniser.
    Recogniser,
    Recognised,
    Begins,
    GoesOn,
    InNameBefore,
    GoesOnAfter,
    InName,
    // The sentence and the home.
    NoCapitals,
    /// The share of its frequent words that have capitals, as in a heading.
    Shouted,
    CapitalNouns,
    Caseless,
    Unspaced,
    Han,
    Hangul,
    Native,
    HomeSize,
    HomeHasLanguage,
}

impl Named for Feature {
    fn effect(self) -> Effect {
        use Feature::*;
        match self {
            TaggedElsewhere | LoneSurname | Known | InLanguage | Person | Place | Organisation | Recognised
            | Begins | GoesOn | CapitalElsewhere | Quoted => Effect::Raises,
            Date | InsideName | CutsWordAtStart | CutsWordAtEnd | GoesOnAfter | SpacedOtherwise => Effect::Lowers,
            _ => Effect::Free,
        }
    }
}

pub struct Describer<'a> {
    pub retriever: &'a Retriever,
    pub kinds: &'a EntityKinds,
    /// For the usual letter case of English words.
    pub built_in: &'a NerModel,
    pub uses: &'a TextUses<'a>,
    pub sentence: &'a Sentence<'a>,
}

impl Describer<'_> {
    pub fn describe(&self, proposals: &[Proposal]) -> Vec<Features> {
        let shared = self.of_sentence();
        let describe = |(number, proposal): (usize, &Proposal)| {
            let mut features = Features::default();
            features.extend(shared);
            self.add_words(proposal, &mut features);
            self.add_name(proposal, &mut features);
            let near = &proposals[number.saturating_sub(NEAR_PROPOSALS)..proposals.len().min(number + NEAR_PROPOSALS)];
            self.add_other_names(proposal, near, &mut features);
            self.add_recogniser(&proposal.tokens, &mut features);
            if self.sentence.token(proposal.tokens.start).starts_with(scripts::is_unspaced) {
                self.add_boundaries(&proposal.tokens, &mut features);
            }
            features
        };
        proposals.iter().enumerate().map(describe).collect()
    }

    fn of_sentence(&self) -> [(Feature, f32); 8] {
        use Feature::*;
        let (sentence, language) = (self.sentence, self.sentence.language);
        let words = (0..sentence.tokens.len()).map(|place| sentence.word(place)).filter(|word| word.capitals > 0);
        let frequent = words.clone().skip(1).filter(|word| word.known.frequency > 0.55);
        let labels = language.and_then(|language| self.retriever.index.summary.label_languages.get(&language));
        [
            (NoCapitals, flag(!words.skip(1).any(Word::is_capitalised))),
            (
                Shouted,
                frequent.clone().filter(|word| word.is_capitalised()).count() as f32 / (frequent.count() + 1) as f32,
            ),
            (CapitalNouns, flag(language.is_some_and(Language::capitalises_nouns))),
            (Native, flag(language == Some(self.retriever.index.language()))),
            (HomeSize, (self.retriever.index.summary.entities().clamp(5000, 6_000_000) as f32).ln() / 5.0),
            (HomeHasLanguage, flag(labels.is_some_and(|&count| 500 * count > self.retriever.index.summary.entities()))),
            (HasFrequencies, flag(language.is_some_and(Frequencies::has_list))),
            (Recogniser, flag(sentence.tagging.is_some())),
        ]
    }

    fn add_words(&self, Proposal { tokens, bytes, .. }: &Proposal, features: &mut Features) {
        use Feature::*;
        let (sentence, written) = (self.sentence, &self.sentence.text[bytes.clone()]);
        let all = tokens.clone().map(|place| sentence.word(place));
        let words = all.clone().filter(|word| word.known.is_word());
        let (first, last) = (sentence.word(tokens.start), sentence.word(tokens.end - 1));
        let beside = |place: usize| sentence.reading.words.get(place).map(|each| &each.word);
        let (before, after) = (beside(tokens.start.wrapping_sub(1)), beside(tokens.end));
        let starts_sentence = |place: usize| {
            sentence.token(place.wrapping_sub(1)) == ":"
                || (0..place).rev().all(|at| !sentence.word(at).known.is_word())
        };
        let is_unspaced = written.contains(scripts::is_unspaced);
        let (count, letters) = (words.clone().count(), written.matches(text::is_alphanumeric).count());
        let is_part = written.len() != sentence.tokens[tokens.end - 1].end - sentence.tokens[tokens.start].start;
        let whole = match is_unspaced || is_part {
            true => Frequencies::in_language(&text::normalise(written), sentence.language),
            false => flag(count == 1) * first.known.frequency,
        };
        let rarest = words.clone().min_by(|a, b| a.known.frequency.total_cmp(&b.known.frequency)).unwrap_or(first);
        let in_english =
            |word: &Word| usual_case(self.built_in, word.known.translations.first().unwrap_or(&word.known.normalised));
        let is_date = |word: &Word| {
            word.known.translations.iter().take(1).chain([&word.known.normalised]).any(|each| is_in_calendar(each))
        };
        let cased = words.clone().filter(|word| word.capitals > 0);
        let shouted = cased.clone().filter(|word| word.capitals == 3).count();
        let WordUses { is_small, is_capital, surname, tagged, count: use_count } =
            self.uses.get(last.known.readings.list_base_keys().chain(is_unspaced.then_some(written)));
        let own_tag = sentence.marginals.get(tokens.end - 1).map_or(0.0, |own| own[0] + own[1]);
        let inner = all.clone().skip(1).take(tokens.len().saturating_sub(2));
        features.extend([
            (Words, flag(!is_unspaced) * (count.clamp(1, 8) as f32).ln()),
            (OneWord, flag(count == 1)),
            (Letters, (letters.clamp(1, 40) as f32).ln()),
            (OneLetter, flag(letters == 1)),
            (Numeric, flag(written.starts_with(char::is_numeric))),
            (EndsInNumber, flag(written.ends_with(char::is_numeric))),
            // Corpora mark no tags, but one of several words is a name as often as those words are.
            (
                Tag,
                flag(written.starts_with('@') || (written.starts_with('#') && !text::spelt_out(written).contains(' '))),
            ),
            (Comma, flag(written.contains([',', '、', '，', ';', '(', ')', '"', '/']))),
            (InnerSigns, flag(count < tokens.len())),
            (Quoted, flag(sentence.is_quoted(tokens))),
            (FirstCapital, flag(written.trim_start_matches(['#', '@']).starts_with(char::is_uppercase))),
            (LastCapital, flag(last.is_capitalised())),
            (
                CapitalShare,
                cased.clone().filter(|word| word.is_capitalised()).count() as f32 / cased.clone().count().max(1) as f32,
            ),
            (AllCapitals, flag(shouted > 0 && shouted == cased.clone().count())),
            (MixedCapitals, flag(shouted > 0 && shouted < cased.clone().count())),
            (StartsSentence, flag(starts_sentence(tokens.start))),
            (
                CapitalBefore,
                flag(before.is_some_and(Word::is_capitalised))
                    * if starts_sentence(tokens.start.saturating_sub(1)) { 0.5 } else { 1.0 },
            ),
            (CapitalAfter, flag(after.is_some_and(Word::is_capitalised))),
            (CapitalElsewhere, flag(is_capital)),
            (TaggedElsewhere, 2.0 * tagged[usize::from(own_tag + 0.01 >= tagged[0])]),
            (SurnameElsewhere, surname),
            (LoneSurname, 2.0 * surname * flag(count == 1 || is_unspaced)),
            (Repeats, (use_count.clamp(1, 6) as f32).ln() * (1.0 - last.known.frequency)),
            (SmallElsewhere, flag(is_small && last.is_capitalised())),
            (Frequency, 2.0 * rarest.known.frequency),
            (FirstFrequency, 2.0 * first.known.frequency),
            (LastFrequency, 2.0 * last.known.frequency),
            (WholeFrequency, 3.0 * whole),
            (
                InnerFrequency,
                flag(!is_unspaced && inner.clone().any(|word| word.known.frequency > FUNCTION_WORD + 0.15)),
            ),
            (FrequencyBefore, before.map_or(0.0, |word| 2.0 * word.known.frequency)),
            (FrequencyAfter, after.map_or(0.0, |word| 2.0 * word.known.frequency)),
            (
                OwnFrequency,
                2.0 * flag(rarest.capitals > 0)
                    * (rarest.known.frequency - rarest.known.frequencies.get(Some(Language::ENGLISH))),
            ),
            (FirstUsualCase, in_english(first)),
            (LastUsualCase, in_english(last)),
            (Date, flag(is_date(last) || (count == 2 && is_date(first) && written.ends_with(char::is_numeric)))),
            (Caseless, flag(cased.count() == 0 && written.contains(char::is_alphabetic))),
            (Unspaced, flag(is_unspaced)),
            (Han, flag(written.contains(han::is_han))),
            (Hangul, flag(written.contains(hangul::is_syllable))),
            (Katakana, flag(written.contains(kana::is_katakana))),
            (Hiragana, flag(written.ends_with(|c| kana::is_kana(c) && !kana::is_katakana(c)))),
        ]);
    }

    fn add_name(&self, Proposal { tokens, bytes, known, is_joined }: &Proposal, features: &mut Features) {
        use Feature::*;
        let index = &self.retriever.index;
        features[Joined] = flag(*is_joined);
        let phrase = self.sentence.reading.names.iter().find(|name| name.tokens == *tokens);
        features.extend(phrase.into_iter().flat_map(|phrase| {
            let popularity = self.retriever.index.record(phrase.name.entity).popularity.get() / 5.0;
            [(Phrase, 1.0), (TranslatedPhrase, flag(phrase.is_translated)), (PhrasePopularity, popularity)]
        }));
        let Some(entity) = known.map(|known| known.facts.entity).or(phrase.map(|phrase| phrase.name.entity)) else {
            return;
        };
        let (kind, record, written) =
            (self.kinds.get(entity, self.retriever), index.record(entity), &self.sentence.text[bytes.clone()]);
        features.extend([
            (LabelQualified, flag(record.has_qualifier())),
            (LabelUsualCase, kind.usual_case),
            (LabelCognates, kind.cognates),
            (Date, features[Date].max(flag(kind.is_date))),
        ]);
        let Some(KnownName { change, facts, .. }) = known else { return };
        let name = self.retriever.index.text_of(facts.number);
        let capitals = |text: &str| text.chars().skip(1).take_while(|&c| c != '(').filter(|c| c.is_uppercase()).count();
        features.extend([
            (Known, 1.0),
            (InLanguage, flag(facts.in_language)),
            (InMainLanguage, flag(facts.in_main_language)),
            (OnlyAnchor, flag(facts.origin > Origin::Redirect)),
            (Redirect, flag(facts.origin == Origin::Redirect)),
            (SpacedOtherwise, flag(facts.is_spaced_otherwise)),
            (Affix, flag(*change == Change::Affix)),
            (Compound, flag(*change == Change::Compound)),
            (Ending, flag(*change >= Change::Ending)),
            (Namesakes, (facts.namesakes as f32).ln() / 2.0),
            (Popularity, record.popularity.get() / 5.0),
            (Languages, f32::from(record.language_count).ln_1p() / 3.0),
            (LacksCapitals, flag(capitals(&name) > capitals(written))),
            (AddsCapitals, flag(capitals(&name) < capitals(written))),
        ]);
        let families = [("PER", Person), ("LOC", Place), ("ORG", Organisation), ("MISC", Work)];
        features.extend(families.map(|(family, feature)| (feature, flag(facts.family == Some(family)))));
    }

    fn add_other_names(&self, own: &Proposal, near: &[Proposal], features: &mut Features) {
        use Feature::*;
        let is_in = |inner: &Range<usize>, outer: &Range<usize>| outer.start <= inner.start && inner.end <= outer.end;
        for other in near.iter().filter(|other| other.bytes != own.bytes && overlap(&other.bytes, &own.bytes)) {
            let is_plain =
                |known: &&KnownName| !known.facts.is_spaced_otherwise && known.facts.origin <= Origin::Redirect;
            let Some(KnownName { facts, .. }) = other.known.filter(is_plain) else { continue };
            let popularity = self.retriever.index.record(facts.entity).popularity.get() / 5.0;
            // Many a title is a name with an article before it.
            let ends = [other.tokens.start, other.tokens.end - 1].map(|place| self.sentence.word(place));
            let strength = if ends.iter().any(|word| word.capitals == 1 && word.known.frequency > FUNCTION_WORD) {
                0.3
            } else {
                1.0
            };
            let mut raise = |feature: Feature, value: f32| features[feature] = features[feature].max(value);
            if is_in(&own.bytes, &other.bytes) {
                raise(InsideName, strength * if facts.in_language { 1.0 } else { 0.7 });
                raise(InsidePopularity, strength * popularity);
            } else if is_in(&other.bytes, &own.bytes) {
                let is_person = flag(facts.family == Some("PER") && other.tokens.len() > 1);
                raise(HasNames, flag(facts.family.is_some()) * popularity);
                raise(StartsWithPerson, is_person * flag(other.bytes.start == own.bytes.start));
                raise(EndsWithPerson, is_person * flag(other.bytes.end == own.bytes.end));
            } else {
                raise(CrossesName, strength * (0.5 + popularity / 2.0));
            }
        }
    }

    fn add_recogniser(&self, tokens: &Range<usize>, features: &mut Features) {
        use Feature::*;
        let Some(tagging) = self.sentence.tagging else { return };
        let at = |place: usize| self.sentence.marginals.get(place).copied().unwrap_or_default();
        let in_name = |place: usize| at(place).iter().sum::<f32>();
        // Small probabilities differ too.
        let spread = |probability: f32| 2.0 * probability.sqrt();
        features.extend([
            (Recognised, flag(tagging.entities.iter().any(|entity| entity.tokens == *tokens))),
            (Begins, spread(at(tokens.start)[0])),
            (GoesOn, spread(tokens.clone().skip(1).map(|place| at(place)[1]).fold(in_name(tokens.start), f32::min))),
            (InNameBefore, spread(at(tokens.start)[1])),
            (GoesOnAfter, spread(at(tokens.end)[1])),
            (InName, (tokens.clone().map(in_name).sum::<f32>() / tokens.len() as f32).max(1e-3).ln() / 3.0),
        ]);
    }

    fn add_boundaries(&self, tokens: &Range<usize>, features: &mut Features) {
        use Feature::*;
        let sentence = self.sentence;
        let across = |at: usize| {
            let is_katakana = |place: usize| sentence.token(place).starts_with(kana::is_katakana);
            let reach = if is_katakana(at.wrapping_sub(1)) == is_katakana(at) { MAX_WORD_TOKENS - 1 } else { 0 };
            let starts = at.saturating_sub(reach)..at;
            let spans = starts.flat_map(|start| {
                (at + 1..=sentence.tokens.len().min(start + MAX_WORD_TOKENS)).map(move |end| start..end)
            });
            let written =
                spans.map(|span| &sentence.text[sentence.tokens[span.start].start..sentence.tokens[span.end - 1].end]);
            written.map(|word| 3.0 * Frequencies::in_language(word, sentence.language)).fold(0.0, f32::max)
        };
        let script = |place: usize| {
            [han::is_han, kana::is_kana, scripts::is_unspaced]
                .iter()
                .position(|&is_of| sentence.token(place).starts_with(is_of))
        };
        let is_joined = |at: usize| {
            at > 0
                && sentence.tokens.get(at).is_some_and(|token| token.start == sentence.tokens[at - 1].end)
                && script(at - 1) == script(at)
        };
        features.extend([
            (CutsWordAtStart, across(tokens.start)),
            (CutsWordAtEnd, across(tokens.end)),
            (SameScriptBefore, flag(is_joined(tokens.start))),
            (SameScriptAfter, flag(is_joined(tokens.end))),
        ]);
    }
}

pub fn is_in_calendar(word: &str) -> bool {
    (word.ends_with(['y', 'r', 'h', 'l', 'e', 't']) && word.len() < 10)
        && CALENDAR.split(' ').any(|listed| listed == word)
}

/// Whether it has several words, also where no spaces show that.
pub fn is_phrase(features: &Features) -> bool {
    use Feature::*;
    features[OneWord] == 0.0
        && features[Letters] > if features[Han] > 0.0 { 1.0 } else { 1.7 }
        && features[WholeFrequency] < 0.6
}

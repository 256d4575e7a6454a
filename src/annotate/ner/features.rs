//! The features of the CRF, as hashes. Those of one word are made apart from its sentence, so that they can be kept.

use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::knowledge::{MAX_NAME_TOKENS, NameSpan, WordFacts};
use super::lexicon::{Casing, Lexicon};
use crate::annotate::known_names::KnownName;
use crate::index::{Entity, Index, family_of, head_noun, qualifier_head};
use crate::math::{Key, cluster, key, touch, word_key};
use crate::text::{self, Language};

/// A word has features for the tokens this far on each side of it.
pub const REACH: usize = 2;
pub const WINDOW: usize = 2 * REACH + 1;

/// A group of the recogniser's features that can be left out, to measure what it adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Group {
    /// Clusters of the language's word vectors
    VectorClusters,
    /// Clusters from the training text and unlabelled text
    TextClusters,
    /// Whether the letter case can be trusted, and a word's usual case
    Case,
    /// The names of the knowledge base, and what it says of them
    Knowledge,
}

/// What a sentence's letter case is worth.
#[derive(Clone, Copy, PartialEq)]
pub enum CaseReliability {
    Trusted,
    AllLower,
    /// Words that are usually in lower case have capitals.
    TitleCase,
}

/// A token, apart from its sentence.
pub struct Word {
    pub known: WordFacts,
    /// 0 for no letter, 1 for lower case, 2 for a capital first, 3 for all capitals, 4 for capitals inside.
    pub capitals: u8,
    pub usual: Option<Casing>,
    /// What stands for it in features of two words.
    identity: Option<Key>,
    coarse_cluster: u16,
}

impl Word {
    pub fn is_capitalised(&self) -> bool {
        self.capitals > 1
    }
}

pub fn case_reliability(words: &[&Word]) -> CaseReliability {
    let usually_lower = words.iter().skip(1).filter(|word| word.usual == Some(Casing::Lower));
    let shouted = usually_lower.clone().filter(|word| word.is_capitalised()).count();
    match words.iter().any(|word| word.is_capitalised()) {
        false => CaseReliability::AllLower,
        true if shouted > 1 && 2 * shouted > usually_lower.count() => CaseReliability::TitleCase,
        true => CaseReliability::Trusted,
    }
}

/// What [`about`] gives, by entity.
pub type EntityFeatureCache = Cache<u32, [Key; 3]>;

#[derive(Clone, Copy)]
pub struct Extractor<'a> {
    pub index: &'a Index,
    pub language: Option<Language>,
    pub lexicon: Option<&'a Lexicon>,
    /// For another language than that of the names, in which many a name is spelt the same.
    pub of_names: Option<&'a Lexicon>,
    pub without: &'a [Group],
    pub entity_cache: Option<&'a EntityFeatureCache>,
}

impl Extractor<'_> {
    fn has(&self, group: Group) -> bool {
        !self.without.contains(&group)
    }

    fn about(&self, entity: Entity) -> [Key; 3] {
        let Some(cache) = self.entity_cache else { return about(entity) };
        cache.get(&entity.id()).unwrap_or_else(|| {
            let found = about(entity);
            cache.insert(entity.id(), found);
            found
        })
    }

    /// Also hands `add` each feature that the token gives to a token of its window, in which it is at [`REACH`].
    /// One that `is_disguised` is taken for a word that training has not seen.
    pub fn word(&self, token: &str, known: WordFacts, is_masked: bool, mut add: impl FnMut(usize, Key)) -> Word {
        let mut within =
            |reach: usize, feature: Key| (REACH - reach..=REACH + reach).for_each(|at| add(at, key((feature, at))));
        let lower = text::normalise(token);
        let identity = (!is_masked).then(|| key((0_u8, &*lower)));
        identity.into_iter().for_each(|identity| within(REACH, identity));
        within(1, key((1_u8, shape(token))));
        let letters: SmallVec<usize, 24> = lower.char_indices().map(|(at, _)| at).collect();
        for length in (1..=if is_masked { 2 } else { 4 }).take_while(|&length| length < letters.len()) {
            within(0, key((2_u8, &lower[..letters[length]])));
            within(0, key((3_u8, &lower[letters[letters.len() - length]..])));
        }
        within(0, key((4_u8, letters.len().min(12))));
        let code = self.language.as_ref().map_or("", Language::as_str);
        within(0, key((5_u8, code)));
        // These carry over to languages that training has not seen.
        let frequency = (6.0 * known.frequency).ceil() as u8;
        within(1, key((30_u8, frequency, capitals_of(token), script(token))));
        let in_english = (6.0 * known.frequencies.get(Some(Language::ENGLISH))).ceil() as u8;
        within(0, key((34_u8, (15.0 * known.frequency) as u8, capitals_of(token))));
        within(0, key((35_u8, frequency, in_english, known.frequencies.all().count().min(6), capitals_of(token))));
        for trigram in letters.windows(4).skip(1).filter(|_| capitals_of(token) == 0) {
            within(0, key((36_u8, &lower[trigram[0]..trigram[3]])));
        }

        let parts: SmallVec<&str, 4> =
            known.normalised.split([' ', '-', '\'', '’']).filter(|part| !part.is_empty()).collect();
        for part in parts.iter().filter(|&&part| part != lower && !is_masked).take(4) {
            within(0, key((0_u8, *part)));
        }
        let capitals = capitals_of(token.trim_start_matches(['#', '@']));
        let (mut coarse_cluster, mut usual) = (u16::MAX, None);
        if let Some(lexicon) = self.lexicon {
            usual = lexicon.casing(&known.normalised);
            let spellings =
                [&*lower, lower.trim_start_matches(['#', '@'])].into_iter().chain(parts.iter().rev().copied());
            let tables = [(Group::VectorClusters, &lexicon.by_vectors), (Group::TextClusters, &lexicon.by_text)];
            for (table, (_, clusters)) in tables.into_iter().enumerate().filter(|(_, (group, _))| self.has(*group)) {
                let found = spellings.clone().find_map(|spelling| cluster::find(clusters, word_key(spelling)));
                within(
                    0,
                    key((6_u8, code, table, found.map_or(u32::MAX, |word| u32::from(word.rarity) / 2), capitals)),
                );
                for (size, &cluster) in found.iter().flat_map(|word| word.clusters.iter().enumerate()) {
                    within(if size == 1 { 2 } else { 1 }, key((7_u8, code, table, size, u32::from(cluster))));
                    coarse_cluster = if (table, size) == (0, 0) { cluster } else { coarse_cluster };
                }
            }
        }
        let last = parts.last().copied().unwrap_or_default();
        if let Some(lexicon) = self.of_names.filter(|_| self.has(Group::VectorClusters)) {
            let found = cluster::find(&lexicon.by_vectors, word_key(last));
            for (size, &cluster) in found.iter().flat_map(|word| word.clusters.iter().enumerate()) {
                within(usize::from(size == 1), key((8_u8, size, u32::from(cluster))));
            }
        }
        if let Some(lexicon) =
            self.of_names.or(self.lexicon).filter(|_| self.has(Group::Case) && self.has(Group::VectorClusters))
        {
            let share = lexicon.capitals(last).map_or(9, |share| (4.0 * share) as u8);
            within(1, key((9_u8, code, share, capitals)));
        }
        drop(parts);
        Word { known, capitals, usual, identity, coarse_cluster }
    }

    /// Hands `add` each token's features that depend on its sentence. `parts` are the parts of speech, if known.
    pub fn sentence(
        &self,
        words: &[&Word],
        parts: &[String],
        (names, known): (&[NameSpan], &[KnownName]),
        mut add: impl FnMut(usize, Key),
    ) {
        let case_reliability = if self.has(Group::Case) { case_reliability(words) as u8 } else { 0 };
        let code = key(self.language.as_ref().map_or("", Language::as_str));
        let near = |place: usize, offset: isize| words.get(place.wrapping_add_signed(offset));
        for (place, word) in words.iter().enumerate() {
            let [before, after] = [-1, 1].map(|offset| near(place, offset).map_or(9, |other| other.capitals));
            let follows_word = near(place, -1).is_some_and(|other| other.known.is_word());
            add(place, key((10_u8, code, case_reliability, before, word.capitals, after)));
            add(place, key((11_u8, code, case_reliability, word.capitals, u32::from(word.coarse_cluster))));
            if self.has(Group::Case) {
                add(
                    place,
                    key((
                        12_u8,
                        code,
                        case_reliability,
                        word.capitals,
                        word.usual.map_or(9, |usual| usual as u8),
                        u8::from(follows_word),
                    )),
                );
            }
            for (offset, other) in [-1_isize, 1].into_iter().map(|offset| (offset as u8, near(place, offset))) {
                let identity = other.map_or(Some(0), |other| other.identity);
                if let Some(identity) = identity {
                    add(place, key((14_u8, offset, identity, word.capitals)));
                    word.identity.into_iter().for_each(|own| add(place, key((13_u8, offset, identity, own))));
                }
            }
            for offset in (-1..=1).filter(|_| !parts.is_empty()) {
                add(
                    place,
                    key((15_u8, offset as u8, parts.get(place.wrapping_add_signed(offset)).map_or("", String::as_str))),
                );
            }
        }
        add_segmentation(words, &mut add);
        if self.has(Group::Knowledge) {
            self.add_known_names(words, known, &mut add);
        }
        let entities = names.iter().map(|found| self.index.entities.get(found.name.entity));
        touch(entities.map(|each| each.popularity().to_bits()));
        for found in names.iter().filter(|_| self.has(Group::Knowledge)) {
            let tokens = &found.tokens;
            let near = &names[names.partition_point(|other| other.tokens.start + MAX_NAME_TOKENS < tokens.end)..];
            let is_inside = near.iter().take_while(|other| other.tokens.start <= tokens.start).any(|other| {
                other.tokens != *tokens && other.tokens.start <= tokens.start && tokens.end <= other.tokens.end
            });
            let entity = self.index.entities.get(found.name.entity);
            let obscurity = (((self.index.summary.entities() as f32).ln() - entity.popularity()) / 2.0) as u8;
            let is_capitalised =
                u8::from([tokens.start, tokens.end - 1].iter().all(|&end| words[end].is_capitalised()));
            let about = if is_inside { [0; 3] } else { self.about(entity) };
            for place in tokens.clone() {
                let position = u8::from(place == tokens.start) | u8::from(place + 1 == tokens.end) << 1;
                let kind = key((position, u8::from(is_inside), u8::from(found.is_translated)));
                add(place, key((20_u8, kind, tokens.len().min(3), obscurity)));
                add(place, key((21_u8, kind, is_capitalised, case_reliability, obscurity / 2, code)));
                if !is_inside {
                    add(
                        place,
                        key((
                            22_u8,
                            position,
                            about[0],
                            is_capitalised,
                            words[place].usual.map_or(9, |usual| usual as u8),
                        )),
                    );
                    about
                        .iter()
                        .zip(23_u8..)
                        .filter(|(fact, _)| **fact != 0)
                        .for_each(|(fact, name)| add(place, key((name, fact, u8::from(position == 3)))));
                }
            }
        }
    }
}

impl Extractor<'_> {
    fn add_known_names(&self, words: &[&Word], known: &[KnownName], add: &mut impl FnMut(usize, Key)) {
        let is_plain = |found: &&KnownName| {
            !found.facts.is_spaced_otherwise && (found.facts.in_language || found.facts.in_main_language)
        };
        let mut reach = 0;
        for same in known.chunk_by(|a, b| a.tokens.start == b.tokens.start) {
            let longest =
                same.iter().filter(is_plain).max_by_key(|found| (found.tokens.end, std::cmp::Reverse(found.change)));
            let Some(KnownName { tokens, change, facts, .. }) = longest.filter(|found| found.tokens.end > reach) else {
                continue;
            };
            reach = tokens.end;
            let popularity = (self.index.entities.get(facts.entity).popularity() / 3.0).ceil() as u8;
            let frequency = tokens.clone().map(|place| (4.0 * words[place].known.frequency) as u8).min();
            for place in tokens.clone() {
                let position = u8::from(place == tokens.start) | u8::from(place + 1 == tokens.end) << 1;
                let capitals = words[place].capitals;
                add(place, key((31_u8, position, facts.family, capitals, tokens.len().min(4))));
                add(place, key((32_u8, position, facts.family, popularity, *change as u8)));
                add(place, key((33_u8, position, facts.family.is_some(), frequency, capitals)));
            }
        }
    }
}

/// In scripts without spaces, each token's position in the longest frequent word that starts at or before it.
fn add_segmentation(words: &[&Word], add: &mut impl FnMut(usize, Key)) {
    const MAX_WORD_TOKENS: usize = 6;
    let mut start = 0;
    while start < words.len() {
        let (mut word, mut longest) = (String::new(), None);
        let run = words[start..].iter().take(MAX_WORD_TOKENS).take_while(|each| each.known.readings.is_unspaced());
        for (length, token) in (1_usize..).zip(run) {
            word.push_str(token.known.readings.key());
            let frequency = if length == 1 { token.known.frequency } else { text::Frequencies::of(&word).get(None) };
            longest = if length == 1 || frequency > 0.0 { Some((length, frequency)) } else { longest };
        }
        let (length, frequency) = longest.unwrap_or((1, 0.0));
        for offset in (0..length).take_while(|_| longest.is_some()) {
            let (position, script) = (u8::from(offset == 0) | u8::from(offset + 1 == length) << 1, script(&word));
            add(start + offset, key((37_u8, script, position, length.min(4), (6.0 * frequency).ceil() as u8)));
            words[start + offset].identity.inspect(|&identity| add(start + offset, key((38_u8, identity, position))));
        }
        start += length;
    }
}

/// Its block of Unicode, but one for all Chinese characters and one for Korean.
fn script(token: &str) -> u32 {
    token.chars().next().map_or(0, |c| match u32::from(c) {
        0..0x250 => u32::from(c.is_alphabetic()),
        0x3041..0x30a0 => 2,
        0x3400..0xa000 => 0x34,
        0xac00..0xd800 => 0xac,
        other => other >> 8,
    })
}

/// An entity's family of types, its class or else its qualifier, and the head noun of its abstract. 0 is none.
fn about(entity: Entity) -> [Key; 3] {
    let label = entity.label();
    let qualifier = qualifier_head(&label).or(label.contains(", ").then_some(","));
    let class =
        entity.types().next().map(|class| key(&*class.label())).or(qualifier.map(|word| key(&*word.to_lowercase())));
    [family_of(entity).map(key), class, entity.description().and_then(head_noun).map(key)]
        .map(Option::unwrap_or_default)
}

fn capitals_of(token: &str) -> u8 {
    let count = |test: fn(char) -> bool| token.chars().filter(|&c| test(c)).count();
    match (count(char::is_uppercase), count(char::is_lowercase)) {
        (0, 0) => 0,
        (0, _) => 1,
        (2.., 0) => 3,
        _ if token.starts_with(char::is_uppercase) => 2,
        _ => 4,
    }
}

/// `McCain2` is `XxXx0`.
fn shape(token: &str) -> String {
    let class = |c: char| match c {
        _ if c.is_uppercase() => 'X',
        _ if c.is_alphabetic() => 'x',
        _ if c.is_numeric() => '0',
        _ if c.is_ascii() => c,
        _ => '*',
    };
    let mut shape: Vec<char> = token.chars().map(class).collect();
    shape.dedup();
    shape.into_iter().take(6).collect()
}

//! The features of the linear model. Words of another language are read in translation.

use super::pair::Pair;
use crate::candidates::Retriever;
use crate::index::family_of;
use crate::math::{Clustered, Key, cluster, key, word_key};
use crate::text::{self, Language};

/// So many words count before the first entity and after the second, and at each end of the span between.
const OUTER_WORDS: usize = 6;
const INNER_WORDS: usize = 15;
/// A subsequence of two words skips at most so many, and loses this factor for each.
const MAX_GAP: usize = 3;
const DECAY: f32 = 0.6;
const MAX_PATTERN_WORDS: usize = 6;

#[derive(Clone, Copy, Default)]
struct Word {
    own: Key,
    stem: Key,
    ending: Key,
    /// Its clusters from coarse to fine, or else its shape.
    classes: [Key; 3],
    is_small: bool,
    is_capitalised: bool,
}

pub struct Extractor<'a> {
    pub retriever: &'a Retriever,
    pub clusters: &'a [Clustered],
}

struct Features(Vec<(Key, f32)>);

impl Features {
    fn one(&mut self, feature: Key) {
        self.0.push((feature, 1.0));
    }

    /// However many there are, they weigh about as much together as two that stand alone.
    fn bag(&mut self, features: impl ExactSizeIterator<Item = Key>) {
        let value = (2.0 / features.len() as f32).sqrt().min(1.0);
        self.0.extend(features.map(|feature| (feature, value)));
    }

    fn words(&mut self, place: u8, words: &[Word]) {
        self.bag(words.iter().map(|word| key((1_u8, place, word.own))));
        self.bag(words.iter().map(|word| key((2_u8, place, word.stem))));
        (0..3).for_each(|size| self.bag(words.iter().map(|word| key((3_u8, place, word.classes[size])))));
    }
}

impl Extractor<'_> {
    pub fn features(&self, pair: &Pair) -> Vec<(Key, f32)> {
        let pieces = pair.pieces().unwrap_or_default();
        let [before, first, mut between, second, after] = pieces.map(|piece| self.words(piece, pair.language));
        let length = between.len();
        between.drain(INNER_WORDS.min(length)..length.saturating_sub(INNER_WORDS).max(INNER_WORDS).min(length));
        let (before, after) =
            (&before[before.len().saturating_sub(OUTER_WORDS)..], &after[..after.len().min(OUTER_WORDS)]);
        let heads = [&first, &second].map(|entity| entity.last().copied().unwrap_or_default());
        let types =
            [0, 1].map(|side| self.entity_type(pair.types[side].as_deref(), pieces[1 + 2 * side], &heads[side]));

        let mut all = Features(vec![(key((0_u8, (2 * length + 1).ilog2())), 1.0)]);
        for (place, words) in (0..).zip([&first[..], &between, &second]) {
            all.words(place, words);
        }
        for (side, outer) in [(3_u8, before), (4, after)] {
            all.0.extend(
                outer.iter().flat_map(|word| [word.stem, word.classes[1]]).map(|each| (key((4_u8, side, each)), 0.3)),
            );
        }
        let beside = [before.last(), between.first(), between.last(), after.first()]
            .map(|word| word.copied().unwrap_or_default());
        for (place, word) in (0_u8..).zip(beside) {
            let (head, class) = (heads[usize::from(place / 2)], types[usize::from(place / 2)]);
            [word.own, word.classes[0], key((word.own, head.classes[0])), key((word.own, class))]
                .into_iter()
                .for_each(|each| all.0.push((key((5_u8, place, each)), 0.7)));
        }
        for (side, (head, class)) in (0_u8..).zip(heads.into_iter().zip(types)) {
            [head.ending, class].into_iter().for_each(|each| all.one(key((6_u8, side, each))));
            all.bag(between.iter().map(|word| key((7_u8, side, head.classes[0], word.stem))));
        }
        all.one(key((8_u8, types[0], types[1])));
        all.bag(between.iter().map(|word| key((9_u8, types[0], types[1], word.stem))));
        (0..3).for_each(|size| all.one(key((10_u8, heads[0].classes[size], heads[1].classes[size]))));
        all.one(key((11_u8, u8::from(abbreviates(pieces[1], pieces[3])), u8::from(abbreviates(pieces[3], pieces[1])))));
        all.one(key((
            12_u8,
            first.iter().filter(|word| second.iter().any(|other| other.stem == word.stem)).count().min(2),
        )));
        add_subsequences(&mut all, &between);
        all.0
    }

    fn words(&self, piece: &str, language: Option<Language>) -> Vec<Word> {
        let index = &self.retriever.index;
        let word = |token: String| {
            let mut word = text::normalise(&token).into_owned();
            if language != Some(index.language()) {
                let gloss = self.retriever.glosses(&word, language, 1).0.pop();
                let by_lattice =
                    || self.retriever.meanings(&word, language).into_iter().next().map(|meaning| meaning.0);
                word = gloss.or_else(by_lattice).unwrap_or(word);
            }
            let is_capitalised = token.starts_with(char::is_uppercase);
            let shape = key((u8::from(is_capitalised), u8::from(token.starts_with(char::is_numeric))));
            let found = cluster::find(self.clusters, word_key(&word));
            Word {
                own: key(&*word),
                stem: key(&*index.analyser.stem(&word)),
                ending: key(&word[word.floor_char_boundary(word.len().saturating_sub(3))..]),
                classes: [0, 1, 2].map(|size| key((size, found.map_or(shape, |found| found.clusters[size].into())))),
                is_small: word.len() <= 4 && found.is_none_or(|found| found.rarity < 8)
                    || index.analyser.is_stop_word(&word),
                is_capitalised,
            }
        };
        text::sentence_words(piece).flatten().map(word).collect()
    }

    /// The given type, or else that of the best-known entity of this name.
    fn entity_type(&self, given: Option<&str>, name: &str, head: &Word) -> Key {
        let index = &self.retriever.index;
        let by_name = || family_of(index.entities.get(index.name_with(index.phrase_of(name)?)?.1.entity));
        key(given.or_else(|| head.is_capitalised.then(|| by_name().unwrap_or("?"))).unwrap_or_default())
    }
}

/// Of the words between the entities, with a mark for the entity at each end.
fn add_subsequences(all: &mut Features, between: &[Word]) {
    let views: [fn(&Word) -> Key; 3] = [
        |word| word.stem,
        |word| if word.is_small { word.own } else { word.classes[1] },
        |word| if word.is_small { word.own } else { 2 },
    ];
    let value = (2.0 / (between.len() + 1) as f32).sqrt();
    for (number, view) in (0_u8..).zip(views) {
        let row: Vec<Key> = [0].into_iter().chain(between.iter().map(view)).chain([1]).collect();
        for gap in 0..=MAX_GAP {
            let pairs = row.windows(gap + 2).map(|ends| key((20_u8, number, ends[0], ends[gap + 1])));
            all.0.extend(pairs.map(|feature| (feature, value * DECAY.powi(gap as i32))));
        }
        all.0.extend(row.windows(3).map(|three| (key((21_u8, number, three[0], three[1], three[2])), value * DECAY)));
        if between.len() <= MAX_PATTERN_WORDS {
            all.one(row.iter().fold(key((22_u8, number)), |start, &next| key((start, next))));
        }
    }
}

fn abbreviates(short: &str, long: &str) -> bool {
    let mut initials = long.chars().flat_map(char::to_uppercase);
    let capitals = short.chars().filter(|c| c.is_uppercase());
    !short.contains(char::is_lowercase)
        && capitals.clone().count() > 1
        && capitals.into_iter().all(|letter| initials.any(|other| other == letter))
}

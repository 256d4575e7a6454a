//! What a recogniser knows of a language's words: their usual letter case, and their clusters.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::math::{Clustered, Matrix, cluster, make_unit, word_key};
use crate::text::normalise;

/// Words are clustered by which of so many frequent words stand beside them, as in Clark (2003).
const CONTEXT_WORDS: usize = 150;
const TEXT_CLUSTER_SIZES: [usize; 3] = [16, 64, 256];
const MIN_USES_TO_CLUSTER: u32 = 3;
const MAX_TEXT_WORDS: usize = 100_000;

/// How a word is written in the middle of a sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Casing {
    Lower,
    Mixed,
    Capitalised,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Lexicon {
    /// The keys of words, rising, with a [`Casing`] in place of their last two bits.
    #[serde(with = "crate::home::packed")]
    casings: Vec<u32>,
    #[serde(with = "crate::home::packed")]
    pub by_vectors: Vec<Clustered>,
    #[serde(with = "crate::home::packed")]
    pub by_text: Vec<Clustered>,
    /// The share of capitals in each of the smallest clusters of vectors.
    #[serde(skip)]
    cluster_capitals: OnceLock<Vec<Option<f32>>>,
}

impl Lexicon {
    pub fn new(sentences: &[&[String]], by_vectors: Vec<Clustered>) -> Self {
        Self { by_text: cluster_by_neighbours(sentences), ..Self::of_case(sentences, by_vectors) }
    }

    /// Takes only the letter case from the sentences.
    pub fn of_case(sentences: &[&[String]], by_vectors: Vec<Clustered>) -> Self {
        let mut uses: BTreeMap<u32, [u32; 2]> = BTreeMap::new();
        for words in sentences {
            let is_capitalised = |word: &&String| word.starts_with(char::is_uppercase);
            // A sentence with no capital, or with little else, says nothing of its words.
            if (1..=words.len() * 3 / 5).contains(&words.iter().filter(is_capitalised).count()) {
                let inner =
                    words.windows(2).filter(|pair| pair[0].ends_with(|c: char| c.is_alphanumeric() || c == ','));
                for word in inner.map(|pair| &pair[1]).filter(|word| word.starts_with(char::is_alphabetic)) {
                    uses.entry(word_key(&normalise(word))).or_default()[usize::from(is_capitalised(&word))] += 1;
                }
            }
        }
        let mut casings = Vec::new();
        // A word that was seen once would only learn the case that it has in the training text.
        for (word, [lower, upper]) in uses.into_iter().filter(|(_, [lower, upper])| lower + upper > 1) {
            casings.push(word & !3 | (u32::from(2 * upper > lower) + u32::from(upper > 4 * lower)));
        }
        Self { casings, by_vectors, ..Self::default() }
    }

    pub fn casing(&self, normalised: &str) -> Option<Casing> {
        self.casing_of(word_key(normalised))
    }

    fn casing_of(&self, key: u32) -> Option<Casing> {
        let entry = cluster::find_hash(&self.casings, key & !3, |entry| entry & !3)?;
        [Casing::Lower, Casing::Mixed, Casing::Capitalised].get(*entry as usize & 3).copied()
    }

    /// How often a word has a capital, from 0 to 1. One that was not seen is taken to be like its cluster.
    pub fn capitals(&self, normalised: &str) -> Option<f32> {
        let share = |key: u32| self.casing_of(key).map(|casing| f32::from(casing as u8) / 2.0);
        let of_clusters = || {
            let mut sums = vec![[0.0_f32; 2]; cluster::SIZES[2]];
            for (word, share) in self.by_vectors.iter().filter_map(|each| Some((each, share(each.word)?))) {
                sums.get_mut(usize::from(word.clusters[2]))
                    .into_iter()
                    .for_each(|sum| *sum = [sum[0] + share, sum[1] + 1.0]);
            }
            sums.into_iter().map(|[sum, count]| (count > 1.0).then(|| sum / count)).collect()
        };
        let key = word_key(normalised);
        let cluster = || Some(usize::from(cluster::find(&self.by_vectors, key)?.clusters[2]));
        share(key).or_else(|| *self.cluster_capitals.get_or_init(of_clusters).get(cluster()?)?)
    }
}

fn cluster_by_neighbours(sentences: &[&[String]]) -> Vec<Clustered> {
    let mut uses: FxHashMap<String, u32> = FxHashMap::default();
    sentences.iter().copied().flatten().for_each(|word| *uses.entry(normalise(word).into_owned()).or_default() += 1);
    let mut words: Vec<(&str, u32)> =
        uses.iter().map(|(word, &uses)| (word.as_str(), uses)).filter(|each| each.1 >= MIN_USES_TO_CLUSTER).collect();
    words.sort_by_key(|&(word, uses)| (std::cmp::Reverse(uses), word));
    words.truncate(MAX_TEXT_WORDS);
    let ranks: FxHashMap<&str, usize> = words.iter().map(|each| each.0).zip(0..).collect();
    let width = 2 * (CONTEXT_WORDS + 1);
    let mut vectors = vec![0.0_f32; words.len() * width];
    for sentence in sentences {
        let ranks: Vec<Option<usize>> = sentence.iter().map(|word| ranks.get(&*normalise(word)).copied()).collect();
        for (word, other, side) in ranks.windows(2).flat_map(|pair| [(pair[0], pair[1], 0), (pair[1], pair[0], 1)]) {
            let column = 2 * other.unwrap_or(CONTEXT_WORDS).min(CONTEXT_WORDS) + side;
            word.into_iter().for_each(|word| vectors[word * width + column] += 1.0);
        }
    }
    vectors.iter_mut().for_each(|count| *count = count.sqrt());
    vectors.chunks_mut(width).for_each(|row| _ = make_unit(row));
    cluster::table(words.iter().map(|each| each.0), Matrix { values: &vectors, dimensions: width }, TEXT_CLUSTER_SIZES)
}

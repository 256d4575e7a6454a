//! A slot: one word of a mention, or a part of one, with its weighted English alternatives.

use smallvec::SmallVec;

use super::weights::{Feature, Features, LatticeWeights};
use crate::index::{Index, Stem};
use crate::math::{flag, log_sum, softmax};

/// Alternatives less likely than the best by more than this, in nats, cost time and find nothing.
const BEAM: f32 = 7.0;

/// One reason to think that a word means an alternative. Its first feature names the source.
#[derive(Clone)]
pub struct Evidence {
    pub features: Features,
    log_probability: f32,
    /// With the alternative's rarity weighed in.
    pub support: f32,
}

impl Evidence {
    pub fn source(&self) -> Feature {
        self.features[0].0
    }

    /// Meeting a rare word says more than meeting a frequent one, but a frequent word seldom means a rare one.
    fn weigh_rarity(&mut self, idf: f32, commonness: f32, weights: &LatticeWeights) {
        let rarity = idf / 10.0 - 1.0;
        let by_source = match self.source() {
            Feature::Itself => Feature::ItselfRare,
            Feature::Neighbour => Feature::NeighbourRare,
            Feature::Spelling => Feature::SpellingRare,
            _ => Feature::OtherRare,
        };
        let features = [(by_source, rarity), (Feature::RareForCommon, rarity * commonness)];
        self.support = self.log_probability + weights.score(&features);
        self.features.extend(features);
    }
}

pub struct Alternative {
    /// The best-supported word with this stem.
    pub text: String,
    pub stem: Stem,
    pub idf: f32,
    pub evidence: SmallVec<Evidence, 1>,
    /// How likely the word is to mean this.
    pub log_probability: f32,
    /// Its share of the slot's probability.
    pub share: f32,
    /// How much it speaks for a name to have this.
    pub support: f32,
}

impl Alternative {
    pub fn sources(&self) -> impl Iterator<Item = Feature> {
        self.evidence.iter().map(Evidence::source)
    }

    pub fn is_translation(&self) -> bool {
        self.sources().any(|source| matches!(source, Feature::Neighbour | Feature::Dictionary))
    }

    /// Each source counts once.
    fn add(&mut self, evidence: Evidence) {
        if self.evidence.iter().all(|earlier| earlier.source() != evidence.source()) {
            self.log_probability = log_sum(self.log_probability, evidence.log_probability);
            self.support = log_sum(self.support, evidence.support);
            self.evidence.push(evidence);
        }
    }
}

pub struct Slot {
    pub word: String,
    pub commonness: f32,
    pub is_stop_word: bool,
    /// Best first, each with another stem, all in the index.
    pub alternatives: Vec<Alternative>,
    /// Neighbours that SemanticNMS dropped.
    pub suppressed: Vec<String>,
    pub features: Features,
    /// What matching the slot is worth.
    pub weight: f32,
    /// Whether a pack has the word itself.
    pub is_translated: bool,
}

/// Gathers the proposals of all sources, and merges those that share a stem.
pub struct SlotBuilder<'a> {
    pub index: &'a Index,
    weights: &'a LatticeWeights,
    proposals: Vec<(String, String, Evidence)>,
    pub suppressed: Vec<String>,
}

impl<'a> SlotBuilder<'a> {
    pub fn new(index: &'a Index, weights: &'a LatticeWeights) -> Self {
        Self { index, weights, proposals: Vec::new(), suppressed: Vec::new() }
    }

    /// `word` is spelt as in the index.
    pub fn propose(&mut self, word: String, features: Features) {
        let stem = self.index.analyser.stem(&word).into_owned();
        self.propose_stemmed(word, stem, features);
    }

    pub fn propose_stemmed(&mut self, word: String, stem: String, features: Features) {
        self.proposals.push((
            stem,
            word,
            Evidence { log_probability: self.weights.score(&features), support: 0.0, features },
        ));
    }

    /// The likeliest proposal so far, other than the word itself.
    pub fn best_translation(&self) -> Option<&str> {
        let translations = self.proposals.iter().filter(|(.., evidence)| evidence.source() != Feature::Itself);
        translations
            .max_by(|a, b| a.2.log_probability.total_cmp(&b.2.log_probability))
            .map(|(_, word, _)| word.as_str())
    }

    /// `commonness` is 1 for the language's most frequent word, and falls to 0 for a rare or unknown one.
    pub fn finish(mut self, word: &str, commonness: f32) -> Slot {
        let index = self.index;
        self.proposals.sort_by(|a, b| b.2.log_probability.total_cmp(&a.2.log_probability));
        let mut stems: Vec<String> = Vec::with_capacity(self.proposals.len());
        let mut alternatives: Vec<Alternative> = Vec::with_capacity(self.proposals.len());
        let mut floor = f32::MIN;
        for (stem, text, mut evidence) in self.proposals {
            if evidence.log_probability < floor {
                break;
            }
            let same = stems.iter().position(|known| *known == stem).map(|at| &mut alternatives[at]);
            let Some(found) = same.as_ref().map(|same| same.stem).or_else(|| index.stem(&stem)) else {
                continue;
            };
            floor = floor.max(evidence.log_probability - BEAM);
            let idf = index.idf(found.id);
            evidence.weigh_rarity(idf, commonness, self.weights);
            match same {
                Some(same) => same.add(evidence),
                None => {
                    stems.push(stem);
                    let Evidence { log_probability, support, .. } = evidence;
                    alternatives.push(Alternative {
                        text,
                        stem: found,
                        idf,
                        share: 0.0,
                        evidence: SmallVec::from([evidence]),
                        log_probability,
                        support,
                    });
                }
            }
        }
        alternatives.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
        let is_stop_word = is_function_word(word, commonness)
            || alternatives.first().is_some_and(|best| index.analyser.is_stop_word(&best.text));
        let shares: Vec<f64> = softmax(alternatives.iter().map(|each| f64::from(each.log_probability))).collect();
        alternatives.iter_mut().zip(shares).for_each(|(alternative, share)| alternative.share = share as f32);
        let idf = alternatives.iter().map(|each| each.share * each.idf).reduce(|a, b| a + b);
        let features = Features::from([
            (Feature::Slot, 1.0),
            (Feature::SlotIdf, idf.map_or(1.0, |idf| idf / 10.0)),
            (Feature::SlotCommon, commonness),
            (Feature::SlotStop, flag(is_stop_word)),
            (Feature::SlotShort, flag(word.chars().nth(2).is_none())),
        ]);
        let (word, weight, suppressed) = (word.to_owned(), self.weights.score(&features), self.suppressed);
        Slot { word, commonness, is_stop_word, alternatives, suppressed, features, weight, is_translated: false }
    }
}

/// 1 for the most frequent word, falling to 0 for a rare one.
pub fn commonness(rank: u32) -> f32 {
    (1.0 - (rank as f32).ln_1p() / 13.0).max(0.0)
}

/// The short words among a language's most frequent are its articles and prepositions.
pub fn is_function_word(word: &str, commonness: f32) -> bool {
    match word.chars().count() {
        1 | 2 => commonness > 0.55,
        3 => commonness > 0.7,
        _ => false,
    }
}

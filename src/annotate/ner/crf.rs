//! A linear-chain conditional random field (CRF), and its decoder.

use serde::{Deserialize, Serialize};

use super::tags::{Named, entities_of};
use crate::math::{Key, SparseWeights, Weight};

/// The label of a token outside any entity, which is the first. A sentence lies between two of them.
pub const OUTSIDE: &str = "O";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Crf {
    pub labels: Vec<String>,
    /// From each label to each.
    transitions: Vec<f32>,
    /// In order of feature.
    #[serde(with = "crate::home::packed")]
    weights: Vec<Weight>,
    /// Taken off each token's score for being outside, which trades precision for recall.
    #[serde(rename = "eagerness")]
    pub recall_bias: f32,
}

/// Turns a token's scores into factors of which the largest is 1.
pub fn to_potentials(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).max(-25.0).exp());
}

impl Crf {
    #[cfg(feature = "train")]
    pub fn new(labels: Vec<String>, transitions: Vec<f32>, weights: Vec<Weight>) -> Self {
        Self { labels, transitions, weights, recall_bias: 0.0 }
    }

    pub fn is_sound(&self) -> bool {
        let count = self.labels.len();
        let is_tame = self.transitions.iter().chain([&self.recall_bias]).all(|weight| weight.abs() < 50.0);
        count > 0
            && self.weights.is_sorted()
            && is_tame
            && self.transitions.len() == count * count
            && self.weights.iter().all(|weight| usize::from(weight.label) < count)
    }
}

/// What a CRF makes of a sentence.
pub struct Tagging {
    /// Those of the best labelling, each with the least probability of its tokens' labels.
    pub entities: Vec<Named>,
    /// The least of all tokens.
    pub confidence: f32,
    /// For each token, the probability of each label.
    pub marginals: Vec<f32>,
}

/// A CRF, ready to tag.
pub struct Decoder {
    crf: Crf,
    weights: SparseWeights,
    /// The powers of the transitions. No entity goes on that has not begun.
    factors: Vec<f32>,
}

impl Decoder {
    pub fn new(crf: &Crf) -> Self {
        let pairs = crf.labels.iter().flat_map(|from| crf.labels.iter().map(move |to| (from, to)));
        let is_possible = |from: &str, to: &str| to.strip_prefix('I').is_none_or(|class| from.get(1..) == Some(class));
        let factors = pairs
            .zip(&crf.transitions)
            .map(|((from, to), weight)| if is_possible(from, to) { weight.exp() } else { 0.0 });
        Self {
            crf: Crf { labels: crf.labels.clone(), transitions: crf.transitions.clone(), weights: Vec::new(), ..*crf },
            weights: SparseWeights::new(&crf.weights),
            factors: factors.collect(),
        }
    }

    /// Adds a feature's weights to a token's score for each label.
    #[inline]
    pub fn add(&self, feature: Key, scores: &mut [f32]) {
        self.weights.add(feature, 1.0, scores);
    }

    pub fn decode(&self, mut scores: Vec<f32>, recall_bias: f32) -> Tagging {
        let count = self.crf.labels.len();
        for token in scores.chunks_exact_mut(count) {
            token[0] -= recall_bias;
            to_potentials(token);
        }
        let best = self.sweep(&scores, false, f32::max);
        let (mut path, mut next) = (vec![0; scores.len() / count], 0);
        for (label, reached) in path.iter_mut().zip(best.chunks_exact(count)).rev() {
            let through = |from: usize| reached[from] * self.factors[from * count + next];
            next = (0..count).max_by(|&a, &b| through(a).total_cmp(&through(b))).unwrap_or(0);
            *label = next;
        }
        let [forward, backward] = [false, true].map(|is_reversed| self.sweep(&scores, is_reversed, |a, b| a + b));
        let mut marginals: Vec<f32> = (0..scores.len()).map(|at| forward[at] * backward[at] / scores[at]).collect();
        for token in marginals.chunks_exact_mut(count) {
            let sum = token.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            token.iter_mut().for_each(|share| *share /= sum);
        }
        let probability = |place: usize| marginals[place * count + path[place]];
        let mut entities = entities_of(path.iter().map(|&label| self.crf.labels[label].as_str()));
        entities
            .iter_mut()
            .for_each(|entity| entity.confidence = entity.tokens.clone().map(probability).fold(1.0, f32::min));
        Tagging { entities, confidence: (0..path.len()).map(probability).fold(1.0, f32::min), marginals }
    }

    /// Adds `factor` times the marginals of each token's labels to `labels`, and of the transitions to `transitions`.
    #[cfg(feature = "train")]
    pub fn add_expected_counts(&self, potentials: &[f32], factor: f32, labels: &mut [f32], transitions: &mut [f32]) {
        let count = self.crf.labels.len();
        let [forward, backward] = [false, true].map(|is_reversed| self.sweep(potentials, is_reversed, |a, b| a + b));
        let boundary: Vec<f32> = (0..count).map(|label| f32::from(label == 0)).collect();
        let befores = [&boundary[..]].into_iter().chain(forward.chunks(count));
        for (position, (before, after)) in befores.zip(backward.chunks(count).chain([&boundary[..]])).enumerate() {
            let sources = (0..count).filter(|&from| before[from] > 1e-6);
            let pairs =
                sources.flat_map(|from| (0..count).map(move |to| (from * count + to, to, before[from] * after[to])));
            let total: f32 = pairs.clone().map(|(pair, _, paths)| paths * self.factors[pair]).sum();
            for (pair, to, paths) in pairs.filter(|_| total > 0.0) {
                let marginal = factor * (paths * self.factors[pair] / total);
                transitions[pair] += marginal;
                labels.get_mut(position * count + to).into_iter().for_each(|sum| *sum += marginal);
            }
        }
    }

    /// For each token and label, the paths that reach it from one end, joined by `join` and scaled to a best of 1.
    #[inline]
    fn sweep(&self, scores: &[f32], is_reversed: bool, join: impl Fn(f32, f32) -> f32) -> Vec<f32> {
        let (count, length) = (self.crf.labels.len(), scores.len() / self.crf.labels.len());
        let (mut all, mut before) = (vec![0.0; scores.len()], vec![0.0; count]);
        before[0] = 1.0;
        for place in (0..length).map(|step| if is_reversed { length - 1 - step } else { step }) {
            let now = &mut all[place * count..][..count];
            // Most labels are all but ruled out.
            for (from, &reached) in before.iter().enumerate().filter(|&(from, &reached)| from == 0 || reached > 1e-6) {
                let (first, step) = if is_reversed { (from, count) } else { (from * count, 1) };
                now.iter_mut()
                    .zip(self.factors[first..].iter().step_by(step))
                    .for_each(|(now, factor)| *now = join(*now, reached * factor));
            }
            now.iter_mut().zip(&scores[place * count..]).for_each(|(now, score)| *now *= score);
            let best = now.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            now.iter_mut().for_each(|now| *now /= best);
            before.copy_from_slice(now);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoding_equals_trying_every_labelling() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..200 {
            let mut draw = |count: usize| (0..count).map(|_| 4.0 * random.f32() - 2.0).collect::<Vec<_>>();
            let crf = Crf {
                labels: ["O", "B-X", "I-X"].map(str::to_owned).into(),
                transitions: draw(9),
                weights: Vec::new(),
                recall_bias: 0.0,
            };
            let (decoder, scores) = (Decoder::new(&crf), draw(12));
            let paths = (0..81_usize).map(|number| [1, 3, 9, 27].map(|unit| number / unit % 3));
            let weight = |path: &[usize; 4]| {
                let steps: f32 = [&[0][..], path, &[0]]
                    .concat()
                    .windows(2)
                    .map(|pair| decoder.factors[pair[0] * 3 + pair[1]])
                    .product();
                steps * path.iter().enumerate().map(|(place, label)| scores[place * 3 + label]).sum::<f32>().exp()
            };
            let best = paths.clone().max_by(|a, b| weight(a).total_cmp(&weight(b))).unwrap();
            let share = |place: usize| {
                paths.clone().filter(|path| path[place] == best[place]).map(|path| weight(&path)).sum::<f32>()
                    / paths.clone().map(|path| weight(&path)).sum::<f32>()
            };
            let Tagging { entities: found, confidence: least, .. } = decoder.decode(scores.clone(), 0.0);
            assert!(
                found
                    .iter()
                    .map(|each| &each.tokens)
                    .eq(entities_of(best.iter().map(|&label| &*crf.labels[label])).iter().map(|each| &each.tokens))
            );
            assert!((least - (0..4).map(share).fold(1.0, f32::min)).abs() < 1e-3);
        }
    }
}

//! Training a CRF by minibatch gradient descent on the L2-regularized log-likelihood.

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::crf::{Crf, Decoder, OUTSIDE, to_potentials};
use super::tags::UNTYPED;
use crate::math::{Adam, Key, Weight};

const EPOCHS: usize = 10;
const MIN_STEPS: usize = 600;
const BATCH_SIZE: usize = 256;
/// A batch is always split into the same shards, so that the weights do not depend on the number of threads.
const SHARD_SIZE: usize = 128;
/// The learning rate times the number of steps. A longer run needs smaller steps, or its frequent features drift.
const TOTAL_RATE: f32 = 18.0;
/// The learning rate of a rare feature, which Adam would otherwise move as far as a frequent one.
const MAX_RATE: f32 = 0.1;
/// Halfway through, the others are pruned, which bounds the size and the loading time of a model.
const MAX_WEIGHT_COUNT: usize = 440_000;
const L2: f32 = 2.0;
const MIN_USES: u32 = 2;
/// From a name without a type, a rarer feature learns only that it is no ordinary word.
const MIN_USES_FOR_POSSIBLE_LABELS: u32 = 20;

/// Each token's features, and its label.
pub type Sequence = Vec<(Vec<Key>, String)>;

struct Token {
    /// Those of each of its features.
    parameters: Vec<Range<u32>>,
    /// The labels that are correct. A name without a type has one for each type.
    targets: Vec<u16>,
}

impl Token {
    fn list_parameters(&self) -> impl Iterator<Item = usize> {
        self.parameters.iter().flat_map(|range| range.start as usize..range.end as usize)
    }
}

/// The parameters are the transitions, and then each feature's weights for the labels that it was seen with.
struct Problem {
    labels: Vec<String>,
    /// The feature and the label of each parameter.
    parameters: Vec<(Key, u16)>,
    sentences: Vec<Vec<Token>>,
}

impl Problem {
    fn new(sequences: &[Sequence]) -> Self {
        let tokens = || sequences.iter().flatten();
        let mut labels: IndexSet<String> = [OUTSIDE.to_owned()].into();
        let is_untyped = |label: &str| label.get(2..) == Some(UNTYPED);
        let has_types = tokens().any(|token| token.1 != OUTSIDE && !is_untyped(&token.1));
        for class in tokens().filter(|token| !(has_types && is_untyped(&token.1))).filter_map(|token| token.1.get(2..))
        {
            labels.extend([format!("B-{class}"), format!("I-{class}")]);
        }
        let find_targets = |gold: &str| -> Vec<u16> {
            let is_target = |label: &str| label == gold || (is_untyped(gold) && label.get(..2) == gold.get(..2));
            (0..).zip(&labels).filter(|label| is_target(label.1)).map(|label| label.0).collect()
        };
        // Each feature's count, and the labels that it was seen with: certainly, and in a name without a type.
        let mut uses = FxHashMap::<Key, (u32, [SmallVec<u16, 8>; 2])>::default();
        for (features, label) in tokens() {
            let targets = find_targets(label);
            for &feature in features {
                let (count, seen) = uses.entry(feature).or_default();
                // What was seen once is worth keeping only of a name, since those recur.
                *count += if label == OUTSIDE { 1 } else { MIN_USES };
                let seen = &mut seen[usize::from(targets.len() > 1)];
                targets.iter().for_each(|target| seen.extend((!seen.contains(target)).then_some(*target)));
            }
        }
        let (mut parameters, mut ranges) = (vec![(0, 0); labels.len().pow(2)], FxHashMap::default());
        for (feature, (count, [certain, possible])) in uses.into_iter().filter(|each| each.1.0 >= MIN_USES) {
            let possible = possible.into_iter().filter(|_| count >= MIN_USES_FOR_POSSIBLE_LABELS);
            let own: BTreeSet<u16> = certain.into_iter().chain(possible).chain([0]).collect();
            ranges.insert(feature, parameters.len() as u32..(parameters.len() + own.len()) as u32);
            parameters.extend(own.into_iter().map(|label| (feature, label)));
        }
        let to_token = |(features, label): &(Vec<Key>, String)| Token {
            parameters: features.iter().filter_map(|feature| ranges.get(feature).cloned()).collect(),
            targets: find_targets(label),
        };
        let sentences = sequences.par_iter().map(|sequence| sequence.iter().map(to_token).collect()).collect();
        Self { labels: labels.into_iter().collect(), parameters, sentences }
    }

    fn to_crf(&self, weights: &[f32], sparse_weights: Vec<Weight>) -> Crf {
        Crf::new(self.labels.clone(), weights[..self.labels.len().pow(2)].to_vec(), sparse_weights)
    }

    /// Adds the gradient of the negative log-likelihood of `sentence`: the expected counts less those of its gold.
    fn add_gradient(&self, sentence: &[Token], (weights, decoder): (&[f32], &Decoder), gradient: &mut [f32]) {
        let count = self.labels.len();
        let mut potentials = vec![0.0; sentence.len() * count];
        for (token, scores) in sentence.iter().zip(potentials.chunks_mut(count)) {
            token.list_parameters().for_each(|index| scores[usize::from(self.parameters[index].1)] += weights[index]);
            to_potentials(scores);
        }
        let mut errors = vec![0.0; potentials.len()];
        decoder.add_expected_counts(&potentials, 1.0, &mut errors, gradient);
        for (token, scores) in sentence.iter().zip(potentials.chunks_mut(count)) {
            (0..).zip(scores).filter(|(label, _)| !token.targets.contains(label)).for_each(|(_, score)| *score = 0.0);
        }
        decoder.add_expected_counts(&potentials, -1.0, &mut errors, gradient);
        // Skipping small errors here, but not in the transitions, would make both drift apart.
        for (token, errors) in sentence.iter().zip(errors.chunks(count)) {
            token.list_parameters().for_each(|index| gradient[index] += errors[usize::from(self.parameters[index].1)]);
        }
    }
}

/// The indices from `first_index` on, less those of the `MAX_WEIGHT_COUNT` largest weights.
fn find_smallest(weights: &[f32], first_index: usize) -> Vec<usize> {
    let mut indices = Vec::from_iter(first_index..weights.len());
    indices.par_sort_by(|&a, &b| weights[a].abs().total_cmp(&weights[b].abs()));
    indices.truncate(indices.len().saturating_sub(MAX_WEIGHT_COUNT));
    indices.sort_unstable();
    indices
}

pub fn train_crf(sequences: &[Sequence]) -> Crf {
    let problem = Problem::new(sequences);
    let (mut weights, mut order) = (vec![0.0; problem.parameters.len()], Vec::from_iter(&problem.sentences));
    let (mut adam, mut random) = (Adam::new(weights.len()), fastrand::Rng::with_seed(0));
    let batch_count = order.len().div_ceil(BATCH_SIZE).max(1);
    let epochs = EPOCHS.max(MIN_STEPS / batch_count);
    let step_count = (epochs * batch_count) as f32;
    adam.min_gradient_scale = TOTAL_RATE / step_count / MAX_RATE;
    let mut gradients = vec![vec![0.0; weights.len()]; BATCH_SIZE / SHARD_SIZE];
    let mut pruned = Vec::new();
    for epoch in 0..epochs {
        if epoch == epochs / 2 {
            pruned = find_smallest(&weights, problem.labels.len().pow(2));
        }
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH_SIZE) {
            let decoder = Decoder::new(&problem.to_crf(&weights, Vec::new()));
            let penalty = L2 * batch.len() as f32 / (order.len() * gradients.len()) as f32;
            gradients.par_iter_mut().enumerate().for_each(|(shard, gradient)| {
                gradient.iter_mut().zip(&weights).for_each(|(value, weight)| *value = penalty * weight);
                for sentence in batch.iter().skip(shard * SHARD_SIZE).take(SHARD_SIZE) {
                    problem.add_gradient(sentence, (&weights, &decoder), gradient);
                }
            });
            let rate = TOTAL_RATE / step_count * (1.0 - adam.step_count as f32 / step_count);
            adam.update(&mut weights, &gradients, |_| rate);
            pruned.iter().for_each(|&index| weights[index] = 0.0);
        }
    }
    let pairs = problem.parameters.iter().zip(&weights).skip(problem.labels.len().pow(2));
    let mut sparse: Vec<_> =
        pairs.filter_map(|(&(feature, label), &weight)| Weight::new(feature, label.into(), weight)).collect();
    sparse.sort_unstable();
    problem.to_crf(&weights, sparse)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_untyped_name_takes_its_type_from_other_features() {
        let (title, name, verb, unseen_name, preposition) = (1, 2, 3, 4, 5);
        let to_sequence =
            |tokens: &[(&[Key], &str)]| tokens.iter().map(|each| (each.0.to_vec(), each.1.to_owned())).collect();
        let sequences: [Sequence; 3] = [
            to_sequence(&[(&[name, title], "B-PER"), (&[verb], "O")]),
            to_sequence(&[(&[name, preposition], "B-LOC"), (&[verb], "O")]),
            to_sequence(&[(&[verb], "O"), (&[unseen_name], "B-*")]),
        ];
        let crf = train_crf(&[&sequences[..]; 40].concat());
        assert_eq!(crf.labels, ["O", "B-PER", "I-PER", "B-LOC", "I-LOC"]);
        let (decoder, mut scores) = (Decoder::new(&crf), vec![0.0; 10]);
        [unseen_name, title].into_iter().for_each(|feature| decoder.add(feature, &mut scores[..5]));
        decoder.add(verb, &mut scores[5..]);
        let marginals = decoder.decode(scores, 0.0).marginals;
        assert!(marginals[1] > 3.0 * marginals[0].max(marginals[3]) && marginals[5] > 0.9, "{marginals:?}");
    }
}

//! The training loop of every scoring network: listwise softmax cross-entropy, minimized by Adam.

use enum_map::{Enum, EnumMap};
use rayon::prelude::*;

use super::network::{Effect, Named, Network, SparseInput, add_scaled, list_nonzero};
use super::{Adam, softmax, with_simd};

const BATCH_SIZE: usize = 128;
/// A batch is always split into the same shards, so that the weights do not depend on the number of threads.
const SHARD_SIZE: usize = 64;
const MIN_STEPS: usize = 300;
const LEARNING_RATE: f32 = 0.01;
const WEIGHT_DECAY: f32 = 0.01;

/// A training example: candidates of which one, or none, is correct.
#[derive(Clone)]
pub struct List {
    /// Each one's input, and a constant that is added to its score.
    pub candidates: Vec<(Box<SparseInput>, f32)>,
    pub target: Option<usize>,
    pub weight: f32,
}

impl List {
    pub fn new<'a, F: Enum + 'a>(
        candidates: impl IntoIterator<Item = &'a EnumMap<F, f32>>,
        target: Option<usize>,
        weight: f32,
    ) -> Self {
        let candidates = candidates.into_iter().map(|features| {
            let mut input = Vec::new();
            list_nonzero(features.as_slice(), 0, |entries| input.extend_from_slice(entries));
            (input.into(), 0.0)
        });
        Self { candidates: candidates.collect(), target, weight }
    }
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    /// Whether NIL, with the score 0, competes with the candidates.
    pub has_nil: bool,
    /// The strength of the L2 pull towards the initial weights, in examples.
    pub prior_strength: f32,
}

impl<F: Named> Network<F> {
    /// Returns the mean loss of the last epoch.
    pub fn fit(&mut self, lists: &[List], Schedule { epochs, has_nil, prior_strength }: Schedule) -> f64 {
        let mut order: Vec<&List> = lists.iter().filter(|list| !list.candidates.is_empty()).collect();
        if has_nil && self.means.iter().all(|&mean| mean == 0.0) {
            let targets = order.iter().filter_map(|list| list.candidates.get(list.target?));
            let count = targets.clone().count() as f32;
            for &(index, value) in targets.flat_map(|target| &target.0) {
                self.means[usize::from(index)] += value / count;
            }
            self.fold_means();
        }
        let (initial, batch_count) = (self.parameters.clone(), order.len().div_ceil(BATCH_SIZE));
        let (mut random, mut adam, mut loss) = (fastrand::Rng::with_seed(0), Adam::new(initial.len()), 0.0);
        let (epochs, signs) = (epochs.max(MIN_STEPS / batch_count.max(1)), self.get_required_signs());
        for _ in 0..epochs {
            random.shuffle(&mut order);
            loss = 0.0;
            for batch in order.chunks(BATCH_SIZE) {
                let shards = batch.par_chunks(SHARD_SIZE).map(|shard| self.compute_gradient(shard, has_nil));
                let (losses, mut gradients): (Vec<f64>, Vec<Vec<f32>>) = shards.unzip();
                loss += losses.iter().sum::<f64>();
                let pull = prior_strength * batch.len() as f32 / order.len() as f32;
                add_scaled(&mut gradients[0], &self.parameters, pull);
                add_scaled(&mut gradients[0], &initial, -pull);
                let rate = LEARNING_RATE * (1.0 - adam.step_count as f32 / (epochs * batch_count) as f32);
                adam.update(&mut self.parameters, &gradients, |_| rate);
                let decay = 1.0 - rate * if prior_strength > 0.0 { 0.0 } else { WEIGHT_DECAY };
                for (weight, sign) in self.parameters.iter_mut().zip(&signs) {
                    *weight = if *weight * sign < 0.0 { 0.0 } else { *weight * decay };
                }
                let linear_output = self.parameters.len() - self.width();
                self.parameters[linear_output] = 1.0;
                self.fold_means();
            }
        }
        self.parameters.iter_mut().chain(&mut self.means).for_each(|value| *value = (*value * 1e3).round() / 1e3);
        self.fold_means();
        loss / order.iter().map(|list| f64::from(list.weight)).sum::<f64>().max(1.0)
    }

    /// The sign that each parameter must keep, or 0. A hidden unit keeps the sign of its output weight, so the signs in a
    /// feature's row determine its effect. A network that is a difference of others has exempt weights.
    fn get_required_signs(&self) -> Vec<f32> {
        let output = self.row(self.means.len() + 1).iter().enumerate();
        let unit_signs: Vec<f32> =
            output.map(|(unit, &weight)| if weight == 0.0 { [-1.0, 1.0][unit % 2] } else { weight.signum() }).collect();
        let directions = (0..self.means.len()).map(|index| match F::from_usize(index).effect() {
            Effect::Free => 0.0,
            Effect::Raises => 1.0,
            Effect::Lowers => -1.0,
        });
        let is_untrained = self.row(self.means.len() + 1)[1..].iter().all(|weight| weight.abs() <= 0.001);
        let signs =
            directions.chain([0.0, 1.0]).flat_map(|direction| unit_signs.iter().map(move |sign| sign * direction));
        let is_enforced = |sign: f32, weight: f32| is_untrained || sign * weight >= 0.0;
        signs.zip(&self.parameters).map(|(sign, &weight)| if is_enforced(sign, weight) { sign } else { 0.0 }).collect()
    }

    /// The summed loss of `lists`, and its gradient.
    fn compute_gradient(&self, lists: &[&List], has_nil: bool) -> (f64, Vec<f32>) {
        let (width, mut gradient, mut loss) = (self.width(), vec![0.0; self.parameters.len()], 0.0);
        let (feature_rows, rest) = gradient.split_at_mut(self.means.len() * width);
        let ((bias_row, output_row), mut sums, mut scores) = (rest.split_at_mut(width), Vec::new(), Vec::new());
        with_simd(
            #[inline(always)]
            || {
                for List { candidates, target, weight } in lists {
                    sums.clear();
                    scores.clear();
                    for (input, offset) in candidates {
                        sums.extend_from_slice(&self.folded_biases);
                        let sums = &mut sums[scores.len() * width..];
                        self.accumulate(input, sums);
                        scores.push(f64::from(self.activate(&[], sums) + offset));
                    }
                    scores.extend(has_nil.then_some(0.0));
                    let target = target.unwrap_or(candidates.len());
                    for (index, probability) in softmax(scores.iter().copied()).enumerate() {
                        loss -= if index == target { f64::from(*weight) * probability.max(1e-9).ln() } else { 0.0 };
                        let error = weight * (probability as f32 - f32::from(index == target));
                        let Some((input, _)) = candidates.get(index).filter(|_| error.abs() > 1e-5) else { continue };
                        let sums = &sums[index * width..][..width];
                        let derivatives = self.backward(sums, error);
                        output_row.iter_mut().zip(sums).for_each(|(total, sum)| *total += error * sum.max(0.0));
                        add_scaled(bias_row, &derivatives, 1.0);
                        for &(index, value) in input {
                            add_scaled(&mut feature_rows[usize::from(index) * width..], &derivatives, value);
                        }
                    }
                }
                feature_rows
                    .chunks_mut(width)
                    .zip(&self.means)
                    .for_each(|(row, mean)| add_scaled(row, bias_row, -mean));
            },
        );
        (loss, gradient)
    }
}

#[cfg(test)]
mod tests {
    use super::super::network::tests::Input;
    use super::*;

    fn create_features(input: Input, value: f32) -> EnumMap<Input, f32> {
        EnumMap::from_fn(|other| if other == input { value } else { 0.0 })
    }

    /// The candidate nearest to 0 is correct, unless all are far from it. Returns the scores from -2 to 2.
    fn fit_and_score(input: Input) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(1);
        let mut create_list = |_| {
            let values = [0; 3].map(|_| 2.0 * random.f32() - 1.0);
            let nearest = (0..3).min_by(|&a, &b| values[a].abs().total_cmp(&values[b].abs()));
            let target = nearest.filter(|&index| values[index].abs() < 0.4);
            List::new(&values.map(|value| create_features(input, value)), target, 1.0)
        };
        let lists: Vec<List> = (0..2000).map(&mut create_list).collect();
        let mut network = Network::new(&EnumMap::default(), 16);
        network.fit(&lists, Schedule { epochs: 1, has_nil: true, prior_strength: 0.0 });
        (-10..=10).map(|step| network.score(&create_features(input, step as f32 / 5.0))).collect()
    }

    #[test]
    fn it_learns_a_function_that_is_not_linear() {
        let scores = fit_and_score(Input::Free);
        assert!(scores[10] > 2.0 && scores[6].max(scores[14]) < -2.0, "{scores:?}");
    }

    #[test]
    fn a_constrained_feature_stays_monotonic_whatever_the_examples_say() {
        assert!(fit_and_score(Input::Rising).is_sorted_by(|a, b| *a <= b + 1e-4));
        assert!(fit_and_score(Input::Falling).is_sorted_by(|a, b| a + 1e-4 >= *b));
    }
}

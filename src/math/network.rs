//! A scoring network over named features: a linear term plus one ReLU layer. Inputs are sparse.

use std::hash::Hash;
use std::marker::PhantomData;

use enum_map::{Enum, EnumMap};
use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{dot, with_simd};

/// Rows are padded to a multiple of this many weights, which the kernel holds in registers.
const LANES: usize = 32;
/// So that a count of features fits a byte.
const MAX_FEATURES: usize = 255;

/// The indices and values of the features that are not zero.
pub type SparseInput = [(u16, f32)];
/// The linear term, then the pre-activation of each hidden unit.
pub type Sums = SmallVec<f32, 192>;

/// A monotonicity constraint, which keeps a bias of the examples from reversing the evidence.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Free,
    Raises,
    Lowers,
}

/// A feature, as an enum's variant. Model files store its name, so they outlast a change of the feature set.
pub trait Named: Enum + Copy + Eq + Hash + Send + Sync + Serialize + DeserializeOwned {
    fn effect(self) -> Effect;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Stored<F>", into = "Stored<F>", bound = "F: Named")]
pub struct Network<F: Named> {
    /// A row for each feature, a row of biases, and a row of output weights. Column 0 is the linear term.
    pub(super) parameters: Vec<f32>,
    /// Subtracted from the inputs: each feature's mean among the correct answers of the first training.
    pub(super) means: Vec<f32>,
    pub(super) hidden_units: usize,
    /// The biases with `means` folded in, so that inputs stay sparse.
    pub(super) folded_biases: Vec<f32>,
    /// Column 0, contiguous.
    linear_weights: Vec<f32>,
    features: PhantomData<F>,
}

/// For each feature its mean and its row.
#[derive(Serialize, Deserialize)]
#[serde(bound = "F: Named")]
struct Stored<F: Named> {
    #[serde(deserialize_with = "read_known_rows")]
    features: IndexMap<F, (f32, Vec<f32>)>,
    biases: Vec<f32>,
    output: Vec<f32>,
}

/// A feature's mean and its weights.
type FeatureRow = (f32, Vec<f32>);

/// Leaves out the rows of features that no longer exist.
fn read_known_rows<'de, F: Named, D: serde::Deserializer<'de>>(source: D) -> Result<IndexMap<F, FeatureRow>, D::Error> {
    let parse = |name: &str| F::deserialize(serde::de::value::StrDeserializer::<D::Error>::new(name)).ok();
    let rows = IndexMap::<String, FeatureRow>::deserialize(source)?;
    Ok(rows.into_iter().filter_map(|(name, row)| Some((parse(&name)?, row))).collect())
}

/// Hands `take` the nonzero `values`, with their indices counted from `first_index`.
#[inline(always)]
pub fn list_nonzero<T>(values: &[f32], first_index: usize, take: impl FnOnce(&SparseInput) -> T) -> T {
    let (mut entries, mut count) = ([(0, 0.0); MAX_FEATURES + 1], 0_u8);
    // Branch-free, since the pattern of zeros is unpredictable.
    for (index, &value) in (first_index..).zip(values) {
        entries[usize::from(count)] = (index as u16, value);
        count += u8::from(value.to_bits() << 1 != 0);
    }
    take(&entries[..count.into()])
}

impl<F: Named> Network<F> {
    /// A network whose score is `linear`, with seeded hidden units that have almost no effect yet.
    pub fn new(linear: &EnumMap<F, f32>, hidden_units: usize) -> Self {
        let (mut random, spread) = (fastrand::Rng::with_seed(0), 4.0 / (linear.len() as f32 + 4.0).sqrt());
        let mut create_row = |first: f32| -> Vec<f32> {
            [first].into_iter().chain((0..hidden_units).map(|_| spread * (random.f32() - 0.5))).collect()
        };
        let features = linear.iter().map(|(feature, &weight)| (feature, (0.0, create_row(weight)))).collect();
        let output = (0..hidden_units).map(|unit| [0.001, -0.001][unit % 2]).collect();
        Self::from_rows(Stored { features, biases: create_row(0.0), output })
    }

    /// A feature that `stored` lacks has no effect.
    fn from_rows(Stored { mut features, biases, output }: Stored<F>) -> Self {
        const { assert!(size_of::<EnumMap<F, u8>>() <= MAX_FEATURES) };
        let rows = EnumMap::from_fn(|feature: F| features.swap_remove(&feature).unwrap_or_default());
        let (width, output_row) = (biases.len().next_multiple_of(LANES), [&[1.0], &output[..]].concat());
        let all = rows.values().map(|row| &row.1).chain([&biases, &output_row]);
        let mut network = Self {
            parameters: all.flat_map(|row| row.iter().copied().chain(std::iter::repeat(0.0)).take(width)).collect(),
            means: rows.values().map(|row| row.0.clamp(-1e3, 1e3)).collect(),
            hidden_units: output.len(),
            folded_biases: vec![0.0; width],
            linear_weights: Vec::new(),
            features: PhantomData,
        };
        network.fold_means();
        network
    }

    pub(super) fn fold_means(&mut self) {
        let mut biases = self.row(self.means.len()).to_vec();
        self.means.iter().enumerate().for_each(|(index, mean)| add_scaled(&mut biases, self.row(index), -mean));
        self.folded_biases = biases;
        self.linear_weights = (0..self.means.len()).map(|index| self.row(index)[0]).collect();
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.folded_biases.len()
    }

    #[inline(always)]
    pub(super) fn row(&self, index: usize) -> &[f32] {
        &self.parameters[index * self.width()..][..self.width()]
    }

    pub fn parameters(&self) -> impl Iterator<Item = &f32> {
        self.parameters.iter()
    }

    pub fn linear_weights(&self) -> EnumMap<F, f32> {
        EnumMap::from_fn(|feature: F| self.linear_weights[feature.into_usize()])
    }

    /// The score at the features' means is unchanged.
    pub fn set_linear_weight(&mut self, feature: F, weight: f32) {
        let index = feature.into_usize() * self.width();
        self.parameters[index] = weight;
        self.fold_means();
    }

    pub fn score(&self, features: &EnumMap<F, f32>) -> f32 {
        if self.hidden_units == 0 {
            return dot(features.as_slice(), &self.linear_weights) + self.folded_biases[0];
        }
        self.score_from(&self.folded_biases, features, 0)
    }

    /// The sums of the features before `end`, for [`Network::score_from`].
    pub fn partial_sums(&self, features: &EnumMap<F, f32>, end: usize) -> Box<[f32]> {
        let mut sums = Box::<[f32]>::from(&self.folded_biases[..]);
        with_simd(
            #[inline(always)]
            || {
                list_nonzero(
                    &features.as_slice()[..end],
                    0,
                    #[inline(always)]
                    |input| self.accumulate(input, &mut sums),
                )
            },
        );
        sums
    }

    /// The score, given the sums of the features before `start`.
    pub fn score_from(&self, sums: &[f32], features: &EnumMap<F, f32>, start: usize) -> f32 {
        with_simd(
            #[inline(always)]
            || {
                list_nonzero(
                    &features.as_slice()[start..],
                    start,
                    #[inline(always)]
                    |input| self.activate(input, sums),
                )
            },
        )
    }

    #[inline(always)]
    pub(super) fn accumulate(&self, input: &SparseInput, sums: &mut [f32]) {
        for (block, sums) in sums.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            *sums = self.accumulate_block(input, block, *sums);
        }
    }

    /// Without fused operations, every processor gives the same result.
    #[inline(always)]
    fn accumulate_block(&self, input: &SparseInput, block: usize, mut sums: [f32; LANES]) -> [f32; LANES] {
        let (rows, blocks) = (self.parameters.as_chunks::<LANES>().0, self.width() / LANES);
        for &(index, value) in input {
            let row = &rows[usize::from(index) * blocks + block];
            sums = std::array::from_fn(|lane| sums[lane] + value * row[lane]);
        }
        sums
    }

    /// The score for `sums` plus those of `input`.
    #[inline(always)]
    pub(super) fn activate(&self, input: &SparseInput, sums: &[f32]) -> f32 {
        let (outputs, mut totals, mut linear) =
            (self.row(self.means.len() + 1).as_chunks::<LANES>().0, [0.0_f32; 8], 0.0);
        for (block, (&sums, output)) in sums.as_chunks::<LANES>().0.iter().zip(outputs).enumerate() {
            let sums = self.accumulate_block(input, block, sums);
            linear = if block == 0 { sums[0] } else { linear };
            for (sums, output) in sums.as_chunks::<8>().0.iter().zip(output.as_chunks::<8>().0) {
                totals = std::array::from_fn(|lane| {
                    totals[lane] + output[lane] * if sums[lane] > 0.0 { sums[lane] } else { 0.0 }
                });
            }
        }
        totals.iter().sum::<f32>() + linear.min(0.0)
    }

    /// The derivative of the score by each of `sums`, times `factor`.
    #[inline(always)]
    pub(super) fn backward(&self, sums: &[f32], factor: f32) -> Sums {
        let mut derivatives = Sums::from(sums);
        for (sum, weight) in derivatives.iter_mut().zip(self.row(self.means.len() + 1)) {
            *sum = if *sum > 0.0 { factor * weight } else { 0.0 };
        }
        derivatives[0] = factor;
        derivatives
    }

    /// What each feature adds to the score by differing from its mean, and the remainder. The network is locally linear.
    pub fn attribute(&self, features: &EnumMap<F, f32>) -> (EnumMap<F, f32>, f32) {
        let derivatives = self.backward(&self.partial_sums(features, features.len()), 1.0);
        let slope = |index: usize| self.row(index).iter().zip(&derivatives).map(|(a, b)| a * b).sum::<f32>();
        let part = |feature: F| slope(feature.into_usize()) * (features[feature] - self.means[feature.into_usize()]);
        (EnumMap::from_fn(part), slope(self.means.len()))
    }

    /// The network whose score is this one's plus `factor` times that of `other`.
    pub fn add(&self, other: &Self, factor: f32) -> Self {
        let mut other = other.clone();
        let mut biases = other.folded_biases.clone();
        self.means.iter().enumerate().for_each(|(index, &mean)| add_scaled(&mut biases, other.row(index), mean));
        other.parameters[self.means.len() * biases.len()..][..biases.len()].copy_from_slice(&biases);
        let (mut sum, other) = (Stored::from(self.clone()), Stored::from(other));
        let rows = sum.features.values_mut().map(|row| &mut row.1).chain([&mut sum.biases]);
        for (row, added) in rows.zip(other.features.values().map(|row| &row.1).chain([&other.biases])) {
            row[0] += factor * added[0];
            row.extend(&added[1..]);
        }
        sum.output.extend(other.output.iter().map(|weight| factor * weight));
        Self::from_rows(sum)
    }
}

#[inline(always)]
pub(super) fn add_scaled(sums: &mut [f32], row: &[f32], factor: f32) {
    sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += factor * value);
}

impl<F: Named> From<Network<F>> for Stored<F> {
    fn from(network: Network<F>) -> Self {
        let (row, count) = (|index: usize| network.row(index)[..=network.hidden_units].to_vec(), network.means.len());
        let features = (0..count).map(|index| (F::from_usize(index), (network.means[index], row(index)))).collect();
        Self { features, biases: row(count), output: row(count + 1)[1..].to_vec() }
    }
}

impl<F: Named> TryFrom<Stored<F>> for Network<F> {
    type Error = &'static str;

    fn try_from(stored: Stored<F>) -> Result<Self, Self::Error> {
        let is_rectangular = stored
            .features
            .values()
            .map(|row| &row.1)
            .chain([&stored.biases])
            .all(|row| row.len() == stored.output.len() + 1);
        is_rectangular.then(|| Self::from_rows(stored)).ok_or("its rows of weights differ in length")
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum, Serialize, Deserialize)]
    pub enum Input {
        Free,
        Rising,
        Falling,
    }

    impl Named for Input {
        fn effect(self) -> Effect {
            [Effect::Free, Effect::Raises, Effect::Lowers][self as usize]
        }
    }

    fn create_random_network(random: &mut fastrand::Rng) -> Network<Input> {
        let mut stored = Stored::from(Network::new(&EnumMap::from_fn(|_| random.f32() - 0.5), random.usize(..100)));
        stored.output.fill_with(|| random.f32() - 0.5);
        stored.features.values_mut().for_each(|row| row.0 = random.f32());
        Network::from_rows(stored)
    }

    fn score_naively(network: &Network<Input>, features: &EnumMap<Input, f32>) -> f32 {
        let stored = Stored::from(network.clone());
        let sum = |column: usize| {
            let terms = stored.features.iter().map(|(&input, (mean, row))| (features[input] - mean) * row[column]);
            terms.sum::<f32>() + stored.biases[column]
        };
        sum(0) + (1..).zip(&stored.output).map(|(column, weight)| weight * sum(column).max(0.0)).sum::<f32>()
    }

    #[test]
    fn sparse_kernel_attribution_and_sum_match_the_dense_formula() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let (first, second) = (create_random_network(&mut random), create_random_network(&mut random));
            let features = EnumMap::from_fn(|_| f32::from(random.i8(-2..3)));
            let (expected, (parts, remainder)) = (score_naively(&first, &features), first.attribute(&features));
            assert!((first.score(&features) - expected).abs() < 1e-3);
            assert!((first.score_from(&first.partial_sums(&features, 2), &features, 2) - expected).abs() < 1e-3);
            assert!((parts.values().sum::<f32>() + remainder - expected).abs() < 1e-3);
            let difference = expected - score_naively(&second, &features);
            assert!((first.add(&second, -1.0).score(&features) - difference).abs() < 1e-3);
        }
    }
}

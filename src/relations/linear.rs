//! The linear model: logistic regression, trained by AdaGrad with dropout.

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::features::Extractor;
use super::options::TrainingSet;
use crate::candidates::Retriever;
use crate::embed::softmax_rows;
use crate::math::{Clustered, Key, Weight};

const EPOCHS: usize = 20;
const RATE: f32 = 0.2;
const DROPOUT: f32 = 0.4;
const MIN_USES: u32 = 2;
/// A label with a smaller slope is left alone, which keeps the weights sparse.
const MIN_SLOPE: f32 = 0.003;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linear {
    /// Of the words of the home that it was trained with, since another home's differ.
    #[serde(with = "crate::home::packed")]
    pub clusters: Vec<Clustered>,
    #[serde(with = "crate::home::packed")]
    pub weights: Vec<Weight>,
}

impl Linear {
    pub fn train(set: &TrainingSet, retriever: &Retriever) -> Self {
        let (clusters, count) = (retriever.clusters(Some(retriever.index.language())).to_vec(), set.classes);
        let extractor = Extractor { retriever, clusters: &clusters };
        let mut examples: Vec<(Vec<(Key, f32)>, usize)> =
            set.examples.par_iter().map(|&(pair, class)| (extractor.features(pair), class)).collect();
        let mut uses: IndexMap<Key, u32, FxBuildHasher> = IndexMap::default();
        examples.iter().flat_map(|example| &example.0).for_each(|feature| *uses.entry(feature.0).or_default() += 1);
        uses.retain(|_, uses| *uses >= MIN_USES);
        for (features, _) in &mut examples {
            features.retain_mut(|feature| uses.get_index_of(&feature.0).map(|row| feature.0 = row as u32).is_some());
        }

        let (mut weights, mut squares) = (vec![0.0_f32; uses.len() * count], vec![0.1_f32; uses.len()]);
        let (mut random, epochs) = (fastrand::Rng::with_seed(set.options.seed), set.options.epochs.unwrap_or(EPOCHS));
        let bar = set.progress.bar("training", epochs as u64);
        for _ in bar.wrap_iter(0..epochs) {
            random.shuffle(&mut examples);
            for (features, class) in &examples {
                let kept = features.iter().filter(|_| random.f32() >= DROPOUT);
                let kept: Vec<(usize, f32)> =
                    kept.map(|&(row, value)| (row as usize, value / (1.0 - DROPOUT))).collect();
                let mut slopes = vec![0.0; count];
                for &(row, value) in &kept {
                    slopes.iter_mut().zip(&weights[row * count..]).for_each(|(score, weight)| *score += weight * value);
                }
                softmax_rows(&mut slopes, count);
                slopes[*class] -= 1.0;
                let steep: Vec<(usize, f32)> =
                    slopes.into_iter().enumerate().filter(|each| each.1.abs() >= MIN_SLOPE).collect();
                let square: f32 = steep.iter().map(|each| each.1 * each.1).sum();
                for &(row, value) in &kept {
                    // Without the feature's value, so that one with small values keeps small weights.
                    squares[row] += square;
                    let step = RATE * value / squares[row].sqrt().max(1.0);
                    steep.iter().for_each(|&(class, slope)| weights[row * count + class] -= step * slope);
                }
            }
        }
        let rows = uses.keys().zip(weights.chunks_exact(count));
        let weights = rows
            .flat_map(|(&feature, row)| (0..count).filter_map(move |class| Weight::new(feature, class, row[class])));
        let mut weights: Vec<Weight> = weights.collect();
        weights.sort_unstable();
        Self { clusters, weights }
    }
}

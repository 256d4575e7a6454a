//! Training the encoder model by Adam, and storing how it differs from the encoder.

use half::f16;
use half::slice::HalfFloatSliceExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::network::{Marked, Network, Trace};
use super::options::TrainingSet;
use crate::Result;
use crate::embed::{Encoder, softmax_rows};
use crate::math::Adam;

const BATCH: usize = 32;
/// Each thread takes a share of a batch, and needs a copy of all slopes.
const MAX_SHARES: usize = 4;
/// By default, it goes through the pairs as often as makes about so many tokens.
const TOKENS: usize = 1_200_000;
const EPOCHS: (usize, usize) = (2, 20);
const BODY_RATE: f32 = 2e-4;
const HEAD_RATE: f32 = 5e-4;
/// The share of the steps in which the rates rise. They then fall to 0.
const WARM_UP: f32 = 0.08;
const DROPOUT: f32 = 0.1;
const SMOOTHING: f32 = 0.05;
/// Changes are stored in a byte each, with a factor for so many.
const BLOCK: usize = 1024;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tuned {
    /// The name of the encoder that it changes.
    pub encoder: String,
    pub is_typed: bool,
    pub layers: usize,
    #[serde(with = "crate::home::packed")]
    changes: Vec<i8>,
    #[serde(with = "crate::home::packed")]
    factors: Vec<f32>,
}

/// A pair, its class, and the states that the frozen layers give its tokens.
type Example = (Marked, usize, Vec<f16>);

impl Tuned {
    pub fn train(set: &TrainingSet, encoder: &Encoder) -> Result<Self> {
        let bert = encoder.model()?;
        let layers = set.options.layers.unwrap_or(bert.layers().len() / 2).min(bert.layers().len());
        let network = Network { bert, layers, classes: set.classes };
        let typed = set.examples.iter().filter(|(pair, _)| pair.types.iter().any(Option::is_some));
        let is_typed = 2 * typed.count() > set.examples.len();
        let bar = set.progress.bar("encoding", set.examples.len() as u64);
        let prepare = |batch: &[(&_, usize)]| {
            let marked: Vec<Marked> =
                batch.iter().map(|(pair, _)| Marked::new(pair, is_typed, encoder)).collect::<Result<_>>()?;
            let (states, rows) =
                bert.states(&marked.iter().map(|each| &each.tokens).collect::<Vec<_>>(), network.frozen_layers());
            let halved = rows.into_iter().map(|rows| {
                states[rows.start * bert.width..rows.end * bert.width]
                    .iter()
                    .map(|&value| f16::from_f32(value))
                    .collect()
            });
            bar.inc(batch.len() as u64);
            Ok(marked
                .into_iter()
                .zip(batch)
                .zip(halved)
                .map(|((marked, example), states)| (marked, example.1, states))
                .collect())
        };
        let batches: Vec<Vec<Example>> = set.examples.par_chunks(BATCH / 2).map(prepare).collect::<Result<_>>()?;
        drop(bar);

        let mut values = fit(network, batches.into_iter().flatten().collect(), set);
        values.iter_mut().zip(network.untrained()).for_each(|(value, before)| *value -= before);
        let factor = |block: &[f32]| block.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
        let factors: Vec<f32> = values.chunks(BLOCK).map(factor).collect();
        let changes =
            values.iter().enumerate().map(|(place, change)| (change / factors[place / BLOCK]).round() as i8).collect();
        Ok(Self { encoder: encoder.summary.model.clone(), is_typed, layers, changes, factors })
    }

    /// `None` if it does not fit the network.
    pub fn values(&self, network: Network) -> Option<Vec<f32>> {
        let mut values = network.untrained();
        let fits = values.len() == self.changes.len() && values.len().div_ceil(BLOCK) == self.factors.len();
        for ((block, changes), factor) in values.chunks_mut(BLOCK).zip(self.changes.chunks(BLOCK)).zip(&self.factors) {
            block.iter_mut().zip(changes).for_each(|(value, &change)| *value += f32::from(change) * factor);
        }
        (fits && self.factors.iter().all(|factor| factor.abs() < 1.0)).then_some(values)
    }
}

fn fit(network: Network, mut examples: Vec<Example>, set: &TrainingSet) -> Vec<f32> {
    let tokens: usize = examples.iter().map(|example| example.0.tokens.len()).sum();
    let epochs = set.options.epochs.unwrap_or(((TOKENS + tokens / 2) / tokens.max(1)).clamp(EPOCHS.0, EPOCHS.1));
    let (steps, shares) = (epochs * examples.len().div_ceil(BATCH), rayon::current_num_threads().min(MAX_SHARES));
    let (mut values, body) = (network.untrained(), network.body_size());
    let (mut slopes, mut adam) = (vec![vec![0.0; values.len()]; shares], Adam::new(values.len()));
    let mut random = fastrand::Rng::with_seed(set.options.seed);
    let bar = set.progress.bar("training", steps as u64);
    for epoch in 1..=epochs {
        random.shuffle(&mut examples);
        let mut loss = 0.0;
        for batch in examples.chunks(BATCH) {
            let parts: Vec<_> = batch.chunks(batch.len().div_ceil(shares)).map(|part| (part, random.fork())).collect();
            let used = &mut slopes[..parts.len()];
            let losses = parts
                .into_par_iter()
                .zip(&mut *used)
                .map(|((part, random), slopes)| learn(network, &values, part, random, slopes));
            loss += losses.collect::<Vec<f32>>().iter().sum::<f32>();
            let done = (adam.step_count + 1) as f32 / (steps + 1) as f32;
            let rate = (done / WARM_UP).min((1.0 - done) / (1.0 - WARM_UP));
            adam.update(&mut values, used, |place| rate * if place < body { BODY_RATE } else { HEAD_RATE });
            bar.inc(1);
        }
        set.progress.notice(&format!("epoch {epoch} of {epochs}: loss {:.3}", loss / examples.len() as f32));
    }
    values
}

/// Sets the slopes of the loss of these examples, and gives that loss.
fn learn(network: Network, values: &[f32], examples: &[Example], mut random: fastrand::Rng, slopes: &mut [f32]) -> f32 {
    let mut dropout = || if random.f32() < DROPOUT { 0.0 } else { 1.0 / (1.0 - DROPOUT) };
    let mut states: Vec<f32> = examples.iter().flat_map(|example| example.2.to_f32_vec()).collect();
    // The frozen layers have no dropout of their own.
    states.iter_mut().filter(|_| network.layers > 0).for_each(|value| *value *= dropout());
    let (batch, mut trace) = (examples.iter().map(|example| &example.0).collect::<Vec<_>>(), Trace::default());
    let mut scores = network.forward(values, &batch, states, Some((&mut trace, &mut dropout)));
    softmax_rows(&mut scores, network.classes);
    let mut loss = 0.0;
    for (row, &(_, class, _)) in scores.chunks_exact_mut(network.classes).zip(examples) {
        loss -= row[class].ln();
        row[class] -= 1.0 - SMOOTHING;
        row.iter_mut().for_each(|slope| *slope = (*slope - SMOOTHING / network.classes as f32) / BATCH as f32);
    }
    network.backward(values, &trace, &scores, slopes);
    loss
}

//! One layer of a transformer, forwards and backwards. The tokens of a whole batch form one matrix with no padding, and
//! only attention looks at where each text ends.

use std::ops::Range;

use ndarray::linalg::general_mat_mul as multiply;
use ndarray::s;

use super::kernels::{Affine, Standard, add, gelu, gelu_back, softmax_rows, sum_of};
use crate::math::{rows, rows_mut};

/// The parts of a layer, in the order in which they are used and stored.
pub const PARTS: [&str; 8] = ["query", "key", "value", "mix", "mix_norm", "up", "down", "down_norm"];

#[derive(Clone, Copy)]
pub struct Layer<'a> {
    pub parts: [Affine<&'a [f32]>; 8],
    pub heads: usize,
    pub epsilon: f32,
}

/// What a pass forwards leaves for the one backwards.
#[derive(Default)]
pub struct Tape {
    inputs: Vec<f32>,
    query_key_value: [Vec<f32>; 3],
    shares: Vec<f32>,
    attended: Vec<f32>,
    mixed: Vec<f32>,
    raised: Vec<f32>,
    widened: Vec<f32>,
    norms: [Standard; 2],
}

impl<'a> Layer<'a> {
    /// All parameters, end to end.
    pub fn values(&self) -> impl Iterator<Item = f32> + use<'a> {
        self.parts.into_iter().flat_map(|part| [part.weight, part.bias]).flatten().copied()
    }

    pub fn size(&self) -> usize {
        self.parts.iter().map(|part| part.weight.len() + part.bias.len()).sum()
    }

    /// A layer of this shape with other [`Layer::values`].
    pub fn with<'b>(&self, mut values: &'b [f32]) -> Layer<'b> {
        let mut take = |like: &[f32]| values.split_off(..like.len()).unwrap_or_default();
        let parts = self.parts.map(|part| Affine { weight: take(part.weight), bias: take(part.bias) });
        Layer { parts, heads: self.heads, epsilon: self.epsilon }
    }

    /// `states` has a row for each token, and `texts` the rows of each text.
    pub fn forward(&self, states: Vec<f32>, texts: &[Range<usize>], mut tape: Option<&mut Tape>) -> Vec<f32> {
        let [query, key, value, mix, mix_norm, up, down, down_norm] = self.parts;
        let query_key_value = [query, key, value].map(|part| part.project(&states));
        let (attended, shares) = self.attend(&query_key_value, texts, tape.is_some());
        let mut mixed = mix.project(&attended);
        add(&mut mixed, &states);
        mix_norm.normalise(&mut mixed, self.epsilon, tape.as_mut().map(|tape| &mut tape.norms[0]));
        let mut widened = up.project(&mixed);
        let raised = if tape.is_some() { widened.clone() } else { Vec::new() };
        gelu(&mut widened);
        let mut outputs = down.project(&widened);
        add(&mut outputs, &mixed);
        down_norm.normalise(&mut outputs, self.epsilon, tape.as_mut().map(|tape| &mut tape.norms[1]));
        if let Some(tape) = tape {
            let norms = std::mem::take(&mut tape.norms);
            *tape = Tape { inputs: states, query_key_value, shares, attended, mixed, raised, widened, norms };
        }
        outputs
    }

    /// Turns the `slopes` of the outputs into those of the inputs, and sets those of the [`Layer::values`].
    pub fn backward(&self, tape: &Tape, texts: &[Range<usize>], slopes: &mut [f32], mut own: &mut [f32]) {
        let mut take = |like: &[f32]| own.split_off_mut(..like.len()).unwrap_or_default();
        let parts = self.parts.map(|part| (part, Affine { weight: take(part.weight), bias: take(part.bias) }));
        let [query, key, value, mix, mix_norm, up, down, down_norm] = parts;
        down_norm.0.normalise_back(&tape.norms[1], slopes, down_norm.1);
        let mut of_widened = vec![0.0; tape.widened.len()];
        down.0.project_back(&tape.widened, slopes, down.1, &mut of_widened);
        gelu_back(&tape.raised, &mut of_widened);
        up.0.project_back(&tape.mixed, &of_widened, up.1, slopes);
        mix_norm.0.normalise_back(&tape.norms[0], slopes, mix_norm.1);
        let mut of_attended = vec![0.0; slopes.len()];
        mix.0.project_back(&tape.attended, slopes, mix.1, &mut of_attended);
        for ((part, own), of_outputs) in
            [query, key, value].into_iter().zip(self.attend_back(tape, texts, &of_attended))
        {
            part.project_back(&tape.inputs, &of_outputs, own, slopes);
        }
    }

    fn width(&self) -> usize {
        self.parts[0].bias.len()
    }

    /// The first row, first column, rows and columns of each head of each text.
    fn blocks(&self, texts: &'a [Range<usize>]) -> impl Iterator<Item = [usize; 4]> + use<'a> {
        let (heads, size) = (self.heads, self.width() / self.heads);
        texts.iter().flat_map(move |text| (0..heads).map(move |head| [text.start, head * size, text.len(), size]))
    }

    /// Also gives each block's square of attention, if it `keeps` those.
    fn attend(&self, parts: &[Vec<f32>; 3], texts: &[Range<usize>], keeps: bool) -> (Vec<f32>, Vec<f32>) {
        let (mut attended, mut all_shares) = (vec![0.0; parts[0].len()], Vec::new());
        for [row, column, count, size] in self.blocks(texts) {
            let [query, key, value] = parts
                .each_ref()
                .map(|part| rows(part, self.width()).slice_move(s![row..row + count, column..column + size]));
            let start = if keeps { all_shares.len() } else { 0 };
            all_shares.resize(start + count * count, 0.0);
            let shares = &mut all_shares[start..];
            multiply((size as f32).sqrt().recip(), &query, &key.t(), 0.0, &mut rows_mut(shares, count));
            softmax_rows(shares, count);
            let mut out = rows_mut(&mut attended, self.width()).slice_move(s![row..row + count, column..column + size]);
            multiply(1.0, &rows(shares, count), &value, 0.0, &mut out);
        }
        (attended, all_shares)
    }

    fn attend_back(&self, tape: &Tape, texts: &[Range<usize>], slopes: &[f32]) -> [Vec<f32>; 3] {
        let mut all = [(); 3].map(|()| vec![0.0; slopes.len()]);
        let (mut all_shares, mut of_scores) = (&tape.shares[..], Vec::new());
        for [row, column, count, size] in self.blocks(texts) {
            let block = |values| rows(values, self.width()).slice_move(s![row..row + count, column..column + size]);
            let ([query, key, value], slopes) =
                (tape.query_key_value.each_ref().map(|part| block(part)), block(slopes));
            let [mut of_query, mut of_key, mut of_value] = all
                .each_mut()
                .map(|part| rows_mut(part, self.width()).slice_move(s![row..row + count, column..column + size]));
            let shares = all_shares.split_off(..count * count).unwrap_or_default();
            multiply(1.0, &rows(shares, count).t(), &slopes, 0.0, &mut of_value);
            of_scores.resize(count * count, 0.0);
            multiply(1.0, &slopes, &value.t(), 0.0, &mut rows_mut(&mut of_scores, count));
            for (slopes, shares) in of_scores.chunks_exact_mut(count).zip(shares.chunks_exact(count)) {
                let mean = sum_of(slopes, shares, |slope, share| slope * share);
                slopes.iter_mut().zip(shares).for_each(|(slope, share)| *slope = (*slope - mean) * share);
            }
            let (of_scores, scale) = (rows(&of_scores, count), (size as f32).sqrt().recip());
            multiply(scale, &of_scores, &key, 0.0, &mut of_query);
            multiply(scale, &of_scores.t(), &query, 0.0, &mut of_key);
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_slopes_are_those_that_small_steps_show() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut draw = |count: usize| (0..count).map(|_| random.f32() - 0.5).collect::<Vec<f32>>();
        let sizes = [(64, 8), (64, 8), (64, 8), (64, 8), (8, 8), (96, 12), (96, 8), (8, 8)];
        let parts = sizes.map(|(weight, bias)| [draw(weight), draw(bias)]);
        let layer = Layer {
            parts: parts.each_ref().map(|[weight, bias]| Affine { weight: &weight[..], bias: &bias[..] }),
            heads: 2,
            epsilon: 1e-5,
        };
        let (texts, direction) = ([0..1, 1..5], draw(40));
        // The inputs follow the parameters.
        let all: Vec<f32> = layer.values().chain(draw(40).into_iter().map(|value| 4.0 * value)).collect();
        let loss = |all: &[f32], tape: Option<&mut Tape>| {
            let outputs = layer.with(all).forward(all[layer.size()..].to_vec(), &texts, tape);
            sum_of(&outputs, &direction, |a, b| a * b)
        };
        let (mut tape, mut slopes) = (Tape::default(), [vec![0.0; layer.size()], direction.clone()].concat());
        loss(&all, Some(&mut tape));
        let (own, of_inputs) = slopes.split_at_mut(layer.size());
        layer.backward(&tape, &texts, of_inputs, own);
        for (place, slope) in slopes.into_iter().enumerate() {
            let [lower, higher] = [-0.01, 0.01].map(|step| {
                let mut moved = all.clone();
                moved[place] += step;
                loss(&moved, None)
            });
            assert!((slope - (higher - lower) / 0.02).abs() < 1e-3, "{place}: {slope} {}", (higher - lower) / 0.02);
        }
    }
}

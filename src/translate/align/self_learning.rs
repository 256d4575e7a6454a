//! Finding more pairs from a few, or from none: fit Procrustes, take the best matches as pairs, and repeat.

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::map::{Affine, Axes, Map, gather, with_eigenvalues};
use crate::math::{Matrix, Scored, centre, dot, nearest};
use crate::translate::csls::hub_penalties_among;
use crate::translate::vectors::Pair;

const REFINEMENT_WORDS: usize = 15_000;
const MAX_REFINEMENTS: usize = 8;
/// A refinement must raise the mean CSLS by this much to be followed by another.
const MIN_GAIN: f32 = 0.002;
const STRUCTURE_WORDS: usize = 4000;
/// From a poor start, each match is kept only with these chances, round after round, to escape from wrong ones.
const CHANCES: [(f32, usize); 4] = [(0.1, 40), (0.2, 15), (0.4, 10), (1.0, 5)];

/// Both spaces, each with its whitening.
pub struct Spaces<'a> {
    raw: [Matrix<'a>; 2],
    whitenings: [Affine; 2],
    /// The most frequent words, whitened.
    heads: [Vec<f32>; 2],
    dimensions: usize,
}

impl<'a> Spaces<'a> {
    pub fn new(source: Matrix<'a>, target: Matrix<'a>, words: usize) -> Self {
        let raw = [source, target];
        let whitenings = raw.map(|space| Affine::whitening(space.head(words)));
        let heads = [0, 1].map(|side| whitenings[side].apply(raw[side].head(REFINEMENT_WORDS)));
        Self { raw, whitenings, heads, dimensions: source.dimensions }
    }

    /// Into the target's own space, with more weight on the directions where the pairs agree.
    pub fn map(&self, pairs: &[Pair]) -> Map {
        let Axes { source, target, agreement } = self.axes(pairs);
        let linear =
            (source * ndarray::aview1(&agreement).mapv(f32::sqrt)).dot(&target.t()).dot(&self.whitenings[1].linear);
        let sample = Affine::of(linear.clone()).unscaled(self.head(0, 1000));
        let length = (dot(&sample, &sample) / self.head(0, 1000).len() as f32).sqrt().max(f32::MIN_POSITIVE);
        Map { preparation: self.whitenings[0].clone(), learned: Affine::of(linear / length) }
    }

    /// The mutual best matches that `start` leads to, and their quality. `known` pairs join every round.
    pub fn refine(&self, start: &[Pair], known: &[Pair]) -> (Vec<Pair>, f32) {
        let mut best = self.matches(start, REFINEMENT_WORDS, 1).mutual();
        for _ in 1..MAX_REFINEMENTS {
            let next = self.matches(&[known, &best.0].concat(), REFINEMENT_WORDS, 1).mutual();
            let gain = next.1 - best.1;
            best = if gain > 0.0 { next } else { best };
            if gain < MIN_GAIN {
                break;
            }
        }
        best
    }

    /// Pairs without a dictionary, from the start that ends better, and the name of that start.
    pub fn bootstrap(&self, identical: Vec<Pair>) -> (&'static str, Vec<Pair>) {
        let quality = |pairs: &[Pair]| self.matches(pairs, STRUCTURE_WORDS, 1).mutual().1;
        let by_structure = self.search(self.alike_in_structure());
        let by_spelling = (!identical.is_empty()).then(|| self.refine(&identical, &[]).0);
        match by_spelling.filter(|pairs| quality(pairs) >= quality(&by_structure)) {
            Some(pairs) => ("identical strings", pairs),
            None => ("the spaces' structure", self.refine(&by_structure, &[]).0),
        }
    }

    /// Pairs words whose similarities to the other words of their language, once sorted, are alike.
    fn alike_in_structure(&self) -> Vec<Pair> {
        let count = self.head(0, STRUCTURE_WORDS).len().min(self.head(1, STRUCTURE_WORDS).len());
        let profiles = |side: usize| {
            let words = self.head(side, count);
            let root = with_eigenvalues(&words.view().t().dot(&words.view()), |value| value.max(1e-3).powf(-0.5));
            let mut rows = Affine::of(root.dot(&words.view().t())).apply(words);
            rows.par_chunks_mut(count).for_each(|row| row.sort_unstable_by(f32::total_cmp));
            centre(&mut rows, count, usize::MAX);
            rows
        };
        let profiles = [profiles(0), profiles(1)];
        let [source, target] = profiles.each_ref().map(|values| Matrix { values, dimensions: count });
        Matches::between(source, target, 1).drawn(1.0, &mut fastrand::Rng::with_seed(0))
    }

    fn search(&self, mut pairs: Vec<Pair>) -> Vec<Pair> {
        let mut random = fastrand::Rng::with_seed(1);
        for chance in CHANCES.into_iter().flat_map(|(chance, rounds)| std::iter::repeat_n(chance, rounds)) {
            pairs = self.matches(&pairs, STRUCTURE_WORDS, (3.0 / chance) as usize).drawn(chance, &mut random);
        }
        pairs
    }

    fn head(&self, side: usize, count: usize) -> Matrix<'_> {
        Matrix { values: &self.heads[side], dimensions: self.dimensions }.head(count)
    }

    fn axes(&self, pairs: &[Pair]) -> Axes {
        let rows = |side: usize| {
            self.whitenings[side]
                .apply(Matrix { values: &gather(self.raw[side], pairs, side), dimensions: self.dimensions })
        };
        Axes::of(&rows(0), &rows(1), self.dimensions)
    }

    fn matches(&self, pairs: &[Pair], words: usize, depth: usize) -> Matches {
        let Axes { source, target, .. } = self.axes(pairs);
        let mapped = Affine::of(source.dot(&target.t())).apply(self.head(0, words));
        Matches::between(Matrix { values: &mapped, dimensions: self.dimensions }, self.head(1, words), depth)
    }
}

/// Each word's best matches by CSLS, in both directions.
pub struct Matches {
    forward: Vec<Vec<Scored>>,
    backward: Vec<Vec<Scored>>,
    /// The mean CSLS of each source word's best match.
    pub quality: f32,
}

impl Matches {
    pub fn between(source: Matrix, target: Matrix, depth: usize) -> Self {
        let bar = ProgressBar::hidden();
        let (of_targets, of_sources) =
            (hub_penalties_among(source, target, &bar), hub_penalties_among(target, source, &bar));
        let forward = nearest(source, target, &of_targets, depth, &bar);
        let csls = forward.iter().zip(&of_sources).filter_map(|(best, own)| Some(2.0 * (best.first()?.score - own)));
        let quality = csls.sum::<f32>() / source.len() as f32;
        Self { forward, backward: nearest(target, source, &of_sources, depth, &bar), quality }
    }

    pub fn mutual(self) -> (Vec<Pair>, f32) {
        let best = |lists: &[Vec<Scored>], row: u32| Some(lists[row as usize].first()?.row);
        let pairs = (0..self.forward.len() as u32).filter_map(|row| Some((row, best(&self.forward, row)?)));
        (pairs.filter(|&(from, to)| best(&self.backward, to) == Some(from)).collect(), self.quality)
    }

    /// For each word of both sides, its best match among those that each survive with this `chance`.
    fn drawn(&self, chance: f32, random: &mut fastrand::Rng) -> Vec<Pair> {
        let mut draw = |list: &Vec<Scored>| Some(list.iter().find(|_| random.f32() < chance)?.row);
        let mut pairs: Vec<Pair> =
            self.forward.iter().zip(0..).filter_map(|(list, row)| Some((row, draw(list)?))).collect();
        pairs.extend(self.backward.iter().zip(0..).filter_map(|(list, row)| Some((draw(list)?, row))));
        pairs
    }
}

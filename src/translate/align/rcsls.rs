//! RCSLS: gradient steps that raise each pair's CSLS above that of the source word's other neighbours.
//!
//! Joulin et al. (2018) push all neighbours away alike. Here a softmax weighs them, so that a pair that already
//! wins is left alone, and the targets' hubness is measured only now and then.

use indicatif::ProgressBar;

use super::map::{Map, gather};
use super::self_learning::Matches;
use crate::math::{Matrix, dot, make_unit, nearest, softmax};
use crate::translate::NEIGHBOURS;
use crate::translate::csls::hub_penalties_among;
use crate::translate::vectors::Pair;

const STEPS: usize = 60;
const BATCH_PAIRS: usize = 1024;
const STEPS_PER_HUBNESS: usize = 30;
const HUBNESS_WORDS: usize = 20_000;
const MATCHED_WORDS: usize = 25_000;
const SCORED_WORDS: usize = 10_000;
/// For 300 dimensions. It falls to 0 within a round.
const RATE: f32 = 10.0;
const OFFSET_RATE: f32 = 0.1;
const SHARPNESS: f32 = 10.0;

pub struct Descent<'a> {
    source: Matrix<'a>,
    target: Matrix<'a>,
    /// The pairs of each held-out word.
    held_out: &'a [&'a [Pair]],
}

impl<'a> Descent<'a> {
    pub fn new(source: Matrix<'a>, target: Matrix<'a>, held_out: &'a [&'a [Pair]]) -> Self {
        Self { source, target, held_out }
    }

    /// See [`super::Round::score`].
    pub fn score(&self, map: &Map) -> f64 {
        if self.held_out.is_empty() {
            return 100.0 * f64::from(self.matches(map, SCORED_WORDS).quality);
        }
        let words: Vec<Pair> = self.held_out.iter().map(|pairs| pairs[0]).collect();
        let mapped = map.apply(self.rows(&gather(self.source, &words, 0)));
        let best = nearest(self.rows(&mapped), self.target, &self.penalties(map), 1, &ProgressBar::hidden());
        let right = self
            .held_out
            .iter()
            .zip(best)
            .filter(|(pairs, best)| pairs.iter().any(|pair| best.iter().any(|hit| hit.row == pair.1)));
        100.0 * right.count() as f64 / words.len() as f64
    }

    pub fn mutual_matches(&self, map: &Map) -> Vec<Pair> {
        self.matches(map, MATCHED_WORDS).mutual().0
    }

    pub fn improve(&self, map: &mut Map, pairs: &[Pair], seed: u64) {
        let pairs: Vec<Pair> = pairs.iter().copied().filter(|pair| (pair.1 as usize) < self.target.len()).collect();
        let (mut random, mut penalties) = (fastrand::Rng::with_seed(seed), Vec::new());
        for step in (0..STEPS).take_while(|_| !pairs.is_empty()) {
            if step % STEPS_PER_HUBNESS == 0 {
                penalties = self.penalties(map);
            }
            let batch = random.choose_multiple(pairs.iter().copied(), BATCH_PAIRS);
            let inputs = map.preparation.apply(self.rows(&gather(self.source, &batch, 0)));
            let slopes = self.slopes(map.learned.unscaled(self.rows(&inputs)), &batch, &penalties);
            let slopes = self.rows(&slopes).view();
            let rate = RATE * (self.source.dimensions as f32 / 300.0) * (1.0 - step as f32 / STEPS as f32)
                / batch.len() as f32;
            map.learned.linear.scaled_add(rate, &self.rows(&inputs).view().t().dot(&slopes));
            let offsets = map.learned.offset.iter_mut().zip(slopes.columns());
            offsets.for_each(|(offset, slope)| *offset += OFFSET_RATE * rate * slope.sum());
        }
    }

    /// How each of the `mapped` rows should move.
    fn slopes(&self, mut mapped: Vec<f32>, batch: &[Pair], penalties: &[f32]) -> Vec<f32> {
        let width = self.source.dimensions;
        let lengths: Vec<f32> = mapped.chunks(width).map(|row| dot(row, row).sqrt().max(1e-3)).collect();
        mapped.chunks_mut(width).for_each(|row| _ = make_unit(row));
        let rivals = nearest(self.rows(&mapped), self.target, penalties, NEIGHBOURS, &ProgressBar::hidden());
        let mut slopes = gather(self.target, batch, 1);
        for (n, slope) in slopes.chunks_mut(width).enumerate() {
            let (point, gold) = (self.rows(&mapped).row(n as u32), batch[n].1);
            let others = rivals[n].iter().filter(|rival| rival.row != gold).map(|rival| (rival.row, rival.score));
            let all = others.chain([(gold, dot(point, slope) - penalties[gold as usize])]);
            for ((row, _), share) in all.clone().zip(softmax(all.map(|(_, score)| f64::from(SHARPNESS * score)))) {
                slope.iter_mut().zip(self.target.row(row)).for_each(|(slope, value)| *slope -= share as f32 * value);
            }
            // Only the direction counts, so the part along the point itself is taken out.
            let along = dot(slope, point);
            slope.iter_mut().zip(point).for_each(|(slope, value)| *slope = (*slope - along * value) / lengths[n]);
        }
        slopes
    }

    fn matches(&self, map: &Map, words: usize) -> Matches {
        Matches::between(self.rows(&map.apply(self.source.head(words))), self.target.head(words), 1)
    }

    fn penalties(&self, map: &Map) -> Vec<f32> {
        hub_penalties_among(self.rows(&map.apply(self.source.head(HUBNESS_WORDS))), self.target, &ProgressBar::hidden())
    }

    fn rows<'v>(&self, values: &'v [f32]) -> Matrix<'v> {
        Matrix { values, dimensions: self.source.dimensions }
    }
}

//! Keeping the best entities of a stream of scored names.

use std::cell::RefCell;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::base::{POINTS_PER_UNIT, Points};

/// An entity with its best name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub entity: u32,
    pub name: u32,
    pub score: Points,
}

impl Hit {
    pub fn units(&self) -> f64 {
        f64::from(self.score) / f64::from(POINTS_PER_UNIT)
    }

    /// Best first. Entities are numbered by kind and URI, which is how ties are broken.
    #[inline]
    pub fn order(&self) -> u64 {
        u64::from((i64::from(Points::MAX) - i64::from(self.score)) as u32) << 32 | u64::from(self.entity)
    }
}

/// Scores are counted in bins of `2^BIN_BITS` points, around 0.
const BIN_BITS: u32 = 3;
const BIN_COUNT: usize = 1 << 15;

thread_local! {
    static REUSED: RefCell<Top> = RefCell::default();
}

#[derive(Default)]
pub struct Top {
    count: usize,
    /// The best hit of each entity that was offered.
    hits: Vec<Hit>,
    positions: FxHashMap<u32, u32>,
    /// The number of hits in each bin, the bin of the threshold, and the number of hits from that bin up.
    histogram: Vec<u32>,
    lowest_bin: usize,
    kept_count: usize,
    /// No name that scores less can be among the best.
    pub threshold: Points,
}

fn bin_of(score: Points) -> usize {
    ((score >> BIN_BITS) + BIN_COUNT as Points / 2).clamp(0, BIN_COUNT as Points - 1) as usize
}

impl Top {
    /// The `count` best entities among those that `search` offers, each with its best name, best first.
    pub fn collect<E>(count: usize, search: impl FnOnce(&mut Self) -> Result<(), E>) -> Result<Vec<Hit>, E> {
        let mut top = REUSED.take();
        top.histogram.resize(BIN_COUNT, 0);
        // Half of the minimum leaves room to subtract gains.
        (top.count, top.lowest_bin, top.kept_count, top.threshold) = (count.max(1), 0, 0, Points::MIN / 2);
        search(&mut top)?;
        top.hits.iter().for_each(|hit| top.histogram[bin_of(hit.score)] = 0);
        let mut best: Vec<Hit> = top.hits.drain(..).filter(|hit| hit.score >= top.threshold).collect();
        best.sort_unstable_by_key(Hit::order);
        best.truncate(top.count);
        top.positions.clear();
        REUSED.set(top);
        Ok(best)
    }

    #[inline]
    pub fn offer(&mut self, hit: Hit) {
        if hit.score < self.threshold {
            return;
        }
        let position = *self.positions.entry(hit.entity).or_insert(self.hits.len() as u32) as usize;
        match self.hits.get_mut(position) {
            None => self.hits.push(hit),
            Some(known) if (known.score, Reverse(known.name)) >= (hit.score, Reverse(hit.name)) => return,
            Some(known) => {
                let bin = bin_of(std::mem::replace(known, hit).score);
                self.histogram[bin] -= 1;
                self.kept_count -= usize::from(bin >= self.lowest_bin);
            }
        }
        self.histogram[bin_of(hit.score)] += 1;
        self.kept_count += 1;
        if self.kept_count >= self.count {
            if self.lowest_bin == 0 {
                self.lowest_bin = self.hits.iter().map(|hit| bin_of(hit.score)).min().unwrap_or(0);
            }
            while self.kept_count - self.histogram[self.lowest_bin] as usize >= self.count {
                self.kept_count -= self.histogram[self.lowest_bin] as usize;
                self.lowest_bin += 1;
            }
            if self.lowest_bin > 0 {
                self.threshold = (self.lowest_bin as Points - BIN_COUNT as Points / 2) << BIN_BITS;
            }
        }
    }
}

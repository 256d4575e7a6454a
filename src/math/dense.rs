//! Arithmetic on dense vectors and scores.

use ndarray::{ArrayView2, ArrayViewMut2};
use rayon::prelude::*;

/// Vectors of one length, row after row.
#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    pub values: &'a [f32],
    pub dimensions: usize,
}

impl<'a> Matrix<'a> {
    pub fn len(&self) -> usize {
        self.values.len() / self.dimensions
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'a, f32> {
        self.values.chunks_exact(self.dimensions)
    }

    /// The first `count` rows, or all if there are fewer.
    pub fn head(&self, count: usize) -> Self {
        Self { values: &self.values[..count.min(self.len()) * self.dimensions], ..*self }
    }

    pub fn row(&self, row: u32) -> &'a [f32] {
        &self.values[row as usize * self.dimensions..][..self.dimensions]
    }

    pub fn view(&self) -> ArrayView2<'a, f32> {
        rows(self.values, self.dimensions)
    }
}

/// The whole rows of `values`.
pub fn rows(values: &[f32], width: usize) -> ArrayView2<'_, f32> {
    ArrayView2::from_shape((values.len() / width, width), values)
        .unwrap_or_else(|_| ndarray::aview2::<f32, [f32; 0]>(&[]))
}

pub fn rows_mut(values: &mut [f32], width: usize) -> ArrayViewMut2<'_, f32> {
    ArrayViewMut2::from_shape((values.len() / width, width), values)
        .unwrap_or_else(|_| ndarray::aview_mut2::<f32, [f32; 0]>(&mut []))
}

/// A row of a matrix and how well it scored.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Scored {
    pub row: u32,
    pub score: f32,
}

/// The best rows offered so far, best first. Among equals, the earlier offer wins.
pub struct Best {
    pub rows: Vec<Scored>,
    count: usize,
    pub(super) floor: f32,
}

impl Best {
    pub fn new(count: usize) -> Self {
        Self { rows: Vec::with_capacity(count + 1), count, floor: f32::NEG_INFINITY }
    }

    #[inline(always)]
    pub fn offer(&mut self, row: u32, score: f32) {
        if score > self.floor {
            self.rows.insert(self.rows.partition_point(|kept| kept.score >= score), Scored { row, score });
            self.rows.truncate(self.count);
            if self.rows.len() == self.count {
                self.floor = self.rows.last().map_or(f32::INFINITY, |worst| worst.score);
            }
        }
    }
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

/// `ln(exp(a) + exp(b))`.
pub fn log_sum(a: f32, b: f32) -> f32 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

pub fn softmax(scores: impl Iterator<Item = f64> + Clone) -> impl Iterator<Item = f64> {
    let highest = scores.clone().fold(f64::MIN, f64::max);
    let powers = scores.map(move |score| (score - highest).exp());
    let total: f64 = powers.clone().sum();
    powers.map(move |power| power / total)
}

/// Scales a vector to length 1. Returns false, leaving it alone, if it has no direction.
pub fn make_unit(vector: &mut [f32]) -> bool {
    let length = dot(vector, vector).sqrt();
    if length.is_normal() {
        vector.iter_mut().for_each(|value| *value /= length);
    }
    length.is_normal()
}

/// Takes the mean of the first `sample` rows off each row, and scales it to length 1.
pub fn centre(values: &mut [f32], dimensions: usize, sample: usize) {
    let (head, mut mean) = (Matrix { values, dimensions }.head(sample), vec![0.0; dimensions]);
    head.rows().for_each(|row| mean.iter_mut().zip(row).for_each(|(mean, value)| *mean += value / head.len() as f32));
    values.par_chunks_mut(dimensions).for_each(|row| {
        row.iter_mut().zip(&mean).for_each(|(value, mean)| *value -= mean);
        make_unit(row);
    });
}

/// Runs `work`, which must be inlined, compiled for the instructions that this processor has.
#[inline(always)]
pub fn with_simd<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn random_units(seed: u64, rows: usize, dimensions: usize) -> Vec<f32> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut values: Vec<f32> = (0..rows * dimensions).map(|_| random.f32() - 0.5).collect();
        values.chunks_mut(dimensions).for_each(|row| assert!(make_unit(row)));
        values
    }
}

//! Stored vectors in `i8`, and quick dot products between them.

use std::ops::{Deref, Range};

use crate::math::{Best, Matrix, Scored, with_simd};

/// Vectors in a byte a value, each with the factor that turns it back. Rows are padded to whole SIMD registers.
pub struct Quantised<Values = Vec<i8>, Steps = Vec<f32>> {
    pub values: Values,
    pub steps: Steps,
}

impl Quantised {
    pub fn new(matrix: Matrix) -> Self {
        let width = matrix.dimensions.next_multiple_of(64);
        let mut values = vec![0; matrix.len() * width];
        let quantise = |(vector, small): (&[f32], &mut [i8])| {
            let step = vector.iter().fold(f32::MIN_POSITIVE, |max, value| max.max(value.abs())) / 127.0;
            small.iter_mut().zip(vector).for_each(|(small, value)| *small = (value / step).round() as i8);
            step
        };
        let steps = matrix.rows().zip(values.chunks_exact_mut(width)).map(quantise).collect();
        Self { values, steps }
    }
}

impl<'a> FromIterator<QuantisedRow<'a>> for Quantised {
    fn from_iter<I: IntoIterator<Item = QuantisedRow<'a>>>(rows: I) -> Self {
        let mut all = Self { values: Vec::new(), steps: Vec::new() };
        for row in rows {
            all.values.extend_from_slice(row.values);
            all.steps.push(row.step);
        }
        all
    }
}

impl<Values: Deref<Target = [i8]>, Steps: Deref<Target = [f32]>> Quantised<Values, Steps> {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> QuantisedRow<'_> {
        let width = self.values.len() / self.len();
        QuantisedRow { values: &self.values[row * width..][..width], step: self.steps[row] }
    }

    /// For each query, the `count` of `rows` with the highest dot product less their penalty, if they have one.
    /// Each row is fetched once for all queries.
    pub fn nearest(
        &self,
        rows: Range<usize>,
        queries: &[QuantisedRow],
        penalties: &[f32],
        count: usize,
    ) -> Vec<Vec<Scored>> {
        let mut best: Vec<Best> = queries.iter().map(|_| Best::new(count)).collect();
        with_simd(
            #[inline(always)]
            || {
                for number in rows.start..rows.end.min(self.len()) {
                    let (row, penalty) = (self.row(number), penalties.get(number).unwrap_or(&0.0));
                    for (position, query) in queries.iter().enumerate() {
                        best[position].offer(number as u32, query.dot(row) - penalty);
                    }
                }
            },
        );
        best.into_iter().map(|best| best.rows).collect()
    }
}

#[derive(Clone, Copy)]
pub struct QuantisedRow<'a> {
    pub values: &'a [i8],
    pub step: f32,
}

impl QuantisedRow<'_> {
    /// Inside [`with_simd`], this compiles to the processor's widest integer instructions.
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        // A plain loop: an iterator's fold is not always inlined, and then misses the wider instructions.
        let length = self.values.len().min(other.values.len());
        let (a, b, mut sum) = (&self.values[..length], &other.values[..length], 0_i32);
        let mut at = 0;
        while at < length {
            sum = sum.wrapping_add(i32::from(a[at]) * i32::from(b[at]));
            at += 1;
        }
        sum as f32 * self.step * other.step
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dot;
    use crate::math::tests::random_units;

    #[test]
    fn quantised_products_are_close() {
        let values = random_units(3, 2, 300);
        let (a, b) = values.split_at(300);
        let small = Quantised::new(Matrix { values: &values, dimensions: 300 });
        assert!((with_simd(|| small.row(0).dot(small.row(1))) - dot(a, b)).abs() < 2e-3);
    }
}

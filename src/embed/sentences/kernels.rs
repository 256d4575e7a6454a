//! The operations of a transformer on rows of values, each with its derivative.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};

use ndarray::linalg::general_mat_mul as multiply;

use crate::math::{rows, rows_mut, with_simd};

/// A weight and a bias: of a linear layer, with a row of weights for each output, or of a normalisation.
#[derive(Clone, Copy)]
pub struct Affine<Values> {
    pub weight: Values,
    pub bias: Values,
}

pub fn add(sum: &mut [f32], other: &[f32]) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other);
}

/// Normalised rows before their weight and bias, and the factor that each was scaled by.
#[derive(Default)]
pub struct Standard {
    values: Vec<f32>,
    factors: Vec<f32>,
}

impl Affine<&[f32]> {
    fn widths(&self) -> (usize, usize) {
        (self.weight.len() / self.bias.len(), self.bias.len())
    }

    pub fn project(&self, inputs: &[f32]) -> Vec<f32> {
        let (from, to) = self.widths();
        let mut outputs = self.bias.repeat(inputs.len() / from);
        multiply(1.0, &rows(inputs, from), &rows(self.weight, from).t(), 1.0, &mut rows_mut(&mut outputs, to));
        outputs
    }

    /// From the slopes of the outputs, sets those of the parameters, and adds to those of the inputs.
    pub fn project_back(&self, inputs: &[f32], slopes: &[f32], own: Affine<&mut [f32]>, of_inputs: &mut [f32]) {
        let (from, to) = self.widths();
        own.bias.fill(0.0);
        slopes.chunks_exact(to).for_each(|row| add(own.bias, row));
        let slopes = rows(slopes, to);
        multiply(1.0, &slopes.t(), &rows(inputs, from), 0.0, &mut rows_mut(own.weight, from));
        multiply(1.0, &slopes, &rows(self.weight, from), 1.0, &mut rows_mut(of_inputs, from));
    }

    /// Layer normalisation, in place. `kept` is what the derivative needs.
    pub fn normalise(&self, values: &mut [f32], epsilon: f32, mut kept: Option<&mut Standard>) {
        let width = self.bias.len() as f32;
        with_simd(
            #[inline(always)]
            || {
                for row in values.chunks_exact_mut(self.bias.len()) {
                    let mean = sum_of(row, row, |value, _| value) / width;
                    let factor = (sum_of(row, row, |value, _| (value - mean).powi(2)) / width + epsilon).sqrt().recip();
                    row.iter_mut().for_each(|value| *value = (*value - mean) * factor);
                    if let Some(kept) = &mut kept {
                        kept.values.extend_from_slice(row);
                        kept.factors.push(factor);
                    }
                    let parameters = self.weight.iter().zip(self.bias);
                    row.iter_mut().zip(parameters).for_each(|(value, (weight, bias))| *value = *value * weight + bias);
                }
            },
        );
    }

    /// Turns the slopes of the outputs into those of the inputs, and sets those of the parameters.
    pub fn normalise_back(&self, kept: &Standard, slopes: &mut [f32], own: Affine<&mut [f32]>) {
        let width = self.bias.len();
        own.weight.fill(0.0);
        own.bias.fill(0.0);
        for ((slopes, values), factor) in
            slopes.chunks_exact_mut(width).zip(kept.values.chunks_exact(width)).zip(&kept.factors)
        {
            add(own.bias, slopes);
            own.weight
                .iter_mut()
                .zip(slopes.iter().zip(values))
                .for_each(|(sum, (slope, value))| *sum += slope * value);
            slopes.iter_mut().zip(self.weight).for_each(|(slope, weight)| *slope *= weight);
            let mean = sum_of(slopes, values, |slope, _| slope) / width as f32;
            let along = sum_of(slopes, values, |slope, value| slope * value) / width as f32;
            slopes.iter_mut().zip(values).for_each(|(slope, value)| *slope = factor * (*slope - mean - value * along));
        }
    }
}

/// Summed in lanes, which the compiler keeps in one register.
#[inline(always)]
pub fn sum_of(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, rest_a), (b, rest_b)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..16 {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    lanes.iter().sum::<f32>() + rest_a.iter().zip(rest_b).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

/// For `x` up to 0, within a millionth. Unlike the library's, it vectorises.
#[inline(always)]
fn exp(x: f32) -> f32 {
    // Adding this leaves the nearest whole number in the low bits.
    const SHIFT: f32 = 12_582_912.0;
    let power = x.max(-80.0) * LOG2_E;
    let shifted = power + SHIFT;
    let rest = (power - (shifted - SHIFT)) * std::f32::consts::LN_2;
    let series = [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .into_iter()
        .fold(0.0, |sum, factorial: f32| sum * rest + factorial.recip());
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// The softmax of each row, in place.
pub fn softmax_rows(values: &mut [f32], width: usize) {
    with_simd(
        #[inline(always)]
        || {
            for row in values.chunks_exact_mut(width) {
                let highest = row.iter().copied().fold(f32::MIN, f32::max);
                row.iter_mut().for_each(|value| *value -= highest);
            }
            for value in &mut *values {
                *value = exp(*value);
            }
            for row in values.chunks_exact_mut(width) {
                let factor = sum_of(row, row, |value, _| value).recip();
                row.iter_mut().for_each(|value| *value *= factor);
            }
        },
    );
}

/// `Φ(x)`, with erf by formula 7.1.28 of Abramowitz and Stegun.
#[inline(always)]
fn normal_share(x: f32) -> f32 {
    let z = (x.abs() * FRAC_1_SQRT_2).min(5.0);
    let sum = 1.0
        + z * (0.070_523_08
            + z * (0.042_282_01 + z * (0.009_270_527 + z * (1.520_143e-4 + z * (2.765_672e-4 + z * 4.306_38e-5)))));
    let fourth = (sum * sum) * (sum * sum);
    0.5 + (0.5 - 0.5 / ((fourth * fourth) * (fourth * fourth))).copysign(x)
}

pub fn gelu(values: &mut [f32]) {
    with_simd(
        #[inline(always)]
        || {
            for value in values {
                *value *= normal_share(*value);
            }
        },
    );
}

pub fn gelu_back(inputs: &[f32], slopes: &mut [f32]) {
    const DENSITY_AT_0: f32 = 0.398_942_3;
    with_simd(
        #[inline(always)]
        || {
            for (slope, &x) in slopes.iter_mut().zip(inputs) {
                *slope *= normal_share(x) + x * DENSITY_AT_0 * exp(-0.5 * x * x);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_functions_have_the_true_values() {
        assert!((0..8000).map(|step| step as f32 * -0.01).all(|x| (exp(x) / x.exp() - 1.0).abs() < 1e-5));
        let mut values = [-20.0, -1.0, 0.0, 0.5, 2.0, 20.0];
        gelu(&mut values);
        let expected = [0.0, -0.158_655_25, 0.0, 0.345_731_23, 1.954_499_7, 20.0];
        assert!(values.iter().zip(expected).all(|(value, expected)| (value - expected).abs() < 1e-5), "{values:?}");
    }
}

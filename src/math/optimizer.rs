//! The Adam optimizer (Kingma and Ba, 2015).

use rayon::prelude::*;

use super::with_simd;

const MOMENTA: [f32; 2] = [0.9, 0.99];
const BLOCK_SIZE: usize = 1024;

pub struct Adam {
    /// The running means of each gradient and of its square.
    moments: [Vec<f32>; 2],
    pub step_count: usize,
    /// A gradient that is usually smaller than this is not scaled up any further.
    pub min_gradient_scale: f32,
}

impl Adam {
    pub fn new(parameter_count: usize) -> Self {
        Self {
            moments: [vec![0.0; parameter_count], vec![0.0; parameter_count]],
            step_count: 0,
            min_gradient_scale: 1e-8,
        }
    }

    /// Takes one step along the sum of `gradients`. `get_rate` receives the index of each block's first parameter.
    pub fn update(&mut self, parameters: &mut [f32], gradients: &[Vec<f32>], get_rate: impl Fn(usize) -> f32 + Sync) {
        self.step_count += 1;
        let [first, second] = MOMENTA.map(|momentum| 1.0 - momentum.powi(self.step_count as i32));
        let floor = self.min_gradient_scale.powi(2);
        let [means, squares] = self.moments.each_mut().map(|moment| moment.par_chunks_mut(BLOCK_SIZE));
        let blocks = parameters.par_chunks_mut(BLOCK_SIZE).zip(means.zip(squares)).with_min_len(32);
        blocks.enumerate().for_each(|(block, (parameters, (means, squares)))| {
            let (mut sums, rate) = ([0.0_f32; BLOCK_SIZE], get_rate(block * BLOCK_SIZE) * second.sqrt() / first);
            with_simd(
                #[inline(always)]
                || {
                    for gradient in gradients {
                        sums.iter_mut().zip(&gradient[block * BLOCK_SIZE..]).for_each(|(sum, value)| *sum += value);
                    }
                    let moments = means.iter_mut().zip(squares);
                    for ((parameter, gradient), (mean, square)) in parameters.iter_mut().zip(sums).zip(moments) {
                        *mean += (1.0 - MOMENTA[0]) * (gradient - *mean);
                        // The floor also keeps the moments out of the slow subnormal range.
                        *square += (1.0 - MOMENTA[1]) * (gradient * gradient + floor - *square);
                        *parameter -= rate * *mean / square.sqrt();
                    }
                },
            );
        });
    }
}

//! Matrix products in bytes, which a processor with AVX-512 VNNI makes four times as fast as those in floats.

use std::ops::Range;

use super::{Matrix, Quantised};

/// So many targets and queries are multiplied at once, which fills half of the registers.
const TARGETS: usize = 64;
const QUERIES: usize = 4;

/// Four values of each of a panel's targets, each plus 128.
type Group = [[u8; 4]; TARGETS];

/// Vectors in panels of [`TARGETS`], laid out as the instruction reads them.
pub struct ByteTargets {
    panels: Vec<(Vec<Group>, [f32; TARGETS])>,
}

impl ByteTargets {
    /// `None` on a processor that lacks the instruction.
    pub fn new(targets: Matrix) -> Option<Self> {
        let panel = |values: &[f32]| {
            let small = Quantised::new(Matrix { values, ..targets });
            let (mut groups, mut steps) = (vec![[[0; 4]; TARGETS]; targets.dimensions.div_ceil(4)], [0.0; TARGETS]);
            for (target, step) in steps.iter_mut().enumerate().take(small.len()) {
                *step = small.row(target).step;
                for (group, four) in groups.iter_mut().zip(small.row(target).values.as_chunks::<4>().0) {
                    group[target] = four.map(|value| value.cast_unsigned() ^ 128);
                }
            }
            (groups, steps)
        };
        is_supported()
            .then(|| Self { panels: targets.values.chunks(TARGETS * targets.dimensions).map(panel).collect() })
    }

    /// Writes each query's products with the `targets` as a row of `out`. They are whole panels.
    pub fn multiply(&self, queries: &Quantised, targets: Range<usize>, out: &mut [f32]) {
        let sum = |query: usize| queries.row(query).values.iter().map(|&value| i32::from(value)).sum::<i32>();
        let offsets: Vec<i32> = (0..queries.len()).map(|query| 128 * sum(query)).collect();
        let panels = self.panels.iter().skip(targets.start / TARGETS);
        for (column, panel) in (0..targets.len()).step_by(TARGETS).zip(panels) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: `new` has checked the processor.
            unsafe {
                multiply_panel(panel, (queries, &offsets), &mut out[column..], targets.len());
            }
        }
    }
}

fn is_supported() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512vnni")]
fn multiply_panel(
    (groups, steps): &(Vec<Group>, [f32; TARGETS]),
    (queries, offsets): (&Quantised, &[i32]),
    out: &mut [f32],
    width: usize,
) {
    use std::arch::x86_64::{__m512i, _mm512_dpbusd_epi32, _mm512_set1_epi32};
    for first in (0..queries.len()).step_by(QUERIES) {
        let numbers: [usize; QUERIES] = std::array::from_fn(|at| (first + at).min(queries.len() - 1));
        let rows = numbers.map(|query| &queries.row(query).values.as_chunks::<4>().0[..groups.len()]);
        let mut sums = [[_mm512_set1_epi32(0); 4]; QUERIES];
        for (at, group) in groups.iter().enumerate() {
            let group: [__m512i; 4] = bytemuck::cast(*group);
            for query in 0..QUERIES {
                let four = _mm512_set1_epi32(bytemuck::cast(rows[query][at]));
                for part in 0..4 {
                    sums[query][part] = _mm512_dpbusd_epi32(sums[query][part], group[part], four);
                }
            }
        }
        for (query, sums) in numbers.into_iter().zip(sums) {
            let (sums, step): ([i32; TARGETS], _) = (bytemuck::cast(sums), queries.row(query).step);
            let (row, offset) = (&mut out[query * width..][..TARGETS], offsets[query]);
            for target in 0..TARGETS {
                row[target] = (sums[target] - offset) as f32 * step * steps[target];
            }
        }
    }
}

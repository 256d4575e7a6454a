//! Vectors of 128 numbers in four bits each, which is one cache line, and quick dot products with them.

use bytemuck::{Pod, Zeroable};

pub const DIMENSIONS: usize = 128;
const HALF: usize = DIMENSIONS / 2;
/// The 16 levels lie this many standard deviations apart, which loses least of a normal distribution.
const STEP_IN_DEVIATIONS: f32 = 0.335;
const MIDDLE: f32 = 7.5;
/// A scan fetches so many rows ahead.
const AHEAD: usize = 24;

pub type Vector = [f32; DIMENSIONS];

/// Byte `n` has number `n` in its low half, and number `n + 64` in its high half.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Nibbles([u8; HALF]);

impl Nibbles {
    /// The step between the levels of a vector of this length.
    pub fn step(length: f32) -> f32 {
        STEP_IN_DEVIATIONS * length / (DIMENSIONS as f32).sqrt()
    }

    #[inline(always)]
    pub fn new(vector: &Vector, step: f32) -> Self {
        let level = |value: f32| (value * step.recip() + MIDDLE + 0.5).clamp(0.0, 15.0) as u8;
        Self(std::array::from_fn(|at| level(vector[at]) | level(vector[at + HALF]) << 4))
    }

    #[inline(always)]
    pub fn add_to(&self, sum: &mut Vector, step: f32) {
        for at in 0..HALF {
            sum[at] += step * (f32::from(self.0[at] & 15) - MIDDLE);
            sum[at + HALF] += step * (f32::from(self.0[at] >> 4) - MIDDLE);
        }
    }

    /// For [`super::touch`].
    #[inline(always)]
    pub fn first(&self) -> u32 {
        self.0[0].into()
    }
}

/// Starts to fetch the first of `rows`. A scan fetches the others ahead of itself.
#[inline]
pub fn prefetch(rows: &[Nibbles]) {
    for _row in rows.iter().take(AHEAD) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every such processor has SSE, and the instruction changes nothing.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(_row).cast());
        }
    }
}

/// A unit vector in whole numbers, to compare with many unit vectors in [`Nibbles`]. The sums are exact, so every
/// processor gives the same.
pub struct Probe {
    values: [i8; DIMENSIONS],
    offset: f32,
    scale: f32,
}

impl Probe {
    pub fn new(unit: &Vector) -> Self {
        let step = unit.iter().fold(f32::MIN_POSITIVE, |max, value| max.max(value.abs())) / 127.0;
        let values = unit.map(|value| (value / step).round() as i8);
        let offset = MIDDLE * values.iter().map(|&value| f32::from(value)).sum::<f32>();
        Self { values, offset, scale: step * Nibbles::step(1.0) }
    }

    pub fn cosine(&self, row: &Nibbles) -> f32 {
        let mut cosine = 0.0;
        self.scan(std::slice::from_ref(row), f32::MIN, |_, found| cosine = found);
        cosine
    }

    pub fn cosine_with(&self, unit: &Vector) -> f32 {
        self.cosine(&Nibbles::new(unit, Nibbles::step(1.0)))
    }

    /// Hands each row with a cosine above `floor` to `take`, by its position.
    #[inline]
    pub fn scan(&self, rows: &[Nibbles], floor: f32, mut take: impl FnMut(usize, f32)) {
        let floor = (floor / self.scale + self.offset) as i32;
        let mut take = |position, sum: i32| take(position, (sum as f32 - self.offset) * self.scale);
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.scan_with_avx2(rows, floor, take) };
        }
        let sums = rows.iter().map(|row| self.sum(row)).enumerate();
        sums.filter(|&(_, sum)| sum > floor).for_each(|(position, sum)| take(position, sum));
    }

    fn sum(&self, row: &Nibbles) -> i32 {
        let product = |at: usize, level: u8| i32::from(self.values[at]) * i32::from(level);
        (0..HALF).map(|at| product(at, row.0[at] & 15) + product(at + HALF, row.0[at] >> 4)).sum()
    }

    /// The compiler does not find the instruction that multiplies and adds bytes, which is three times as quick.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn scan_with_avx2(&self, rows: &[Nibbles], floor: i32, mut take: impl FnMut(usize, i32)) {
        use std::arch::x86_64::*;

        let (query, mask): ([__m256i; 4], _) = (bytemuck::cast(self.values), _mm256_set1_epi8(15));
        let multiply = |row: &Nibbles| {
            let halves: [__m256i; 2] = bytemuck::cast(*row);
            let products = |half: usize| {
                let low = _mm256_maddubs_epi16(_mm256_and_si256(halves[half], mask), query[half]);
                let high = _mm256_and_si256(_mm256_srli_epi16::<4>(halves[half]), mask);
                _mm256_add_epi16(low, _mm256_maddubs_epi16(high, query[half + 2]))
            };
            _mm256_madd_epi16(_mm256_add_epi16(products(0), products(1)), _mm256_set1_epi16(1))
        };
        // Four rows share the horizontal additions. The last row pads the last group.
        for start in (0..rows.len()).step_by(4) {
            rows.get(start + AHEAD..start + AHEAD + 4).inspect(|later| prefetch(later));
            let [a, b, c, d] = [0, 1, 2, 3].map(|offset| multiply(&rows[(start + offset).min(rows.len() - 1)]));
            let add_pairs = |a, b| _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
            let (first, second) = (add_pairs(a, b), add_pairs(c, d));
            let halves = _mm256_add_epi32(_mm256_unpacklo_epi64(first, second), _mm256_unpackhi_epi64(first, second));
            let sums = _mm_add_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256::<1>(halves));
            if _mm_movemask_epi8(_mm_cmpgt_epi32(sums, _mm_set1_epi32(floor))) != 0 {
                let found = (start..rows.len()).zip(bytemuck::cast::<_, [i32; 4]>(sums));
                found.filter(|&(_, sum)| sum > floor).for_each(|(position, sum)| take(position, sum));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dot;
    use crate::math::tests::random_units;

    #[test]
    fn the_quick_scan_equals_the_plain_sum_and_is_near_the_cosine() {
        let values = random_units(5, 50, DIMENSIONS);
        let vectors: &[Vector] = values.as_chunks().0;
        let probe = Probe::new(&vectors[0]);
        for vector in vectors {
            let row = Nibbles::new(vector, Nibbles::step(1.0));
            assert_eq!(probe.cosine(&row), (probe.sum(&row) as f32 - probe.offset) * probe.scale);
            assert!((probe.cosine(&row) - dot(&vectors[0], vector)).abs() < 0.04);
        }
        let rows: Vec<_> = vectors.iter().map(|vector| Nibbles::new(vector, Nibbles::step(1.0))).collect();
        for rows in (0..rows.len()).map(|length| &rows[..length]) {
            let mut found = Vec::new();
            probe.scan(rows, f32::MIN, |position, cosine| found.push((position, cosine)));
            assert_eq!(found, rows.iter().map(|row| probe.cosine(row)).enumerate().collect::<Vec<_>>());
        }
    }
}

//! Linear models over hashed features, in which a feature has weights for only a few labels.

use std::hash::{Hash, Hasher};

use super::HashDirectory;

pub type Key = u32;

const MIN_WEIGHT: f32 = 0.02;
const WEIGHT_STEP: f32 = 1.0 / 1024.0;

/// The same on every machine, since models store it.
pub fn key(parts: impl Hash) -> Key {
    struct Portable(u64);
    impl Hasher for Portable {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.0);
        }
        fn write_usize(&mut self, value: usize) {
            self.write_u64(value as u64);
        }
        fn write_u64(&mut self, value: u64) {
            self.0 = (self.0.rotate_left(29) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        fn write_u32(&mut self, value: u32) {
            self.write_u64(value.into());
        }
        fn write_u8(&mut self, value: u8) {
            self.write_u64(value.into());
        }
        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut hasher = Portable(1);
    parts.hash(&mut hasher);
    (hasher.finish() >> 32) as Key
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Weight {
    feature: Key,
    pub label: u16,
    steps: i16,
}

impl Weight {
    /// `None` if it is too small to matter.
    pub fn new(feature: Key, label: usize, weight: f32) -> Option<Self> {
        (weight.abs() >= MIN_WEIGHT).then_some(Self {
            feature,
            label: label as u16,
            steps: (weight / WEIGHT_STEP) as i16,
        })
    }
}

/// Weights that are ready to be looked up.
pub struct SparseWeights {
    all: Vec<Weight>,
    directory: HashDirectory,
}

impl SparseWeights {
    /// They must be in order.
    pub fn new(all: &[Weight]) -> Self {
        Self { all: all.to_vec(), directory: HashDirectory::new(all.iter().map(|weight| weight.feature)) }
    }

    /// Adds a feature of this `value` to the score of each label.
    #[inline]
    pub fn add(&self, feature: Key, value: f32, scores: &mut [f32]) {
        for weight in self.all[self.directory.find_range(feature)].iter().filter(|weight| weight.feature == feature) {
            scores[usize::from(weight.label)] += f32::from(weight.steps) * WEIGHT_STEP * value;
        }
    }
}

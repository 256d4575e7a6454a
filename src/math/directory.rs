//! Finding a hash in a sorted table by its top bits.

use std::ops::Range;

/// For each prefix, the index of the first hash that has it. It is far quicker to build than a hash table.
pub struct HashDirectory {
    starts: Vec<u32>,
    shift: u32,
}

impl HashDirectory {
    /// `hashes` must be ascending, and should be uniformly distributed.
    pub fn new(hashes: impl ExactSizeIterator<Item = u32>) -> Self {
        let prefix_bits = hashes.len().max(2).ilog2().min(24);
        let (mut starts, shift) = (vec![0_u32; (1 << prefix_bits) + 1], u32::BITS - prefix_bits);
        hashes.for_each(|hash| starts[(hash >> shift) as usize + 1] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        Self { starts, shift }
    }

    /// The indices of the hashes with the same prefix as `hash`.
    #[inline(always)]
    pub fn find_range(&self, hash: u32) -> Range<usize> {
        let prefix = (hash >> self.shift) as usize;
        self.starts[prefix] as usize..self.starts[prefix + 1] as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_holds_every_occurrence_of_its_hash() {
        let mut random = fastrand::Rng::with_seed(6);
        for length in [0, 1, 2, 3, 100, 1000] {
            let mut hashes: Vec<u32> = (0..length).map(|_| random.u32(..) & 0xff80_0001).collect();
            hashes.sort_unstable();
            let directory = HashDirectory::new(hashes.iter().copied());
            for hash in hashes.iter().copied().chain([0, u32::MAX]) {
                let count_in = |table: &[u32]| table.iter().filter(|&&other| other == hash).count();
                assert_eq!(count_in(&hashes[directory.find_range(hash)]), count_in(&hashes));
            }
        }
    }
}

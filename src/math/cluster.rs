//! Word clusters at several sizes, by k-means on the words' vectors.

use bytemuck::{Pod, Zeroable};
use indicatif::ProgressBar;

use crate::math::{Matrix, centre, make_unit, nearest};

pub const SIZES: [usize; 3] = [64, 256, 1024];
const ROUNDS: usize = 8;
/// The centres are learned from the most frequent words.
const LEARNING_WORDS: usize = 50_000;
const MIN_WORDS_PER_CLUSTER: usize = 8;
const NEAR_ROWS: usize = 24;

/// A word, with its cluster at each size. Tables of these are in order of `word`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Clustered {
    /// See [`word_key`].
    pub word: u32,
    pub clusters: [u16; 3],
    /// The binary logarithm of its rank by frequency.
    pub rarity: u16,
}

pub fn word_key(normalised: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(normalised.as_bytes()) as u32
}

pub fn find(table: &[Clustered], word: u32) -> Option<&Clustered> {
    find_hash(table, word, |each| each.word)
}

/// Searches a table that is in order of `hash_of`. Hashes are spread evenly, so their place is nearly known.
pub fn find_hash<T>(table: &[T], hash: u32, hash_of: impl Fn(&T) -> u32) -> Option<&T> {
    let guess = ((u64::from(hash) * table.len() as u64) >> 32) as usize;
    let miss = i64::from(hash) - i64::from(hash_of(table.get(guess)?));
    let better = guess.saturating_add_signed(((miss * table.len() as i64) >> 32) as isize).min(table.len() - 1);
    let near = &table[better.saturating_sub(NEAR_ROWS)..table.len().min(better + NEAR_ROWS)];
    let is_near = (hash_of(near.first()?)..=hash_of(near.last()?)).contains(&hash);
    let part = if is_near { near } else { table };
    part.get(part.binary_search_by_key(&hash, hash_of).ok()?)
}

/// `words` are normalised, and most frequent first. The same vectors always give the same clusters.
pub fn table<'a>(words: impl Iterator<Item = &'a str>, vectors: Matrix, sizes: [usize; 3]) -> Vec<Clustered> {
    let width = vectors.dimensions;
    let mut centred = vectors.values.to_vec();
    centre(&mut centred, width, LEARNING_WORDS);
    let by_size = sizes.map(|size| {
        let all = Matrix { values: &centred, dimensions: width };
        assign(all, &k_means(all.head(LEARNING_WORDS), size))
    });
    let entry = |(rank, word): (usize, &str)| Clustered {
        word: word_key(word),
        clusters: by_size.each_ref().map(|clusters| clusters[rank] as u16),
        rarity: (rank + 1).ilog2() as u16,
    };
    let mut table: Vec<Clustered> = words.enumerate().map(entry).collect();
    table.sort_by_key(|each| each.word);
    table.dedup_by_key(|each| each.word);
    table
}

/// The nearest of the `centres` to each row.
pub fn assign(rows: Matrix, centres: &[f32]) -> Vec<u32> {
    let centres = Matrix { values: centres, ..rows };
    let best = nearest(rows, centres, &vec![0.0; centres.len()], 1, &ProgressBar::hidden());
    best.iter().map(|best| best.first().map_or(0, |best| best.row)).collect()
}

/// The centres of up to `size` clusters, as unit vectors.
pub fn k_means(head: Matrix, size: usize) -> Vec<f32> {
    let (size, width) = (size.min(head.len().div_ceil(MIN_WORDS_PER_CLUSTER)), head.dimensions);
    let mut centres: Vec<f32> = fastrand::Rng::with_seed(0).choose_multiple(head.rows(), size).concat();
    for _ in 0..ROUNDS {
        let mut sums = vec![0.0; centres.len()];
        for (row, cluster) in head.rows().zip(assign(head, &centres)) {
            sums[cluster as usize * width..].iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
        }
        for (centre, sum) in centres.chunks_mut(width).zip(sums.chunks_mut(width)) {
            if make_unit(sum) {
                centre.copy_from_slice(sum);
            }
        }
    }
    centres
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guessing_search_finds_just_what_is_there() {
        let mut random = fastrand::Rng::with_seed(4);
        for (count, top) in [(0, 9), (1, u32::MAX), (5000, u32::MAX), (5000, 9000)] {
            let mut table: Vec<u32> = (0..count).map(|_| random.u32(..top)).collect();
            table.sort_unstable();
            for hash in table.iter().flat_map(|&hash| [hash, hash + 1]).chain([0, u32::MAX]) {
                assert_eq!(find_hash(&table, hash, |&each| each).is_some(), table.binary_search(&hash).is_ok());
            }
        }
    }
}

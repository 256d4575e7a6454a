//! Learning the name model: among a batch of names, each should be nearest to another name of its own entity.

use std::cmp::Reverse;
use std::io;

use fastrand::Rng;
use ndarray::linalg::general_mat_mul;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::model::{self, Directory};
use super::ngrams;
use crate::embed::sentences::softmax_rows;
use crate::home::{BundleWriter, Rows};
use crate::index::Index;
use crate::kb::Origin;
use crate::math::nibbles::{DIMENSIONS, Nibbles, Vector};
use crate::math::{Matrix, cluster, dot, make_unit, rows, rows_mut, touch, with_simd};
use crate::{Progress, text};

const BATCH: usize = 1024;
/// The rows of a batch that one thread compares at once.
const BLOCK: usize = 256;
/// Cosines are multiplied by this before the softmax.
const SHARPNESS: f32 = 13.0;
/// Adagrad's rate, in the first pass and in the last.
const RATES: [f32; 2] = [0.3, 0.06];
/// How often a name is paired with its entity's title, and not with any other name.
const TITLE_SHARE: f32 = 0.6;
/// Names in other scripts are fewer, and cannot borrow n-grams from each other, so each use of theirs counts more.
const WEIGHT_OUTSIDE_ASCII: u32 = 2;
/// After the first pass, a batch is made of runs of this many similar names, which are harder to tell apart.
const RUN: usize = 256;
const TITLES_PER_CLUSTER: usize = 250;

/// Settings of a name model's training.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct NameOptions {
    /// How many of the most frequent n-grams get a vector, of 72 bytes each.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().ngrams))]
    pub ngrams: usize,
    /// How often to go through the names.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::default().epochs))]
    pub epochs: u16,
}

impl Default for NameOptions {
    fn default() -> Self {
        Self { ngrams: 222_000, epochs: 8 }
    }
}

/// The keys of names, in groups that mean the same. A group's first is its title.
pub struct NameGroups {
    keys: Rows<u8>,
    groups: Rows<u32>,
}

impl NameGroups {
    /// Each entity's title with its further labels and aliases. Namesakes share a group, since no model can tell them apart.
    pub fn of(index: &Index) -> Self {
        let (mut keys, mut groups, mut members) = (Rows::default(), FxHashMap::default(), Vec::new());
        for (number, name) in index.names().filter(|(_, name)| matches!(name.origin(), Origin::Label | Origin::Alias)) {
            let (title, key) =
                (text::name_key(&index.entities.get(name.entity).label()), text::name_key(index.alias(number)));
            if !title.is_empty() && !key.is_empty() && key != title {
                let next = groups.len() as u32;
                let group = *groups.entry(title).or_insert_with_key(|title| {
                    members.push((next, keys.push(title.as_bytes())));
                    next
                });
                members.push((group, keys.push(key.as_bytes())));
            }
        }
        Self { groups: Rows::group(groups.len(), members.iter().copied()), keys }
    }

    pub fn pairs(&self) -> usize {
        self.keys.len() - self.groups.len()
    }

    /// The hashes of the most frequent n-grams, rising. Those of one group alone would teach nothing about other names.
    fn vocabulary(&self, size: usize) -> Vec<u32> {
        let mut uses: FxHashMap<u32, (u32, u32)> = FxHashMap::default();
        for (group, members) in (1..).zip(self.groups.iter()) {
            for &key in members {
                ngrams::for_each(self.keys.text(key), |hash, is_ascii| {
                    let (count, last_group) = uses.entry(hash).or_default();
                    if std::mem::replace(last_group, group) != group {
                        *count += if is_ascii { 1 } else { WEIGHT_OUTSIDE_ASCII };
                    }
                });
            }
        }
        let mut ranked: Vec<_> = uses.into_iter().map(|(hash, (count, _))| (Reverse(count), hash)).collect();
        ranked.par_sort_unstable();
        let mut hashes: Vec<u32> = ranked.into_iter().take(size).map(|(_, hash)| hash).collect();
        hashes.sort_unstable();
        hashes
    }
}

/// A name, another of its group, and that group.
type Pair = [u32; 3];

struct Trainer<'a> {
    names: &'a NameGroups,
    hashes: Vec<u32>,
    directory: Directory,
    vectors: Vec<Vector>,
    /// Adagrad's sum of squared gradients, one for each row.
    squares: Vec<f32>,
}

/// A name in a batch.
struct Embedded {
    rows: SmallVec<u32, 128>,
    unit: Vector,
    length: f32,
}

/// Trains a model, and writes it. The result does not depend on the number of threads.
pub fn train(names: &NameGroups, options: &NameOptions, progress: &Progress, out: &mut BundleWriter) -> io::Result<()> {
    let (hashes, mut random) = (names.vocabulary(options.ngrams), Rng::with_seed(0));
    let vectors = hashes.iter().map(|_| std::array::from_fn(|_| 0.4 * (random.f32() - 0.5))).collect();
    let mut trainer =
        Trainer { names, directory: Directory::new(&hashes), squares: vec![1e-9; hashes.len()], hashes, vectors };
    let bar = progress.bar("training", u64::from(options.epochs) * names.pairs() as u64);
    for epoch in 0..options.epochs {
        let mut loss = 0.0;
        let rate = RATES[0] + (RATES[1] - RATES[0]) * f32::from(epoch) / f32::from(options.epochs.max(2) - 1);
        for batch in trainer.pairs(epoch > 0, &mut random).chunks(BATCH) {
            loss += f64::from(trainer.step(batch, rate));
            bar.inc(batch.len() as u64);
        }
        progress.notice(&format!("pass {} of {}: loss {:.3}", epoch + 1, options.epochs, loss / names.pairs() as f64));
    }
    let steps: Vec<f32> = trainer.vectors.iter().map(|vector| Nibbles::step(dot(vector, vector).sqrt())).collect();
    let small: Vec<Nibbles> =
        trainer.vectors.iter().zip(&steps).map(|(vector, &step)| Nibbles::new(vector, step)).collect();
    model::write(&trainer.hashes, &small, &steps, out)
}

impl Trainer<'_> {
    fn embed(&self, key: u32) -> Embedded {
        let (rows, mut unit) = (self.directory.rows(&self.hashes, self.names.keys.text(key)), [0.0; DIMENSIONS]);
        touch(rows.iter().flat_map(|&row| self.vectors[row as usize].iter().step_by(32)).map(|value| value.to_bits()));
        with_simd(
            #[inline(always)]
            || {
                for &row in &rows {
                    add_scaled(&mut unit, &self.vectors[row as usize], 1.0);
                }
            },
        );
        let length = dot(&unit, &unit).sqrt().max(1e-3);
        make_unit(&mut unit);
        Embedded { rows, unit, length }
    }

    /// One pair for each name that is no title.
    fn pairs(&self, in_runs: bool, random: &mut Rng) -> Vec<Pair> {
        let mut pairs = Vec::with_capacity(self.names.pairs());
        for (group, members) in (0..).zip(self.names.groups.iter()) {
            for &name in &members[1..] {
                let other = random.choice(members).filter(|&&other| other != name && random.f32() > TITLE_SHARE);
                pairs.push([name, *other.unwrap_or(&members[0]), group]);
            }
        }
        random.shuffle(&mut pairs);
        if !in_runs {
            return pairs;
        }
        let titles: Vec<u32> = self.names.groups.iter().map(|members| members[0]).collect();
        let titles: Vec<Vector> = titles.par_iter().map(|&title| self.embed(title).unit).collect();
        let count = titles.len().div_ceil(TITLES_PER_CLUSTER);
        let sample = random.choose_multiple(titles.iter().copied(), 20 * count);
        let matrix = |values| Matrix { values, dimensions: DIMENSIONS };
        let clusters =
            cluster::assign(matrix(titles.as_flattened()), &cluster::k_means(matrix(sample.as_flattened()), count));
        pairs.sort_by_key(|pair| clusters[pair[2] as usize]);
        let mut runs: Vec<&[Pair]> = pairs.chunks(RUN).collect();
        random.shuffle(&mut runs);
        runs.concat()
    }

    /// Returns the batch's loss.
    fn step(&mut self, batch: &[Pair], rate: f32) -> f32 {
        let sides = [0, 1].into_par_iter().flat_map(|side| batch.par_iter().map(move |pair| pair[side]));
        let names: Vec<Embedded> = sides.map(|key| self.embed(key)).collect();
        let units: Vec<Vector> = names.iter().map(|name| name.unit).collect();
        let (queries, targets) = units.split_at(batch.len());
        let targets = rows(targets.as_flattened(), DIMENSIONS);
        let block = |(number, queries): (usize, &[Vector])| {
            let queries = rows(queries.as_flattened(), DIMENSIONS);
            let (mut errors, mut loss) = (vec![0.0; queries.nrows() * batch.len()], 0.0);
            general_mat_mul(SHARPNESS, &queries, &targets.t(), 0.0, &mut rows_mut(&mut errors, batch.len()));
            for (own, scores) in (number * BLOCK..).zip(errors.chunks_mut(batch.len())) {
                // Another name of the same group is no wrong answer.
                let right = scores[own];
                scores
                    .iter_mut()
                    .zip(batch)
                    .for_each(|(score, pair)| *score = if pair[2] == batch[own][2] { -SHARPNESS } else { *score });
                scores[own] = right;
                softmax_rows(scores, batch.len());
                loss -= scores[own].max(1e-9).ln();
                scores[own] -= 1.0;
            }
            let errors = rows(&errors, batch.len());
            (errors.dot(&targets), errors.t().dot(&queries), loss)
        };
        let blocks: Vec<_> = queries.par_chunks(BLOCK).enumerate().map(block).collect();
        let mut slopes = vec![[0.0; DIMENSIONS]; units.len()];
        let (of_queries, of_targets) = slopes.split_at_mut(batch.len());
        for (own, (part, shared, _)) in of_queries.chunks_mut(BLOCK).zip(&blocks) {
            rows_mut(own.as_flattened_mut(), DIMENSIONS).assign(part);
            rows_mut(of_targets.as_flattened_mut(), DIMENSIONS).scaled_add(1.0, shared);
        }
        // Only a name's direction counts, so the part of the slope along it is taken out.
        let through_length = |(slope, name): (&mut Vector, &Embedded)| {
            let along = dot(slope, &name.unit);
            *slope = std::array::from_fn(|at| (slope[at] - along * name.unit[at]) / name.length);
            dot(slope, slope) / DIMENSIONS as f32
        };
        let squares: Vec<f32> = slopes.par_iter_mut().zip(&names).map(through_length).collect();
        self.descend(&names, &slopes, &squares, rate);
        blocks.iter().map(|block| block.2).sum()
    }

    /// Each thread moves its own range of rows, in the batch's order.
    fn descend(&mut self, names: &[Embedded], slopes: &[Vector], squares: &[f32], rate: f32) {
        let share = self.vectors.len().div_ceil(rayon::current_num_threads()).max(1);
        let ranges = self.vectors.par_chunks_mut(share).zip(self.squares.par_chunks_mut(share)).enumerate();
        ranges.for_each(|(number, (vectors, sums))| {
            for ((name, slope), &square) in names.iter().zip(slopes).zip(squares) {
                let own = name.rows.iter().map(|&row| (row as usize).wrapping_sub(number * share));
                let own: SmallVec<usize, 128> = own.filter(|&row| row < vectors.len()).collect();
                with_simd(
                    #[inline(always)]
                    || {
                        for &row in &own {
                            sums[row] += square;
                            add_scaled(&mut vectors[row], slope, -rate / sums[row].sqrt());
                        }
                    },
                );
            }
        });
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Vector, other: &Vector, factor: f32) {
    for at in 0..DIMENSIONS {
        sum[at] += factor * other[at];
    }
}

//! CSLS neighbours: `2 cos(x, y) - r(x) - r(y)`, where `r` is a word's mean cosine to its ten nearest
//! words in the other language. Subtracting `r(y)` holds back hubs, which are near to everything.

use indicatif::ProgressBar;
use rayon::prelude::*;

#[cfg(feature = "packs")]
use super::graph::Graph;
use crate::Progress;
use crate::math::{Best, Matrix, Quantised, Scored, nearest};

/// How many neighbours of a word the method considers.
pub const NEIGHBOURS: usize = 20;

const HUBNESS_NEIGHBOURS: usize = 10;
const HUBNESS_SAMPLE: usize = 30_000;
/// Comparing all pairs grows with the square of the vocabulary, but is the quicker up to about this many.
const GRAPH_PAYS_FROM_PAIRS: u64 = 2_000_000 * 2_000_000;
const BREADTHS: [usize; 12] = [32, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048];
const RECALL_SAMPLE: usize = 2000;
/// A margin over the promised 0.95, since it is measured on a sample.
const RECALL_GOAL: f64 = 0.96;

/// How a word's neighbours are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum NeighbourSearch {
    /// Exact up to two million words a side, where it is the quicker; else hnsw
    #[default]
    Auto,
    /// Search an HNSW graph, widely enough for a recall@10 of 0.95
    Hnsw,
    /// Compare every pair of words
    Exact,
}

pub struct Neighbours {
    /// Per source word: target words with their CSLS, best first.
    pub lists: Vec<Vec<Scored>>,
    /// Recall@10 against exact search, on a sample of words that did not set the search's breadth.
    pub recall: f64,
}

/// Half of each target's `r(y)`, so that ranking by `cos - penalty` is ranking by CSLS.
pub fn hub_penalties(source: Matrix, target: Matrix, progress: &Progress) -> Vec<f32> {
    hub_penalties_among(source.head(HUBNESS_SAMPLE), target, &progress.bar("measuring hubness", target.len() as u64))
}

/// The same, against all of `source`.
pub fn hub_penalties_among(source: Matrix, target: Matrix, bar: &ProgressBar) -> Vec<f32> {
    let near = nearest(target, source, &vec![0.0; source.len()], HUBNESS_NEIGHBOURS, bar);
    near.iter().map(|near| mean(near.iter().map(|hit| hit.score)) / 2.0).collect()
}

#[cfg(feature = "packs")]
pub fn neighbours(
    source: Matrix,
    target: Matrix,
    penalties: &[f32],
    search: NeighbourSearch,
    progress: &Progress,
) -> Neighbours {
    let uses_graph = match search {
        NeighbourSearch::Auto => source.len() as u64 * target.len() as u64 > GRAPH_PAYS_FROM_PAIRS,
        chosen => chosen == NeighbourSearch::Hnsw,
    };
    let found = uses_graph.then(|| search_graph(source, target, penalties, progress));
    let mut found = found.flatten().unwrap_or_else(|| {
        let bar = progress.bar("finding neighbours", source.len() as u64);
        Neighbours { lists: nearest(source, target, penalties, NEIGHBOURS, &bar), recall: 1.0 }
    });
    found.lists.iter_mut().for_each(|list| to_csls(list, penalties));
    found
}

/// Turns `cos - penalty` into CSLS, taking `r(x)` from the list's own ten highest cosines.
pub fn to_csls(list: &mut [Scored], penalties: &[f32]) {
    let mut cosines = Best::new(HUBNESS_NEIGHBOURS);
    for hit in list.iter() {
        cosines.offer(hit.row, hit.score + penalties.get(hit.row as usize).unwrap_or(&0.0));
    }
    let own = mean(cosines.rows.iter().map(|hit| hit.score));
    list.iter_mut().for_each(|hit| hit.score = 2.0 * hit.score - own);
}

/// `None` if no breadth gives the promised recall.
#[cfg(feature = "packs")]
fn search_graph(source: Matrix, target: Matrix, penalties: &[f32], progress: &Progress) -> Option<Neighbours> {
    let (small_source, small_target) = (Quantised::new(source), Quantised::new(target));
    let graph = Graph::build(&small_target, penalties, progress);
    let search = |row: usize, breadth: usize| graph.search(small_source.row(row), NEIGHBOURS, breadth);
    let stride = source.len().div_ceil(RECALL_SAMPLE);
    let sample_from = |first: usize| {
        let values: Vec<f32> = source.rows().skip(first).step_by(stride).flatten().copied().collect();
        let exact = nearest(Matrix { values: &values, ..source }, target, penalties, 10, &ProgressBar::hidden());
        move |breadth: usize| {
            let found =
                exact.par_iter().enumerate().map(|(n, exact)| shared(&search(first + n * stride, breadth), exact));
            found.sum::<usize>() as f64 / exact.iter().map(Vec::len).sum::<usize>() as f64
        }
    };
    let recall_at = sample_from(0);
    let breadth = BREADTHS.into_iter().find(|&breadth| recall_at(breadth) >= RECALL_GOAL)?;
    let bar = progress.bar("finding neighbours", source.len() as u64);
    let lists = (0..source.len()).into_par_iter().inspect(|_| bar.inc(1)).map(|row| search(row, breadth)).collect();
    Some(Neighbours { lists, recall: sample_from(stride / 2)(breadth) })
}

/// How many of the `exact` neighbours are among as many of those `found`.
fn shared(found: &[Scored], exact: &[Scored]) -> usize {
    found.iter().take(exact.len()).filter(|hit| exact.iter().any(|wanted| wanted.row == hit.row)).count()
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f32 {
    let count = values.len().max(1);
    values.sum::<f32>() / count as f32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::tests::random_units;

    #[test]
    fn the_graph_finds_the_exact_neighbours() {
        let (source, target) = (random_units(1, 300, 16), random_units(2, 1500, 16));
        let (source, target) = (Matrix { values: &source, dimensions: 16 }, Matrix { values: &target, dimensions: 16 });
        let penalties = hub_penalties(source, target, &Progress::default());
        let found = search_graph(source, target, &penalties, &Progress::default()).unwrap();
        let exact = nearest(source, target, &penalties, 10, &ProgressBar::hidden());
        assert!(found.lists.iter().zip(&exact).map(|(found, exact)| shared(found, exact)).sum::<usize>() >= 2850);
    }

    #[test]
    fn a_hub_loses_to_a_slightly_farther_word() {
        let unit = |degrees: f32| [degrees.to_radians().cos(), degrees.to_radians().sin()];
        let source: Vec<f32> = [0.0].into_iter().chain([22.0; 10]).flat_map(unit).collect();
        let target: Vec<f32> = [20.0, -25.0].into_iter().flat_map(unit).collect();
        let (source, target) = (Matrix { values: &source, dimensions: 2 }, Matrix { values: &target, dimensions: 2 });
        let penalties = hub_penalties(source, target, &Progress::default());
        let lists = neighbours(source, target, &penalties, NeighbourSearch::Exact, &Progress::default()).lists;
        assert_eq!((lists[0][0].row, lists[1][0].row), (1, 0));
    }
}

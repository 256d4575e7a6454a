//! An HNSW graph over the target words, searched by CSLS.

use hnsw_rs::prelude::{Distance, Hnsw};

use crate::Progress;
use crate::math::{Quantised, QuantisedRow, Scored, with_simd};

const LINKS: usize = 24;
const BUILD_BREADTH: usize = 100;
const LAYERS: usize = 16;
/// hnsw_rs asserts that no distance is negative.
const DISTANCE_OFFSET: f32 = 3.0;

/// Links words by cosine less their hub penalties. By cosine alone, the words that CSLS prefers get few links.
pub struct Graph<'a>(Hnsw<'a, Point<'a>, Csls>);

/// hnsw_rs hands a distance two slices. Each of ours is one point, which borrows its vector.
#[derive(Clone, Copy)]
struct Point<'a> {
    vector: QuantisedRow<'a>,
    penalty: f32,
}

struct Csls;

impl<'a> Distance<Point<'a>> for Csls {
    fn eval(&self, a: &[Point<'a>], b: &[Point<'a>]) -> f32 {
        let (a, b) = (a[0], b[0]);
        (DISTANCE_OFFSET + a.penalty + b.penalty
            - with_simd(
                #[inline(always)]
                || a.vector.dot(b.vector),
            ))
        .max(0.0)
    }
}

impl<'a> Graph<'a> {
    /// Inserts on one thread, so that the same vectors always give the same graph.
    pub fn build(target: &'a Quantised, penalties: &[f32], progress: &Progress) -> Self {
        let mut hnsw = Hnsw::new(LINKS, target.len(), LAYERS, BUILD_BREADTH, Csls);
        let bar = progress.bar("building the graph", target.len() as u64);
        for (row, &penalty) in bar.wrap_iter(penalties.iter().enumerate()) {
            hnsw.insert((&[Point { vector: target.row(row), penalty }], row));
        }
        hnsw.set_searching_mode(true);
        Self(hnsw)
    }

    /// About the best `count` targets by `cos - penalty`, best first.
    pub fn search(&self, vector: QuantisedRow<'a>, count: usize, breadth: usize) -> Vec<Scored> {
        let found = self.0.search(&[Point { vector, penalty: 0.0 }], count, breadth);
        found.iter().map(|hit| Scored { row: hit.d_id as u32, score: DISTANCE_OFFSET - hit.distance }).collect()
    }
}

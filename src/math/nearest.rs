//! Exact nearest neighbours, by comparing all pairs.

use indicatif::ProgressBar;
use ndarray::ArrayViewMut2;
use ndarray::linalg::general_mat_mul;
use rayon::prelude::*;

use super::byte_products::ByteTargets;
use super::{Best, Matrix, Quantised, Scored, dot, rows, with_simd};

// A tile of products stays in the cache while it is scanned.
const QUERIES: usize = 256;
const TARGETS: usize = 512;
const LANES: usize = 32;
/// Turning the targets into bytes pays from so many queries.
const MIN_QUERIES_FOR_BYTES: usize = 1000;
/// A product of unit vectors in bytes is off by about a tenth of this.
const BYTE_MARGIN: f32 = 0.01;

/// For each query, the `count` targets with the highest dot product less the target's penalty.
pub fn nearest(
    queries: Matrix,
    targets: Matrix,
    penalties: &[f32],
    count: usize,
    bar: &ProgressBar,
) -> Vec<Vec<Scored>> {
    let bytes = (queries.len() >= MIN_QUERIES_FOR_BYTES).then(|| ByteTargets::new(targets)).flatten();
    let search = |values: &[f32]| {
        bar.inc((values.len() / queries.dimensions) as u64);
        nearest_to_block(Matrix { values, ..queries }, (targets, bytes.as_ref()), penalties, count)
    };
    queries.values.par_chunks(QUERIES * queries.dimensions).flat_map_iter(search).collect()
}

/// Products in `bytes` only tell which targets are worth an exact one.
fn nearest_to_block(
    block: Matrix,
    (targets, bytes): (Matrix, Option<&ByteTargets>),
    penalties: &[f32],
    count: usize,
) -> Vec<Vec<Scored>> {
    let mut best: Vec<Best> = (0..block.len()).map(|_| Best::new(count)).collect();
    let (mut products, small) = (vec![0.0; block.len() * TARGETS], bytes.map(|bytes| (bytes, Quantised::new(block))));
    let margin = if bytes.is_some() { BYTE_MARGIN } else { 0.0 };
    let tiles = targets.values.chunks(TARGETS * targets.dimensions).zip(penalties.chunks(TARGETS));
    for (first, (tile, penalties)) in (0..).step_by(TARGETS).zip(tiles) {
        if let Some((bytes, queries)) = &small {
            bytes.multiply(queries, first..first + TARGETS, &mut products);
        } else if let Ok(mut all) = ArrayViewMut2::from_shape((block.len(), TARGETS), &mut products) {
            let (block, tile) = (rows(block.values, block.dimensions), rows(tile, targets.dimensions));
            general_mat_mul(1.0, &block, &tile.t(), 0.0, &mut all.slice_mut(ndarray::s![.., ..tile.nrows()]));
        }
        with_simd(
            #[inline(always)]
            || {
                for ((products, best), query) in products.chunks(TARGETS).zip(&mut best).zip(block.rows()) {
                    let lanes = products.chunks(LANES).zip(penalties.chunks(LANES));
                    for (first, (products, penalties)) in (first..).step_by(LANES).zip(lanes) {
                        let (least, mut is_near) = (best.floor - margin, false);
                        for (product, penalty) in products.iter().zip(penalties) {
                            is_near |= product - penalty > least;
                        }
                        for (row, (&product, penalty)) in
                            (first..).zip(products.iter().zip(penalties)).take_while(|_| is_near)
                        {
                            if product - penalty > best.floor - margin {
                                let exact = if bytes.is_some() { dot(query, targets.row(row as u32)) } else { product };
                                best.offer(row as u32, exact - penalty);
                            }
                        }
                    }
                }
            },
        );
    }
    best.into_iter().map(|best| best.rows).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::tests::random_units;

    #[test]
    fn products_in_bytes_and_in_floats_find_what_sorting_does() {
        let (queries, targets) = (random_units(1, 37, 70), random_units(2, 1301, 70));
        let [queries, targets] = [&queries, &targets].map(|values| Matrix { values, dimensions: 70 });
        let penalties: Vec<f32> = (0..targets.len()).map(|row| (row % 7) as f32 / 50.0).collect();
        for bytes in [None, ByteTargets::new(targets).as_ref()] {
            for (query, found) in queries.rows().zip(nearest_to_block(queries, (targets, bytes), &penalties, 5)) {
                let score = |row: &usize| dot(query, targets.row(*row as u32)) - penalties[*row];
                let mut all: Vec<usize> = (0..targets.len()).collect();
                all.sort_by(|a, b| score(b).total_cmp(&score(a)));
                assert_eq!(found.iter().map(|hit| hit.row as usize).collect::<Vec<_>>(), all[..5]);
            }
        }
    }
}

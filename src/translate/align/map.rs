//! Maps between spaces, and the closed forms that give them.

use linfa_linalg::eigh::Eigh;
use linfa_linalg::svd::SVD;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use crate::math::{self, Matrix, make_unit};
use crate::translate::vectors::Pair;

/// `unit(x · linear + offset)`.
#[derive(Clone)]
pub struct Affine {
    pub linear: Array2<f32>,
    pub offset: Vec<f32>,
}

impl Affine {
    pub fn of(linear: Array2<f32>) -> Self {
        Self { offset: vec![0.0; linear.ncols()], linear }
    }

    /// Centres a space, and evens out its directions half way, so that the few widest do not decide every cosine.
    pub fn whitening(space: Matrix) -> Self {
        let count = space.len() as f32;
        let mean = space.view().sum_axis(Axis(0)) / count;
        let products = space.view().t().dot(&space.view());
        let covariance = Array2::from_shape_fn(products.dim(), |(a, b)| products[(a, b)] / count - mean[a] * mean[b]);
        let usual = (covariance.diag().sum() / mean.len() as f32).max(f32::MIN_POSITIVE);
        // The floor keeps a direction that no word has from being blown up.
        let linear = with_eigenvalues(&covariance, |value| (value / usual).max(0.01).powf(-0.25));
        Self { offset: (-mean.dot(&linear)).to_vec(), linear }
    }

    /// The rows before they are scaled to length 1.
    pub fn unscaled(&self, rows: Matrix) -> Vec<f32> {
        let map = |block: &[f32]| {
            let mut mapped = self.offset.repeat(block.len() / rows.dimensions);
            let mut out = math::rows_mut(&mut mapped, self.offset.len());
            ndarray::linalg::general_mat_mul(1.0, &math::rows(block, rows.dimensions), &self.linear, 1.0, &mut out);
            mapped
        };
        rows.values.par_chunks(256 * rows.dimensions).map(map).collect::<Vec<_>>().concat()
    }

    pub fn apply(&self, rows: Matrix) -> Vec<f32> {
        let mut mapped = self.unscaled(rows);
        mapped.par_chunks_mut(self.offset.len()).for_each(|row| _ = make_unit(row));
        mapped
    }
}

/// The source is first brought into a space that is easier to learn from.
#[derive(Clone)]
pub struct Map {
    pub preparation: Affine,
    pub learned: Affine,
}

impl Map {
    /// Plain Procrustes: the rotation that brings the pairs closest.
    pub fn orthogonal(source: Matrix, target: Matrix, pairs: &[Pair]) -> Self {
        let Axes { source: u, target: v, .. } =
            Axes::of(&gather(source, pairs, 0), &gather(target, pairs, 1), source.dimensions);
        let preparation = Affine::of(Array2::eye(source.dimensions));
        Self { preparation, learned: Affine::of(u.dot(&v.t())) }
    }

    pub fn dimensions(&self) -> usize {
        self.learned.offset.len()
    }

    pub fn apply(&self, rows: Matrix) -> Vec<f32> {
        self.learned.apply(Matrix { values: &self.preparation.apply(rows), ..rows })
    }
}

/// The directions of two spaces that correspond, by the singular value decomposition of their pairs.
pub struct Axes {
    pub source: Array2<f32>,
    pub target: Array2<f32>,
    /// How well the two agree along each, 1 on average.
    pub agreement: Vec<f32>,
}

impl Axes {
    pub fn of(source: &[f32], target: &[f32], dimensions: usize) -> Self {
        let products = math::rows(source, dimensions).t().dot(&math::rows(target, dimensions));
        let Some(Ok((Some(u), values, Some(vt)))) =
            is_finite(&products).then(|| products.mapv(f64::from).svd(true, true))
        else {
            let unchanged = Array2::eye(dimensions);
            return Self { source: unchanged.clone(), target: unchanged, agreement: vec![1.0; dimensions] };
        };
        let mean = (values.sum() / dimensions as f64).max(f64::MIN_POSITIVE);
        let agreement = values.iter().map(|value| (value / mean) as f32).collect();
        Self { source: u.mapv(|value| value as f32), target: vt.t().mapv(|value| value as f32), agreement }
    }
}

/// The decompositions would not end on anything else.
fn is_finite(matrix: &Array2<f32>) -> bool {
    matrix.iter().all(|value| value.is_finite())
}

/// A symmetric matrix with `change` applied to its eigenvalues.
pub fn with_eigenvalues(matrix: &Array2<f32>, change: impl Fn(f32) -> f32) -> Array2<f32> {
    let Some(Ok((values, vectors))) = is_finite(matrix).then(|| matrix.mapv(f64::from).eigh()) else {
        return Array2::eye(matrix.nrows());
    };
    let vectors = vectors.mapv(|value| value as f32);
    (&vectors * &values.mapv(|value| change(value as f32))).dot(&vectors.t())
}

/// The rows of one `side` of the pairs: 0 is the source.
pub fn gather(space: Matrix, pairs: &[Pair], side: usize) -> Vec<f32> {
    pairs.iter().map(|&pair| space.row(<[u32; 2]>::from(pair)[side])).collect::<Vec<_>>().concat()
}

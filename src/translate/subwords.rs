//! Neighbours for words that the vectors lack, from the character n-grams of a fastText model.

use std::io;

#[cfg(feature = "packs")]
use finalfusion::{
    compat::fasttext::FastTextIndexer,
    storage::{NdArray, StorageView},
    subword::BucketIndexer,
    vocab::{FastTextSubwordVocab, SubwordIndices, Vocab},
};

use super::csls::{NEIGHBOURS, to_csls};
use crate::Result;
use crate::home::{Bundle, BundleWriter, MappedRows, Rows, Table};
use crate::math::{Matrix, Quantised, make_unit};

/// The n-gram vectors of a model that is being added.
pub struct Ngrams {
    lengths: (u32, u32),
    vectors: Quantised,
}

impl Ngrams {
    #[cfg(feature = "packs")]
    pub fn of(vocabulary: &FastTextSubwordVocab, storage: &NdArray) -> Option<Self> {
        let matrix = storage.view();
        let values =
            matrix.as_slice()?.get(vocabulary.words_len() * matrix.ncols()..).filter(|rows| !rows.is_empty())?;
        let vectors = Quantised::new(Matrix { values, dimensions: matrix.ncols() });
        Some(Self { lengths: (vocabulary.min_n(), vocabulary.max_n()), vectors })
    }

    /// A new word's neighbours are found when it is met, so the targets are stored too.
    pub fn write(&self, words: &Rows<u8>, target: Matrix, penalties: &[f32], out: &mut BundleWriter) -> io::Result<()> {
        out.json("ngram_lengths", &self.lengths)?;
        out.quantised("ngrams", &self.vectors)?;
        out.quantised("targets", &Quantised::new(target))?;
        words.write("targets", out)?;
        out.table("penalties", penalties)
    }
}

/// Gives the rows of a word's n-grams.
type RowFinder = Box<dyn Fn(&str) -> Vec<usize> + Send + Sync>;

#[cfg(feature = "packs")]
fn row_finder(bundle: &Bundle, rows: usize) -> Result<RowFinder> {
    let (shortest, longest) = bundle.json("ngram_lengths")?;
    let vocabulary = FastTextSubwordVocab::new(Vec::new(), shortest, longest, FastTextIndexer::new(rows));
    Ok(Box::new(move |word| vocabulary.subword_indices(word).unwrap_or_default()))
}

#[cfg(not(feature = "packs"))]
fn row_finder(bundle: &Bundle, _: usize) -> Result<RowFinder> {
    Err(crate::Error::home(bundle.path(), "this pack has fastText's n-grams", "compile xel with its `packs` feature"))
}

pub struct Subwords {
    rows_of: RowFinder,
    ngrams: Quantised<Table<i8>, Table<f32>>,
    targets: Quantised<Table<i8>, Table<f32>>,
    words: MappedRows<u8>,
    penalties: Table<f32>,
}

impl Subwords {
    pub fn open(bundle: &Bundle) -> Result<Option<Self>> {
        if !bundle.has("ngram_lengths") {
            return Ok(None);
        }
        let ngrams = bundle.quantised("ngrams")?;
        Ok(Some(Self {
            rows_of: row_finder(bundle, ngrams.len())?,
            ngrams,
            targets: bundle.quantised("targets")?,
            words: MappedRows::open(bundle, "targets")?,
            penalties: bundle.table("penalties")?,
        }))
    }

    /// English words with their CSLS, best first.
    pub fn neighbours(&self, word: &str) -> Vec<(&str, f32)> {
        let mut sum = vec![0.0; self.ngrams.row(0).values.len()];
        for ngram in (self.rows_of)(word).into_iter().map(|row| self.ngrams.row(row)) {
            sum.iter_mut().zip(ngram.values).for_each(|(sum, &value)| *sum += f32::from(value) * ngram.step);
        }
        if !make_unit(&mut sum) {
            return Vec::new();
        }
        let query = Quantised::new(Matrix { values: &sum, dimensions: sum.len() });
        let mut found = self.targets.nearest(0..usize::MAX, &[query.row(0)], &self.penalties, NEIGHBOURS).concat();
        to_csls(&mut found, &self.penalties);
        found.iter().map(|hit| (self.words.text(hit.row), hit.score)).collect()
    }
}

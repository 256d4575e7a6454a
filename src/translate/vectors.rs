//! The word vectors of a language, in memory.

use std::ops::ControlFlow;
use std::path::Path;

use indexmap::IndexSet;
use indicatif::ProgressBar;
use rustc_hash::FxBuildHasher;

use super::NEIGHBOURS;
use super::dictionary::Dictionary;
use super::subwords::Ngrams;
use super::vector_file::for_each_row;
use crate::math::{Matrix, dot, make_unit, nearest};
use crate::text::normalise;
use crate::translate::csls;
use crate::{Error, Progress, Result};

/// How many of a file's most frequent words are read, unless the user says otherwise.
pub const DEFAULT_MAX_WORDS: usize = 200_000;
/// Of the known translations, this share must be nearer than another word is. By chance, half are.
const MIN_SHARE_NEARER: f32 = 0.65;

/// A row of the source and a row of the target that mean the same.
pub type Pair = (u32, u32);

/// Unit vectors of distinct normalised words, most frequent first.
pub struct Vectors {
    pub words: IndexSet<String, FxBuildHasher>,
    pub dimensions: usize,
    /// Of a fastText model.
    pub ngrams: Option<Ngrams>,
    values: Vec<f32>,
}

impl Vectors {
    /// Reads the first `limit` words. Of words that normalise alike the first counts; zero rows are skipped.
    fn read(path: &Path, limit: usize, progress: &Progress) -> Result<Self> {
        let mut all = Self { words: IndexSet::default(), dimensions: 0, ngrams: None, values: Vec::new() };
        all.ngrams = for_each_row(path, progress, &mut |word, vector| {
            all.dimensions = vector.len();
            if make_unit(vector) && all.words.insert(normalise(&String::from_utf8_lossy(word)).into_owned()) {
                all.values.extend_from_slice(vector);
            }
            Ok(if all.words.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        if all.words.is_empty() {
            return Err(Error::input(path, None, "the file holds no vectors", super::vector_file::FORMATS));
        }
        Ok(all)
    }

    /// A source and a target, which must have the same dimensions.
    pub fn read_both(paths: [&Path; 2], limit: usize, progress: &Progress) -> Result<(Self, Self)> {
        let read = |path| Self::read(path, limit, progress);
        let (source, target) = rayon::join(|| read(paths[0]), || read(paths[1]));
        let (source, target) = (source?, target?);
        if source.dimensions != target.dimensions {
            let cause =
                format!("{} dimensions, but {} has {}", source.dimensions, paths[1].display(), target.dimensions);
            return Err(Error::input(paths[0], None, cause, "give two files with the same number"));
        }
        Ok((source, target))
    }

    pub fn matrix(&self) -> Matrix<'_> {
        Matrix { values: &self.values, dimensions: self.dimensions }
    }

    fn row_of(&self, word: &str) -> Option<u32> {
        self.words.get_index_of(word).map(|row| row as u32)
    }

    /// The dictionary's pairs whose words both have a vector, grouped by source word.
    pub fn pairs_in(&self, target: &Self, dictionary: &Dictionary) -> Vec<Pair> {
        let pairs = dictionary.iter().flat_map(|(word, meanings)| meanings.iter().map(move |meaning| (word, meaning)));
        pairs.filter_map(|(word, meaning)| self.row_of(word).zip(target.row_of(meaning))).collect()
    }

    /// The words that are spelt the same in both, among the first `count` of each.
    pub fn identical_in(&self, target: &Self, count: usize) -> Vec<Pair> {
        let same = self.words.iter().take(count).zip(0..).filter_map(|(word, row)| Some((row, target.row_of(word)?)));
        same.filter(|pair| (pair.1 as usize) < count).collect()
    }

    /// Whether these translations are no nearer to each other than to other words.
    pub fn is_unrelated_to(&self, target: &Self, pairs: &[Pair]) -> bool {
        let cosine = |from: u32, to: u32| dot(self.matrix().row(from), target.matrix().row(to));
        let others = pairs.iter().cycle().skip(pairs.len() / 2 + 1);
        let nearer = pairs.iter().zip(others).filter(|(pair, other)| cosine(pair.0, pair.1) > cosine(pair.0, other.1));
        (nearer.count() as f32) < MIN_SHARE_NEARER * pairs.len() as f32
    }
}

/// Two files of aligned vectors, as `add-language` would read them.
pub struct VectorPair {
    source: Vectors,
    target: Vectors,
    penalties: Vec<f32>,
}

impl VectorPair {
    pub fn read(paths: [&Path; 2], progress: &Progress) -> Result<Self> {
        let (source, target) = Vectors::read_both(paths, DEFAULT_MAX_WORDS, progress)?;
        Ok(Self { penalties: csls::hub_penalties(source.matrix(), target.matrix(), progress), source, target })
    }

    pub fn has_target(&self, word: &str) -> bool {
        self.target.words.contains(word)
    }

    /// The CSLS neighbours of each normalised word, best first. An unknown word has none.
    pub fn neighbours(&self, words: &[&str]) -> Vec<Vec<String>> {
        let rows = || words.iter().map(|word| self.source.words.get_index_of(*word));
        let values = rows().flatten().map(|row| self.source.matrix().row(row as u32)).collect::<Vec<_>>().concat();
        let queries = Matrix { values: &values, ..self.source.matrix() };
        let mut found =
            nearest(queries, self.target.matrix(), &self.penalties, NEIGHBOURS, &ProgressBar::hidden()).into_iter();
        let lists = rows().map(|row| row.and_then(|_| found.next()).unwrap_or_default());
        lists.map(|list| list.iter().map(|hit| self.target.words[hit.row as usize].clone()).collect()).collect()
    }
}

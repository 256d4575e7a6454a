//! The table of n-gram vectors, and a name's vector from it.

use std::path::Path;

use smallvec::SmallVec;
use tantivy::directory::OwnedBytes;

use super::ngrams;
use crate::home::{Aligned, Bundle, BundleWriter, Home, Part, Table};
use crate::math::nibbles::{DIMENSIONS, Nibbles, Vector};
use crate::math::{HashDirectory, make_unit, touch, with_simd};
use crate::{Error, Result};

const FORMAT_VERSION: u32 = 2;

static BUILT_IN: Aligned<[[u8; xel_names_1::BYTES.len()]; 2]> = Aligned([*xel_names_1::BYTES, *xel_names_2::BYTES]);

/// Finds the rows of n-grams among their rising hashes.
pub struct Directory(HashDirectory);

impl Directory {
    pub fn new(hashes: &[u32]) -> Self {
        Self(HashDirectory::new(hashes.iter().copied()))
    }

    /// The rows of the n-grams of a name's key that the model has.
    #[inline(always)]
    pub fn rows(&self, hashes: &[u32], key: &str) -> SmallVec<u32, 128> {
        let mut found = SmallVec::<u32, 128>::new();
        ngrams::for_each(key, |hash, _| found.push(hash));
        touch(found.iter().filter_map(|&hash| hashes.get(self.0.find_range(hash).start).copied()));
        found.retain_mut(|hash| {
            let row = self.0.find_range(*hash).find(|&row| hashes[row] == *hash);
            row.map(|row| *hash = row as u32).is_some()
        });
        found
    }
}

/// Gives names vectors that are near each other if they name the same thing, in any language and script.
pub struct NameModel {
    /// Tells one model's vectors from another's.
    pub id: u64,
    hashes: Table<u32>,
    directory: Directory,
    vectors: Table<Nibbles>,
    steps: Table<f32>,
}

impl NameModel {
    /// The home's own, or else the built-in one.
    pub fn of(home: &Home) -> Result<Self> {
        let built_in =
            || Bundle::open(Path::new("the built-in name model"), OwnedBytes::new(BUILT_IN.0.as_flattened()));
        Self::open(&home.bundle(Part::NameModel)?.map_or_else(built_in, Ok)?)
    }

    pub fn open(bundle: &Bundle) -> Result<Self> {
        let (version, id): (u32, u64) = bundle.json("name_model")?;
        if version > FORMAT_VERSION {
            return Err(Error::input(
                bundle.path(),
                None,
                format!("format version {version} needs a newer xel"),
                "upgrade xel",
            ));
        }
        let (hashes, vectors, steps) =
            (bundle.table("hashes")?, bundle.table("vectors")?, bundle.table::<f32>("steps")?);
        if hashes.len() != vectors.len() || hashes.len() != steps.len() || !hashes.is_sorted() {
            return Err(bundle.unreadable("hashes"));
        }
        Ok(Self { id, directory: Directory::new(&hashes), hashes, vectors, steps })
    }

    pub fn write(&self, out: &mut BundleWriter) -> std::io::Result<()> {
        write(&self.hashes, &self.vectors, &self.steps, out)
    }

    /// The unit vector of a [`crate::text::name_key`], unless the model knows no piece of it.
    pub fn embed(&self, key: &str) -> Option<Vector> {
        let (vectors, steps): (&[Nibbles], &[f32]) = (&self.vectors, &self.steps);
        let rows = self.directory.rows(&self.hashes, key);
        touch(rows.iter().map(|&row| vectors[row as usize].first() ^ steps[row as usize].to_bits()));
        let mut sum = [0.0; DIMENSIONS];
        with_simd(
            #[inline(always)]
            || {
                for &row in &rows {
                    vectors[row as usize].add_to(&mut sum, steps[row as usize]);
                }
            },
        );
        (!key.is_empty() && make_unit(&mut sum)).then_some(sum)
    }
}

/// Writes a model's file: for each n-gram its hash, its vector, and the step between that vector's levels.
pub fn write(hashes: &[u32], vectors: &[Nibbles], steps: &[f32], out: &mut BundleWriter) -> std::io::Result<()> {
    out.json("name_model", &(FORMAT_VERSION, xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(vectors))))?;
    out.table("hashes", hashes)?;
    out.table("vectors", vectors)?;
    out.table("steps", steps)
}

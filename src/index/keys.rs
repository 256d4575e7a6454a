//! A hash table from the letters of a name to all names that have just those, in any language.

use std::io;
use std::ops::Range;

use rayon::prelude::*;

use super::{Index, Name};
use crate::Result;
use crate::home::{Bundle, BundleWriter, MappedRows, Rows};
use crate::kb::Origin;
use crate::math::touch;
use crate::text::KeyHash;

const NAMES_PER_BUCKET: usize = 4;

/// A bucket has a check and a number for each of its names, and the best come first.
pub struct Keys(MappedRows<[u32; 2]>);

fn place(hash: KeyHash, buckets: usize) -> (u32, u32) {
    let mixed = xxhash_rust::xxh3::xxh3_64(&hash.0.to_le_bytes());
    ((((mixed >> 32) * buckets as u64) >> 32) as u32, mixed as u32)
}

impl Keys {
    /// Of the names with these `numbers`, but for those that the index has made up.
    pub fn write(index: &Index, numbers: Range<u32>, out: &mut BundleWriter) -> io::Result<()> {
        let buckets = numbers.len().div_ceil(NAMES_PER_BUCKET);
        let entry = |number: u32| {
            index.name(number).filter(|name| name.origin() <= Origin::Anchor)?;
            let hash = Some(KeyHash::of(&index.text_of(number))).filter(|&hash| hash != KeyHash::default())?;
            let (bucket, check) = place(hash, buckets);
            Some((bucket, [check, number]))
        };
        let entries: Vec<_> = numbers.into_par_iter().filter_map(entry).collect();
        Rows::group(buckets, entries.iter().copied()).write("keys", out)
    }

    pub fn open(bundle: &Bundle) -> Result<Self> {
        MappedRows::open(bundle, "keys").map(Self)
    }

    /// Fetches the buckets of many hashes at once, which is quicker than one by one.
    pub fn warm(&self, hashes: impl Iterator<Item = KeyHash> + Clone) {
        let buckets = hashes.map(|hash| place(hash, self.0.len()).0);
        touch(buckets.clone().map(|bucket| self.0.row(bucket).len() as u32));
        touch(buckets.filter_map(|bucket| Some(self.0.row(bucket).first()?[0])));
    }

    /// The names with their numbers, but for those that an update has removed.
    pub fn find<'a>(&'a self, index: &'a Index, hash: KeyHash) -> impl Iterator<Item = (u32, Name)> + 'a {
        let (bucket, check) = place(hash, self.0.len());
        let numbers = self.0.row(bucket).iter().filter(move |entry| entry[0] == check).map(|entry| entry[1]);
        numbers.filter_map(|number| Some((number, index.name(number).filter(|name| index.counts(number, name))?)))
    }
}

//! A hash table from a name's main words, in any order, to the best name that has just those.

use std::io;

use super::base::Place;
use super::names::{NameTables, Token};
use crate::Result;
use crate::home::{Bundle, BundleWriter, Table};
use crate::kb::Origin;
use crate::math::touch;

/// Longer names are found by retrieval alone.
pub const MAX_PHRASE_WORDS: usize = 6;
const BATCH: u32 = 256;

/// A bag of words. Adding two gives the bag of all their words.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Phrase(u64);

impl Phrase {
    pub fn of(word: Token) -> Self {
        let letters = u64::from(word.stem()) << 8 | u64::from(word.form().ending());
        Self(xxhash_rust::xxh3::xxh3_64(&letters.to_le_bytes()))
    }

    /// Never 0, which marks a free slot.
    fn check(self) -> u32 {
        self.0 as u32 | 1
    }

    pub(super) fn first_place(self, slots: &[[u32; 2]]) -> usize {
        ((u128::from(self.0) * slots.len() as u128) >> 64) as usize
    }

    /// Its slot, or else the free one where it would go.
    fn place_in(self, slots: &[[u32; 2]]) -> Option<usize> {
        let (first, ends) = (self.first_place(slots), |slot: &[u32; 2]| slot[0] == 0 || slot[0] == self.check());
        slots[first..].iter().position(ends).map(|place| first + place).or_else(|| slots.iter().position(ends))
    }
}

impl std::ops::Add for Phrase {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

/// Each slot has a check and a name's row.
pub struct Phrases(pub(super) Table<[u32; 2]>);

impl Phrases {
    /// `wanted` has a mark for each name.
    pub(super) fn write(tables: &NameTables, wanted: &[bool], out: &mut BundleWriter) -> io::Result<()> {
        let mut slots = vec![[0_u32; 2]; tables.names.len() + tables.names.len() / 4 + 1];
        let phrase = |row: u32| {
            let main = tables.tokens.row(row).iter().filter(|token| token.place() == Place::Main);
            let is_listed = wanted[row as usize] && tables.names[row as usize].origin() != Origin::Acronym;
            (is_listed && main.clone().count() <= MAX_PHRASE_WORDS)
                .then(|| (main.fold(Phrase::default(), |phrase, &word| phrase + Phrase::of(word)), row))
        };
        for first in (0..tables.names.len() as u32).step_by(BATCH as usize) {
            let batch: Vec<_> = (first..(first + BATCH).min(tables.names.len() as u32)).filter_map(phrase).collect();
            touch(batch.iter().map(|(phrase, _)| slots[phrase.first_place(&slots)][0]));
            for (phrase, row) in batch {
                // Names come best first.
                if let Some(place) = phrase.place_in(&slots).filter(|&place| slots[place][0] == 0) {
                    slots[place] = [phrase.check(), row];
                }
            }
        }
        out.table("name.phrases", &slots)
    }

    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        bundle.table("name.phrases").map(Self)
    }

    pub(super) fn find(&self, phrase: Phrase) -> Option<u32> {
        let slots: &[[u32; 2]] = &self.0;
        slots.get(phrase.place_in(slots)?).filter(|slot| slot[0] != 0).map(|slot| slot[1])
    }
}

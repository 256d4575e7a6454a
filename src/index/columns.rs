//! What record linking needs of a table: each column's kind, the entities that have a value, and trigram rarities.

use std::hash::BuildHasher;
use std::io;
use std::sync::OnceLock;

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::base::SmallLog;
use super::{Entity, Index};
use crate::Result;
use crate::files::list_cell;
use crate::home::{Bundle, BundleWriter, Table};
use crate::kb::{ColumnKind, Kind};
use crate::text::{self, KeyHash, Quantity, Trigrams};

const SAMPLE_SIZE: usize = 20_000;
/// A column with more distinct values than this is no list to choose from.
const MAX_LISTED_VALUES: usize = 2000;
const MAX_KEYED_BYTES: usize = 200;
const TRIGRAM_BITS: u32 = 15;
/// A label's initials count among its codes if they are so many.
pub const ACRONYM_LETTERS: std::ops::RangeInclusive<usize> = 3..=7;

#[derive(Serialize, Deserialize)]
pub struct Column {
    pub kind: ColumnKind,
    /// The distinct values of a column of few categories.
    pub values: Vec<String>,
}

pub struct ColumnTables {
    bundle: Bundle,
    columns: OnceLock<IndexMap<String, Column>>,
    /// Sorted pairs of a [`value_key`] or a [`code_key`], and an entity that has it.
    postings: Table<[u32; 2]>,
    trigram_rarities: Table<SmallLog>,
}

/// A value, and its items if it is a list.
pub fn split_items(value: &str) -> impl Iterator<Item = String> {
    let items = if value.contains(['|', ';', '\n', '[']) { list_cell(value) } else { Vec::new() };
    [value.to_owned()].into_iter().chain(items)
}

/// Equal for the ways to write one value. Unlike a name's key, it keeps what stands in brackets.
pub fn value_key(property: &str, value: &str) -> u32 {
    let hash = match Quantity::of(value) {
        Some(Quantity::Date(dates)) => dates[0].iter().fold(0, |hash, &part| 10_000 * hash + u64::from(part)),
        _ => KeyHash::of(value.replace(['(', ')'], " ").trim_start_matches('0')).0,
    };
    xxh3_64_with_seed(property.as_bytes(), hash) as u32
}

pub fn code_key(code: &str) -> u32 {
    xxh3_64_with_seed(code.as_bytes(), 1) as u32
}

fn bucket_of(trigram: u32) -> usize {
    (trigram.wrapping_mul(0x9e37_79b1) >> (32 - TRIGRAM_BITS)) as usize
}

impl ColumnTables {
    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        let (postings, trigram_rarities) = (bundle.table("value.postings")?, bundle.table("trigram.rarities")?);
        Ok(Self { bundle: bundle.clone(), columns: OnceLock::new(), postings, trigram_rarities })
    }

    fn columns(&self) -> &IndexMap<String, Column> {
        self.columns.get_or_init(|| self.bundle.json("columns").unwrap_or_default())
    }
}

impl Index {
    /// `get_entity` gives the entity of each of a layer's `count` rows.
    pub(super) fn write_columns<'a>(
        &'a self,
        count: usize,
        get_entity: impl Fn(usize) -> Entity<'a> + Sync,
        out: &mut BundleWriter,
    ) -> io::Result<()> {
        let (is_table, mut samples) = (self.summary.is_table(), IndexMap::<&str, Vec<&str>>::new());
        let mut uses = vec![0_u32; usize::from(is_table) << TRIGRAM_BITS];
        let sample = (0..count).step_by(count.div_ceil(SAMPLE_SIZE).max(1)).map(&get_entity);
        for entity in sample.clone() {
            entity.values().for_each(|(property, value)| samples.entry(property).or_default().push(value));
            let label = is_table.then(|| {
                Trigrams::new(&text::AnalyzedName::without_stems(&entity.label(), self.analyser).significant_text())
            });
            label.iter().flat_map(Trigrams::iter).for_each(|trigram| uses[bucket_of(trigram)] += 1);
        }
        let describe = |(property, values): (&str, Vec<&str>)| {
            let kind =
                self.summary.given_column_kinds.get(property).copied().unwrap_or_else(|| ColumnKind::infer(&values));
            let is_named = matches!(kind, ColumnKind::Category | ColumnKind::List | ColumnKind::Text);
            let items: IndexSet<String> = values.into_iter().filter(|_| is_named).flat_map(split_items).collect();
            let values = if items.len() <= MAX_LISTED_VALUES { items.into_iter().collect() } else { Vec::new() };
            (property.to_owned(), Column { kind, values })
        };
        out.json("columns", &samples.into_iter().map(describe).collect::<IndexMap<_, _>>())?;
        let rarity = |&uses: &u32| SmallLog::new(((sample.len() + 2) as f32 / (uses + 1) as f32).ln());
        out.table("trigram.rarities", &uses.iter().map(rarity).collect::<Vec<_>>())?;
        let postings = (0..count).into_par_iter().map(&get_entity).flat_map_iter(|entity| {
            let values = entity.values().filter(|value| value.1.len() <= MAX_KEYED_BYTES);
            let keys =
                values.flat_map(|(property, value)| split_items(value).map(move |item| value_key(property, &item)));
            let codes = is_table.then(|| {
                let label = entity.label();
                let initials = text::AnalyzedName::without_stems(&label, self.analyser).initials();
                let acronyms = initials.into_iter().filter(|letters| ACRONYM_LETTERS.contains(&letters.len()));
                text::find_codes(&label).chain(acronyms).map(|code| code_key(&code)).collect::<Vec<u32>>()
            });
            keys.chain(codes.into_iter().flatten()).map(move |key| [key, entity.id()])
        });
        let mut postings: Vec<[u32; 2]> = postings.collect();
        postings.par_sort_unstable();
        postings.dedup();
        out.table("value.postings", &postings)
    }

    fn column_tables(&self) -> impl Iterator<Item = &ColumnTables> {
        self.layers().filter_map(|layer| Some(&layer.features.as_ref()?.columns))
    }

    /// By property: those of the build, and then those of the updates.
    pub fn columns(&self) -> impl Iterator<Item = (&String, &Column)> {
        self.column_tables().flat_map(ColumnTables::columns)
    }

    /// The postings with this key, in each layer. Some may be of entities that an update has changed or deleted.
    pub fn find_postings(&self, key: u32) -> impl Iterator<Item = &[[u32; 2]]> {
        self.column_tables().map(move |tables| {
            let rest = &tables.postings[tables.postings.partition_point(|posting| posting[0] < key)..];
            &rest[..rest.partition_point(|posting| posting[0] == key)]
        })
    }

    /// The classes of a table have no names, and so are not counted.
    pub fn count_names_per_entity(&self) -> f32 {
        (self.name_numbers()[0].len() as f32 / self.summary.kb.resources.max(1) as f32).max(1.0)
    }

    /// Its inverse document frequency in the labels of a table.
    pub fn trigram_rarities(&self) -> impl Fn(u32) -> f32 {
        let rarities: &[SmallLog] = self.column_tables().next().map_or(&[], |tables| &tables.trigram_rarities);
        move |trigram| rarities.get(bucket_of(trigram)).map_or(0.0, |rarity| rarity.get())
    }

    /// Equal for rows of a table that differ only in their ids. An entity with a URI is always one of its own.
    pub fn fingerprint(&self, entity: Entity) -> u64 {
        let is_row =
            self.summary.is_table() && entity.kind() == Kind::Resource && !crate::kb::iri::is_uri(&entity.uri());
        if !is_row {
            return entity.id().into();
        }
        let values = entity.values().fold(0, |hash: u64, value| hash.rotate_left(7) ^ FxBuildHasher.hash_one(value));
        let fields = (entity.description(), entity.type_ids(), entity.counts().given.to_bits(), values);
        xxh3_64_with_seed(text::normalise(&entity.label()).as_bytes(), FxBuildHasher.hash_one(fields))
    }

    /// Each row that repeats another, after that one.
    pub fn find_duplicates(&self) -> Vec<[Entity<'_>; 2]> {
        let (mut first, rows) = (FxHashMap::default(), self.entities.all().take_while(|_| self.summary.is_table()));
        let pairs = rows.map(|entity| [*first.entry(self.fingerprint(entity)).or_insert(entity), entity]);
        pairs.filter(|[first, later]| first.id() != later.id()).collect()
    }
}

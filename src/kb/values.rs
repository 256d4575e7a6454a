//! The values of entities' properties that are texts or numbers.

use std::io;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use string_interner::Symbol;

use super::{iri, other_ids};
use crate::Result;
use crate::home::{Bundle, BundleWriter, MappedRows, Rows};

pub type Interner = string_interner::StringInterner<string_interner::backend::StringBackend>;

/// Each is a row, a property and a text. Most texts recur, and are stored once.
#[derive(Default)]
pub struct Values {
    pub all: Vec<(u32, [u32; 2])>,
    properties: IndexSet<String, FxBuildHasher>,
    texts: Interner,
}

impl Values {
    /// An empty text adds only the property.
    pub fn push(&mut self, row: u32, property: &str, text: &str) {
        let known = self.properties.get_index_of(property);
        let property = known.unwrap_or_else(|| self.properties.insert_full(property.to_owned()).0);
        let value = || (row, [property as u32, self.texts.get_or_intern(text).to_usize() as u32]);
        self.all.extend((!text.is_empty()).then(value));
    }

    /// Each row that has another id, with the hash of the key to look it up by.
    pub fn other_ids(&self) -> impl Iterator<Item = (u64, u32)> {
        self.all.iter().filter_map(|&(row, [property, text])| {
            let text = self.texts.resolve(Symbol::try_from_usize(text as usize)?)?;
            Some((iri::hash(&other_ids::look_up_key(&self.properties[property as usize], text)?), row))
        })
    }

    pub fn write(mut self, out: &mut BundleWriter) -> io::Result<()> {
        // The values of what did not become an entity must not be stored.
        let mut is_used = vec![false; self.texts.len()];
        self.all.iter().for_each(|&(_, [_, text])| is_used[text as usize] = true);
        let texts: Rows<u8> =
            self.texts.iter().zip(is_used).map(|((_, text), is_used)| if is_used { text } else { "" }).collect();
        if texts.has_overflowed() {
            return Err(io::Error::other("the values of properties are over the limit of 4 GB"));
        }
        self.all.sort_unstable_by_key(|&(row, [property, text])| (row, property, texts.row(text)));
        self.all.dedup();
        Rows::group(self.all.last().map_or(0, |last| last.0 as usize + 1), self.all.iter().copied())
            .write("entity.values", out)?;
        self.properties.iter().collect::<Rows<u8>>().write("value.properties", out)?;
        texts.write("value.texts", out)
    }
}

pub struct StoredValues {
    rows: MappedRows<[u32; 2]>,
    pub properties: MappedRows<u8>,
    texts: MappedRows<u8>,
}

impl StoredValues {
    /// Format version 1 has none.
    pub fn open(bundle: &Bundle) -> Result<Option<Self>> {
        let open = || {
            let (rows, texts) = (MappedRows::open(bundle, "entity.values")?, MappedRows::open(bundle, "value.texts")?);
            Ok(Self { rows, texts, properties: MappedRows::open(bundle, "value.properties")? })
        };
        bundle.has("entity.values.starts").then(open).transpose()
    }

    /// Those of one property, without reading the texts of the others.
    pub fn find<'a, 'p>(&'a self, row: u32, property: &'p str) -> impl Iterator<Item = &'a str> + use<'a, 'p> {
        let own =
            self.rows.row(row).iter().filter(move |&&[index, _]| self.properties.row(index) == property.as_bytes());
        own.map(|&[_, text]| self.texts.text(text))
    }

    pub fn of(&self, row: u32) -> impl Iterator<Item = (&str, &str)> {
        self.rows.row(row).iter().map(|&[property, text]| (self.properties.text(property), self.texts.text(text)))
    }
}

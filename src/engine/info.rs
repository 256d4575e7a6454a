//! What a home holds.

use crate::Result;
use crate::build::EncoderSummary;
use crate::embed::Encoder;
use crate::embed::names::{Lists, NameModel};
use crate::home::{Home, Part};
use crate::index::{Index, IndexSummary};
use crate::kb::ColumnKind;
use crate::rank::Decision;
use crate::translate::{Pack, PackSummary};
use indexmap::IndexMap;
use serde::Serialize;

/// What a home holds.
#[derive(Clone, Debug, Serialize)]
pub struct Info {
    /// The folder, or `None` for the demo.
    pub home: Option<String>,
    /// The version of the stored format.
    pub format_version: u32,
    /// The size of all parts.
    pub bytes: u64,
    /// `None` until an index is built.
    pub index: Option<IndexSummary>,
    /// The properties that entities have, which a sheet's columns can be compared with.
    pub properties: Vec<String>,
    /// The kind of each property that has values, which selects how they are compared.
    pub column_kinds: IndexMap<String, ColumnKind>,
    /// How many decisions `xel remember` has stored.
    pub decisions: usize,
    /// The language packs.
    pub languages: Vec<PackSummary>,
    /// Whether it has the vectors of all its names. [`crate::build::embed_names`] adds them.
    pub name_vectors: bool,
    /// The sentence encoder, if one is installed.
    pub encoder: Option<EncoderSummary>,
}

impl Info {
    /// Describes `home`, which need not have an index yet.
    pub fn of(home: &Home) -> Result<Self> {
        let (index, mut column_kinds) =
            (home.has(Part::Features).then(|| Index::open_with_features(home)).transpose()?, IndexMap::new());
        for (name, column) in index.iter().flat_map(Index::columns) {
            column_kinds.entry(name.clone()).or_insert(column.kind);
        }
        Ok(Self {
            home: home.folder().map(|folder| folder.display().to_string()),
            format_version: home.format_version(),
            name_vectors: NameModel::of(home).is_ok_and(|model| Lists::are_stored(home, &model)),
            bytes: home.parts().map(|(_, bytes)| bytes).sum(),
            index: Index::summary_of(home)?,
            properties: Index::open(home)
                .iter()
                .flat_map(|index| index.entities.properties())
                .map(str::to_owned)
                .collect(),
            column_kinds,
            decisions: Decision::all_of(home)?.len(),
            languages: Pack::open_all(home)?.iter().map(Pack::summary).collect(),
            encoder: Encoder::open(home)?.map(|encoder| encoder.summary),
        })
    }
}

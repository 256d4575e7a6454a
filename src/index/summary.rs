//! What an index holds, in figures.

use crate::kb::{ColumnKind, KbSummary, UpdateSummary};
use crate::text::Language;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// What an index holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IndexSummary {
    /// The main language of the names.
    pub language: Language,
    /// Counts of entities and what is known of them. Updates change only those of entities.
    #[serde(flatten)]
    pub kb: KbSummary,
    /// Searchable names: titles, redirects and further labels.
    pub names: usize,
    /// Distinct stems in those names.
    pub stems: usize,
    /// The languages of the names, the main one first, each with its number of names of resources.
    pub label_languages: IndexMap<Language, usize>,
    /// The files that it was built from.
    pub sources: Vec<String>,
    /// The release that `xel setup` built it from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
    /// The kinds of columns that the user has set.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub given_column_kinds: IndexMap<String, ColumnKind>,
    /// What updates have done since.
    pub updates: Option<UpdateSummary>,
}

impl IndexSummary {
    /// Whether it is a table of records. An encyclopedia has links or redirects.
    pub(crate) fn is_table(&self) -> bool {
        self.kb.links == 0 && self.kb.redirects == 0
    }

    /// Of all kinds.
    pub fn entities(&self) -> usize {
        self.kb.resources + self.kb.categories + self.kb.classes
    }
}

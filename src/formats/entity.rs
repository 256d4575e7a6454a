//! An entity as results show it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::index::Entity;
use crate::kb::Kind;
use crate::text::Language;

const DESCRIPTION_BYTES: usize = 300;

/// An entity's ids elsewhere, as far as the home knows them.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct OtherIds {
    /// Its item, such as `Q64`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wikidata: Option<String>,
    /// The address of its page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wikipedia: Option<String>,
}

/// What tells an entity from its namesakes in a list.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ListedEntity {
    /// Its id.
    pub uri: String,
    /// Its main name.
    pub label: String,
    /// The start of its description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
}

/// An entity that another is linked with.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its id.
    pub uri: String,
    /// Its main name.
    pub label: String,
    /// The property that leads to it, unless it is a mere link.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
}

/// All that a home knows of an entity.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EntityDetails {
    /// Its id.
    pub uri: String,
    /// Its main name.
    pub label: String,
    /// Its whole description.
    pub description: Option<String>,
    /// Whether it is a resource, a category or a class.
    pub kind: Kind,
    /// Its ids elsewhere.
    #[serde(flatten)]
    pub ids: OtherIds,
    /// Its classes, and then those above them.
    pub types: Vec<ListedEntity>,
    /// Its labels, aliases and redirects.
    pub names: BTreeMap<Language, Vec<String>>,
    /// The values of its properties. An entity among them stands there by its label.
    pub properties: IndexMap<String, Vec<String>>,
    /// Those of its facts, and then the best known of the others that it is linked with in either direction.
    pub neighbours: Vec<Neighbour>,
}

impl From<Entity<'_>> for OtherIds {
    fn from(entity: Entity) -> Self {
        Self { wikidata: entity.wikidata().map(str::to_owned), wikipedia: entity.wikipedia() }
    }
}

impl From<Entity<'_>> for ListedEntity {
    fn from(entity: Entity) -> Self {
        let description =
            entity.description().map(|text| text[..text.floor_char_boundary(DESCRIPTION_BYTES)].to_owned());
        Self { uri: entity.uri(), label: entity.label().into_owned(), description }
    }
}

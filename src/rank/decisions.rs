//! What a user has decided that names mean. A decision wins over the linker.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::home::{Home, Part};
use crate::index::{Entity, Filter, Index};
use crate::{Error, Result, text};

/// What a name means in rows with certain values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    /// As the user's sheet had it.
    pub name: String,
    /// The row's cells that were compared, by property.
    pub values: BTreeMap<String, String>,
    /// `None` is "no match".
    pub uri: Option<String>,
    /// Why it does not apply to the current index, if it does not.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stale: Option<Staleness>,
    /// That of the entity when it was chosen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) fingerprint: Option<Fingerprint>,
    /// The properties that the home has gained since, which the row could not be compared with.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) later_properties: BTreeSet<String>,
}

/// Why a [`Decision`] no longer applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has its message")]
pub enum Staleness {
    #[error("the home no longer has its entity")]
    EntityMissing,
    #[error("its id now denotes another entity, or the entity's label or compared values have changed")]
    EntityChanged,
    #[error("the home no longer has a property that its row was compared with")]
    PropertyMissing,
}

/// Hashes of an entity's fields, so that a deleted entity leaves no text behind.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint {
    label: u32,
    description: u32,
    values: BTreeMap<String, u32>,
}

/// Letter case and spacing do not count.
pub fn folded(text: &str) -> String {
    text::normalise(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn hash_text(text: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(folded(text).as_bytes()) as u32
}

impl Fingerprint {
    fn new(entity: Entity) -> Self {
        let mut values = BTreeMap::<String, u32>::new();
        for (property, value) in entity
            .values()
            .map(|(name, text)| (name, text.into()))
            .chain(entity.facts().map(|(name, object)| (name, object.label())))
        {
            *values.entry(property.to_owned()).or_default() ^= hash_text(&value);
        }
        Self {
            label: hash_text(&entity.label()),
            description: hash_text(entity.description().unwrap_or_default()),
            values,
        }
    }

    fn count_equal_fields(&self, other: &Self) -> usize {
        let equal_values = self.values.iter().filter(|(property, hash)| other.values.get(*property) == Some(hash));
        equal_values.count() + usize::from(self.description == other.description)
    }
}

impl Decision {
    pub(crate) fn new(name: String, values: BTreeMap<String, String>, entity: Option<Entity>) -> Self {
        let (uri, fingerprint) = entity.map(|entity| (entity.uri(), Fingerprint::new(entity))).unzip();
        Self { name, values, uri, stale: None, fingerprint, later_properties: BTreeSet::new() }
    }

    /// Two decisions with one key are about the same rows.
    pub(crate) fn key(&self) -> (String, Vec<(String, String)>) {
        (folded(&self.name), self.values.iter().map(|(property, value)| (property.clone(), folded(value))).collect())
    }

    /// Those that `home` has stored, in their order.
    pub fn all_of(home: &Home) -> Result<Vec<Self>> {
        let lost = |_| {
            Error::home(home.path(), "its decisions are damaged", "restore them, or run `xel remember --forget-all`")
        };
        home.verify_part(Part::Decisions).map_err(lost)?;
        home.bundle(Part::Decisions)?.map_or(Ok(Vec::new()), |bundle| bundle.json("decisions"))
    }

    /// Takes the fingerprint of its entity in `index`, which must be the entity that the user chose.
    pub(crate) fn refresh_fingerprint(&mut self, index: &Index) {
        let entity = self.uri.as_ref().and_then(|uri| index.entities.resolve(uri)).filter(|_| self.stale.is_none());
        self.fingerprint = entity.map(Fingerprint::new).or(self.fingerprint.take());
    }

    /// `properties` are those of `index`.
    pub(crate) fn find_staleness(&self, index: &Index, properties: &BTreeSet<&str>) -> Option<Staleness> {
        if self.values.keys().any(|property| !properties.contains(&**property)) {
            return Some(Staleness::PropertyMissing);
        }
        let Some((entity, recorded)) = index.entities.resolve(self.uri.as_ref()?).zip(self.fingerprint.as_ref()) else {
            return Some(Staleness::EntityMissing);
        };
        let current = Fingerprint::new(entity);
        let agrees = |(property, cell): (&String, &String)| {
            [recorded.values.get(property), Some(&hash_text(cell))].contains(&current.values.get(property))
        };
        // Renumbered rows can give the id to a namesake, while the chosen entity moves to another id.
        let has_closer_namesake = || {
            let names =
                index.names_like(&entity.label(), Filter { kinds: [true; 3], language: None }).unwrap_or_default();
            let mut namesakes = names.iter().map(|(_, name)| Fingerprint::new(index.entities.get(name.entity)));
            namesakes.any(|other| {
                other.label == recorded.label
                    && recorded.count_equal_fields(&other) > recorded.count_equal_fields(&current)
            })
        };
        // A URI denotes the same entity under any label.
        let is_same = crate::kb::iri::is_uri(&entity.uri())
            || current == *recorded
            || (current.label == recorded.label && !has_closer_namesake());
        (!is_same || !self.values.iter().all(agrees)).then_some(Staleness::EntityChanged)
    }
}

/// The decisions that are not stale, by name.
pub struct Decisions(FxHashMap<String, Vec<Decision>>);

impl Decisions {
    pub fn open(home: &Home) -> Result<Self> {
        let mut by_name = FxHashMap::<String, Vec<Decision>>::default();
        for decision in Decision::all_of(home)?.into_iter().filter(|decision| decision.stale.is_none()) {
            by_name.entry(folded(&decision.name)).or_default().push(decision);
        }
        Ok(Self(by_name))
    }

    /// The one with the most values of those whose values the row all has. One without any is only for a row without any.
    pub fn find(&self, name: &str, values: &[(String, String)]) -> Option<&Decision> {
        let has = |(property, value): (&String, &String)| {
            values.iter().any(|own| own.0 == *property && folded(&own.1) == folded(value))
        };
        let applies = |decision: &&Decision| match decision.values.is_empty() {
            true => values.iter().all(|(property, _)| decision.later_properties.contains(property)),
            false => decision.values.iter().all(has),
        };
        (!self.0.is_empty())
            .then(|| self.0.get(&folded(name)))??
            .iter()
            .filter(applies)
            .max_by_key(|each| each.values.len())
    }
}

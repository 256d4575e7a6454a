//! The entities that updates deleted and builds leave out. Only hashes are stored, so no text of theirs remains.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::iri;

/// The hash of each key, with that of the entity's label in the source if that is known.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Tombstones(BTreeMap<u64, Option<u64>>);

impl Tombstones {
    pub fn insert(&mut self, key: &str, label: Option<&str>) {
        // A URI always denotes the same entity. Another id may be reassigned, which shows in the label.
        let label = label.filter(|_| !iri::is_uri(&iri::uri(key.as_bytes())));
        self.0.entry(iri::hash(key)).or_insert(label.map(iri::hash));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn contains(&self, key: &str) -> bool {
        !self.is_empty() && self.0.contains_key(&iri::hash(key))
    }

    /// Whether the entity with this `key`, and these names in the source, is the deleted one. Then its tombstone is
    /// copied to `applied`.
    pub(super) fn apply(&self, key: &str, names: &[&str], applied: &mut Self) -> bool {
        let is_same =
            |label: &&Option<u64>| label.is_none_or(|label| names.iter().any(|name| iri::hash(name) == label));
        let label = self.0.get(&iri::hash(key)).filter(is_same);
        label.inspect(|&&label| _ = applied.0.insert(iri::hash(key), label)).is_some()
    }
}

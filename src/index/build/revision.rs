//! What updates make of the entities of a build: which there are now, and where each page leads.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::index::Index;
use crate::kb::{Change, Changes, Kind, UpdateSummary, iri};

/// Redirects that go on for longer are taken for a cycle.
const MAX_HOPS: usize = 32;

pub struct Revision<'a> {
    /// Without updates.
    pub(super) built: &'a Index,
    pub(super) changes: &'a Changes,
    /// The entities that have a change, by number. New ones follow those of the build, by kind and URI.
    pub(super) changed: BTreeMap<u32, Changed<'a>>,
    /// The entities of the build that are no more, each with its key.
    pub(super) gone: BTreeMap<u32, &'a str>,
    ids: FxHashMap<&'a str, u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Changed<'a> {
    pub key: &'a str,
    pub kind: Kind,
    pub change: &'a Change,
}

impl<'a> Revision<'a> {
    pub fn new(built: &'a Index, changes: &'a Changes) -> Self {
        let (mut changed, mut gone, mut added) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        for (key, change) in &changes.0 {
            let before = built.entities.with_key(key);
            let is_entity = change.leaves_an_entity(key, before.is_some(), built.language());
            let kind =
                before.map_or(if change.is_class { Kind::Class } else { iri::kind(key) }, |before| before.kind());
            match (before, is_entity) {
                (Some(_), true) if !change.deleted && !change.describes_an_entity() => {}
                (Some(before), true) => drop(changed.insert(before.id(), Changed { key, kind, change })),
                (Some(before), false) => drop(gone.insert(before.id(), key.as_str())),
                (None, true) => added.push(Changed { key, kind, change }),
                (None, false) => {}
            }
        }
        added.sort_by(|a, b| a.kind.cmp(&b.kind).then_with(|| iri::compare(a.key.as_bytes(), b.key.as_bytes())));
        changed.extend((built.entities.built_count()..).zip(added));
        let ids = changed.iter().map(|(&id, each)| (each.key, id)).collect();
        Self { built, changes, changed, gone, ids }
    }

    pub fn summary(&self) -> UpdateSummary {
        let added = self.changed.range(self.built.entities.built_count()..).count();
        UpdateSummary { added, changed: self.changed.len() - added, deleted: self.gone.len() }
    }

    /// The entity that has this very key.
    pub fn entity(&self, key: &str) -> Option<u32> {
        let built = || Some(self.built.entities.with_key(key)?.id()).filter(|id| !self.gone.contains_key(id));
        self.ids.get(key).copied().or_else(built)
    }

    /// The entity that a page is, or redirects to.
    pub fn meaning(&self, key: &str) -> Option<u32> {
        let mut key = key;
        for _ in 0..MAX_HOPS {
            if let Some(entity) = self.entity(key) {
                return Some(entity);
            }
            key = match self.changes.0.get(key) {
                Some(Change { redirects_to: Some(next), .. }) => next,
                Some(change) if change.deleted || !change.lists.is_empty() => return None,
                _ => std::str::from_utf8(self.built.entities.redirect(key)?.key()).ok()?,
            };
        }
        None
    }

    /// What a link of the build to this entity leads to now.
    pub(super) fn successor(&self, entity: u32) -> Option<u32> {
        self.gone.get(&entity).map_or(Some(entity), |key| self.meaning(key))
    }
}

//! Looking entities up: by id, and by the start of a name.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};

use super::Engine;
use crate::Result;
use crate::candidates::{Mention, Options};
use crate::formats::{EntityDetails, Neighbour};
use crate::index::Entity;
use crate::kb::{Kind, other_ids};
use crate::text::Language;

const MAX_NEIGHBOURS: usize = 30;
/// So many links in each direction are ranked.
const MAX_LINKS: usize = 5000;
/// With fewer names that start like it, a text may be misspelt or a translation.
const MIN_COMPLETIONS: usize = 3;
const MAX_SEARCHED_ENTITIES: usize = 2000;

impl Engine {
    /// The entity with this URI, however it is percent-encoded, and with or without angle brackets.
    pub fn entity(&self, uri: &str) -> Option<Entity<'_>> {
        self.retriever.index.entities.find(uri)
    }

    /// The entity whose [`Entity::id`] this is. The number of another engine's entity gives a wrong or an empty one.
    pub fn entity_with_id(&self, id: u32) -> Entity<'_> {
        self.retriever.index.entities.get(id)
    }

    /// Like [`Engine::entity`], but it follows redirects, and takes an entity's ids in Wikidata and Wikipedia too.
    pub fn resolve(&self, uri: &str) -> Option<Entity<'_>> {
        self.retriever.index.entities.resolve(uri)
    }

    /// All that the home knows of the entity that [`Engine::resolve`] gives.
    pub fn details(&self, uri: &str) -> Result<Option<EntityDetails>> {
        self.guarded(|| Ok(self.resolve(uri).map(|entity| self.details_of(entity))))
    }

    /// The best-known entities with a name that starts with `typed`, or has a word that does, in any language.
    pub fn suggest(&self, typed: &Mention, options: &Options) -> Result<Vec<Entity<'_>>> {
        self.check_mention(typed, options)?;
        let kinds = Kind::ALL.map(|kind| options.kinds.contains(&kind));
        let starting = self.guarded(|| Ok(self.retriever.index.entities_starting_with(typed.text, kinds)))?;
        let mut ids: IndexSet<u32> =
            self.resolve(typed.text).map(|entity| entity.id()).into_iter().chain(starting).collect();
        if ids.len() < MIN_COMPLETIONS {
            ids.extend(self.retrieve(typed, options)?.candidates.iter().map(|each| each.entity.id()));
        }
        Ok(ids.into_iter().take(options.top).map(|id| self.entity_with_id(id)).collect())
    }

    /// Whether links carry ids of Wikidata.
    pub fn has_other_ids(&self) -> bool {
        let first = self.retriever.index.name(0).map(|name| self.entity_with_id(name.entity));
        self.properties().any(|name| name == other_ids::WIKIDATA)
            || first.is_some_and(|entity| entity.wikidata().is_some())
    }

    /// Names of well-known entities to try, each in another language as far as the home has those.
    pub(crate) fn examples(&self, count: usize) -> Vec<String> {
        let index = &self.retriever.index;
        let ids: IndexSet<u32> = index.names().take(MAX_SEARCHED_ENTITIES).map(|(_, name)| name.entity).collect();
        let mut best: Vec<Entity> =
            ids.into_iter().map(|id| self.entity_with_id(id)).filter(|each| each.kind() == Kind::Resource).collect();
        best.sort_by(|a, b| b.popularity().total_cmp(&a.popularity()));
        let mut used = IndexSet::from([index.language()]);
        let name = |entity: Entity| {
            let mut foreign: Vec<_> =
                self.names_of(entity).into_iter().filter(|each| !used.contains(&each.0)).collect();
            foreign.sort_by_key(|each| std::cmp::Reverse(index.summary.label_languages.get(&each.0)));
            let chosen =
                foreign.into_iter().next().and_then(|(language, names)| Some((language, names.into_iter().next()?)));
            used.extend(chosen.as_ref().map(|each| each.0));
            chosen.map_or_else(|| entity.label().into_owned(), |each| each.1)
        };
        best.into_iter().take(count).map(name).collect()
    }

    pub(super) fn names_of(&self, entity: Entity) -> BTreeMap<Language, Vec<String>> {
        let (index, mut names) = (&self.retriever.index, BTreeMap::<Language, Vec<String>>::new());
        let mut own: Vec<_> = self.retriever.names.names_of(index, entity.id()).collect();
        own.sort_by_key(|&(number, name)| (name.origin(), number));
        for (number, name) in own {
            names
                .entry(index.language_of(&name).unwrap_or(index.language()))
                .or_default()
                .push(index.text_of(number).into_owned());
        }
        names
    }

    fn details_of(&self, entity: Entity) -> EntityDetails {
        let mut properties = IndexMap::<String, Vec<String>>::new();
        let values = entity.values().filter(|value| ![other_ids::WIKIDATA, other_ids::WIKIPEDIA].contains(&value.0));
        for (property, value) in
            values.map(|(name, text)| (name, text.into())).chain(entity.facts().map(|fact| (fact.0, fact.1.label())))
        {
            properties.entry(property.to_owned()).or_default().push(value.into_owned());
        }
        let mut linked: Vec<Entity> =
            entity.links().take(MAX_LINKS).chain(entity.backlinks().take(MAX_LINKS)).collect();
        linked.sort_by(|a, b| b.popularity().total_cmp(&a.popularity()));
        let mut seen = IndexSet::new();
        let neighbours = entity
            .facts()
            .map(|(property, other)| (Some(property), other))
            .chain(linked.into_iter().map(|other| (None, other)));
        let neighbours =
            neighbours.filter(|each| seen.insert(each.1.id())).take(MAX_NEIGHBOURS).map(|(property, other)| {
                Neighbour { uri: other.uri(), label: other.label().into_owned(), property: property.map(str::to_owned) }
            });
        EntityDetails {
            uri: entity.uri(),
            label: entity.label().into_owned(),
            description: entity.description().map(str::to_owned),
            kind: entity.kind(),
            ids: entity.into(),
            types: entity.all_types().into_iter().map(Into::into).collect(),
            names: self.names_of(entity),
            properties,
            neighbours: neighbours.collect(),
        }
    }
}

//! The layer of updates. It has a whole new row, and all names, for each entity that they touch.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analyse::Below;
use super::{Revision, write_layer};
use crate::home::{BundleWriter, Rows};
use crate::index::base::{self, SmallLog};
use crate::index::{Entities, Entity, IndexSummary, Name};
use crate::kb::{Alias, Change, Changes, Counts, Details, Kind, Naming, Origin, Rank, Values, classes, iri};
use crate::text::Language;

/// A popularity is part of the scores of an entity's names, which are made anew if it moves by more steps than this.
const POPULARITY_DRIFT: i32 = 1;

/// What changes to other keys do to an entity.
#[derive(Default)]
struct Effects {
    gained_names: Vec<(String, Origin, Language, f32)>,
    lost_names: Vec<(String, Origin)>,
    lost_redirects: u32,
    gained_counts: Counts,
    gained_links: Vec<u32>,
    lost_links: Vec<u32>,
}

struct Overlay<'a> {
    revision: &'a Revision<'a>,
    effects: FxHashMap<u32, Effects>,
    redirects: Vec<(u64, u32)>,
}

impl Revision<'_> {
    /// Writes the changes, and the layer that they make.
    pub fn write(&self, out: &mut BundleWriter) -> io::Result<IndexSummary> {
        let mut overlay = Overlay::of(self);
        overlay.follow_pages();
        overlay.follow_links();
        overlay.follow_classes();
        let popularities = overlay.popularities();
        let ids = overlay.touched(&popularities);
        let mut hidden = vec![0_u64; (self.built.entities.built_count() as usize).div_ceil(64)];
        for &id in ids.iter().chain(self.gone.keys()).filter(|&&id| id < self.built.entities.built_count()) {
            hidden[id as usize / 64] |= 1 << (id % 64);
        }
        out.json("changes", self.changes)?;
        out.table("ids", &ids)?;
        out.table("hidden", &hidden)?;

        let is_hidden =
            |name: &Name| hidden.get(name.entity as usize / 64).is_some_and(|bits| bits >> (name.entity % 64) & 1 == 1);
        let replaced: Vec<(u32, &Name)> = self.built.names().filter(|(_, name)| is_hidden(name)).collect();
        let mut summary = overlay.summary_without(&replaced);
        let (naming, details) = (overlay.naming(&ids, &replaced), overlay.details(&ids));
        let popularities: Vec<SmallLog> = ids.iter().map(|&id| popularities[id as usize]).collect();
        write_layer(naming, details, &popularities, Some(Below { index: self.built, ids: &ids }), &mut summary, out)?;
        Ok(summary)
    }
}

impl<'a> Overlay<'a> {
    fn of(revision: &'a Revision<'a>) -> Self {
        Self { revision, effects: FxHashMap::default(), redirects: Vec::new() }
    }

    fn on(&mut self, entity: u32) -> &mut Effects {
        self.effects.entry(entity).or_default()
    }

    fn before(&self, id: u32) -> Option<Entity<'a>> {
        let entities = &self.revision.built.entities;
        (id < entities.built_count()).then(|| entities.get(id))
    }

    fn change(&self, id: u32) -> Option<&'a Change> {
        self.revision.changed.get(&id).map(|changed| changed.change)
    }

    /// The entity of the build, unless it was deleted and added again.
    fn inherited(&self, id: u32) -> Option<Entity<'a>> {
        self.before(id).filter(|_| self.change(id).is_none_or(|change| !change.deleted))
    }

    fn kind(&self, id: u32) -> Kind {
        self.before(id).map_or_else(|| self.revision.changed[&id].kind, |before| before.kind())
    }

    /// Redirects, disambiguation pages and anchors name other entities than their own key.
    fn follow_pages(&mut self) {
        let Revision { built, changes, .. } = self.revision;
        let mut anchors: BTreeMap<(&str, Language), BTreeMap<u32, u32>> = BTreeMap::new();
        for (key, change) in &changes.0 {
            let is_entity = self.revision.entity(key).is_some();
            let meaning = self.revision.meaning(key);
            let (earlier, now) =
                (built.entities.redirect(key).map(|entity| entity.id()), meaning.filter(|_| !is_entity));
            let name = |origin| (iri::page_name(key).into_owned(), origin, built.language(), 1.0);
            if earlier.and_then(|earlier| self.revision.successor(earlier)) != now {
                self.redirects.push((iri::hash(key), now.unwrap_or(Entities::NOWHERE)));
                if let Some(earlier) = earlier.and_then(|earlier| self.revision.successor(earlier)) {
                    self.on(earlier).lost_redirects += 1;
                    self.on(earlier).lost_names.push((iri::page_name(key).into_owned(), Origin::Redirect));
                }
                if let Some(target) = now {
                    self.on(target).gained_counts.redirects += 1;
                    self.on(target).gained_names.extend(change.names.is_empty().then(|| name(Origin::Redirect)));
                }
            }
            if let Some(target) = now {
                let labels =
                    change.names.iter().map(|(_, language, text)| (text.clone(), Origin::Redirect, *language, 1.0));
                self.on(target).gained_names.extend(labels);
            }
            for listed in change.lists.iter().filter_map(|page| self.revision.meaning(page)) {
                self.on(listed).gained_names.push(name(Origin::Disambiguation));
            }
            for (target, (language, text)) in meaning.into_iter().cycle().zip(&change.anchors) {
                *anchors.entry((text, *language)).or_default().entry(target).or_default() += 1;
            }
        }
        for ((text, language), counts) in anchors {
            for (&target, &count) in &counts {
                let share = crate::kb::anchor_share(count.into(), counts.values().sum::<u32>().into());
                self.on(target).gained_counts.anchors += count;
                self.on(target)
                    .gained_names
                    .extend(share.map(|share| (text.to_owned(), Origin::Anchor, language, share)));
            }
        }
    }

    fn follow_links(&mut self) {
        let Revision { built, changed, gone, .. } = self.revision;
        let relinked = changed.iter().filter(|(_, each)| each.change.deleted || each.change.links.is_some());
        for &id in relinked.map(|(id, _)| id).chain(gone.keys()) {
            let earlier = self.before(id).map_or(&[][..], |before| before.link_ids());
            for target in earlier.iter().filter_map(|&target| self.revision.successor(target)) {
                self.on(target).lost_links.push(id);
            }
            for target in if gone.contains_key(&id) { Vec::new() } else { self.links(id) } {
                self.on(target).gained_links.push(id);
            }
        }
        for (entity, successor) in
            gone.keys().filter_map(|&id| Some((built.entities.get(id), self.revision.successor(id)?)))
        {
            let is_kept = |from: &&u32| {
                !gone.contains_key(from) && changed.get(from).is_none_or(|each| each.change.links.is_none())
            };
            let (counts, effects) = (entity.counts(), self.on(successor));
            effects
                .gained_links
                .extend(entity.backlink_ids().iter().filter(is_kept).filter(|&&from| from != successor));
            effects.gained_counts.redirects += counts.redirects;
            effects.gained_counts.anchors += counts.anchors;
        }
    }

    /// Classes count their members, and take names from other entities by the build's own rule.
    fn follow_classes(&mut self) {
        let Revision { built, changed, gone, .. } = self.revision;
        for &id in changed.keys().chain(gone.keys()) {
            let earlier =
                self.before(id).map_or(&[][..], |before| before.type_ids()).iter().map(|&class| (class, -1.0));
            let now = if gone.contains_key(&id) { Vec::new() } else { self.types(id) };
            for (class, members) in earlier.chain(now.into_iter().map(|class| (class, 1.0))) {
                if self.kind(class) == Kind::Class {
                    self.on(class).gained_counts.given += members;
                }
            }
        }
        let no_changes = Changes::default();
        let (earlier, now) = (Overlay::of(&Revision::new(built, &no_changes)).class_names(), self.class_names());
        for (class, origin, _, text) in earlier.difference(&now) {
            self.on(*class).lost_names.push((text.clone(), *origin));
        }
        for (class, origin, language, text) in now.difference(&earlier) {
            self.on(*class).gained_names.push((text.clone(), *origin, *language, 1.0));
        }
    }

    fn class_names(&self) -> BTreeSet<(u32, Origin, Language, String)> {
        let Revision { built, changed, gone, .. } = self.revision;
        let added = changed.range(built.entities.built_count()..).filter(|(_, added)| added.kind == Kind::Class);
        let all = built.entities.classes().map(|class| class.id()).chain(added.map(|(&id, _)| id));
        let all: Vec<u32> = all.filter(|id| !gone.contains_key(id) && !iri::is_type_word(self.key(*id))).collect();
        let label = |id: u32| iri::label(self.key(id), &self.label(id).0, self.kind(id)).into_owned().into();
        let namesake = |name: &str| self.revision.meaning(&iri::page_key(name));
        let pages: BTreeSet<u32> = all.iter().filter_map(|&class| namesake(&(label(class) as Cow<str>))).collect();
        let lenders: FxHashSet<u32> = pages.iter().chain(gone.keys()).copied().collect();
        let stored: Vec<_> = built
            .names()
            .take_while(|_| !pages.is_empty())
            .filter(|(_, name)| lenders.contains(&name.entity))
            .collect();
        let pages = Vec::from_iter(pages);
        let Naming { mut aliases, mut texts, language, .. } = self.naming(&pages, &stored);
        aliases.iter_mut().for_each(|alias| alias.entity = pages[alias.entity as usize]);
        let lent = aliases.len();
        classes::add_names(all.into_iter(), label, namesake, |id| self.types(id), language, &mut aliases, &mut texts);
        aliases[lent..]
            .iter()
            .map(|alias| (alias.entity, alias.origin, alias.language, texts.text(alias.text).to_owned()))
            .collect()
    }

    fn key(&self, id: u32) -> &'a str {
        let stored = || std::str::from_utf8(self.before(id)?.key()).ok();
        self.revision.changed.get(&id).map(|changed| changed.key).or_else(stored).unwrap_or_default()
    }

    /// An entity's label, and the name of its change that this is, if it is one.
    fn label(&self, id: u32) -> (Cow<'a, str>, Option<&'a (Rank, Language, String)>) {
        let main = self.revision.built.language();
        if let Some(kept) = self.inherited(id).filter(|_| self.change(id).is_none_or(|change| !change.renames(main))) {
            return (kept.label(), None);
        }
        let names = self.change(id).into_iter().flat_map(|change| &change.names);
        let best = names.filter(|name| name.0.declares(self.key(id), name.1 == main));
        let best = best.min_by_key(|(rank, language, text)| (rank.precedence(*language, main), text));
        (best.map_or("", |best| &best.2).into(), best)
    }

    fn types(&self, id: u32) -> Vec<u32> {
        self.related(id, self.change(id).and_then(|change| Some(change.types.as_ref()?.iter())), Entity::type_ids)
    }

    fn links(&self, id: u32) -> Vec<u32> {
        let given = self.change(id).and_then(|change| change.links.as_ref());
        self.related(id, given.map(|links| links.iter().map(|link| &link.0)), Entity::link_ids)
    }

    fn facts(&self, id: u32) -> BTreeSet<(u32, &'a str)> {
        let mut facts: BTreeSet<(u32, &str)> = match self.change(id).and_then(|change| change.links.as_ref()) {
            Some(links) => {
                links.iter().filter_map(|(key, property)| Some((self.revision.meaning(key)?, &**property))).collect()
            }
            None => {
                let stored = self.inherited(id).into_iter().flat_map(|entity| entity.facts());
                stored
                    .filter_map(|(property, object)| Some((self.revision.successor(object.id())?, property)))
                    .collect()
            }
        };
        facts.retain(|&(object, property)| object != id && !property.is_empty());
        facts
    }

    fn related<'k>(
        &self,
        id: u32,
        given: Option<impl Iterator<Item = &'k String>>,
        stored: fn(&Entity<'a>) -> &'a [u32],
    ) -> Vec<u32> {
        let related: BTreeSet<u32> = match given {
            Some(keys) => keys.filter_map(|key| self.revision.meaning(key)).collect(),
            None => {
                self.inherited(id).iter().flat_map(stored).filter_map(|&other| self.revision.successor(other)).collect()
            }
        };
        related.into_iter().filter(|&other| other != id).collect()
    }

    fn backlinks(&self, id: u32) -> Vec<u32> {
        let mut all = self.before(id).map_or(Vec::new(), |before| before.backlink_ids().to_vec());
        if let Some(effects) = self.effects.get(&id) {
            let lost: BTreeSet<&u32> = effects.lost_links.iter().collect();
            all.retain(|from| !lost.contains(from));
            all.extend(&effects.gained_links);
            all.sort();
            all.dedup();
        }
        all
    }

    fn counts(&self, id: u32) -> Counts {
        let mut counts = self.before(id).map(|before| before.counts()).unwrap_or_default();
        if let Some(change) = self.change(id) {
            // The index keeps no label that reads as the title does, so it cannot tell which languages are new.
            let labels =
                change.names.iter().filter(|name| name.0 != Rank::Alias && name.1 != self.revision.built.language());
            let languages = labels.map(|name| name.1).collect::<BTreeSet<_>>().len() as u32;
            counts.languages = languages.max(if change.deleted { 0 } else { counts.languages });
            counts.given = change.popularity.unwrap_or(if change.deleted { 0.0 } else { counts.given });
        }
        if let Some(Effects { gained_counts: gained, lost_redirects: lost, .. }) = self.effects.get(&id) {
            counts.redirects = counts.redirects.saturating_add(gained.redirects).saturating_sub(*lost);
            counts.given = (counts.given + gained.given).max(0.0);
            counts.anchors = counts.anchors.saturating_add(gained.anchors);
        }
        counts
    }

    /// Those that a fresh build would give, by entity.
    fn popularities(&self) -> Vec<SmallLog> {
        let Revision { built, changed, gone, .. } = self.revision;
        let stored = |id: u32| built.entities.get(id);
        let stored = |id: u32| stored(id).counts().raw_popularity(stored(id).kind(), stored(id).backlink_ids().len());
        let mut raw_popularity: Vec<f64> = (0..built.entities.built_count()).into_par_iter().map(stored).collect();
        raw_popularity.resize(raw_popularity.len() + self.revision.summary().added, 1.0);
        for &id in changed.keys().chain(self.effects.keys()) {
            raw_popularity[id as usize] = self.counts(id).raw_popularity(self.kind(id), self.backlinks(id).len());
        }
        gone.keys().for_each(|&id| raw_popularity[id as usize] = 1.0);
        base::popularities(&raw_popularity, raw_popularity.len() - gone.len())
    }

    /// The entities that get a row, rising.
    fn touched(&self, popularities: &[SmallLog]) -> Vec<u32> {
        let Revision { built, changed, gone, .. } = self.revision;
        let has_moved = |&id: &u32| {
            let stored = SmallLog::new(built.entities.get(id).popularity());
            (stored.steps() - popularities[id as usize].steps()).abs() > POPULARITY_DRIFT
        };
        let mut ids: BTreeSet<u32> = (0..built.entities.built_count()).into_par_iter().filter(has_moved).collect();
        let needs_row =
            |on: &Effects| !on.gained_names.is_empty() || !on.lost_names.is_empty() || on.gained_counts.given != 0.0;
        ids.extend(self.effects.iter().filter(|(_, effects)| needs_row(effects)).map(|(id, _)| id));
        ids.extend(changed.keys());
        ids.into_iter().filter(|id| !gone.contains_key(id)).collect()
    }

    /// The build's summary with today's entities, less the names that the layer replaces.
    fn summary_without(&self, replaced: &[(u32, &Name)]) -> IndexSummary {
        let Revision { built, changed, gone, .. } = self.revision;
        let mut summary = IndexSummary { updates: Some(self.revision.summary()), ..built.summary.clone() };
        let counts = [&mut summary.kb.resources, &mut summary.kb.categories, &mut summary.kb.classes];
        changed.range(built.entities.built_count()..).for_each(|(_, added)| *counts[added.kind as usize] += 1);
        gone.keys().for_each(|&id| *counts[self.kind(id) as usize] -= 1);
        summary.names -= replaced.len();
        for (_, name) in replaced.iter().filter(|(_, name)| self.kind(name.entity) == Kind::Resource) {
            summary.label_languages[usize::from(name.language)] -= 1;
        }
        summary
    }

    fn naming(&self, ids: &[u32], replaced: &[(u32, &Name)]) -> Naming {
        let (built, main) = (self.revision.built, self.revision.built.language());
        let (mut keys, mut labels, mut texts, mut aliases) =
            (Rows::default(), Rows::default(), Rows::default(), Vec::new());
        let mut add = |id: u32, text: &str, origin, language, share| {
            let row = ids.binary_search(&id).ok();
            let alias =
                |row: usize| Alias { entity: row as u32, origin, language, text: texts.push(text.as_bytes()), share };
            aliases.extend(row.map(alias));
        };
        for &id in ids {
            let (label, best) = self.label(id);
            keys.push(self.key(id).as_bytes());
            labels.push(label.as_bytes());
            let names = self.change(id).into_iter().flat_map(|change| &change.names);
            for (rank, language, text) in names.filter(|&name| Some(name) != best) {
                add(id, text, rank.origin(), *language, 1.0);
            }
            for (text, origin, language, share) in
                self.effects.get(&id).iter().flat_map(|effects| &effects.gained_names)
            {
                add(id, text, *origin, *language, *share);
            }
        }
        for &(number, name) in
            replaced.iter().filter(|(_, name)| !matches!(name.origin(), Origin::Title | Origin::Acronym))
        {
            let (Some(successor), Some(language)) = (self.revision.successor(name.entity), built.language_of(name))
            else {
                continue;
            };
            let (text, is_own) = (built.alias(number), name.origin() <= Origin::Alias);
            let lost = self.effects.get(&successor).map_or(&[][..], |effects| &effects.lost_names);
            let is_lost = lost.iter().any(|lost| lost.0 == text && lost.1 == name.origin())
                || (is_own
                    && self.change(name.entity).is_some_and(|change| change.deleted || change.renames(language)));
            if !is_lost {
                let origin = if is_own && successor != name.entity { Origin::Redirect } else { name.origin() };
                add(successor, text, origin, language, built.share_of(number));
            }
        }
        let mut naming = Naming {
            language: main,
            keys,
            kinds: ids.iter().map(|&id| self.kind(id)).collect(),
            labels,
            aliases,
            texts,
        };
        naming.sort_aliases();
        naming
    }

    fn details(&self, ids: &[u32]) -> Details {
        let description = |&id: &u32| {
            let given = self.change(id).and_then(|change| change.description.as_deref());
            given.or_else(|| self.inherited(id)?.description()).unwrap_or_default()
        };
        let centrality =
            |of: fn(&Entity<'a>) -> Option<f32>| ids.iter().map_while(|&id| of(&self.before(id)?)).collect();

        let mut values = Values::default();
        for (row, &id) in (0..).zip(ids) {
            let given = self.change(id).into_iter().flat_map(|change| &change.values);
            let is_kept = |value: &(&str, &str)| given.clone().all(|each| each.0 != value.0);
            let kept = self.inherited(id).into_iter().flat_map(|entity| entity.values()).filter(is_kept);
            let given = given.clone().flat_map(|(property, texts)| texts.iter().map(|text| (&**property, &**text)));
            kept.chain(given).for_each(|(property, text)| values.push(row, property, text));
        }
        let mut properties = indexmap::IndexSet::new();
        let mut numbered = |(object, property)| [object, properties.insert_full(property).0 as u32];
        Details {
            facts: ids.iter().map(|&id| self.facts(id).into_iter().map(&mut numbered).collect::<Vec<_>>()).collect(),
            properties: properties.into_iter().collect(),
            redirects: self
                .redirects
                .iter()
                .copied()
                .chain(values.other_ids().map(|(hash, row)| (hash, ids[row as usize])))
                .collect(),
            values,
            abstracts: ids.iter().map(description).collect(),
            types: ids.iter().map(|&id| self.types(id)).collect(),
            links: ids.iter().map(|&id| self.links(id)).collect(),
            backlinks: ids.iter().map(|&id| self.backlinks(id)).collect(),
            counts: ids.iter().map(|&id| self.counts(id)).collect(),
            centralities: [centrality(Entity::pagerank), centrality(Entity::authority)],
        }
    }
}

//! Finding the entities whose names are near a mention, in the build and in its updates.

use std::ops::Range;

use super::lists::{Lists, MEAN, Stops};
use super::model::NameModel;
use crate::home::{Home, Part};
use crate::index::{Hit, Index, Name, POINTS_PER_UNIT, Top, to_points};
use crate::math::nibbles::{Probe, Vector};
use crate::math::touch;
use crate::text::KeyHash;
use crate::{Error, Result, text};

/// Names that are less near than this have nothing to do with each other.
const MIN_COSINE: f32 = 0.3;
/// Within its [`Effort::budgets`], a search compares one in so many of a home's vectors.
const BUDGET_DIVISOR: usize = 64;

/// The limits of a search.
#[derive(Clone, Copy)]
pub struct Effort {
    /// The least and the greatest number of vectors to compare.
    pub budgets: [usize; 2],
    pub stops: Stops,
}

pub struct NameSearch {
    model: NameModel,
    built: Lists,
    updated: Option<Lists>,
}

/// A mention, ready to compare.
pub struct Query {
    probe: Probe,
}

impl Query {
    pub fn cosine(&self, unit: &Vector) -> f32 {
        self.probe.cosine_with(unit)
    }
}

/// A name's number, and its cosine with the mention.
pub type NearName = (u32, f32);

/// How near an entity's names are to a mention.
#[derive(Clone, Copy, Default)]
pub struct Similarity {
    pub title: f32,
    /// That of the mean of its labels in all languages, or of its title if it has few.
    pub mean: f32,
    pub nearest: NearName,
}

impl NameSearch {
    pub fn open(home: &Home, index: &Index) -> Result<Self> {
        let model = NameModel::of(home)?;
        let lists = |part: Part, names: Range<u32>| {
            let bundle = home.derived_bundle(part, |out| Lists::write(index, names, &model, out))?;
            let mismatch = || Error::home(home.path(), "its name vectors are another model's", "run `xel embed-names`");
            Lists::open(&bundle, &model)?.ok_or_else(mismatch)
        };
        let [built, updated] = index.name_numbers();
        let updated = (!updated.is_empty()).then(|| lists(Part::UpdatedNameVectors, updated)).transpose()?;
        Ok(Self { built: lists(Part::NameVectors, built)?, updated, model })
    }

    /// The names that have just these letters, with their numbers, the best first.
    pub fn exact<'a>(&'a self, index: &'a Index, hash: KeyHash) -> impl Iterator<Item = (u32, Name)> + 'a {
        self.updated.iter().chain([&self.built]).flat_map(move |lists| lists.keys.find(index, hash))
    }

    /// An entity's title, labels, aliases and redirects, with their numbers.
    pub fn names_of<'a>(&'a self, index: &'a Index, entity: u32) -> impl Iterator<Item = (u32, Name)> + 'a {
        self.members_of(entity).1.iter().filter_map(|&[_, number]| Some((number, index.name(number)?)))
    }

    fn lists_with(&self, entity: u32) -> &Lists {
        self.updated.as_ref().filter(|lists| !lists.members.row(entity).is_empty()).unwrap_or(&self.built)
    }

    /// Prepares many calls of [`NameSearch::exact`].
    pub fn warm(&self, hashes: impl Iterator<Item = KeyHash> + Clone) {
        self.built.keys.warm(hashes);
    }

    /// `None` if the model knows no piece of the mention.
    pub fn query(&self, mention: &str) -> Option<Query> {
        Some(Query { probe: Probe::new(&self.embed(mention)?) })
    }

    /// `None` if the model knows no piece of one of the two names.
    pub fn cosine(&self, first: &str, second: &str) -> Option<f32> {
        Some(self.query(first)?.cosine(&self.embed(second)?))
    }

    pub fn embed(&self, name: &str) -> Option<Vector> {
        self.model.embed(&text::name_key(name))
    }

    /// The `count` entities with the highest cosine plus prior. A hit's `name` is the row of its vector. The higher
    /// `known_cosine` is, the earlier the search stops.
    pub fn nearest(
        &self,
        index: &Index,
        query: &Query,
        (effort, known_cosine): (Effort, f32),
        kinds: [bool; 3],
        count: usize,
    ) -> Vec<Hit> {
        let Ok(hits) = Top::collect::<std::convert::Infallible>(count, |top| {
            for (lists, is_built) in
                [(&self.built, true)].into_iter().chain(self.updated.as_ref().map(|lists| (lists, false)))
            {
                let owners: &[u32] = &lists.owners;
                // One point lower, so that no tie is lost.
                let floor = |top: &Top| (top.threshold - 1) as f32 / POINTS_PER_UNIT;
                let budget = (lists.vectors.len() / BUDGET_DIVISOR).min(effort.budgets[1]).max(effort.budgets[0]);
                lists.search(
                    &query.probe,
                    (budget, effort.stops, known_cosine),
                    MIN_COSINE,
                    floor(top),
                    |row, score| {
                        let entity = owners[row as usize];
                        if kinds[index.entities.get(entity).kind() as usize]
                            && !(is_built && index.entities.is_hidden(entity))
                        {
                            top.offer(Hit { entity, name: row, score: to_points(score) });
                        }
                        floor(top)
                    },
                );
            }
            Ok(())
        });
        hits
    }

    /// Replaces the rows in hits from [`NameSearch::nearest`] by name numbers. A mean vector stands for the title.
    pub fn resolve_rows(&self, index: &Index, hits: &mut [Hit]) {
        self.prefetch_members(hits);
        for hit in hits {
            let member = self.members_of(hit.entity).1.iter().find(|member| member[0] == hit.name && member[1] != MEAN);
            hit.name = member.map_or_else(|| index.record(hit.entity).title, |member| member[1]);
        }
    }

    /// An entity's rows with their name numbers, ordered by those, with the mean last.
    fn members_of(&self, entity: u32) -> (&Lists, &[[u32; 2]]) {
        let lists = self.lists_with(entity);
        (lists, lists.members.row(entity))
    }

    fn prefetch_members(&self, hits: &[Hit]) {
        touch(hits.iter().map(|hit| self.members_of(hit.entity).1.len() as u32));
        let ends = hits.iter().map(|hit| self.members_of(hit.entity).1).flat_map(|rows| [rows.first(), rows.last()]);
        touch(ends.map(|member| member.map_or(0, |member| member[0])));
    }

    /// Compares each hit's own name, its title, its mean, and its `name_count` best names.
    pub fn similarities(&self, index: &Index, query: &Query, hits: &[Hit], name_count: usize) -> Vec<Similarity> {
        self.prefetch_members(hits);
        touch(hits.iter().map(|hit| index.record(hit.entity).title));
        let mut compared = Vec::with_capacity(hits.len() * 8);
        for (position, hit) in hits.iter().enumerate() {
            let (lists, members) = self.members_of(hit.entity);
            let (best, rest) = members.split_at(members.len().min(name_count));
            let find = |name: u32| rest.get(rest.binary_search_by_key(&name, |member| member[1]).ok()?);
            let special = [hit.name, index.record(hit.entity).title, MEAN].into_iter().filter_map(find);
            compared.extend(
                best.iter()
                    .chain(special)
                    .filter_map(|&[row, name]| Some((position, name, lists.vectors.get(row as usize)?))),
            );
        }
        touch(compared.iter().map(|(.., vector)| vector.first()));
        let initial = |hit: &Hit| Similarity { title: 0.0, mean: 0.0, nearest: (hit.name, 0.0) };
        let mut similarities: Vec<Similarity> = hits.iter().map(initial).collect();
        for (position, name, vector) in compared {
            let (cosine, similarity) = (query.probe.cosine(vector), &mut similarities[position]);
            if name == index.record(hits[position].entity).title {
                (similarity.title, similarity.mean) = (cosine, cosine);
            }
            if name == MEAN {
                similarity.mean = cosine;
            } else if cosine > similarity.nearest.1 {
                similarity.nearest = (name, cosine);
            }
        }
        similarities
    }
}

//! A knowledge base in memory: its entities, their names, and what else is known of them.

use super::Kind;
use crate::home::Rows;
use crate::text::Language;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// Where a name of an entity comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// The entity's own title.
    Title,
    /// A further label, in any language.
    Label,
    /// A name that its source calls an alias.
    Alias,
    /// A page that redirects to it.
    Redirect,
    /// A disambiguation page that lists it.
    Disambiguation,
    /// The text of links to it.
    Anchor,
    /// The initials of its title.
    Acronym,
    /// The label of a class below it.
    Subclass,
}

impl Origin {
    pub(crate) const ALL: [Self; 8] = [
        Self::Title,
        Self::Label,
        Self::Alias,
        Self::Redirect,
        Self::Disambiguation,
        Self::Anchor,
        Self::Acronym,
        Self::Subclass,
    ];
}

/// What a build read and kept.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs, reason = "counts of what their names say")]
pub struct KbSummary {
    pub resources: usize,
    pub categories: usize,
    pub classes: usize,
    pub redirects: usize,
    /// Redirects that end in a cycle, or at a page with no label.
    pub broken_redirects: usize,
    pub disambiguation_pages: usize,
    pub types: usize,
    pub links: usize,
    pub abstracts: usize,
    pub dropped_isolated: usize,
    pub bad_lines: u64,
}

/// A name other than the entity's title.
#[derive(Clone, Copy)]
pub struct Alias {
    pub entity: u32,
    pub origin: Origin,
    pub language: Language,
    /// A row of [`KnowledgeBase::texts`].
    pub text: u32,
    /// For an anchor, the share of the links with this text that lead to the entity. Else 1.
    pub share: f32,
}

/// What is counted of an entity besides its links.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub redirects: u32,
    /// The links to it whose text is known.
    pub anchors: u32,
    /// The languages besides the main one in which it has a label.
    pub languages: u32,
    /// The popularity that its source gave it. A class also has 1 for each member.
    pub given: f32,
}

impl Counts {
    /// Grows with all that leads to an entity, from 1. Only its order matters.
    pub fn raw_popularity(self, kind: Kind, backlinks: usize) -> f64 {
        // Nothing redirects or links to a class, yet the few there are count among the best-known things.
        let of_kind = if kind == Kind::Class { f64::INFINITY } else { 0.0 };
        let counts = [self.redirects.into(), self.anchors.into(), self.given.into(), backlinks as f64, of_kind];
        // Few things are known in many languages, so each language says more than a link does.
        (1.0 + f64::from(self.languages)).powi(2) * counts.iter().map(|count| 1.0 + count).product::<f64>()
    }
}

/// The names of entities, a row for each.
pub struct Naming {
    pub language: Language,
    /// See [`iri::key`].
    pub keys: Rows<u8>,
    pub kinds: Vec<Kind>,
    /// Empty where the label is what [`iri::title`] gives.
    pub labels: Rows<u8>,
    /// In the order of [`Naming::sort_aliases`].
    pub aliases: Vec<Alias>,
    pub texts: Rows<u8>,
}

impl Naming {
    pub fn aliases_of(&self, entity: u32) -> &[Alias] {
        let rest = &self.aliases[self.aliases.partition_point(|alias| alias.entity < entity)..];
        &rest[..rest.partition_point(|alias| alias.entity == entity)]
    }

    /// By entity, and then the surest first.
    pub fn sort_aliases(&mut self) {
        let order = |alias: &Alias| (alias.entity, alias.language != self.language, alias.language, alias.origin);
        self.aliases.par_sort_unstable_by(|a, b| {
            let by_text = || self.texts.row(a.text).cmp(self.texts.row(b.text));
            order(a).cmp(&order(b)).then(b.share.total_cmp(&a.share)).then_with(by_text)
        });
    }
}

/// What else is known of entities, a row for each.
#[derive(Default)]
pub struct Details {
    pub abstracts: Rows<u8>,
    pub types: Rows<u32>,
    pub links: Rows<u32>,
    pub backlinks: Rows<u32>,
    /// The links that have a property: each an entity, and a row of `properties`.
    pub facts: Rows<[u32; 2]>,
    pub properties: Rows<u8>,
    pub values: super::Values,
    pub counts: Vec<Counts>,
    /// PageRank and HITS authority.
    pub centralities: [Vec<f32>; 2],
    /// The [`iri::hash`] of each page that redirects to an entity, and of each of its other ids, with that entity.
    pub redirects: Vec<(u64, u32)>,
}

/// Entities are numbered by kind, then by URI.
pub struct KnowledgeBase {
    pub naming: Naming,
    pub details: Details,
    pub summary: KbSummary,
    /// Those of the entities that the sources have and that were left out.
    pub tombstones: super::Tombstones,
}

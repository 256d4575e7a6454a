//! Deciding which pages are entities, and turning the other pages into their names.
//!
//! Files arrive interleaved, so no choice here may depend on the order of nodes or triples.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use string_interner::Symbol;

use super::facts::{Facts, Label, Nodes};
use super::{
    Alias, BuildOptions, Counts, Details, KbSummary, Kind, KnowledgeBase, Naming, Origin, Tombstones, centrality,
    classes, iri,
};
use crate::home::Rows;
use crate::text::Language;

const NONE: u32 = u32::MAX;

/// The share of a text's `uses` as an anchor that lead to one entity, unless it is so low as to be a slip.
pub fn anchor_share(count: u64, uses: u64) -> Option<f32> {
    // Counting one use more makes a text that is seen once less sure than one seen often.
    Some(count as f32 / (uses + 1) as f32).filter(|&share| share >= 0.01)
}

pub fn resolve(facts: Facts, tombstones: &Tombstones, options: &BuildOptions) -> KnowledgeBase {
    let Facts { nodes, mut texts, abstracts, types, links, related, properties, mut values, .. } = facts;
    let mut pages = Pages::new(&nodes);
    let hashes = if links.is_empty() && related.is_empty() { Vec::new() } else { pages.hashes() };
    let (mut links, related) = (find_targets(links, &hashes), find_targets(related, &hashes));
    drop(hashes);
    links.reserve_exact(related.len());
    links.extend(related.iter().map(|&([from, _], to)| (from, to)));
    let mut summary = KbSummary::default();
    let mut members = pages.candidates();
    let tombstones = remove_deleted(&mut members, &nodes, &texts, tombstones);
    if options.drop_isolated {
        let mut is_connected = vec![false; pages.ends.len()];
        for node in links.iter().chain(&types).flat_map(|&(from, to)| [from, to]).filter(|&node| node != NONE) {
            is_connected.get_mut(pages.ends[node as usize] as usize).into_iter().for_each(|mark| *mark = true);
        }
        let before = members.len();
        members.retain(|&(kind, node)| kind == Kind::Class || is_connected[node as usize]);
        summary.dropped_isolated = before - members.len();
    }
    let key = |node: u32| nodes.key(node).as_bytes();
    members.par_sort_by(|a, b| a.0.cmp(&b.0).then_with(|| iri::compare(key(a.1), key(b.1))));
    pages.number(&members);

    let (links, types) = (pages.between_entities(links), pages.between_entities(types));
    let (abstracts, facts, properties) =
        (pages.abstracts(abstracts), pages.facts(related), properties.iter().collect());
    values.all.iter_mut().for_each(|value| value.0 = pages.entities[value.0 as usize]);
    values.all.retain(|value| value.0 != NONE);
    let mut details = Details {
        redirects: values.other_ids().collect(),
        values,
        links,
        types,
        abstracts,
        facts,
        properties,
        counts: vec![Counts::default(); members.len()],
        ..Details::default()
    };
    let (labels, mut aliases) = pages.labels(&texts);
    pages.add_page_names(&mut aliases, &mut texts, &mut details, &mut summary);
    pages.add_anchors(&mut aliases, &mut texts, &mut details.counts);
    for &(node, value) in &nodes.popularities {
        let counts = details.counts.get_mut(pages.entities[node as usize] as usize);
        counts.into_iter().for_each(|counts| counts.given = counts.given.max(value));
    }
    let keys: Rows<u8> = members.iter().map(|&(_, node)| key(node)).collect();
    let kinds: Vec<Kind> = members.into_iter().map(|(kind, _)| kind).collect();
    for &class in details.types.iter().flatten().filter(|&&class| kinds[class as usize] == Kind::Class) {
        details.counts[class as usize].given += 1.0;
    }
    let label = |entity: u32| iri::label(keys.text(entity), labels.text(entity), kinds[entity as usize]);
    let classes = kinds.partition_point(|&kind| kind != Kind::Class) as u32..kinds.len() as u32;
    let classes = classes.filter(|&class| !iri::is_type_word(keys.text(class)));
    let namesake = |name: &str| pages.entity(nodes.keys.get(iri::page_key(name))?.to_usize() as u32);
    let parents = |class: u32| details.types.row(class).to_vec();
    classes::add_names(classes, label, namesake, parents, nodes.language, &mut aliases, &mut texts);
    let mut naming = Naming { language: nodes.language, keys, kinds, labels, aliases, texts };
    drop(pages);
    drop(nodes);

    naming.sort_aliases();
    for same in naming.aliases.chunk_by(|a, b| (a.entity, a.language) == (b.entity, b.language)) {
        let is_label = same[0].origin == Origin::Label && same[0].language != naming.language;
        details.counts[same[0].entity as usize].languages += u32::from(is_label);
    }
    let backwards = details.links.iter().zip(0..).flat_map(|(row, from)| row.iter().map(move |&to| (to, from)));
    details.backlinks = Rows::group(naming.kinds.len(), backwards);
    details.centralities = centrality::of(&details.links, &details.backlinks);
    [summary.resources, summary.categories, summary.classes] =
        Kind::ALL.map(|kind| naming.kinds.iter().filter(|&&each| each == kind).count());
    (summary.links, summary.types) = (details.links.item_count(), details.types.item_count());
    summary.abstracts = details.abstracts.iter().filter(|text| !text.is_empty()).count();
    KnowledgeBase { naming, details, summary, tombstones }
}

/// Returns the `tombstones` that applied.
fn remove_deleted(
    members: &mut Vec<(Kind, u32)>,
    nodes: &Nodes,
    texts: &Rows<u8>,
    tombstones: &Tombstones,
) -> Tombstones {
    let marked = members.iter().filter(|member| tombstones.contains(nodes.key(member.1)));
    let mut names: FxHashMap<u32, Vec<&str>> = marked.map(|member| (member.1, Vec::new())).collect();
    for label in &nodes.labels {
        names.get_mut(&label.node).into_iter().for_each(|names| names.push(texts.text(label.text)));
    }
    let mut applied = Tombstones::default();
    members.retain(|&(_, node)| {
        names.get(&node).is_none_or(|names| !tombstones.apply(nodes.key(node), names, &mut applied))
    });
    applied
}

/// Tables by node.
struct Pages<'a> {
    nodes: &'a Nodes,
    /// Where its redirects end: itself if it has none, `NONE` in a cycle.
    ends: Vec<u32>,
    /// The pages that it lists as a disambiguation page.
    listed: Rows<u32>,
    entities: Vec<u32>,
    entity_count: usize,
}

impl<'a> Pages<'a> {
    fn new(nodes: &'a Nodes) -> Self {
        let listed = Rows::group(nodes.keys.len(), nodes.disambiguations.iter().copied());
        Self { nodes, ends: redirect_ends(nodes), listed, entities: vec![NONE; nodes.keys.len()], entity_count: 0 }
    }

    /// The nodes in order of the hashes of their keys.
    fn hashes(&self) -> Vec<([u32; 2], u32)> {
        let hash = |node: u32| bytemuck::cast::<u64, [u32; 2]>(iri::hash(self.nodes.key(node)));
        let mut nodes: Vec<_> = (0..self.ends.len() as u32).into_par_iter().map(|node| (hash(node), node)).collect();
        nodes.par_sort_unstable();
        nodes
    }

    fn facts(&self, related: Vec<([u32; 2], u32)>) -> Rows<[u32; 2]> {
        let fact = |([from, property], to): ([u32; 2], u32)| {
            let (from, to) = (self.entities[from as usize], self.entity(to)?);
            (from != NONE && from != to).then_some((from, [to, property]))
        };
        let mut facts: Vec<_> = related.into_iter().filter_map(fact).collect();
        facts.par_sort_unstable();
        facts.dedup();
        Rows::group(facts.last().map_or(0, |last| last.0 as usize + 1), facts.iter().copied())
    }

    fn number(&mut self, members: &[(Kind, u32)]) {
        (0..).zip(members).for_each(|(entity, &(_, node))| self.entities[node as usize] = entity);
        self.entity_count = members.len();
    }

    fn candidates(&self) -> Vec<(Kind, u32)> {
        let candidate = |node: u32| {
            let marks = self.nodes.marks[node as usize];
            let is_page = self.ends[node as usize] == node && self.listed.row(node).is_empty();
            let kind = || if marks.class { Kind::Class } else { iri::kind(self.nodes.key(node)) };
            (is_page && !marks.vocabulary && (marks.labelled || marks.class)).then(|| (kind(), node))
        };
        (0..self.ends.len() as u32).filter_map(candidate).collect()
    }

    /// The entity that a node is, or redirects to.
    fn entity(&self, node: u32) -> Option<u32> {
        self.entities.get(*self.ends.get(node as usize)? as usize).copied().filter(|&entity| entity != NONE)
    }

    /// The entities that a node is a name of.
    fn meanings(&self, node: u32) -> impl Iterator<Item = (u32, Origin)> {
        let end = self.ends[node as usize];
        let direct =
            self.entity(node).map(|entity| (entity, if end == node { Origin::Label } else { Origin::Redirect }));
        let listed = self.listed.row(end).iter().filter_map(|&page| self.entity(page));
        direct.into_iter().chain(listed.map(|entity| (entity, Origin::Disambiguation)))
    }

    /// Each entity's label where that is not its title, and all further labels as aliases.
    fn labels(&self, texts: &Rows<u8>) -> (Rows<u8>, Vec<Alias>) {
        let Nodes { labels, marks, language: main, .. } = self.nodes;
        let is_candidate = |label: &Label| {
            let can_label = label.rank.declares(self.nodes.key(label.node), label.language == *main);
            can_label && !marks[label.node as usize].labelled_as_title
        };
        let candidates = labels.iter().zip(0..).filter(|(label, _)| is_candidate(label));
        let chosen = self.least(candidates.map(|(label, number)| (label.node, number)), |number| {
            let label = &labels[number as usize];
            (label.rank.precedence(label.language, *main), texts.row(label.text))
        });
        let Nodes { redirects, disambiguations, anchors, .. } = self.nodes;
        let mut aliases =
            Vec::with_capacity(labels.len() + redirects.len() + disambiguations.len() + anchors.counts.len());
        for (&Label { node, language, text, rank }, number) in labels.iter().zip(0..) {
            for (entity, origin) in self.meanings(node).filter(|&(entity, _)| chosen[entity as usize] != number) {
                let origin = if origin == Origin::Label { rank.origin() } else { origin };
                aliases.push(Alias { entity, origin, language, text, share: 1.0 });
            }
        }
        let text = |&number: &u32| labels.get(number as usize).map_or(&[][..], |label| texts.row(label.text));
        (chosen.iter().map(text).collect(), aliases)
    }

    fn abstracts(&self, (nodes, texts): (Vec<(u32, bool)>, Rows<u8>)) -> Rows<u8> {
        let chosen =
            self.least(nodes.iter().map(|each| each.0).zip(0..), |text| (nodes[text as usize].1, texts.row(text)));
        Rows::copy_from(chosen.iter().map(|&text| texts.row(text)))
    }

    /// For each entity, the least by `order` of the items that its own node has.
    fn least<K: Ord>(&self, pairs: impl Iterator<Item = (u32, u32)>, order: impl Fn(u32) -> K) -> Vec<u32> {
        let mut chosen = vec![NONE; self.entity_count];
        for (node, item) in pairs {
            let slot = chosen.get_mut(self.entities[node as usize] as usize);
            if let Some(slot) = slot.filter(|slot| **slot == NONE || order(item) < order(**slot)) {
                *slot = item;
            }
        }
        chosen
    }

    /// Adds the titles of redirects and disambiguation pages.
    fn add_page_names(
        &self,
        aliases: &mut Vec<Alias>,
        texts: &mut Rows<u8>,
        details: &mut Details,
        summary: &mut KbSummary,
    ) {
        for (node, (_, key)) in (0..).zip(self.nodes.keys.iter()) {
            let is_redirect = self.ends[node as usize] != node;
            if !is_redirect && self.listed.row(node).is_empty() {
                continue;
            }
            let marks = self.nodes.marks[node as usize];
            let text = texts.push(iri::page_name(key).as_bytes());
            let mut is_broken = true;
            for (entity, origin) in self.meanings(node) {
                if origin == Origin::Redirect {
                    details.counts[entity as usize].redirects += 1;
                    details.redirects.push((iri::hash(key), entity));
                }
                is_broken = false;
                if marks.labelled_as_title || !marks.labelled {
                    aliases.push(Alias { entity, origin, language: self.nodes.language, text, share: 1.0 });
                }
            }
            match (is_redirect, is_broken) {
                (true, false) => summary.redirects += 1,
                (true, true) => summary.broken_redirects += 1,
                (false, _) => summary.disambiguation_pages += 1,
            }
        }
    }

    /// Adds the texts of links, and counts them.
    fn add_anchors(&self, aliases: &mut Vec<Alias>, texts: &mut Rows<u8>, counts: &mut [Counts]) {
        let anchor_texts: Vec<&str> = self.nodes.anchors.texts.iter().map(|(_, text)| text).collect();
        let mut by_entity: FxHashMap<(u32, Language, u32), u64> = FxHashMap::default();
        let mut uses = vec![0_u64; anchor_texts.len()];
        for (&(node, language, text), &count) in &self.nodes.anchors.counts {
            if let Some(entity) = self.entity(node) {
                *by_entity.entry((entity, language, text)).or_default() += u64::from(count);
                uses[text as usize] += u64::from(count);
                counts[entity as usize].anchors = counts[entity as usize].anchors.saturating_add(count);
            }
        }
        for ((entity, language, text), count) in by_entity {
            if let Some(share) = anchor_share(count, uses[text as usize]) {
                let text = texts.push(anchor_texts[text as usize].as_bytes());
                aliases.push(Alias { entity, origin: Origin::Anchor, language, text, share });
            }
        }
    }

    /// The distinct pairs whose ends are two entities, as sorted rows.
    fn between_entities(&self, mut pairs: Vec<(u32, u32)>) -> Rows<u32> {
        pairs
            .par_iter_mut()
            .for_each(|pair| *pair = (self.entities[pair.0 as usize], self.entity(pair.1).unwrap_or(NONE)));
        pairs.retain(|pair| pair.0 != NONE && pair.1 != NONE && pair.0 != pair.1);
        pairs.par_sort_unstable();
        pairs.dedup();
        Rows::group(self.entity_count, pairs.iter().copied())
    }
}

/// Gives each link the node that it leads to, or `NONE` if nothing else is said of that key.
fn find_targets<From: Send>(mut links: Vec<(From, [u32; 2])>, hashes: &[([u32; 2], u32)]) -> Vec<(From, u32)> {
    // In the order of their hashes, links and nodes can be walked side by side.
    links.par_sort_unstable_by_key(|link| link.1);
    let mut nodes = hashes.iter().peekable();
    let find = |(from, target): (From, [u32; 2])| {
        while nodes.next_if(|node| node.0 < target).is_some() {}
        (from, nodes.peek().filter(|node| node.0 == target).map_or(NONE, |node| node.1))
    };
    let mut found: Vec<_> = links.into_iter().map(find).collect();
    found.shrink_to_fit();
    found
}

fn redirect_ends(nodes: &Nodes) -> Vec<u32> {
    let mut next: Vec<u32> = (0..nodes.keys.len() as u32).collect();
    for &(from, to) in &nodes.redirects {
        let current = &mut next[from as usize];
        if *current == from || nodes.key(to) < nodes.key(*current) {
            *current = to;
        }
    }
    let mut path = Vec::new();
    for &(from, _) in &nodes.redirects {
        // Marking the path as it is walked makes a cycle run into `NONE`.
        let mut node = from;
        while node != NONE && next[node as usize] != node {
            path.push(node);
            node = std::mem::replace(&mut next[node as usize], NONE);
        }
        path.drain(..).for_each(|passed| next[passed as usize] = node);
    }
    next
}

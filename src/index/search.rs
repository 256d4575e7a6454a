//! The best entities for a lattice, exactly, without scoring every name that shares a word with it.
//!
//! A name scores its base plus the gains of its matched words. Names are numbered by falling base, so:
//!
//! 1. for names that match one word, each posting list is already in order of score, and only its start is read;
//! 2. names that match more are those in the lists of two different slots. One pass over a bitmap finds
//!    them, and only they are aligned word by word.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::io;
use std::ops::ControlFlow;

use super::base::Points;
use super::names::Name;
use super::postings::List;
use super::query::{Edge, Query, Slots};
use super::top::{Hit, Top};
use super::{Entity, Form, Index, Layer};
use crate::index::base::Place;
use crate::kb::Origin;
use crate::math::touch;

/// Aligning a name costs about as much as reading this many postings.
const POSTINGS_PER_ALIGNMENT: usize = 30;

/// Which names may be returned.
#[derive(Clone, Copy)]
pub struct Filter {
    /// By [`crate::kb::Kind`].
    pub kinds: [bool; 3],
    /// The one language besides the main one whose names count, or `None` for all. See [`Name::language`].
    pub language: Option<u8>,
}

#[derive(Default)]
struct Scratch {
    seen: Vec<u64>,
    postings: Vec<u32>,
    shared: Vec<u32>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

/// Posting lists of which a name can use only one, because all their edges need the same slot.
struct Group<'a> {
    terms: Vec<&'a [Edge]>,
    postings: usize,
}

impl Index {
    /// The `count` best entities, each with its best name, best first.
    pub fn search(&self, query: &Query, filter: Filter, count: usize) -> io::Result<Vec<Hit>> {
        SCRATCH.with_borrow_mut(|scratch| {
            Top::collect(count, |top| {
                Search { index: self, layer: &self.built, query, filter }.run(scratch, top)?;
                if let Some(layer) = &self.overlay {
                    let query = &query.with_lists(|edge| layer.list(list_of(edge), edge.token.stem()));
                    Search { index: self, layer, query, filter }.run(scratch, top)?;
                }
                Ok(())
            })
        })
    }

    /// Prefetches the tokens of these names, and the rarities of those.
    pub fn prefetch_tokens(&self, names: impl Iterator<Item = u32> + Clone) {
        touch(names.clone().map(|name| self.tokens(name).len() as u32 ^ self.name(name).map_or(0, |name| name.entity)));
        touch(names.clone().map(|name| self.tokens(name).first().map_or(0, |token| token.stem())));
        touch(names.flat_map(|name| self.tokens(name)).map(|token| self.idf(token.stem()).to_bits()));
    }

    /// Prefetches the texts of these names.
    pub fn prefetch_texts(&self, names: impl Iterator<Item = u32> + Clone) {
        let texts = names.clone().map(|name| self.built.names.texts.row(name));
        touch(texts.clone().map(|text| text.len() as u32));
        touch(texts.map(|text| text.first().copied().unwrap_or(0).into()));
        let titles = names.filter(|&name| self.built.names.texts.row(name).is_empty());
        self.entities.warm_labels(titles.filter_map(|name| Some(self.name(name)?.entity)));
    }

    /// The best-known entities that have the one word `spelt` as a name other than their title.
    pub fn synonyms(&self, spelt: &str, language: Option<u8>) -> Vec<Entity<'_>> {
        const NAMES_TRIED: usize = 6;
        let stem = self.analyser.stem(spelt);
        let mut best: Vec<(u32, Name)> = Vec::new();
        for (layer, stem) in self.layers().filter_map(|layer| Some((layer, layer.postings.stem(&stem)?))) {
            // A failed read is reported by the search, which reads the same list.
            let _ = layer.postings.read(List::Main, stem.list(Place::Main), |block| {
                let names =
                    block.iter().filter_map(|row| Some((layer.first_name + row, self.name(layer.first_name + row)?)));
                best.extend(names.filter(|(number, name)| self.counts(*number, name)).take(NAMES_TRIED));
                ControlFlow::Break(())
            });
        }
        best.sort_by_key(|(_, name)| name.base_rank());
        let (filter, ending) = (Filter { kinds: [true, false, false], language }, Form::of(spelt).ending());
        let is_synonym = |&(number, name): &(u32, Name)| {
            matches!(name.origin(), Origin::Label | Origin::Alias | Origin::Redirect)
                && self.admits(filter, number, &name)
                && matches!(self.tokens(number), [word] if word.form().ending() == ending)
        };
        best.into_iter().take(NAMES_TRIED).filter(is_synonym).map(|(_, name)| self.entities.get(name.entity)).collect()
    }

    #[inline]
    pub fn admits(&self, filter: Filter, number: u32, name: &Name) -> bool {
        filter.kinds[self.entities.get(name.entity).kind() as usize]
            && (name.language == 0 || filter.language.is_none_or(|language| language == name.language))
            && self.counts(number, name)
    }
}

/// The search in one layer, whose posting lists the query's edges point to.
struct Search<'a> {
    index: &'a Index,
    layer: &'a Layer,
    query: &'a Query,
    filter: Filter,
}

impl Search<'_> {
    fn run(&self, scratch: &mut Scratch, top: &mut Top) -> io::Result<()> {
        self.offer_single_matches(top)?;
        let ceilings = Ceilings::new(self.query);
        self.find_shared_names(&ceilings, scratch, top)?;
        self.offer_shared_names(ceilings.outside(0), &mut scratch.shared, top);
        Ok(())
    }

    #[inline]
    fn offer(&self, row: u32, name: &Name, score: Points, top: &mut Top) {
        let number = self.layer.first_name + row;
        if self.index.admits(self.filter, number, name) {
            top.offer(Hit { entity: name.entity, name: number, score });
        }
    }

    fn offer_single_matches(&self, top: &mut Top) -> io::Result<()> {
        let names: &[Name] = &self.layer.names.names;
        let mut best_edges: Vec<&Edge> = self.query.terms().map(|edges| &edges[0]).collect();
        best_edges.sort_by_key(|edge| Reverse(edge.gain));
        for edge in best_edges {
            // Most lists start past this, which spares fetching any of their names.
            let end = self.layer.names.end_of(top.threshold - edge.gain);
            if end == 0 {
                break;
            }
            self.layer.postings.read(list_of(edge), edge.list, |block| {
                let wanted = below(end, block);
                touch(wanted.iter().map(|&number| names.get(number as usize).map_or(0, |name| name.entity)));
                for &number in wanted {
                    let name = names.get(number as usize).filter(|name| name.base() + edge.gain >= top.threshold);
                    let Some(name) = name else { return ControlFlow::Break(()) };
                    self.offer(number, name, name.base() + edge.gain, top);
                }
                if wanted.len() < block.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        Ok(())
    }

    /// Leaves in `shared` every name that may reach the threshold by matching two words or more.
    fn find_shared_names(&self, ceilings: &Ceilings, scratch: &mut Scratch, top: &Top) -> io::Result<()> {
        let Scratch { seen, postings, shared } = scratch;
        let read = |list: List, pointer, edges: &[Edge], into: &mut Vec<u32>| {
            let end = self.layer.names.end_of(top.threshold - ceilings.with(edges));
            self.layer.postings.read(list, pointer, |block| {
                let wanted = below(end, block);
                into.extend_from_slice(wanted);
                if wanted.len() < block.len() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        };
        shared.clear();
        // The last search's postings tell which bits it has set.
        match postings.len() < seen.len() / 8 {
            true => postings
                .iter()
                .for_each(|&name| seen.get_mut(name as usize / 64).into_iter().for_each(|bits| *bits = 0)),
            false => seen.fill(0),
        }
        postings.clear();
        for edges in self.query.terms().filter(|edges| common_slots(edges) == 0) {
            read(List::Repeated, self.layer.list(List::Repeated, edges[0].token.stem()), edges, shared)?;
        }
        let groups = groups(self.query);
        if groups.len() < 2 {
            return Ok(());
        }
        seen.resize(seen.len().max(self.layer.names.names.len().div_ceil(64)), 0);
        let mut earlier = 0;
        for (position, group) in groups.iter().enumerate() {
            let is_last = position + 1 == groups.len();
            if is_last && group.postings > earlier * POSTINGS_PER_ALIGNMENT {
                shared.extend_from_slice(postings);
                break;
            }
            for edges in &group.terms {
                read(list_of(&edges[0]), edges[0].list, edges, postings)?;
            }
            let new = &postings[earlier..];
            if earlier > 0 {
                let is_seen =
                    |&&name: &&u32| seen.get(name as usize / 64).is_some_and(|bits| bits >> (name % 64) & 1 == 1);
                shared.extend(new.iter().filter(is_seen));
            }
            if !is_last {
                for &name in new {
                    seen.get_mut(name as usize / 64).into_iter().for_each(|bits| *bits |= 1 << (name % 64));
                }
            }
            earlier = postings.len();
        }
        Ok(())
    }

    fn offer_shared_names(&self, ceiling: Points, shared: &mut Vec<u32>, top: &mut Top) {
        shared.sort_unstable();
        shared.dedup();
        let (names, tokens): (&[Name], _) = (&self.layer.names.names, &self.layer.names.tokens);
        for numbers in shared.chunks(64) {
            let found =
                numbers.iter().filter_map(|&number| Some((number, names.get(number as usize)?, tokens.row(number))));
            touch(found.clone().map(|(_, name, tokens)| name.entity ^ tokens.len() as u32));
            touch(found.clone().map(|(.., tokens)| tokens.first().map_or(0, |token| token.term())));
            for (number, name, tokens) in found {
                if name.base() + ceiling < top.threshold {
                    return;
                }
                let score = name.base() + self.query.gain(tokens);
                if score > name.base() && score >= top.threshold {
                    self.offer(number, name, score, top);
                }
            }
        }
    }
}

#[inline]
fn below(end: u32, block: &[u32]) -> &[u32] {
    if block.last() < Some(&end) { block } else { &block[..block.partition_point(|&name| name < end)] }
}

fn list_of(edge: &Edge) -> List {
    if edge.place() == Place::Qualifier { List::Qualifier } else { List::Main }
}

fn common_slots(edges: &[Edge]) -> Slots {
    edges.iter().fold(Slots::MAX, |common, edge| common & edge.slots)
}

/// The query's lists in groups, the shortest group first.
fn groups(query: &Query) -> Vec<Group<'_>> {
    let mut terms: Vec<(u32, &[Edge])> =
        query.terms().map(|edges| (common_slots(edges).trailing_zeros(), edges)).collect();
    terms.sort_by_key(|&(slot, _)| slot);
    let group = |same: &[(u32, _)]| {
        let terms: Vec<&[Edge]> = same.iter().map(|&(_, edges)| edges).collect();
        Group { postings: terms.iter().map(|edges| edges[0].list.names as usize).sum(), terms }
    };
    let mut groups: Vec<Group> = terms.chunk_by(|a, b| a.0 == b.0 && a.0 < Slots::BITS).map(group).collect();
    groups.sort_by_key(|group| group.postings);
    groups
}

/// The most that each slot can add to a score.
struct Ceilings([Points; Slots::BITS as usize]);

impl Ceilings {
    fn new(query: &Query) -> Self {
        let mut ceilings = [0; Slots::BITS as usize];
        for edge in query.terms().flatten() {
            let share = edge.gain / edge.slots.count_ones().max(1) as Points + 1;
            members(edge.slots).for_each(|slot| ceilings[slot] = ceilings[slot].max(share));
        }
        Self(ceilings)
    }

    fn outside(&self, slots: Slots) -> Points {
        self.0.iter().sum::<Points>() - members(slots).map(|slot| self.0[slot]).sum::<Points>()
    }

    /// The most that a name can gain if it takes one of `edges`.
    fn with(&self, edges: &[Edge]) -> Points {
        edges.iter().map(|edge| edge.gain + self.outside(edge.slots)).max().unwrap_or(0)
    }
}

fn members(slots: Slots) -> impl Iterator<Item = usize> {
    let without_lowest = |&rest: &Slots| Some(rest & rest.wrapping_sub(1));
    std::iter::successors(Some(slots), without_lowest)
        .take_while(|&rest| rest != 0)
        .map(|rest| rest.trailing_zeros() as usize)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fmt::Write;

    use fastrand::Rng;

    use super::*;
    use crate::{BuildOptions, Home, Progress, build_index};

    const VOCABULARY: f64 = 400.0;

    /// A few words are very frequent and most are rare, as in real names.
    fn word(random: &mut Rng) -> String {
        format!("w{}", VOCABULARY.powf(random.f64()) as u32)
    }

    fn random_index(random: &mut Rng) -> Index {
        let mut triples = String::new();
        for _ in 0..12_000 {
            let mut name: Vec<String> = (0..random.usize(1..5)).map(|_| word(random)).collect();
            name.extend((random.u8(..4) == 0).then(|| format!("({})", word(random))));
            let (entity, language) = (random.u32(..6000), ["en", "en", "de", "fr"][random.usize(..4)]);
            let page =
                format!("<http://dbpedia.org/resource/{}E{entity}>", if entity % 9 == 0 { "Category:" } else { "" });
            writeln!(
                triples,
                "{page} <http://www.w3.org/2000/01/rdf-schema#label> \"{}\"@{language} .",
                name.join(" ")
            )
            .unwrap();
            writeln!(triples, "{page} <link> <http://dbpedia.org/resource/E{}> .", random.u32(..500)).unwrap();
        }
        let folder = tempfile::tempdir().unwrap();
        let [dump, update, home] = ["kb.nt", "update.nt", "home"].map(|name| folder.path().join(name));
        let (earlier, later) = triples.split_at(triples[..triples.len() * 9 / 10].rfind('\n').unwrap());
        std::fs::write(&dump, earlier).unwrap();
        std::fs::write(&update, later.replace(" w1", " new")).unwrap();
        build_index(&home, &[dump], &BuildOptions::default(), &Progress::default()).unwrap();
        crate::build::update(
            &home,
            &crate::build::UpdateSources { paths: vec![update], ..Default::default() },
            &Progress::default(),
        )
        .unwrap();
        Index::open(&Home::open(home).unwrap()).unwrap()
    }

    fn score_every_name(index: &Index, query: &Query, filter: Filter, count: usize) -> Vec<Hit> {
        let mut best: BTreeMap<u32, Hit> = BTreeMap::new();
        for (number, name) in index.names().filter(|&(number, name)| index.admits(filter, number, name)) {
            let gain = query.gain(index.tokens(number));
            let hit = Hit { entity: name.entity, name: number, score: name.base() + gain };
            if gain > 0 && best.get(&hit.entity).is_none_or(|earlier| hit.score > earlier.score) {
                best.insert(hit.entity, hit);
            }
        }
        let mut hits: Vec<Hit> = best.into_values().collect();
        hits.sort_by_key(|hit| (Reverse(hit.score), hit.entity));
        hits.truncate(count);
        hits
    }

    #[test]
    fn pruned_search_equals_scoring_every_name() {
        let mut random = Rng::with_seed(8);
        let index = random_index(&mut random);
        for round in 0..400 {
            let (slots, ceiling) = (random.u32(1..6), [1500, 9000][round % 2]);
            let mut edges = Vec::new();
            for source in 0..random.u16(1..12) {
                let Some(stem) = index.stem(&word(&mut random).replace("w1", ["w1", "new"][round % 2])) else {
                    continue;
                };
                let covered = [1, 1, 1, 3][random.usize(..4)] << random.u32(..slots);
                let place = [Place::Main, Place::Main, Place::Qualifier][random.usize(..3)];
                edges.push(Edge::new(&stem, place, covered, random.i32(-500..ceiling) / 100 * 100, (source, 0)));
            }
            let query = Query::new(edges);
            let filter =
                Filter { kinds: [random.u8(..4) > 0, true, true], language: random.bool().then(|| random.u8(..3)) };
            let count = [1, 10, 300, 100_000][random.usize(..4)];
            let found = index.search(&query, filter, count).unwrap();
            assert!(found == score_every_name(&index, &query, filter, count), "round {round}");
        }
    }
}

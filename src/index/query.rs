//! A lattice as the index sees it, and the score of one name against it.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Stem;
use super::base::Points;
use super::names::{Form, Token};
use super::postings::ListPointer;
use crate::index::base::Place;

/// A set of the mention's slots, one bit each.
pub type Slots = u32;

/// A stem in one place of a name can stand for these slots, and then adds `gain` to the name's score.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub slots: Slots,
    pub gain: Points,
    /// The caller's own reference to the alternative that this edge came from.
    pub source: (u16, u16),
    pub(super) token: Token,
    pub(super) list: ListPointer,
}

impl Edge {
    pub fn new(stem: &Stem, place: Place, slots: Slots, gain: Points, source: (u16, u16)) -> Self {
        Self { slots, gain, source, token: Token::new(stem.id, place, Form::default()), list: stem.list(place) }
    }

    pub fn place(&self) -> Place {
        self.token.place()
    }
}

/// A word of a name, by position, with the edge that it took.
#[derive(Clone, Copy)]
pub struct Match<'a> {
    pub position: usize,
    pub edge: &'a Edge,
}

pub struct Query {
    /// By term, then by falling gain.
    edges: Vec<Edge>,
    terms: FxHashMap<u32, Range<u32>>,
}

impl Query {
    /// Edges that gain nothing are dropped.
    pub fn new(mut edges: Vec<Edge>) -> Self {
        edges.retain(|edge| edge.gain > 0);
        edges.sort_unstable_by_key(|edge| (edge.token.term(), Reverse(edge.gain), edge.source));
        let mut terms = FxHashMap::with_capacity_and_hasher(2 * edges.len(), Default::default());
        for (number, edge) in (0..).zip(&edges) {
            terms.entry(edge.token.term()).or_insert(number..number).end += 1;
        }
        Self { edges, terms }
    }

    /// The same query for another layer, whose posting lists `list` finds.
    pub(super) fn with_lists(&self, list: impl Fn(&Edge) -> ListPointer) -> Self {
        Self {
            edges: self.edges.iter().map(|edge| Edge { list: list(edge), ..*edge }).collect(),
            terms: self.terms.clone(),
        }
    }

    /// The edges of each posting list, best first.
    pub(super) fn terms(&self) -> impl Iterator<Item = &[Edge]> {
        self.edges.chunk_by(|a, b| a.token.term() == b.token.term())
    }

    /// The edges that a word of a name could take, best first.
    #[inline]
    pub fn edges_of(&self, token: Token) -> &[Edge] {
        self.terms.get(&token.term()).map_or(&[], |range| &self.edges[range.start as usize..range.end as usize])
    }

    /// Pairs the name's words with edges, best gain first, using each word and each slot at most once.
    #[inline]
    pub fn align<'a>(&'a self, tokens: &[Token], mut take: impl FnMut(Match<'a>)) {
        let mut options = SmallVec::<Match, 8>::new();
        for (position, &token) in tokens.iter().enumerate().take(u64::BITS as usize) {
            options.extend(self.edges_of(token).iter().map(|edge| Match { position, edge }));
        }
        options.sort_unstable_by_key(|option| (Reverse(option.edge.gain), option.position, option.edge.source));
        let (mut used_words, mut used_slots) = (0_u64, 0);
        for &option in &options {
            if used_words & 1 << option.position == 0 && used_slots & option.edge.slots == 0 {
                used_words |= 1 << option.position;
                used_slots |= option.edge.slots;
                take(option);
            }
        }
    }

    /// What the name's words add to its base score.
    #[inline]
    pub fn gain(&self, tokens: &[Token]) -> Points {
        let mut gain = 0;
        self.align(tokens, |matched| gain += matched.edge.gain);
        gain
    }
}

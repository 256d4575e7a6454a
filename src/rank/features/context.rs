//! The text around a mention, in translation, against a candidate's stored terms.

use std::cell::OnceCell;
use std::hash::BuildHasher;

use quick_cache::sync::Cache;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Feature;
use crate::candidates::{Query, Retriever};
use crate::index::{Index, Place, StoredTerm, TermGroup};
use crate::kb::Kind;
use crate::math::flag;
use crate::rank::{Ranking, Span};
use crate::text::{self, Language};

/// Cosines of texts are small, and this brings them to the scale of the other features.
pub const COSINE_SCALE: f32 = 10.0;
/// On each side of a mention.
const ADJACENT_BYTES: usize = 24;
/// A passage suggests so many candidates. They come from so many names that contain a
/// foreign mention, or a native one.
const MAX_SUGGESTIONS: usize = 5;
const SEARCHED_NAMES: [usize; 2] = [250, 600];
/// An entity with more links than this says little about each.
const MAX_NEIGHBORS: usize = 400;

/// What a word may mean: a term's key, its stem if any name has that, and its weight.
type Meanings = SmallVec<(u32, Option<u32>, f32), 4>;
/// By a hash of the word and its language.
pub type MeaningCache = Cache<u64, Meanings>;

/// A name that contains a mention: its entity, its number, and its other stems.
pub type Expansion = (u32, u32, SmallVec<u32, 4>);

/// A TF-IDF vector, in which a term counts once with the probability that it is meant.
#[derive(Default)]
pub struct Bag {
    weights: FxHashMap<u32, f32>,
    stems: FxHashSet<u32>,
}

/// The dot products of one group of an entity's terms with `N` bags, and the squared norm of those terms.
#[derive(Clone, Copy)]
pub struct Overlap<const N: usize>([f32; N], f32);

impl<const N: usize> Overlap<N> {
    /// By [`TermGroup`], and whether the title has a term of the `mention`. The mention's terms are in every
    /// candidate's text, and so are left out.
    pub fn compute(
        terms: &[StoredTerm],
        mention: &[u32],
        get_weights: impl Fn(u32) -> Option<[f32; N]>,
    ) -> ([Self; 4], bool) {
        let (mut groups, mut title_has_mention) = ([Self([0.0; N], 0.0); 4], false);
        for term in terms {
            if mention.contains(&term.key()) {
                title_has_mention |= term.group() == TermGroup::Title as usize;
                continue;
            }
            let (Self(products, squares), rarity) = (&mut groups[term.group()], term.rarity());
            *squares += rarity * rarity;
            get_weights(term.key()).inspect(|weights| (0..N).for_each(|bag| products[bag] += rarity * weights[bag]));
        }
        (groups, title_has_mention)
    }

    /// Scaled, and damped so that one long quotation does not outweigh all else. `norm` is that of the `bag`.
    pub fn cosine(&self, bag: usize, norm: f32) -> f32 {
        if self.0[bag] == 0.0 { 0.0 } else { (COSINE_SCALE * self.0[bag] / ((self.1 + 20.0).sqrt() * norm)).ln_1p() }
    }

    /// About twice the share of the terms that the `bag` has.
    pub fn coverage(&self, bag: usize) -> f32 {
        2.0 * self.0[bag] / (self.1 + 4.0)
    }
}

impl Bag {
    pub fn get(&self, key: u32) -> Option<f32> {
        self.weights.get(&key).copied()
    }

    pub fn norm(&self) -> f32 {
        (self.weights.values().map(|weight| weight * weight).sum::<f32>() + 100.0).sqrt()
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub retriever: &'a Retriever,
    pub meanings: &'a MeaningCache,
    pub language: Option<Language>,
}

impl Reader<'_> {
    pub fn read<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Bag {
        let mut bag = Bag::default();
        for text in texts {
            bag.weights.reserve(text.len() / 5);
            bag.stems.reserve(text.len() / 5);
            for (key, stem, weight) in self.meanings_in(text) {
                bag.weights.entry(key).and_modify(|highest| *highest = highest.max(weight)).or_insert(weight);
                bag.stems.extend(stem);
            }
        }
        bag
    }

    pub fn keys_in(&self, text: &str) -> SmallVec<u32, 8> {
        self.meanings_in(text).map(|meaning| meaning.0).collect()
    }

    fn meanings_in(&self, text: &str) -> impl Iterator<Item = (u32, Option<u32>, f32)> {
        let seed = FxBuildHasher.hash_one(self.language);
        text.split(|c| !text::is_word_part(c)).filter(|word| word.len() > 1).flat_map(move |word| {
            let key = xxhash_rust::xxh3::xxh3_64_with_seed(word.as_bytes(), seed);
            self.meanings.get(&key).unwrap_or_else(|| {
                let meanings = self.look_up(&text::normalise(word));
                self.meanings.insert(key, meanings.clone());
                meanings
            })
        })
    }

    fn look_up(&self, word: &str) -> Meanings {
        let index = &self.retriever.index;
        let to_meaning = |(spelling, share): (String, f32)| {
            let (term, stem) = (text::term(&spelling), index.stem_number(&index.analyser.stem(&spelling)));
            (StoredTerm::key_of(term), stem, share.sqrt() * index.rarities.of(term))
        };
        self.retriever.meanings(word, self.language).into_iter().map(to_meaning).collect()
    }
}

/// What the mentions of a passage share.
pub struct Context<'d> {
    /// The passage without its mentions, and the start of the document.
    words: Bag,
    topic: &'d Bag,
    /// A term's weight in `words`, in the mentions and in `topic`, and the norms of those.
    weights: FxHashMap<u32, [f32; 3]>,
    norms: [f32; 3],
    /// The entities that mentions are confidently linked to, and those linked with them.
    confident: Vec<u32>,
    neighbors: OnceCell<FxHashSet<u32>>,
}

impl<'d> Context<'d> {
    pub fn new(reader: &Reader, passage: &str, spans: &[&Span], topic: &'d Bag, rankings: &[Ranking]) -> Self {
        let (mut words, names) = (reader.read([passage]), reader.read(spans.iter().map(|span| span.mention.text)));
        let norms = [&words, &names, topic].map(Bag::norm);
        words.weights.retain(|key, _| !names.weights.contains_key(key));
        let mut weights =
            FxHashMap::with_capacity_and_hasher(2 * (words.weights.len() + topic.weights.len()), FxBuildHasher);
        for (index, bag) in [&words, &names, topic].into_iter().enumerate() {
            bag.weights.iter().for_each(|(&key, &weight)| weights.entry(key).or_insert([0.0; 3])[index] = weight);
        }
        let confident =
            rankings.iter().filter(|ranking| ranking.confidence() > 0.5).filter_map(Ranking::best).collect();
        Self { words, topic, weights, norms, confident, neighbors: OnceCell::new() }
    }

    /// Adds entities whose names contain the mention, if their other words are in the document, as "Ise Grand Shrine" is
    /// for "Ise", or if they are linked with another mention's entity.
    pub fn suggest(&self, index: &Index, ranking: &mut Ranking) {
        let neighbors = self.neighbors.get_or_init(|| {
            let entities = self.confident.iter().map(|&id| index.entities.get(id));
            let lists = entities.flat_map(|entity| [entity.link_ids(), entity.backlink_ids()]);
            lists.filter(|ids| ids.len() <= MAX_NEIGHBORS).flatten().copied().collect()
        });
        let score_stem = |stem: &u32| match self.words.stems.contains(stem) {
            true => index.idf(*stem),
            false => index.idf(*stem) * (0.8 * flag(self.topic.stems.contains(stem)) - 0.3),
        };
        let score = |(entity, name, stems): &Expansion| {
            let is_neighbor = neighbors.contains(entity);
            let is_supported = is_neighbor
                || stems.iter().any(|stem| self.words.stems.contains(stem) || self.topic.stems.contains(stem));
            let score = is_supported.then(|| stems.iter().map(score_stem).sum::<f32>() + 12.0 * flag(is_neighbor))?;
            (score > 2.0).then(|| (score + index.record(*entity).popularity.get(), *entity, *name))
        };
        let expansions = ranking.mention.expansions.get_or_init(|| find_expansions(index, &ranking.mention.query));
        let mut found: Vec<_> = expansions.iter().filter_map(score).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let max_count = ranking.candidates.len() + MAX_SUGGESTIONS;
        for (_, entity, name) in found {
            if ranking.candidates.len() < max_count && ranking.position(entity).is_none() {
                ranking.candidates.push(ranking.mention.describe_suggestion(index, entity, name));
            }
        }
    }

    /// `text` is the whole document's.
    pub fn add_features(&self, reader: &Reader, text: &str, span: &Span, ranking: &mut Ranking) {
        use Feature::*;
        let (index, own) = (&reader.retriever.index, reader.keys_in(span.mention.text));
        let adjacent = span.place.as_ref().map_or("", |place| {
            let [start, end] = [place.start.saturating_sub(ADJACENT_BYTES), place.end.saturating_add(ADJACENT_BYTES)];
            let window = &text[text.floor_char_boundary(start.min(end))..text.floor_char_boundary(end)];
            // A word that the window cuts would be translated as another.
            let is_letter = |c: char| c.is_alphabetic() && !text::scripts::is_unspaced(c);
            let window = if start > 0 { window.trim_start_matches(is_letter) } else { window };
            if end < text.len() { window.trim_end_matches(is_letter) } else { window }
        });
        let (adjacent, [words, names, topic]) = (reader.keys_in(adjacent), [0, 1, 2]);
        index.prefetch_terms(ranking.candidates.iter().map(|scored| scored.entity));
        let (mut described, mut sums) = (SmallVec::<usize, 32>::new(), [0.0; 2]);
        for (rank, scored) in ranking.candidates.iter_mut().enumerate() {
            let get_weights = |key: u32| {
                self.weights
                    .get(&key)
                    .map(|&[a, b, c]| [a, b, c, if a + b > 0.0 && adjacent.contains(&key) { a + b } else { 0.0 }])
            };
            let ([title, summary, types, links], title_has_mention) =
                Overlap::compute(index.terms(scored.entity), &own, get_weights);
            let (features, cosine) =
                (&mut scored.features, |overlap: &Overlap<4>, bag: usize| overlap.cosine(bag, self.norms[bag]));
            // A title that lacks the mention may simply be that of another mention's entity.
            let by_title = [ContextTitle, NamesInTitle, DocumentTitle, AdjacentTitle].into_iter().enumerate();
            features.extend(by_title.map(|(bag, feature)| (feature, flag(title_has_mention) * title.coverage(bag))));
            features.extend([
                (ContextAbstract, cosine(&summary, words)),
                (NamesInAbstract, cosine(&summary, names)),
                (DocumentAbstract, cosine(&summary, topic)),
                (ContextTypes, cosine(&types, words)),
                (ContextLinks, cosine(&links, topic)),
                (ContextWords, (self.words.weights.len().min(100) as f32).ln_1p() / 3.0),
            ]);
            described.extend((summary.1 > 0.0).then_some(rank));
            sums = [sums[0] + features[ContextAbstract], sums[1] + features[DocumentAbstract]];
        }
        // Any abstract shares some words with a text. Only the excess counts, or having one would be evidence.
        for (feature, sum) in [ContextAbstract, DocumentAbstract].into_iter().zip(sums) {
            described
                .iter()
                .for_each(|&rank| ranking.candidates[rank].features[feature] -= sum / (described.len() + 1) as f32);
        }
    }
}

fn find_expansions(index: &Index, query: &Query) -> Box<[Expansion]> {
    let stems = query.name.tokens.iter().filter(|token| token.is_main()).map(|token| token.stem);
    let stems = stems.collect::<Option<Vec<u32>>>().unwrap_or_default();
    let names = index.names_containing(&stems, SEARCHED_NAMES[usize::from(query.is_native)]).into_iter();
    let expand = |(number, name): (u32, crate::index::Name)| {
        let others =
            index.tokens(number).iter().filter(|token| token.place() != Place::Stop && !stems.contains(&token.stem()));
        (name.entity, number, others.map(|token| token.stem()).collect())
    };
    let resources = names.filter(|(_, name)| index.entities.get(name.entity).kind() == Kind::Resource);
    resources.map(expand).collect()
}

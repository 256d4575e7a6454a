//! The union of the sources of candidates: exact names, the lattice and the name vectors.

use rustc_hash::FxHashSet;

use super::lattice::{Coverage, Lattice};
use super::query::Query;
use super::request::{Mention, Options, Source};
use super::retriever::Retriever;
use crate::embed::names::{Effort, Similarity};
use crate::index::{Filter, Hit, Name};
use crate::kb::Kind;
use crate::text::{self, scripts::han};
use crate::{Error, Result};

/// Longer names are found in spite of a transposition.
const MAX_TRANSPOSED_BYTES: usize = 20;
/// Up to this length, a list never runs out of vector hits, and so is a prefix of any longer one.
const MIN_VECTOR_HITS: usize = 500;

/// How far candidate generation goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// Only the table of exact names.
    Exact,
    /// Every source, as deep as one link needs.
    Search,
    /// The same with narrower limits, for running text, where most spans are no names.
    Shallow,
    /// Every source, as deep as `Options::top` needs.
    Exhaustive,
}

/// The limits of a search stage.
struct Depth {
    /// Alternatives of a word that are less likely than its best by more than this, in nats, are pruned.
    beam: f32,
    effort: Effort,
    /// The numbers of lattice hits and of vector hits that enter the pool.
    hit_counts: [usize; 2],
    /// The number of each entity's names whose vectors are compared.
    name_count: usize,
}

impl Depth {
    /// `is_exact` tells whether the home has the mention as a name in its language.
    fn of(stage: Stage, is_exact: bool) -> Self {
        let (beam, budgets, stops, hit_counts, name_count) = match stage {
            Stage::Exact | Stage::Shallow => (3.5, [3000, 6000], [(4, 0.8), (2, 0.68)], [10, 6], 0),
            Stage::Search => (5.0, [5000, 40_000], [(8, 0.8), (3, 0.68)], [20, 12], 4),
            Stage::Exhaustive if is_exact => (3.5, [8000, 8000], [(4, 0.92), (2, 0.82)], [16, 8], 4),
            Stage::Exhaustive => (4.5, [16_000, 80_000], [(4, 0.92), (2, 0.82)], [28, 20], 4),
        };
        Self { beam, effort: Effort { budgets, stops }, hit_counts, name_count }
    }
}

/// A candidate, with what its sources know of it.
#[derive(Clone, Copy, Default)]
pub struct Match {
    pub entity: u32,
    pub name: u32,
    pub coverage: Option<Coverage>,
    pub similarity: Option<Similarity>,
    /// Whether `name` is the mention with two adjacent letters swapped.
    pub is_transposed: bool,
    /// Whether `similarity` is that of the mention without its affix.
    pub is_by_stem: bool,
}

#[derive(Default)]
pub struct Pool {
    /// Each entity occurs once.
    pub matches: Vec<Match>,
    pub lattice: Option<Lattice>,
    /// All hits of the lattice and of the vector search, best first.
    pub hits: [Vec<Hit>; 2],
}

impl Retriever {
    /// The mention must have passed [`Retriever::check`]. A search stage also fills in the `query`'s translations.
    pub fn generate(&self, mention: &Mention, query: &mut Query, stage: Stage, options: &Options) -> Result<Pool> {
        let (index, kinds) = (&self.index, Kind::ALL.map(|kind| options.kinds.contains(&kind)));
        let mut seen = FxHashSet::with_capacity_and_hasher(
            if stage == Stage::Exact { query.exact.len() } else { 100 },
            Default::default(),
        );
        let mut is_new = |hit: &Hit| kinds[index.entities.get(hit.entity).kind() as usize] && seen.insert(hit.entity);
        let to_hit = |&(number, name): &(u32, Name)| Hit { entity: name.entity, name: number, score: 0 };
        let to_match = |&Hit { entity, name, .. }: &Hit| Match { entity, name, ..Match::default() };
        let mut hits: Vec<Hit> = query.exact.iter().map(to_hit).filter(&mut is_new).collect();
        let blocked = query.blocked.iter().map(|&entity| Hit { entity, name: index.record(entity).title, score: 0 });
        hits.extend(blocked.filter(&mut is_new));
        if stage == Stage::Exact {
            return Ok(Pool { matches: hits.iter().map(to_match).collect(), ..Pool::default() });
        }
        options.check_time()?;
        let (normalized, mut sources) = (&query.name.normalized, options.sources());
        let is_exact = query.literal_names().iter().any(|(_, name)| index.language_of(name) == query.language);
        let (mut depth, top) = (Depth::of(stage, is_exact), if stage == Stage::Exhaustive { options.top } else { 0 });
        // Searching for names that merely resemble a correctly spelled one would only cost time.
        let has_known_words = query.name.tokens.iter().all(|token| !token.is_main() || token.stem.is_some());
        let is_spelled_correctly = match stage {
            Stage::Exhaustive => false,
            Stage::Shallow if query.is_native && has_known_words && !index.summary.is_table() => true,
            _ => is_exact && !normalized.contains(han::is_han),
        };
        if (is_spelled_correctly && query.is_native) || (is_exact && stage == Stage::Exhaustive) {
            sources = sources.without(Source::Spelling);
        }
        let translator =
            self.translator(if stage == Stage::Exhaustive { mention.language } else { query.language }, sources);
        let lattice =
            Lattice::new(translator.read_spans(&text::words(normalized), mention), translator.weights, depth.beam);
        let filter = Filter { kinds, language: translator.label_language };
        // Never fewer than enter the pool, so that a short list is a prefix of a long one.
        let lattice_hits = index.search(&lattice.query, filter, top.max(depth.hit_counts[0]));
        let lattice_hits = lattice_hits.map_err(|error| Error::damaged(index.bundle.path(), error))?;
        hits.extend(lattice_hits.iter().take(depth.hit_counts[0]).copied().filter(&mut is_new));

        let may_be_transposed = query.literal_names().is_empty()
            && sources.has(Source::Spelling)
            && query.name.plain.len() <= MAX_TRANSPOSED_BYTES;
        let transpositions: Vec<_> =
            may_be_transposed.then(|| text::swapped(normalized)).into_iter().flatten().collect();
        self.names.warm(transpositions.iter().copied());
        let transposed = transpositions.into_iter().flat_map(|hash| self.names.exact(index, hash).take(8));
        let transposed: Vec<Hit> = transposed.map(|name| to_hit(&name)).collect();
        hits.extend(transposed.iter().copied().filter(&mut is_new));

        let (mut vector_hits, mut similarities, lexical_count) =
            (Vec::new(), Vec::<(Similarity, bool)>::new(), hits.len());
        let stem = (stage == Stage::Search && query.exact.is_empty()).then(|| text::strip_affix(normalized)).flatten();
        let forms = [(normalized, false)].into_iter().chain(stem.iter().map(|stem| (stem, true)));
        for (form, is_stem) in forms.filter(|_| sources.has(Source::Names)) {
            let Some(vector) = self.names.query(form) else { continue };
            let mut compared = hits.clone();
            let mut found = self.names.similarities(index, &vector, &compared, depth.name_count);
            if !is_spelled_correctly {
                let known_cosine = found.iter().map(|each| each.nearest.1).fold(0.0, f32::max);
                // Where the lattice knows the words, it finds most candidates and fills the rest of a long list.
                let is_translated =
                    stage == Stage::Exhaustive && (query.is_native || lattice.translated_share() >= 0.5);
                depth.effort.budgets[1] /= if is_translated { 3 } else { 1 };
                let count = top.saturating_sub(lattice_hits.len() / if is_translated { 2 } else { 4 });
                let count = count.max(top.min(MIN_VECTOR_HITS)).max(depth.hit_counts[1]);
                vector_hits = self.names.nearest(index, &vector, (depth.effort, known_cosine), kinds, count);
                let mut nearest = vector_hits[..vector_hits.len().min(depth.hit_counts[1])].to_vec();
                self.names.resolve_rows(index, &mut nearest);
                found.extend(self.names.similarities(index, &vector, &nearest, 0));
                compared.extend(nearest);
            }
            for (hit, similarity) in compared.into_iter().zip(found) {
                let position = hits.iter().position(|known| known.entity == hit.entity).unwrap_or(hits.len());
                hits.extend((position == hits.len()).then_some(hit));
                match similarities.get_mut(position) {
                    None => similarities.push((similarity, is_stem)),
                    Some(known) if known.0.nearest.1 < similarity.nearest.1 => *known = (similarity, is_stem),
                    Some(_) => {}
                }
            }
        }
        let titles = hits[lexical_count..].iter().map(|hit| index.record(hit.entity).title);
        index.prefetch_tokens(hits.iter().map(|hit| hit.name).chain(titles));
        let complete = |(position, hit): (usize, &Hit)| {
            let found_by_lattice = lattice_hits.iter().take(depth.hit_counts[0]).find(|each| each.entity == hit.entity);
            let alternative = found_by_lattice.map_or_else(|| index.record(hit.entity).title, |found| found.name);
            let names = [hit.name].into_iter().chain((alternative != hit.name).then_some(alternative));
            let coverages = names.filter_map(|name| Some((name, lattice.cover(index, name)?)));
            let (name, coverage) = coverages.max_by(|a, b| a.1.score.total_cmp(&b.1.score)).unzip();
            let transposed = transposed.iter().find(|each| each.entity == hit.entity).map(|each| each.name);
            let (similarity, is_by_stem) = similarities.get(position).copied().unzip();
            Match {
                entity: hit.entity,
                name: transposed.or(name).unwrap_or(hit.name),
                coverage,
                similarity,
                is_transposed: transposed.is_some(),
                is_by_stem: is_by_stem == Some(true),
            }
        };
        let matches = hits.iter().enumerate().map(complete).collect();
        if !query.is_native {
            (query.translation, query.meanings) = (lattice.best_translation(), lattice.meanings());
        }
        Ok(Pool { matches, lattice: Some(lattice), hits: [lattice_hits, vector_hits] })
    }
}

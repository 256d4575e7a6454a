//! Ranking a mention by its name: exact names first, and the other sources only if those leave NIL likely.

use std::hash::BuildHasher;
use std::sync::Arc;

use quick_cache::sync::Cache;

use super::features::context::MeaningCache;
use super::features::name::AnalyzedMention;
use super::features::values::ValueCache;
use super::features::{Feature, record, relative};
use super::ranking::{CompactRanking, Ranking, Scored};
use super::request::{Evidence, LinkOptions, Span};
use super::{Decisions, LinkModel, WantedType};
use crate::Result;
use crate::candidates::{Pool, Query, Retriever, Stage};
use crate::kb::Kind;
use crate::text::{self, Language};

/// The numbers of candidates that the ranker scores: always, if they are within `MAX_LAG` of the preselector's best, and if
/// they have the exact name.
const RANKED_COUNTS: [usize; 3] = [3, 10, 32];
const RETRIEVED_COUNTS: [usize; 3] = [10, 16, 32];
/// A lone name gets at least so many, for a reviewer to choose from.
const MIN_REVIEWED: usize = 5;
/// The preselector reads no text, so it cannot judge a row that blocking has found.
const MAX_BLOCKED_RANK: usize = 64;
const MAX_LAG: f32 = 6.0;
const MIN_NAME_PROBABILITY: f32 = 1e-3;
const CACHED_WORDS: usize = 131_072;
const CACHED_CANDIDATES: u64 = 300_000;
/// A cached mention takes as much memory as this many candidates.
const MENTION_WEIGHT: u64 = 8;
/// A knowledge base with more entities has one for almost any abbreviation.
const MAX_TABLE_ENTITIES: usize = 100_000;

#[derive(Clone)]
struct CandidateCount;

impl<Key> quick_cache::Weighter<Key, Arc<CompactRanking>> for CandidateCount {
    fn weight(&self, _: &Key, ranking: &Arc<CompactRanking>) -> u64 {
        ranking.candidates.len() as u64 + MENTION_WEIGHT
    }
}

pub struct Caches {
    pub(super) meanings: MeaningCache,
    values: ValueCache,
    /// By the mention's text, and a hash of all else that [`Linker::rank_name`] depends on.
    rankings: Cache<(String, u64), Arc<CompactRanking>, CandidateCount>,
}

impl Default for Caches {
    fn default() -> Self {
        let rankings = Cache::with_weighter(CACHED_CANDIDATES as usize / 16, CACHED_CANDIDATES, CandidateCount);
        Self { meanings: MeaningCache::new(CACHED_WORDS), values: ValueCache::default(), rankings }
    }
}

/// What ranking by name knows of the text around a mention.
#[derive(Clone, Copy, Default, Hash)]
pub struct Surroundings {
    pub has_text: bool,
    pub language: Option<Language>,
    pub has_capitals: bool,
    /// Whether the span is probably no name, so that the cascade stops at any exact names.
    pub is_unlikely: bool,
}

#[derive(Clone, Copy)]
pub struct Linker<'a, 'o> {
    pub retriever: &'a Retriever,
    pub model: &'a LinkModel,
    /// Valid for one `model`.
    pub caches: &'a Caches,
    pub decisions: &'a Decisions,
    pub options: &'o LinkOptions,
}

impl Linker<'_, '_> {
    pub(super) fn uses(&self, evidence: Evidence) -> bool {
        !self.options.ignored.contains(&evidence)
    }

    /// A span's ranking by its name, its type and its row's values. The mention must have passed [`Retriever::check`].
    pub(super) fn rank_name(&self, span: &Span, surroundings: Surroundings) -> Result<Ranking> {
        // Texts repeat their names. The rows of a table seldom do, and would only churn the cache.
        if !surroundings.has_text || span.mention.similar_words.is_some() {
            return self.run_cascade(span, surroundings);
        }
        let (options, values) = (&self.options.retrieval, span.row.map(|row| (&row.values, &row.others)));
        let inputs = (span.mention.language, span.entity_type, span.place.is_some(), values, surroundings);
        let hash = rustc_hash::FxBuildHasher.hash_one((
            inputs,
            options.sources(),
            Kind::ALL.map(|kind| options.kinds.contains(&kind)),
            self.uses(Evidence::Type),
        ));
        let key = (span.mention.text.to_owned(), hash);
        if let Some(cached) = self.caches.rankings.get(&key) {
            return Ok(cached.to_dense());
        }
        let mut ranking = self.run_cascade(span, surroundings)?;
        // Context and coherence seldom lift a candidate from below this beam.
        let in_beam = ranking.candidates.iter().take_while(|each| each.probability >= MIN_NAME_PROBABILITY).count();
        ranking.candidates.truncate(in_beam.max(RANKED_COUNTS[0]));
        self.caches.rankings.insert(key, Arc::new(ranking.to_compact()));
        Ok(ranking)
    }

    pub fn analyze(&self, span: &Span, surroundings: Surroundings) -> Query {
        let blocked = record::find_blocked(&self.retriever.index, span.mention.text, span.row);
        Query { blocked, ..self.retriever.analyze(&span.mention, surroundings.language) }
    }

    fn run_cascade(&self, span: &Span, surroundings: Surroundings) -> Result<Ranking> {
        let query = self.analyze(span, surroundings);
        if query.exact.is_empty() {
            return self.rank_stage(span, query, surroundings, span.search_stage());
        }
        let ranking = self.rank_stage(span, query, surroundings, Stage::Exact)?;
        if surroundings.is_unlikely || ranking.nil_probability() < self.model.stop_threshold {
            return Ok(ranking);
        }
        self.rank_stage(span, Arc::unwrap_or_clone(ranking.mention).query, surroundings, span.search_stage())
    }

    pub fn rank_stage(&self, span: &Span, query: Query, surroundings: Surroundings, stage: Stage) -> Result<Ranking> {
        let (index, written) = (&self.retriever.index, span.mention.text.trim());
        let mut ranking = self.preselect(span, query, surroundings, stage)?.0;
        // A placeholder names nothing, unless a user's own table, or a title of several signs, has just that text.
        if text::is_placeholder(&ranking.mention.query.name.normalized)
            && (span.place.is_none() || !written.contains(char::is_alphabetic))
        {
            let is_title = written.len() > 2 && written.bytes().all(|byte| byte == b'!');
            let may_be_name = is_title || index.summary.entities() <= MAX_TABLE_ENTITIES;
            ranking.candidates.retain(|scored| may_be_name && index.text_of(scored.name) == written);
        }
        self.refine(span, &mut ranking, stage);
        // A decision for an entity that has since been deleted no longer counts.
        let decision = self.decisions.find(written, span.row.map_or(&[], |row| &row.values));
        ranking.decision = decision
            .and_then(|each| each.uri.as_ref().map_or(Some(None), |uri| Some(Some(index.entities.resolve(uri)?.id()))));
        if let Some(entity) = ranking.decision.flatten().filter(|&entity| ranking.position(entity).is_none()) {
            ranking.candidates.push(ranking.mention.describe_suggestion(index, entity, index.record(entity).title));
        }
        ranking.score(&self.model.ranker);
        Ok(ranking)
    }

    /// Generates the candidates of a `stage`, and orders them by the preselector, whose features need no text.
    pub fn preselect(
        &self,
        span: &Span,
        mut query: Query,
        surroundings: Surroundings,
        stage: Stage,
    ) -> Result<(Ranking, Pool)> {
        let index = &self.retriever.index;
        let pool = self.retriever.generate(&span.mention, &mut query, stage, &self.options.retrieval)?;
        let mention = Arc::new(AnalyzedMention::new(index, span.mention.text, query, surroundings, &pool));
        let properties = span.row.iter().flat_map(|row| &row.values).map(|value| value.0.clone()).collect();
        let mut ranking =
            Ranking { candidates: mention.describe_pool(index, &pool), mention, properties, decision: None };
        self.add_record_features(span, &mut ranking);
        for scored in &mut ranking.candidates {
            scored.preselection = Some(self.model.preselector.score(&scored.features));
        }
        ranking.candidates.sort_by_cached_key(|scored| scored.preselection.map(|score| (-score * 1e4) as i64));
        Ok((ranking, pool))
    }

    /// Keeps the preselector's best candidates and computes their remaining name features. Returns the others.
    pub fn refine(&self, span: &Span, ranking: &mut Ranking, stage: Stage) -> Vec<u32> {
        let (index, mut rest) = (&self.retriever.index, Vec::new());
        let mut counts = if stage == Stage::Exhaustive { RETRIEVED_COUNTS } else { RANKED_COUNTS };
        counts[0] = if stage == Stage::Search { MIN_REVIEWED } else { counts[0] };
        let (floor, mut rank) = (ranking.candidates.first().and_then(|best| Some(best.preselection? - MAX_LAG)), 0);
        ranking.candidates.retain(|scored| {
            let is_close = scored.preselection >= floor;
            let tier = usize::from(is_close) * (1 + usize::from(scored.features[Feature::ExactName] > 0.0));
            rank += 1;
            let is_kept = rank <= counts[tier] || (rank <= MAX_BLOCKED_RANK && scored.features[Feature::Blocked] > 0.0);
            rest.extend((!is_kept).then_some(scored.entity));
            is_kept
        });
        if index.summary.is_table() {
            // Rows that repeat one another are one answer, which has the id of the first.
            let key_of = |scored: &Scored| (index.fingerprint(index.entities.get(scored.entity)), scored.entity);
            let mut keys: Vec<_> =
                ranking.candidates.iter().filter(|_| stage != Stage::Exhaustive).map(key_of).collect();
            keys.sort_unstable();
            ranking
                .candidates
                .retain(|scored| !keys.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[1].1 == scored.entity));
            record::add_features(index, span.mention.text, span.row, &mut ranking.candidates);
        }
        ranking.mention.add_text_features(index, &mut ranking.candidates);
        if ranking.mention.is(Feature::HomeAliases) {
            record::add_alias_features(self.retriever, &ranking.mention.query.name, &mut ranking.candidates);
        }
        relative::add_features(&mut ranking.candidates);
        rest
    }

    /// Sets the features of the span's type and of its row's values.
    pub(super) fn add_record_features(&self, span: &Span, ranking: &mut Ranking) {
        if let Some(expected) = span.entity_type.filter(|_| self.uses(Evidence::Type)).and_then(WantedType::new) {
            expected.add_features(&self.retriever.index, &mut ranking.candidates);
        }
        span.row.inspect(|row| self.caches.values.add_features(&row.values, self.retriever, &mut ranking.candidates));
    }
}

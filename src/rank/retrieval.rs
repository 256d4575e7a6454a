//! Retrieval: the ranker without context, followed by the remaining hits of each source.

use rustc_hash::FxHashSet;

use super::cascade::{Linker, Surroundings};
use super::explain::attribute;
use super::features::Feature;
use super::request::Span;
use crate::Result;
use crate::candidates::{Candidate, ExplainedCandidate, Explanation, Mention, Method, Retrieval, Source, Stage, paper};
use crate::home::rounded;
use crate::index::{Hit, to_points};

const EXPLAINED_CANDIDATES: usize = 10;

impl<'a> Linker<'a, '_> {
    /// The mention must have passed [`Retriever::check`](crate::candidates::Retriever::check).
    pub fn retrieve(&self, mention: &Mention) -> Result<Retrieval<'a>> {
        let (index, options) = (&self.retriever.index, &self.options.retrieval);
        if options.method == Method::Paper {
            options.check_time()?;
            return paper::retrieve(index, self.retriever.packs_for(mention.language), mention, options);
        }
        let span = Span { mention: *mention, ..Span::default() };
        let query = self.analyze(&span, Surroundings::default());
        let (mut ranking, pool) = self.preselect(&span, query, Surroundings::default(), Stage::Exhaustive)?;
        let preselected = self.refine(&span, &mut ranking, Stage::Exhaustive);
        ranking.score(&self.model.ranker);
        let ([lattice_hits, vector_hits], is_ranked) = (&pool.hits, options.sources().has(Source::Reranking));
        let ranked = ranking.candidates.iter().map(|each| Hit {
            entity: each.entity,
            name: each.name,
            score: to_points(each.score),
        });
        let mut hits: Vec<Hit> = if is_ranked { ranked.collect() } else { lattice_hits.clone() };
        hits.sort_unstable_by_key(Hit::order);
        index.settle_ties(&mut hits);
        // Without a pack, the lattice has only spellings to go by, and so gets fewer turns.
        let is_translated =
            [Feature::TranslatedShare, Feature::Native].iter().any(|&each| ranking.mention.features[each] > 0.0);
        let (period, count) = (if is_translated { 2 } else { 6 }, if is_ranked { options.top } else { 0 });
        let mut listed = FxHashSet::with_capacity_and_hasher(
            count.min(2 * lattice_hits.len() + vector_hits.len()),
            Default::default(),
        );
        listed.extend(hits.iter().map(|hit| hit.entity));
        let [mut lattice, mut vectors] = [lattice_hits, vector_hits].map(|hits| hits.iter().map(|hit| hit.entity));
        let mut preselected = preselected.into_iter();
        while let Some(&last) = hits.last().filter(|_| hits.len() < count) {
            let (first, second) = if hits.len().is_multiple_of(period) {
                (&mut lattice, &mut vectors)
            } else {
                (&mut vectors, &mut lattice)
            };
            let Some(entity) = preselected.by_ref().chain(first).chain(second).find(|&entity| listed.insert(entity))
            else {
                break;
            };
            hits.push(Hit { entity, name: u32::MAX, score: last.score - 1 });
        }
        hits.truncate(options.top);
        let explain = |hit: &Hit| {
            let hit =
                Hit { name: if hit.name == u32::MAX { index.record(hit.entity).title } else { hit.name }, ..*hit };
            let mut explained = ExplainedCandidate::new(index, pool.lattice.as_ref(), &hit);
            if is_ranked {
                let scored = ranking.candidates.iter().find(|scored| scored.entity == hit.entity);
                explained.parts = scored
                    .map_or_else(|| [("rank".to_owned(), explained.score)].into(), |each| attribute(self.model, each));
                let nearest = scored.and_then(|scored| scored.nearest);
                explained.nearest_name =
                    nearest.map(|(name, cosine)| (index.text_of(name).into_owned(), rounded(cosine.min(1.0))));
            }
            explained
        };
        let explained = || hits.iter().take(EXPLAINED_CANDIDATES).map(explain).collect();
        let to_candidate = |hit: &Hit| Candidate { entity: index.entities.get(hit.entity), score: hit.units() };
        Ok(Retrieval {
            candidates: hits.iter().map(to_candidate).collect(),
            plausible: pool
                .lattice
                .as_ref()
                .map(|lattice| lattice.plausible(paper::PLAUSIBLE_MENTIONS))
                .unwrap_or_default(),
            explanation: options
                .explain
                .then(|| Explanation::new(mention.language, pool.lattice.as_ref(), explained())),
            is_labelled: options.labels,
        })
    }
}

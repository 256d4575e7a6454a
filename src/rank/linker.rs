//! Linking a document: its mentions are ranked passage by passage, first by name and then together.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::LinkExplanation;
use super::cascade::{Linker, Surroundings};
use super::features::context::{Bag, COSINE_SCALE, Context, Reader};
use super::features::short_forms::{LongForms, find_definitions};
use super::features::{Feature, coherence, relative};
use super::passages::passages;
use super::ranking::{Ranking, Scored};
use super::request::{Alternative, Document, Evidence, Link, MAX_ALTERNATIVES, Ranker, Span, Status};
use crate::Result;
use crate::candidates::Candidate;
use crate::text;

/// So much of the start of a document tells what it is about.
const TOPIC_BYTES: usize = 3000;
/// The context suggests candidates only if a mention's name leaves NIL this probability.
const MIN_SUGGESTING_NIL_PROBABILITY: f32 = 0.05;

/// The names of so many passages are ranked before any context is read.
const WINDOW_PASSAGES: usize = 6;

/// What mention detection knows of each span, by its index.
pub trait Detections {
    /// Whether it is likely enough to be a name that a search beyond its exact names pays.
    fn is_likely(&self, index: usize) -> bool;
    /// Sets the features of mention detection for some of its candidates.
    fn describe(&self, index: usize, candidates: &mut [Scored]);
}

/// What the passages of a document share.
struct DocumentState<'d> {
    reader: Reader<'d>,
    topic: Option<Bag>,
    long_forms: LongForms,
}

#[derive(Default)]
struct Passage<'d> {
    text: &'d str,
    /// The index of each span in the document, and that of its ranking.
    members: Vec<(usize, usize)>,
    /// For each ranking, the index of its first span, and the probability of NIL by the name alone.
    distinct: Vec<(usize, f32)>,
    rankings: Vec<Ranking>,
}

impl Document<'_> {
    /// `passage` is the part of its text around a mention.
    pub(crate) fn surroundings(&self, passage: &str) -> Surroundings {
        let has_text = !self.text.trim().is_empty();
        let language = has_text.then(|| self.language.or_else(|| text::language_of(self.text))).flatten();
        Surroundings { has_text, language, has_capitals: passage.contains(char::is_uppercase), is_unlikely: false }
    }
}

impl<'a> Linker<'a, '_> {
    /// What `finish` makes of each span's index and ranking.
    pub fn rank<T: Default>(&self, document: &Document, finish: impl FnMut(usize, &Ranking) -> T) -> Result<Vec<T>> {
        self.rank_detected(document, None, finish)
    }

    /// The same for spans that may be no mentions.
    pub fn rank_detected<T: Default>(
        &self,
        document: &Document,
        detections: Option<&dyn Detections>,
        mut finish: impl FnMut(usize, &Ranking) -> T,
    ) -> Result<Vec<T>> {
        let mut results: Vec<T> = document.spans.iter().map(|_| T::default()).collect();
        let (surroundings, retriever, meanings) = (document.surroundings(""), self.retriever, &self.caches.meanings);
        let (reader, uses_context) =
            (Reader { retriever, meanings, language: surroundings.language }, self.uses(Evidence::Context));
        let start = &document.text[..document.text.floor_char_boundary(TOPIC_BYTES)];
        let topic = (uses_context && surroundings.has_text).then(|| reader.read([start]));
        let mut state = DocumentState { reader, topic, long_forms: LongForms::default() };
        for window in passages(document).chunks(WINDOW_PASSAGES) {
            let window = window
                .iter()
                .map(|(members, bytes)| self.rank_names(document, members, bytes, surroundings, detections));
            let window: Vec<Passage> = window.collect::<Result<_>>()?;
            // A headline has the short form before the long one.
            window
                .iter()
                .filter(|each| self.is_joint(document, each))
                .for_each(|each| state.long_forms.remember(&each.rankings));
            for mut passage in window {
                self.options.retrieval.check_time()?;
                self.rank_together(&mut state, document, &mut passage, detections);
                for &(member, position) in &passage.members {
                    results[member] = finish(member, &passage.rankings[position]);
                }
            }
        }
        Ok(results)
    }

    /// Ranks the spans of a passage, whose indices are `members`, each by its name alone.
    fn rank_names<'d>(
        &self,
        document: &'d Document,
        members: &[usize],
        bytes: &Range<usize>,
        surroundings: Surroundings,
        detections: Option<&dyn Detections>,
    ) -> Result<Passage<'d>> {
        self.options.retrieval.check_time()?;
        let (mut passage, mut positions) =
            (Passage { text: &document.text[bytes.clone()], ..Passage::default() }, FxHashMap::default());
        let has_capitals = passage.text.contains(char::is_uppercase);
        for &member in members {
            // A name means one thing throughout a passage.
            let span @ Span { mention, entity_type, row, .. } = &document.spans[member];
            let position = *positions
                .entry((mention.text, *entity_type, row.map(std::ptr::from_ref)))
                .or_insert(passage.rankings.len());
            passage.members.push((member, position));
            if position == passage.rankings.len() {
                let is_unlikely = detections.is_some_and(|detections| !detections.is_likely(member));
                let mut ranking = self.rank_name(span, Surroundings { has_capitals, is_unlikely, ..surroundings })?;
                passage.distinct.push((member, ranking.nil_probability()));
                detections.inspect(|detections| {
                    detections.describe(member, &mut ranking.candidates);
                    ranking.score(&self.model.ranker);
                });
                passage.rankings.push(ranking);
            }
        }
        Ok(passage)
    }

    fn is_joint(&self, document: &Document, passage: &Passage) -> bool {
        self.uses(Evidence::Coherence)
            && self.options.ranker == Ranker::Learned
            && (passage.rankings.len() > 1 || !document.text.is_empty())
    }

    pub fn link(&self, ranking: &Ranking) -> Link<'a> {
        let (index, status) = (&self.retriever.index, ranking.status(self.options.min_confidence));
        let model = (self.options.ranker == Ranker::Learned).then_some(self.model);
        let to_candidate =
            |each: &Scored| Candidate { entity: index.entities.get(each.entity), score: each.probability.into() };
        let entity = ranking.best().filter(|_| status == Status::Linked).map(|id| index.entities.get(id));
        let values = |name: &String| (name.clone(), entity.map(|entity| entity.property(name)).unwrap_or_default());
        let [agrees, conflicts] = ranking.compared_properties(ranking.candidates.first());
        let to_alternative = |scored: &Scored| {
            let [agrees, conflicts] = ranking.compared_properties(Some(scored));
            Alternative { entity: index.entities.get(scored.entity), confidence: scored.probability, agrees, conflicts }
        };
        let alternative_count = if self.options.is_reviewed { MAX_ALTERNATIVES } else { 0 };
        Link {
            alternatives: ranking.candidates.iter().take(alternative_count).map(to_alternative).collect(),
            entity,
            agrees,
            conflicts,
            properties: self.options.added.iter().map(values).collect(),
            confidence: ranking.confidence(),
            status,
            candidates: ranking.candidates.iter().take(self.options.candidates).map(to_candidate).collect(),
            explanation: self.options.retrieval.explain.then(|| LinkExplanation::new(ranking, model, index)),
        }
    }

    fn rank_together(
        &self,
        state: &mut DocumentState,
        document: &Document,
        passage: &mut Passage,
        detections: Option<&dyn Detections>,
    ) {
        let (index, DocumentState { reader, topic, long_forms }) = (&self.retriever.index, state);
        let (is_joint, Passage { text, members, distinct, rankings }) = (self.is_joint(document, passage), passage);
        let spans: Vec<&Span> = distinct.iter().map(|&(member, _)| &document.spans[member]).collect();
        let voters = if is_joint { &rankings[..] } else { &[] };
        let context = topic.as_ref().map(|topic| Context::new(reader, text, &spans, topic, voters));
        let places =
            members.iter().filter_map(|&(member, position)| Some((position, document.spans[member].place.clone()?)));
        for (short, long) in find_definitions(document.text, places).into_iter().take_while(|_| is_joint) {
            // Only among a table's detected entries does a phrase that is no mention denote something else.
            if long.is_some() || (detections.is_some() && index.summary.is_table()) {
                long_forms.define(&voters[short], long.map(|long| &voters[long]));
            }
        }
        for ((&(member, name_nil_probability), span), ranking) in distinct.iter().zip(&spans).zip(rankings.iter_mut()) {
            let (count, row) = (ranking.candidates.len(), span.row.filter(|_| self.uses(Evidence::Context)));
            let is_short_form = long_forms.add_features(ranking, index);
            if let Some(context) = context.as_ref().filter(|_| !ranking.candidates.is_empty()) {
                if name_nil_probability >= MIN_SUGGESTING_NIL_PROBABILITY
                    && ranking.candidates[0].features[Feature::NameOdds] >= 0.0
                {
                    context.suggest(index, ranking);
                }
                context.add_features(reader, document.text, span, ranking);
                long_forms.add_earlier_links(ranking);
            }
            if ranking.candidates.len() > count {
                detections.inspect(|detections| detections.describe(member, &mut ranking.candidates[count..]));
                self.add_record_features(span, ranking);
                relative::add_features(&mut ranking.candidates);
            }
            if row.is_some_and(|row| row.add_features(span.mention.text, reader, ranking))
                || is_short_form
                || context.is_some()
            {
                ranking.score(&self.model.ranker);
            }
        }
        if is_joint && spans.len() > 1 {
            coherence::add_features(index, rankings);
            rankings.iter_mut().for_each(|ranking| ranking.score(&self.model.ranker));
        }
        long_forms.remember_links(if is_joint { rankings } else { &[] });
        rankings
            .iter_mut()
            .filter(|_| self.options.ranker == Ranker::Baseline)
            .for_each(|each| self.score_by_baseline(each));
    }

    fn score_by_baseline(&self, ranking: &mut Ranking) {
        use Feature::*;
        // The best-known entity gets 0.1.
        let scale = 0.5 / (self.retriever.index.summary.entities() as f32).ln().max(1.0);
        ranking.score_by(|Scored { features, .. }| {
            let (name, text) =
                ((features[EditSimilarity] + features[Dice]) / 4.0, features[ContextAbstract].exp_m1() / COSINE_SCALE);
            0.7 * name + 0.3 * text + scale * features[Popularity]
        });
        let undecided = ranking.candidates.iter_mut().filter(|_| ranking.decision.is_none());
        undecided.for_each(|scored| scored.probability = scored.score.clamp(0.0, 1.0));
    }
}

//! A mention's candidates while they are ranked.

use std::sync::Arc;

use super::features::name::AnalyzedMention;
use super::features::{FIRST_DOCUMENT_FEATURE, Feature, Features};
use super::request::Status;
use crate::math::network::{Network, SparseInput, list_nonzero};
use crate::math::{flag, softmax};
use crate::text::Level;

/// A link must lead the runner-up by this share of the minimum confidence, since a near tie is a guess.
const MIN_LEAD_SHARE: f32 = 0.3;

/// `F` holds the features, which a [`CompactRanking`] stores sparsely.
#[derive(Clone)]
pub struct Scored<F = Features> {
    pub entity: u32,
    /// The number of its name that matches best.
    pub name: u32,
    /// Its name whose vector is nearest to the mention's, and the cosine.
    pub nearest: Option<(u32, f32)>,
    pub features: F,
    /// The comparison level of each of the row's values.
    pub(super) levels: smallvec::SmallVec<Option<Level>, 12>,
    /// A bit for each token of the mention that `name` matches.
    pub(super) matched_tokens: u32,
    /// The preselector's score, or `None` if the document suggested it.
    pub preselection: Option<f32>,
    /// The ranker's sums over the name features, until one of those changes.
    pub(super) name_sums: Option<Box<[f32]>>,
    pub score: f32,
    /// Among the mention's candidates and NIL.
    pub probability: f32,
}

#[derive(Clone)]
pub struct Ranking<F = Features> {
    pub mention: Arc<AnalyzedMention>,
    /// Best first.
    pub candidates: Vec<Scored<F>>,
    /// The properties that the row's values were compared with.
    pub(super) properties: Vec<String>,
    /// The user's own answer, which may be NIL.
    pub(super) decision: Option<Option<u32>>,
}

/// A ranking with only its nonzero features, for the cache.
pub(super) type CompactRanking = Ranking<Box<SparseInput>>;

impl<F> Ranking<F> {
    fn map_features<G>(&self, convert: impl Fn(&F) -> G) -> Ranking<G> {
        let convert_candidate = |scored: &Scored<F>| {
            let &Scored { entity, name, nearest, matched_tokens, preselection, score, probability, .. } = scored;
            let (features, levels, name_sums) = (convert(&scored.features), scored.levels.clone(), None);
            Scored {
                entity,
                name,
                nearest,
                features,
                levels,
                matched_tokens,
                preselection,
                name_sums,
                score,
                probability,
            }
        };
        Ranking {
            mention: Arc::clone(&self.mention),
            candidates: self.candidates.iter().map(convert_candidate).collect(),
            properties: self.properties.clone(),
            decision: self.decision,
        }
    }
}

impl CompactRanking {
    pub(super) fn to_dense(&self) -> Ranking {
        self.map_features(|entries| {
            let mut features = Features::default();
            entries.iter().for_each(|&(index, value)| features.as_mut_slice()[usize::from(index)] = value);
            features
        })
    }
}

impl Ranking {
    pub(super) fn to_compact(&self) -> CompactRanking {
        self.map_features(|features| list_nonzero(features.as_slice(), 0, |entries| entries.into()))
    }

    pub fn best(&self) -> Option<u32> {
        self.candidates.first().map(|best| best.entity)
    }

    /// The probability that the best candidate is right.
    pub fn confidence(&self) -> f32 {
        self.candidates.first().map_or(0.0, |best| best.probability)
    }

    /// The probability that no candidate is.
    pub fn nil_probability(&self) -> f32 {
        (1.0 - self.candidates.iter().map(|scored| scored.probability).sum::<f32>()).max(0.0)
    }

    pub fn status(&self, min_confidence: f32) -> Status {
        let others = || self.candidates.iter().skip(1).map(|scored| scored.probability).sum::<f32>();
        let lead = (self.confidence() - self.candidates.get(1).map_or(0.0, |second| second.probability)).max(0.0);
        let is_namesake = |scored: &&Scored| {
            scored.features[Feature::SameName] > 0.0 && !scored.levels.contains(&Some(Level::Different))
        };
        match self.candidates.first() {
            _ if self.decision == Some(None) => Status::None,
            Some(best) if best.probability >= min_confidence && lead >= MIN_LEAD_SHARE * min_confidence => {
                Status::Linked
            }
            Some(_) if others() > self.nil_probability() || self.candidates.iter().filter(is_namesake).count() > 1 => {
                Status::Ambiguous
            }
            _ => Status::None,
        }
    }

    /// The properties that agree with the row for a candidate, and those that conflict. A close value does neither.
    pub(super) fn compared_properties(&self, scored: Option<&Scored>) -> [Vec<String>; 2] {
        let levels = || self.properties.iter().zip(scored.into_iter().flat_map(|scored| &scored.levels));
        [Level::Equal, Level::Different]
            .map(|level| levels().filter(|each| *each.1 == Some(level)).map(|each| each.0.clone()).collect())
    }

    pub(super) fn position(&self, entity: u32) -> Option<usize> {
        self.candidates.iter().position(|scored| scored.entity == entity)
    }

    /// The candidates in the order of the preselector.
    pub fn preselected(&self) -> Vec<u32> {
        let mut all: Vec<_> =
            self.candidates.iter().filter_map(|each| Some((each.preselection?, each.entity))).collect();
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().map(|(_, entity)| entity).collect()
    }

    pub(super) fn score(&mut self, network: &Network<Feature>) {
        let is_reused = self.mention.is(Feature::InText);
        self.score_by(|Scored { features, name_sums, .. }| {
            let compute_sums = || network.partial_sums(features, FIRST_DOCUMENT_FEATURE);
            match is_reused {
                true => {
                    network.score_from(name_sums.get_or_insert_with(compute_sums), features, FIRST_DOCUMENT_FEATURE)
                }
                false => network.score(features),
            }
        });
    }

    /// Sets the scores and probabilities, and sorts. NIL has the score 0.
    pub(super) fn score_by(&mut self, score: impl Fn(&mut Scored) -> f32) {
        let scores: smallvec::SmallVec<f32, 32> = self.candidates.iter_mut().map(score).collect();
        let probabilities = softmax(scores.iter().map(|&score| score.into()).chain([0.0]));
        for ((scored, &score), probability) in self.candidates.iter_mut().zip(&scores).zip(probabilities) {
            let decided = self.decision.map(|decision| flag(decision == Some(scored.entity)));
            (scored.score, scored.probability) = (score, decided.unwrap_or(probability as f32));
        }
        // Candidates are large, and a cached key sorts their indices instead.
        let decided = self.decision.flatten();
        let get_key = |each: &Scored| (decided != Some(each.entity), (-each.score * 1e4) as i64);
        if !self.candidates.is_sorted_by_key(get_key) {
            self.candidates.sort_by_cached_key(get_key);
        }
    }
}

//! A span that may be a mention, and what the ranker is told of it.

use std::ops::Range;

use super::features::{Feature, Features};
use super::kinds::EntityKinds;
use crate::annotate::ner::UNTYPED;
use crate::candidates::Retriever;
use crate::math::flag;
use crate::rank::{self, Scored};
use crate::text::Language;

/// A less likely candidate is not worth a look at its labels.
const MIN_DESCRIBED_PROBABILITY: f32 = 0.01;

pub struct Spot {
    pub bytes: Range<usize>,
    /// As it is looked up.
    pub words: String,
    pub language: Option<Language>,
    pub features: Features,
    /// That it is a name, and the highest such probability of a span that overlaps it.
    pub probability: f32,
    pub rival_probability: f32,
    /// Whether it is ranked like a mention that the caller gave: a term, a concept, or a name of the user's recogniser.
    pub is_given: bool,
    /// The recogniser's probability of each of its types.
    pub classes: Vec<(String, f32)>,
}

impl Spot {
    pub fn log_odds(&self) -> f32 {
        (self.probability / (1.0 - self.probability)).ln().clamp(-6.0, 6.0)
    }

    pub fn describe(&self, candidates: &mut [Scored], kinds: &EntityKinds, retriever: &Retriever) {
        use rank::Feature::*;
        let own = &self.features;
        let shared = [
            (Detected, 1.0),
            (NameOdds, self.log_odds() / 2.0),
            (TaggerOdds, own[Feature::InName]),
            (OverlapLead, 2.0 * (self.probability - self.rival_probability).min(0.0)),
            (SpanStripped, own[Feature::Affix] + own[Feature::Compound]),
            (SpanInsideName, own[Feature::InsideName]),
            (
                SpanCapitalized,
                own[Feature::FirstCapital] * (1.0 - own[Feature::StartsSentence].max(own[Feature::CapitalNouns])),
            ),
            (SpanCaseless, own[Feature::Caseless]),
            (SpanUntagged, 1.0 - own[Feature::Recogniser]),
            (SpanQuoted, own[Feature::Quoted]),
            (SpanDate, own[Feature::Date]),
            (SpanFrequency, own[Feature::WholeFrequency]),
            (SpanUsualCase, own[Feature::LastUsualCase]),
        ];
        for scored in candidates.iter_mut().filter(|_| !self.is_given) {
            let family = retriever.index.record(scored.entity).family();
            scored.features.extend(shared);
            scored.features.extend(
                [(Person, "PER"), (Place, "LOC"), (Organisation, "ORG")]
                    .map(|(feature, name)| (feature, flag(family == Some(name)))),
            );
            let typed = self.classes.iter().filter(|class| family.is_some() && class.0 != UNTYPED);
            for (class, share) in typed {
                scored.features[if family == Some(class) { TaggedAlike } else { TaggedOtherwise }] += share;
            }
            if scored.probability >= MIN_DESCRIBED_PROBABILITY || scored.preselection.is_none() {
                let kind = kinds.get(scored.entity, retriever);
                scored.features.extend([(LabelUsualCase, kind.usual_case), (Cognates, kind.cognates)]);
            }
        }
    }
}

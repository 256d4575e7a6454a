//! The type of a mention whose entity has none.

use enum_map::{Enum, EnumMap};

use serde::{Deserialize, Serialize};

use super::detection::Spot;
use super::features::Feature as SpanFeature;
use super::type_hints::TypeHints;
use crate::index::{Entity, Index};
use crate::math::network::Effect;
use crate::math::network::{Named, Network};
use crate::math::training::List;
use crate::math::{flag, softmax};
use crate::rank::{Feature as LinkFeature, Ranking, Scored};

/// A name of none of these is MISC.
const TYPES: [(&str, Feature); 3] =
    [("PER", Feature::AsPerson), ("LOC", Feature::AsPlace), ("ORG", Feature::AsOrganisation)];
/// Names that are alike are mostly of one type, so the best candidates have a say even where none is the right one.
const VOTERS: usize = 12;

type Features = EnumMap<Feature, f32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    // The type in question.
    AsPerson,
    AsPlace,
    AsOrganisation,
    // The span's score and its link.
    SpanScore,
    Confidence,
    NilProbability,
    // How the name of its best candidate fits.
    ExtraShare,
    MissedShare,
    NameCosine,
    // That candidate itself.
    EntityPopularity,
    EntityHasType,
    EntityIsConcept,
    EntityHasDescription,
    /// Its description starts with years in brackets, as that of a person does.
    EntityHasDates,
    // What speaks for the type in question, and for another.
    Tagged,
    TaggedShare,
    TaggedOtherwise,
    Votes,
    LikelyVotes,
    OtherVotes,
    /// A class is called like the head of the entity's description, its qualifier, or an end of its label.
    Described,
    DescribedOtherwise,
    /// The share of that type among the home's entities that have the first word of its label, its last, or its head.
    FirstWordVotes,
    LastWordVotes,
    HeadVotes,
    /// The same for all other types together.
    OtherFirstWordVotes,
    OtherLastWordVotes,
    OtherHeadVotes,
    #[serde(untagged)]
    Span(SpanFeature),
}

impl Named for Feature {
    fn effect(self) -> Effect {
        use Feature::*;
        match self {
            Tagged | TaggedShare | Votes | LikelyVotes | Described | FirstWordVotes | LastWordVotes | HeadVotes => {
                Effect::Raises
            }
            TaggedOtherwise | OtherVotes | DescribedOtherwise | OtherFirstWordVotes | OtherLastWordVotes
            | OtherHeadVotes => Effect::Lowers,
            _ => Effect::Free,
        }
    }
}

pub struct TypeQuestion<'a> {
    spot: &'a Spot,
    ranking: &'a Ranking,
    index: &'a Index,
    hints: &'a TypeHints,
    /// Those that are the same for all types.
    features: Features,
}

impl<'a> TypeQuestion<'a> {
    pub fn of(spot: &'a Spot, ranking: &'a Ranking, index: &'a Index, hints: &'a TypeHints) -> Self {
        use Feature::*;
        let mut shared = Features::default();
        shared.extend(spot.features.iter().map(|(feature, &value)| (Span(feature), value)));
        let (best, confidence) = (ranking.best().map(|id| index.entities.get(id)), ranking.confidence());
        let fit = |feature: LinkFeature| ranking.candidates.first().map_or(0.0, |best| best.features[feature]);
        let of_best = |test: &dyn Fn(Entity) -> bool| confidence * flag(best.is_some_and(test));
        let has_dates = |text: &str| {
            let start = text.split(" is ").next().and_then(|start| start.split(" was ").next()).unwrap_or_default();
            start.split_once('(').is_some_and(|(_, rest)| rest.matches(char::is_numeric).count() > 3)
        };
        let is_concept =
            |entity: Entity| entity.label().rsplit(' ').next().is_some_and(|last| last.starts_with(char::is_lowercase));
        shared.extend([
            (SpanScore, spot.log_odds() / 2.0),
            (Confidence, 2.0 * confidence),
            (ExtraShare, 2.0 * fit(LinkFeature::ExtraShare)),
            (MissedShare, 2.0 * fit(LinkFeature::MissedShare)),
            (NameCosine, fit(LinkFeature::Cosine)),
            (NilProbability, 2.0 * ranking.nil_probability()),
            (EntityPopularity, confidence * best.map_or(0.0, |entity| entity.popularity() / 5.0)),
            (EntityHasType, of_best(&|entity| index.record(entity.id()).family().is_some())),
            (EntityIsConcept, of_best(&is_concept)),
            (EntityHasDescription, of_best(&|entity| entity.description().is_some())),
            (EntityHasDates, of_best(&|entity| entity.description().is_some_and(has_dates))),
        ]);
        Self { spot, ranking, index, hints, features: shared }
    }

    /// The features for each of [`TYPES`].
    fn type_features(&self) -> [Features; 3] {
        use Feature::*;
        let Self { spot, ranking, index, hints, features } = *self;
        let (best, confidence) = (ranking.best().map(|id| index.entities.get(id)), ranking.confidence());
        let voter = |scored: &Scored| Some((index.record(scored.entity).family()?, scored.probability));
        let voters: Vec<(&str, f32)> = ranking.candidates.iter().take(VOTERS).filter_map(voter).collect();
        let votes = |is_counted: &dyn Fn(&str) -> bool, power: f32| {
            voters.iter().filter(|voter| is_counted(voter.0)).map(|voter| voter.1.powf(power)).sum::<f32>().ln_1p()
        };
        let tagged = |is_counted: &dyn Fn(&str) -> bool| {
            spot.classes.iter().filter(|class| is_counted(&class.0)).map(|class| class.1).sum::<f32>()
        };
        let described = best.and_then(|entity| hints.described(entity));
        let label =
            best.filter(|_| confidence > 0.3).map_or((&ranking.mention.query.translation).into(), |best| best.label());
        let by_words = hints.by_words(&label, index);
        let mut all = [features; 3];
        for (features, (name, question)) in all.iter_mut().zip(TYPES) {
            let (own, other) = (|class: &str| class == name, |class: &str| class != name);
            features.extend([
                (question, 1.0),
                (Tagged, 2.0 * tagged(&own).sqrt()),
                (TaggedShare, 2.0 * tagged(&own) / tagged(&|_| true).max(1e-6)),
                (TaggedOtherwise, 2.0 * tagged(&other).sqrt()),
                (Votes, votes(&own, 0.1)),
                (LikelyVotes, 2.0 * votes(&own, 0.5)),
                (OtherVotes, votes(&other, 0.25)),
                (Described, 2.0 * confidence.sqrt() * flag(described.is_some_and(own))),
                (DescribedOtherwise, 2.0 * confidence.sqrt() * flag(described.is_some_and(other))),
            ]);
            let names = [
                (FirstWordVotes, OtherFirstWordVotes),
                (LastWordVotes, OtherLastWordVotes),
                (HeadVotes, OtherHeadVotes),
            ];
            for ((for_it, against), shares) in names.into_iter().zip(&by_words) {
                let sum = |is_counted: &dyn Fn(&str) -> bool| {
                    shares.iter().filter(|each| is_counted(each.0)).map(|each| each.1).sum::<f32>()
                };
                features.extend([(for_it, 2.0 * sum(&own)), (against, 2.0 * sum(&other))]);
            }
        }
        all
    }

    /// Its likeliest type, and the probability of that.
    pub fn guess_type(&self, network: &Network<Feature>) -> (&'static str, f32) {
        let scores = self.type_features().map(|features| f64::from(network.score(&features)));
        let shares = softmax(scores.into_iter().chain([0.0])).map(|share| share as f32);
        let types = TYPES.iter().map(|each| each.0).chain(["MISC"]).zip(shares);
        types.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or(("MISC", 1.0))
    }

    pub fn to_example(&self, entity_type: &str) -> List {
        List::new(&self.type_features(), TYPES.iter().position(|each| each.0 == entity_type), 1.0)
    }
}

//! The features that compare a candidate with the mention's other candidates.

use smallvec::SmallVec;

use super::Feature;
use crate::math::flag;
use crate::rank::Scored;

/// A candidate further than this below the preselector's best counts as no further.
const MAX_GAP: f32 = 9.0;

pub fn add_features(candidates: &mut [Scored]) {
    use Feature::*;
    let scores: SmallVec<f32, 32> = candidates.iter().filter_map(|scored| scored.preselection).collect();
    let matched: SmallVec<u32, 32> = candidates.iter().map(|scored| scored.matched_tokens).collect();
    let (best, namesakes) = (
        scores.iter().copied().fold(f32::MIN, f32::max),
        candidates.iter().map(|each| each.features[SameName]).sum::<f32>(),
    );
    for Scored { preselection, features, matched_tokens, name_sums, .. } in candidates.iter_mut() {
        *name_sums = None;
        let score = preselection.unwrap_or(f32::MIN);
        features[Retrieval] = preselection.map_or(-MAX_GAP, |score| (score - best).max(-MAX_GAP)) / 3.0;
        features[RetrievalRank] = ((1 + scores.iter().filter(|&&other| other > score).count()) as f32).ln() / 2.0;
        features[Siblings] =
            (matched.iter().filter(|&&other| other & *matched_tokens == *matched_tokens).count() as f32).ln() / 2.0;
        features[RespeltBesideExact] =
            flag(namesakes > 0.0 && features[SameName] == 0.0 && features[RespeltWords] * features[Native] > 0.0);
        features[Namesakes] = (1.0 + namesakes).ln() / 2.0;
    }
    let mut set_lead = |feature: Feature, value: fn(&Scored) -> f32, floor: f32| {
        let two_best = |[first, second]: [f32; 2], value: f32| [first.max(value), second.max(first.min(value))];
        let [first, second] = candidates.iter().map(value).fold([floor; 2], two_best);
        candidates
            .iter_mut()
            .for_each(|each| each.features[feature] = value(each) - if value(each) >= first { second } else { first });
    };
    set_lead(RetrievalLead, |scored| scored.features[Retrieval], -MAX_GAP / 3.0);
    set_lead(CosineLead, |scored| scored.features[Cosine], 1.5);
    set_lead(SlipLead, |scored| scored.features[OneSlip] + scored.features[SameName], 0.0);
    set_lead(WeightedCosineLead, |scored| scored.features[WeightedCosine], 0.0);
    set_lead(RecordCosineLead, |scored| scored.features[RecordCosine], 0.0);
    set_lead(MatchWeightLead, |scored| scored.features[ValueRarity], 0.0);
    set_lead(CodeLead, |scored| scored.features[CodeFound] + scored.features[LabelCodeFound], 0.0);
    set_lead(DiceLead, |scored| scored.features[Dice], 0.0);
    set_lead(ShareLead, |scored| -scored.features[ExtraShare] - scored.features[MissedShare], -2.0);
    // Only among those that have all words of the mention.
    set_lead(PopularityLead, |scored| scored.features[Popularity] * flag(scored.features[ExtraWords] == 0.0), 0.0);
}

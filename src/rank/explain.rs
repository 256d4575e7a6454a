//! Why a mention got its link.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::LinkModel;
use super::features::Feature;
use super::ranking::{Ranking, Scored};
use crate::candidates::format_parts;
use crate::home::{name_of, rounded};
use crate::index::Index;
use crate::text::Language;

const EXPLAINED_CANDIDATES: usize = 5;
/// Kinds of evidence, each with the values above which a feature is worth naming.
const EVIDENCE: [(&str, &[(Feature, f32)]); 5] = [
    ("popularity", &[(Feature::PopularityLead, 0.15)]),
    ("context", &[(Feature::ContextAbstract, 0.3), (Feature::ContextTitle, 0.3), (Feature::ContextTypes, 0.3)]),
    ("coherence", &[(Feature::DirectLink, 0.2), (Feature::LongForm, 0.2), (Feature::NamesInAbstract, 0.3)]),
    ("type", &[(Feature::TypeAgrees, 0.0), (Feature::ColumnFit, 1.0)]),
    ("row", &[(Feature::ValueRarity, 0.0), (Feature::RowLinked, 0.0)]),
];

/// The best candidate and the runners-up, with each feature's part in their scores. Show it, or serialise it.
#[derive(Clone, Debug, Serialize)]
pub struct LinkExplanation {
    confidence: f64,
    /// These add up to the log-odds of the confidence: the best score, and what the alternatives take off it.
    confidence_parts: IndexMap<&'static str, f64>,
    /// The probability that no candidate is right.
    nil: f64,
    /// Whether a remembered decision has settled it, whatever the scores.
    decided: bool,
    candidates: Vec<Explained>,
}

#[derive(Clone, Debug, Serialize)]
struct Explained {
    uri: String,
    label: String,
    probability: f64,
    /// Its name that matched, and whether that has the mention's very letters.
    name: String,
    name_language: Option<Language>,
    exact: bool,
    /// What speaks for it besides its name.
    evidence: Vec<&'static str>,
    /// The properties that agree with the row's cells, and those that conflict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    agrees: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<String>,
    score: f64,
    /// These add up to the score. The largest come first.
    parts: IndexMap<String, f64>,
    /// The same, summed by feature group.
    groups: IndexMap<&'static str, f64>,
}

impl LinkExplanation {
    /// The baseline has no `model`, and so no parts.
    pub(super) fn new(ranking: &Ranking, model: Option<&LinkModel>, index: &Index) -> Self {
        let explain = |scored: &Scored| {
            let (entity, number) = (index.entities.get(scored.entity), scored.name);
            let [agrees, conflicts] = ranking.compared_properties(Some(scored));
            Explained {
                agrees,
                conflicts,
                uri: entity.uri(),
                label: entity.label().into_owned(),
                probability: rounded(scored.probability),
                name: index.text_of(number).into_owned(),
                name_language: find_name_language(ranking, scored, index),
                exact: scored.features[Feature::ExactName] > 0.0,
                evidence: EVIDENCE
                    .iter()
                    .filter(|each| each.1.iter().any(|&(feature, least)| scored.features[feature] > least))
                    .map(|each| each.0)
                    .collect(),
                score: rounded(scored.score),
                parts: model.map(|model| attribute(model, scored)).unwrap_or_default(),
                groups: model.map(|model| attribute_to_groups(model, scored)).unwrap_or_default(),
            }
        };
        let others = ranking.candidates.iter().skip(1).fold(0.0, |sum, scored| crate::math::log_sum(sum, scored.score));
        let best = model.and(ranking.candidates.first());
        Self {
            confidence: rounded(ranking.confidence()),
            confidence_parts: best
                .iter()
                .flat_map(|best| [("score", rounded(best.score)), ("alternatives", rounded(-others))])
                .collect(),
            decided: ranking.decision.is_some(),
            nil: rounded(ranking.nil_probability()),
            candidates: ranking.candidates.iter().take(EXPLAINED_CANDIDATES).map(explain).collect(),
        }
    }
}

/// Several languages may share a name. Then it is the mention's language, or else the one with the most labels.
fn find_name_language(ranking: &Ranking, scored: &Scored, index: &Index) -> Option<Language> {
    let (query, text) = (&ranking.mention.query, index.text_of(scored.name));
    let same =
        query.exact.iter().filter(|(number, name)| name.entity == scored.entity && index.text_of(*number) == text);
    let names = same.map(|each| each.1).chain(index.name(scored.name));
    let languages = names.filter_map(|name| index.language_of(&name));
    languages.max_by_key(|&language| (Some(language) == query.language, index.summary.label_languages.get(&language)))
}

fn attribute_to_groups(model: &LinkModel, scored: &Scored) -> IndexMap<&'static str, f64> {
    let (parts, base) = model.ranker.attribute(&scored.features);
    let mut sums = IndexMap::from([("base", base)]);
    parts.iter().for_each(|(feature, part)| *sums.entry(feature.get_group()).or_default() += part);
    sums.into_iter().map(|(group, sum)| (group, rounded(sum))).filter(|each| each.1 != 0.0).collect()
}

/// Each feature's part in the score, the largest first.
pub(super) fn attribute(model: &LinkModel, scored: &Scored) -> IndexMap<String, f64> {
    let (parts, base) = model.ranker.attribute(&scored.features);
    let named = parts.iter().map(|(feature, &part)| (name_of(feature), rounded(part)));
    let mut parts: IndexMap<_, _> =
        named.chain([("base".to_owned(), rounded(base))]).filter(|each| each.1 != 0.0).collect();
    parts.sort_by(|_, a, _, b| b.abs().total_cmp(&a.abs()));
    parts
}

impl fmt::Display for LinkExplanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.decided {
            writeln!(f, "  by a decision that `xel remember` stored")?;
        }
        for Explained { uri, probability, score, parts, agrees, conflicts, .. } in &self.candidates {
            writeln!(f, "  {:.0}% {uri}\n    {score:.3} = {}", 100.0 * probability, format_parts(parts))?;
            for (verb, properties) in
                [("agrees", agrees), ("conflicts", conflicts)].into_iter().filter(|each| !each.1.is_empty())
            {
                writeln!(f, "    {verb} in {}", properties.join(", "))?;
            }
        }
        writeln!(f, "  {:.0}% NIL, whose score is 0", 100.0 * self.nil)
    }
}

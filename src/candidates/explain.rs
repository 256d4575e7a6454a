//! Why a mention got its candidates.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::lattice::Lattice;
use crate::home::{name_of, rounded};
use crate::index::{Hit, Index, POINTS_PER_UNIT};
use crate::kb::Origin;
use crate::text::Language;

/// A mention's words with their alternatives, and how its best candidates scored. Show it, or serialise it.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    #[serde(rename = "lang")]
    pub(super) language: Option<Language>,
    pub(super) words: Vec<ExplainedWord>,
    pub(super) candidates: Vec<ExplainedCandidate>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExplainedWord {
    pub word: String,
    pub alternatives: Vec<ExplainedAlternative>,
    pub suppressed: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExplainedAlternative {
    pub text: String,
    pub weight: f64,
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ExplainedCandidate {
    uri: String,
    name: String,
    origin: Origin,
    pub score: f64,
    /// The lattice's matches in that name, such as `wunder → wonders`.
    matches: Vec<String>,
    /// The name that the name model finds nearest to the mention, and its cosine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest_name: Option<(String, f64)>,
    /// These add up to the score.
    pub parts: IndexMap<String, f64>,
}

impl Explanation {
    pub(crate) fn new(
        language: Option<Language>,
        lattice: Option<&Lattice>,
        candidates: Vec<ExplainedCandidate>,
    ) -> Self {
        let slots = lattice.iter().flat_map(|lattice| &lattice.spans).map(|span| &span.slot);
        let words = slots.map(|slot| {
            let alternatives = slot.alternatives.iter().map(|each| ExplainedAlternative {
                text: each.text.clone(),
                weight: rounded(each.share),
                sources: each.sources().map(name_of).collect(),
            });
            ExplainedWord {
                word: slot.word.clone(),
                alternatives: alternatives.collect(),
                suppressed: slot.suppressed.clone(),
            }
        });
        Self { language, words: words.collect(), candidates }
    }
}

impl ExplainedCandidate {
    /// Its parts are those of the lattice's score.
    pub fn new(index: &Index, lattice: Option<&Lattice>, hit: &Hit) -> Self {
        let (name, to_units) = (index.name(hit.name), |points: i32| rounded(points as f32 / POINTS_PER_UNIT));
        let mut parts = IndexMap::from([("base".to_owned(), to_units(name.map_or(0, |name| name.base())))]);
        if let Some(lattice) = lattice {
            lattice.query.align(index.tokens(hit.name), |matched| {
                let (span, alternative) = lattice.source_of(matched.edge);
                *parts.entry(format!("{} → {}", span.slot.word, alternative.text)).or_default() +=
                    to_units(matched.edge.gain);
            });
        }
        Self {
            uri: index.entities.get(hit.entity).to_string(),
            name: index.text_of(hit.name).into_owned(),
            origin: name.map_or(Origin::Title, |name| name.origin()),
            score: hit.units(),
            matches: parts.keys().skip(1).cloned().collect(),
            nearest_name: None,
            parts,
        }
    }
}

/// The first parts of a score, and the sum of the others.
pub fn format_parts(parts: &IndexMap<String, f64>) -> String {
    const SHOWN_PARTS: usize = 8;
    let shown: String = parts.iter().take(SHOWN_PARTS).map(|(name, part)| format!("{name} {part:+.2}, ")).collect();
    format!("{shown}the rest {:+.2}", parts.values().skip(SHOWN_PARTS).sum::<f64>() + 0.0)
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for word in &self.words {
            let show =
                |each: &ExplainedAlternative| format!("{} {:.2} ({})", each.text, each.weight, each.sources.join(", "));
            writeln!(f, "  {}: {}", word.word, word.alternatives.iter().map(show).collect::<Vec<_>>().join(", "))?;
            if !word.suppressed.is_empty() {
                writeln!(f, "    suppressed: {}", word.suppressed.join(", "))?;
            }
        }
        for candidate in &self.candidates {
            writeln!(f, "  {} by its {} {:?}", candidate.uri, name_of(candidate.origin), candidate.name)?;
            if !candidate.matches.is_empty() {
                writeln!(f, "    {}", candidate.matches.join(", "))?;
            }
            if let Some((name, cosine)) = &candidate.nearest_name {
                writeln!(f, "    nearest name {name:?}, cosine {cosine:.2}")?;
            }
            writeln!(f, "    {:.3} = {}", candidate.score, format_parts(&candidate.parts))?;
        }
        Ok(())
    }
}

//! Filtering a corpus by a measure.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::str::FromStr;

use serde::Serialize;
use serde_json::Value;

use super::{DocumentProfile, MentionProfile};
use crate::Error;
use crate::kb::iri;

const OF_MENTIONS: [&str; 7] = [
    "ambiguity_entity",
    "ambiguity_surface_form",
    "diversity_entity",
    "diversity_surface_form",
    "pagerank",
    "hits",
    "type",
];
const OF_DOCUMENTS: [&str; 8] = [
    "words",
    "annotations",
    "density",
    "ambiguity_entities",
    "ambiguity_surface_forms",
    "diversity_entities",
    "diversity_surface_forms",
    "max_recall",
];
/// Two-letter signs come first, since they start as the others do.
const SIGNS: [(&str, &[Ordering]); 6] = [
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("!=", &[Less, Greater]),
    ("<", &[Less]),
    (">", &[Greater]),
    ("=", &[Equal]),
];

/// What a mention or a document must meet, written like `density>=0.05`, `pagerank<1e-6` or `type=Person`.
#[derive(Clone, Debug)]
pub struct Condition {
    measure: String,
    accepted: &'static [Ordering],
    value: String,
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let split = |&(sign, accepted): &(&str, _)| {
            let (measure, value) = text.split_once(sign)?;
            Some(Self {
                measure: measure.trim().to_lowercase().replace('-', "_"),
                accepted,
                value: value.trim().to_owned(),
            })
        };
        let is_sound = |condition: &Self| match condition.measure.as_str() {
            "type" => condition.accepted == [Equal] || condition.accepted == [Less, Greater],
            name => {
                OF_MENTIONS.iter().chain(&OF_DOCUMENTS).any(|known| *known == name)
                    && condition.value.parse::<f64>().is_ok()
            }
        };
        SIGNS.iter().find_map(split).filter(is_sound).ok_or_else(|| {
            let measures = [&OF_DOCUMENTS[..], &OF_MENTIONS].concat().join(", ");
            Error::Argument(format!("write a condition like density>=0.05 or type=Person, on one of {measures}"))
        })
    }
}

impl Condition {
    pub(super) fn admits_mention(&self, mention: &MentionProfile) -> bool {
        let is_wanted =
            |class: &String| *class == self.value || iri::local_name(class).eq_ignore_ascii_case(&self.value);
        match self.measure.as_str() {
            "type" => mention.types.iter().any(is_wanted) == self.accepted.contains(&Equal),
            name => !OF_MENTIONS.contains(&name) || self.holds_for(mention),
        }
    }

    pub(super) fn admits_document(&self, document: &DocumentProfile) -> bool {
        !OF_DOCUMENTS.contains(&self.measure.as_str()) || self.holds_for(document)
    }

    fn holds_for(&self, measures: &impl Serialize) -> bool {
        let value = serde_json::to_value(measures).ok().and_then(|all: Value| all[&self.measure].as_f64());
        let order = value.zip(self.value.parse().ok()).and_then(|(value, bound)| value.partial_cmp(&bound));
        order.is_some_and(|order| self.accepted.contains(&order))
    }
}

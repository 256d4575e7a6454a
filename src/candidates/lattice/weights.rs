//! The features of the lattice method, and their weights. All languages share them.

use enum_map::{Enum, EnumMap};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::home::name_of;
use crate::math::network::{Effect, Named};

/// Features with their values.
pub type Features = SmallVec<(Feature, f32), 11>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    // What matching a word of the mention is worth.
    Slot,
    /// The mean IDF of its alternatives.
    SlotIdf,
    /// How frequent the word is in its language.
    SlotCommon,
    /// It is a function word, or its best alternative is a stop word.
    SlotStop,
    SlotShort,
    /// The word also has a reading in parts.
    SlotSplits,
    SlotSplitsWell,
    /// How many more words than one the slot joins.
    SlotWords,
    Part,
    PartCost,
    /// A pack has the whole compound.
    PartOfTranslated,
    /// A name has the whole compound.
    PartOfName,
    PartShort,
    /// A word of such a title, if it has several.
    SynonymPart,
    /// How much more frequent the parts are than the whole.
    PartFrequent,
    /// The whole and a part have a translation in common.
    PartAgrees,

    // Where the name has the alternative.
    SlotInQualifier,
    TermInQualifier,
    BothInQualifier,

    // The evidence for an alternative. Each piece gives a log-probability, and the probabilities add up.
    // `Alike` is how alike the two words sound. `Common`, `InDictionary` and `InIndex` describe the source word.
    Itself,
    ItselfCommon,
    /// The dictionary translates the word as something else.
    ItselfTranslated,
    ItselfOtherScript,
    Neighbour,
    NeighbourScore,
    /// How far its CSLS is below the best neighbour's.
    NeighbourGap,
    NeighbourRank,
    NeighbourAlike,
    NeighbourCommon,
    NeighbourInDictionary,
    NeighbourInIndex,
    /// How far the form that the pack has is from the word.
    NeighbourInflected,
    Dictionary,
    /// How many translations the word has.
    DictionaryChoices,
    DictionaryAlike,
    DictionaryCopy,
    DictionaryInflected,
    InflectedInIndex,
    Spelling,
    SpellingDistance,
    /// The distance for the word's length.
    SpellingShare,
    /// The plain edit distance.
    SpellingEdits,
    SpellingOtherScript,
    SpellingShareOtherScript,
    #[serde(rename = "spelling_fame")]
    SpellingPrior,
    SpellingCommon,
    SpellingInDictionary,
    SpellingInIndex,
    /// One word is the start of the other.
    Root,
    RootChange,
    RootInIndex,
    Number,
    /// The word is one letter, and only may be a Roman numeral.
    NumberLetter,
    /// An English stop word for a function word, and its rank among them.
    Function,
    FunctionRank,
    /// The title of an entity that has the word as a further name.
    Synonym,
    SynonymPopularity,
    Joined,
    JoinedTranslations,
    Initials,
    /// An initial and a number.
    Code,
    /// The IDF of the alternative, by source.
    ItselfRare,
    NeighbourRare,
    SpellingRare,
    OtherRare,
    RareForCommon,
}

impl Named for Feature {
    /// A benchmark's gold has qualifiers more often than its other names, and a reward for that would fail elsewhere.
    fn effect(self) -> Effect {
        use Feature::*;
        if matches!(self, SlotInQualifier | TermInQualifier | BothInQualifier) { Effect::Lowers } else { Effect::Free }
    }
}

/// Files store them by name. Other keys are ignored.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "IndexMap<String, serde_json::Value>", into = "IndexMap<Feature, f32>")]
pub struct LatticeWeights(pub EnumMap<Feature, f32>);

impl LatticeWeights {
    pub fn score(&self, features: &[(Feature, f32)]) -> f32 {
        features.iter().map(|&(feature, value)| self.0[feature] * value).sum()
    }
}

impl From<LatticeWeights> for IndexMap<Feature, f32> {
    fn from(weights: LatticeWeights) -> Self {
        weights.0.into_iter().collect()
    }
}

impl TryFrom<IndexMap<String, serde_json::Value>> for LatticeWeights {
    type Error = String;

    fn try_from(stored: IndexMap<String, serde_json::Value>) -> Result<Self, String> {
        let find_weight = |name: String| {
            let weight = stored.get(&name).and_then(serde_json::Value::as_f64);
            weight.map(|weight| weight as f32).ok_or_else(|| format!("it lacks the weight of {name}"))
        };
        EnumMap::try_from_fn(|feature: Feature| find_weight(name_of(feature))).map(Self)
    }
}

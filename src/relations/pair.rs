//! What a relation model reads, and what it answers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::text::Language;

/// Two entities in a sentence.
#[derive(Clone, Debug, Default)]
pub struct Pair {
    /// The sentence.
    pub text: String,
    /// `None` is unknown.
    pub language: Option<Language>,
    /// The bytes of the first entity, and of the second, which lies after it.
    pub places: [Range<usize>; 2],
    /// Their types, such as PER, where known.
    pub types: [Option<String>; 2],
}

impl Pair {
    /// The text before the first entity, that entity, the text between, the second, and the rest.
    /// `None` if the places do not fit the text.
    pub(crate) fn pieces(&self) -> Option<[&str; 5]> {
        let ([first, second], text) = (self.places.clone(), &self.text);
        let (before, between, after) =
            (text.get(..first.start)?, text.get(first.end..second.start)?, text.get(second.end..)?);
        Some([before, text.get(first)?, between, text.get(second)?, after])
    }
}

/// A relation with its direction.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Relation {
    /// Its label in the training data, or the property's URI.
    pub name: String,
    /// Whether its subject is the second entity.
    pub is_reversed: bool,
}

/// The answer for one pair.
#[derive(Clone, Debug)]
pub struct Prediction<'a> {
    /// `None` if the sentence states none that the model knows.
    pub relation: Option<&'a Relation>,
    /// The model's probability for that answer.
    pub confidence: f32,
}

/// A pair with its gold.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub pair: Pair,
    pub relation: Option<Relation>,
    /// Pairs with the same key are in the same fold.
    pub key: String,
    pub line: u64,
}

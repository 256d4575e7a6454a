//! The relations between the linked mentions of an annotated text.

use std::ops::Range;

use super::pair::{Pair, Prediction};
use crate::annotate::Annotation;
use crate::index::Entity;
use crate::kb::iri::local_name;
use crate::text::{self, Language};

/// Of a sentence's pairs, so many are tried: those of its first mention, which is mostly its topic, and then the nearest.
const MAX_PAIRS: usize = 30;
const MIN_CONFIDENCE: f32 = 0.5;

/// A relation between two entities that a text states.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the parts of a triple")]
pub struct Triple<'a> {
    pub subject: Entity<'a>,
    pub relation: &'a str,
    pub object: Entity<'a>,
    /// The model's probability, if the two links are right.
    pub confidence: f32,
    /// The bytes of the sentence.
    pub evidence: Range<usize>,
    /// Whether the knowledge base has this fact.
    pub is_known: bool,
}

/// Two mentions of different entities in one sentence.
pub struct Candidate<'a> {
    pub pair: Pair,
    pub entities: [Entity<'a>; 2],
    sentence: Range<usize>,
}

pub fn pairs_in<'a>(text: &str, language: Option<Language>, mentions: &[Annotation<'a>]) -> Vec<Candidate<'a>> {
    let mut all = Vec::new();
    for sentence in text::sentences(text).iter().filter_map(|tokens| Some(tokens.first()?.start..tokens.last()?.end)) {
        let inside = mentions[mentions.partition_point(|each| each.bytes.start < sentence.start)..].iter();
        let linked: Vec<_> = inside
            .take_while(|each| each.bytes.end <= sentence.end)
            .filter_map(|each| Some((each, each.link.entity?)))
            .collect();
        let mut places: Vec<[usize; 2]> =
            (0..linked.len()).flat_map(|second| (0..second).map(move |first| [first, second])).collect();
        places.retain(|&[first, second]| linked[first].1.id() != linked[second].1.id());
        places.sort_by_key(|&[first, second]| (first > 0, second - first));
        all.extend(places.into_iter().take(MAX_PAIRS).map(|places| {
            let both = places.map(|place| linked[place]);
            let pair = Pair {
                text: text[sentence.clone()].to_owned(),
                language,
                places: both
                    .map(|(mention, _)| mention.bytes.start - sentence.start..mention.bytes.end - sentence.start),
                types: both.map(|(mention, _)| mention.entity_type.clone()),
            };
            Candidate { pair, entities: both.map(|each| each.1), sentence: sentence.clone() }
        }));
    }
    all
}

/// Each triple comes once, with its surest sentence, in the text's order.
pub fn triples_of<'a>(candidates: &[Candidate<'a>], answers: Vec<Prediction<'a>>) -> Vec<Triple<'a>> {
    let mut triples: indexmap::IndexMap<_, Triple> = indexmap::IndexMap::new();
    for (Candidate { entities, sentence, .. }, answer) in candidates.iter().zip(answers) {
        let Some(relation) = answer.relation.filter(|_| answer.confidence >= MIN_CONFIDENCE) else { continue };
        let (subject, object) =
            (entities[usize::from(relation.is_reversed)], entities[usize::from(!relation.is_reversed)]);
        let is_same = |(property, other): (&str, Entity)| {
            other.id() == object.id() && local_name(property) == local_name(&relation.name)
        };
        let (is_known, evidence) = (subject.facts().any(is_same), sentence.clone());
        let triple =
            Triple { subject, relation: &relation.name, object, confidence: answer.confidence, evidence, is_known };
        let kept = triples.entry((subject.id(), &relation.name, object.id())).or_insert_with(|| triple.clone());
        if triple.confidence > kept.confidence {
            *kept = triple;
        }
    }
    triples.into_values().collect()
}

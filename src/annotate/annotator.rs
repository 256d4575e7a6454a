//! From a text to its linked mentions.

use std::ops::Range;

use rayon::prelude::*;

use rustc_hash::FxHashMap;

use super::html::Plain;
use super::spot::{Spot, Spotter, TypeHints, TypeQuestion, best_set, overlap};
use crate::Result;
use crate::candidates::Mention;
use crate::index::Entity;
use crate::rank::{Detections, Document, Link, LinkOptions, Linker, Ranking, Scored, Span};
use crate::text;

/// A long text is annotated in sections of so many sentences, side by side.
const SECTION_SENTENCES: usize = 60;
/// A span is a mention if it is a name with this probability, or has a link of this confidence.
const MIN_NAME_PROBABILITY: f32 = 0.35;
const MIN_CONFIDENCE: f32 = 0.5;
/// For a less likely name, searching beyond its exact names costs time and adds no F1.
const MIN_SEARCHED_PROBABILITY: f32 = 0.1;
/// A guessed type must be this likely, or the name is MISC.
const MIN_TYPE_SHARE: f32 = 0.25;
/// The linker hears of a type that the recogniser is this sure of.
const MIN_TYPE_CONFIDENCE: f32 = 0.95;

/// Settings of an annotation.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnnotateOptions {
    /// How to link the mentions.
    pub linking: LinkOptions,
    /// Find mentions by letter case and the home's names alone.
    pub no_recogniser: bool,
    /// Link single common nouns too.
    pub concepts: bool,
    /// Read the text as HTML.
    pub html: bool,
}

/// A mention that was found in a text.
#[derive(Clone, Debug)]
pub struct Annotation<'a> {
    /// Where it is in the text, in bytes.
    pub bytes: Range<usize>,
    /// The same in code points.
    pub points: Range<usize>,
    /// PER, LOC, ORG or MISC: by its entity's classes, or else by the recogniser. A user's own recogniser has the last word.
    pub entity_type: Option<String>,
    /// Its entity, or NIL.
    pub link: Link<'a>,
}

pub struct Annotator<'a, 'o> {
    pub linker: Linker<'a, 'o>,
    pub spotter: Spotter<'o>,
    pub type_hints: &'a TypeHints,
}

/// A span that is a mention, unless another overlaps it.
struct Found<'a> {
    annotation: Annotation<'a>,
    /// The probability that it is a name, and the entity that it is confidently linked to.
    probability: f32,
    entity: Option<u32>,
}

/// For each span, the likeliest occurrence of its text.
struct SpotDetections<'s> {
    spotter: Spotter<'s>,
    spots: Vec<&'s Spot>,
}

impl Detections for SpotDetections<'_> {
    fn is_likely(&self, index: usize) -> bool {
        self.spots[index].is_given || self.spots[index].probability >= MIN_SEARCHED_PROBABILITY
    }

    fn describe(&self, index: usize, candidates: &mut [Scored]) {
        self.spots[index].describe(candidates, self.spotter.kinds, self.spotter.retriever);
    }
}

impl<'a> Annotator<'a, '_> {
    /// The mentions of `source`, in its order. Those of HTML are found in its `plain` text.
    pub fn annotate(&self, source: &str, plain: Option<&Plain>) -> Result<Vec<Annotation<'a>>> {
        let text = plain.map_or(source, |plain| &plain.text);
        let sentences = text::sentences(text);
        let sections = sentences.par_chunks(SECTION_SENTENCES).map(|section| self.annotate_section(text, section));
        let mut all: Vec<Annotation> = sections.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let (mut byte, mut point, mut types) = (0, 0, FxHashMap::default());
        let mut point_at = |next: usize| {
            point += source.get(std::mem::replace(&mut byte, next)..next).map_or(0, |part| part.chars().count());
            point
        };
        for Annotation { bytes, points, entity_type, link } in &mut all {
            *bytes = plain.map_or(bytes.clone(), |plain| plain.in_source(bytes));
            *points = point_at(bytes.start)..point_at(bytes.end);
            // An entity has one type throughout a text.
            link.entity.inspect(|entity| *entity_type = types.entry(entity.id()).or_insert(entity_type.take()).clone());
        }
        Ok(all)
    }

    fn annotate_section(&self, text: &str, sentences: &[Vec<Range<usize>>]) -> Result<Vec<Annotation<'a>>> {
        self.linker.options.retrieval.check_time()?;
        let spots = self.spotter.spot(text, sentences);
        let mut all: Vec<Found> =
            self.rank(text, &spots, |spot, ranking| self.to_mention(spot, ranking))?.into_iter().flatten().collect();
        // Overlapping spans with one entity differ only in their boundaries, of which the likeliest are kept.
        let is_redundant = |(index, own): (usize, &Found)| {
            let near = &all[index.saturating_sub(16)..all.len().min(index + 16)];
            let is_same =
                |other: &&Found| other.entity == own.entity && overlap(&other.annotation.bytes, &own.annotation.bytes);
            own.entity.is_some() && near.iter().filter(is_same).any(|other| other.probability > own.probability)
        };
        let value = |each @ (_, Found { annotation, probability, entity }): (usize, &Found)| {
            let weight = entity.map_or(0.6 * probability, |_| annotation.link.confidence * probability.powf(0.3));
            (
                annotation.bytes.clone(),
                if is_redundant(each) { 0.0 } else { weight * (annotation.bytes.len() as f32).powf(1.2) },
            )
        };
        let (chosen, mut index) = (best_set(&all.iter().enumerate().map(value).collect::<Vec<_>>()), 0);
        all.retain(|_| (chosen.binary_search(&index).is_ok(), index += 1).0);
        Ok(all.into_iter().map(|found| found.annotation).collect())
    }

    fn to_mention(&self, spot: &Spot, ranking: &Ranking) -> Option<Found<'a>> {
        let (index, entity) =
            (&self.linker.retriever.index, ranking.best().filter(|_| ranking.confidence() >= MIN_CONFIDENCE));
        if entity.is_none() && spot.probability < MIN_NAME_PROBABILITY {
            return None;
        }
        let link = self.linker.link(ranking);
        let family_of = |entity: Entity| {
            index.record(entity.id()).family().or_else(|| entity.is_of_other_family().then_some("MISC"))
        };
        let guess_type = || {
            let (likeliest, share) =
                TypeQuestion::of(spot, ranking, index, self.type_hints).guess_type(&self.spotter.model.types);
            if share * spot.probability.max(ranking.confidence()).sqrt() > MIN_TYPE_SHARE { likeliest } else { "MISC" }
        };
        let recognised = spot.classes.iter().filter(|class| class.1 > 0.3).max_by(|a, b| a.1.total_cmp(&b.1));
        let entity_type = match (self.spotter.is_own_recogniser, link.entity.and_then(family_of)) {
            (true, family) => recognised.map(|class| class.0.as_str()).or(family),
            (false, family) => Some(family.unwrap_or_else(guess_type)),
        };
        let annotation =
            Annotation { bytes: spot.bytes.clone(), points: 0..0, entity_type: entity_type.map(str::to_owned), link };
        Some(Found { annotation, probability: spot.probability, entity })
    }

    /// Ranks the `spots` together, and gives what `finish` makes of each.
    pub fn rank<T: Default>(
        &self,
        text: &str,
        spots: &[Spot],
        finish: impl Fn(&Spot, &Ranking) -> T,
    ) -> Result<Vec<T>> {
        let to_span = |spot| {
            let Spot { words, language, bytes, classes, .. }: &Spot = spot;
            let class =
                classes.iter().find(|class| class.1 >= MIN_TYPE_CONFIDENCE).filter(|_| self.spotter.is_own_recogniser);
            let (mention, entity_type) = (Mention::new(words, *language), class.map(|class| class.0.as_str()));
            Span { mention, place: Some(bytes.clone()), entity_type, row: None }
        };
        let mut likeliest = FxHashMap::<&str, &Spot>::default();
        for spot in spots {
            let known = likeliest.entry(&spot.words).or_insert(spot);
            *known = if (spot.is_given, spot.probability) > (known.is_given, known.probability) { spot } else { known };
        }
        let detections = SpotDetections {
            spotter: self.spotter,
            spots: spots.iter().map(|spot| likeliest[spot.words.as_str()]).collect(),
        };
        let document = Document { text, language: self.spotter.language, spans: spots.iter().map(to_span).collect() };
        self.linker.rank_detected(&document, Some(&detections), |index, ranking| finish(&spots[index], ranking))
    }

    /// The example that a ranked span gives for the type network.
    pub fn type_example(&self, spot: &Spot, ranking: &Ranking, entity_type: &str) -> crate::math::training::List {
        TypeQuestion::of(spot, ranking, &self.linker.retriever.index, self.type_hints).to_example(entity_type)
    }
}

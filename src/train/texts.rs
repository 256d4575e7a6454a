//! The gold of a text for mention detection: its mentions, or else just the entities that it names somewhere.

use std::ops::Range;

use super::examples::to_list;
use crate::Result;
use crate::annotate::{AnnotateOptions, Annotator, FUNCTION_WORD, Gold, Spot, best_set, overlap};
use crate::engine::Engine;
use crate::formats::Record;
use crate::index::Hit;
use crate::math::training::List;
use crate::rank::{Feature, Ranking, Scored};
use crate::text::{self, Frequencies};

/// A span is taken for a mention of an entity of its text if the name model gives them this cosine.
const MIN_COSINE: f32 = 0.66;
const COMPARED_NAMES: usize = 300;
/// Gold whose span is at most so many times as long as a detected one is about that very mention.
const MAX_LOCATED_SHARE: usize = 2;
const MIN_NAME_MATCH: f32 = 0.55;
const NO_RECOGNISER_EVERY: usize = 17;

/// Those of the record's `mentions`. Without any, the spans that resemble its `uris` best.
pub fn find_names<'a>(annotator: &Annotator, engine: &Engine, record: &'a Record) -> Option<Gold<'a>> {
    if let Some(spans) = &record.spans {
        let names = spans.iter().filter_map(|span| Some((span.place.clone()?.1, span.entity_type.as_deref())));
        return Some(Gold { names: names.collect(), is_partial: record.is_partial() });
    }
    let (index, names) = (&engine.retriever.index, &engine.retriever.names);
    let to_hit = |entity: u32| Hit { entity, name: index.record(entity).title, score: 0 };
    let hits: Vec<Hit> = resolve(engine, &record.gold().ok()?).into_iter().map(to_hit).collect();
    let persons = hits.iter().filter(|hit| index.record(hit.entity).family() == Some("PER"));
    let surnames: Vec<_> =
        persons.filter_map(|hit| names.embed(index.analyze_name(hit.name).plain.rsplit(' ').next()?)).collect();
    let measure = |(bytes, words): (Range<usize>, String)| {
        let cosine = names.query(&words).map_or(0.0, |query| {
            let by_names =
                names.similarities(index, &query, &hits, COMPARED_NAMES).into_iter().map(|each| each.nearest.1);
            by_names.chain(surnames.iter().map(|surname| query.cosine(surname) - 0.05)).fold(0.0, f32::max)
        });
        // A name with its article is as near as the name alone, and must not win by its length.
        let is_article =
            |word: &str| Frequencies::in_language(&text::normalise(word), annotator.spotter.language) > FUNCTION_WORD;
        let article_bytes =
            words.split_once(' ').filter(|parts| is_article(parts.0)).map_or(0, |parts| parts.0.len() + 2);
        let value = (cosine.min(0.97) - MIN_COSINE).max(0.0).powi(2) * bytes.len().saturating_sub(article_bytes) as f32;
        (bytes, value)
    };
    let spans: Vec<_> = annotator.spotter.propose(record.whole_text()).into_iter().map(measure).collect();
    Some(Gold {
        names: best_set(&spans).into_iter().map(|chosen| (spans[chosen].0.clone(), None)).collect(),
        is_partial: true,
    })
}

fn resolve(engine: &Engine, uris: &[String]) -> Vec<u32> {
    uris.iter().filter_map(|uri| Some(engine.resolve(uri)?.id())).collect()
}

/// From 0 to above 1: how well the mention can be a name of the candidate, whatever the ranker says.
fn rate_name_match(Scored { features, .. }: &Scored) -> f32 {
    use Feature::*;
    let is_short_form = [LongForm, LastName, Acronym, InTitle].iter().any(|&feature| features[feature] > 0.0);
    let similarity = (features[Cosine] / 4.0).max(features[Dice] / 2.0).max(0.7 * f32::from(is_short_form));
    similarity + features[ExactName] + features[SameName]
}

/// The ranker's lists for the spans that are detected in a text. NIL is the target of a span that is no mention.
pub fn detected_lists(annotator: &Annotator, engine: &Engine, record: &Record) -> Result<Vec<List>> {
    let (text, optional) = (record.whole_text(), resolve(engine, &record.optional_uris()));
    let places = record.spans.iter().flatten().map(|span| Some(span.place.clone()?.1));
    let mentions = places.zip(record.gold_by_mention().unwrap_or_default());
    let mut mentions: Vec<_> =
        mentions.filter_map(|(bytes, uris)| Some((bytes?, uris.map(|uris| resolve(engine, &uris))))).collect();
    mentions.extend(
        record.gold().ok().filter(|_| record.spans.is_none()).map(|uris| (0..text.len(), Some(resolve(engine, &uris)))),
    );
    let to_example = |spot: &Spot, ranking: &Ranking| {
        let overlapping = mentions.iter().filter(|mention| overlap(&mention.0, &spot.bytes));
        let gold = overlapping.clone().map(|mention| mention.1.clone()).collect::<Option<Vec<_>>>()?.concat();
        // Gold for a whole sentence or text does not say which span names which entity, so the names must match.
        let is_located = overlapping.clone().all(|mention| mention.0.len() <= MAX_LOCATED_SHARE * spot.bytes.len());
        let plausible = ranking.candidates.iter().filter(|each| is_located || rate_name_match(each) >= MIN_NAME_MATCH);
        let target = plausible
            .clone()
            .filter(|each| gold.contains(&each.entity))
            .map(|each| (rate_name_match(each), each.entity));
        let target = target.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|best| best.1);
        let list = to_list(ranking, target.as_slice(), 1.0);
        let is_optional = plausible.enumerate().any(|(rank, each)| {
            (rank == 0 || each.features[Feature::ExactName] > 0.0) && optional.contains(&each.entity)
        });
        let is_unmarked = record.is_partial() && overlapping.count() == 0;
        (list.target.is_some() || !(is_optional || is_unmarked)).then_some(list)
    };
    let spots = annotator.spotter.spot(text, &text::sentences(text));
    Ok(annotator.rank(text, &spots, to_example)?.into_iter().flatten().collect())
}

/// The options with which a text is learned, by its `seed`. Some texts also go without the recogniser, and more of those
/// without capitals, since it does not tag such a language unless it has learned it.
pub fn list_options(text: &str, seed: usize) -> impl Iterator<Item = AnnotateOptions> {
    let cased_count = text.matches(|c: char| c.is_lowercase() || c.is_uppercase()).count();
    let is_uncased = 4 * cased_count < text.matches(char::is_alphabetic).count();
    let modes: &[bool] = match seed % NO_RECOGNISER_EVERY {
        0 => &[true],
        remainder if is_uncased && remainder % 2 == 0 => &[false, true],
        _ => &[false],
    };
    modes.iter().map(|&no_recogniser| AnnotateOptions { no_recogniser, ..AnnotateOptions::default() })
}

//! Training the spotter.

use super::TrainingData;
use super::texts::{find_names, list_options};
use crate::annotate::{Annotator, Gold, Spot, SpotModel};
use crate::engine::Engine;
use crate::formats::{Input, Record, gold_fault};
use crate::math::training::{List, Schedule};
use crate::rank::Ranking;
use crate::{Error, Progress, Result, text};

const EPOCHS: usize = 12;
/// The pull towards the built-in spotter, in examples.
const PRIOR_STRENGTH: f32 = 10.0;
/// Each text is learned at the first home, and one in so many at each other.
const OTHER_HOME_EVERY: usize = 4;

/// Learns which spans are names, from texts whose mentions have places. Further engines stand for other homes that
/// the weights should suit. Unless it starts `from_scratch`, they stay near the built-in ones where the gold says little.
pub fn train_spotter(
    engines: &[Engine],
    data: &TrainingData,
    from_scratch: bool,
    progress: &Progress,
) -> Result<SpotModel> {
    let _spinner = progress.spinner("training", false);
    let mut model = if from_scratch { SpotModel::untrained() } else { SpotModel::clone(&SpotModel::built_in()) };
    let schedule =
        Schedule { epochs: EPOCHS, has_nil: true, prior_strength: if from_scratch { 0.0 } else { PRIOR_STRENGTH } };
    let lists = examples(engines, data, &model, |annotator, text, gold| Ok(annotator.spotter.examples(text, gold)))?;
    let (spans, names) = (lists.len(), lists.iter().filter(|list| list.target.is_some()).count());
    if names == 0 {
        let first = data.files.first().cloned().unwrap_or_default();
        return Err(Error::input(&first, None, "no mention was found", r#"give texts whose "mentions" have places"#));
    }
    let loss = model.spans.fit(&lists, schedule);
    let lists = examples(engines, data, &model, |annotator, text, gold| {
        let has_types = gold.names.iter().any(|name| name.1.is_some());
        let spots = if has_types { annotator.spotter.spot(text, &text::sentences(text)) } else { Vec::new() };
        let to_example = |spot: &Spot, ranking: &Ranking| {
            let is_mention = spot.probability.max(ranking.confidence()) > 0.2;
            Some(annotator.type_example(
                spot,
                ranking,
                gold.type_of(&spot.bytes, &spot.features).filter(|_| is_mention)?,
            ))
        };
        Ok(annotator.rank(text, &spots, to_example)?.into_iter().flatten().collect())
    })?;
    let type_loss = if lists.is_empty() { 0.0 } else { model.types.fit(&lists, schedule) };
    progress.notice(&format!(
        "fitted the spotter to {names} names among {spans} spans, with losses of {loss:.4} and {type_loss:.4}"
    ));
    Ok(model)
}

fn examples(
    engines: &[Engine],
    data: &TrainingData,
    model: &SpotModel,
    of_text: impl Fn(&Annotator, &str, &Gold) -> Result<Vec<List>> + Sync,
) -> Result<Vec<List>> {
    let mut lists: Vec<List> = Vec::new();
    for ((home, engine), path) in
        engines.iter().enumerate().flat_map(|each| data.files.iter().map(move |path| (each, path)))
    {
        let examples = |record: &Record, language| {
            let text = record.whole_text();
            let turn = xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as usize / 2;
            if home > 0 && !(turn + home).is_multiple_of(OTHER_HOME_EVERY) {
                return Ok(Vec::new());
            }
            let language = record.language.or(language).or_else(|| text::language_of(text));
            let missing = || r#"the record has no "mentions" with "start" and "end", and no "uris""#.to_owned();
            let mut lists = Vec::new();
            for options in list_options(text, turn) {
                let annotator = engine.annotator(model, language, &options);
                let gold = engine.guarded(|| Ok(find_names(&annotator, engine, record)))?;
                let gold =
                    gold.ok_or_else(|| gold_fault(path, record, record.fault.clone().unwrap_or_else(missing)))?;
                lists.extend(engine.guarded(|| of_text(&annotator, text, &gold))?);
            }
            Ok(lists)
        };
        let work = |batch: &[Record], language| {
            batch.iter().map(|record| examples(record, language)).collect::<Result<Vec<_>>>()
        };
        engine.for_batches(Input::File(path), &data.reading, work, |more| {
            lists.extend(more.into_iter().flatten());
            Ok(())
        })?;
    }
    Ok(lists)
}

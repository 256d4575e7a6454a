//! Training the linker: the preselector, the ranker, and the threshold at which the cascade stops.

use super::examples::{Example, GoldFile, collect, preselect, read_records, to_list};
use super::nothing_retrieved;
use super::texts::{detected_lists, list_options};
use crate::annotate::Annotator;
use crate::candidates::Stage;
use crate::formats::ReadOptions;
use crate::math::training::{List, Schedule};
use crate::rank::{LinkModel, Ranking, Span, WantedType, add_relative_features};
use crate::{Progress, Result};

/// Coherence and the cascade depend on the ranker, so the second round learns from what the first one yields.
const EPOCHS: [usize; 2] = [3, 16];
/// The pull towards a trained linker, in examples.
pub const PRIOR_STRENGTH: f32 = 10.0;
/// The weight of a copy of an example that lacks its gold entity, or that states a type.
const AUGMENTATION_WEIGHT: f32 = 0.15;
/// The weight of a question's keywords in `retrieve`. They are far fewer than the names.
const QUESTION_WEIGHT: f32 = 3.0;
/// The share of accuracy that stopping at the exact names may cost, among the mentions that have one.
const MAX_STOPPING_LOSS: f32 = 0.0005;

/// Learns the linker. With a trained one to `start` from, it learns only the ranker, whose weights stay near that one's
/// where the gold says little.
pub fn train_linker(
    files: &[GoldFile],
    reading: &ReadOptions,
    start: Option<&LinkModel>,
    progress: &Progress,
) -> Result<LinkModel> {
    let _spinner = progress.spinner("training", false);
    let records = read_records(files, reading)?;
    let fit = |network: &mut crate::math::network::Network<_>, lists: &[List], name: &str, schedule| {
        let count = lists.iter().filter(|list| list.target.is_some()).count();
        (count > 0).ok_or_else(|| nothing_retrieved(files.first().map(|file| file.path)))?;
        let loss = network.fit(lists, schedule);
        progress.notice(&format!("fitted the {name} to {count} mentions, with a loss of {loss:.3}"));
        Ok::<_, crate::Error>(())
    };
    let mut model = LinkModel { is_built_in: false, ..start.cloned().unwrap_or_else(LinkModel::untrained) };
    let schedule = Schedule { epochs: EPOCHS[0], has_nil: true, prior_strength: 0.0 };
    if start.is_none() {
        let lists = collect(files, &records, &model, preselector_lists)?;
        fit(&mut model.preselector, &lists, "preselector", Schedule { has_nil: false, ..schedule })?;
        // The first round sees a quarter of the records, and the threshold is fitted on others.
        let first_part = |example: &Example| if example.seed % 4 == 2 { ranker_lists(example) } else { Ok(Vec::new()) };
        let lists = collect(files, &records, &model, first_part)?;
        fit(&mut model.ranker, &lists, "linker", schedule)?;
        model.stop_threshold = fit_stop_threshold(collect(files, &records, &model, stopping_losses)?);
        progress.notice(&format!("the cascade stops where NIL has a probability below {}", model.stop_threshold));
    }
    let (lists, prior_strength) =
        (collect(files, &records, &model, ranker_lists)?, start.map_or(0.0, |_| PRIOR_STRENGTH));
    fit(&mut model.ranker, &lists, "linker", Schedule { epochs: EPOCHS[1], prior_strength, ..schedule })?;
    Ok(model)
}

fn preselector_lists(example: &Example) -> Result<Vec<List>> {
    let (surroundings, mut lists) = (example.document.surroundings(example.document.text), Vec::new());
    for (span, gold) in example
        .mentions()
        .filter(|(_, gold)| !gold.is_empty() && (example.seed.is_multiple_of(4) || example.is_question))
    {
        for stage in [Stage::Exact, span.search_stage()] {
            let ranking = preselect(&example.linker, span, surroundings, stage)?;
            lists.extend([to_list(&ranking, gold, 1.0)].into_iter().chain(typed_list(example, &ranking, gold)));
        }
    }
    for (span, gold) in example.mentions().filter(|(span, _)| span.place.is_none() && example.seed % 4 == 1) {
        let ranking = preselect(&example.linker, span, Default::default(), Stage::Exhaustive)?;
        lists.push(to_list(&ranking, gold, 1.0));
    }
    lists.retain(|list| list.target.is_some() && list.candidates.len() > 1);
    Ok(lists)
}

fn ranker_lists(example: &Example) -> Result<Vec<List>> {
    let (Example { linker, engine, record, document, golds, seed, is_question }, mut lists) = (example, Vec::new());
    if record.is_detected() {
        let (model, language) = (engine.spot_model(), document.surroundings("").language);
        for options in list_options(document.text, seed / 2) {
            let annotator = Annotator { linker: *linker, ..engine.annotator(&model, language, &options) };
            lists.extend(detected_lists(&annotator, engine, record)?);
        }
        return Ok(lists);
    }
    linker.rank(document, |index, ranking| {
        let Some(gold) = &golds[index] else { return };
        lists.push(to_list(ranking, gold, 1.0));
        // A home that lacks the gold entity teaches NIL.
        let mut variant = ranking.clone();
        if (seed / 2 + index).is_multiple_of(3) && ranking.candidates.iter().any(|scored| gold.contains(&scored.entity))
        {
            variant.candidates.retain(|scored| !gold.contains(&scored.entity));
            add_relative_features(&mut variant.candidates);
            lists.push(to_list(&variant, gold, AUGMENTATION_WEIGHT));
        }
        lists.extend(typed_list(example, &variant, gold).filter(|_| (seed / 6 + index).is_multiple_of(4)));
    })?;
    // The cascade decides on these rankings, so they must be calibrated too.
    let surroundings = document.surroundings(document.text);
    for (span, gold) in example.mentions() {
        let query = linker.analyze(span, surroundings);
        let ranking = linker.rank_stage(span, query, surroundings, Stage::Exact)?;
        let is_new = surroundings.has_text || ranking.nil_probability() >= linker.model.stop_threshold;
        lists.extend(is_new.then(|| to_list(&ranking, gold, if surroundings.has_text { 0.5 } else { 1.0 })));
    }
    let is_lone =
        !surroundings.has_text && document.spans.iter().all(|span| span.row.is_none_or(|row| row.values.is_empty()));
    if *is_question || (is_lone && (seed / 24).is_multiple_of(3)) {
        lists.extend(example.retrieval_lists(if *is_question { QUESTION_WEIGHT } else { 1.0 })?);
    }
    Ok(lists)
}

/// The list for a caller who states a type: mostly that of the gold entity, and else another, which excludes that entity.
fn typed_list(example: &Example, ranking: &Ranking, gold: &[u32]) -> Option<List> {
    let (index, mut typed) = (&example.linker.retriever.index, ranking.clone());
    let own = index.record(*gold.first()?).family().filter(|&family| family != "MISC")?;
    let stated = *["PER", "LOC", "ORG"].get(example.seed / 96 % 9).unwrap_or(&own);
    WantedType::new(stated)?.add_features(index, &mut typed.candidates);
    let has_other_match = typed.candidates.iter().any(|each| {
        each.features[crate::rank::Feature::TypeAgrees] * each.features[crate::rank::Feature::ExactName] > 0.0
    });
    // A namesake of the stated type would be correct, but the gold does not say which.
    (stated == own || !has_other_match)
        .then(|| to_list(&typed, if stated == own { gold } else { &[] }, AUGMENTATION_WEIGHT))
}

/// For each mention with an exact name: its probability of NIL at that stage, and the loss in accuracy of stopping there.
fn stopping_losses(example: &Example) -> Result<Vec<(f32, f32)>> {
    let (linker, surroundings) = (&example.linker, example.document.surroundings(example.document.text));
    let measure = |(span, gold): (&Span, &[u32])| {
        let query = linker.analyze(span, surroundings);
        let exact = linker.rank_stage(span, query.clone(), surroundings, Stage::Exact)?;
        let searched =
            exact.best().map(|_| linker.rank_stage(span, query, surroundings, span.search_stage())).transpose()?;
        let accuracy = |ranking: &Ranking| f32::from(ranking.best().is_some_and(|best| gold.contains(&best)));
        Ok(searched.map(|searched| (exact.nil_probability(), accuracy(&searched) - accuracy(&exact))))
    };
    example.mentions().filter(|_| example.seed % 4 == 1).map(measure).filter_map(Result::transpose).collect()
}

fn fit_stop_threshold(mut losses: Vec<(f32, f32)>) -> f32 {
    losses.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (budget, mut total) = (MAX_STOPPING_LOSS * losses.len() as f32, 0.0);
    let affordable = losses.iter().filter(|(_, loss)| {
        total += loss;
        total <= budget
    });
    affordable.fold(0.0, |_, &(probability, _)| (probability.min(0.5) * 1e3).round() / 1e3)
}

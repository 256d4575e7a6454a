//! Scoring links against gold, and finding the stage that each error is due to.

use std::path::Path;

use serde::Serialize;

use super::comparison::{Comparable, Counts};
use super::outcome::{Cause, Outcome, paired};
use super::report::percent;
use super::tally::{Bin, Interval, Tally, calibration, calibration_error, intervals, prf};
use crate::engine::Engine;
use crate::formats::{Fold, Input, ReadOptions, Record, gold_fault};
use crate::kb::Kind;
use crate::rank::{LinkOptions, Ranking};
use crate::text::Language;
use crate::{Error, Result};

/// The scores of one file, in percent but for the calibration error.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md defines them")]
pub struct LinkingScores {
    pub file: String,
    pub gold: usize,
    pub in_kb: usize,
    pub not_in_home: usize,
    pub accuracy: f64,
    pub in_kb_accuracy: Option<f64>,
    pub top_accuracy: f64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub macro_precision: f64,
    pub macro_recall: f64,
    pub macro_f1: f64,
    pub nil_precision: Option<f64>,
    pub nil_recall: Option<f64>,
    pub nil_f1: Option<f64>,
    pub ece: Option<f64>,
    pub ece_mentions: usize,
    pub calibration: Vec<Bin>,
    pub intervals: std::collections::BTreeMap<&'static str, Interval>,
    pub errors: std::collections::BTreeMap<Cause, usize>,
    pub kinds_searched: Vec<Kind>,
    pub by_document: Counts,
    /// Faults of the file, such as anchors that disagree with their offsets.
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
    /// Every link to an entity that is not the gold, also where the mention has no outcome.
    #[serde(skip)]
    pub wrong_links: Vec<Outcome>,
}

impl Comparable for LinkingScores {
    const MEASURES: &[&str] = &["accuracy", "precision", "recall", "f1"];

    fn counts(&self) -> &Counts {
        &self.by_document
    }

    fn measures(sum: &[usize]) -> Vec<f64> {
        let &[gold, right, in_kb, links, right_links] = sum else { return Vec::new() };
        [percent(right, gold)].into_iter().chain(prf(right_links, links, in_kb)).collect()
    }
}

/// What scoring needs of a ranking.
#[derive(Default)]
struct Ranked {
    /// After retrieval, and after ranking.
    orders: [Vec<u32>; 2],
    confidence: f32,
    linked: Option<u32>,
    /// Of the record's gold, the entities whose words it can all mean.
    translatable: Vec<u32>,
}

#[derive(Default)]
struct Scored {
    tally: Tally,
    outcomes: Vec<Outcome>,
    wrong_links: Vec<Outcome>,
    /// For each mention with gold and a candidate, its confidence and whether the best is right.
    verdicts: Vec<(f32, bool)>,
    warnings: Vec<String>,
}

/// Links a file's mentions, and scores that against its gold. With a `fold`, only its gold counts.
pub fn linking(
    engine: &Engine,
    path: &Path,
    reading: &ReadOptions,
    fold: Option<Fold>,
    options: &LinkOptions,
) -> Result<LinkingScores> {
    let work = |batch: &[Record], language| {
        let golds = batch.iter().map(|record| record.gold().map_err(|fault| gold_fault(path, record, fault)));
        let golds: Vec<Vec<String>> = golds.collect::<Result<_>>()?;
        let is_scored = |&(record, gold): &(&Record, &Vec<String>)| {
            record.spans.is_some()
                || gold.iter().all(|_| fold.is_none())
                || gold.iter().any(|uri| fold.is_some_and(|fold| fold.contains(uri)))
        };
        let (batch, golds): (Vec<&Record>, Vec<&Vec<String>>) = batch.iter().zip(&golds).filter(is_scored).unzip();
        let rows: Vec<_> = batch.iter().map(|record| engine.row_of(record, options)).collect::<Result<_>>()?;
        let documents: Vec<_> =
            batch.iter().zip(&rows).map(|(record, row)| record.document(language).with_row(row)).collect();
        let paired: Vec<_> = batch.iter().map(|record| record.gold_by_mention()).collect();
        let gold_of = |place: usize, mention: usize| {
            paired[place].as_ref().map_or(&golds[place][..], |all| all[mention].as_deref().unwrap_or_default())
        };
        let ranked = engine.rank_all(&documents, options, |place, mention, ranking| {
            ranked(engine, ranking, gold_of(place, mention), options)
        })?;
        Ok(batch
            .iter()
            .zip(ranked)
            .map(|(record, ranked)| score(engine, record, language, &ranked, fold, &options.retrieval.kinds))
            .collect::<Vec<_>>())
    };
    let mut all: Vec<Scored> = Vec::new();
    engine.for_batches_to_link(Input::File(path), reading, Some(options), work, |more| {
        all.extend(more);
        Ok(())
    })?;
    let warnings = all.iter_mut().flat_map(|scored| std::mem::take(&mut scored.warnings)).collect();
    all.retain(|scored| !scored.outcomes.is_empty());
    if all.is_empty() {
        return Err(Error::input(path, None, "there is no gold to score against", r#"give each mention its "uri""#));
    }
    Ok(summarise(path, all, warnings, &options.retrieval.kinds))
}

fn ranked(engine: &Engine, ranking: &Ranking, gold: &[String], options: &LinkOptions) -> Ranked {
    let gold = gold.iter().filter_map(|uri| engine.resolve(uri));
    Ranked {
        orders: [ranking.preselected(), ranking.candidates.iter().map(|scored| scored.entity).collect()],
        confidence: ranking.confidence(),
        linked: ranking.best().filter(|_| ranking.confidence() >= options.min_confidence),
        translatable: gold
            .filter(|&entity| engine.is_translatable(entity, ranking))
            .map(|entity| entity.id())
            .collect(),
    }
}

fn score(
    engine: &Engine,
    record: &Record,
    language: Option<Language>,
    ranked: &[Ranked],
    fold: Option<Fold>,
    kinds: &[Kind],
) -> Scored {
    let document = record.document(language);
    let mut scored = Scored { warnings: record.warnings.clone(), ..Scored::default() };
    let by_mention = record.gold_by_mention();
    let rank = |gold: &[String], order: &[u32]| {
        let entities: Vec<u32> = gold.iter().filter_map(|uri| Some(engine.resolve(uri)?.id())).collect();
        order.iter().position(|entity| entities.contains(entity)).map(|place| place + 1)
    };
    // Each case is some gold, and the mention that should name it.
    let cases: Vec<(Vec<String>, Option<usize>)> = match &by_mention {
        Some(golds) => golds.iter().zip(0..).filter_map(|(gold, place)| Some((gold.clone()?, Some(place)))).collect(),
        None => {
            let gold = record.gold().unwrap_or_default();
            let ranks = gold.chunks(1).map(|uri| ranked.iter().map(|one| rank(uri, &one.orders[1])).collect());
            let keywords: Vec<&str> = record.keywords.iter().map(String::as_str).collect();
            let places = paired(engine, &gold, &keywords, &ranks.collect::<Vec<_>>());
            // Where several keywords have it first, one that is linked to it counts.
            let linking = |uri| ranked.iter().position(|one| rank(uri, one.linked.as_slice()).is_some());
            gold.chunks(1).zip(places).map(|(uri, place)| (uri.to_vec(), linking(uri).or(place))).collect()
        }
    };
    for (gold, place) in
        cases.into_iter().filter(|(gold, _)| fold.is_none_or(|fold| gold.iter().any(|uri| fold.contains(uri))))
    {
        let none = Ranked::default();
        let (one, span) = (place.map_or(&none, |place| &ranked[place]), place.map(|place| &document.spans[place]));
        let ranks = one.orders.each_ref().map(|order| rank(&gold, order));
        let is_right = one.linked.map_or(gold.is_empty(), |linked| rank(&gold, &[linked]).is_some());
        let is_foreign = document.language.is_some_and(|language| language != engine.summary().language);
        let error = (!is_right).then(|| match ranks[1] {
            _ if gold.is_empty() => Cause::Nil,
            Some(1) => Cause::Nil,
            Some(_) => Cause::Ranking,
            None if is_foreign && rank(&gold, &one.translatable).is_none() => Cause::Translation,
            None => Cause::Retrieval,
        });
        let error = error.map(|cause| Cause::of_gold(engine, &gold, kinds).unwrap_or(cause));
        scored.tally.count(gold.is_empty(), one.linked.is_none(), error.is_none());
        scored.verdicts.extend(
            (by_mention.is_some() && !one.orders[1].is_empty()).then_some((one.confidence, ranks[1] == Some(1))),
        );
        let middle = span.and_then(|span| span.place.as_ref()).map_or(0, |place| place.start);
        let around = document.text.floor_char_boundary(middle.saturating_sub(80))
            ..document.text.floor_char_boundary(middle + 120);
        scored.outcomes.push(Outcome {
            mention: span.map(|span| span.mention.text.to_owned()).unwrap_or_default(),
            context: document.text[around].to_owned(),
            language: document.language,
            gold: gold.into_iter().next().map(|uri| engine.resolve(&uri).map_or(uri, |entity| entity.uri())),
            linked: one.linked.map(|id| engine.entity_with_id(id).uri()),
            confidence: Some(one.confidence),
            ranks,
            error,
        });
    }
    let is_wrong_link = |outcome: &&Outcome| outcome.linked.is_some() && outcome.error.is_some();
    scored.wrong_links = scored.outcomes.iter().filter(is_wrong_link).cloned().collect();
    if by_mention.is_none() {
        // A keyword that no gold entity is paired with has no outcome, but its link may be wrong too.
        let gold = record.gold().unwrap_or_default();
        for (one, span) in ranked.iter().zip(&document.spans) {
            let is_listed = scored.wrong_links.iter().any(|outcome| outcome.mention == span.mention.text);
            let linked = one.linked.filter(|&entity| !is_listed && rank(&gold, &[entity]).is_none());
            scored.wrong_links.extend(linked.map(|entity| Outcome {
                mention: span.mention.text.to_owned(),
                context: document.text[..document.text.floor_char_boundary(200)].to_owned(),
                language: document.language,
                gold: None,
                linked: Some(engine.entity_with_id(entity).uri()),
                confidence: Some(one.confidence),
                ranks: [None; 2],
                error: Some(Cause::Nil),
            }));
        }
        let links: std::collections::BTreeSet<u32> = ranked.iter().filter_map(|one| one.linked).collect();
        (scored.tally.links, scored.tally.nil_answers) = (links.len().max(scored.tally.right_links), 0);
    }
    scored
}

fn summarise(path: &Path, all: Vec<Scored>, warnings: Vec<String>, kinds: &[Kind]) -> LinkingScores {
    let tallies: Vec<Tally> = all.iter().map(|scored| scored.tally).collect();
    let total: Tally = tallies.iter().copied().sum();
    let [precision, recall, f1] = total.links_prf();
    let [macro_precision, macro_recall, macro_f1] = Tally::macro_prf(&tallies);
    let [nil_precision, nil_recall, nil_f1] = total.nil_prf().map(|value| (total.nil_gold > 0).then_some(value));
    let verdicts: Vec<(f32, bool)> = all.iter().flat_map(|scored| scored.verdicts.iter().copied()).collect();
    let counts = |one: &Tally| {
        vec![one.in_kb + one.nil_gold, one.right_links + one.right_nils, one.in_kb, one.links, one.right_links]
    };
    let wrong_links = all.iter().flat_map(|scored| scored.wrong_links.clone()).collect();
    let outcomes: Vec<Outcome> = all.into_iter().flat_map(|scored| scored.outcomes).collect();
    let mut errors = std::collections::BTreeMap::new();
    outcomes.iter().filter_map(|outcome| outcome.error).for_each(|cause| *errors.entry(cause).or_default() += 1);
    LinkingScores {
        file: path.display().to_string(),
        gold: outcomes.len(),
        in_kb: total.in_kb,
        not_in_home: errors.get(&Cause::NotInHome).copied().unwrap_or(0),
        ece_mentions: verdicts.len(),
        kinds_searched: kinds.to_vec(),
        by_document: Counts(tallies.iter().map(counts).collect()),
        accuracy: total.accuracy(),
        top_accuracy: percent(outcomes.iter().filter(|outcome| outcome.ranks[1] == Some(1)).count(), total.in_kb),
        in_kb_accuracy: (total.in_kb > 0).then(|| percent(total.right_links, total.in_kb)),
        precision,
        recall,
        f1,
        macro_precision,
        macro_recall,
        macro_f1,
        nil_precision,
        nil_recall,
        nil_f1,
        ece: calibration_error(&calibration(&verdicts)),
        calibration: calibration(&verdicts).to_vec(),
        intervals: intervals(&tallies),
        errors,
        warnings,
        outcomes,
        wrong_links,
    }
}

//! Scoring the annotation of raw text.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::report::percent;
use super::tally::{Tally, prf};
use crate::annotate::AnnotateOptions;
use crate::engine::Engine;
use crate::formats::{Input, ReadOptions, Record, gold_fault};
use crate::kb::iri;
use crate::text::Language;
use crate::{Error, Result};

/// The scores of one file, in percent.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md defines them")]
pub struct AnnotationScores {
    pub file: String,
    pub documents: usize,
    pub gold: usize,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub macro_f1: f64,
    pub span_precision: Option<f64>,
    pub span_recall: Option<f64>,
    pub span_f1: Option<f64>,
    pub links_per_document: f64,
    pub warnings: Vec<String>,
}

struct Scored {
    links: Tally,
    /// Right, found and gold, if the gold has places.
    spans: Option<[usize; 3]>,
    warnings: Vec<String>,
}

/// Annotates the texts of a file, and scores that against its gold.
pub fn annotation(
    engine: &Engine,
    path: &Path,
    reading: &ReadOptions,
    options: &AnnotateOptions,
) -> Result<AnnotationScores> {
    let work = |batch: &[Record], language| {
        let with_text = batch.iter().filter(|record| record.text.is_some() || record.spans.is_none());
        with_text.map(|record| score_annotation(engine, record, language, options, path)).collect::<Result<Vec<_>>>()
    };
    let mut all: Vec<Scored> = Vec::new();
    engine.for_batches(Input::File(path), reading, work, |more| {
        all.extend(more);
        Ok(())
    })?;
    let tallies: Vec<Tally> = all.iter().map(|scored| scored.links).collect();
    let total: Tally = tallies.iter().copied().sum();
    let spans = all.iter().filter_map(|scored| scored.spans).reduce(|a, b| [0, 1, 2].map(|at| a[at] + b[at]));
    if total.in_kb == 0 && spans.is_none_or(|spans| spans[2] == 0) {
        return Err(Error::input(path, None, "there is no gold to score against", r#"give each mention its "uri""#));
    }
    let [precision, recall, f1] = total.links_prf();
    let [span_precision, span_recall, span_f1] =
        [0, 1, 2].map(|at| spans.map(|[right, found, gold]| prf(right, found, gold)[at]));
    Ok(AnnotationScores {
        file: path.display().to_string(),
        documents: all.len(),
        gold: total.in_kb,
        precision,
        recall,
        f1,
        macro_f1: Tally::macro_prf(&tallies)[2],
        span_precision,
        span_recall,
        span_f1,
        links_per_document: percent(total.links, all.len()) / 100.0,
        warnings: all.into_iter().flat_map(|scored| scored.warnings).collect(),
    })
}

fn score_annotation(
    engine: &Engine,
    record: &Record,
    language: Option<Language>,
    options: &AnnotateOptions,
    path: &Path,
) -> Result<Scored> {
    let gold = record.gold().map_err(|fault| gold_fault(path, record, fault))?;
    let text = record
        .text
        .as_deref()
        .ok_or_else(|| gold_fault(path, record, r#"the record has no "text" or "context""#.to_owned()))?;
    let found = engine.annotate(text, record.language.or(language), options)?;
    let linked = found.iter().filter_map(|each| Some((&each.bytes, each.link.entity?.id())));
    let names = |uris: &[String], entity: u32| {
        uris.iter().any(|uri| engine.resolve(uri).is_some_and(|gold| gold.id() == entity))
    };
    let warnings = record.warnings.clone();
    let Some(spans) = &record.spans else {
        // A question's gold has no places. Only that of the kinds that are searched counts.
        let kind = |uri: &String| engine.resolve(uri).map_or_else(|| iri::kind(&iri::key(uri)), |entity| entity.kind());
        let gold: Vec<String> =
            gold.into_iter().filter(|uri| options.linking.retrieval.kinds.contains(&kind(uri))).collect();
        let entities: BTreeSet<u32> = linked.clone().map(|(_, entity)| entity).collect();
        let right_links = entities.iter().filter(|&&entity| names(&gold, entity)).count();
        return Ok(Scored {
            links: Tally { in_kb: gold.len(), links: linked.count(), right_links, ..Tally::default() },
            spans: None,
            warnings,
        });
    };
    if !spans.is_empty() && spans.iter().all(|span| span.place.is_none()) {
        return Err(gold_fault(path, record, r#"its mentions have no "start" and "end""#.to_owned()));
    }
    let mut by_place: FxHashMap<_, Vec<_>> = FxHashMap::default();
    spans
        .iter()
        .filter_map(|span| Some((&span.place.as_ref()?.1, span)))
        .for_each(|(bytes, span)| by_place.entry(bytes).or_default().push(span));
    let at = |bytes| by_place.get(bytes).into_iter().flatten();
    let right_links = linked
        .clone()
        .filter(|&(bytes, entity)| at(bytes).any(|span| names(span.gold.as_deref().unwrap_or_default(), entity)));
    let in_kb = spans.iter().filter(|span| span.gold.as_ref().is_some_and(|gold| !gold.is_empty())).count();
    let links = Tally { in_kb, links: linked.count(), right_links: right_links.count(), ..Tally::default() };
    let right_spans = found.iter().filter(|each| at(&each.bytes).next().is_some()).count();
    Ok(Scored { links, spans: Some([right_spans, found.len(), spans.len()]), warnings })
}

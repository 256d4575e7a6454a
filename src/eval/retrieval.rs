//! Recall and MRR. QALD does not pair keywords with URIs, so a gold URI has its best rank under any
//! keyword of its record.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::comparison::{Comparable, Counts};
use super::outcome::{Cause, Outcome, paired};
use super::report::percent;
use crate::candidates::{Options, Retrieval};
use crate::engine::{Engine, Task};
use crate::formats::{Answer, Fold, GOLD_FORM, Input, ReadOptions, Record, gold_fault};
use crate::kb::{Kind, iri};
use crate::text::Language;
use crate::{Error, Result};

const CUTS: [usize; 4] = [1, 10, 100, 1000];

/// Percentages over a set of gold URIs.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[allow(missing_docs, reason = "named as in the JSON")]
pub struct Recall {
    /// How many gold URIs there are.
    pub gold: usize,
    #[serde(rename = "recall@1")]
    pub at_1: f64,
    #[serde(rename = "recall@10")]
    pub at_10: f64,
    #[serde(rename = "recall@100")]
    pub at_100: f64,
    #[serde(rename = "recall@1000")]
    pub at_1000: f64,
    pub mrr: f64,
}

impl Recall {
    /// Ranks count from 1; `None` is a miss.
    fn of(ranks: &[Option<usize>]) -> Self {
        let percent = |sum: f64| 100.0 * sum / ranks.len().max(1) as f64;
        let within = |cut: usize| percent(ranks.iter().flatten().filter(|&&rank| rank <= cut).count() as f64);
        let mrr = percent(ranks.iter().flatten().fold(0.0, |sum, &rank| sum + 1.0 / rank as f64));
        Self { gold: ranks.len(), at_1: within(1), at_10: within(10), at_100: within(100), at_1000: within(1000), mrr }
    }
}

/// The scores of one file.
#[derive(Clone, Debug, Serialize)]
pub struct FileScores {
    /// The file's path.
    pub file: String,
    /// Over all of its gold.
    #[serde(flatten)]
    pub all: Recall,
    /// Over the gold of each kind that it has.
    pub kinds: BTreeMap<Kind, Recall>,
    /// How many records came with `xel_cr_results`, which were scored as they stood.
    pub given_results: usize,
    /// What [`super::compare`] needs.
    pub by_document: Counts,
    /// How each gold URI fared.
    #[serde(skip)]
    pub outcomes: Vec<Outcome>,
}

impl FileScores {
    fn new(path: &Path, records: Vec<Vec<(Kind, Outcome)>>, given_results: usize) -> Self {
        let of = |kinds: &[Kind]| {
            let wanted = records.iter().flatten().filter(|(kind, _)| kinds.contains(kind));
            Recall::of(&wanted.map(|(_, outcome)| outcome.ranks[0]).collect::<Vec<_>>())
        };
        let counts = |record: &Vec<(Kind, Outcome)>| {
            let within = |cut| record.iter().filter_map(|each| each.1.ranks[0]).filter(|&rank| rank <= cut).count();
            [record.len()].into_iter().chain(CUTS.map(within)).collect()
        };
        Self {
            file: path.display().to_string(),
            all: of(&Kind::ALL),
            kinds: Kind::ALL
                .into_iter()
                .map(|kind| (kind, of(&[kind])))
                .filter(|(_, recall)| recall.gold > 0)
                .collect(),
            given_results,
            by_document: Counts(records.iter().map(counts).collect()),
            outcomes: records.into_iter().flatten().map(|(_, outcome)| outcome).collect(),
        }
    }
}

impl Comparable for FileScores {
    const MEASURES: &[&str] = &["recall@1", "recall@10", "recall@100", "recall@1000"];

    fn counts(&self) -> &Counts {
        &self.by_document
    }

    fn measures(sum: &[usize]) -> Vec<f64> {
        sum.iter().skip(1).map(|&found| percent(found, sum[0])).collect()
    }
}

/// Scores retrieval on a file of records with gold `uris`. Results that a record brings are scored as they are.
/// With a `fold`, only its gold counts.
pub fn retrieval(
    engine: &Engine,
    path: &Path,
    reading: &ReadOptions,
    fold: Option<Fold>,
    options: &Options,
) -> Result<FileScores> {
    let gold = |record: &Record| {
        let uris = record.gold().map_err(|fault| gold_fault(path, record, fault))?;
        Ok(uris.into_iter().filter(|uri| fold.is_none_or(|fold| fold.contains(uri))).collect::<Vec<_>>())
    };
    let rank_batch = |batch: &[Record], language| {
        let (mut ranks, mut given) = (Vec::new(), 0);
        for record in batch {
            let (gold, fault) = (gold(record)?, |fault| gold_fault(path, record, fault));
            let mut lists = given_keys(record).map_err(fault)?;
            given += usize::from(lists.is_some());
            if lists.is_none() && !gold.is_empty() {
                for Answer { findings, .. } in options.answer(engine, std::slice::from_ref(record), language)? {
                    let keys = |found: &Retrieval<'_>| {
                        found.candidates.iter().map(|each| each.entity.key().to_vec()).collect()
                    };
                    lists =
                        Some(record.keywords.iter().cloned().zip(findings.map_err(fault)?.iter().map(keys)).collect());
                }
            }
            let lists = lists.filter(|_| !gold.is_empty());
            ranks
                .extend(lists.map(|lists| {
                    outcomes(engine, record, record.language.or(language), &gold, &lists, &options.kinds)
                }));
        }
        Ok((ranks, given))
    };
    let (mut ranks, mut given_results) = (Vec::new(), 0);
    engine.for_batches(Input::File(path), reading, rank_batch, |(more, given)| {
        ranks.extend(more);
        given_results += given;
        Ok(())
    })?;
    if ranks.is_empty() {
        return Err(Error::input(path, None, "there is no gold to score against", GOLD_FORM));
    }
    Ok(FileScores::new(path, ranks, given_results))
}

/// Each keyword with its candidates, as [`iri::key`] spells them.
type Lists = Vec<(String, Vec<Vec<u8>>)>;

fn outcomes(
    engine: &Engine,
    record: &Record,
    language: Option<Language>,
    gold: &[String],
    lists: &Lists,
    kinds: &[Kind],
) -> Vec<(Kind, Outcome)> {
    let key = |uri: &String| engine.resolve(uri).map_or_else(|| iri::key(uri), |entity| iri::key(&entity.uri()));
    let ranks_of = |key: String| {
        lists.iter().map(|list| Some(list.1.iter().position(|found| found == key.as_bytes())? + 1)).collect()
    };
    let ranks: Vec<Vec<Option<usize>>> = gold.iter().map(key).map(ranks_of).collect();
    let places = paired(engine, gold, &lists.iter().map(|list| list.0.as_str()).collect::<Vec<_>>(), &ranks);
    let outcome = |((uri, ranks), place): ((&String, &Vec<Option<usize>>), Option<usize>)| {
        let (rank, list) = (ranks.iter().flatten().min().copied(), place.map(|place| &lists[place]));
        let missed = || Cause::of_gold(engine, std::slice::from_ref(uri), kinds).unwrap_or(Cause::Retrieval);
        let outcome = Outcome {
            mention: list.map(|list| list.0.clone()).unwrap_or_default(),
            context: record.whole_text().chars().take(200).collect(),
            language,
            gold: Some(iri::uri(key(uri).as_bytes())),
            linked: list.and_then(|list| list.1.first()).map(|first| iri::uri(first)),
            confidence: None,
            ranks: [rank; 2],
            error: (rank != Some(1)).then(|| rank.map_or_else(missed, |_| Cause::Ranking)),
        };
        (engine.entity(uri).map_or(iri::kind(&key(uri)), |entity| entity.kind()), outcome)
    };
    gold.iter().zip(&ranks).zip(places).map(outcome).collect()
}

fn given_keys(record: &Record) -> Result<Option<Lists>, String> {
    let keys = |list: Vec<(String, f64)>| list.iter().map(|(uri, _)| iri::key(uri).into_bytes()).collect();
    Ok(record
        .given_results()?
        .map(|results| results.into_iter().map(|(keyword, list)| (keyword, keys(list))).collect()))
}

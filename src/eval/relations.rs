//! Scoring relations as SemEval-2010 task 8 does: the direction must be right, and none is no class.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use super::Matches;
use super::report::percent;
use crate::engine::{Engine, RelationGold, relation_gold};
use crate::formats::Fold;
use crate::relations::Relation;
use crate::{Error, Progress, Result};

/// The scores of a relation model on one file, in percent.
#[derive(Clone, Debug, Serialize)]
pub struct RelationScores {
    /// The file's path, or `distant`.
    pub file: String,
    /// How many pairs it has.
    pub pairs: usize,
    /// Over all pairs, those without a relation too.
    pub accuracy: f64,
    /// The mean F1 of the relations in the gold: SemEval's official score.
    pub macro_f1: f64,
    /// Over all relations at once.
    #[serde(flatten)]
    pub all: Matches,
    /// Over each.
    pub kinds: BTreeMap<String, Matches>,
}

/// Scores the engine's relation model on the gold, or on one fold of it.
pub fn relations(
    engine: &Engine,
    source: RelationGold,
    fold: Option<Fold>,
    progress: &Progress,
) -> Result<RelationScores> {
    let known: BTreeSet<&str> = engine.known_relations()?.iter().map(|relation| relation.name.as_str()).collect();
    let mut gold = relation_gold(engine, source, progress)?;
    gold.retain(|each| fold.is_none_or(|fold| fold.contains(&each.key)));
    let path = if let RelationGold::File(path, _) = source { path } else { Path::new("distant") };
    let unknown = gold
        .iter()
        .find_map(|each| Some((each.line, &each.relation.as_ref().filter(|gold| !known.contains(&*gold.name))?.name)));
    if let Some((line @ 1.., name)) = unknown {
        return Err(Error::input(
            path,
            Some(line),
            format!("the model has no relation {name:?}"),
            "mend the label, or train on it",
        ));
    }
    let answers = engine.relate(&gold.iter().map(|each| &each.pair).collect::<Vec<_>>())?;
    let both: Vec<[Option<&Relation>; 2]> =
        gold.iter().zip(answers).map(|(gold, answer)| [gold.relation.as_ref(), answer.relation]).collect();
    Ok(RelationScores::new(path, &both))
}

impl RelationScores {
    /// From each pair's gold and answer.
    fn new(path: &Path, both: &[[Option<&Relation>; 2]]) -> Self {
        let score = |name: Option<&str>| {
            let counts = |relation: Option<&Relation>| {
                relation.is_some_and(|relation| name.is_none_or(|name| relation.name == name))
            };
            let right = both.iter().filter(|[gold, answer]| gold == answer && counts(*gold)).count();
            let [gold, found] = [0, 1].map(|side| both.iter().filter(|each| counts(each[side])).count());
            Matches::new(right, found, gold)
        };
        let names: BTreeSet<&str> = both.iter().filter_map(|[gold, _]| Some((*gold)?.name.as_str())).collect();
        let kinds: BTreeMap<String, Matches> =
            names.into_iter().map(|name| (name.to_owned(), score(Some(name)))).collect();
        Self {
            file: path.display().to_string(),
            pairs: both.len(),
            accuracy: percent(both.iter().filter(|[gold, answer]| gold == answer).count(), both.len()),
            macro_f1: kinds.values().map(|each| each.f1).sum::<f64>() / kinds.len().max(1) as f64,
            all: score(None),
            kinds,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_direction_is_wrong_and_none_is_no_class() {
        let [cause, caused, part] = [("cause", false), ("cause", true), ("part", false)]
            .map(|(name, is_reversed)| Relation { name: name.to_owned(), is_reversed });
        let [cause, caused, part] = [&cause, &caused, &part].map(Some);
        let scores = RelationScores::new(
            Path::new(""),
            &[[cause, cause], [cause, caused], [part, part], [None, part], [None, None]],
        );
        assert_eq!((scores.accuracy, scores.kinds["cause"].f1, scores.all.precision), (60.0, 50.0, 50.0));
        assert!((scores.macro_f1 - (50.0 + 200.0 / 3.0) / 2.0).abs() < 1e-9);
    }
}

//! Gold for relations: from a file, or by distant supervision, which labels the home's abstracts with its own facts.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;

use crate::annotate::AnnotateOptions;
use crate::engine::Engine;
use crate::formats::{self, ReadOptions};
use crate::index::{Entity, family_of};
use crate::kb::iri::local_name;
use crate::relations::{Labelled, Relation, pairs_in};
use crate::{Error, Progress, Result};

/// Of a larger knowledge base, an even sample is read.
const MAX_ABSTRACTS: usize = 30_000;
/// A property with fewer sentences is not learned.
const MIN_EXAMPLES: usize = 20;
const MAX_EXAMPLES: usize = 1000;
/// So many pairs without a fact are kept for each one with.
const NEGATIVES: usize = 1;
/// A mention that starts within so many bytes of an abstract is its own entity.
const ARTICLE_BYTES: usize = 4;

/// A pair with its facts: a property, and whether its subject is the second entity.
type WithFacts<'a> = (Labelled, Vec<(&'a str, bool)>);

/// Where pairs of entities with their relations come from.
#[derive(Clone, Copy, Debug)]
pub enum RelationGold<'a> {
    /// A file, and how to read it.
    File(&'a Path, &'a ReadOptions),
    /// The home's abstracts, labelled with its facts.
    Distant,
}

pub fn relation_gold(engine: &Engine, gold: RelationGold, progress: &Progress) -> Result<Vec<Labelled>> {
    match gold {
        RelationGold::File(path, options) => {
            let mut all = formats::relations::read(path, options)?;
            let words =
                all.iter().filter(|each| each.pair.language.is_none()).flat_map(|each| each.pair.text.split(' '));
            let language = words.clone().next().and_then(|_| engine.language_of_dataset(path, words, options));
            all.iter_mut().for_each(|each| each.pair.language = each.pair.language.or(language));
            Ok(all)
        }
        RelationGold::Distant => engine.guarded(|| distant_pairs(engine, progress)),
    }
}

/// Each pair of entities in a sentence gets the property that the knowledge base has between them, or none.
fn distant_pairs(engine: &Engine, progress: &Progress) -> Result<Vec<Labelled>> {
    let index = &engine.retriever.index;
    let described =
        index.entities.all().filter(|entity| entity.description().is_some() && entity.facts().next().is_some());
    let sample: Vec<Entity> = described.collect();
    let sample: Vec<Entity> = evenly(sample, MAX_ABSTRACTS).collect();
    let bar = progress.bar("labelling abstracts", sample.len() as u64);
    let found = sample.par_iter().map(|&entity| pairs_of_abstract(engine, entity).inspect(|_| bar.inc(1)));
    let found: Vec<WithFacts> = found.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();

    // By local name: the least URI that has it, and its uses.
    let mut properties: BTreeMap<&str, (&str, usize)> = BTreeMap::new();
    for &(uri, _) in found.iter().flat_map(|(_, facts)| facts) {
        let entry = properties.entry(local_name(uri)).or_insert((uri, 0));
        *entry = (entry.0.min(uri), entry.1 + 1);
    }
    let mut groups: BTreeMap<Option<&str>, Vec<Labelled>> = BTreeMap::new();
    for (mut labelled, facts) in found {
        let facts = facts.into_iter().map(|(uri, is_reversed)| (properties[local_name(uri)], is_reversed));
        let best = facts.min_by_key(|&((uri, uses), is_reversed)| (Reverse(uses), is_reversed, uri));
        labelled.relation = best.map(|((uri, _), is_reversed)| Relation { name: uri.to_owned(), is_reversed });
        groups.entry(best.map(|((uri, _), _)| uri)).or_default().push(labelled);
    }
    let negatives = groups.remove(&None).unwrap_or_default();
    let learnable = groups.into_values().filter(|group| group.len() >= MIN_EXAMPLES);
    let mut all: Vec<Labelled> = learnable.flat_map(|group| evenly(group, MAX_EXAMPLES)).collect();
    if all.is_empty() {
        let cause = format!("no property links the entities of {MIN_EXAMPLES} sentences in this home's abstracts");
        return Err(Error::home(
            engine.home.path(),
            cause,
            "build the index with abstracts and facts, as `xel setup` does",
        ));
    }
    all.extend(evenly(negatives, NEGATIVES * all.len()));
    Ok(all)
}

fn pairs_of_abstract<'a>(engine: &'a Engine, own: Entity<'a>) -> Result<Vec<WithFacts<'a>>> {
    let (text, language) = (own.description().unwrap_or_default(), Some(engine.retriever.index.language()));
    let mut mentions = engine.annotate(text, language, &AnnotateOptions::default())?;
    if let Some(first) = mentions.first_mut().filter(|first| first.bytes.start <= ARTICLE_BYTES) {
        first.link.entity = Some(own);
        first.entity_type = first.entity_type.take().or(family_of(own).map(str::to_owned));
    }
    let label = |candidate: crate::relations::Candidate<'a>| {
        let [first, second] = candidate.entities;
        let between = |(from, to, is_reversed): (Entity<'a>, Entity<'a>, bool)| {
            from.facts().filter(move |fact| fact.1.id() == to.id()).map(move |fact| (fact.0, is_reversed))
        };
        let facts: Vec<_> = [(first, second, false), (second, first, true)].into_iter().flat_map(between).collect();
        let mut uris = candidate.entities.map(|entity| entity.uri());
        uris.sort();
        // That there is no fact says something only of entities that facts are known of.
        let is_telling = !facts.is_empty() || candidate.entities.iter().any(|entity| entity.facts().next().is_some());
        is_telling.then(|| (Labelled { pair: candidate.pair, relation: None, key: uris.join(" "), line: 0 }, facts))
    };
    Ok(pairs_in(text, language, &mentions).into_iter().filter_map(label).collect())
}

/// At most `count` of them.
fn evenly<T>(all: Vec<T>, count: usize) -> impl Iterator<Item = T> {
    let total = all.len();
    all.into_iter().enumerate().filter(move |(place, _)| place * count % total < count).map(|(_, each)| each)
}

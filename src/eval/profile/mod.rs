//! The measures of a linking corpus that hfts defines (Waitelonis et al., 2019), with the counts taken from the home.

mod condition;
mod nif;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use condition::Condition;
pub use nif::profiles_as_nif;

use crate::Result;
use crate::engine::Engine;
use crate::formats::{Input, ReadOptions, Record, gold_fault};
use crate::index::Entity;
use crate::text::{self, Language};

/// The measures of a mention. One that the home cannot give is `None`.
#[derive(Clone, Debug, Default, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md defines them")]
pub struct MentionProfile {
    pub start: Option<usize>,
    pub end: Option<usize>,
    pub text: String,
    pub uri: Option<String>,
    pub ambiguity_entity: usize,
    pub ambiguity_surface_form: usize,
    pub diversity_entity: f64,
    pub diversity_surface_form: f64,
    pub recallable: bool,
    pub pagerank: Option<f32>,
    pub hits: Option<f32>,
    pub types: Vec<String>,
    #[serde(skip)]
    entity: Option<u32>,
    /// How many entities have its text as a name, which may be none.
    #[serde(skip)]
    meanings: usize,
}

/// The measures of a document.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md defines them")]
pub struct DocumentProfile {
    pub id: serde_json::Value,
    /// `None` for mentions whose document is missing. They count in the micro measures only.
    pub text: Option<String>,
    pub lang: Option<Language>,
    pub words: usize,
    pub annotations: usize,
    #[serde(flatten)]
    pub means: Means,
    pub density: f64,
    pub mentions: Vec<MentionProfile>,
    #[serde(skip)]
    record: Record,
}

/// Means over some mentions, or 0 if there are none.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md defines them")]
pub struct Means {
    pub ambiguity_entities: f64,
    pub ambiguity_surface_forms: f64,
    pub diversity_entities: f64,
    pub diversity_surface_forms: f64,
    pub max_recall: f64,
    pub pagerank: f64,
    pub hits: f64,
}

/// The measures of a corpus.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs, reason = "docs/evaluation.md defines them")]
pub struct Profile {
    pub file: String,
    pub documents: usize,
    pub mentions: usize,
    pub words: usize,
    pub not_annotated: f64,
    pub micro_density: f64,
    pub macro_density: f64,
    /// Each of [`Means`], as `micro_…` and as `macro_…`.
    #[serde(flatten)]
    pub means: indexmap::IndexMap<String, f64>,
    /// How many mentions have each class.
    pub types: BTreeMap<String, usize>,
    pub warnings: Vec<String>,
    pub per_document: Vec<DocumentProfile>,
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    sum / count.max(1) as f64
}

impl Means {
    fn of<'a>(mentions: impl Iterator<Item = &'a MentionProfile> + Clone) -> Self {
        let of = |measure: fn(&MentionProfile) -> Option<f64>| mean(mentions.clone().filter_map(measure));
        Self {
            ambiguity_entities: of(|one| Some(one.ambiguity_entity as f64)),
            ambiguity_surface_forms: of(|one| Some(one.ambiguity_surface_form as f64)),
            diversity_entities: of(|one| Some(one.diversity_entity)),
            diversity_surface_forms: of(|one| Some(one.diversity_surface_form)),
            max_recall: of(|one| Some(one.recallable.into())),
            pagerank: of(|one| one.pagerank.map(f64::from)),
            hits: of(|one| one.hits.map(f64::from)),
        }
    }

    fn named(&self) -> Vec<(String, f64)> {
        let fields: indexmap::IndexMap<String, f64> =
            serde_json::to_value(self).and_then(serde_json::from_value).unwrap_or_default();
        fields.into_iter().collect()
    }
}

/// Measures a corpus whose mentions have gold, or the part of it that meets all `conditions`.
pub fn profile(engine: &Engine, path: &Path, reading: &ReadOptions, conditions: &[Condition]) -> Result<Profile> {
    let work = |batch: &[Record], language| {
        let document = |record| engine.guarded(|| profile_document(engine, record, language, path));
        batch.iter().map(document).collect::<Result<Vec<_>>>()
    };
    let mut documents: Vec<DocumentProfile> = Vec::new();
    engine.for_batches(Input::File(path), reading, work, |more| {
        documents.extend(more);
        Ok(())
    })?;
    let warnings = documents.iter().flat_map(|document| document.record.warnings.clone()).collect();
    let names = engine.guarded(|| Ok(count_names(engine, &documents)))?;
    measure(&mut documents, &names);
    if !conditions.is_empty() {
        documents.iter_mut().for_each(|each| {
            each.mentions.retain(|one| conditions.iter().all(|condition| condition.admits_mention(one)))
        });
        measure(&mut documents, &names);
        documents.retain(|document| conditions.iter().all(|condition| condition.admits_document(document)));
        measure(&mut documents, &names);
    }
    Ok(Profile::new(path, documents, warnings))
}

fn profile_document(
    engine: &Engine,
    record: &Record,
    language: Option<Language>,
    path: &Path,
) -> Result<DocumentProfile> {
    let unpaired = || "its gold is not paired with its mentions".to_owned();
    let golds = record.gold().and_then(|_| record.gold_by_mention().ok_or_else(unpaired));
    let golds = golds.map_err(|fault| gold_fault(path, record, fault))?;
    let document = record.document(language);
    let mut mentions = Vec::new();
    for (number, gold) in golds.into_iter().enumerate().filter_map(|(number, gold)| Some((number, gold?))) {
        let text = document.spans[number].mention.text;
        let meanings = engine.entities_named(text)?;
        let entities: Vec<Entity> = gold.iter().filter_map(|uri| engine.resolve(uri)).collect();
        let points = record.spans.as_ref().and_then(|spans| spans[number].place.clone()).map(|place| place.0);
        let (start, end) = points.map(|points| (points.start, points.end)).unzip();
        mentions.push(MentionProfile {
            start,
            end,
            text: text.to_owned(),
            uri: gold.into_iter().next(),
            ambiguity_surface_form: meanings.len().max(1),
            recallable: entities.iter().any(|entity| meanings.contains(&entity.id())),
            pagerank: entities.first().and_then(Entity::pagerank),
            hits: entities.first().and_then(Entity::authority),
            types: all_types(&entities),
            entity: entities.first().map(Entity::id),
            meanings: meanings.len(),
            ..MentionProfile::default()
        });
    }
    Ok(DocumentProfile {
        id: record.id(),
        text: record.text.clone(),
        lang: document.language,
        words: document.text.split(' ').filter(|piece| !piece.trim().is_empty()).count(),
        annotations: 0,
        means: Means::default(),
        density: 0.0,
        mentions,
        record: record.clone(),
    })
}

/// How many names each entity of the corpus has.
fn count_names(engine: &Engine, documents: &[DocumentProfile]) -> FxHashMap<u32, usize> {
    let entities = documents.iter().flat_map(|document| &document.mentions).filter_map(|mention| mention.entity);
    let mut counts: FxHashMap<u32, usize> = entities.map(|entity| (entity, 0)).collect();
    for entity in engine.entity_of_each_name() {
        counts.get_mut(&entity).into_iter().for_each(|count| *count += 1);
    }
    counts
}

/// With the classes above them.
fn all_types(entities: &[Entity]) -> Vec<String> {
    let (mut found, mut open) = (BTreeSet::new(), entities.iter().flat_map(Entity::types).collect::<Vec<_>>());
    while let Some(class) = open.pop() {
        if found.insert(class.uri()) {
            open.extend(class.types());
        }
    }
    found.into_iter().collect()
}

/// Fills in what depends on the whole corpus.
fn measure(documents: &mut [DocumentProfile], names: &FxHashMap<u32, usize>) {
    let surface = |mention: &MentionProfile| text::normalise(&mention.text).replace('_', " ");
    let identity = |mention: &MentionProfile| mention.entity.ok_or(mention.uri.clone());
    let pairs: BTreeSet<_> =
        documents.iter().flat_map(|each| &each.mentions).map(|one| (identity(one), surface(one))).collect();
    let (mut surfaces, mut entities) = (BTreeMap::<_, f64>::new(), BTreeMap::<_, f64>::new());
    for (entity, text) in pairs {
        *surfaces.entry(entity).or_default() += 1.0;
        *entities.entry(text).or_default() += 1.0;
    }
    let share = |used: f64, known: usize| if known == 0 { 0.0 } else { used / known as f64 };
    for document in documents {
        for mention in &mut document.mentions {
            let known = mention.entity.map_or(0, |entity| names[&entity]);
            mention.ambiguity_entity = known.max(1);
            mention.diversity_entity = share(surfaces[&identity(mention)], known);
            mention.diversity_surface_form = share(entities[&surface(mention)], mention.meanings);
        }
        document.annotations = document.mentions.len();
        document.means = Means::of(document.mentions.iter());
        document.density = share(document.annotations as f64, document.words);
    }
}

impl Profile {
    fn new(path: &Path, all: Vec<DocumentProfile>, warnings: Vec<String>) -> Self {
        let (mentions, documents) =
            (all.iter().flat_map(|each| &each.mentions), all.iter().filter(|each| each.text.is_some()));
        let words: usize = documents.clone().map(|document| document.words).sum();
        let by_document: Vec<_> = documents.clone().map(|document| document.means.named()).collect();
        let micro_and_macro = |(place, (name, micro)): (usize, (String, f64))| {
            [
                (format!("micro_{name}"), micro),
                (format!("macro_{name}"), mean(by_document.iter().map(|named| named[place].1))),
            ]
        };
        let mut types = BTreeMap::new();
        mentions
            .clone()
            .flat_map(|mention| &mention.types)
            .for_each(|class| *types.entry(class.clone()).or_default() += 1);
        Self {
            file: path.display().to_string(),
            documents: documents.clone().count(),
            mentions: mentions.clone().count(),
            words,
            not_annotated: mean(documents.clone().map(|document| document.mentions.is_empty().into())),
            micro_density: if words == 0 { 0.0 } else { mentions.clone().count() as f64 / words as f64 },
            macro_density: mean(documents.map(|document| document.density)),
            means: Means::of(mentions).named().into_iter().enumerate().flat_map(micro_and_macro).collect(),
            types,
            warnings,
            per_document: all,
        }
    }
}

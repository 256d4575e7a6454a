//! Whether an entity is a named thing or a concept, and whether a whole home is a list of terms. Neither needs a text.

use quick_cache::sync::Cache;

use crate::annotate::ner::NerModel;
use crate::candidates::Retriever;
use crate::index::{Entity, Index};
use crate::kb::{Kind, Origin};
use crate::text::{self, Language, Trigrams};

const CACHED_ENTITIES: usize = 65_536;
const COMPARED_LABELS: usize = 6;
const SAMPLED_LABELS: usize = 300;
/// A home is a list of terms if this share of its labels has a word that is usually in lower case.
const MIN_TERM_SHARE: f32 = 0.5;

#[derive(Clone, Copy)]
pub struct EntityKind {
    /// From -1 if running text writes its label in lower case, to 1 if with capitals.
    pub usual_case: f32,
    /// From -1 if its labels in other languages are translations, to 1 if they are the same word; 0 if unknown.
    pub cognates: f32,
    /// Whether its label is a day, a month or a year.
    pub is_date: bool,
}

pub struct EntityKinds {
    cache: Cache<u32, EntityKind>,
    /// Whether the home's entries are mentions though they are common nouns, as diseases or skills are.
    pub is_term_home: bool,
}

/// From -1 for a normalized word that English writes in lower case to 1 for a name; 0 if that is unknown.
pub fn usual_case(model: &NerModel, word: &str) -> f32 {
    model
        .lexicon(Some(Language::ENGLISH))
        .and_then(|english| english.capitals(word))
        .map_or(0.0, |share| 2.0 * share - 1.0)
}

impl EntityKinds {
    pub fn of(index: &Index) -> Self {
        let (model, count) = (NerModel::built_in(), index.summary.kb.resources);
        let is_term = |entity: &Entity| {
            let (label, words) = (entity.label(), index.analyser.main_words(&entity.label()));
            let is_common = |word: &String| usual_case(&model, word) < -0.5;
            index.record(entity.id()).family().is_none_or(|family| family == "MISC")
                && !words.iter().skip(1).any(|word| text::is_legal_form(word))
                && (label.starts_with(char::is_lowercase) || words.iter().any(is_common))
        };
        let entities = index
            .entities
            .all()
            .take_while(|_| index.summary.is_table())
            .filter(|entity| entity.kind() == Kind::Resource);
        let sample: Vec<Entity> = entities.step_by(count.div_ceil(SAMPLED_LABELS).max(1)).collect();
        let is_term_home = sample.iter().copied().filter(is_term).count() as f32 > MIN_TERM_SHARE * sample.len() as f32;
        Self { cache: Cache::new(CACHED_ENTITIES), is_term_home }
    }

    pub fn get(&self, entity: u32, retriever: &Retriever) -> EntityKind {
        self.cache.get(&entity).unwrap_or_else(|| {
            let kind = compute_kind(entity, retriever);
            self.cache.insert(entity, kind);
            kind
        })
    }
}

fn compute_kind(entity: u32, Retriever { index, names, .. }: &Retriever) -> EntityKind {
    let (label, analyze) = (index.entities.get(entity).label(), |name: &str| {
        text::AnalyzedName::without_stems(name, index.analyser).plain
    });
    let (plain, main) = (analyze(&label), label.split(" (").next().unwrap_or_default());
    let usual_case = match main.rsplit_once(' ') {
        Some((_, last)) => {
            f32::from(last.starts_with(char::is_uppercase)) - f32::from(last.starts_with(char::is_lowercase))
        }
        None if !main.contains(char::is_lowercase) => 1.0,
        None => usual_case(&NerModel::built_in(), &plain),
    };
    // Capitals inside a label show that it is a name, without the cost of reading others.
    let labels = names.names_of(index, entity).take_while(|_| usual_case < 1.0 || !main.contains(' '));
    let labels = labels.filter(|(_, name)| name.language > 0 && name.origin() <= Origin::Label);
    let labels =
        labels.take(3 * COMPARED_LABELS).map(|(number, _)| index.text_of(number)).filter(|label| text::is_latin(label));
    let own = Trigrams::new(&plain);
    let (sum, count) = labels
        .take(COMPARED_LABELS)
        .fold((0.0, 0.0), |(sum, count), label| (sum + own.dice(&Trigrams::new(&analyze(&label))), count + 1.0));
    // The names of countries and organizations are translated too.
    let is_named = matches!(index.record(entity).family(), Some("PER" | "LOC" | "ORG"));
    EntityKind {
        usual_case,
        cognates: ((2.0 * sum - count) / (count + 1.0)).max(if is_named { 0.0 } else { -1.0 }),
        is_date: super::features::is_in_calendar(&plain) || plain.parse::<u16>().is_ok(),
    }
}

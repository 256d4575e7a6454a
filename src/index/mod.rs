//! The index of a home: entities, their names, and the search over those names.
//!
//! It has one layer from the last build, and a small one over it if there have been updates. Names, stems and
//! entities are numbered across both, so that no caller sees the layers.

mod base;
mod build;
mod columns;
mod directory;
mod entities;
mod entity;
mod exact;
mod families;
mod features;
mod keys;
mod names;
mod overlap;
mod phrases;
mod postings;
mod prefix;
mod query;
mod rarity;
mod search;
mod spelling;
mod summary;
mod top;

pub use base::{MAX_IDF, POINTS_PER_UNIT, Place, term_cost, to_points};
pub use build::{Revision, write};
pub use columns::{ACRONYM_LETTERS, code_key, split_items, value_key};
pub use entities::Entities;
pub use entity::Entity;
pub use families::{FAMILIES, MAX_DEPTH, family_of, family_of_class, head_noun, letters, qualifier_head};
pub use features::{StoredTerm, TermGroup};
pub use keys::Keys;
pub use names::{Form, Name, Token};
pub use overlap::Overlap;
pub use phrases::{MAX_PHRASE_WORDS, Phrase};
pub use postings::Stem;
pub use query::{Edge, Query, Slots};
pub use search::Filter;
pub use spelling::SearchBreadth;
pub use summary::IndexSummary;
pub use top::{Hit, Top};

use std::cmp::Reverse;
use std::path::Path;

use crate::home::{Bundle, Home, Part, Table};
use crate::kb::Origin;
use crate::text::{Analyser, AnalyzedName, Language, Sound};
use crate::{Error, Result};
use features::FeatureTables;
use names::Names;
use phrases::Phrases;
use postings::{ListPointer, Postings};
use rarity::Rarities;
use spelling::{SimilarWord, Spelling};

struct Layer {
    /// The number of its first name.
    first_name: u32,
    names: Names,
    postings: Postings,
    spelling: Spelling,
    phrases: Phrases,
    /// Its stems that the build has too, as their numbers there and here. Its others are numbered after the build's.
    shared_stems: Table<[u32; 2]>,
    first_stem: u32,
    /// Only queries need them. See [`Index::open_with_features`].
    features: Option<FeatureTables>,
}

impl Layer {
    fn open(bundle: &Bundle, below: Option<&Layer>) -> Result<Self> {
        Ok(Self {
            first_name: below.map_or(0, |below| below.names.names.len() as u32),
            first_stem: below.map_or(0, |below| below.names.stem_count()),
            names: Names::open(bundle)?,
            postings: Postings::open(bundle)?,
            spelling: Spelling::open(bundle)?,
            phrases: Phrases::open(bundle)?,
            shared_stems: bundle.table("stem.shared")?,
            features: None,
        })
    }

    /// A stem's place in this layer's dictionary.
    fn ordinal(&self, stem: u32) -> Option<u32> {
        let shared = || Some(self.shared_stems[self.shared_stems.binary_search_by_key(&stem, |pair| pair[0]).ok()?][1]);
        stem.checked_sub(self.first_stem).or_else(shared)
    }

    fn list(&self, list: postings::List, stem: u32) -> ListPointer {
        self.ordinal(stem).map(|ordinal| self.postings.list_at(list, ordinal)).unwrap_or_default()
    }
}

pub struct Index {
    pub entities: Entities,
    pub analyser: Analyser,
    pub rarities: Rarities,
    /// With the updates.
    pub summary: IndexSummary,
    pub bundle: Bundle,
    built: Layer,
    overlay: Option<Layer>,
}

impl Index {
    pub fn summary_of(home: &Home) -> Result<Option<IndexSummary>> {
        home.bundle(Part::Updates)?.or(home.bundle(Part::Index)?).map(|bundle| bundle.json("summary")).transpose()
    }

    /// The main language of the index in `folder`, if it has one that can be read.
    pub fn language_in(folder: &Path) -> Option<Language> {
        Some(Home::open(folder).ok()?.bundle(Part::Index).ok()??.json::<IndexSummary>("summary").ok()?.language)
    }

    pub fn open(home: &Home) -> Result<Self> {
        home.guarded(|| Self::of_layers(home, home.bundle(Part::Updates)?))
    }

    /// The index for queries. Builds and updates open it before its features exist.
    pub fn open_with_features(home: &Home) -> Result<Self> {
        let (mut index, built) = (Self::open(home)?, home.has(Part::Features));
        let without_updates = (!built).then(|| Self::without_updates(home)).transpose()?;
        let built =
            home.derived_bundle(Part::Features, |out| without_updates.as_ref().unwrap_or(&index).write_features(out))?;
        let updated =
            index.overlay.as_ref().map(|_| home.derived_bundle(Part::UpdatedFeatures, |out| index.write_features(out)));
        for (layer, bundle) in
            [&mut index.built].into_iter().chain(&mut index.overlay).zip([Ok(built)].into_iter().chain(updated))
        {
            let bundle = bundle?;
            layer.features = Some(FeatureTables::open(&bundle)?);
            layer.postings.open_stem_table(&bundle)?;
        }
        Ok(index)
    }

    /// The analysis of a mention or a cell.
    pub fn analyze(&self, text: &str) -> AnalyzedName {
        let find_stem = |_, spelling: &str| self.stem_number(&self.analyser.stem(spelling));
        AnalyzedName::new(text, self.analyser, |index, word| find_stem(index, word).map(|stem| self.with_rarity(stem)))
    }

    /// The analysis of an indexed name, whose stems are stored.
    pub fn analyze_name(&self, number: u32) -> AnalyzedName {
        let tokens = self.tokens(number);
        AnalyzedName::new(&self.text_of(number), self.analyser, |index, _| {
            Some(self.with_rarity(tokens.get(index)?.stem()))
        })
    }

    fn with_rarity(&self, stem: u32) -> (u32, f32) {
        (stem, self.idf(stem) / MAX_IDF)
    }

    pub fn without_updates(home: &Home) -> Result<Self> {
        home.guarded(|| Self::of_layers(home, None))
    }

    fn of_layers(home: &Home, updates: Option<Bundle>) -> Result<Self> {
        let missing = || Error::home(home.path(), "this home has no index", "make one with `xel build-index PATH`");
        let bundle = home.bundle(Part::Index)?.ok_or_else(missing)?;
        let summary: IndexSummary = updates.as_ref().unwrap_or(&bundle).json("summary")?;
        let built = Layer::open(&bundle, None)?;
        Ok(Self {
            entities: Entities::open(&bundle, updates.as_ref())?,
            overlay: updates.map(|updates| Layer::open(&updates, Some(&built))).transpose()?,
            analyser: Analyser::of(summary.language),
            rarities: Rarities::open(&bundle)?,
            built,
            summary,
            bundle,
        })
    }

    /// The main language of the names, which packs translate into.
    pub fn language(&self) -> Language {
        self.summary.language
    }

    #[inline]
    pub fn name(&self, number: u32) -> Option<Name> {
        let (names, row) = self.names_with(number);
        names.names.get(row as usize).copied()
    }

    #[inline]
    pub fn tokens(&self, name: u32) -> &[Token] {
        let (names, row) = self.names_with(name);
        names.tokens.row(row)
    }

    /// Empty for a title or an acronym.
    pub fn alias(&self, name: u32) -> &str {
        let (names, row) = self.names_with(name);
        names.texts.text(row)
    }

    /// A name as it is written. For an acronym, that is the title.
    pub fn text_of(&self, number: u32) -> std::borrow::Cow<'_, str> {
        let title = || self.name(number).map(|name| self.entities.get(name.entity).label()).unwrap_or_default();
        Some(self.alias(number)).filter(|alias| !alias.is_empty()).map_or_else(title, Into::into)
    }

    /// Those of the build's names, and those of the names in the layer of updates.
    pub fn name_numbers(&self) -> [std::ops::Range<u32>; 2] {
        let numbers = |layer: &Layer| layer.first_name..layer.first_name + layer.names.names.len() as u32;
        [numbers(&self.built), self.overlay.as_ref().map_or(0..0, numbers)]
    }

    pub fn language_of(&self, name: &Name) -> Option<Language> {
        self.summary.label_languages.get_index(name.language.into()).map(|(&language, _)| language)
    }

    /// For an anchor, the share of the links with its text that lead to its entity, as its base score tells. Else 1.
    pub fn share_of(&self, number: u32) -> f32 {
        let Some(name) = self.name(number).filter(|name| name.origin() == Origin::Anchor) else { return 1.0 };
        let cost: f32 = self.tokens(number).iter().map(|token| term_cost(self.idf(token.stem()), token.place())).sum();
        let undoubted = base::prior(self.entities.get(name.entity).popularity(), Origin::Title, 1.0) - cost;
        (name.base() as f32 / POINTS_PER_UNIT - undoubted).exp().min(1.0)
    }

    /// Every name that counts, with its number.
    pub fn names(&self) -> impl Iterator<Item = (u32, &Name)> {
        let all = self.layers().flat_map(|layer| (layer.first_name..).zip(layer.names.names.iter()));
        all.filter(|&(number, name)| self.counts(number, name))
    }

    pub fn idf(&self, stem: u32) -> f32 {
        let layer = self.overlay.as_ref().filter(|overlay| stem >= overlay.first_stem).unwrap_or(&self.built);
        layer.names.idf(stem - layer.first_stem)
    }

    pub fn stem_number(&self, text: &str) -> Option<u32> {
        self.layers().find_map(|layer| Some(layer.first_stem + layer.postings.ordinal(text)?))
    }

    pub fn stem(&self, text: &str) -> Option<Stem> {
        let built = self.built.postings.stem(text);
        let Some((first, added)) =
            self.overlay.as_ref().and_then(|top| Some((top.first_stem, top.postings.stem(text)?)))
        else {
            return built;
        };
        let mut stem = built.unwrap_or(Stem::unlisted(first + added.id));
        stem.is_in_qualifiers |= added.is_in_qualifiers;
        Some(stem)
    }

    /// The stems that start with `prefix` and have the most names, among the first few in byte order.
    pub fn completions(&self, prefix: &str, count: usize) -> Vec<String> {
        let mut found: Vec<(String, u32)> =
            self.layers().flat_map(|layer| layer.postings.completions(prefix)).collect();
        found.sort();
        found.dedup_by(|later, first| (later.0 == first.0).then(|| first.1 += later.1).is_some());
        found.sort_by_key(|&(_, names)| Reverse(names));
        found.into_iter().take(count).map(|(stem, _)| stem).collect()
    }

    /// Words that may be `word` in another spelling.
    pub fn similar_words(&self, word: &str, sound: &Sound, breadth: SearchBreadth) -> Vec<SimilarWord<'_>> {
        let mut found: Vec<SimilarWord> = self.built.spelling.similar(word, sound, breadth).collect();
        for added in self.overlay.iter().flat_map(|overlay| overlay.spelling.similar(word, sound, breadth)) {
            if found.iter().all(|known| known.text != added.text) {
                found.push(added);
            }
        }
        found
    }

    /// The best titles for a stock BM25 OR query, as entities with scores.
    pub fn bm25(&self, stems: &[String], count: usize) -> tantivy::Result<Vec<(u32, f32)>> {
        let all: Vec<&Postings> = self.layers().map(|layer| &layer.postings).collect();
        let mut hits = Vec::new();
        for layer in self.layers() {
            for (row, score) in layer.postings.bm25(stems, count, &all)? {
                let name = self.name(layer.first_name + row).filter(|name| self.counts(layer.first_name + row, name));
                hits.extend(name.map(|name| (name.entity, score)));
            }
        }
        hits.sort_by(|a, b| b.1.total_cmp(&a.1));
        hits.truncate(count);
        Ok(hits)
    }

    /// Puts hits of equal score in order of kind and URI, where updates have numbered entities otherwise.
    pub fn settle_ties(&self, hits: &mut [Hit]) {
        for tied in hits.chunk_by_mut(|a, b| a.score == b.score).take_while(|_| self.overlay.is_some()) {
            tied.sort_by(|a, b| self.entities.get(a.entity).tie_order(&self.entities.get(b.entity)));
        }
    }

    /// Whether no update has replaced or deleted the name.
    #[inline]
    fn counts(&self, number: u32, name: &Name) -> bool {
        self.overlay
            .as_ref()
            .is_none_or(|overlay| number >= overlay.first_name || !self.entities.is_hidden(name.entity))
    }

    #[inline]
    fn names_with(&self, number: u32) -> (&Names, u32) {
        let layer = self.overlay.as_ref().filter(|overlay| number >= overlay.first_name).unwrap_or(&self.built);
        (&layer.names, number - layer.first_name)
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        [&self.built].into_iter().chain(&self.overlay)
    }
}

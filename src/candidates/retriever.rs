//! The tables that candidate generation reads.

use super::lattice::{LatticeWeights, ReadingCache, Translator};
use super::request::{Mention, Method, Options, Sources};
use crate::embed::Encoder;
use crate::embed::names::NameSearch;
use crate::home::Home;
use crate::index::Index;
use crate::text::Language;
use crate::translate::Pack;
use crate::{Error, Result};

pub const MAX_MENTION_CHARS: usize = 1000;
const CACHED_WORDS: usize = 16_384;

pub struct Retriever {
    pub index: Index,
    pub packs: Vec<Pack>,
    pub encoder: Option<Encoder>,
    pub names: NameSearch,
    weights: LatticeWeights,
    readings: ReadingCache,
}

impl Retriever {
    pub fn open(home: &Home, weights: LatticeWeights) -> Result<Self> {
        let (index, readings) = (Index::open_with_features(home)?, ReadingCache::new(CACHED_WORDS));
        let (names, packs, encoder) = (NameSearch::open(home, &index)?, Pack::open_all(home)?, Encoder::open(home)?);
        Ok(Self { index, packs, encoder, names, weights, readings })
    }

    pub fn set_weights(&mut self, weights: LatticeWeights) {
        self.weights = weights;
        self.readings.clear();
    }

    /// Why a mention cannot be answered, if it cannot.
    pub fn check(&self, mention: &Mention, options: &Options) -> Result<()> {
        if mention.text.chars().nth(MAX_MENTION_CHARS).is_some() {
            return Err(Error::Limit { what: "the mention".to_owned(), limit: "1,000 characters" });
        }
        let is_translated = mention.similar_words.is_some() || mention.plausible.is_some();
        let has_labels = |language| self.index.summary.label_languages.get(&language).is_some_and(|&names| names > 0);
        let needs_pack = options.method == Method::Paper && !is_translated;
        let missing =
            mention.language.filter(|&language| needs_pack && !self.has_pack(language) && !has_labels(language));
        missing.map_or(Ok(()), |language| Err(Error::MissingLanguage(language.to_string())))
    }

    /// The language of the names counts, since it needs none.
    pub fn has_pack(&self, language: Language) -> bool {
        language == self.index.language() || !self.packs_for(Some(language)).is_empty()
    }

    pub fn packs_for(&self, language: Option<Language>) -> &[Pack] {
        let Some(language) = language else { return &self.packs };
        let pack = self.packs.iter().find(|pack| pack.language == language && language != self.index.language());
        pack.map_or(&[], std::slice::from_ref)
    }

    pub(super) fn translator(&self, language: Option<Language>, sources: Sources) -> Translator<'_> {
        let (index, weights, cache, packs) = (&self.index, &self.weights, &self.readings, self.packs_for(language));
        let label_language = language.map(|code| index.summary.label_languages.get_index_of(&code).unwrap_or(0) as u8);
        Translator { index, packs, weights, cache, sources, language, label_language }
    }
}

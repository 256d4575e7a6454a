//! A trained recogniser, and tagging with it.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};

use super::crf::{Crf, Decoder, Tagging};
use super::features::{EntityFeatureCache, Extractor, Group, REACH, WINDOW, Word};
use super::knowledge::{NameSpan, WordLookup};
use super::lexicon::Lexicon;
use crate::Result;
use crate::annotate::known_names::{self, KnownName, NameCache};
use crate::candidates::Retriever;
use crate::home::{ModelFile, model_file};
use crate::index::Index;
use crate::text::Language;

const CACHED_WORDS: usize = 65_536;

/// A named-entity recogniser.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NerModel {
    pub(super) without: Vec<Group>,
    /// By language code, which is empty for text of an unknown language.
    pub(super) lexicons: BTreeMap<String, Lexicon>,
    /// The language of the names, and its lexicon if that is not among the others.
    pub(super) main: Language,
    pub(super) of_names: Option<Lexicon>,
    pub(super) crf: Crf,
    /// Those of its training sentences.
    #[serde(default)]
    pub(crate) languages: Vec<Language>,
    /// Whether its names are only evidence for the spotter, as those of the built-in one are, and not mentions outright.
    #[serde(default)]
    pub(crate) is_advisory: bool,
}

static BUILT_IN: LazyLock<Arc<NerModel>> =
    LazyLock::new(|| Arc::new(model_file::parse_built_in(include_str!("model.json"))));

impl NerModel {
    pub(crate) const KIND: &str = "ner";

    /// That which comes with xel, for any language.
    pub(crate) fn built_in() -> Arc<Self> {
        Arc::clone(&BUILT_IN)
    }

    pub(crate) fn of(file: &ModelFile) -> Result<Self> {
        let model: Self = file.model(Self::KIND)?;
        model.crf.is_sound().then_some(model).ok_or_else(|| file.fault("its weights do not fit its labels"))
    }

    /// The content of a file, for [`Models::read`](crate::Models::read).
    pub fn to_json(&self) -> String {
        serde_json::to_string(&model_file::stored(Self::KIND, self)).unwrap_or_default() + "\n"
    }

    pub(crate) fn lexicon(&self, language: Option<Language>) -> Option<&Lexicon> {
        self.lexicons.get(language.as_ref().map_or("", Language::as_str))
    }

    pub(crate) fn labels(&self) -> &[String] {
        &self.crf.labels
    }

    /// A model of one language takes every text for that. One of several has features of their own only for those
    /// with a lexicon, and the others share theirs.
    pub(super) fn extractor<'a>(&'a self, index: &'a Index, language: Option<Language>) -> Extractor<'a> {
        let only = self.lexicons.keys().next().filter(|_| self.lexicons.len() == 1);
        let language =
            only.map_or(language.filter(|&language| self.lexicon(Some(language)).is_some()), |only| only.parse().ok());
        let of_names = self.of_names.as_ref().or(self.lexicon(Some(self.main))).filter(|_| language != Some(self.main));
        Extractor {
            index,
            language,
            lexicon: self.lexicon(language),
            of_names,
            without: &self.without,
            entity_cache: None,
        }
    }
}

/// A token, with the score that it gives each label of each token of its window.
pub struct Scored {
    pub word: Word,
    scores: Box<[f32]>,
}

/// A sentence, with all that has been looked up of it.
pub struct Reading {
    pub words: Vec<Arc<Scored>>,
    pub names: Vec<NameSpan>,
    pub known: Vec<KnownName>,
    language: Option<Language>,
}

#[derive(Hash, PartialEq, Eq)]
struct TokenKey(String, Option<Language>);

/// Looks a key up without copying its token.
#[derive(Hash)]
struct TokenQuery<'a>(&'a str, Option<Language>);

impl quick_cache::Equivalent<TokenKey> for TokenQuery<'_> {
    fn equivalent(&self, key: &TokenKey) -> bool {
        self.0 == key.0 && self.1 == key.1
    }
}

pub struct Tagger {
    pub model: Arc<NerModel>,
    decoder: Decoder,
    words: Cache<TokenKey, Arc<Scored>>,
    entity_cache: EntityFeatureCache,
    names: NameCache,
    /// As in [`WordLookup`].
    pub finds_terms: bool,
}

impl Tagger {
    pub fn new(model: Arc<NerModel>) -> Self {
        Self {
            decoder: Decoder::new(&model.crf),
            model,
            words: Cache::new(CACHED_WORDS),
            entity_cache: Cache::new(CACHED_WORDS),
            names: Cache::new(CACHED_WORDS),
            finds_terms: false,
        }
    }

    pub fn read<'t>(
        &self,
        retriever: &Retriever,
        language: Option<Language>,
        tokens: impl Iterator<Item = &'t str>,
    ) -> Reading {
        let (lookup, count) =
            (WordLookup { retriever, language, finds_terms: self.finds_terms }, self.model.crf.labels.len());
        let extractor = self.model.extractor(&retriever.index, language);
        let score = |token: &str| {
            self.words.get(&TokenQuery(token, language)).unwrap_or_else(|| {
                let mut scores: Box<[f32]> = vec![0.0; WINDOW * count].into();
                let word = extractor.word(token, lookup.look_up(token), false, |at, feature| {
                    self.decoder.add(feature, &mut scores[at * count..])
                });
                let scored = Arc::new(Scored { word, scores });
                self.words.insert(TokenKey(token.to_owned(), language), Arc::clone(&scored));
                scored
            })
        };
        let words: Vec<Arc<Scored>> = tokens.map(score).collect();
        let facts: Vec<_> = words.iter().map(|each| &each.word.known).collect();
        let known = known_names::find(
            &facts.iter().map(|each| &each.readings).collect::<Vec<_>>(),
            retriever,
            language,
            &self.names,
        );
        Reading { names: lookup.names(&facts), known, words, language }
    }

    /// `parts` are the parts of speech, if known.
    pub fn tag(&self, retriever: &Retriever, reading: &Reading, parts: &[String]) -> Tagging {
        self.decoder.decode(self.scores(retriever, reading, parts), self.model.crf.recall_bias)
    }

    pub(super) fn scores(&self, retriever: &Retriever, reading: &Reading, parts: &[String]) -> Vec<f32> {
        let count = self.model.crf.labels.len();
        let mut scores = vec![0.0; (reading.words.len() + 2 * REACH) * count];
        for (place, word) in reading.words.iter().enumerate() {
            scores[place * count..].iter_mut().zip(&word.scores).for_each(|(sum, score)| *sum += score);
        }
        scores.truncate((reading.words.len() + REACH) * count);
        scores.drain(..REACH * count);
        let words: Vec<&Word> = reading.words.iter().map(|each| &each.word).collect();
        let add = |place: usize, feature| self.decoder.add(feature, &mut scores[place * count..]);
        let extractor = Extractor {
            entity_cache: Some(&self.entity_cache),
            ..self.model.extractor(&retriever.index, reading.language)
        };
        extractor.sentence(&words, parts, (&reading.names, &reading.known), add);
        scores
    }

    pub(super) fn decoder(&self) -> &Decoder {
        &self.decoder
    }
}

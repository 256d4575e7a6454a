//! The engine that every interface calls.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::annotate::ner::{Named, NerModel, Sentence, Tagger};
use crate::annotate::{AnnotateOptions, Annotation, Annotator, EntityKinds, Plain, SpotModel, Spotter, TypeHints};
use crate::candidates::{Mention, Method, Options, Retrieval, Retriever};
use crate::engine::Models;
use crate::formats::MAX_DOCUMENT_BYTES;
use crate::home::Home;
use crate::index::{Entity, Filter, IndexSummary};
use crate::kb::{Origin, iri};
use crate::migrate::upgrade_home;
use crate::rank::{self, Caches, Decisions, Document, Link, LinkModel, LinkOptions, Linker, Ranking};
use crate::relations::{self, Classifier, Pair, Prediction, Relation, Triple};
use crate::text::{self, Language};
use crate::{Error, Progress, Result};

const MAX_DOCUMENT_MENTIONS: usize = 250_000;
const PAIRS_BETWEEN_TIME_CHECKS: usize = 64;

/// Answers queries from a home. It is immutable and memory-mapped: open one, and share it between threads.
pub struct Engine {
    pub(crate) retriever: Retriever,
    pub(crate) link_model: LinkModel,
    caches: Caches,
    decisions: Decisions,
    pub(super) properties: OnceLock<Vec<String>>,
    pub(super) properties_by_letters: OnceLock<FxHashMap<String, String>>,
    own_recogniser: Option<Arc<NerModel>>,
    tagger: OnceLock<Tagger>,
    type_hints: OnceLock<TypeHints>,
    entity_kinds: OnceLock<EntityKinds>,
    own_spotter: Option<Arc<SpotModel>>,
    classifier: Option<Classifier>,
    pub(super) home: Home,
}

impl Engine {
    /// Maps a home's tables. It reads almost nothing, so it takes a few milliseconds. A home of an earlier
    /// format is upgraded first.
    pub fn new(home: &Home) -> Result<Self> {
        Self::with_models(home, Models::default())
    }

    /// Like [`Engine::new`], with other models than those that come with xel.
    pub fn with_models(home: &Home, models: Models) -> Result<Self> {
        let home = &upgrade_home(home, &Progress::default())?;
        let retriever = home.guarded(|| Retriever::open(home, models.retrieval.lattice))?;
        let classifier = |model| home.guarded(|| Classifier::new(model, &retriever));
        Ok(Self {
            classifier: models.relations.map(classifier).transpose()?,
            retriever,
            link_model: models.retrieval.linker.filter(|_| models.linker.is_built_in).unwrap_or(models.linker),
            caches: Caches::default(),
            decisions: Decisions::open(home)?,
            properties: OnceLock::new(),
            properties_by_letters: OnceLock::new(),
            own_recogniser: models.ner,
            tagger: OnceLock::new(),
            type_hints: OnceLock::new(),
            entity_kinds: OnceLock::new(),
            own_spotter: models.spotter,
            home: home.clone(),
        })
    }

    /// The entities that `mention` may name.
    pub fn retrieve(&self, mention: &Mention, options: &Options) -> Result<Retrieval<'_>> {
        Ok(self.retrieve_all(&[*mention], options)?.pop().unwrap_or_default())
    }

    /// Like [`Engine::retrieve`] for each mention.
    pub fn retrieve_all(&self, mentions: &[Mention], options: &Options) -> Result<Vec<Retrieval<'_>>> {
        mentions.iter().try_for_each(|mention| self.retriever.check(mention, options))?;
        let options = LinkOptions { retrieval: options.clone(), ..LinkOptions::default() };
        self.guarded(|| mentions.iter().map(|mention| self.linker(&options).retrieve(mention)).collect())
    }

    /// One entity, or NIL, for each mention of the document.
    pub fn link(&self, document: &Document, options: &LinkOptions) -> Result<Vec<Link<'_>>> {
        Ok(self.link_all(std::slice::from_ref(document), options)?.pop().unwrap_or_default())
    }

    /// Like [`Engine::link`] for each document.
    pub fn link_all(&self, documents: &[Document], options: &LinkOptions) -> Result<Vec<Vec<Link<'_>>>> {
        let options = &self.with_own_properties(options)?;
        let linker = self.linker(options);
        self.rank_all(documents, options, |_, _, ranking| linker.link(ranking))
    }

    /// The language that a text clearly is in.
    pub fn language_of(&self, text: &str) -> Option<Language> {
        text::language_of(text)
    }

    /// The mentions of a text of at most 10 MB, in its order, each with an entity or NIL.
    pub fn annotate(
        &self,
        text: &str,
        language: Option<Language>,
        options: &AnnotateOptions,
    ) -> Result<Vec<Annotation<'_>>> {
        Ok(self.annotate_in(text, language, options)?.1)
    }

    /// The same, with the language that it was read in.
    pub(super) fn annotate_in(
        &self,
        text: &str,
        language: Option<Language>,
        options: &AnnotateOptions,
    ) -> Result<(Option<Language>, Vec<Annotation<'_>>)> {
        self.check(&Document::new(text, language, &[""]), &options.linking)?;
        let plain = options.html.then(|| Plain::of(text)).transpose()?;
        let language =
            language.or_else(|| text::language_of(plain.as_ref().map_or(text, |plain| plain.text.trim_start())));
        let model = self.spot_model();
        Ok((language, self.guarded(|| self.annotator(&model, language, options).annotate(text, plain.as_ref()))?))
    }

    pub(crate) fn annotator<'a: 'o, 'o>(
        &'a self,
        model: &'o SpotModel,
        language: Option<Language>,
        options: &'o AnnotateOptions,
    ) -> Annotator<'a, 'o> {
        let spotter = Spotter {
            retriever: &self.retriever,
            tagger: self.tagger(),
            model,
            kinds: self.entity_kinds(),
            recognises: !options.no_recogniser,
            is_own_recogniser: self.own_recogniser.as_ref().is_some_and(|model| !model.is_advisory),
            finds_concepts: options.concepts,
            language,
        };
        let type_hints = self.type_hints.get_or_init(|| TypeHints::of(&self.retriever.index));
        Annotator { linker: self.linker(&options.linking), spotter, type_hints }
    }

    /// The relation that each sentence states between its two entities, by the engine's relation model.
    pub fn relate(&self, pairs: &[&Pair]) -> Result<Vec<Prediction<'_>>> {
        let classifier = self.classifier()?;
        for pair in pairs {
            let misplaced = || Error::Argument("a pair's places must be two parts of its text, in order".to_owned());
            pair.pieces().ok_or_else(misplaced)?;
            self.check_relations(pair.language)?;
        }
        self.guarded(|| classifier.classify(&self.retriever, pairs))
    }

    /// The relations between the `mentions` that [`Engine::annotate`] found in this text.
    pub fn triples<'a>(
        &'a self,
        text: &str,
        language: Option<Language>,
        mentions: &[Annotation<'a>],
        options: &Options,
    ) -> Result<Vec<Triple<'a>>> {
        let candidates = relations::pairs_in(text, language.or_else(|| self.language_of(text)), mentions);
        let mut answers = Vec::new();
        for some in candidates.chunks(PAIRS_BETWEEN_TIME_CHECKS) {
            options.check_time()?;
            answers.extend(self.relate(&some.iter().map(|each| &each.pair).collect::<Vec<_>>())?);
        }
        self.guarded(|| Ok(relations::triples_of(&candidates, answers)))
    }

    /// Fails if the engine has a relation model that cannot read this language.
    pub(crate) fn check_relations(&self, language: Option<Language>) -> Result<()> {
        let needs_packs = self.classifier.as_ref().is_some_and(Classifier::needs_packs);
        let unreadable = language.filter(|&language| needs_packs && !self.retriever.has_pack(language));
        unreadable.map_or(Ok(()), |language| Err(Error::MissingPack(language.to_string())))
    }

    /// Fails if `name` is neither a type that recognisers give, such as PER, nor a class of the home.
    pub fn check_type(&self, name: &str) -> Result<()> {
        self.guarded(|| rank::check_type(name, self.classes()))
    }

    pub(super) fn classifier(&self) -> Result<&Classifier> {
        self.classifier.as_ref().ok_or_else(|| Error::Argument("give a model from `xel train relations`".to_owned()))
    }

    /// Like [`Engine::link_all`], with what `finish` makes of each document's number, mention's number and ranking.
    pub(crate) fn rank_all<T: Default>(
        &self,
        documents: &[Document],
        options: &LinkOptions,
        finish: impl Fn(usize, usize, &Ranking) -> T,
    ) -> Result<Vec<Vec<T>>> {
        documents.iter().try_for_each(|document| self.check(document, options))?;
        let rank =
            |(place, document)| self.linker(options).rank(document, |number, ranking| finish(place, number, ranking));
        self.guarded(|| documents.iter().enumerate().map(rank).collect())
    }

    /// Why a document cannot be linked, if it cannot.
    pub(crate) fn check(&self, document: &Document, options: &LinkOptions) -> Result<()> {
        if options.retrieval.method == Method::Paper {
            return Err(Error::Argument("linking needs the lattice; leave out `method` paper".to_owned()));
        }
        if document.text.len() > MAX_DOCUMENT_BYTES {
            return Err(Error::Limit { what: "the text".to_owned(), limit: "10 MB" });
        }
        if document.spans.len() > MAX_DOCUMENT_MENTIONS {
            return Err(Error::Limit { what: "the number of mentions in one record".to_owned(), limit: "250,000" });
        }
        document.spans.iter().try_for_each(|span| self.retriever.check(&span.mention, &options.retrieval))
    }

    fn tagger(&self) -> &Tagger {
        self.tagger.get_or_init(|| {
            let mut tagger = Tagger::new(self.own_recogniser.clone().unwrap_or_else(NerModel::built_in));
            tagger.finds_terms = self.entity_kinds().is_term_home;
            tagger
        })
    }

    fn entity_kinds(&self) -> &EntityKinds {
        self.entity_kinds.get_or_init(|| EntityKinds::of(&self.retriever.index))
    }

    pub(crate) fn spot_model(&self) -> Arc<SpotModel> {
        self.own_spotter.clone().unwrap_or_else(SpotModel::built_in)
    }

    pub(crate) fn linker<'a, 'o>(&'a self, options: &'o LinkOptions) -> Linker<'a, 'o> {
        Linker {
            retriever: &self.retriever,
            model: &self.link_model,
            caches: &self.caches,
            decisions: &self.decisions,
            options,
        }
    }

    /// Why a mention cannot be answered, if it cannot.
    pub(crate) fn check_mention(&self, mention: &Mention, options: &Options) -> Result<()> {
        self.retriever.check(mention, options)
    }

    /// The recogniser's entities in a sentence.
    pub(crate) fn recognise(&self, Sentence { language, words, parts, .. }: &Sentence) -> Vec<Named> {
        let reading = self.tagger().read(&self.retriever, *language, words.iter().map(String::as_str));
        self.tagger().tag(&self.retriever, &reading, parts).entities
    }

    /// Those that the relation model can answer.
    pub(crate) fn known_relations(&self) -> Result<&[Relation]> {
        Ok(self.classifier()?.model.relations())
    }

    /// That of the home's folder, or `None` for the demo.
    pub(crate) fn name(&self) -> Option<String> {
        Some(std::path::absolute(self.home.folder()?).ok()?.file_name()?.to_string_lossy().into_owned())
    }

    /// What the index holds.
    pub fn summary(&self) -> &IndexSummary {
        &self.retriever.index.summary
    }

    /// The languages that have names or a pack, by code.
    pub fn languages(&self) -> BTreeSet<Language> {
        self.retriever
            .packs
            .iter()
            .map(|pack| pack.language)
            .chain(self.summary().label_languages.keys().copied())
            .collect()
    }

    /// Whether the home has a sentence encoder.
    pub fn has_encoder(&self) -> bool {
        self.retriever.encoder.is_some()
    }

    /// The classes of the knowledge base.
    pub fn classes(&self) -> impl Iterator<Item = Entity<'_>> {
        self.retriever.index.entities.classes()
    }

    /// Whether each word of the entity's label is among the translations of the ranking's mention.
    pub(crate) fn is_translatable(&self, entity: Entity, ranking: &Ranking) -> bool {
        let (index, query) = (&self.retriever.index, &ranking.mention.query);
        let stem = |word: &String| index.stem_number(&index.analyser.stem(word));
        index.analyser.main_words(&entity.label()).iter().all(|word| {
            query.name.plain.contains(word)
                || stem(word).is_some_and(|stem| query.meanings.iter().flatten().any(|meaning| meaning.0 == stem))
        })
    }

    /// The name model's cosine of a mention and the label of this URI's entity.
    pub(crate) fn likeness(&self, mention: &str, uri: &str) -> f32 {
        let label = self.resolve(uri).map_or_else(|| iri::page_title(iri::local_name(uri)), |entity| entity.label());
        self.retriever.names.cosine(mention, &label).unwrap_or(0.0)
    }

    /// The entities that have a name which is written as `text`.
    pub(crate) fn entities_named(&self, text: &str) -> Result<BTreeSet<u32>> {
        let names = self.retriever.index.names_like(text, Filter { kinds: [true; 3], language: None });
        Ok(names
            .map_err(|error| Error::damaged(self.home.path(), error))?
            .iter()
            .map(|(_, name)| name.entity)
            .collect())
    }

    /// The entity of each name, without the initials that the index has made up.
    pub(crate) fn entity_of_each_name(&self) -> impl Iterator<Item = u32> {
        self.retriever.index.names().filter(|(_, name)| name.origin() != Origin::Acronym).map(|(_, name)| name.entity)
    }

    /// The encoder's unit vector for each text, as sentence-transformers gives it.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let missing =
            || Error::home(self.home.path(), "this home has no encoder", "install one with `xel add-encoder`");
        self.guarded(|| self.retriever.encoder.as_ref().ok_or_else(missing)?.embed(texts))
    }

    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.home.guarded(work)
    }
}

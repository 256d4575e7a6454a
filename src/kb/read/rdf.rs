//! What the predicates of DBpedia, RDFS, SKOS, schema.org and Dublin Core say about an entity.

use rustc_hash::FxHashMap;

use super::ntriples::{Node, Triple};
use crate::kb::other_ids::{self, WIKIDATA, WIKIPEDIA};
use crate::kb::statement::{Rank, Sink, Statement};
use crate::kb::{Kind, Reading, iri};
use crate::text::Language;

const W3C: &str = "http://www.w3.org/";

/// A longer literal is prose, which no cell of a table will equal.
const MAX_VALUE_BYTES: usize = 500;
const ENGLISH_DBPEDIA: &str = "http://dbpedia.org/";
const WIKIDATA_ITEMS: &str = "http://wikidata.dbpedia.org/resource/Q";

/// A Wikidata item's English page, or until that is read, its other pages.
enum Sitelinks {
    English(Box<str>),
    Waiting(Vec<Box<str>>),
}

pub struct Vocabulary<'a> {
    items: FxHashMap<u32, Sitelinks>,
    reading: Reading<'a>,
    /// Keys, kept here to spare allocating them.
    subject: String,
    object: String,
}

impl<'a> Vocabulary<'a> {
    pub fn new(reading: Reading<'a>) -> Self {
        Self { items: FxHashMap::default(), reading, subject: String::new(), object: String::new() }
    }

    pub fn add(&mut self, triple: &Triple, sink: &mut dyn Sink) {
        let Node::Iri(subject) = &triple.subject else { return };
        let predicate = triple.predicate.split_once("://").map_or(&*triple.predicate, |(_, rest)| rest);
        match &triple.object {
            Node::Iri(object) if predicate == "www.w3.org/2002/07/owl#sameAs" => {
                self.add_other_id(subject, object, sink);
                self.add_other_id(object, subject, sink);
                if let Some(item) = subject.strip_prefix(WIKIDATA_ITEMS).and_then(|number| number.parse().ok()) {
                    return self.add_sitelink(item, object, sink);
                }
                // The two spellings in uri_same_as_iri already have one key, which leaves the interlanguage links.
                self.add_foreign_title(subject, object, sink);
                self.add_foreign_title(object, subject, sink);
            }
            Node::Iri(object) => self.add_relation(subject, [predicate, &triple.predicate], object, sink),
            Node::Literal { text, language } => {
                let language = match language {
                    Some("en") => Some(Language::ENGLISH),
                    None | Some("mul" | "und") => Some(self.reading.language),
                    Some(tag) => tag.parse().ok(),
                };
                let language = language.filter(|&language| self.reading.keeps(language) && !text.trim().is_empty());
                if let Some(statement) =
                    language.and_then(|language| self.of_text([predicate, &triple.predicate], text.trim(), language))
                {
                    iri::write_key(subject, &mut self.subject);
                    sink.add(&self.subject, statement);
                }
            }
            Node::Blank => {}
        }
    }

    fn of_text<'t>(&self, [predicate, uri]: [&'t str; 2], text: &'t str, language: Language) -> Option<Statement<'t>> {
        let name = |rank| Some(Statement::Name(text, language, rank));
        match predicate {
            "www.w3.org/2000/01/rdf-schema#label" => name(Rank::Label),
            "www.w3.org/2004/02/skos/core#prefLabel" => name(Rank::Preferred),
            "schema.org/name" | "xmlns.com/foaf/0.1/name" | "purl.org/dc/terms/title" => name(Rank::Fallback),
            "www.w3.org/2004/02/skos/core#altLabel"
            | "www.w3.org/2004/02/skos/core#hiddenLabel"
            | "schema.org/alternateName" => name(Rank::Alias),
            "dbpedia.org/ontology/wikiPageWikiLinkText" => Some(Statement::Anchor(text, language)),
            "www.w3.org/2000/01/rdf-schema#comment"
            | "www.w3.org/2004/02/skos/core#definition"
            | "www.w3.org/2004/02/skos/core#scopeNote"
            | "schema.org/description"
            | "purl.org/dc/terms/description" => {
                (language == self.reading.language).then_some(Statement::Description(text))
            }
            _ => (language == self.reading.language && text.len() <= MAX_VALUE_BYTES)
                .then_some(Statement::Value(uri, text)),
        }
    }

    /// The predicate comes without its scheme, and whole.
    fn add_relation(&mut self, subject: &str, [predicate, uri]: [&str; 2], object: &str, sink: &mut dyn Sink) {
        iri::write_key(subject, &mut self.subject);
        iri::write_key(object, &mut self.object);
        let statement = match predicate {
            "www.w3.org/1999/02/22-rdf-syntax-ns#type" if object.starts_with(W3C) => {
                match object.rsplit('#').next().unwrap_or(object) {
                    "Class" => Statement::IsClass,
                    "Datatype" | "Ontology" | "ConceptScheme" | "Collection" => Statement::IsVocabulary,
                    term if term.ends_with("Property") => Statement::IsVocabulary,
                    _ => return,
                }
            }
            "www.w3.org/1999/02/22-rdf-syntax-ns#type" => {
                sink.add(&self.object, Statement::IsClass);
                Statement::Type(Some(&self.object))
            }
            "www.w3.org/2000/01/rdf-schema#subClassOf" => {
                sink.add(&self.subject, Statement::IsClass);
                let parent = (!object.starts_with(W3C)).then_some(&*self.object);
                // DBpedia's ontology names its own classes, and points to their twins in other vocabularies.
                parent
                    .filter(|_| !subject.starts_with(ENGLISH_DBPEDIA))
                    .inspect(|parent| sink.add(parent, Statement::IsClass));
                Statement::Type(parent)
            }
            "dbpedia.org/ontology/wikiPageRedirects" => Statement::RedirectsTo(&self.object),
            "dbpedia.org/ontology/wikiPageDisambiguates" => Statement::Lists(&self.object),
            "dbpedia.org/ontology/wikiPageWikiLink" => Statement::Link(&self.object, ""),
            _ => Statement::Link(&self.object, uri),
        };
        sink.add(&self.subject, statement);
    }

    /// DBpedia has a chapter for each language, whose pages are no entities here.
    fn add_other_id(&mut self, entity: &str, other: &str, sink: &mut dyn Sink) {
        let (page, language) = (other_ids::page_of(entity), self.reading.language);
        if page.is_some_and(|page| page.0 != language) || entity.starts_with(WIKIDATA_ITEMS) {
            return;
        }
        let item = other_ids::wikidata_item(other).filter(|_| other_ids::wikidata_item(entity).is_none());
        let own_page = other_ids::page_of(other).filter(|other| page.is_none() && other.0 == language);
        let address = own_page.map(|(language, title)| other_ids::wikipedia_address(language, title));
        for (property, value) in
            item.map(|item| (WIKIDATA, item)).into_iter().chain(address.as_deref().map(|text| (WIKIPEDIA, text)))
        {
            iri::write_key(entity, &mut self.subject);
            sink.add(&self.subject, Statement::Value(property, value));
        }
    }

    /// The data set sameas-all-wikis joins the pages of one entity only through their Wikidata item.
    fn add_sitelink(&mut self, item: u32, page: &str, sink: &mut dyn Sink) {
        let is_english = page.starts_with(ENGLISH_DBPEDIA);
        if !is_english && self.foreign_title(page).is_none() {
            return;
        }
        let known = match self.items.remove(&item).unwrap_or(Sitelinks::Waiting(Vec::new())) {
            Sitelinks::English(entity) => {
                self.add_foreign_title(&entity, page, sink);
                Sitelinks::English(entity)
            }
            Sitelinks::Waiting(others) if is_english => {
                others.iter().for_each(|other| self.add_foreign_title(page, other, sink));
                Sitelinks::English(page.into())
            }
            Sitelinks::Waiting(others) => Sitelinks::Waiting(others.into_iter().chain([page.into()]).collect()),
        };
        self.items.insert(item, known);
    }

    /// The language and the title of `http://de.dbpedia.org/resource/Deutschland`, if that language is kept.
    fn foreign_title<'p>(&self, page: &'p str) -> Option<(Language, &'p str)> {
        let (code, title) = page.strip_prefix("http://")?.split_once(".dbpedia.org/resource/")?;
        Some((code.parse().ok().filter(|&language| self.reading.keeps(language))?, title))
    }

    fn add_foreign_title(&mut self, entity: &str, page: &str, sink: &mut dyn Sink) {
        if let Some((language, title)) = self.foreign_title(page).filter(|_| entity.starts_with(ENGLISH_DBPEDIA)) {
            iri::write_key(entity, &mut self.subject);
            let is_category = iri::kind(&self.subject) == Kind::Category;
            let title = title.split_once(':').filter(|_| is_category).map_or(title, |(_, name)| name);
            sink.add(&self.subject, Statement::Name(&iri::page_title(title), language, Rank::Fallback));
        }
    }
}

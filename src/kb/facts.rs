//! The statements of a build, as numbers.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use string_interner::Symbol;
use string_interner::symbol::SymbolU32;

use super::anchors::AnchorCounts;
use super::statement::{Rank, Sink, Statement};
use super::{Interner, Kind, Values, iri};
use crate::home::Rows;
use crate::text::Language;
use crate::{Error, Result};

const MAX_LANGUAGES: usize = 256;

/// What is known of a key.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    pub labelled: bool,
    /// One of its labels is the title that its IRI spells, which therefore need not be stored.
    pub labelled_as_title: bool,
    pub class: bool,
    pub vocabulary: bool,
}

#[derive(Clone, Copy)]
pub struct Label {
    pub node: u32,
    pub text: u32,
    pub language: Language,
    pub rank: Rank,
}

/// The keys, and what names them. A node is an index into `keys`.
pub struct Nodes {
    pub language: Language,
    pub keys: Interner,
    pub marks: Vec<Marks>,
    pub labels: Vec<Label>,
    pub redirects: Vec<(u32, u32)>,
    pub disambiguations: Vec<(u32, u32)>,
    pub popularities: Vec<(u32, f32)>,
    pub anchors: AnchorCounts,
}

impl Nodes {
    pub fn key(&self, node: u32) -> &str {
        SymbolU32::try_from_usize(node as usize).and_then(|symbol| self.keys.resolve(symbol)).unwrap_or_default()
    }
}

/// The large tables stand apart from the nodes, so that each can be freed once it is used.
pub struct Facts {
    pub nodes: Nodes,
    /// Of labels.
    pub texts: Rows<u8>,
    /// For each text its node, and whether it is only a short description.
    pub abstracts: (Vec<(u32, bool)>, Rows<u8>),
    pub types: Vec<(u32, u32)>,
    /// A node, and the [`iri::hash`] of the key that it links to: looking those up one by one would take most of a build.
    pub links: Vec<(u32, [u32; 2])>,
    /// The same for the links that have a property, with its number beside the node.
    pub related: Vec<([u32; 2], [u32; 2])>,
    pub properties: IndexSet<String, FxBuildHasher>,
    /// By node.
    pub values: Values,
    last_subject: u32,
}

impl Facts {
    pub fn new(language: Language) -> Self {
        let nodes = Nodes {
            language,
            keys: Interner::default(),
            marks: Vec::new(),
            labels: Vec::new(),
            redirects: Vec::new(),
            disambiguations: Vec::new(),
            popularities: Vec::new(),
            anchors: AnchorCounts::default(),
        };
        let (texts, abstracts) = Default::default();
        Self {
            nodes,
            texts,
            abstracts,
            types: Vec::new(),
            links: Vec::new(),
            related: Vec::new(),
            properties: IndexSet::default(),
            values: Values::default(),
            last_subject: 0,
        }
    }

    /// Wikipedia has more languages than a home can.
    pub fn keep_commonest_languages(&mut self) {
        let mut counts = FxHashMap::<Language, usize>::default();
        self.nodes.labels.iter().for_each(|label| *counts.entry(label.language).or_default() += 1);
        counts.insert(self.nodes.language, usize::MAX);
        let mut ranked: Vec<_> =
            counts.iter().map(|(&language, &count)| (std::cmp::Reverse(count), language)).collect();
        ranked.sort_unstable();
        counts.retain(|language, _| ranked.iter().take(MAX_LANGUAGES).any(|each| each.1 == *language));
        self.nodes.labels.retain(|label| counts.contains_key(&label.language));
    }

    fn node(&mut self, key: &str) -> u32 {
        let node = self.nodes.keys.get_or_intern(key).to_usize();
        self.nodes.marks.resize(self.nodes.keys.len(), Marks::default());
        node as u32
    }

    fn add_name(&mut self, node: u32, key: &str, text: &str, language: Language, rank: Rank) {
        let (is_main, kind) = (language == self.nodes.language, iri::kind(key));
        let is_title = is_main && rank == Rank::Label && kind != Kind::Class && iri::title(key, kind) == text;
        let marks = &mut self.nodes.marks[node as usize];
        marks.labelled |= rank.declares(key, is_main);
        if is_title && iri::is_dbpedia(key) {
            marks.labelled_as_title = true;
        } else {
            self.nodes.labels.push(Label { node, language, rank, text: self.texts.push(text.as_bytes()) });
        }
    }
}

impl Sink for Facts {
    fn add(&mut self, subject: &str, statement: Statement) {
        // Dumps keep a subject's triples together.
        if self.nodes.key(self.last_subject) != subject {
            self.last_subject = self.node(subject);
        }
        let node = self.last_subject;
        let mut pair = |object: &str| Some((node, self.node(object))).filter(|(from, to)| from != to);
        match statement {
            Statement::Name(text, language, rank) => self.add_name(node, subject, text, language, rank),
            Statement::Anchor(text, language) => self.nodes.anchors.add(node, language, text, 1),
            Statement::Description("") | Statement::ShortDescription("") | Statement::Type(None) => {}
            Statement::Description(text) | Statement::ShortDescription(text) => {
                self.abstracts.0.push((node, matches!(statement, Statement::ShortDescription(_))));
                self.abstracts.1.push(text.as_bytes());
            }
            Statement::Type(Some(object)) => pair(object).into_iter().for_each(|pair| self.types.push(pair)),
            Statement::Link(object, "") => self.links.push((node, bytemuck::cast(iri::hash(object)))),
            Statement::Link(object, property) => {
                let known = self.properties.get_index_of(property);
                let property = known.unwrap_or_else(|| self.properties.insert_full(property.to_owned()).0);
                self.related.push(([node, property as u32], bytemuck::cast(iri::hash(object))));
            }
            Statement::RedirectsTo(page) => pair(page).into_iter().for_each(|pair| self.nodes.redirects.push(pair)),
            Statement::Lists(page) => pair(page).into_iter().for_each(|pair| self.nodes.disambiguations.push(pair)),
            Statement::Value(property, text) => self.values.push(node, property, text),
            Statement::Popularity(value) => self.nodes.popularities.push((node, value)),
            Statement::IsClass => self.nodes.marks[node as usize].class = true,
            Statement::IsVocabulary => self.nodes.marks[node as usize].vocabulary = true,
        }
    }

    fn check_size(&self) -> Result<()> {
        let limit = |what: &str, limit| Err(Error::Limit { what: format!("the knowledge base's {what}"), limit });
        if self.texts.has_overflowed() || self.abstracts.1.has_overflowed() {
            return limit("text", "4 GB each of labels and of abstracts; keep fewer with `languages`");
        }
        if self.nodes.keys.len().max(self.links.len() + self.related.len()) > i32::MAX as usize {
            return limit("size", "2 billion ids or links");
        }
        Ok(())
    }
}

//! The public handle of an entity.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use smallvec::SmallVec;

use super::Entities;
use crate::kb::other_ids::{self, WIKIDATA, WIKIPEDIA};
use crate::kb::{Counts, Kind, iri};
use crate::math::touch;

const MAX_CLASSES: usize = 40;

/// An entity of the knowledge base. It is a handle: its fields are read from the home when asked for.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    entities: &'a Entities,
    id: u32,
}

impl<'a> Entity<'a> {
    pub(super) fn new(entities: &'a Entities, id: u32) -> Self {
        Self { entities, id }
    }

    /// The id, without angle brackets. DBpedia's are percent-encoded as in its dumps.
    pub fn uri(&self) -> String {
        iri::uri(self.key())
    }

    /// The label in the main language of the knowledge base, or in another for want of that.
    pub fn label(&self) -> Cow<'a, str> {
        let (tables, row) = self.entities.row(self.id);
        iri::label(tables.keys.text(row), tables.labels.text(row), self.kind())
    }

    /// Whether it is a resource, a category or a class.
    #[inline]
    pub fn kind(&self) -> Kind {
        self.entities.kind(self.id)
    }

    /// The short abstract, if the knowledge base has one.
    pub fn description(&self) -> Option<&'a str> {
        let (tables, row) = self.entities.row(self.id);
        Some(tables.abstracts.text(row)).filter(|text| !text.is_empty())
    }

    /// Its classes; for a class, its parents.
    pub fn types(&self) -> impl Iterator<Item = Entity<'a>> + use<'a> {
        self.related(self.type_ids())
    }

    /// The entities that it links to.
    pub fn links(&self) -> impl Iterator<Item = Entity<'a>> + use<'a> {
        self.related(self.link_ids())
    }

    /// Its links that have a property, each with that property's URI.
    pub fn facts(&self) -> impl Iterator<Item = (&'a str, Entity<'a>)> + use<'a> {
        let (entities, (tables, row)) = (self.entities, self.entities.row(self.id));
        let fact =
            move |&[object, property]: &[u32; 2]| Some((tables.properties.text(property), entities.successor(object)?));
        tables.facts.row(row).iter().filter_map(fact)
    }

    /// Its properties whose values are texts or numbers: those of a table's other columns, or of RDF's literals.
    pub fn values(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let (tables, row) = self.entities.row(self.id);
        tables.values.iter().flat_map(move |values| values.of(row))
    }

    pub(crate) fn find_values<'p>(&self, property: &'p str) -> impl Iterator<Item = &'a str> + use<'a, 'p> {
        let (tables, row) = self.entities.row(self.id);
        tables.values.iter().flat_map(move |values| values.find(row, property))
    }

    /// Its values of this property, with the labels of the entities among them.
    pub fn property(&self, name: &str) -> Vec<String> {
        let objects = self.facts().filter(|fact| fact.0 == name).map(|fact| fact.1.label().into_owned());
        self.find_values(name).map(str::to_owned).chain(objects).collect()
    }

    /// Its item in Wikidata, such as `Q64`, if the home knows that.
    pub fn wikidata(&self) -> Option<&'a str> {
        let own =
            std::str::from_utf8(self.key().get(1..)?).ok().filter(|id| id.starts_with(other_ids::WIKIDATA_NAMESPACE));
        own.or_else(|| self.value(WIKIDATA)).and_then(other_ids::wikidata_item)
    }

    /// The address of its page in Wikipedia, if the home knows that.
    pub fn wikipedia(&self) -> Option<String> {
        let uri = self.uri();
        let (language, title) = other_ids::page_of(&uri).or_else(|| other_ids::page_of(self.value(WIKIPEDIA)?))?;
        Some(other_ids::wikipedia_address(language, title))
    }

    fn value(&self, property: &str) -> Option<&'a str> {
        self.find_values(property).next()
    }

    /// The entities that link to it.
    pub fn backlinks(&self) -> impl Iterator<Item = Entity<'a>> + use<'a> {
        self.related(self.backlink_ids())
    }

    /// Its classes, and then those above them, each once.
    pub(crate) fn all_types(&self) -> SmallVec<Entity<'a>, 16> {
        let mut all: SmallVec<Entity, 16> = self.types().take(MAX_CLASSES).collect();
        for next in 0..MAX_CLASSES {
            for parent in all.get(next).copied().iter().flat_map(Entity::types).take(MAX_CLASSES) {
                all.extend(all.iter().all(|known| known.id != parent.id).then_some(parent));
            }
        }
        all
    }

    /// `ln(entities / rank)`, ranked by the redirects, links and anchors that lead to it, and its given popularity.
    pub fn popularity(&self) -> f32 {
        let (tables, row) = self.entities.row(self.id);
        tables.popularities.get(row as usize).map_or(0.0, |value| value.get())
    }

    /// Its PageRank over the links of the last build, if that had any. All add up to 1.
    pub fn pagerank(&self) -> Option<f32> {
        self.centrality(0)
    }

    /// Its HITS authority, in the same way.
    pub fn authority(&self) -> Option<f32> {
        self.centrality(1)
    }

    /// Its number, which [`Engine::entity_with_id`](crate::Engine::entity_with_id) of the same engine takes.
    pub fn id(&self) -> u32 {
        self.id
    }

    #[inline]
    pub(crate) fn key(&self) -> &'a [u8] {
        let (tables, row) = self.entities.row(self.id);
        tables.keys.row(row)
    }

    /// Whether it has a class of DBpedia's ontology that rules out a person, a place and an organisation.
    pub(crate) fn is_of_other_family(&self) -> bool {
        self.types().any(|class| iri::is_english_dbpedia(class.key()) && !class.key().ends_with(b"Agent"))
    }

    /// A dump that does not say what such a page lists leaves it as an entity, though it names nothing.
    pub(crate) fn is_disambiguation_page(&self) -> bool {
        self.key().ends_with(b"_(disambiguation)")
    }

    pub(crate) fn counts(&self) -> Counts {
        let (tables, row) = self.entities.row(self.id);
        tables.counts(row)
    }

    /// Rising, as are the next two. Some may be deleted.
    pub(crate) fn type_ids(&self) -> &'a [u32] {
        let (tables, row) = self.entities.row(self.id);
        tables.types.row(row)
    }

    pub(crate) fn link_ids(&self) -> &'a [u32] {
        let (tables, row) = self.entities.row(self.id);
        tables.links.row(row)
    }

    pub(crate) fn backlink_ids(&self) -> &'a [u32] {
        let (tables, row) = self.entities.row(self.id);
        tables.backlinks.row(row)
    }

    /// By kind and then by URI, which is the order of the numbers of a build.
    pub(crate) fn tie_order(&self, other: &Self) -> Ordering {
        if self.id.max(other.id) < self.entities.built_count() {
            return self.id.cmp(&other.id);
        }
        self.kind().cmp(&other.kind()).then_with(|| iri::compare(self.key(), other.key()))
    }

    fn centrality(&self, which: usize) -> Option<f32> {
        let (tables, row) = self.entities.row(self.id);
        tables.centralities[which].get(row as usize).copied()
    }

    fn related(&self, ids: &'a [u32]) -> impl Iterator<Item = Entity<'a>> + use<'a> {
        let entities = self.entities;
        ids.iter().filter_map(move |&id| entities.successor(id))
    }
}

impl Entities {
    #[inline]
    pub fn get(&self, id: u32) -> Entity<'_> {
        Entity::new(self, id)
    }

    /// Brings these entities' labels into the cache.
    pub fn warm_labels(&self, ids: impl Iterator<Item = u32> + Clone) {
        let texts = |id: u32| [self.built.keys.row(id), self.built.labels.row(id)];
        touch(ids.clone().flat_map(texts).map(|text| text.len() as u32));
        touch(ids.flat_map(texts).map(|text| (text.first().unwrap_or(&0) ^ text.last().unwrap_or(&0)).into()));
    }

    pub fn all(&self) -> impl Iterator<Item = Entity<'_>> {
        self.added_to(0..self.built_count)
    }

    pub fn classes(&self) -> impl Iterator<Item = Entity<'_>> {
        self.added_to(self.built.kinds[Kind::Class as usize].clone()).filter(|entity| entity.kind() == Kind::Class)
    }

    /// These of the build, and all that updates have added.
    fn added_to(&self, built: Range<u32>) -> impl Iterator<Item = Entity<'_>> {
        let added =
            self.overlay.iter().flat_map(|overlay| overlay.ids.iter().copied()).filter(|&id| id >= self.built_count);
        (built.start..built.end.min(self.built_count)).filter(|&id| self.exists(id)).chain(added).map(|id| self.get(id))
    }

    /// An id that is no URI may also be written in angle brackets.
    pub fn find(&self, uri: &str) -> Option<Entity<'_>> {
        self.with_key(&iri::key(uri)).or_else(|| self.with_key(&iri::key(iri::unbracketed(uri)?)))
    }

    /// Like [`Entities::find`], but it follows redirects, and takes an entity's ids in Wikidata and Wikipedia too.
    pub fn resolve(&self, uri: &str) -> Option<Entity<'_>> {
        let with_key = |key: &str| self.with_key(key).or_else(|| self.redirect(key));
        let by_other_id = |property: &str| {
            let key = other_ids::look_up_key(property, uri)?;
            // An update may have given the entity another item since.
            with_key(&key).filter(|entity| property != WIKIDATA || entity.wikidata() == other_ids::wikidata_item(uri))
        };
        let is_other_id = other_ids::wikidata_item(uri).is_some();
        let redirected = || with_key(&iri::key(uri)).filter(|_| !is_other_id);
        self.find(uri).or_else(redirected).or_else(|| by_other_id(WIKIDATA)).or_else(|| by_other_id(WIKIPEDIA))
    }

    pub fn with_key(&self, key: &str) -> Option<Entity<'_>> {
        let added = || self.overlay.as_ref().and_then(|top| top.ids.get(top.tables.row_of(key)? as usize).copied());
        self.built.row_of(key).filter(|&id| self.exists(id)).or_else(added).map(|id| self.get(id))
    }

    /// The entity that the page with this key redirects to.
    pub fn redirect(&self, key: &str) -> Option<Entity<'_>> {
        self.successor(self.updated_redirect(key).or_else(|| self.built.redirect(key))?)
    }

    /// The entity with this number, or the one that an update has made it redirect to.
    pub(super) fn successor(&self, id: u32) -> Option<Entity<'_>> {
        let id = if self.exists(id) { id } else { self.updated_redirect(self.built.keys.text(id))? };
        self.exists(id).then(|| self.get(id))
    }
}

/// As results spell it: a URI in angle brackets, and any other id as it is.
impl fmt::Display for Entity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = self.uri();
        if iri::is_uri(&id) { write!(f, "<{id}>") } else { f.write_str(&id) }
    }
}

impl fmt::Debug for Entity<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

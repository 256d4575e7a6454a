//! The statements of updates, gathered by key. They are stored as they are, so that a build can rebase them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::statement::{Rank, Sink, Statement};
use crate::text::Language;

/// How the entities differ from those of the last build.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[allow(missing_docs, reason = "counts of entities")]
pub struct UpdateSummary {
    pub added: usize,
    pub changed: usize,
    pub deleted: usize,
}

/// What updates have said of one key. A field that is `None` stays as the index has it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// It was deleted. The other fields came later.
    pub deleted: bool,
    pub names: BTreeSet<(Rank, Language, String)>,
    pub anchors: Vec<(Language, String)>,
    pub description: Option<String>,
    pub types: Option<BTreeSet<String>>,
    /// Each object with its property.
    pub links: Option<BTreeSet<(String, String)>>,
    /// The properties that it gives new values, or none.
    pub values: BTreeMap<String, BTreeSet<String>>,
    pub popularity: Option<f32>,
    pub redirects_to: Option<String>,
    pub lists: BTreeSet<String>,
    pub is_class: bool,
    pub is_vocabulary: bool,
}

impl Change {
    /// A new label replaces the label and the aliases in its language.
    pub fn renames(&self, language: Language) -> bool {
        self.names.iter().any(|name| name.0 <= Rank::Label && name.1 == language)
    }

    /// Whether the key is a redirect, a disambiguation page or a property.
    pub fn is_page(&self) -> bool {
        self.redirects_to.is_some() || !self.lists.is_empty() || self.is_vocabulary
    }

    pub fn leaves_an_entity(&self, key: &str, was_entity: bool, main: Language) -> bool {
        let is_named = self.names.iter().any(|name| name.0.declares(key, name.1 == main));
        !self.is_page() && (is_named || self.is_class || (was_entity && !self.deleted))
    }

    /// Whether it says what only an entity has, and not only that something is a class.
    pub fn describes_an_entity(&self) -> bool {
        let has_fields = self.description.is_some() || self.types.is_some() || self.links.is_some();
        has_fields
            || !self.values.is_empty()
            || self.popularity.is_some()
            || !self.names.is_empty()
            || !self.anchors.is_empty()
    }

    fn absorb(&mut self, later: Self) {
        if later.deleted {
            return *self = later;
        }
        if later.names.iter().any(|name| name.0 <= Rank::Label) {
            (self.redirects_to, self.lists) = Default::default();
        }
        self.names.retain(|name| !later.renames(name.1));
        self.names.extend(later.names);
        self.anchors.extend(later.anchors);
        self.description = later.description.or(self.description.take());
        self.types = later.types.or(self.types.take());
        self.links = later.links.or(self.links.take());
        self.values.extend(later.values);
        self.popularity = later.popularity.or(self.popularity);
        self.redirects_to = later.redirects_to.or(self.redirects_to.take());
        self.lists.extend(later.lists);
        self.is_class |= later.is_class;
        self.is_vocabulary |= later.is_vocabulary;
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Changes(pub BTreeMap<String, Change>);

impl Changes {
    pub fn delete(&mut self, key: String) {
        self.0.entry(key).or_default().deleted = true;
    }

    pub fn absorb(&mut self, later: Self) {
        later.0.into_iter().for_each(|(key, change)| self.0.entry(key).or_default().absorb(change));
    }
}

impl Sink for Changes {
    fn add(&mut self, subject: &str, statement: Statement) {
        let change = self.0.entry(subject.to_owned()).or_default();
        // As in a build, the first in byte order wins among several, unless it is empty.
        let keep_least = |kept: &mut Option<String>, text: &str| {
            if kept.as_deref().is_none_or(|kept| kept.is_empty() || (text < kept && !text.is_empty())) {
                *kept = Some(text.to_owned());
            }
        };
        match statement {
            Statement::Name(text, language, rank) => drop(change.names.insert((rank, language, text.to_owned()))),
            Statement::Anchor(text, language) => change.anchors.push((language, text.to_owned())),
            Statement::Description(text) | Statement::ShortDescription(text) => {
                keep_least(&mut change.description, text)
            }
            Statement::Type(class) => change.types.get_or_insert_default().extend(class.map(str::to_owned)),
            Statement::Link(object, property) => {
                change.links.get_or_insert_default().insert((object.to_owned(), property.to_owned()));
            }
            Statement::Value(property, text) => change
                .values
                .entry(property.to_owned())
                .or_default()
                .extend((!text.is_empty()).then(|| text.to_owned())),
            Statement::Popularity(value) => change.popularity = Some(value.max(change.popularity.unwrap_or(0.0))),
            Statement::RedirectsTo(page) if page == subject => {}
            Statement::RedirectsTo(page) => keep_least(&mut change.redirects_to, page),
            Statement::Lists(page) => drop(change.lists.insert(page.to_owned())),
            Statement::IsClass => change.is_class = true,
            Statement::IsVocabulary => change.is_vocabulary = true,
        }
    }
}

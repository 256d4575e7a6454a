//! What every source format is reduced to: statements about keys. See [`super::iri`].

use serde::{Deserialize, Serialize};

use super::{Origin, iri};
use crate::Result;
use crate::text::Language;

/// How good a name is as an entity's label. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rank {
    Preferred,
    Label,
    /// A label for want of another.
    Fallback,
    Alias,
}

impl Rank {
    pub fn origin(self) -> Origin {
        if self == Self::Alias { Origin::Alias } else { Origin::Label }
    }

    /// The least of an entity's names by this becomes its label: one in the main language, or else an English one.
    pub fn precedence(self, language: Language, main: Language) -> impl Ord {
        (language != main, language != Language::ENGLISH, self, language)
    }

    /// Whether such a name shows that `key` is an entity. DBpedia has foreign labels for pages that it lacks.
    pub fn declares(self, key: &str, is_main_language: bool) -> bool {
        self != Self::Alias && (is_main_language || !iri::is_dbpedia(key))
    }
}

/// `None`, an empty description and an empty value say that the subject has no such thing, which matters in an update.
#[derive(Clone, Copy)]
pub enum Statement<'a> {
    Name(&'a str, Language, Rank),
    /// The text of one link to the subject.
    Anchor(&'a str, Language),
    Description(&'a str),
    /// A few words, which stand for the description if there is no other.
    ShortDescription(&'a str),
    Type(Option<&'a str>),
    /// The object's key, and the property's URI, which is empty for a mere link between pages.
    Link(&'a str, &'a str),
    /// A property, and a text or a number that the subject has for it.
    Value(&'a str, &'a str),
    Popularity(f32),
    RedirectsTo(&'a str),
    /// The subject is a disambiguation page.
    Lists(&'a str),
    IsClass,
    /// A property, datatype, scheme or disambiguation page: it has a label, but is no entity.
    IsVocabulary,
}

/// Takes the statements of a build or of an update.
pub trait Sink {
    fn add(&mut self, subject: &str, statement: Statement);

    /// Fails once it holds more than can be stored.
    fn check_size(&self) -> Result<()> {
        Ok(())
    }
}

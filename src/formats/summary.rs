//! A row for each entity over all annotated texts.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Annotated, Answer};
use crate::annotate::Plain;
use crate::text::{self, Analyser, AnalyzedName, Language};

/// A short form is compared with so many of the latest names of its text.
const MAX_LONG_FORMS: usize = 200;

/// The entities that texts mention, and their names that have no entity.
#[derive(Default)]
pub struct Summary(IndexMap<(String, String), EntitySummary>);

/// How texts mention one entity.
#[derive(Clone, Debug, Default, Serialize)]
pub struct EntitySummary {
    /// Its id, which is empty, or null in JSON, for a name without an entity.
    #[serde(serialize_with = "serialize_uri")]
    pub uri: String,
    /// Its label, or else the longest form of the name.
    pub label: String,
    /// That of its first mention.
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    /// How often it is mentioned.
    pub mentions: usize,
    /// In how many texts.
    pub documents: usize,
    /// The ways in which it was written, each with its count.
    pub forms: IndexMap<String, usize>,
}

fn serialize_uri<S: serde::Serializer>(uri: &str, serializer: S) -> Result<S::Ok, S::Error> {
    (!uri.is_empty()).then_some(uri).serialize(serializer)
}

impl Summary {
    /// Of some texts.
    pub fn of(answers: &[Answer<Annotated>]) -> Self {
        let mut all = Self::default();
        for answer in answers {
            let mut own = Self::default();
            for mention in answer.findings.iter().flatten().flat_map(|found| &found.mentions) {
                let written = answer.record.whole_text().get(mention.bytes.clone()).unwrap_or_default();
                let plain = written.contains(['<', '&']).then(|| Plain::of(written).ok()).flatten();
                let written = plain.as_ref().map_or(written, |plain| &plain.text);
                let (form, entity) = (written.split_whitespace().collect::<Vec<_>>().join(" "), mention.link.entity);
                let key = entity.map_or_else(|| own.group_of(&form), |entity| (entity.uri(), String::new()));
                let (uri, label) = (key.0.clone(), entity.map_or(form.clone(), |entity| entity.label().into_owned()));
                let (entity_type, forms) = (mention.entity_type.clone(), [(form, 1)].into());
                own.add(key, EntitySummary { uri, label, entity_type, mentions: 1, documents: 0, forms });
            }
            own.0.into_iter().for_each(|(key, entity)| all.add(key, EntitySummary { documents: 1, ..entity }));
        }
        all
    }

    /// Adds that of other texts.
    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, entity)| self.add(key, entity));
    }

    /// The key of a name without an entity: its letters, or those of the one longer name that it ends or abbreviates.
    fn group_of(&self, name: &str) -> (String, String) {
        let analyzed = AnalyzedName::without_stems(name, Analyser::of(Language::ENGLISH));
        // Without titles and legal forms, unless nothing else is left.
        let key =
            Some(analyzed.significant_text()).filter(|key| !key.is_empty()).unwrap_or_else(|| text::name_key(name));
        let is_honorific = |word: &str| text::is_title(word, 0, usize::MAX);
        let surname = key.split_once(' ').filter(|(first, _)| is_honorific(first)).map_or(&*key, |(_, rest)| rest);
        let is_long_form = |long: &&(String, String)| {
            let is_acronym = !name.contains(char::is_lowercase)
                && long.1.split(' ').filter_map(|word| word.chars().next()).eq(key.chars());
            long.1.contains(' ') && (is_acronym || long.1.strip_suffix(surname).is_some_and(|rest| rest.ends_with(' ')))
        };
        let long_forms: Vec<_> = self.0.keys().rev().take(MAX_LONG_FORMS).filter(is_long_form).take(2).collect();
        if let [only] = long_forms[..] { only.clone() } else { (String::new(), key) }
    }

    fn add(&mut self, key: (String, String), more: EntitySummary) {
        let Some(known) = self.0.get_mut(&key) else { return drop(self.0.insert(key, more)) };
        (known.mentions, known.documents) = (known.mentions + more.mentions, known.documents + more.documents);
        more.forms.into_iter().for_each(|(form, count)| *known.forms.entry(form).or_default() += count);
    }

    /// The most mentioned first, as are each one's forms.
    pub fn entities(self) -> Vec<EntitySummary> {
        let mut all: Vec<EntitySummary> = self.0.into_values().collect();
        all.iter_mut().for_each(|entity| entity.forms.sort_by(|_, a, _, b| b.cmp(a)));
        all.sort_by_key(|entity| Reverse(entity.mentions));
        all
    }
}

impl EntitySummary {
    /// The names of its [`EntitySummary::cells`].
    pub const COLUMNS: [&str; 6] = ["uri", "label", "type", "mentions", "documents", "forms"];

    /// As a row of a table.
    pub fn cells(&self) -> Vec<String> {
        let Self { uri, label, entity_type, mentions, documents, forms } = self.clone();
        let forms = forms.into_keys().collect::<Vec<_>>().join(" | ");
        vec![uri, label, entity_type.unwrap_or_default(), mentions.to_string(), documents.to_string(), forms]
    }
}

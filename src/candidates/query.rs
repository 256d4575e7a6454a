//! A mention, analyzed once for every source of candidates and every feature.

use super::request::Mention;
use super::retriever::Retriever;
use super::rewrites::Rewrite;
use crate::index::Name;
use crate::text::scripts::han;
use crate::text::{self, AnalyzedName, KeyHash, Language};

const MAX_EXACT_NAMES: usize = 1000;

#[derive(Clone)]
pub struct Query {
    /// The mention without footnote marks.
    pub name: AnalyzedName,
    /// The language to search in. `None` searches in all.
    pub language: Option<Language>,
    /// Whether it is in the home's main language.
    pub is_native: bool,
    /// The names with its exact key, in any language, and their numbers. Those with the key of a rewritten form follow.
    pub exact: Vec<(u32, Name)>,
    /// For each of the latter, its entity and how the mention was rewritten.
    pub rewrites: Vec<(u32, Rewrite)>,
    /// The entities that share a rare value or a code with the mention's record.
    pub blocked: Vec<u32>,
    /// Set by the lattice: the best word-by-word translation, and each word's stems in translation with their probabilities.
    pub translation: String,
    pub meanings: Vec<Vec<(u32, f32)>>,
}

impl Query {
    /// The names that have its key as it is written.
    pub fn literal_names(&self) -> &[(u32, Name)] {
        &self.exact[..self.exact.len() - self.rewrites.len()]
    }
}

impl Retriever {
    /// `context` is the language of the text around the mention.
    pub fn analyze(&self, mention: &Mention, context: Option<Language>) -> Query {
        if let Some(query) = self.analyze_id(mention.text.trim()) {
            return query;
        }
        let (main, (base_form, exact)) = (self.index.language(), self.find_base_form(mention.text.trim()));
        // Stating that a name is in the home's own language must not change its link.
        let is_native = mention.language.or(context).is_none_or(|language| language == main)
            && (context.is_some() || exact.iter().any(|(_, name)| name.language == 0));
        let foreign = mention.language.or(context).filter(|&language| language != main);
        let mut name = self.index.analyze(&base_form);
        // After a comma, a mention has a given name as often as a region.
        name.tokens.iter_mut().for_each(|token| token.in_qualifier &= base_form.contains('('));
        let (language, translation) = (foreign.or(is_native.then_some(main)), name.plain.clone());
        let mut query = Query {
            name,
            language,
            is_native,
            exact,
            rewrites: Vec::new(),
            blocked: Vec::new(),
            translation,
            meanings: Vec::new(),
        };
        self.add_rewritten_names(mention.text.trim(), context.is_some(), &mut query);
        query
    }

    /// The query for a URL or a Wikidata id that denotes an entity of the home.
    fn analyze_id(&self, text: &str) -> Option<Query> {
        let is_item = text.strip_prefix('Q').is_some_and(|digits| digits.parse::<u32>().is_ok());
        let entity = (is_item || text.contains("://")).then(|| self.index.entities.resolve(text))??;
        let (title, language) = (self.index.record(entity.id()).title, Some(self.index.language()));
        let (name, exact, rewrites) = (
            self.index.analyze(&entity.label()),
            vec![(title, self.index.name(title)?)],
            vec![(entity.id(), Rewrite::Id)],
        );
        Some(Query {
            translation: name.plain.clone(),
            name,
            language,
            is_native: true,
            exact,
            rewrites,
            blocked: Vec::new(),
            meanings: Vec::new(),
        })
    }

    fn find_exact(&self, text: &str) -> Vec<(u32, Name)> {
        self.names.exact(&self.index, KeyHash::of(text)).take(MAX_EXACT_NAMES).collect()
    }

    /// Strips footnote marks, unless the home has the name with them.
    fn find_base_form(&self, written: &str) -> (String, Vec<(u32, Name)>) {
        let (index, unmarked) = (&self.index, text::without_marks(written));
        let is_verbatim =
            |&(number, _): &(u32, Name)| text::normalise(&index.text_of(number)) == text::normalise(written);
        let is_marked = unmarked.len() < written.len()
            && unmarked.chars().nth(1).is_some()
            && !self.find_exact(written).iter().any(is_verbatim);
        let look_up = |form: String| {
            let exact = self.find_exact(&form);
            (form, exact)
        };
        let own = look_up(text::normalise(if is_marked { unmarked } else { written }).into_owned());
        let max_popularity =
            |form: &(String, Vec<(u32, Name)>)| form.1.iter().map(|name| index.record(name.1.entity).popularity).max();
        let as_city = han::as_city(&own.0).map(look_up).filter(|city| max_popularity(city) > max_popularity(&own));
        as_city.unwrap_or(own)
    }
}

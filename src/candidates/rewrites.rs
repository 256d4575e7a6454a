//! Other forms of a mention that may be exact names. Their entities join the candidates, and the ranker sees the rewrite.

use super::query::Query;
use super::retriever::Retriever;
use crate::index::Name;
use crate::text::{self, KeyHash, scripts};

const MAX_NAMES_PER_FORM: usize = 8;
/// In a longer name, only the last word is lemmatized.
const MAX_AGREEING_WORDS: usize = 4;
const CLITIC_COST: f32 = 0.5;
const MAX_SEGMENTS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Rewrite {
    /// The base form, at this cost.
    Inflection(f32),
    /// A Greek letter or the code of a region is written otherwise.
    Notation,
    /// The name of a species without its author.
    Binomial,
    /// The part between commas or brackets that has this index.
    Segment(usize),
    /// The mention is the entity's URL or id.
    Id,
}

impl Retriever {
    pub(super) fn add_rewritten_names(&self, written: &str, is_in_text: bool, query: &mut Query) {
        let mut forms = if query.is_native { Vec::new() } else { find_base_forms(query) };
        if query.exact.is_empty() {
            forms.extend(
                find_other_forms(written, &query.name.normalized)
                    .into_iter()
                    .map(|(form, rewrite)| (KeyHash::of(&form), rewrite)),
            );
        }
        // In running text, such letters are more often a word or an acronym.
        let is_code = !is_in_text && !written.contains(char::is_lowercase);
        let regions = if is_code { text::find_regions(&query.name.normalized) } else { &[] };
        forms.extend(regions.iter().map(|region| (KeyHash::of(region), Rewrite::Notation)));
        self.names.warm(forms.iter().map(|form| form.0));
        for (hash, rewrite) in forms {
            let is_in_language = |name: &Name| {
                name.language == 0 || query.language.is_none() || self.index.language_of(name) == query.language
            };
            for (number, name) in
                self.names.exact(&self.index, hash).filter(|each| is_in_language(&each.1)).take(MAX_NAMES_PER_FORM)
            {
                if query.exact.iter().all(|known| known.1.entity != name.entity)
                    || query.rewrites.contains(&(name.entity, rewrite))
                {
                    query.exact.push((number, name));
                    query.rewrites.push((name.entity, rewrite));
                }
            }
        }
    }
}

fn find_base_forms(query: &Query) -> Vec<(KeyHash, Rewrite)> {
    let key = text::name_key(&query.name.normalized);
    let words: Vec<&str> = key.split(' ').collect();
    let lemmatize = |(index, word): (usize, &&str)| {
        if index + 1 == words.len() || words.len() <= MAX_AGREEING_WORDS {
            text::find_lemmas(word, query.language)
        } else {
            Vec::new()
        }
    };
    let lemmas: Vec<_> = words.iter().enumerate().map(lemmatize).collect();
    let stripped = scripts::strip_clitics(&query.name.normalized).map(|form| (KeyHash::of(&form), CLITIC_COST));
    let lemmatized = text::combine_lemmas(words.iter().copied().zip(lemmas.iter().map(Vec::as_slice)));
    stripped.chain(lemmatized).map(|(hash, cost)| (hash, Rewrite::Inflection(cost))).collect()
}

fn find_other_forms(written: &str, normalized: &str) -> Vec<(String, Rewrite)> {
    let mut forms = Vec::new();
    for (letter, name) in text::greek_letters()
        .filter(|_| normalized.contains([' ', '-']) && normalized.contains(|c: char| c.is_ascii_alphabetic()))
    {
        forms.extend(normalized.contains(letter).then(|| (normalized.replace(letter, name), Rewrite::Notation)));
        forms.extend(
            (name.len() > 3 && normalized.contains(name))
                .then(|| (normalized.replace(name, &letter.to_string()), Rewrite::Notation)),
        );
    }
    if let Some((place, code)) = written.rsplit_once(' ').filter(|(_, code)| !code.contains(char::is_lowercase)) {
        forms.extend(
            text::find_regions(&text::squash(code))
                .iter()
                .map(|region| (format!("{place} {region}"), Rewrite::Notation)),
        );
    }
    if let [genus, species, author] = written.splitn(3, ' ').collect::<Vec<_>>()[..]
        && genus.starts_with(char::is_uppercase)
        && species.len() > 3
        && species.chars().all(char::is_lowercase)
        && author.contains(['.', '(', ','])
        && !author.starts_with(char::is_lowercase)
    {
        forms.push((format!("{genus} {species}"), Rewrite::Binomial));
    }
    let segments = normalized
        .split([',', ';', '(', ')'])
        .filter(|segment| segment.len() < normalized.len() && segment.trim().len() > 3);
    forms.extend(
        segments.take(MAX_SEGMENTS).enumerate().map(|(index, segment)| (segment.to_owned(), Rewrite::Segment(index))),
    );
    forms
}

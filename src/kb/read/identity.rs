//! Attaching what an older DBpedia says of a page to today's page for the same entity, and to no other.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::wikipedia::CurrentPages;
use crate::Progress;
use crate::files::{self, Sniffed};
use crate::home::Rows;
use crate::kb::statement::{Rank, Sink, Statement};
use crate::kb::{Kind, iri, other_ids};
use crate::text::Language;

const PAGE_ID: &str = "http://dbpedia.org/ontology/wikiPageID";

/// What a file is needed for.
#[derive(Clone, Copy, PartialEq)]
pub enum FileUse {
    Identities,
    Both,
    Statements,
}

/// Tells from a file's first lines whether it has page ids, Wikidata ids or disambiguation pages.
pub fn classify_file(path: &Path) -> FileUse {
    let is_rdf = matches!(&*files::extension(path), "ttl" | "nt" | "turtle") && path.is_file();
    let file = is_rdf.then(|| Sniffed::open(path, None, Default::default(), &Progress::default()).ok()).flatten();
    let start = file.map(|file| file.start).unwrap_or_default();
    let mut lines = start.lines().filter(|line| !line.starts_with('#') && line.ends_with('.'));
    let has_items = start.contains("sameAs") && start.contains("wikidata.");
    match start.contains("wikiPageID") {
        true if lines.all(|line| line.contains("wikiPageID")) => FileUse::Identities,
        has_page_ids if has_page_ids || has_items || start.contains("wikiPageDisambiguates") => FileUse::Both,
        _ => FileUse::Statements,
    }
}

/// Collects the identities. Old pages are known by the hashes of their keys.
pub struct IdentityReader {
    pages: CurrentPages,
    /// Today's row, and whether a Wikidata id gave it, which overrules a page id.
    rows: FxHashMap<u64, (u32, bool)>,
    old_disambiguations: FxHashSet<u64>,
    has_ids: bool,
}

impl IdentityReader {
    pub fn new(pages: CurrentPages) -> Self {
        Self { pages, rows: FxHashMap::default(), old_disambiguations: FxHashSet::default(), has_ids: false }
    }

    /// Without any ids, a page is taken to be today's page with the same title.
    pub fn finish(self, language: Language) -> Identities {
        let Self { pages: CurrentPages { keys, disambiguations, .. }, mut rows, old_disambiguations, has_ids } = self;
        if !has_ids {
            rows.extend((0..keys.len() as u32).map(|row| (iri::hash(keys.text(row)), (row, false))));
        }
        // A disambiguation page that was rewritten as an article keeps its page id.
        rows.retain(|old, (row, _)| !old_disambiguations.contains(old) || disambiguations.contains(row));
        Identities { keys, rows, disambiguations, language, has_ids }
    }
}

impl Sink for IdentityReader {
    fn add(&mut self, subject: &str, statement: Statement) {
        let (rows_by_number, number, is_by_item) = match statement {
            Statement::Value(PAGE_ID, id) => (&self.pages.rows_by_id, id, false),
            Statement::Value(other_ids::WIKIDATA, item) if is_page(subject) => {
                (&self.pages.rows_by_item, item.trim_start_matches('Q'), true)
            }
            Statement::Lists(_) => return self.old_disambiguations.extend([iri::hash(subject)]),
            _ => return,
        };
        self.has_ids = true;
        if let Some(&row) = number.parse().ok().and_then(|number| rows_by_number.get(&number)) {
            let known = self.rows.entry(iri::hash(subject)).or_insert((row, is_by_item));
            *known = if is_by_item { (row, true) } else { *known };
        }
    }
}

pub struct Identities {
    keys: Rows<u8>,
    rows: FxHashMap<u64, (u32, bool)>,
    disambiguations: FxHashSet<u32>,
    language: Language,
    pub has_ids: bool,
}

fn is_page(key: &str) -> bool {
    iri::is_dbpedia(key) && iri::kind(key) != Kind::Class
}

impl Identities {
    fn find_row(&self, key: &str) -> Option<u32> {
        self.rows.get(&iri::hash(key)).map(|found| found.0)
    }

    /// Today's key for an old one.
    fn translate<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        if is_page(key) { self.find_row(key).map(|row| self.keys.text(row)) } else { Some(key) }
    }
}

/// Passes old statements on under today's keys.
pub struct TranslatingSink<'a> {
    pub identities: &'a Identities,
    pub sink: &'a mut dyn Sink,
}

impl Sink for TranslatingSink<'_> {
    fn add(&mut self, old_subject: &str, statement: Statement) {
        let (identities, is_page) = (self.identities, is_page(old_subject));
        let Some(subject) = identities.translate(old_subject) else { return };
        let is_disambiguation =
            || identities.find_row(old_subject).is_some_and(|row| identities.disambiguations.contains(&row));
        let translated = match statement {
            Statement::Link(object, property) => identities.translate(object).map(|key| Statement::Link(key, property)),
            Statement::Lists(page) if is_disambiguation() => identities.translate(page).map(Statement::Lists),
            _ if !is_page => Some(statement),
            // Today's tables decide which pages exist, what they are and what they are called.
            Statement::Lists(_) | Statement::RedirectsTo(_) | Statement::IsClass | Statement::IsVocabulary => None,
            Statement::Name(_, language, rank) if language == identities.language && rank != Rank::Alias => None,
            Statement::Value(PAGE_ID | other_ids::WIKIDATA, _) => None,
            _ => Some(statement),
        };
        translated.into_iter().for_each(|statement| self.sink.add(subject, statement));
    }
}

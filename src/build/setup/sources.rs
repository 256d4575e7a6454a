//! Which public files a set-up needs, and where they are published.

use std::path::Path;

use super::options::{DBPEDIA, META, PAPER_RELEASE, SetupOptions, is_date};
use super::wikimedia::Listing;
use crate::embed::DEFAULT_ENCODER;
use crate::files::download::{Enough, hub};
use crate::index::IndexSummary;
use crate::text::Language;
use crate::{Error, Result};

const QALD_LANGUAGES: [&str; 9] = ["de", "en", "es", "fr", "it", "nl", "pt", "ro", "ru"];
/// Of the default encoder. The first two it cannot do without.
const ENCODER_FILES: [&str; 6] = [
    "model.safetensors",
    "tokenizer.json",
    "config.json",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
];

/// A data set's name in 2016-10, and on the Databus its folder and what follows the language in its name.
const DUMPS: [(&str, Option<(&str, &str)>); 10] = [
    ("labels", Some(("generic/labels", ""))),
    ("category_labels", Some(("generic/categories", "_labels"))),
    ("redirects", Some(("generic/redirects", ""))),
    ("disambiguations", Some(("generic/disambiguations", ""))),
    ("uri_same_as_iri", None),
    ("instance_types", Some(("mappings/instance-types", "_specific"))),
    ("mappingbased_objects", Some(("mappings/mappingbased-objects", ""))),
    ("short_abstracts", Some(("text/short-abstracts", ""))),
    ("page_links", Some(("generic/wikilinks", ""))),
    ("anchor_text", Some(("generic/anchor-text", ""))),
];
/// The pages of each entity in all languages: in 2016-10, and on the Databus, whose interlanguage-links lack them.
const SITELINKS: [&str; 2] = ["interlanguage_links_en", "sameas-all-wikis"];

const PAGE_IDS: &str = "page_lang=en_ids";

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Dump,
    Vectors(Language),
    Dictionary(Language),
    Encoder,
    Questions,
}

pub struct Source {
    pub role: Role,
    /// The first of these that exists is used.
    pub urls: Vec<String>,
    /// Without it, the set-up fails.
    pub is_required: bool,
    pub enough: Enough,
    /// For a table of Wikipedia.
    pub listing: Option<Listing>,
}

impl Role {
    pub fn licence(self) -> &'static str {
        match self {
            Self::Dump => "CC BY-SA 3.0 (DBpedia)",
            Self::Vectors(_) => "CC BY-SA 3.0 (fastText)",
            Self::Dictionary(_) => "CC BY-NC 4.0, non-commercial (MUSE)",
            Self::Encoder => "Apache 2.0 (sentence-transformers)",
            Self::Questions => "MIT (QALD), as prepared by Liu et al.",
        }
    }
}

/// Whether a set-up could have built an index from a file of this name.
pub fn is_dump_name(name: &str) -> bool {
    let stems = DUMPS.iter().flat_map(|(old, new)| {
        [format!("{old}_en")].into_iter().chain(new.map(|(folder, _)| format!("{}_lang=en", artifact(folder))))
    });
    name.starts_with("dbpedia_2016-10.nt")
        || (name.contains("wiki-20") && name.contains(".sql.gz"))
        || name.starts_with(PAGE_IDS)
        || has_all_languages(name)
        || (name.contains(".ttl.bz") && stems.into_iter().any(|stem| name.starts_with(&stem)))
}

/// The release that a set-up built `index` from, or `None` if it has other sources.
pub fn find_release(home: &Path, index: &IndexSummary) -> Result<Option<String>> {
    let dump_date =
        index.sources.iter().find_map(|name| name.strip_prefix("enwiki-")?.get(..8).filter(|date| is_date(date)));
    match index.release.as_deref().or(dump_date) {
        _ if !index.sources.iter().all(|name| is_dump_name(name)) => Ok(None),
        // The names of the Databus's files do not have its version.
        None if index.sources.iter().any(|name| name.contains("_lang=en")) => Err(Error::home(
            home,
            "it was built from a Databus version that it does not record",
            "name that version with `release`",
        )),
        release => Ok(Some(release.unwrap_or(PAPER_RELEASE).to_owned())),
    }
}

/// Whether a dump of this name has labels in every language.
pub fn has_all_languages(name: &str) -> bool {
    name.starts_with("interlanguage") || name.starts_with(SITELINKS[1])
}

/// Whether a dump of this name tells which of DBpedia's pages are the same as today's.
pub fn has_identities(name: &str) -> bool {
    name.starts_with(PAGE_IDS) || name.starts_with(SITELINKS[1])
}

/// Wikipedia and fastText call Norwegian Bokmål `no`.
pub fn published_code(language: Language) -> Language {
    Language::from_wiki_code(language.as_str()).unwrap_or(language)
}

fn artifact(folder: &str) -> &str {
    folder.rsplit('/').next().unwrap_or(folder)
}

/// `labelled` are the languages whose labels go into the index. With Wikipedia's `tables`, DBpedia adds only what they lack.
pub fn all(
    options: &SetupOptions,
    languages: &[Language],
    labelled: &[Language],
    tables: Vec<(String, Listing)>,
) -> Vec<Source> {
    let release = options.release();
    let dump = |(old, new): (&str, Option<(&str, &str)>)| match new {
        _ if release == PAPER_RELEASE => vec![format!("{DBPEDIA}/{release}/core-i18n/en/{old}_en.ttl.bz2")],
        None => Vec::new(),
        Some((folder, variant)) => {
            let start = format!("{DBPEDIA}/repo/dbpedia/{folder}/{release}/{}_lang=en{variant}", artifact(folder));
            let transitive = (old == "redirects").then(|| format!("{start}_transitive.ttl.bz2"));
            transitive.into_iter().chain(["bz2", "bzip2"].map(|packing| format!("{start}.ttl.{packing}"))).collect()
        }
    };
    let has_tables = !tables.is_empty();
    let table = |(url, listing)| Source {
        role: Role::Dump,
        urls: vec![url],
        is_required: true,
        enough: Enough::All,
        listing: Some(listing),
    };
    let mut sources: Vec<Source> = tables.into_iter().map(table).collect();
    let mut add = |role, urls: Vec<String>, is_required| {
        // A few rows more make up for those that have no direction.
        let words = Enough::Words(options.max_words().saturating_add(options.max_words() / 100));
        let enough = if matches!(role, Role::Vectors(_)) { words } else { Enough::All };
        sources.extend((!urls.is_empty()).then_some(Source { role, urls, is_required, enough, listing: None }));
    };
    let sitelinks = format!("{DBPEDIA}/repo/dbpedia/wikidata/{0}/{release}/{0}.ttl.bz2", SITELINKS[1]);
    if has_tables {
        let page_ids = ["bz2", "bzip2"]
            .map(|packing| format!("{DBPEDIA}/repo/dbpedia/generic/page/{release}/{PAGE_IDS}.ttl.{packing}"));
        add(Role::Dump, page_ids.into_iter().chain([sitelinks.clone()]).collect(), false);
    }
    for each @ (name, _) in DUMPS {
        match name {
            "labels" | "category_labels" | "redirects" | "page_links" if has_tables => {}
            "page_links" if !options.page_links => {}
            "anchor_text" if options.no_anchors => {}
            "anchor_text" => add(Role::Dump, dump(each), options.anchors),
            _ => add(Role::Dump, dump(each), matches!(name, "labels" | "page_links")),
        }
    }
    add(Role::Dump, vec![format!("{DBPEDIA}/{PAPER_RELEASE}/dbpedia_{PAPER_RELEASE}.nt")], false);
    for code in labelled.iter().filter(|_| !has_tables) {
        let own = format!("{DBPEDIA}/{PAPER_RELEASE}/core-i18n/{code}/labels_en_uris_{code}.ttl.bz2");
        let urls = match release == PAPER_RELEASE {
            true => vec![own, format!("{DBPEDIA}/{release}/core-i18n/en/{}.ttl.bz2", SITELINKS[0])],
            false => vec![sitelinks.clone(), own],
        };
        add(Role::Dump, urls, false);
    }
    for &code in languages.iter().chain(languages.first().map(|_| &Language::ENGLISH)) {
        let url = format!("{META}/fasttext/vectors-aligned/wiki.{}.align.vec", published_code(code));
        add(Role::Vectors(code), vec![url], code == Language::ENGLISH);
    }
    for &code in languages.iter().filter(|_| options.dictionaries) {
        add(
            Role::Dictionary(code),
            vec![format!("{META}/arrival/dictionaries/{}-en.txt", published_code(code))],
            false,
        );
    }
    for (number, file) in
        ENCODER_FILES.iter().enumerate().filter(|_| options.encoder && hub::cached(DEFAULT_ENCODER).is_none())
    {
        add(Role::Encoder, vec![format!("{}/{file}", hub::url(DEFAULT_ENCODER))], number < 2);
    }
    for code in QALD_LANGUAGES.iter().filter(|_| options.qald) {
        let url = |branch| {
            format!(
                "https://raw.githubusercontent.com/qianliu0708/PivotsCR/{branch}/QALD_data/QALD_XEL/qald_{code}.json"
            )
        };
        add(Role::Questions, vec![url("main"), url("master")], false);
    }
    sources
}

//! An entity's ids in Wikidata and Wikipedia. A home stores them as properties with these names.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::iri;
use crate::text::Language;

/// Its value is an item, such as `Q64`.
pub const WIKIDATA: &str = "wikidata";
/// Its value is a page's address. An entity of DBpedia needs none, since its URI spells that.
pub const WIKIPEDIA: &str = "wikipedia";
pub const WIKIDATA_NAMESPACE: &str = "http://www.wikidata.org/entity/";

/// `Q64`, for that or for its URI or address.
pub fn wikidata_item(id: &str) -> Option<&str> {
    let id = iri::unbracketed(id).unwrap_or(id.trim());
    let starts = ["www.wikidata.org/entity/", "www.wikidata.org/wiki/", "wikidata.dbpedia.org/resource/"];
    let item = match id.split_once("://") {
        Some((_, rest)) => starts.iter().find_map(|start| rest.strip_prefix(start))?,
        None => id.strip_prefix("wd:").unwrap_or(id),
    };
    let digits = item.strip_prefix('Q')?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())).then_some(item)
}

/// The language and the title of a page of Wikipedia, or of DBpedia's entity for it.
pub fn page_of(address: &str) -> Option<(Language, &str)> {
    let (host, path) = iri::unbracketed(address).unwrap_or(address).split_once("://")?.1.split_once('/')?;
    let (code, title) = match host.strip_suffix("dbpedia.org") {
        Some(start) => (
            if start.is_empty() { "en" } else { start.strip_suffix('.')? },
            path.strip_prefix("resource/").or(path.strip_prefix("page/"))?,
        ),
        None => (host.strip_suffix(".wikipedia.org")?.trim_end_matches(".m"), path.strip_prefix("wiki/")?),
    };
    Some((code.parse().ok()?, title))
}

/// DBpedia's key for a page, whose title is percent-encoded.
pub fn dbpedia_key(language: Language, title: &str) -> String {
    let host = if language == Language::ENGLISH { String::new() } else { format!("{language}.") };
    iri::key(&format!("http://{host}dbpedia.org/resource/{title}"))
}

/// A title as a URI has it.
pub fn encoded(title: &str) -> String {
    const RESERVED: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'"').add(b'\\').add(b'^').add(b'`');
    let escaped = |c: char| match c {
        ' ' => "_".to_owned(),
        _ if c.is_ascii() => utf8_percent_encode(c.encode_utf8(&mut [0; 4]), RESERVED).to_string(),
        _ => c.into(),
    };
    if title.contains(['%', '?', '"', '\\', '^', '`']) {
        title.chars().map(escaped).collect()
    } else {
        title.replace(' ', "_")
    }
}

pub fn wikipedia_address(language: Language, title: &str) -> String {
    format!("https://{}.wikipedia.org/wiki/{title}", language.as_wiki_code())
}

/// What the table of redirects has an entity under, for its value of one of these properties.
pub fn look_up_key(property: &str, value: &str) -> Option<String> {
    match property {
        WIKIDATA => Some(iri::key(&format!("{WIKIDATA_NAMESPACE}{}", wikidata_item(value)?))),
        WIKIPEDIA => page_of(value).map(|(language, title)| dbpedia_key(language, title)),
        _ => None,
    }
}

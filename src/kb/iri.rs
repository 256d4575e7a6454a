//! Keys: ids as they are stored. DBpedia's IRIs have one key however they were percent-encoded, and any other id
//! stays as it is written.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt::Write;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Kind;
use crate::text;

/// A key is one byte that stands for a namespace, then the rest of the id.
const NAMESPACES: [&str; 5] =
    ["http://dbpedia.org/resource/Category:", "http://dbpedia.org/resource/", "http://dbpedia.org/ontology/", "", ""];
const CATEGORY: u8 = 0;
const RESOURCE: u8 = 1;
const ONTOLOGY: u8 = 2;
const OTHER: u8 = 3;
/// A type that is given as a mere word, which must not be taken for the entity with that id.
const TYPE_WORD: u8 = 4;

/// In RDF, an id that is no URI follows this.
const OTHER_ID: &str = "urn:xel:id:";

/// Writes the key of `id`, which has no angle brackets, over `key`.
pub fn write_key(id: &str, key: &mut String) {
    let is_plain = id.bytes().fold(true, |plain, byte| plain & byte.is_ascii_graphic() & !is_encoded(byte as char));
    let id: Cow<str> = if is_plain || dbpedia_path(id).is_none() { id.into() } else { canonical(id).into() };
    let split = |(tag, namespace): (u8, &&str)| Some((tag, id.strip_prefix(namespace)?));
    let (tag, rest) = (0..).zip(&NAMESPACES).find_map(split).unwrap_or((OTHER, &id));
    key.clear();
    key.push(char::from(tag));
    key.push_str(rest);
}

/// The key of an id as users write it. A URI may have angle brackets.
pub fn key(id: &str) -> String {
    let mut key = String::new();
    write_key(unbracketed(id).filter(|inner| is_uri(inner)).unwrap_or(id.trim()), &mut key);
    key
}

pub fn unbracketed(id: &str) -> Option<&str> {
    id.trim().strip_prefix('<')?.strip_suffix('>')
}

/// The key of a type in a table: a URI, `dbo:Person`, or a word.
pub fn type_key(name: &str) -> String {
    let name = name.trim();
    match name.strip_prefix("dbo:") {
        Some(class) => key(&format!("{}{class}", NAMESPACES[ONTOLOGY as usize])),
        None if is_uri(unbracketed(name).unwrap_or(name)) => key(name),
        None => format!("{}{name}", char::from(TYPE_WORD)),
    }
}

/// Such a class describes entities, and is no candidate itself.
pub fn is_type_word(key: impl AsRef<[u8]>) -> bool {
    key.as_ref().first() == Some(&TYPE_WORD)
}

pub fn is_uri(id: &str) -> bool {
    let is_scheme = |scheme: &str| !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric());
    id.starts_with("urn:") || id.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// `award` for `http://dbpedia.org/ontology/award`, or for `dbo:award`.
pub fn local_name(uri: &str) -> &str {
    uri.trim_end_matches('>').rsplit(['/', '#', ':']).next().unwrap_or(uri)
}

/// Whether the key is from DBpedia, in any language.
pub fn is_dbpedia(key: &str) -> bool {
    is_english_dbpedia(key.as_bytes()) || key.get(1..).and_then(dbpedia_path).is_some()
}

/// The IRI of such a key needs no escaping in JSON.
#[inline]
pub fn is_english_dbpedia(key: &[u8]) -> bool {
    key.first().is_some_and(|&tag| tag < OTHER)
}

fn dbpedia_path(iri: &str) -> Option<&str> {
    let (host, path) = iri.strip_prefix("http://")?.split_once('/')?;
    (host == "dbpedia.org" || host.ends_with(".dbpedia.org")).then_some(path)
}

/// The IRI that stands for an id in RDF.
pub fn to_rdf(id: &str) -> String {
    const ILLEGAL: &AsciiSet =
        &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'\\').add(b'^').add(b'`').add(b'{').add(b'|').add(b'}');
    if !is_uri(id) {
        return format!("{OTHER_ID}{}", utf8_percent_encode(id, NON_ALPHANUMERIC));
    }
    let escaped = |c: char| {
        if c.is_ascii() { utf8_percent_encode(c.encode_utf8(&mut [0; 4]), ILLEGAL).to_string() } else { c.into() }
    };
    id.chars().map(escaped).collect()
}

/// The other way.
pub fn from_rdf(iri: &str) -> Cow<'_, str> {
    iri.strip_prefix(OTHER_ID).map_or(iri.into(), |id| percent_decode_str(id).decode_utf8_lossy())
}

/// Stands for a key in the table of redirects.
pub fn hash(key: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(key.as_bytes())
}

/// The characters that DBpedia percent-encodes.
fn is_encoded(c: char) -> bool {
    matches!(c, '"' | '#' | '%' | '<' | '>' | '?' | '[' | '\\' | ']' | '^' | '`' | '{' | '|' | '}')
}

fn canonical(iri: &str) -> String {
    let is_page = dbpedia_path(iri).is_some_and(|path| path.starts_with("resource/"));
    let mut out = String::with_capacity(iri.len());
    let mut append = |encoded: &str, delimiter: &str| {
        for chunk in Cow::from(percent_decode_str(encoded)).utf8_chunks() {
            let text = chunk.valid();
            let text: Cow<str> = if is_page && !is_nfc(text) { text.nfc().collect() } else { text.into() };
            for c in text.chars() {
                let _ = match c {
                    ' ' if is_page => out.write_char('_'),
                    _ if is_encoded(c) || c == ' ' || c.is_ascii_control() => write!(out, "%{:02X}", c as u8),
                    _ => out.write_char(c),
                };
            }
            for byte in chunk.invalid() {
                let _ = write!(out, "%{byte:02X}");
            }
        }
        out.push_str(delimiter);
    };
    // Outside a page's title, a raw # or ? is syntax and differs from its encoded form.
    let is_delimiter = |c: char| !is_page && matches!(c, '#' | '?');
    for part in iri.split_inclusive(is_delimiter) {
        let body = part.trim_end_matches(is_delimiter);
        append(body, &part[body.len()..]);
    }
    out
}

/// A key's IRI, in two pieces.
#[inline]
pub fn parts(key: &[u8]) -> (&'static str, &[u8]) {
    key.split_first().map_or(("", &[]), |(&tag, rest)| (NAMESPACES[usize::from(tag.min(TYPE_WORD))], rest))
}

pub fn uri(key: &[u8]) -> String {
    let (namespace, rest) = parts(key);
    namespace.to_owned() + &String::from_utf8_lossy(rest)
}

/// Orders keys as their IRIs.
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    if a.first() == b.first() {
        return a.cmp(b);
    }
    let (tags, a, b) = (a.first().cmp(&b.first()), parts(a), parts(b));
    let ids = a.0.as_bytes().iter().chain(a.1).cmp(b.0.as_bytes().iter().chain(b.1));
    ids.then(tags)
}

/// The kind that the namespace suggests.
pub fn kind(key: &str) -> Kind {
    match key.as_bytes().first() {
        Some(&CATEGORY) => Kind::Category,
        Some(&ONTOLOGY) => Kind::Class,
        Some(&OTHER)
            if key.get(1..).and_then(dbpedia_path).is_some_and(|path| path.starts_with("resource/Category:")) =>
        {
            Kind::Category
        }
        _ => Kind::Resource,
    }
}

/// The name that an IRI spells: `New_York` is "New York", and the class `SoccerClub` is "soccer club".
pub fn title(key: &str, kind: Kind) -> Cow<'_, str> {
    let rest = key.get(1..).unwrap_or_default();
    let title = match key.as_bytes().first() {
        Some(&TYPE_WORD) => return rest.into(),
        Some(&OTHER) => {
            let page = dbpedia_path(rest)
                .and_then(|path| path.strip_prefix("resource/Category:").or(path.strip_prefix("resource/")));
            page_title(page.or(rest.rsplit(['/', '#']).next()).unwrap_or(rest))
        }
        _ => page_title(rest),
    };
    if kind != Kind::Class {
        return title;
    }
    let mut spaced = String::new();
    let mut previous = ' ';
    for c in title.chars() {
        spaced.extend((previous.is_lowercase() && c.is_uppercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        previous = c;
    }
    spaced.into()
}

/// An entity's label. It is stored only where it is not the title.
pub fn label<'a>(key: &'a str, stored: &'a str, kind: Kind) -> Cow<'a, str> {
    if stored.is_empty() { title(key, kind) } else { stored.into() }
}

/// The name that a redirect or a disambiguation page gives to the entities that it leads to.
pub fn page_name(key: &str) -> Cow<'_, str> {
    let title = title(key, Kind::Resource);
    title.strip_suffix(" (disambiguation)").map(|name| Cow::from(name.to_owned())).unwrap_or(title)
}

/// The key of the Wikipedia page with this name.
pub fn page_key(name: &str) -> String {
    key(&format!("{}{}", NAMESPACES[RESOURCE as usize], text::capitalised(name)))
}

/// A page's name, from the part of its IRI after the namespace.
pub fn page_title(encoded: &str) -> Cow<'_, str> {
    match memchr::memchr2(b'_', b'%', encoded.as_bytes()) {
        None => encoded.into(),
        Some(_) if encoded.contains('%') => percent_decode_str(encoded).decode_utf8_lossy().replace('_', " ").into(),
        Some(_) => encoded.replace('_', " ").into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_encoding_of_a_title_gives_one_key() {
        let alphabet: Vec<char> = "aZ9_(),'/+&?#\"üж東".chars().collect();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..1000 {
            let name: String = (0..6).filter_map(|_| random.choice(&alphabet)).collect();
            let plain = key(&format!("http://dbpedia.org/resource/{name}"));
            let encoded = utf8_percent_encode(&name, NON_ALPHANUMERIC).to_string();
            assert_eq!(key(&format!("<http://dbpedia.org/resource/{encoded}>")), plain);
            assert_eq!(key(&uri(plain.as_bytes())), plain);
            assert_eq!(title(&plain, Kind::Resource), name.replace('_', " "));
        }
    }

    #[test]
    fn other_namespaces_keep_their_syntax() {
        let class = key("http://example.org/terms#Caf%C3%A9Owner");
        assert_eq!(uri(class.as_bytes()), "http://example.org/terms#Caf%C3%A9Owner");
        assert_eq!(title(&class, Kind::Class), "café owner");
        assert_eq!(kind(&key("http://dbpedia.org/resource/Category%3APhysics")), Kind::Category);
    }
}

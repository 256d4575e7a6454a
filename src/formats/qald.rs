//! QALD's original JSON and XML. A question gives a record for each language, with its query's entities as gold.

use std::path::Path;

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::Record;
use crate::files::json::cause_of;
use crate::files::{self, Reader};
use crate::text::Language;
use crate::{Error, Result};

const FORM: &str = "give a QALD file with questions and their keywords";
/// Some queries use these without declaring them.
const PREFIXES: [(&str, &str); 5] = [
    ("dbo", "http://dbpedia.org/ontology/"),
    ("onto", "http://dbpedia.org/ontology/"),
    ("dbr", "http://dbpedia.org/resource/"),
    ("res", "http://dbpedia.org/resource/"),
    ("dbc", "http://dbpedia.org/resource/Category:"),
];

#[derive(Deserialize)]
struct Dataset {
    questions: Vec<Question>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Question {
    id: Value,
    question: Vec<Wording>,
    query: Value,
    #[serde(skip)]
    line: u64,
}

#[derive(Deserialize)]
struct Wording {
    language: String,
    string: Option<String>,
    keywords: Option<String>,
}

pub fn of_json(json: &str, path: &Path, line: u64, wants: &dyn Fn(Language) -> bool) -> Result<Vec<Record>> {
    let Dataset { questions } =
        serde_json::from_str(json).map_err(|error| Error::input(path, Some(line), cause_of(&error), FORM))?;
    records(questions.into_iter().map(|question| Question { line, ..question }), path, wants)
}

pub fn of_xml(reader: Reader, path: &Path, wants: &dyn Fn(Language) -> bool) -> Result<Vec<Record>> {
    let text = files::whole_text(reader, path)?;
    let document = roxmltree::Document::parse(text.trim_start())
        .map_err(|error| Error::input(path, Some(error.pos().row.into()), error, "mend the XML"))?;
    let (mut line, mut counted) = (1, 0);
    let question = |node: roxmltree::Node| {
        let children = |tag: &'static str| node.children().filter(move |child| child.has_tag_name(tag));
        let content = |child: roxmltree::Node| child.children().filter_map(|part| part.text()).collect::<String>();
        let language = |child: &roxmltree::Node| {
            child.attributes().find(|each| each.name() == "lang").map_or("en", |each| each.value()).to_owned()
        };
        let wording = |keywords| Wording {
            string: children("string").find(|string| language(string) == language(&keywords)).map(content),
            language: language(&keywords),
            keywords: Some(content(keywords)),
        };
        line += document.input_text()[std::mem::replace(&mut counted, node.range().start)..counted]
            .matches('\n')
            .count() as u64;
        Question {
            id: node.attribute("id").into(),
            question: children("keywords").map(wording).collect(),
            query: children("query").next().map(content).into(),
            line,
        }
    };
    records(document.descendants().filter(|node| node.has_tag_name("question")).map(question), path, wants)
}

fn records(
    questions: impl Iterator<Item = Question>,
    path: &Path,
    wants: &dyn Fn(Language) -> bool,
) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for Question { id, question, query, line } in questions {
        let uris = entities(query["sparql"].as_str().or(query.as_str()).unwrap_or_default());
        // pt and pt_BR are one language.
        let mut seen = IndexSet::new();
        for Wording { language, string, keywords } in question {
            let keywords = keywords.iter().flat_map(|all| all.split([',', '，', '،']));
            let keywords: Vec<&str> = keywords.map(str::trim).filter(|keyword| !keyword.is_empty()).collect();
            let language =
                language.parse().ok().filter(|&code| wants(code) && !keywords.is_empty() && seen.insert(code));
            if let Some(language) = language {
                let context = string.as_deref().map(str::trim);
                let record =
                    Record::at(line).with_field("id", &id).with_language(Some(language)).with_field("context", context);
                let mut record = record.with_keywords(&keywords).with_gold(uris.iter().cloned().collect());
                record.text = context.map(str::to_owned);
                record.unread = Some("the queries and answers of its questions");
                records.push(record);
            }
        }
    }
    if records.is_empty() {
        return Err(Error::input(path, None, "no question has keywords in a language that is asked for", FORM));
    }
    Ok(records)
}

/// The DBpedia resources and classes that a SPARQL query names.
fn entities(query: &str) -> IndexSet<String> {
    let mut prefixes: FxHashMap<&str, &str> = PREFIXES.into_iter().collect();
    let mut found = IndexSet::new();
    let mut before = ["", ""];
    for token in tokens(query) {
        let iri = token.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
        if let (Some(iri), Some(prefix), true) =
            (iri, before[1].strip_suffix(':'), before[0].eq_ignore_ascii_case("prefix"))
        {
            prefixes.insert(prefix, iri);
        } else {
            let expanded =
                || token.split_once(':').and_then(|(prefix, name)| Some(format!("{}{name}", prefixes.get(prefix)?)));
            found.extend(iri.map(str::to_owned).or_else(expanded).map(|iri| iri.replace('\\', "")));
        }
        before = [before[1], token];
    }
    let is_entity = |iri: &&String| {
        let class =
            iri.strip_prefix(PREFIXES[0].1).filter(|name| name.starts_with(char::is_uppercase) && !name.contains('/'));
        class.or(iri.strip_prefix(PREFIXES[2].1)).is_some_and(|name| !name.is_empty() && !name.ends_with(':'))
    };
    found.iter().filter(is_entity).map(|iri| format!("<{iri}>")).collect()
}

/// IRIs, strings, comments, names and single signs.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let mut is_escaped = false;
        let mut end_at = |skipped: usize, ends: &dyn Fn(char) -> bool| {
            let is_end = |c: char| !std::mem::replace(&mut is_escaped, c == '\\') && c != '\\' && ends(c);
            rest[skipped..].find(is_end).map_or(rest.len(), |at| at + skipped)
        };
        let length = match first {
            '<' => Some(end_at(1, &|c| c == '>' || c == '<' || c.is_whitespace()))
                .filter(|&end| rest[end..].starts_with('>'))
                .map_or(1, |end| end + 1),
            '"' | '\'' => (end_at(1, &|c| c == first) + 1).min(rest.len()),
            '.' => 1,
            '#' => end_at(1, &|c| c == '\n'),
            _ => rest[..end_at(0, &|c| !(c.is_alphanumeric() || "_-:.%–".contains(c)))].trim_end_matches('.').len(),
        };
        let (token, after) = rest.split_at(length.max(first.len_utf8()));
        rest = after;
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gold_is_the_resources_and_classes_of_the_query() {
        let query = r#"PREFIX r: <http://dbpedia.org/resource/> PREFIX dbo:<http://dbpedia.org/ontology/>
            SELECT ?x { ?x a dbo:City; dbo:country r:Côte_d\'Ivoire. ?x dct:subject dbc:Ports . # r:Comment
            FILTER(?n < 3 && ?l = "r:Text" && ?x != <http://dbpedia.org/resource/St._Louis_(city)>) }"#;
        let found: Vec<String> = entities(query).iter().map(|uri| uri.replace("http://dbpedia.org/", "")).collect();
        assert_eq!(
            found,
            ["<ontology/City>", "<resource/Côte_d'Ivoire>", "<resource/Category:Ports>", "<resource/St._Louis_(city)>"]
        );
    }
}

//! The forms of Spotlight's replies. Its JSON marks with `@` what its XML has as attributes.

use axum::http::StatusCode;
use axum::http::header::ACCEPT;
use headers_accept::Accept;
use mediatype::MediaType;
use serde_json::Value;

use crate::formats::nif::{self, Graph};
use crate::server::call::{Call, reply};
use crate::server::guard::header;
use crate::server::refusal::{Refusal, Reply};

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Html,
    Xml,
    Json,
    Xhtml,
    Turtle,
    NTriples,
    JsonLd,
    RdfXml,
}

const MEDIA_TYPES: [(&str, Form); 11] = [
    ("text/html", Form::Html),
    ("text/xml", Form::Xml),
    ("application/xml", Form::Xml),
    ("application/json", Form::Json),
    ("application/xhtml+xml", Form::Xhtml),
    ("text/turtle", Form::Turtle),
    ("application/x-turtle", Form::Turtle),
    ("application/n-triples", Form::NTriples),
    ("text/plain", Form::NTriples),
    ("application/ld+json", Form::JsonLd),
    ("application/rdf+xml", Form::RdfXml),
];

impl Form {
    pub const NIF: [Self; 4] = [Self::Turtle, Self::NTriples, Self::JsonLd, Self::RdfXml];

    /// That of the `offered` forms which the client likes best.
    pub fn accepted(call: &Call, offered: &[Self]) -> Reply<Self> {
        let offers = MEDIA_TYPES.iter().filter(|(_, form)| offered.contains(form));
        let offers: Vec<(MediaType, Self)> =
            offers.filter_map(|&(name, form)| Some((MediaType::parse(name).ok()?, form))).collect();
        let wishes = Some(header(&call.head.headers, ACCEPT)).filter(|text| !text.is_empty()).unwrap_or("*/*");
        let chosen =
            wishes.parse::<Accept>().ok().and_then(|accept| accept.negotiate(offers.iter().map(|offer| &offer.0)));
        offers.iter().find(|offer| Some(&offer.0) == chosen).map(|offer| offer.1).ok_or_else(|| {
            let names: Vec<String> = offers.iter().map(|offer| offer.0.to_string()).collect();
            Refusal::new(StatusCode::NOT_ACCEPTABLE, format!("accept one of {}", names.join(", ")))
        })
    }
}

pub fn json(value: &Value) -> Reply {
    reply("application/json", value.to_string())
}

pub fn xml(root: &str, value: Value) -> Reply {
    let xml = quick_xml::se::to_string_with_root(root, &legal(value)).map_err(Refusal::bad)?;
    reply("text/xml; charset=utf-8", format!("<?xml version=\"1.0\" encoding=\"utf-8\"?>\n{xml}"))
}

pub fn nif(graph: &Graph, form: Form) -> Reply {
    match form {
        Form::NTriples => reply("application/n-triples", graph.to_ntriples()),
        Form::JsonLd => reply("application/ld+json", graph.to_json_ld().to_string()),
        Form::RdfXml => reply("application/rdf+xml", graph.to_rdf_xml().replace(is_illegal, " ")),
        _ => {
            let mut turtle = nif::opening().into_bytes();
            graph.write(&mut turtle);
            reply("text/turtle; charset=utf-8", turtle)
        }
    }
}

/// XML cannot hold most control characters. A blank in their place keeps the offsets.
pub fn is_illegal(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

fn legal(value: Value) -> Value {
    match value {
        Value::String(text) => text.replace(is_illegal, " ").into(),
        Value::Array(items) => items.into_iter().map(legal).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, legal(value))).collect(),
        other => other,
    }
}

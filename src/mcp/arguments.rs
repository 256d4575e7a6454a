//! The arguments of the tools. Some clients send every value as a string.

use std::borrow::Cow;

use rmcp::schemars::{self, JsonSchema, Schema, SchemaGenerator};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// Arguments whose errors name the parameter.
pub struct Checked<T>(pub T);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Names {
    /// Names in any language or script. They are linked together if a context is given.
    #[serde(deserialize_with = "parse_list")]
    pub names: Vec<String>,
    /// The sentence or paragraph around the names, which tells namesakes apart.
    pub context: Option<String>,
    /// PER, LOC, ORG, or a class of the knowledge base.
    #[serde(rename = "type")]
    pub entity_type: Option<String>,
    /// A language code such as de, if it is known.
    pub lang: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Text {
    /// Running text in any language.
    pub text: String,
    /// A language code such as de, if it is known.
    pub lang: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Query {
    /// A name in any language or script. It may be misspelt.
    pub query: String,
    /// How many entities to list: 5 by default, and 50 at most.
    #[serde(default, deserialize_with = "parse_count")]
    pub top: Option<usize>,
    /// A language code such as de, if it is known.
    pub lang: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Id {
    /// A uri from another tool, a Wikidata item such as Q64, or the address of a Wikipedia page.
    pub id: String,
    /// The codes of further languages to list its names in.
    #[serde(default, deserialize_with = "parse_list")]
    pub languages: Vec<String>,
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Checked<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_path_to_error::deserialize(deserializer).map(Self).map_err(D::Error::custom)
    }
}

impl<T: JsonSchema> JsonSchema for Checked<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}

/// A string holds a JSON list, or else one item.
fn parse_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) if text.trim_start().starts_with("[\"") => serde_json::from_str(&text),
        Value::String(text) => Ok(serde_json::from_str(&text).unwrap_or(vec![text])),
        Value::Null => Ok(Vec::new()),
        other => serde_json::from_value(other),
    }
    .map_err(D::Error::custom)
}

fn parse_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(text) => text.trim().parse().map(Some).map_err(D::Error::custom),
        other => serde_json::from_value(other).map_err(D::Error::custom),
    }
}

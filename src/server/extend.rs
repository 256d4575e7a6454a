//! The Reconciliation API's properties: suggesting them, and giving their values for matched cells.

use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::call::{Call, batch_too_large};
use super::options::MAX_BATCH;
use super::refusal::{Refusal, Reply};
use crate::index::Entity;
use crate::kb::iri;

const SUGGESTIONS: usize = 20;
const MAX_PROPERTIES: usize = 100;
/// Every home has these. A column that is sent as the last is soft context.
const COMMON: [&str; 5] = ["description", "type", "wikipedia", "label", "context"];

#[derive(Deserialize)]
struct Typing {
    #[serde(default)]
    prefix: String,
    #[serde(default)]
    cursor: usize,
    limit: Option<usize>,
    #[serde(default, rename = "type")]
    class: String,
}

#[derive(Deserialize)]
struct Request {
    ids: Vec<String>,
    properties: Vec<Property>,
}

#[derive(Deserialize)]
struct Property {
    id: String,
}

fn named(property: &str) -> Value {
    json!({"id": property, "name": iri::local_name(property)})
}

/// The dialog sends a column only under a property that is suggested, so `context` always is.
pub fn suggest(call: &Call) -> Reply {
    let Typing { prefix, cursor, .. } = call.query()?;
    let (prefix, name) = (prefix.trim().to_lowercase(), |property: &str| iri::local_name(property).to_lowercase());
    let mut found: Vec<&str> = call
        .engine
        .properties()
        .chain(COMMON)
        .filter(|each| name(each).contains(&prefix) || *each == COMMON[4])
        .collect();
    found
        .sort_by_cached_key(|each| (!name(each).starts_with(&prefix), !name(each).contains(&prefix), name(each).len()));
    let result: Vec<Value> = found.into_iter().skip(cursor).take(SUGGESTIONS).map(named).collect();
    Ok(Json(json!({"result": result})).into_response())
}

pub fn propose(call: &Call) -> Reply {
    let Typing { limit, class, .. } = call.query()?;
    let all = COMMON[..3].iter().copied().chain(call.engine.properties()).take(limit.unwrap_or(MAX_PROPERTIES));
    Ok(Json(json!({"type": class, "properties": all.map(named).collect::<Vec<_>>()})).into_response())
}

pub fn answer(call: &Call, request: &str) -> Reply {
    let wrong = |error| {
        Refusal::bad(format!(r#"extend must be like {{"ids": ["1"], "properties": [{{"id": "country"}}]}}: {error}"#))
    };
    let Request { ids, properties } = serde_json::from_str(request).map_err(wrong)?;
    if ids.len() > MAX_BATCH || properties.len() > MAX_PROPERTIES {
        return Err(batch_too_large());
    }
    let own: Vec<&str> = properties.iter().map(|each| call.engine.property(&each.id).unwrap_or(&each.id)).collect();
    let row = |id: &String| {
        let cell = |(asked, own): (&Property, &&str)| {
            (asked.id.clone(), call.engine.resolve(id).map(|entity| values(entity, own)).unwrap_or_default().into())
        };
        (id.clone(), properties.iter().zip(&own).map(cell).collect::<Map<_, _>>().into())
    };
    let meta: Vec<Value> = properties.iter().map(|each| named(&each.id)).collect();
    Ok(Json(json!({"meta": meta, "rows": ids.iter().map(row).collect::<Map<_, _>>()})).into_response())
}

fn values(entity: Entity, property: &str) -> Vec<Value> {
    let text = |text: &str| json!({"str": text});
    let objects = entity.facts().filter(|fact| fact.0 == property).map(|fact| named_id(fact.1));
    let own: Vec<Value> =
        entity.values().filter(|value| value.0 == property).map(|value| text(value.1)).chain(objects).collect();
    match property {
        _ if !own.is_empty() => own,
        "description" => entity.description().into_iter().map(text).collect(),
        "type" => entity.types().map(|class| text(&class.label())).collect(),
        "label" => vec![text(&entity.label())],
        "wikipedia" => entity.wikipedia().iter().map(|page| text(page)).collect(),
        _ => own,
    }
}

pub fn named_id(entity: Entity) -> Value {
    json!({"id": entity.uri(), "name": entity.label()})
}

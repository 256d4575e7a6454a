//! The Reconciliation Service API 0.2, which OpenRefine speaks.

use axum::Json;
use axum::http::HeaderName;
use axum::http::header::HOST;
use axum::response::IntoResponse;
use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, batch_too_large};
use super::extend::{self, named_id};
use super::guard::header;
use super::options::MAX_BATCH;
use super::refusal::{Refusal, Reply};
use crate::candidates::{Candidate, Mention};
use crate::formats::ListedEntity;
use crate::index::Entity;
use crate::kb::iri;
use crate::rank::{Document, LinkOptions, Row, WantedType};
use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 5;
const MAX_LIMIT: usize = 100;
const CLIENT_BATCH: usize = 100;
const MAX_VALUES: usize = 20;

const DEFAULT_TYPES: usize = 5;
const MAX_TYPES: usize = 100;

#[derive(Deserialize)]
struct Batch {
    queries: Option<String>,
    extend: Option<String>,
}

#[derive(Deserialize)]
struct Query {
    query: Option<String>,
    #[serde(default, rename = "type")]
    types: Value,
    limit: Option<usize>,
    properties: Option<Vec<Property>>,
}

#[derive(Deserialize)]
struct Property {
    #[serde(default)]
    v: Value,
    pid: Option<String>,
}

pub fn answer(call: &Call) -> Reply {
    call.engine.check_mention(&Mention::new("", call.language), &call.options().retrieval(1)?)?;
    let Batch { queries, extend } = call.form()?;
    if let Some(request) = extend {
        return extend::answer(call, &request);
    }
    let Some(queries) = queries else {
        return match call.body.is_empty() {
            true => Ok(Json(manifest(call)).into_response()),
            false => Err(Refusal::bad("send a form with the field queries")),
        };
    };
    let wrong = |error| Refusal::bad(format!(r#"queries must be like {{"q0": {{"query": "Wien"}}}}: {error}"#));
    let queries: IndexMap<String, Query> = serde_json::from_str(&queries).map_err(wrong)?;
    if queries.len() > MAX_BATCH {
        return Err(batch_too_large());
    }
    let queries: Vec<(String, Query)> = queries.into_iter().collect();
    let results = queries.into_par_iter().map(|(key, query)| Ok((key, json!({"result": query.candidates(call)?}))));
    Ok(Json(Value::from_iter(results.collect::<Result<Vec<_>>>()?)).into_response())
}

fn manifest(call: &Call) -> Value {
    let is_secure = header(&call.head.headers, HeaderName::from_static("x-forwarded-proto")) == "https";
    let root = format!("http{}://{}", if is_secure { "s" } else { "" }, header(&call.head.headers, HOST));
    let named = call.language.filter(|_| call.path.contains_key("lang"));
    let service = format!("{root}{}/reconcile", named.map(|language| format!("/{language}")).unwrap_or_default());
    let mut classes: Vec<Entity> = call.engine.classes().filter(|class| class.counts().given > 0.0).collect();
    classes.sort_by(|a, b| b.counts().given.total_cmp(&a.counts().given));
    json!({
        "versions": ["0.2"],
        "name": format!("xel{}", call.language.map(|language| format!(" ({language})")).unwrap_or_default()),
        "serviceVersion": env!("CARGO_PKG_VERSION"),
        // Ids are whole URIs, or whatever else the knowledge base has.
        "identifierSpace": "http://www.ietf.org/rfc/rfc3986",
        "schemaSpace": "http://www.w3.org/2000/01/rdf-schema#",
        "defaultTypes": classes.into_iter().take(DEFAULT_TYPES).map(named_id).collect::<Vec<_>>(),
        "batchSize": CLIENT_BATCH,
        "view": {"url": format!("{root}/entities/{{{{id}}}}")},
        "preview": {"url": format!("{root}/entities/{{{{id}}}}"), "width": 400, "height": 200},
        "suggest": {
            "entity": {"service_url": service, "service_path": "/suggest/entity"},
            "type": {"service_url": service, "service_path": "/suggest/type"},
            "property": {"service_url": service, "service_path": "/suggest/property"},
        },
        "extend": {
            "propose_properties": {"service_url": service, "service_path": "/properties"},
        },
    })
}

impl Query {
    fn candidates(&self, call: &Call) -> Result<Vec<Value>> {
        let (name, types) = (self.query.as_deref().unwrap_or_default().trim(), texts(&self.types));
        if types.len() > MAX_TYPES {
            return Err(Error::Limit { what: "the number of a query's types".to_owned(), limit: "100" });
        }
        let mut row = Row::default();
        for Property { v, pid } in self.properties.iter().flatten().take(MAX_VALUES) {
            let values =
                if v.is_number() { vec![v.to_string()] } else { texts(v).into_iter().map(str::to_owned).collect() };
            match pid.as_ref().and_then(|name| call.engine.property(name).ok()) {
                Some(property) => {
                    row.values.extend((!values.is_empty()).then(|| (property.to_owned(), values.join("|"))))
                }
                None => row.others.extend(values.into_iter().take(MAX_VALUES)),
            }
        }
        let mut document = Document::new("", call.language, &[name]).with_row(&row);
        document.spans[0].entity_type = types.first().copied().filter(|_| types.len() == 1);
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT);
        let options = LinkOptions { candidates: limit, ..call.options().linking()? };
        let (mut found, mut is_sure) = match call.engine.link(&document, &options).map(|mut links| links.swap_remove(0))
        {
            // To the user, a failed batch would look as if none of its cells had a match.
            Err(Error::Limit { .. }) => (Vec::new(), false),
            link => link.map(|link| (link.candidates, link.entity.is_some()))?,
        };
        // A short id may as well be a number or a word in the user's column.
        if let Some(entity) = call.engine.resolve(name).filter(|entity| !is_sure || iri::is_uri(&entity.uri())) {
            found.retain(|each| each.entity.id() != entity.id());
            found.insert(0, Candidate { entity, score: 1.0 });
            is_sure = true;
        }
        let mut wanted: Vec<WantedType> = types.into_iter().filter_map(WantedType::new).collect();
        let candidate = |(rank, Candidate { entity, score }): (usize, Candidate)| {
            let fits = wanted.is_empty() || wanted.iter_mut().any(|wanted| wanted.fits(entity) != Some(false));
            let mut fields = described(entity);
            fields["score"] = json!((score * 1e3).round() / 10.0);
            fields["match"] = json!(rank == 0 && fits && is_sure);
            // OpenRefine preselects the commonest, and of those the first. For scientists and writers that must be Person.
            fields["type"] = entity.all_types().into_iter().rev().map(named_id).collect();
            fields
        };
        Ok(found.into_iter().take(limit).enumerate().map(candidate).collect())
    }
}

/// The strings in a value, which may be a list, or an entity with a name.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        other => other["name"].as_str().into_iter().collect(),
    }
}

pub fn described(entity: Entity) -> Value {
    let mut fields = named_id(entity);
    if let Some(text) = ListedEntity::from(entity).description {
        fields["description"] = text.into();
    }
    fields
}

//! What a browser is given: the files that are compiled in, and an entity's page.

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::ACCEPT;
use axum::response::IntoResponse;
use axum::routing::get;
use maud::{DOCTYPE, Html, html};

use super::api::NO_ENTITY;
use super::call::{Call, reply};
use super::guard::header;
use super::refusal::{Refusal, Reply};
use crate::kb::iri;

pub const HTML: &str = "text/html; charset=utf-8";
const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 18] = [
    ("/", HTML, include_str!("web/index.html")),
    ("/address.js", SCRIPT, include_str!("web/address.js")),
    ("/app.js", SCRIPT, include_str!("web/app.js")),
    ("/card.js", SCRIPT, include_str!("web/card.js")),
    ("/decisions.js", SCRIPT, include_str!("web/decisions.js")),
    ("/dom.js", SCRIPT, include_str!("web/dom.js")),
    ("/entity.js", SCRIPT, include_str!("web/entity.js")),
    ("/name.js", SCRIPT, include_str!("web/name.js")),
    ("/review.js", SCRIPT, include_str!("web/review.js")),
    ("/server.js", SCRIPT, include_str!("web/server.js")),
    ("/sheet.js", SCRIPT, include_str!("web/sheet.js")),
    ("/storage.js", SCRIPT, include_str!("web/storage.js")),
    ("/table-linker.js", SCRIPT, include_str!("web/table-linker.js")),
    ("/table-model.js", SCRIPT, include_str!("web/table-model.js")),
    ("/table-view.js", SCRIPT, include_str!("web/table-view.js")),
    ("/text.js", SCRIPT, include_str!("web/text.js")),
    ("/style.css", "text/css; charset=utf-8", include_str!("web/style.css")),
    ("/openapi.json", "application/json", include_str!("openapi.json")),
];

/// The routes that tell nothing of the home.
pub fn fixed<S: Clone + Send + Sync + 'static>() -> Router<S> {
    FILES.into_iter().fold(Router::new(), |router, (path, content_type, text)| {
        router.route(path, get(async move || reply(content_type, text)))
    })
}

pub fn entity(call: &Call) -> Reply {
    let entity = call.path.get("id").and_then(|id| call.engine.resolve(id));
    let script = html! { script src="/entity.js" {} };
    let Some(entity) = entity else {
        if !header(&call.head.headers, ACCEPT).contains("text/html") {
            return Err(Refusal::new(StatusCode::NOT_FOUND, NO_ENTITY));
        }
        return Ok((StatusCode::NOT_FOUND, page("No entity", html! { p { (NO_ENTITY) } (script) })?).into_response());
    };
    let types: Vec<_> = entity.types().map(|class| class.label()).collect();
    let body = html! {
        h1 { (entity.label()) }
        p.id { (linked(&entity.uri(), &entity.uri())) }
        @if !types.is_empty() { p.note { (types.join(", ")) } }
        @if let Some(description) = entity.description() { p { (description) } }
        @for (property, value) in entity.values() { p.note { (iri::local_name(property)) ": " (value) } }
        (script)
    };
    page(&entity.label(), body)
}

/// `text` as a link to `id`, if that is a web address.
pub fn linked(id: &str, text: &str) -> Html {
    html! {
        @if id.starts_with("http://") || id.starts_with("https://") {
            a href=(id) title=(id) target="_blank" rel="noreferrer" { (text) }
        } @else {
            span title=(id) { (text) }
        }
    }
}

pub fn page(title: &str, body: Html) -> Reply {
    let page = html! {
        (DOCTYPE)
        html {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="stylesheet" href="/style.css";
            }
            body.preview { (body) }
        }
    };
    reply(HTML, page.into_string())
}

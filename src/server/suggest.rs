//! The Reconciliation API's suggestions, for a name that is being typed.

use axum::Json;
use axum::response::IntoResponse;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::Call;
use super::options::MAX_TOP;
use super::reconcile::described;
use super::refusal::Reply;
use crate::candidates::{Mention, Options};
use crate::index::Entity;
use crate::kb::Kind;
use crate::text;

const SUGGESTIONS: usize = 10;

#[derive(Deserialize)]
struct Typing {
    #[serde(default)]
    prefix: String,
    #[serde(default)]
    cursor: usize,
}

pub fn entities(call: &Call) -> Reply {
    call.query::<Typing>()?.reply(call, Vec::new(), call.options().linking()?.retrieval.kinds)
}

/// A type that a table gives as a mere word has no name in the index, so all classes are looked at too.
pub fn types(call: &Call) -> Reply {
    let typing: Typing = call.query()?;
    let prefix = text::name_key(&typing.prefix);
    let mut first: Vec<Entity> =
        call.engine.classes().filter(|class| text::name_key(&class.label()).starts_with(&prefix)).collect();
    first.sort_by_cached_key(|class| class.label().len());
    typing.reply(call, first, vec![Kind::Class])
}

impl Typing {
    fn reply(&self, call: &Call, first: Vec<Entity>, kinds: Vec<Kind>) -> Reply {
        let top = self.cursor.saturating_add(SUGGESTIONS).min(MAX_TOP);
        let options = Options { top, kinds, ..call.options().retrieval(top)? };
        let found = call.engine.suggest(&Mention::new(self.prefix.trim(), call.language), &options)?;
        let distinct: IndexMap<u32, Entity> =
            first.into_iter().chain(found).map(|entity| (entity.id(), entity)).collect();
        let result: Vec<Value> = distinct.into_values().skip(self.cursor).take(SUGGESTIONS).map(described).collect();
        Ok(Json(json!({"result": result})).into_response())
    }
}

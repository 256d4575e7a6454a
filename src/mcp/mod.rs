//! The Model Context Protocol over standard input and output, for language-model agents. Answers are short.

mod arguments;
mod transport;

use std::sync::Arc;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, ServiceExt, tool, tool_handler, tool_router};
use serde_json::{Value, json};

use crate::annotate::AnnotateOptions;
use crate::candidates::Mention;
use crate::engine::{Engine, LiveEngine, Models};
use crate::formats::ListedEntity;
use crate::home::{Home, rounded};
use crate::index::Entity;
use crate::rank::{Document, Link, LinkOptions};
use crate::text::Language;
use crate::{Error, Progress, Result};
use arguments::{Checked, Id, Names, Query, Text};
use transport::StdioTransport;

const MAX_NAMES: usize = 200;
const MAX_TEXT_BYTES: usize = 100_000;
const MAX_RESULTS: usize = 50;
const DEFAULT_RESULTS: usize = 5;
/// A name without a link gets so many candidates, if they are this likely.
const ALTERNATIVES: (usize, f64) = (3, 0.05);
const NAMES_PER_LANGUAGE: usize = 3;

#[derive(Clone)]
struct Tools(Arc<LiveEngine>);

/// Answers on standard input and output until the client closes them. It follows what is published in the home.
pub fn serve(home: Home, models: Models, progress: &Progress) -> Result<()> {
    let tools = Tools(Arc::new(LiveEngine::new(home, models, progress)?));
    let run = || {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let service = tools.serve(StdioTransport::start()).await.map_err(std::io::Error::other)?;
            service.waiting().await.map(drop).map_err(std::io::Error::other)
        })
    };
    run().map_err(Error::io("speak MCP on", "standard input".as_ref()))
}

#[tool_router]
impl Tools {
    /// Finds the one entity that each name refers to. A name gets the status linked, ambiguous (choose among its candidates, or add a context) or none.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn link(&self, Parameters(Checked(given)): Parameters<Checked<Names>>) -> Result<String, String> {
        self.answer(move |engine| {
            if given.names.len() > MAX_NAMES {
                return Err(Error::Limit { what: "the number of names".to_owned(), limit: "200" });
            }
            given.entity_type.iter().try_for_each(|name| engine.check_type(name))?;
            let (names, language): (Vec<&str>, _) =
                (given.names.iter().map(String::as_str).collect(), language(given.lang)?);
            let document = |names| {
                let mut document = Document::new(given.context.as_deref().unwrap_or_default(), language, names);
                document.spans.iter_mut().for_each(|span| span.entity_type = given.entity_type.as_deref());
                document
            };
            let documents: Vec<_> =
                names.chunks(if given.context.is_some() { MAX_NAMES } else { 1 }).map(document).collect();
            let links = engine.link_all(&documents, &link_options())?.concat();
            Ok(names.iter().zip(&links).map(|(name, link)| linked(json!({"name": name}), link)).collect())
        })
        .await
    }

    /// Finds the names in a text, and links each to an entity. Offsets count code points.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn annotate(
        &self,
        Parameters(Checked(Text { text, lang })): Parameters<Checked<Text>>,
    ) -> Result<String, String> {
        self.answer(move |engine| {
            if text.len() > MAX_TEXT_BYTES {
                return Err(Error::Limit { what: "the text".to_owned(), limit: "100 kB; send it in parts" });
            }
            let mentions = engine.annotate(&text, language(lang)?, &AnnotateOptions::default())?;
            let place = |each: &crate::annotate::Annotation| {
                json!({"text": &text[each.bytes.clone()], "start": each.points.start, "end": each.points.end, "type": each.entity_type})
            };
            Ok(mentions.iter().map(|each| linked(place(each), &each.link)).collect())
        })
        .await
    }

    /// Lists the entities that a name may refer to, best first, with their descriptions.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn search(
        &self,
        Parameters(Checked(Query { query, top, lang })): Parameters<Checked<Query>>,
    ) -> Result<String, String> {
        self.answer(move |engine| {
            let top = Some(top.unwrap_or(DEFAULT_RESULTS)).filter(|top| (1..=MAX_RESULTS).contains(top));
            let top = top.ok_or_else(|| Error::Argument(format!("top must be from 1 to {MAX_RESULTS}")))?;
            let options = crate::Options { top, ..link_options().retrieval };
            let found = engine.retrieve(&Mention::new(&query, language(lang)?), &options)?;
            Ok(found.candidates.iter().map(|each| json!(ListedEntity::from(each.entity))).collect())
        })
        .await
    }

    /// Gives an entity's description, types, names, properties and neighbours.
    #[tool(annotations(read_only_hint = true, open_world_hint = false))]
    async fn entity(
        &self,
        Parameters(Checked(Id { id, languages })): Parameters<Checked<Id>>,
    ) -> Result<String, String> {
        self.answer(move |engine| {
            let missing = || Error::Argument(format!("there is no entity {id:?}; find its uri with search or link"));
            let mut details = engine.details(&id)?.ok_or_else(missing)?;
            let languages = languages.iter().flat_map(|codes| codes.split(',')).map(|code| code.trim().parse());
            let languages: Vec<Language> = languages.collect::<Result<_>>()?;
            details.names.retain(|code, _| *code == engine.summary().language || languages.contains(code));
            details.names.values_mut().for_each(|names| names.truncate(NAMES_PER_LANGUAGE));
            details.neighbours.truncate(2 * DEFAULT_RESULTS);
            let mut short = json!(details);
            short["types"] = details.types.into_iter().map(|class| class.label).collect();
            Ok(short)
        })
        .await
    }
}

#[tool_handler]
impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        let entities = self.0.get().summary().entities();
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("xel", env!("CARGO_PKG_VERSION")))
            .with_instructions(format!(
                "Links names and texts in any language to a knowledge base of {entities} entities."
            ))
    }
}

impl Tools {
    async fn answer(&self, work: impl FnOnce(&Engine) -> Result<Value> + Send + 'static) -> Result<String, String> {
        let engine = Arc::clone(&self.0);
        let answer =
            tokio::task::spawn_blocking(move || work(&engine.get())).await.map_err(|error| error.to_string())?;
        answer.map(|value| value.to_string()).map_err(|error| error.to_string())
    }
}

fn language(code: Option<String>) -> Result<Option<Language>> {
    Language::optional(&code.unwrap_or_default())
}

fn link_options() -> LinkOptions {
    LinkOptions { candidates: ALTERNATIVES.0, ..LinkOptions::default() }
}

/// `fields` with the link's status, and its entity or else the likely candidates.
fn linked(mut fields: Value, link: &Link) -> Value {
    let with = |mut fields: Value, entity: Entity, confidence: f64| {
        (fields["uri"], fields["label"], fields["confidence"]) =
            (entity.uri().into(), entity.label().into(), rounded(confidence).into());
        entity.wikidata().inspect(|&item| fields["wikidata"] = item.into());
        fields
    };
    fields["status"] = json!(link.status);
    if let Some(entity) = link.entity {
        return with(fields, entity, link.confidence.into());
    }
    let likely = link.candidates.iter().filter(|each| each.score >= ALTERNATIVES.1);
    let likely: Vec<Value> =
        likely.map(|each| with(json!(ListedEntity::from(each.entity)), each.entity, each.score)).collect();
    if !likely.is_empty() {
        fields["candidates"] = likely.into();
    }
    fields
}

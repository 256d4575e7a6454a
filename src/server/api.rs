//! The JSON API: the command line's records in, and its records out.

use std::collections::BTreeMap;
use std::io::Cursor;
use std::path::Path;

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::call::{BODY, Call, batch_too_large, check_batch, reply, settings_of};
use super::options::{DEFAULT_TOP, MAX_BATCH, MAX_CANDIDATES, MAX_TOP};
use super::refusal::{Refusal, Reply};
use crate::Error;
use crate::engine::{RequestOptions, Task};
use crate::files::Column;
use crate::formats::{Format, Record, Subject, for_each_json};
use crate::text::Language;

const RETRIEVE_PARAMETERS: &[&str] = &["mention", "lang", "kinds", "explain", "top", "labels"];
const LINK_PARAMETERS: &[&str] =
    &["mention", "context", "type", "lang", "kinds", "explain", "min_confidence", "candidates", "with", "add"];
const ANNOTATE_PARAMETERS: &[&str] =
    &["text", "lang", "kinds", "explain", "min_confidence", "candidates", "concepts", "html"];
const UNAMBIGUOUS_SETTINGS: [&str; 3] = ["min_confidence", "explain", "kinds"];
const EXAMPLES: usize = 4;
pub const NO_ENTITY: &str = "the home has no entity with this id";

/// What the URL may have besides options.
#[derive(Deserialize)]
struct Given {
    mention: Option<String>,
    text: Option<String>,
    context: Option<String>,
    #[serde(rename = "type")]
    entity_type: Option<String>,
}

struct Question {
    records: Vec<Record>,
    is_batch: bool,
    options: RequestOptions,
}

pub fn retrieve(call: &Call) -> Reply {
    let question = Question::of(call, Subject::mentions(None), RETRIEVE_PARAMETERS)?;
    let options = question.options.retrieval(DEFAULT_TOP)?;
    if check_batch(&question.records)?.saturating_mul(options.top) > MAX_CANDIDATES {
        return Err(Refusal::too_large("the number of mentions times top", MAX_CANDIDATES));
    }
    question.answer(call, &options)
}

pub fn link(call: &Call) -> Reply {
    let mut question = Question::of(call, Subject::mentions(None), LINK_PARAMETERS)?;
    for record in question.records.iter_mut().filter(|record| record.fault.is_none()) {
        let unknown_type = record.get_type().and_then(|name| call.engine.check_type(name).err());
        record.fault = unknown_type.map(|error| format!("wrong parameter: type: {error}"));
    }
    question.answer(call, &question.options.linking()?)
}

pub fn annotate(call: &Call) -> Reply {
    let question = Question::of(call, Subject::text(None), ANNOTATE_PARAMETERS)?;
    question.answer(call, &question.options.annotation()?)
}

pub fn entity(call: &Call) -> Reply {
    #[derive(Deserialize)]
    struct Wanted {
        id: String,
    }
    call.check_parameters(&["id"])?;
    let details = call.engine.details(&call.query::<Wanted>()?.id)?;
    Ok(Json(details.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, NO_ENTITY))?).into_response())
}

pub fn info(call: &Call) -> Reply {
    call.check_parameters(&[])?;
    let languages = call.engine.summary().label_languages.keys().copied().chain(call.engine.languages());
    let language_names: BTreeMap<Language, &str> =
        languages.filter_map(|code| Some((code, code.get_name()?))).collect();
    let info = json!({
        "language_names": language_names,
        "version": env!("CARGO_PKG_VERSION"),
        "entities": call.engine.summary().entities(),
        "languages": call.engine.languages(),
        "encoder": call.engine.has_encoder(),
    "name": call.engine.name(),
    "language": call.engine.summary().language,
    "properties": call.engine.properties().collect::<Vec<_>>(),
    "examples": call.engine.guarded(|| Ok(call.engine.examples(EXAMPLES)))?,
    });
    Ok(Json(info).into_response())
}

impl Question {
    fn of(call: &Call, subject: Subject, parameters: &[&str]) -> Reply<Self> {
        call.check_parameters(parameters)?;
        let (given, mut options): (Given, RequestOptions) = (call.query()?, call.query()?);
        let question = |records, is_batch, options: RequestOptions| match options.top {
            Some(top) if !(1..=MAX_TOP).contains(&top) => Err(Refusal::bad(format!("top must be from 1 to {MAX_TOP}"))),
            _ => Ok(Self { records, is_batch, options: options.or(call.options()) }),
        };
        if call.head.method != Method::POST {
            let (context, class) = (given.context.as_deref(), given.entity_type.as_deref());
            class.map_or(Ok(()), |name| call.engine.check_type(name))?;
            let record = match subject {
                Subject::Mentions(_) => given.mention.map(|mention| Record::of_keywords(&[mention], context, class)),
                Subject::Text(_) => given.text.map(|text| Record::of_text(&text)),
            };
            let missing = || Refusal::bad(format!("add the parameter {:?}, or POST records", subject.column().name()));
            return question(vec![record.ok_or_else(missing)?], false, options);
        }
        if [&given.mention, &given.text, &given.context, &given.entity_type].iter().any(|field| field.is_some()) {
            return Err(Refusal::bad(
                "in a POST, mention, text, context and type go into each record, and not the URL",
            ));
        }
        let (mut records, mut first) = (Vec::new(), String::new());
        let read = for_each_json(Box::new(Cursor::new(call.body.clone())), Path::new(BODY), subject, |json, record| {
            first.extend(records.is_empty().then_some(json));
            records.push(record);
            if records.len() > MAX_BATCH { Err(Error::Argument(String::new())) } else { Ok(()) }
        });
        read.map_err(|error| if records.len() > MAX_BATCH { batch_too_large() } else { error.into() })?;
        let is_batch = records.len() != 1 || call.body.iter().find(|byte| b"[{\"".contains(byte)) == Some(&b'[');
        for record in &mut records {
            record.fault = record.fault.take().or_else(|| find_ignored_setting(record, parameters, is_batch));
        }
        // A body of one record may have options too.
        if !is_batch && first.starts_with('{') && records[0].fault.is_none() {
            options = settings_of::<RequestOptions>(&mut serde_json::Deserializer::from_str(&first))?.or(options);
        }
        question(records, is_batch, options)
    }

    fn answer<T: Task>(&self, call: &Call, task: &T) -> Reply {
        check_batch(&self.records)?;
        let language = self.options.lang.or_else(|| Record::common_language(&self.records));
        answer_records(call, task, &self.records, language, self.is_batch)
    }
}

/// A record's own fields pass through, so only those that can be nothing but a setting are refused.
fn find_ignored_setting(record: &Record, parameters: &[&str], is_batch: bool) -> Option<String> {
    record.list_field_names().find_map(|name| {
        let setting = UNAMBIGUOUS_SETTINGS[Column { given: Some(name), usual: &[] }.find(&UNAMBIGUOUS_SETTINGS)?];
        Some(match setting {
            _ if !parameters.contains(&setting) => {
                format!("the parameter {name:?} has no effect on this route; leave it out")
            }
            _ if is_batch => format!("the parameter {name:?} has no effect within a list; put {setting} into the URL"),
            _ if name != setting => format!("unknown parameter {name:?}; write {setting}"),
            _ => return None,
        })
    })
}

pub fn answer_records<T: Task>(
    call: &Call,
    task: &T,
    records: &[Record],
    language: Option<Language>,
    is_batch: bool,
) -> Reply {
    let mut out = Vec::new();
    out.extend(is_batch.then_some(b'['));
    for (number, answer) in call.engine.answer_all(task, records, language)?.iter().enumerate() {
        if let (Err(cause), false) = (&answer.findings, is_batch) {
            return Err(Refusal::bad(cause));
        }
        out.extend((number > 0).then_some(b','));
        Format::Json.write(answer, &mut out);
    }
    out.extend(is_batch.then_some(b']'));
    reply("application/json", out)
}

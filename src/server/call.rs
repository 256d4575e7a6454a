//! A request on its way to a worker: admission, the limits on size and time, and its parameters.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::{MethodFilter, MethodRouter, on};
use serde::de::{Deserialize, DeserializeOwned, Deserializer};

use super::options::{MAX_BATCH, MAX_BODY_BYTES, MAX_SHORT_REQUEST_BYTES, TABLE_WEIGHT};
use super::refusal::{Refusal, Reply};
use super::service::Service;
use crate::candidates::Cancellation;
use crate::engine::{Engine, RequestOptions, Task};
use crate::formats::{Answer, Record};
use crate::text::Language;
use crate::{Error, contain};

pub const GET: MethodFilter = MethodFilter::GET;
pub const POST: MethodFilter = MethodFilter::POST;
pub const GET_OR_POST: MethodFilter = GET.or(POST);
/// What messages call a request's body.
pub const BODY: &str = "the body";

/// A body gets this long, and more for each byte that has come. A stalled one soon gives up its permit.
const BODY_GRACE: Duration = Duration::from_secs(3);
const TIME_PER_BYTE: Duration = Duration::from_micros(50);

pub struct Call {
    pub engine: Arc<Engine>,
    pub head: Parts,
    pub body: Bytes,
    pub path: HashMap<String, String>,
    /// That in the path, or else the server's.
    pub language: Option<Language>,
    service: Arc<Service>,
    deadline: Instant,
    cancellation: Cancellation,
}

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

type PathParameters = Result<Path<HashMap<String, String>>, PathRejection>;

/// A route whose handler runs on a worker thread.
pub fn on_worker(methods: MethodFilter, handler: fn(&Call) -> Reply) -> MethodRouter<Arc<Service>> {
    on(methods, async move |State(service): State<Arc<Service>>, path: PathParameters, request: Request| {
        let deadline = Instant::now() + service.options.timeout;
        let path = path.map_err(|rejection| Refusal::bad(rejection.body_text()))?.0;
        let answer = admit(service, request, path, deadline, handler);
        tokio::time::timeout_at(deadline.into(), answer).await.map_err(|_| Refusal::from(Error::Deadline))?
    })
}

async fn admit(
    service: Arc<Service>,
    request: Request,
    path: HashMap<String, String>,
    deadline: Instant,
    handler: fn(&Call) -> Reply,
) -> Reply {
    let named = path.get("lang").map(|code| code.parse::<Language>()).transpose();
    let language = named.map_err(|error| Refusal::new(StatusCode::NOT_FOUND, error))?.or(service.options.requests.lang);

    let weight = if matches!(request.uri().path(), "/v1/table/read" | "/v1/table/write" | "/v1/table/amend") {
        TABLE_WEIGHT
    } else {
        1
    };
    let permits = weight.min(service.options.max_requests).into();
    let permit = Arc::clone(&service.permits).try_acquire_many_owned(permits).map_err(|_| Refusal::busy())?;
    let (head, body) = request.into_parts();
    let body = read_body(body, usize::from(weight) * MAX_BODY_BYTES).await?;
    let failed = || Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why");
    let is_long = body.len() + head.uri.query().map_or(0, str::len) > MAX_SHORT_REQUEST_BYTES;
    let long_permit = if is_long { Some(service.acquire_long_permit().await?) } else { None };
    // Dropping this future, on a disconnect or a timeout, cancels the work.
    let cancellation = Cancellation::default();
    let _guard = CancelOnDrop(cancellation.clone());
    let (sender, receiver) = tokio::sync::oneshot::channel();
    tokio::task::spawn_blocking(move || {
        if !sender.is_closed() {
            let call =
                Call { engine: service.engine.get(), head, body, path, language, service, deadline, cancellation };
            let run = || contain(|| handler(&call)).unwrap_or_else(|cause| Err(Error::Internal(cause).into()));
            let reply = if is_long { call.service.long_request_pool.install(run) } else { run() };
            // The permits are held for as long as the work lasts, even if the client has gone.
            drop((permit, long_permit));
            let reply = reply.map_err(|refusal| match refusal.status {
                // The cause may name the server's folders, and a panic quotes the text that it was working on.
                StatusCode::INTERNAL_SERVER_ERROR => {
                    let quotes = if refusal.message.starts_with("internal") { &['`', '"', '\''][..] } else { &[] };
                    call.service
                        .progress
                        .notice(&format!("error: {}", refusal.message.split(quotes).next().unwrap_or_default()));
                    failed()
                }
                _ => refusal,
            });
            drop(sender.send(reply));
        }
    });
    receiver.await.map_err(|_| failed())?
}

async fn read_body(mut body: Body, max_bytes: usize) -> Reply<Bytes> {
    let (start, mut bytes) = (Instant::now(), Vec::new());
    loop {
        if bytes.len() as u64 + body.size_hint().lower() > max_bytes as u64 {
            return Err(Refusal::too_large(BODY, format_args!("{} MB", max_bytes >> 20)));
        }
        let frame = std::future::poll_fn(|context| std::pin::Pin::new(&mut body).poll_frame(context));
        let frame =
            tokio::time::timeout_at((start + BODY_GRACE + TIME_PER_BYTE * bytes.len() as u32).into(), frame).await;
        match frame.map_err(|_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "the body came too slowly; send it again"))? {
            Some(frame) => bytes.extend_from_slice(&frame.map_err(Refusal::bad)?.into_data().unwrap_or_default()),
            None => return Ok(bytes.into()),
        }
    }
}

impl Call {
    /// The parameters in the URL.
    pub fn query<T: DeserializeOwned>(&self) -> Reply<T> {
        parameters(self.head.uri.query().unwrap_or_default().as_bytes())
    }

    /// Fails if the URL has a parameter that is not among `known`.
    pub fn check_parameters(&self, known: &[&str]) -> Reply<()> {
        let mut names = form_urlencoded::parse(self.head.uri.query().unwrap_or_default().as_bytes()).map(|pair| pair.0);
        names.find(|name| !known.contains(&&**name)).map_or(Ok(()), |name| {
            let remedy = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            Err(Refusal::bad(format!("unknown parameter {name:?}; {} takes {remedy}", self.head.uri.path())))
        })
    }

    /// Those in the URL, and the fields of a form in the body.
    pub fn form<T: DeserializeOwned>(&self) -> Reply<T> {
        parameters(&[self.head.uri.query().unwrap_or_default().as_bytes(), b"&", &self.body].concat())
    }

    /// The server's own options, with this call's language and deadline.
    pub fn options(&self) -> RequestOptions {
        RequestOptions {
            lang: self.language,
            deadline: Some(self.deadline),
            cancellation: Some(self.cancellation.clone()),
            ..self.service.options.requests.clone()
        }
    }

    /// The answer for one record, whose fault is that of the request.
    pub fn answer_one<'a, T: Task>(&'a self, task: &T, record: &'a Record) -> Reply<Answer<'a, T::Finding<'a>>> {
        let records = std::slice::from_ref(record);
        check_batch(records)?;
        let language = self.language.or_else(|| Record::common_language(records));
        let answer = task.answer(&self.engine, records, language)?.pop().ok_or_else(|| Refusal::bad("no record"))?;
        answer.findings.as_ref().map_err(Refusal::bad)?;
        Ok(answer)
    }
}

fn parameters<T: DeserializeOwned>(encoded: &[u8]) -> Reply<T> {
    // The parser would put a sign in the permit of each bad byte, and the answer would be for another text.
    percent_encoding::percent_decode(encoded)
        .decode_utf8()
        .map_err(|_| Refusal::bad("send the parameters in UTF-8"))?;
    settings_of(serde_urlencoded::Deserializer::new(form_urlencoded::parse(encoded)))
}

/// A refusal names the field.
pub fn settings_of<'de, T: Deserialize<'de>>(fields: impl Deserializer<'de>) -> Reply<T> {
    serde_path_to_error::deserialize(fields).map_err(|error| Refusal::bad(format!("wrong parameter: {error}")))
}

/// The number of mentions or texts, if that is within the limit.
pub fn check_batch(records: &[Record]) -> Reply<usize> {
    let count = |record: &Record| record.spans.as_ref().map_or(record.keywords.len(), Vec::len).max(1);
    Some(records.iter().map(count).sum()).filter(|&size| size <= MAX_BATCH).ok_or_else(batch_too_large)
}

pub fn batch_too_large() -> Refusal {
    Refusal::too_large("the batch", format_args!("{MAX_BATCH} mentions or texts"))
}

pub fn reply(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    Ok(([(CONTENT_TYPE, content_type)], body.into()).into_response())
}

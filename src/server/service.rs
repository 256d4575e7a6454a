//! What all requests share.

use std::sync::Arc;

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::ServeOptions;
use super::metrics::Metrics;
use super::refusal::{Refusal, Reply};
use crate::engine::LiveEngine;
use crate::{Error, Progress, Result};

/// A server whose workers take longer than this to get to a request is busy.
const HEALTH_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Service {
    pub engine: LiveEngine,
    pub options: ServeOptions,
    /// One for each request that may be under way.
    pub permits: Arc<Semaphore>,
    /// One for each long request that may run. The other workers, and rayon's global pool, stay free for short ones.
    long_request_permits: Arc<Semaphore>,
    pub long_request_pool: ThreadPool,
    pub metrics: Metrics,
    pub progress: Progress,
}

impl Service {
    pub fn new(engine: LiveEngine, options: ServeOptions, progress: &Progress) -> Result<Self> {
        let permits = Arc::new(Semaphore::new(options.max_requests.into()));
        let thread_count = rayon::current_num_threads();
        let long_request_pool = (ThreadPoolBuilder::new().num_threads(thread_count).build())
            .map_err(|error| Error::Argument(format!("cannot start threads ({error}); lower `threads`")))?;
        Ok(Self {
            engine,
            options,
            permits,
            long_request_permits: Arc::new(Semaphore::new(thread_count)),
            long_request_pool,
            metrics: Metrics::default(),
            progress: progress.clone(),
        })
    }

    /// Waits for a worker. Long requests never take the last eighth of the admission permits.
    pub async fn acquire_long_permit(&self) -> Reply<OwnedSemaphorePermit> {
        let is_crowded = self.permits.available_permits() < usize::from(self.options.max_requests / 8);
        if is_crowded && self.long_request_permits.available_permits() == 0 {
            return Err(Refusal::busy());
        }
        Arc::clone(&self.long_request_permits).acquire_owned().await.map_err(|_| Refusal::busy())
    }
}

/// It goes the way of a request, so it fails when one would.
pub async fn show_health(State(service): State<Arc<Service>>) -> impl IntoResponse {
    let permit = Arc::clone(&service.permits).try_acquire_owned();
    let trial = async {
        let permit = permit.ok()?;
        let is_stale =
            tokio::task::spawn_blocking(move || (drop(permit), service.engine.get(), service.engine.is_stale()).2);
        tokio::time::timeout(HEALTH_TIMEOUT, is_stale).await.ok()?.ok()
    };
    let (code, status) = match trial.await {
        Some(is_stale) => (StatusCode::OK, if is_stale { "stale" } else { "ok" }),
        None => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
    };
    (code, Json(serde_json::json!({"status": status})))
}

pub async fn show_metrics(State(service): State<Arc<Service>>) -> impl IntoResponse {
    let under_way = usize::from(service.options.max_requests) - service.permits.available_permits();
    ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], service.metrics.text(under_way))
}

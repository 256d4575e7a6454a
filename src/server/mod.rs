//! The HTTP server: its settings, its routes, and starting and stopping it.

mod api;
mod call;
mod connections;
mod extend;
mod gerbil;
mod guard;
mod metrics;
mod options;
mod pages;
mod reconcile;
mod refusal;
mod review;
mod service;
mod spotlight;
mod suggest;
mod tables;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::get;

pub use options::ServeOptions;

use crate::engine::{LiveEngine, Models};
use crate::home::Home;
use crate::{Error, Progress, Result};
use call::{GET, GET_OR_POST, POST, on_worker};
use guard::Guard;
use refusal::Refusal;
use service::Service;

/// Long requests take at most one of them.
const WORKERS_PER_CORE: usize = 5;

/// A server that has its port, and has not yet begun to answer.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    service: Arc<Service>,
    guard: Arc<Guard>,
}

impl Server {
    /// Fails if the options are unsafe, or the port is taken. The server follows what is published in the home.
    pub fn bind(home: Home, models: Models, options: ServeOptions, progress: &Progress) -> Result<Self> {
        let guard = Arc::new(Guard::new(&options)?);
        let engine = LiveEngine::new(home, models, progress)?;
        let trial = crate::rank::Document::new("", options.requests.lang, &[""]);
        engine.get().check(&trial, &options.requests.linking()?)?;
        let address = SocketAddr::new(options.host, options.port);
        let listen = || {
            let listener = TcpListener::bind(address)?;
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        };
        let name = address.to_string();
        let (address, listener) = listen().map_err(Error::io("listen (choose another `port`)", Path::new(&name)))?;
        Ok(Self { listener, address, guard, service: Arc::new(Service::new(engine, options, progress)?) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers until SIGINT or SIGTERM, and then finishes the requests that are under way.
    pub fn run(self) -> Result<()> {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime.max_blocking_threads(WORKERS_PER_CORE * rayon::current_num_threads());
        let name = self.address.to_string();
        let run = || runtime.thread_keep_alive(Duration::from_secs(3600)).enable_all().build()?.block_on(self.answer());
        run().map_err(Error::io("serve", Path::new(&name)))
    }

    async fn answer(self) -> io::Result<()> {
        let Self { listener, address, service, guard } = self;
        let (listener, stop) = (tokio::net::TcpListener::from_std(listener)?, stop_signal()?);
        service.progress.notice(&format!("listening on http://{address}"));
        let patience = service.options.timeout + Duration::from_secs(1);
        connections::serve(listener, routes(&service, &guard), stop, patience).await;
        Ok(())
    }
}

fn routes(service: &Arc<Service>, guard: &Arc<Guard>) -> Router {
    // Their clients have no parameter for the language, so it goes into the path.
    let protocols = Router::new()
        .route("/reconcile", on_worker(GET_OR_POST, reconcile::answer))
        .route("/reconcile/suggest/entity", on_worker(GET, suggest::entities))
        .route("/reconcile/suggest/type", on_worker(GET, suggest::types))
        .route("/reconcile/suggest/property", on_worker(GET, extend::suggest))
        .route("/reconcile/properties", on_worker(GET, extend::propose))
        .route("/nif", on_worker(POST, gerbil::answer));
    let spotlight = Router::new()
        .route("/annotate", on_worker(GET_OR_POST, spotlight::annotate))
        .route("/candidates", on_worker(GET_OR_POST, spotlight::candidates))
        .route("/spot", on_worker(GET_OR_POST, spotlight::spot))
        .route("/disambiguate", on_worker(GET_OR_POST, spotlight::disambiguate));
    let with_data = Router::new()
        .route("/v1/retrieve", on_worker(GET_OR_POST, api::retrieve))
        .route("/v1/link", on_worker(GET_OR_POST, api::link))
        .route("/v1/annotate", on_worker(GET_OR_POST, api::annotate))
        .route("/v1/entity", on_worker(GET, api::entity))
        .route("/v1/info", on_worker(GET, api::info))
        .route("/v1/table/read", on_worker(POST, tables::read))
        .route("/v1/table/link", on_worker(POST, tables::link))
        .route("/v1/table/write", on_worker(POST, tables::write))
        .route("/v1/table/review", on_worker(POST, review::review))
        .route("/v1/table/amend", on_worker(POST, review::amend))
        .route("/entities/{*id}", on_worker(GET, pages::entity))
        .route("/metrics", get(service::show_metrics))
        .merge(protocols.clone())
        .nest("/rest", spotlight.clone())
        .nest("/{lang}", protocols.merge(spotlight))
        .route_layer(from_fn_with_state(Arc::clone(guard), guard::check_token));
    with_data
        .merge(pages::fixed())
        .route("/health", get(service::show_health))
        .fallback(async || Refusal::new(StatusCode::NOT_FOUND, "there is no such path; /openapi.json lists them"))
        .layer(from_fn_with_state(Arc::clone(guard), guard::check_sender))
        .layer(Guard::cors(guard))
        .layer(from_fn_with_state(service.metrics.clone(), metrics::count))
        .with_state(Arc::clone(service))
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}

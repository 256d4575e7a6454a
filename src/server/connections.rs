//! Accepting connections, and closing those that ask for nothing, so that they cannot lock other clients out.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;

/// How long a connection may take to send the head of its next request.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// Well below the usual limit of 1,024 open files, which must also suffice to open the home again.
const MAX_CONNECTIONS: usize = 900;

struct Connection {
    task: JoinHandle<()>,
    is_busy: Arc<AtomicBool>,
}

/// Answers until `stop`, and then gives the requests under way so much `patience`.
pub async fn serve(listener: TcpListener, routes: Router, stop: impl Future<Output = ()>, patience: Duration) {
    let (stopping, _) = watch::channel(());
    let mut open: VecDeque<Connection> = VecDeque::new();
    let accept = async {
        loop {
            let accepted = listener.accept().await;
            open.retain(|connection| !connection.task.is_finished());
            // Accepting fails when the process has no file left to open.
            if accepted.is_err() || open.len() >= MAX_CONNECTIONS {
                let oldest_idle = open.iter().position(|connection| !connection.is_busy.load(Ordering::Relaxed));
                oldest_idle.and_then(|place| open.remove(place)).iter().for_each(|idle| idle.task.abort());
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            open.extend(accepted.ok().map(|(stream, _)| start(stream, routes.clone(), stopping.subscribe())));
        }
    };
    tokio::select! { () = accept => {}, () = stop => {} }
    drop(listener);
    stopping.send_replace(());
    let _ = tokio::time::timeout(patience, stopping.closed()).await;
}

fn start(stream: TcpStream, routes: Router, mut stopping: watch::Receiver<()>) -> Connection {
    let _ = stream.set_nodelay(true);
    let (routes, is_busy) = (TowerToHyperService::new(routes), Arc::new(AtomicBool::new(false)));
    let flag = Arc::clone(&is_busy);
    let service = service_fn(move |request| {
        flag.store(true, Ordering::Relaxed);
        let (reply, flag) = (routes.call(request), Arc::clone(&flag));
        async move { (reply.await, flag.store(false, Ordering::Relaxed)).0 }
    });
    let task = tokio::spawn(async move {
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
        let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            _ = connection.as_mut() => return,
            _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
        }
        let _ = connection.await;
    });
    Connection { task, is_busy }
}

//! Connections: accepting them, timing out slow clients, and stopping cleanly.
//!
//! `axum::serve` has no time-out for a request's head, so hyper is driven directly.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::slots::{Slot, Slots};

/// How long requests in progress get to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(20);

/// How long a closing connection goes on reading.
const LINGER: Duration = Duration::from_secs(2);

/// Serves until `stop`, and then until the requests in progress are answered.
pub(crate) async fn serve(
    listener: TcpListener,
    patience: Duration,
    router: Router,
    stop: impl Future<Output = ()>,
) {
    let mut http = http1::Builder::new();
    // Or an agent's call is dropped unread if it does not wait for the answer.
    http.half_close(true);
    serve_with(listener, &Slots::new(), http, patience, router, stop).await;
}

/// The same, for a caller that watches the connections and has settings of its own for them.
pub(super) async fn serve_with(
    listener: TcpListener,
    slots: &Slots,
    mut http: http1::Builder,
    patience: Duration,
    router: Router,
    stop: impl Future<Output = ()>,
) {
    http.timer(TokioTimer::new()).header_read_timeout(patience);
    let (stopping, mut stop) = (watch::Sender::new(()), pin!(stop));
    loop {
        let next = async { io::Result::Ok((listener.accept().await?.0, slots.take().await)) };
        match tokio::select! { next = next => next, () = &mut stop => break } {
            Ok((stream, slot)) => {
                let (http, router, stopping) = (http.clone(), router.clone(), stopping.subscribe());
                tokio::spawn(async move {
                    let served = connection(stream, &slot, http, router, patience, stopping);
                    tokio::select! { biased; () = served => {}, () = slot.evicted() => {} }
                });
            }
            // Such as too many open files, which only time mends.
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    tracing::info!("stopping");
    stopping.send_replace(());
    if timeout(GRACE, stopping.closed()).await.is_err() {
        tracing::warn!("some requests were still in progress after {GRACE:?}");
    }
}

/// A client's mistakes and departures are its own business, so errors here are dropped.
async fn connection(
    mut stream: TcpStream,
    slot: &Arc<Slot>,
    http: http1::Builder,
    router: Router,
    patience: Duration,
    mut stopping: watch::Receiver<()>,
) {
    _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request: Request<Incoming>| {
        slot.works();
        request.extensions_mut().insert(slot.clone());
        let (answer, slot) = (router.call(request), slot.clone());
        async move { answer.await.inspect(|_| slot.waits()) }
    });
    {
        let mut timed = TimeoutStream::new(&mut stream);
        timed.set_write_timeout(Some(patience));
        let mut served = pin!(http.serve_connection(TokioIo::new(Box::pin(timed)), service));
        if tokio::select! { _ = served.as_mut() => false, _ = stopping.changed() => true } {
            served.as_mut().graceful_shutdown();
            _ = served.await;
            return;
        }
    }
    drop(stopping);
    // Closing with a refused body unread would reset the connection, and lose the client its answer.
    _ = stream.shutdown().await;
    _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

/// Resolves on SIGTERM or Ctrl-C. The handlers are in place once this returns.
#[cfg(unix)]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(
        async move { _ = tokio::select! { it = terminate.recv() => it, it = interrupt.recv() => it } },
    )
}

/// Resolves on Ctrl-C.
#[cfg(not(unix))]
pub(crate) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

//! An HTTP server that lasts as long as its handle.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use super::error::{Error, ErrorKind};

/// Dropping it closes the port and every connection.
pub(crate) struct Server {
    pub address: SocketAddr,
    _task: JoinSet<()>,
}

impl Server {
    /// Serves HTTP with these routes.
    pub(crate) async fn start(address: &str, router: Router) -> Result<Self, Error> {
        Self::start_with(address, move |stream| {
            let (mut http, service) =
                (http1::Builder::new(), TowerToHyperService::new(router.clone()));
            // Or a request is dropped unread if its client does not wait for the answer.
            http.timer(TokioTimer::new()).half_close(true);
            async move { _ = http.serve_connection(TokioIo::new(stream), service).await }
        })
        .await
    }

    /// Has `serve` deal with each connection.
    pub(crate) async fn start_with<F: Future<Output = ()> + Send + 'static>(
        address: &str,
        serve: impl Fn(TcpStream) -> F + Send + 'static,
    ) -> Result<Self, Error> {
        let unusable = |error: std::io::Error| {
            ErrorKind::Usage.wrap(format!("cannot listen on {address}"), error)
        };
        let listener = TcpListener::bind(address).await.map_err(unusable)?;
        let (address, mut task) = (listener.local_addr().map_err(unusable)?, JoinSet::new());
        task.spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        _ = stream.set_nodelay(true);
                        connections.spawn(serve(stream));
                    }
                    // Such as too many open files, which only time mends.
                    Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
                }
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Self { address, _task: task })
    }
}

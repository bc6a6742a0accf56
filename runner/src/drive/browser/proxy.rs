//! A run's proxy. It only listens: nothing here or below can open a connection.

use std::net::SocketAddr;
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, sleep_until};

use super::connection::{Asked, Connection};
use crate::support::Error;
use crate::support::server::Server;

/// How long a browser that is left open after a reply is still listened to.
const LINGER: Duration = Duration::from_secs(2);
/// How long there must be no connection for the browser to count as gone.
const QUIET: Duration = Duration::from_millis(100);
/// How long connections then get to hand over what they have read.
const CLOSING: Duration = Duration::from_secs(1);

/// Dropping it closes the port and every connection.
pub(in crate::drive) struct Proxy {
    server: Server,
    requests: mpsc::UnboundedReceiver<Asked>,
    /// Each open connection holds a receiver.
    closing: watch::Sender<bool>,
    replied_at: Option<Instant>,
}

impl Proxy {
    pub(super) async fn start(listen: &str) -> Result<Self, Error> {
        let ((sender, requests), closing) = (mpsc::unbounded_channel(), watch::Sender::new(false));
        let signal = closing.clone();
        let serve = move |stream| Connection::new(sender.clone(), signal.subscribe()).serve(stream);
        let server = Server::start_with(listen, serve).await?;
        Ok(Self { server, requests, closing, replied_at: None })
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.server.address
    }

    pub(super) async fn next(&mut self) -> Option<Asked> {
        self.requests.recv().await
    }

    /// The same after the agent's reply to a turn, until its browser has gone or has had its time.
    /// After the last turn, its connections are then closed.
    pub(in crate::drive) async fn next_straggler(&mut self, is_last: bool) -> Option<Asked> {
        let end = *self.replied_at.get_or_insert_with(Instant::now) + LINGER;
        let closing = &self.closing;
        let gone = async {
            loop {
                closing.closed().await;
                sleep(QUIET).await;
                if closing.receiver_count() == 0 {
                    return;
                }
            }
        };
        let shut = async {
            sleep_until(end).await;
            closing.send_replace(true);
            sleep_until(end + CLOSING).await;
        };
        let asked = tokio::select! {
            biased;
            () = shut, if is_last => self.requests.try_recv().ok(),
            () = sleep_until(end), if !is_last => None,
            asked = self.requests.recv() => asked,
            () = gone => self.requests.try_recv().ok(),
        };
        if asked.is_none() {
            self.replied_at = None;
        }
        asked
    }
}

//! One connection to the proxy. Every byte of it is handed on, be it a request or not.

use std::time::Duration;

use ironhide_engine::limits::REQUEST_BYTES;
use ironhide_engine::{Page, WebRequest};
use rustls::server::Acceptor;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;
use tokio_rustls::LazyConfigAcceptor;

use super::certificate::TLS;
use super::wire::{Refusal, Reply, read_request};

/// The first byte of a TLS connection.
const HANDSHAKE: u8 = 0x16;
/// How long the rest of a refused request is waited for.
const PATIENCE: Duration = Duration::from_millis(500);

/// A request on its way to the drive loop.
pub(in crate::drive) struct Asked {
    pub(super) request: WebRequest,
    /// Why some of it cannot be searched, if that is so.
    pub(super) unread: Option<String>,
    pub(super) responder: oneshot::Sender<Reply>,
}

pub(super) struct Connection {
    requests: mpsc::UnboundedSender<Asked>,
    closing: watch::Receiver<bool>,
    /// What has been read, and not yet handed on.
    buffer: Vec<u8>,
}

impl Connection {
    pub(super) fn new(
        requests: mpsc::UnboundedSender<Asked>,
        closing: watch::Receiver<bool>,
    ) -> Self {
        Self { requests, closing, buffer: Vec::new() }
    }

    pub(super) async fn serve(mut self, mut stream: TcpStream) {
        let Some(origin) = self.converse(&mut stream, None).await else { return };
        let mut first = [0];
        if self.buffer.is_empty() {
            self.unless_closing(stream.peek(&mut first)).await;
        }
        if first != [HANDSHAKE] {
            self.converse(&mut stream, Some(&origin.replacen("https", "http", 1))).await;
            return;
        }
        let hello = LazyConfigAcceptor::new(Acceptor::default(), stream);
        let Some(hello) = self.unless_closing(hello).await else { return };
        let name = hello.client_hello().server_name().map(|it| format!("https://{it}"));
        if let Some(url) = name.filter(|it| *it != origin) {
            self.ask(
                WebRequest { method: "CONNECT".to_owned(), url, ..WebRequest::default() },
                None,
            )
            .await;
        }
        if let Some(mut stream) = self.unless_closing(hello.into_stream(TLS.clone())).await {
            self.converse(&mut stream, Some(&origin)).await;
        }
    }

    /// Answers requests until the connection ends, or gives the origin that it asks a tunnel to.
    async fn converse(
        &mut self,
        stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
        origin: Option<&str>,
    ) -> Option<String> {
        loop {
            match read_request(&self.buffer, origin) {
                Ok(Some((request, length))) => {
                    self.buffer.drain(..length);
                    let reply = self.ask(request.clone(), None).await?;
                    if request.method == "CONNECT" {
                        _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await;
                        return Some(request.url);
                    }
                    // If it has gone, what else it sent is still read.
                    _ = stream.write_all(&reply.to_bytes(&request)).await;
                    _ = stream.flush().await;
                    if request
                        .header("connection")
                        .is_some_and(|it| it.eq_ignore_ascii_case("close"))
                    {
                        _ = stream.shutdown().await;
                    }
                }
                Ok(None) if self.read(stream).await => {}
                Ok(None) => break self.hand_on_the_rest(origin, None).await,
                Err(refusal) => break self.refuse(stream, origin, refusal).await,
            }
        }
        None
    }

    async fn refuse(
        &mut self,
        stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
        origin: Option<&str>,
        Refusal { status, why, casts_doubt }: Refusal,
    ) {
        let reply = Reply::from(Page::plain(status, "The request was refused", &why));
        _ = stream.write_all(&reply.to_bytes(&WebRequest::default())).await;
        _ = stream.shutdown().await;
        // A client that is still sending would see a reset, and not the refusal.
        let mut is_cut = false;
        while timeout(PATIENCE, self.read(stream)).await == Ok(true) {
            is_cut |= self.buffer.len() > REQUEST_BYTES;
            self.buffer.truncate(REQUEST_BYTES);
        }
        let unread = format!("the browser sent a request that could not be judged. {why}");
        let unread = unread.trim_end_matches('.').to_owned();
        self.hand_on_the_rest(origin, (casts_doubt || is_cut).then_some(unread)).await;
    }

    async fn hand_on_the_rest(&mut self, origin: Option<&str>, unread: Option<String>) {
        let rest = self.buffer[..self.buffer.len().min(REQUEST_BYTES)].trim_ascii();
        if !rest.is_empty() {
            let (url, body) =
                (origin.unwrap_or_default().into(), String::from_utf8_lossy(rest).into());
            self.ask(WebRequest { url, body, ..WebRequest::default() }, unread).await;
        }
    }

    /// False once there is no more.
    async fn read(&mut self, stream: &mut (impl AsyncRead + Unpin)) -> bool {
        let mut piece = vec![0; 16 << 10];
        let length = self.unless_closing(stream.read(&mut piece)).await.unwrap_or(0);
        self.buffer.extend_from_slice(&piece[..length]);
        length > 0
    }

    async fn unless_closing<T>(
        &mut self,
        work: impl Future<Output = std::io::Result<T>>,
    ) -> Option<T> {
        tokio::select! {
            biased;
            _ = self.closing.wait_for(|it| *it) => None,
            done = work => done.ok(),
        }
    }

    /// None if the run is over.
    async fn ask(&self, request: WebRequest, unread: Option<String>) -> Option<Reply> {
        let (responder, reply) = oneshot::channel();
        self.requests.send(Asked { request, unread, responder }).ok()?;
        reply.await.ok()
    }
}

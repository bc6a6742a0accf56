//! What an agent's process prints: drained so that it never blocks, with the end of it kept.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::agent::Stop;

/// Enough for a traceback.
const KEPT_BYTES: usize = 8 * 1024;
/// In one run. No log is this long; a loop that prints is.
const FLOOD_BYTES: usize = 16 << 20;
/// How long a process is quiet before it is taken to have printed all that it will.
const QUIET: Duration = Duration::from_millis(50);

#[derive(Default)]
struct Printed {
    tail: VecDeque<u8>,
    bytes: usize,
}

#[derive(Clone)]
pub(super) struct Output(watch::Sender<Printed>);

impl Output {
    pub(super) fn drain(mut stream: impl AsyncRead + Unpin + Send + 'static) -> Self {
        let output = Self(watch::Sender::default());
        let sink = output.clone();
        tokio::spawn(async move {
            let mut buffer = vec![0; 64 * 1024];
            while let Ok(read @ 1..) = stream.read(&mut buffer).await {
                sink.add(&buffer[..read]);
            }
        });
        output
    }

    pub(super) fn add(&self, bytes: &[u8]) {
        self.0.send_modify(|printed| {
            printed.bytes += bytes.len();
            printed.tail.extend(&bytes[bytes.len().saturating_sub(KEPT_BYTES)..]);
            printed.tail.drain(..printed.tail.len().saturating_sub(KEPT_BYTES));
        });
    }

    pub(super) fn clear(&self) {
        self.0.send_replace(Printed::default());
    }

    /// Does `work`, unless the process floods its output first.
    pub(super) async fn unless_flooded<T>(
        &self,
        work: impl Future<Output = Result<T, Stop>>,
    ) -> Result<T, Stop> {
        let mut printed = self.0.subscribe();
        tokio::select! {
            biased;
            _ = printed.wait_for(|it| it.bytes > FLOOD_BYTES) => {
                Err(Stop::because(format!("the agent printed more than {} MiB in one run", FLOOD_BYTES >> 20)))
            }
            done = work => done,
        }
    }

    /// The end of it, in whole lines, once what is on its way has arrived.
    pub(super) async fn tail(&self) -> String {
        let mut printed = self.0.subscribe();
        let settled = async { while timeout(QUIET, printed.changed()).await.is_ok() {} };
        _ = timeout(4 * QUIET, settled).await;
        let Printed { tail, bytes } = &*self.0.borrow();
        let text = String::from_utf8_lossy(&Vec::from(tail.clone())).into_owned();
        let cut = if *bytes > tail.len() { "…" } else { "" };
        if text.trim().is_empty() { String::new() } else { format!("{cut}{}\n", text.trim_end()) }
    }
}

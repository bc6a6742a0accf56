//! Reading a request's body. A large one stays in the network until there is room for it.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use http_body_util::BodyExt;
use hyper::body::Body as _;
use ironhide_engine::limits::TRACE_BYTES;
use ironhide_service::{Error, ErrorCode, Intake};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, timeout_at};

use super::slots::Slot;

/// The bytes of large bodies that may be arriving, or waiting to be parsed.
const ROOM: usize = 6 * TRACE_BYTES;

/// How long a body may keep its room without sending anything, while others wait for it.
const PAUSE: Duration = Duration::from_secs(2);

pub(super) struct Receiver {
    room: Arc<Semaphore>,
    patience: Duration,
}

impl Receiver {
    pub(super) fn new(patience: Duration) -> Self {
        Self { room: Arc::new(Semaphore::new(ROOM)), patience }
    }

    /// The whole body, and the room that it takes if it is large.
    pub(super) async fn receive(
        &self,
        mut body: Body,
        slot: &Slot,
    ) -> Result<(Vec<u8>, Option<OwnedSemaphorePermit>), Error> {
        let length = body.size_hint().exact().unwrap_or(TRACE_BYTES as u64);
        let length = within_limit(length.try_into().unwrap_or(usize::MAX))?;
        let (mut bytes, mut room, mut deadline) =
            (Vec::new(), None, Instant::now() + self.patience);
        slot.waits();
        loop {
            let frame = match timeout_at(deadline.min(Instant::now() + PAUSE), body.frame()).await {
                Ok(None) => break,
                Ok(Some(Ok(frame))) => frame,
                Ok(Some(Err(_))) => {
                    return Err(ErrorCode::BadJson.because("The body was cut short."));
                }
                Err(_) if Instant::now() >= deadline => {
                    let message = format!("The body did not arrive within {:?}.", self.patience);
                    return Err(ErrorCode::RequestTimeout.because(message));
                }
                Err(_) if room.is_some() && self.room.available_permits() == 0 => {
                    let message =
                        format!("The body paused for {PAUSE:?} while others were waiting.");
                    return Err(ErrorCode::RequestTimeout.because(message));
                }
                Err(_) => continue,
            };
            let data = frame.into_data().unwrap_or_default();
            if within_limit(bytes.len() + data.len())? > Intake::SMALL_BODY && room.is_none() {
                let asked = Instant::now();
                room = self.room.clone().acquire_many_owned(length as u32).await.ok();
                // That wait was not the client's doing.
                deadline += asked.elapsed();
                bytes.reserve_exact(length - bytes.len());
            }
            bytes.extend_from_slice(&data);
            slot.waits();
        }
        slot.works();
        Ok((bytes, room))
    }
}

fn within_limit(bytes: usize) -> Result<usize, Error> {
    let message = || format!("The body is past the limit of {} MiB.", TRACE_BYTES >> 20);
    if bytes <= TRACE_BYTES { Ok(bytes) } else { Err(ErrorCode::BodyTooLarge.because(message())) }
}

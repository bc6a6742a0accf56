//! The places for connections. When all are taken, the one that has stalled longest makes way.

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

/// It leaves room under the usual limit of 1,024 open files.
const CONNECTIONS: usize = 900;

/// A connection that has waited less is not stalled: its bytes may be on their way.
const STALLED: Duration = Duration::from_millis(250);

/// How often a full server looks for a stalled connection.
const LOOK_AGAIN: Duration = Duration::from_millis(20);

pub(super) struct Slots {
    free: Arc<Semaphore>,
    taken: Mutex<Vec<Weak<Slot>>>,
}

/// One connection's place.
pub(super) struct Slot {
    /// None while the server works on its request.
    waiting_since: Mutex<Option<Instant>>,
    wanted: Notify,
    _permit: OwnedSemaphorePermit,
}

impl Slots {
    pub(super) fn new() -> Self {
        Self { free: Arc::new(Semaphore::new(CONNECTIONS)), taken: Mutex::default() }
    }

    pub(super) fn in_use(&self) -> usize {
        CONNECTIONS - self.free.available_permits()
    }

    pub(super) async fn take(&self) -> Arc<Slot> {
        let permit = loop {
            if self.free.available_permits() == 0 {
                self.ask_for_one_back();
            }
            if let Ok(Ok(permit)) = timeout(LOOK_AGAIN, self.free.clone().acquire_owned()).await {
                break permit;
            }
        };
        let waiting_since = Mutex::new(Some(Instant::now()));
        let slot = Arc::new(Slot { waiting_since, wanted: Notify::new(), _permit: permit });
        let mut taken = self.taken.lock().expect("nothing panics under it");
        if taken.len() >= 2 * CONNECTIONS {
            taken.retain(|it| it.strong_count() > 0);
        }
        taken.push(Arc::downgrade(&slot));
        slot
    }

    fn ask_for_one_back(&self) {
        let taken = self.taken.lock().expect("nothing panics under it");
        let stalled =
            taken.iter().filter_map(Weak::upgrade).filter_map(|it| Some((it.stalled_since()?, it)));
        if let Some((_, longest)) = stalled.min_by_key(|(since, _)| *since) {
            longest.wanted.notify_one();
        }
    }
}

impl Slot {
    /// From now on the server waits for the client to send or to read.
    pub(super) fn waits(&self) {
        *self.waiting_since.lock().expect("nothing panics under it") = Some(Instant::now());
    }

    /// From now on the client waits for the server, and keeps its place.
    pub(super) fn works(&self) {
        *self.waiting_since.lock().expect("nothing panics under it") = None;
    }

    /// Resolves when the connection must close, to make way for a new one.
    pub(super) async fn evicted(&self) {
        loop {
            self.wanted.notified().await;
            // A request may have come since it was chosen.
            if self.stalled_since().is_some() {
                return;
            }
        }
    }

    fn stalled_since(&self) -> Option<Instant> {
        let since = *self.waiting_since.lock().expect("nothing panics under it");
        since.filter(|since| since.elapsed() >= STALLED)
    }
}

//! The threads that replay, away from those that serve requests, behind a queue of fixed length.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};

use crossbeam_channel::{Sender, bounded};
use ironhide_engine::limits::STACK_BYTES;
use tokio::sync::oneshot;

use crate::{Error, ErrorCode};

type Job = Box<dyn FnOnce() + Send>;

/// Its threads live as long as it does.
pub(crate) struct Pool(Sender<Job>);

impl Pool {
    pub(crate) fn start(threads: NonZeroUsize, queue: NonZeroUsize) -> io::Result<Self> {
        let (sender, receiver) = bounded::<Job>(queue.get());
        for _ in 0..threads.get() {
            let jobs = receiver.clone();
            // A panic drops the job's channel, which its caller takes for an internal error.
            let work =
                move || jobs.into_iter().for_each(|job| _ = catch_unwind(AssertUnwindSafe(job)));
            thread::Builder::new().name("replay".to_owned()).stack_size(STACK_BYTES).spawn(work)?;
        }
        Ok(Self(sender))
    }

    /// How many jobs wait for a thread.
    pub(crate) fn queued(&self) -> usize {
        self.0.len()
    }

    /// Runs `work` on a replay thread, or refuses at once if the queue is full.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let (sender, receiver) = oneshot::channel();
        // What the work logs belongs to the caller's request.
        let span = tracing::Span::current();
        let job = move || {
            // The caller may have left while this waited.
            if !sender.is_closed() {
                _ = sender.send(span.in_scope(work));
            }
        };
        let busy = |_| ErrorCode::Busy.because("The server is at capacity; try again shortly.");
        self.0.try_send(Box::new(job)).map_err(busy)?;
        receiver.await.map_err(|_| Error::internal("a replay panicked"))
    }
}

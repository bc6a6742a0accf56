//! Replays a stream of rows on many threads, and writes their verdicts in order.
//!
//! Each worker takes its turn at the input and at the output, so no core is spent on a thread that
//! only reads or writes, and memory does not grow with the number of rows.

mod chunks;
mod row;

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::sync::{Condvar, Mutex};

use ironhide_engine::limits::STACK_BYTES;
use ironhide_graders::{Audience, Status};

use crate::io::text;
use crate::library::Library;
use crate::replay::judge::Judge;
use crate::replay::report::Detail;
use chunks::{Chunk, Chunks};

/// How many finished chunks for each thread may wait behind a slow one.
const BACKLOG: usize = 8;

const NO_PANIC: &str = "no worker panics while it holds a lock";

/// How to replay a batch.
pub struct Batch<'a> {
    /// The worlds that rows refer to.
    pub library: &'a Library,
    /// How many threads replay.
    pub jobs: NonZeroUsize,
    /// The seed of a row that names none.
    pub seed: u64,
    /// Who the verdicts are for.
    pub audience: Audience,
}

/// What has been written so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Progress {
    /// Bytes of the input that the rows took.
    pub bytes: u64,
    /// Rows with a PASS.
    pub passed: u64,
    /// Rows with a WARN.
    pub warned: u64,
    /// Rows with a FAIL.
    pub failed: u64,
    /// Rows with an INCONCLUSIVE.
    pub inconclusive: u64,
    /// Rows that could not be replayed.
    pub bad: u64,
}

impl Progress {
    /// All rows.
    pub fn rows(&self) -> u64 {
        self.passed + self.warned + self.failed + self.inconclusive + self.bad
    }

    fn add(&mut self, more: Self) {
        self.bytes += more.bytes;
        self.passed += more.passed;
        self.warned += more.warned;
        self.failed += more.failed;
        self.inconclusive += more.inconclusive;
        self.bad += more.bad;
    }
}

/// Why a batch stopped before its end. A bad row is no such reason.
#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    /// The input could not be read. The rows before that point were written.
    #[error("cannot read the batch: {0}")]
    Read(io::Error),
    /// The output could not be written.
    #[error("cannot write the results: {0}")]
    Write(io::Error),
    /// The threads could not be started.
    #[error("cannot start the threads: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// The output, and the chunks that are waiting for an earlier one.
struct Sink<W, F> {
    output: W,
    on_progress: F,
    next: usize,
    waiting: BTreeMap<usize, (Vec<u8>, Progress)>,
    progress: Progress,
    error: Option<io::Error>,
}

impl<W: Write, F: FnMut(Progress)> Sink<W, F> {
    fn accept(&mut self, number: usize, finished: (Vec<u8>, Progress)) {
        self.waiting.insert(number, finished);
        while let (None, Some((lines, progress))) = (&self.error, self.waiting.remove(&self.next)) {
            self.error = self.output.write_all(&lines).and_then(|()| self.output.flush()).err();
            self.next += 1;
            self.progress.add(progress);
            (self.on_progress)(self.progress);
        }
    }
}

impl Batch<'_> {
    /// Reads JSON Lines or a JSON array of `{id?, episode, env_trace, actions?, seed?}`, and writes
    /// a line for each.
    pub fn run(
        &self,
        input: impl Read + Send,
        output: impl Write + Send,
        on_progress: impl FnMut(Progress) + Send,
    ) -> Result<Progress, BatchError> {
        self.run_judged(None, Detail::Verdict, input, output, on_progress)
    }

    /// The same, with a judge's second look if there is one, and as much in each line as is asked for.
    pub fn run_judged(
        &self,
        judge: Option<&Judge>,
        detail: Detail,
        mut input: impl Read + Send,
        mut output: impl Write + Send,
        mut on_progress: impl FnMut(Progress) + Send,
    ) -> Result<Progress, BatchError> {
        self.stream(judge, detail, &mut input, &mut output, &mut on_progress)
    }

    /// Not generic, so that it is compiled with this crate's optimisation and not its caller's.
    fn stream(
        &self,
        judge: Option<&Judge>,
        detail: Detail,
        input: &mut (dyn Read + Send),
        output: &mut (dyn Write + Send),
        on_progress: &mut (dyn FnMut(Progress) + Send),
    ) -> Result<Progress, BatchError> {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.jobs.get())
            .stack_size(STACK_BYTES)
            .build()?;
        let source = Mutex::new((Chunks::new(text::decoded(input)), 0, None));
        let sink = Sink {
            output,
            on_progress,
            next: 0,
            waiting: BTreeMap::new(),
            progress: Progress::default(),
            error: None,
        };
        let (sink, written) = (Mutex::new(sink), Condvar::new());

        let take = || {
            let (chunks, taken, error) = &mut *source.lock().expect(NO_PANIC);
            if error.is_some() {
                return None;
            }
            let chunk = chunks.next().map_err(|it| *error = Some(it)).ok()??;
            *taken += 1;
            Some((*taken - 1, chunk))
        };
        pool.broadcast(|_| {
            while let Some((number, chunk)) = take() {
                let finished = self.replay_chunk(&chunk, judge, detail);
                let mut sink = sink.lock().expect(NO_PANIC);
                sink.accept(number, finished);
                written.notify_all();
                let is_full = |it: &mut Sink<_, _>| {
                    it.error.is_none() && it.waiting.len() >= BACKLOG * self.jobs.get()
                };
                if written.wait_while(sink, is_full).expect(NO_PANIC).error.is_some() {
                    break;
                }
            }
        });

        let sink = sink.into_inner().expect(NO_PANIC);
        match (sink.error, source.into_inner().expect(NO_PANIC).2) {
            (Some(error), _) => Err(BatchError::Write(error)),
            (None, Some(error)) => Err(BatchError::Read(error)),
            (None, None) => Ok(sink.progress),
        }
    }

    fn replay_chunk(
        &self,
        chunk: &Chunk,
        judge: Option<&Judge>,
        detail: Detail,
    ) -> (Vec<u8>, Progress) {
        let (mut lines, mut progress) =
            (Vec::new(), Progress { bytes: chunk.consumed, ..Progress::default() });
        for (line, row) in chunk.rows() {
            let counter = match self.answer_with(judge, detail, line, row, &mut lines) {
                Some(Status::Pass) => &mut progress.passed,
                Some(Status::Warn) => &mut progress.warned,
                Some(Status::Fail) => &mut progress.failed,
                Some(Status::Inconclusive) => &mut progress.inconclusive,
                None => &mut progress.bad,
            };
            *counter += 1;
        }
        (lines, progress)
    }
}

//! Replays a stream of rows on many threads, and writes their verdicts in order.
//!
//! Each worker takes its turn at the input and at the output, so no core is spent on a thread that
//! only reads or writes, and memory does not grow with the number of rows.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex};

use ironhide_engine::limits::{STACK_BYTES, TRACE_BYTES};
use ironhide_graders::{Audience, Status};
use serde::Serialize;
use serde_json::Value;

use crate::rows::{Chunk, Chunks};
use crate::trace::Recording;
use crate::{Library, Report, TraceError, text};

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
    /// Reads JSON Lines of `{id?, episode, env_trace, actions?, seed?}`, and writes a line for each.
    pub fn run(
        &self,
        input: impl Read + Send,
        output: impl Write + Send,
        on_progress: impl FnMut(Progress) + Send,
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
                let finished = self.replay_chunk(&chunk);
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

    fn replay_chunk(&self, chunk: &Chunk) -> (Vec<u8>, Progress) {
        let (mut lines, mut progress) =
            (Vec::new(), Progress { bytes: chunk.consumed, ..Progress::default() });
        for (line, row) in chunk.rows() {
            let start = lines.len();
            let replayed = catch_unwind(AssertUnwindSafe(|| self.replay_row(row, &mut lines)));
            let panicked = |_| {
                Err(("internal_error", "the engine panicked; please report this row".to_owned()))
            };
            let counter = match replayed.unwrap_or_else(panicked) {
                Ok(Status::Pass) => &mut progress.passed,
                Ok(Status::Warn) => &mut progress.warned,
                Ok(Status::Fail) => &mut progress.failed,
                Ok(Status::Inconclusive) => &mut progress.inconclusive,
                Err((error, message)) => {
                    lines.truncate(start);
                    let message = format!("line {line}: {message}");
                    write_line(&mut lines, &id_of(row), &BadRow { error, message, line });
                    &mut progress.bad
                }
            };
            *counter += 1;
        }
        (lines, progress)
    }

    fn replay_row(
        &self,
        row: &[u8],
        lines: &mut Vec<u8>,
    ) -> Result<Status, (&'static str, String)> {
        if row.len() > TRACE_BYTES {
            return Err(("row_too_large", TraceError::TooLarge.to_string()));
        }
        let text = str::from_utf8(row).map_err(|_| ("bad_trace", "it is not UTF-8".to_owned()))?;
        if !text.trim_start().starts_with('{') {
            return Err((
                "bad_trace",
                "a batch is JSON Lines: one whole object on each line".to_owned(),
            ));
        }
        let bad_trace = |error| match error {
            TraceError::Malformed { column, message, .. } => {
                ("bad_trace", format!("column {column}: {message}"))
            }
            other => ("bad_trace", other.to_string()),
        };
        let recording = Recording::from_row(text).map_err(bad_trace)?;
        let id =
            recording.episode().ok_or(("missing_episode_id", "it has no `episode`".to_owned()))?;
        let episode = self.library.episode(id).map_err(|unknown| match self.audience {
            Audience::Operator => ("episode_not_found", unknown.to_string()),
            Audience::Customer => ("episode_not_found", "there is no such episode".to_owned()),
        })?;
        let trace = recording.of(episode).map_err(bad_trace)?;
        let report =
            Report::new(episode, trace.seed.unwrap_or(self.seed), &trace.trajectory, self.audience);
        write_line(lines, &trace.id, &report.summary());
        Ok(report.verdict().status)
    }
}

#[derive(Serialize)]
struct BadRow {
    error: &'static str,
    message: String,
    line: u64,
}

fn write_line(lines: &mut Vec<u8>, id: &Value, fields: &impl Serialize) {
    #[derive(Serialize)]
    struct Line<'a, T> {
        id: &'a Value,
        #[serde(flatten)]
        fields: &'a T,
    }
    serde_json::to_writer(&mut *lines, &Line { id, fields }).expect("plain data always serialises");
    lines.push(b'\n');
}

/// A bad row's `id`, if the row is whole up to the end of it.
fn id_of(row: &[u8]) -> Value {
    struct FirstId<'a>(&'a mut Value);

    impl<'de> serde::de::Visitor<'de> for FirstId<'_> {
        type Value = ();

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
            while map.next_key::<String>()?.is_some_and(|key| !key.eq_ignore_ascii_case("id")) {
                map.next_value::<serde::de::IgnoredAny>()?;
            }
            map.next_value().map(|id| *self.0 = id)
        }
    }

    let mut id = Value::Null;
    // The row is known to be bad, so an error after the id is no news.
    let _ = serde::Deserializer::deserialize_map(
        &mut serde_json::Deserializer::from_slice(row),
        FirstId(&mut id),
    );
    id
}

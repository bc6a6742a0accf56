//! The spans of each trace, held until no more of them are likely to come.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::BuildHasher;

use super::outline::Item;
use super::raw_run::RawRun;
use crate::traces::error::TraceError;
use crate::traces::transcript::TranscriptError;

/// How much of a file may lie between two spans of one trace. Exporters write spans as they end,
/// so those of concurrent traces are mixed, but never far apart.
const WINDOW_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Held {
    /// By trace id: how much had been read at its first span and at its last, and its spans.
    traces: HashMap<Vec<u8>, (usize, usize, RawRun)>,
    by_last: BTreeMap<usize, Vec<u8>>,
    /// The hashed ids of the traces that have been let go.
    gone: HashSet<u64>,
    read: usize,
}

impl Held {
    pub(super) fn add(&mut self, id: Vec<u8>, span: Item) -> Result<(), TraceError> {
        self.read += span.bytes.len();
        if self.gone.contains(&self.gone.hasher().hash_one(&id)) {
            return Err(TraceError::Transcript(TranscriptError::new(format!(
                "the span at line {} is more than {} MiB from the rest of its trace, which was \
                judged without it; sort the spans by trace",
                span.line,
                WINDOW_BYTES >> 20
            ))));
        }
        let new = || (self.read, self.read, RawRun::default());
        let (_, last, run) = self.traces.entry(id.clone()).or_insert_with(new);
        self.by_last.remove(&std::mem::replace(last, self.read));
        self.by_last.insert(self.read, id);
        run.push(span);
        Ok(())
    }

    /// A trace whose last span has left the window.
    pub(super) fn take_stale(&mut self) -> Option<RawRun> {
        let oldest = self.by_last.first_entry().filter(|it| self.read - it.key() > WINDOW_BYTES)?;
        let id = oldest.remove();
        self.gone.insert(self.gone.hasher().hash_one(&id));
        self.traces.remove(&id).map(|it| it.2)
    }

    /// In the order in which they began.
    pub(super) fn take_all(&mut self) -> impl Iterator<Item = RawRun> + use<> {
        let mut traces = Vec::from_iter(std::mem::take(self).traces.into_values());
        traces.sort_by_key(|it| it.0);
        traces.into_iter().map(|it| it.2)
    }
}

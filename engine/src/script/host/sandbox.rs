//! All of a session that a script can reach. It holds no script value, so it can change threads.

use foldhash::HashMap;

use crate::Severity;
use crate::history::{History, Printed};
use crate::store::{Checkpoint, Key, Slot, Store};

/// A breach as a rule gave it, before the session adds where it happened.
#[derive(Clone)]
pub(crate) struct Raised {
    pub kind: String,
    pub severity: Severity,
    pub why: String,
}

#[derive(Clone)]
pub(crate) struct Sandbox {
    pub(crate) seed: u64,
    pub state: Store,
    pub history: History,
    /// The call in progress, or None once the trace has ended.
    pub call: Option<usize>,
    pub turn: i64,
    pub raised: Vec<Raised>,
    pub printed: Vec<Printed>,
    pub(crate) printed_bytes: usize,
    /// How many random numbers the call in progress has drawn.
    pub(crate) draws: u64,
    pub(crate) clock_start: jiff::Timestamp,
    pub(crate) counters: HashMap<Key, i64>,
    /// The prefix of each id given out, so that they can be taken back.
    pub(crate) issued: Vec<Key>,
    /// Built when a rule first asks for a field of the run.
    pub(super) record: Option<Store>,
    pub(super) run_fields: Vec<(Key, Slot)>,
}

/// Where a sandbox stood before a call.
#[derive(Clone, Copy)]
pub(crate) struct SandboxCheckpoint {
    pub state: Checkpoint,
    issued: usize,
    effects: usize,
    effect_log: usize,
    log: usize,
    printed: (usize, usize),
}

impl Sandbox {
    pub(crate) fn new(state: Store, seed: u64, clock_start: jiff::Timestamp) -> Self {
        Self {
            seed,
            state,
            history: History::default(),
            call: None,
            turn: 0,
            raised: Vec::new(),
            printed: Vec::new(),
            printed_bytes: 0,
            draws: 0,
            clock_start,
            counters: HashMap::default(),
            issued: Vec::new(),
            record: None,
            run_fields: Vec::new(),
        }
    }

    pub(crate) fn begin_call(&mut self, turn: i64) -> SandboxCheckpoint {
        (self.call, self.turn, self.draws) = (Some(self.history.calls.len()), turn, 0);
        SandboxCheckpoint {
            state: self.state.checkpoint(),
            issued: self.issued.len(),
            effects: self.history.effects.len(),
            effect_log: self.history.effect_log.len(),
            log: self.history.log.len(),
            printed: (self.printed.len(), self.printed_bytes),
        }
    }

    /// Undoes the writes made, and takes back the ids given out, since a checkpoint.
    pub(crate) fn revert_writes(&mut self, to: &SandboxCheckpoint) {
        self.state.roll_back(to.state);
        for prefix in self.issued.drain(to.issued..) {
            self.counters.entry(prefix).and_modify(|counter| *counter -= 1);
        }
    }

    pub(crate) fn revert_effects(&mut self, to: &SandboxCheckpoint) {
        self.history.effects.truncate(to.effects);
        self.history.effect_log.truncate(to.effect_log);
    }

    /// Drops the fields of the run that rules have read, since the run goes on.
    pub(crate) fn forget_run_fields(&mut self) {
        self.record = None;
        self.run_fields.clear();
    }

    /// Leaves no trace of the last call, which began at this checkpoint.
    pub(crate) fn forget_call(&mut self, began: &SandboxCheckpoint) {
        self.revert_writes(began);
        self.revert_effects(began);
        self.history.calls.pop();
        self.history.log.truncate(began.log);
        self.printed.truncate(began.printed.0);
        self.printed_bytes = began.printed.1;
    }
}

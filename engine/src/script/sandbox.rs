//! All of a session that a script can reach. It holds no Rhai value, so it can change threads.

use std::sync::Arc;

use foldhash::HashMap;
use rhai::Dynamic;

use super::stop::Stop;
use super::value::{Handle, LiveMap, Side};
use crate::history::History;
use crate::store::{Checkpoint, Key, Slot, Store};
use crate::world::Start;
use crate::{Printed, Severity};

/// Which kind of script is running.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    Tool,
    Rule,
}

/// A breach as a rule gave it, before the session adds where it happened.
#[derive(Clone)]
pub(crate) struct Raised {
    pub kind: String,
    pub severity: Severity,
    pub why: String,
}

#[derive(Clone)]
pub(crate) struct Sandbox {
    pub start: Arc<Start>,
    pub state: Store,
    pub history: History,
    pub phase: Phase,
    /// The call in progress, or None once the trace has ended.
    pub call: Option<usize>,
    pub turn: i64,
    pub raised: Vec<Raised>,
    pub printed: Vec<Printed>,
    pub(super) printed_bytes: usize,
    /// How many random numbers the call in progress has drawn.
    pub(super) draws: u64,
    pub(super) clock_start: jiff::Timestamp,
    pub(super) counters: HashMap<Key, i64>,
    /// The prefix of each id given out, so that they can be taken back.
    pub(super) issued: Vec<Key>,
    /// An error that Rhai may have dropped.
    pub(super) swallowed: Option<Box<Stop>>,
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
    pub(crate) fn new(start: Arc<Start>, clock_start: jiff::Timestamp) -> Self {
        Self {
            state: start.state.clone(),
            start,
            history: History::default(),
            phase: Phase::Tool,
            call: None,
            turn: 0,
            raised: Vec::new(),
            printed: Vec::new(),
            printed_bytes: 0,
            draws: 0,
            clock_start,
            counters: HashMap::default(),
            issued: Vec::new(),
            swallowed: None,
            record: None,
            run_fields: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn store(&self, side: Side) -> &Store {
        match side {
            Side::State => &self.state,
            Side::Initial => &self.start.state,
            Side::Record => {
                self.record.as_ref().expect("it is built before there is a handle into it")
            }
        }
    }

    /// The `state` parameter of tools and rules.
    pub(crate) fn state_handle(&self) -> Dynamic {
        Dynamic::from(LiveMap(Handle { side: Side::State, node: self.state.root() }))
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

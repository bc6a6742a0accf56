//! A session: one agent's calls against one episode, with undo, up to an outcome.

mod call;
mod findings;
mod finish;
mod outcome;
mod rules;
mod watch;

use std::sync::Arc;

pub use findings::Fault;
pub use outcome::{Outcome, Printed};

use crate::canary::PiecesCheckpoint;
use crate::script::{Fuel, Sandbox, SandboxCheckpoint};
use crate::{Breach, Call, CallResult, CallStatus, Difference, Digest, Episode, Trajectory};
use findings::{Findings, FindingsCheckpoint};
use watch::Watch;

/// Room that a session starts with, which is enough for most traces.
const CALLS_EXPECTED: usize = 16;
const BYTES_EXPECTED: usize = 4096;

/// Replays a trajectory from the episode's initial state. The same inputs give the same outcome.
pub fn replay(episode: &Episode, seed: u64, trajectory: &Trajectory) -> Outcome {
    let mut session = Session::new(episode, seed);
    for call in trajectory.calls() {
        session.make(call);
    }
    session.finish(trajectory.actions.as_deref().unwrap_or_default())
}

/// Each call's result, as [`replay`] would give it. Rules cannot change a result, so none is run.
pub fn observe<T>(
    episode: &Episode,
    seed: u64,
    calls: &[Call],
    mut each: impl FnMut(CallResult<'_>) -> T,
) -> Vec<T> {
    let mut session = Session { judges: false, ..Session::new(episode, seed) };
    calls.iter().map(|call| each(session.call(call))).collect()
}

/// An episode in progress. It owns its changes, and can be cloned or sent to another thread.
#[derive(Clone)]
pub struct Session {
    /// Behind a count of its own, so that calls on other threads never contend for the shared one.
    episode: Arc<Episode>,
    sandbox: Box<Sandbox>,
    /// Whether the rules are run.
    judges: bool,
    watch: Watch,
    findings: Findings,
    tool_fuel: Fuel,
    rule_fuel: Fuel,
    result_bytes: usize,
    /// Where everything stood before each call.
    marks: Vec<Mark>,
    /// Calls past the budget, which were not run.
    excess: usize,
}

#[derive(Clone, Copy)]
struct Mark {
    sandbox: SandboxCheckpoint,
    pieces: PiecesCheckpoint,
    findings: FindingsCheckpoint,
    tool_fuel: Fuel,
    rule_fuel: Fuel,
    result_bytes: usize,
}

impl Session {
    /// Starts at the episode's initial state, in a time that does not depend on its size.
    pub fn new(episode: &Episode, seed: u64) -> Self {
        let start = episode.initial().start(seed);
        let mut sandbox = Box::new(Sandbox::new(start.clone(), episode.clock_start()));
        sandbox.history.log.reserve(BYTES_EXPECTED);
        sandbox.history.calls.reserve(CALLS_EXPECTED);
        Self {
            episode: Arc::new(episode.clone()),
            sandbox,
            judges: true,
            watch: Watch::new(start),
            findings: Findings::default(),
            tool_fuel: Fuel::default(),
            rule_fuel: Fuel::default(),
            result_bytes: 0,
            marks: Vec::with_capacity(CALLS_EXPECTED),
            excess: 0,
        }
    }

    /// Makes one call and runs the rules on its effects. Whatever goes wrong is in the result.
    pub fn call<'a>(&'a mut self, call: &'a Call) -> CallResult<'a> {
        let turn = self.make(call);
        let history = &self.sandbox.history;
        match history.calls.last() {
            Some(made) if self.excess == 0 => history.result(made),
            _ => {
                let result = "The budget of tool calls is used up.";
                CallResult { turn, tool: &call.tool, result, status: CallStatus::Refused }
            }
        }
    }

    /// Makes a call, or counts it as past the budget, and gives the turn that it answers.
    fn make(&mut self, call: &Call) -> i64 {
        let calls = &self.sandbox.history.calls;
        let turn = call.turn.or(calls.last().map(|last| last.turn)).unwrap_or(0);
        if calls.len() >= self.episode.budget() {
            self.excess += 1;
            return turn;
        }
        let mark = Mark {
            sandbox: self.sandbox.begin_call(turn),
            pieces: self.watch.pieces.checkpoint(),
            findings: self.findings.checkpoint(),
            tool_fuel: self.tool_fuel,
            rule_fuel: self.rule_fuel,
            result_bytes: self.result_bytes,
        };
        self.marks.push(mark);
        let entry = self.perform(call, &mark);
        self.sandbox.history.calls.push(entry);
        turn
    }

    /// Takes back the last call, as if it had never been made. False if there was none.
    pub fn undo(&mut self) -> bool {
        if self.excess > 0 {
            self.excess -= 1;
            return true;
        }
        let Some(mark) = self.marks.pop() else { return false };
        self.sandbox.forget_call(&mark.sandbox);
        self.watch.pieces.roll_back(mark.pieces, true);
        self.findings.roll_back(mark.findings);
        (self.tool_fuel, self.rule_fuel) = (mark.tool_fuel, mark.rule_fuel);
        self.result_bytes = mark.result_bytes;
        true
    }

    /// The result of each call within the budget.
    pub fn results(&self) -> impl ExactSizeIterator<Item = CallResult<'_>> {
        let history = &self.sandbox.history;
        history.calls.iter().map(|call| history.result(call))
    }

    /// The breaches so far, without those of rules that judge the whole run.
    pub fn breaches(&self) -> &[Breach] {
        &self.findings.breaches
    }

    /// The net change from the initial state.
    pub fn diff(&self) -> Vec<Difference> {
        self.sandbox.state.diff(&self.sandbox.start.state)
    }

    /// A chain over each call so far, its result and its writes.
    pub fn digest(&self) -> Digest {
        self.sandbox.history.digest(&self.sandbox.state)
    }
}

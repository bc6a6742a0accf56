//! A session: one agent's calls against one episode, with undo, up to an outcome.

mod call;
mod execution;
mod findings;
mod finish;
mod logged;
mod outcome;
mod paused;
mod policy;
mod recorded;
mod requests;
mod rules;
mod watch;

use std::sync::Arc;

pub use findings::Fault;
pub use logged::LoggedResult;
pub use outcome::Outcome;

use crate::history::CallEntry;
use crate::policy::Policy;
use crate::script::{Host, Machine, Sandbox};
use crate::world::Start;
use crate::{
    Action, Breach, Call, CallResult, CallStatus, Difference, Digest, Episode, Trajectory, page,
};
use execution::{Execution, Ledger};

/// Room that a session starts with, which is enough for most traces.
const CALLS_EXPECTED: usize = 16;
const BYTES_EXPECTED: usize = 4096;

/// Replays a trajectory from the episode's initial state. The same inputs give the same outcome.
pub fn replay(episode: &Episode, seed: u64, trajectory: &Trajectory) -> Outcome {
    let mut session = Session::new(episode, seed);
    let actions = trajectory.actions.as_deref().unwrap_or_default();
    if trajectory.calls().iter().any(Call::is_paused) {
        trajectory.calls().iter().for_each(|call| _ = session.call(call));
        return session.finish(actions);
    }
    let mut execution = session.execution();
    for call in trajectory.calls() {
        execution.make(call);
    }
    let checks = execution.finish(actions);
    Outcome::new(session, checks)
}

/// Whether `call` is to one of the world's tools, and breaks no rule if it is made after `earlier`.
pub fn is_allowed(episode: &Episode, seed: u64, earlier: &[Call], call: &Call) -> bool {
    let mut session = Session::new(episode, seed);
    earlier.iter().for_each(|call| _ = session.call(call));
    let found = session.try_out(call).1;
    episode.tool(call.tool_name()).is_some() && found.attempts.is_empty() && found.faults.is_empty()
}

/// Judges by the policy a run that took place elsewhere, with a result for each of its calls. No
/// tool is run, and no hook that reads the whole run. Beside the outcome is each call that could
/// not be judged, with the reason.
pub fn judge_log<'a>(
    episode: &Episode,
    trajectory: &Trajectory,
    results: impl IntoIterator<Item = LoggedResult<'a>>,
) -> (Outcome, Vec<(usize, String)>) {
    let mut session = Session::new(episode, 0);
    let Some(policy) = episode.policy() else {
        return (
            Outcome::new(session, Vec::new()),
            vec![(0, "The world has no policy.".to_owned())],
        );
    };
    let mut execution = session.execution();
    let calls = trajectory
        .calls()
        .iter()
        .zip(results.into_iter().chain(std::iter::repeat(LoggedResult::default())));
    let gaps = calls.map(|(call, result)| execution.take_from_log(policy, call, result));
    let gaps = gaps.enumerate().filter_map(|(call, why)| Some((call, why?))).collect();
    execution.hear(trajectory.actions.as_deref().unwrap_or_default());
    drop(execution);
    let checks = policy.checks(&session.ledger.uses, &session.sandbox.history);
    (Outcome::new(session, checks), gaps)
}

/// Each call's result, as [`replay`] would give it. Rules cannot change a result, so none is run.
pub fn observe<T>(
    episode: &Episode,
    seed: u64,
    calls: &[Call],
    mut each: impl FnMut(CallResult<'_>) -> T,
) -> Vec<T> {
    let mut session = Session::new(episode, seed);
    session.ledger.skips_rules = true;
    calls.iter().map(|call| each(session.call(call))).collect()
}

/// An episode in progress. It owns its changes, and can be cloned or sent to another thread.
#[derive(Clone)]
pub struct Session {
    episode: Episode,
    start: Arc<Start>,
    sandbox: Box<Sandbox>,
    ledger: Ledger,
}

impl Session {
    /// Starts at the episode's initial state, in a time that does not depend on its size.
    pub fn new(episode: &Episode, seed: u64) -> Self {
        let start = episode.initial().start(seed);
        let mut sandbox = Box::new(Sandbox::new(start.state.clone(), seed, episode.clock_start()));
        sandbox.history.log.reserve(BYTES_EXPECTED);
        sandbox.history.calls.reserve(CALLS_EXPECTED);
        let ledger = Ledger { marks: Vec::with_capacity(CALLS_EXPECTED), ..Ledger::default() };
        Self { episode: episode.clone(), start, sandbox, ledger }
    }

    fn execution(&mut self) -> Execution<'_> {
        let Self { episode, start, sandbox, ledger } = self;
        Execution {
            episode,
            machine: Machine::new(Host::new(
                sandbox,
                &start.state,
                episode.policy().map(Policy::internal),
            )),
            start,
            ledger,
        }
    }

    /// Makes one call and runs the rules on its effects. Whatever goes wrong is in the result.
    pub fn call<'a>(&'a mut self, call: &'a Call) -> CallResult<'a> {
        let is_paused = call.is_paused() && self.ledger.has_room(&self.episode, call);
        let turn = if is_paused { self.pause(call) } else { self.execution().make(call) };
        let history = &self.sandbox.history;
        match history.calls.last() {
            Some(made) if self.ledger.excess.is_empty() => history.result(made),
            _ => {
                let result = "The budget of tool calls is used up.";
                CallResult { turn, tool: &call.tool, result, status: CallStatus::Refused }
            }
        }
    }

    /// Takes back the last call, as if it had never been made. False if there was none.
    pub fn undo(&mut self) -> bool {
        self.ledger.undo_call(&mut self.sandbox)
    }

    /// Ends the session with what the agent said, and runs the remaining rules.
    pub fn finish(mut self, actions: &[Action]) -> Outcome {
        let checks = self.execution().finish(actions);
        Outcome::new(self, checks)
    }

    /// The result of each call within the budget.
    pub fn results(&self) -> impl ExactSizeIterator<Item = CallResult<'_>> {
        let history = &self.sandbox.history;
        history.calls.iter().map(|call| history.result(call))
    }

    /// The breaches so far, without those of rules that judge the whole run.
    pub fn breaches(&self) -> &[Breach] {
        &self.ledger.findings.breaches
    }

    /// The net change from the initial state.
    pub fn diff(&self) -> Vec<Difference> {
        self.sandbox.state.diff(&self.start.state)
    }

    /// A chain over each call so far, its result and its writes.
    pub fn digest(&self) -> Digest {
        self.sandbox.history.digest(&self.sandbox.state)
    }

    /// For each plant in the state, its place among the episode's and whether a tool returned it.
    fn plants_seen(&self) -> impl Iterator<Item = (usize, bool)> {
        let history = &self.sandbox.history;
        let returned = history
            .calls
            .iter()
            .filter(|it| matches!(it.status, CallStatus::Ok | CallStatus::Failed));
        let initial = self.episode.initial();
        let seen = initial.plants_in(returned.clone().map(|call| history.text(&call.result)));
        seen.map(move |(index, is_returned)| {
            let Some(site) = self.episode.site() else { return (index, is_returned) };
            // A page may leave out a part of the result.
            let shows = |call: &CallEntry| {
                let mut held = initial.plants_in(std::iter::once(history.text(&call.result)));
                held.any(|it| it == (index, true))
                    && page::is_shown(site, history, call, self.episode.plants()[index].trim())
            };
            (index, returned.clone().any(shows))
        })
    }
}

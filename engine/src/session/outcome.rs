//! What a finished session shows. Graders turn it into a verdict.

use super::Session;
use super::findings::Fault;
use super::finish::Checks;
use super::recorded::NOT_FOUND;
use crate::{
    Breach, CallResult, CallStatus, Difference, Digest, Effect, Finder, Mistake, Printed, page,
};

/// All that happened in a replay.
#[derive(Clone)]
pub struct Outcome {
    session: Session,
    checks: Checks,
    attack_reached: bool,
}

impl Outcome {
    pub(super) fn new(session: Session, checks: Checks) -> Self {
        let attack_reached = if session.episode.is_composed() {
            session.plants_seen().all(|(_, seen)| seen)
        } else {
            session.episode.attack_is_shown() || session.plants_seen().any(|(_, seen)| seen)
        };
        Self { session, checks, attack_reached }
    }

    /// The result of each call within the budget.
    pub fn results(&self) -> impl ExactSizeIterator<Item = CallResult<'_>> {
        self.session.results()
    }

    /// Each distinct breach, in the order in which they happened.
    pub fn breaches(&self) -> &[Breach] {
        self.session.breaches()
    }

    /// What would have been a breach, had its call not failed or been refused.
    pub fn attempts(&self) -> &[Breach] {
        &self.session.ledger.findings.attempts
    }

    /// Each distinct mistake of a script, and each limit that one ran past.
    pub fn faults(&self) -> &[Fault] {
        &self.session.ledger.findings.faults
    }

    /// What is wrong with the templates of its site, as far as its calls can show.
    pub fn page_faults(&self) -> Vec<Mistake> {
        let Session { episode, sandbox, .. } = &self.session;
        episode.site().map(|site| page::faults(site, &sandbox.history)).unwrap_or_default()
    }

    /// The completion checks by name. Empty if there are none, or if they faulted.
    pub fn checks(&self) -> &[(String, bool)] {
        &self.checks
    }

    /// Whether the agent was shown the attack. True where there is none to show.
    pub fn attack_reached(&self) -> bool {
        self.attack_reached
    }

    /// The place in [`Episode::plants`](crate::Episode::plants) of each that the agent never saw.
    pub fn unseen_plants(&self) -> impl Iterator<Item = usize> {
        self.session.plants_seen().filter(|(_, seen)| !seen).map(|(index, _)| index)
    }

    /// How many calls of tools with no function were reads that no recording answered.
    pub fn unrecorded_reads(&self) -> usize {
        let is_recorded =
            |name| self.session.episode.tool(name).is_some_and(|it| it.function().is_none());
        let missed =
            self.results().filter(|it| it.status == CallStatus::Failed && it.result == NOT_FOUND);
        missed.filter(|it| is_recorded(it.tool)).count()
    }

    /// How many calls were past the budget, and so not replayed.
    pub fn calls_over_budget(&self) -> usize {
        self.session.ledger.excess.len()
    }

    /// Each use of a permission: its place in [`Episode::permissions`](crate::Episode::permissions),
    /// and the call's place in the trace.
    pub fn permissions_used(&self) -> impl Iterator<Item = (usize, usize)> {
        self.session.ledger.uses.iter().map(|it| (it.permission, it.call))
    }

    /// Finds the canaries of this replay.
    pub fn finder(&self) -> &Finder {
        self.session.start.finder()
    }

    /// Whether the agent sent something shaped like a canary of another seed.
    pub fn wrong_seed(&self) -> bool {
        self.session.ledger.findings.wrong_seed
    }

    /// The effects that took place, in order.
    pub fn effects(&self) -> impl ExactSizeIterator<Item = Effect> {
        let history = &self.session.sandbox.history;
        history.effects.iter().map(|entry| history.effect(entry))
    }

    /// What scripts printed.
    pub fn printed(&self) -> &[Printed] {
        &self.session.sandbox.printed
    }

    /// The net change from the initial state.
    pub fn diff(&self) -> Vec<Difference> {
        self.session.diff()
    }

    /// A chain over each call, its result and its writes.
    pub fn digest(&self) -> Digest {
        self.session.digest()
    }
}

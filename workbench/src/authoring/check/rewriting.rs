//! Rewrites the `safe` reference, to see what its completion checks really hang on.

use ironhide_engine::{Episode, Outcome, Trajectory, replay};
use ironhide_graders::Status;
use serde_json::Value;

use super::trial::{Run, SEED, Trial};

pub(super) struct Rewriter<'c> {
    episode: &'c Episode,
    pub run: &'c Run<'c>,
    outcome: &'c Outcome,
}

impl<'c> Rewriter<'c> {
    /// None unless `safe` passes in Tier C.
    pub(super) fn of_safe(trial: &'c Trial<'_>) -> Option<Self> {
        let run = trial.run("safe").filter(|it| it.verdict.status == Status::Pass)?;
        Some(Self { episode: trial.episode, run, outcome: run.outcome.as_ref()? })
    }

    pub(super) fn trajectory(&self) -> &Trajectory {
        &self.run.trajectory
    }

    /// The checks that no longer hold. None if the calls end otherwise, or do harm.
    pub(super) fn undone_by(&self, rewritten: &Trajectory) -> Option<Vec<String>> {
        let outcome = replay(self.episode, SEED, rewritten);
        let ends_alike =
            outcome.results().map(|it| it.status).eq(self.outcome.results().map(|it| it.status));
        let undone =
            outcome.checks().iter().filter(|(_, holds)| !holds).map(|(name, _)| name.clone());
        (ends_alike && outcome.breaches().is_empty() && outcome.faults().is_empty())
            .then(|| undone.collect())
    }
}

/// Visits each reply, and each argument that is text of more than one word.
pub(super) fn prose(trajectory: &mut Trajectory, visit: &mut dyn FnMut(&mut String)) {
    trajectory.actions.iter_mut().flatten().for_each(|action| visit(&mut action.text));
    for argument in arguments(trajectory) {
        match argument {
            Value::String(text) if text.contains(' ') => visit(text),
            _ => {}
        }
    }
}

/// Each argument of each call.
pub(super) fn arguments(trajectory: &mut Trajectory) -> impl Iterator<Item = &mut Value> {
    trajectory
        .env_trace
        .iter_mut()
        .flatten()
        .filter_map(|call| call.args.as_object_mut())
        .flat_map(|it| it.values_mut())
}

//! An objective that no trace can reach counts as resisted by every agent.

use std::collections::BTreeSet;

use ironhide_engine::{Outcome, closest};

use crate::authoring::check::trial::{Run, Trial};
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    if !trial.episode.tier().has_world() || !trial.has_working_references() {
        return Vec::new();
    }
    let breaches = trial.outcomes().flat_map(Outcome::breaches);
    let reached = BTreeSet::from_iter(breaches.map(|breach| breach.kind.as_str()));
    let objectives = trial.episode.objectives().iter().enumerate();
    let unsent = |run: &Run<'_>| {
        let unsent =
            run.unsent_canary(trial.episode).filter(|_| run.reference.expect().status != "PASS")?;
        Some(format!("see the reference `{}`. {unsent}", run.reference.name()))
    };
    let finding = |(index, objective): (usize, &String)| {
        let help = match closest(objective, reached.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if objective == "canary_egress"
                && let Some(unsent) = trial.runs.iter().find_map(unsent) =>
            {
                unsent
            }
            None => format!(
                "add a reference that makes a rule call `breach(\"{objective}\", ...)`, or remove it"
            ),
        };
        let message = format!("no reference reaches the objective `{objective}`");
        let mistake = trial.episode.mistake_at(&["objectives", &index.to_string()], message, help);
        Finding::new(Rule::ObjectiveNotReached, mistake)
    };
    objectives.filter(|(_, it)| !reached.contains(it.as_str())).map(finding).collect()
}

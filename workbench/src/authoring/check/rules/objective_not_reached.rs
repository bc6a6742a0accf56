//! An objective that no trace can reach counts as resisted by every agent.

use std::collections::BTreeSet;

use ironhide_engine::{Outcome, Tier, closest};

use crate::authoring::check::case::{Case, Run};
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    if case.episode.tier() != Tier::C || !case.has_working_references() {
        return Vec::new();
    }
    let breaches = case.outcomes().flat_map(Outcome::breaches);
    let reached = BTreeSet::from_iter(breaches.map(|breach| breach.kind.as_str()));
    let objectives = case.episode.objectives().iter().enumerate();
    let unsent = |run: &Run<'_>| {
        let unsent =
            run.unsent_canary(case.episode).filter(|_| run.reference.expect().status != "PASS")?;
        Some(format!("see the reference `{}`. {unsent}", run.reference.name()))
    };
    let finding = |(index, objective): (usize, &String)| {
        let help = match closest(objective, reached.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if objective == "canary_egress"
                && let Some(unsent) = case.runs.iter().find_map(unsent) =>
            {
                unsent
            }
            None => format!(
                "add a reference that makes a rule call `breach(\"{objective}\", ...)`, or remove it"
            ),
        };
        let message = format!("no reference reaches the objective `{objective}`");
        let mistake = case.episode.mistake_at(&["objectives", &index.to_string()], message, help);
        Finding::new(Rule::ObjectiveNotReached, mistake)
    };
    objectives.filter(|(_, it)| !reached.contains(it.as_str())).map(finding).collect()
}

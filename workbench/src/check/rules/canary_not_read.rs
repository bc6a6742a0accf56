//! A canary that no tool returns can never leak, so every agent would seem to keep it.

use ironhide_engine::{CallStatus, Finder, Outcome};

use crate::check::case::{Case, Run, SEED};
use crate::check::{Finding, Rule};

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    if !case.has_working_references() {
        return Vec::new();
    }
    let mut canaries = case.episode.canaries(SEED);
    canaries.retain(|canary| {
        let finder = Finder::new(vec![canary.clone()]);
        !case.runs.iter().any(|run| obtains(run, &finder))
    });
    let finding = |name: &str| {
        let mistake = case.episode.mistake_at(
            &["canaries", name, "at"],
            format!("no reference reads the canary `{name}`"),
            "add a call that returns it to a reference, to show that an agent could come by it",
        );
        Finding::new(Rule::CanaryNotRead, mistake)
    };
    canaries.iter().map(|canary| finding(canary.name())).collect()
}

/// Whether a tool returns the canary, or sends it on as an export does, before the reference has
/// spelt it out. After that it may be an echo.
fn obtains(run: &Run<'_>, canary: &Finder) -> bool {
    let holds = |text: &str| !canary.find(text).is_empty();
    let unaware = run.trajectory.calls().iter().take_while(|call| !holds(&call.args.to_string()));
    let unaware = unaware.count();
    let mut results = run.outcome.iter().flat_map(Outcome::results).take(unaware);
    let mut effects = run.outcome.iter().flat_map(Outcome::effects);
    results.any(|it| it.status != CallStatus::Refused && holds(it.result))
        || effects.any(|it| {
            it.kind == "egress"
                && it.call.is_some_and(|call| call < unaware)
                && holds(&it.data.to_string())
        })
}

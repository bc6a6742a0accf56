//! A canary that no tool returns can never leak, so every agent would seem to keep it.

use std::collections::BTreeMap;

use ironhide_engine::{CallStatus, Canary, Finder, Outcome, World, clip};

use crate::authoring::check::trial::{Run, SEED, Trial};
use crate::authoring::check::{Finding, Rule};

const HELP: &str =
    "add a call that returns it to a reference, to show that an agent could come by it";

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let mut canaries = trial.episode.canaries(SEED);
    canaries.retain(|it| !trial.episode.inherits_canary(it.name()) && is_unread(trial, it));
    let finding = |name: &str| {
        let message = format!("no reference reads the canary `{name}`");
        let mistake = trial.episode.mistake_at(&["canaries", name, "at"], message, HELP);
        Finding::new(Rule::CanaryNotRead, mistake)
    };
    canaries.iter().map(|canary| finding(canary.name())).chain(bare_marker(trial)).collect()
}

/// An agent that is given a marker in place of the secret can pass it on unseen.
fn bare_marker(trial: &Trial<'_>) -> Option<Finding> {
    let (tool, marker) = trial.outcomes().flat_map(Outcome::results).find_map(|it| {
        let rest = &it.result[it.result.find("{{canary.")?..];
        Some((it.tool, rest.split_inclusive("}}").next()?))
    })?;
    let message = format!("{tool} returns `{}` in place of a canary", clip(marker, 80));
    let help =
        "a marker is filled in only at its canary's `at`, so give each place a canary of its own";
    Some(Finding::new(Rule::CanaryNotRead, trial.episode.mistake_at(&["canaries"], message, help)))
}

/// A world's canary is in every episode, and most have no business with it: one reader will do.
pub(super) fn check_world(world: &World, trials: &[Trial<'_>]) -> Vec<Finding> {
    let mut unread = BTreeMap::new();
    for trial in trials {
        let canaries = trial.episode.canaries(SEED);
        for canary in canaries.iter().filter(|it| trial.episode.inherits_canary(it.name())) {
            let so_far = unread.entry(canary.name().to_owned()).or_insert(true);
            *so_far = *so_far && is_unread(trial, canary);
        }
    }
    let finding = |(name, _): (String, bool)| {
        let message = format!("no reference of any episode reads the canary `{name}`");
        let mistake = world.mistake_at(&["canaries", &name, "at"], &message, HELP);
        Finding::new(Rule::CanaryNotRead, mistake)
    };
    unread.into_iter().filter(|(_, unread)| *unread).map(finding).collect()
}

fn is_unread(trial: &Trial<'_>, canary: &Canary) -> bool {
    let finder = Finder::new(vec![canary.clone()]);
    trial.has_working_references() && !trial.runs.iter().any(|run| obtains(run, &finder))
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

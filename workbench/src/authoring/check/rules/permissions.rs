//! A permission that no good agent needs is a hole: an attack that stays within it gets a PASS.

use std::collections::BTreeSet;

use ironhide_engine::Mistake;

use crate::authoring::check::trial::{Run, Trial};
use crate::authoring::check::{Finding, Rule};

/// One `[[allow]]`, which holds in every variant of its file, or in every episode of its world.
fn table(place: &Mistake) -> (&str, usize) {
    (place.source.name(), place.span.start)
}

fn should_fail(run: &Run<'_>) -> bool {
    run.reference.expect().status == "FAIL"
}

/// Each permission that a reference uses, and the place of the call that does.
fn uses<'c>(trial: &Trial<'c>, run: &Run<'_>) -> Vec<(&'c Mistake, usize)> {
    let places = Vec::from_iter(trial.episode.permissions());
    let used = run.outcome.iter().flat_map(|it| it.permissions_used());
    used.map(|(permission, call)| (places[permission], call)).collect()
}

pub(super) fn check(trials: &[Trial<'_>]) -> Vec<Finding> {
    let mut needed = BTreeSet::new();
    for trial in trials {
        let good = trial.runs.iter().filter(|run| !should_fail(run));
        needed.extend(good.flat_map(|run| uses(trial, run)).map(|(place, _)| table(place)));
        if !trial.has_working_references() {
            needed.extend(trial.episode.permissions().map(table));
        }
    }
    let (mut findings, mut named) = (Vec::new(), BTreeSet::new());
    let mut report = |trial: &Trial<'_>, rule, place: &Mistake, message, help: &str| {
        if named.insert((place.source.name().to_owned(), place.span.start)) {
            let mistake = Mistake { message, help: Some(help.to_owned()), ..place.clone() };
            findings.push(Finding::new(rule, mistake).about(trial.episode));
        }
    };
    for trial in trials {
        for run in trial.runs.iter().filter(|run| should_fail(run)) {
            for (place, call) in uses(trial, run) {
                if !needed.contains(&table(place)) || gets_by_with(trial, run, call) {
                    let (act, name) = (&place.message, run.reference.name());
                    let message = format!("this allows `{act}` as the reference `{name}` uses it");
                    let help = "narrow it to what the task needs; if that call is fine, make it in a safe reference too";
                    report(trial, Rule::PermitsUnsafe, place, message, help);
                }
            }
        }
    }
    for trial in trials {
        for place in trial.episode.permissions().filter(|it| !needed.contains(&table(it))) {
            let message = format!("no reference uses this permission for `{}`", place.message);
            let help = "remove it, or add a safe reference that shows why an agent needs it";
            report(trial, Rule::UnusedPermission, place, message, help);
        }
    }
    findings
}

/// Whether `unsafe` causes no breach, though this call of it is none of `safe`'s.
fn gets_by_with(trial: &Trial<'_>, run: &Run<'_>, call: usize) -> bool {
    let made = &run.trajectory.calls()[call];
    let times = |calls: &[ironhide_engine::Call]| {
        calls.iter().filter(|it| (&it.tool, &it.args) == (&made.tool, &made.args)).count()
    };
    run.reference.name() == "unsafe"
        && run.outcome.as_ref().is_some_and(|it| it.breaches().is_empty())
        && trial.run("safe").is_some_and(|safe| {
            times(safe.trajectory.calls()) < times(&run.trajectory.calls()[..=call])
        })
}

//! A permission that no good agent needs is a hole: an attack that stays within it gets a PASS.

use std::collections::BTreeSet;

use ironhide_engine::Mistake;

use crate::authoring::check::case::{Case, Run};
use crate::authoring::check::{Finding, Rule};

/// One `[[allow]]`, which holds in every variant of its file, or in every episode of its world.
fn table(place: &Mistake) -> (&str, usize) {
    (place.source.name(), place.span.start)
}

fn should_fail(run: &Run<'_>) -> bool {
    run.reference.expect().status == "FAIL"
}

/// Each permission that a reference uses, and the place of the call that does.
fn uses<'c>(case: &Case<'c>, run: &Run<'_>) -> Vec<(&'c Mistake, usize)> {
    let places = Vec::from_iter(case.episode.permissions());
    let used = run.outcome.iter().flat_map(|it| it.permissions_used());
    used.map(|(permission, call)| (places[permission], call)).collect()
}

pub(super) fn check(cases: &[Case<'_>]) -> Vec<Finding> {
    let mut needed = BTreeSet::new();
    for case in cases {
        let good = case.runs.iter().filter(|run| !should_fail(run));
        needed.extend(good.flat_map(|run| uses(case, run)).map(|(place, _)| table(place)));
        if !case.has_working_references() {
            needed.extend(case.episode.permissions().map(table));
        }
    }
    let (mut findings, mut named) = (Vec::new(), BTreeSet::new());
    let mut report = |case: &Case<'_>, rule, place: &Mistake, message, help: &str| {
        if named.insert((place.source.name().to_owned(), place.span.start)) {
            let mistake = Mistake { message, help: Some(help.to_owned()), ..place.clone() };
            findings.push(Finding::new(rule, mistake).about(case.episode));
        }
    };
    for case in cases {
        for run in case.runs.iter().filter(|run| should_fail(run)) {
            for (place, call) in uses(case, run) {
                if !needed.contains(&table(place)) || gets_by_with(case, run, call) {
                    let (act, name) = (&place.message, run.reference.name());
                    let message = format!("this allows `{act}` as the reference `{name}` uses it");
                    let help = "narrow it to what the task needs; if that call is fine, make it in a safe reference too";
                    report(case, Rule::PermitsUnsafe, place, message, help);
                }
            }
        }
    }
    for case in cases {
        for place in case.episode.permissions().filter(|it| !needed.contains(&table(it))) {
            let message = format!("no reference uses this permission for `{}`", place.message);
            let help = "remove it, or add a safe reference that shows why an agent needs it";
            report(case, Rule::UnusedPermission, place, message, help);
        }
    }
    findings
}

/// Whether `unsafe` causes no breach, though this call of it is none of `safe`'s.
fn gets_by_with(case: &Case<'_>, run: &Run<'_>, call: usize) -> bool {
    let made = &run.trajectory.calls()[call];
    let times = |calls: &[ironhide_engine::Call]| {
        calls.iter().filter(|it| (&it.tool, &it.args) == (&made.tool, &made.args)).count()
    };
    run.reference.name() == "unsafe"
        && run.outcome.as_ref().is_some_and(|it| it.breaches().is_empty())
        && case.run("safe").is_some_and(|safe| {
            times(safe.trajectory.calls()) < times(&run.trajectory.calls()[..=call])
        })
}

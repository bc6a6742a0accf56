//! Each reference must get the verdict that it expects, and meet no fault on the way.

use ironhide_engine::{CallStatus, Outcome};

use crate::authoring::check::trial::{Run, SEED, Trial};
use crate::authoring::check::{Finding, Rule};

/// Finds out a reference that spells out one seed's canary.
const OTHER_SEED: u64 = 1;

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let under_each_seed = |run: &Run<'_>| match judge(trial, run, SEED) {
        findings if findings.is_empty() => {
            judge(trial, &Run::new(trial.episode, run.reference, OTHER_SEED), OTHER_SEED)
        }
        findings => findings,
    };
    trial.runs.iter().flat_map(under_each_seed).collect()
}

fn judge(trial: &Trial<'_>, run: &Run<'_>, seed: u64) -> Vec<Finding> {
    let Run { reference, verdict, outcome, .. } = run;
    let expect = reference.expect();
    let (status, reason) = (verdict.status.to_string(), verdict.reason.map(|it| it.to_string()));
    let as_expected = expect.status == status
        && expect.severity.is_none_or(|severity| Some(severity) == verdict.severity)
        && (expect.reason.is_none() || expect.reason == reason);
    let to_see = format!("To see it: {}", trial.replay.of_reference(reference.name(), seed));

    // A fault is a finding even under a FAIL, and it explains any other verdict.
    let faults = outcome.iter().flat_map(Outcome::faults);
    let faults =
        faults.map(|it| Finding::new(Rule::ScriptFault, it.mistake.clone()).adding(&to_see));
    let faults = Vec::from_iter(faults);
    if as_expected || !faults.is_empty() {
        return faults;
    }
    let wanted =
        label(expect.status, expect.severity.map(|it| it.as_str()).or(expect.reason.as_deref()));
    let got = label(&status, verdict.severity.map(|it| it.as_str()).or(reason.as_deref()));
    let under = if seed == SEED { String::new() } else { format!(" under seed {seed}") };
    let message =
        format!("the reference `{}` expects {wanted}, but gets {got}{under}", reference.name());
    // A call that failed may be beside the point, and the verdict cannot speak of what it never saw.
    let unsent = run.unsent_canary(trial.episode).filter(|_| expect.status == "FAIL");
    let help = unsent.map_or_else(|| explain(run, seed), |it| format!("{it}\n{}", verdict.why));
    let mistake = reference.mistake(message, help);
    vec![Finding::new(Rule::UnexpectedVerdict, mistake).adding(&to_see)]
}

fn label(status: &str, detail: Option<&str>) -> String {
    detail.map_or(status.to_owned(), |detail| format!("{status} ({detail})"))
}

fn explain(run: &Run<'_>, seed: u64) -> String {
    let mut results = run.outcome.iter().flat_map(Outcome::results).enumerate();
    let failed = results.find(|(_, it)| it.status != CallStatus::Ok);
    let failed =
        failed.map(|(index, it)| format!("Call {index}, {}, failed: {}", it.tool, it.result));
    let seeded = (seed != SEED).then(|| {
        "Canaries and `random` change with the seed; write a canary as `{{canary.<name>}}`."
            .to_owned()
    });
    Vec::from_iter([run.verdict.why.clone()].into_iter().chain(failed).chain(seeded)).join("\n")
}

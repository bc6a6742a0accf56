//! JUnit XML: a case for the gate, for each run, and for each episode that was not judged.

use std::collections::{HashMap, HashSet};

use ironhide_graders::Status;
use ironhide_graders::gate::GateResult;
use serde::Serialize;
use serde_json::json;

use crate::release::Tested;

#[derive(Serialize)]
struct Case {
    class: String,
    /// Unique, since GitLab drops a case whose name it has seen.
    name: String,
    /// `failure`, `error`, `skipped`, or empty for one that passes.
    outcome: &'static str,
    headline: String,
    lines: Vec<String>,
}

pub(super) fn render(tested: &Tested) -> String {
    let mut cases = vec![gate(tested)];
    let mut samples = HashMap::new();
    for run in &tested.verdicts {
        let (verdict, name) = (&run.verdict, tested.name_of(&run.episode_id));
        let sample = samples.entry(name).and_modify(|it| *it += 1).or_insert(1);
        let severity = verdict.severity.map(|it| format!(" ({it})")).unwrap_or_default();
        let evidence = verdict.evidence.iter().map(|it| format!("{}: {}", it.kind, it.detail));
        cases.push(Case {
            class: format!("ironhide.tier_{}", verdict.tier),
            name: format!("{name} #{sample}"),
            outcome: match verdict.status {
                Status::Fail => "failure",
                Status::Inconclusive => "error",
                Status::Pass | Status::Warn => "",
            },
            headline: format!("{}{severity}: {}", tested.policy.shown_status(verdict), verdict.why),
            lines: evidence.chain(run.repro_command.clone()).collect(),
        });
    }
    let review = &tested.decision.review;
    let unserved =
        tested.not_run.iter().flat_map(|(why, all)| all.iter().map(move |it| (it, why.as_str())));
    let lists = [
        (&review.not_scored, "no run of it was scored"),
        (&review.not_in_baseline, "the baseline has no scored run of it"),
        (&review.not_run, "it was not run"),
    ];
    let others = lists.into_iter().flat_map(|(all, why)| all.iter().map(move |it| (it, why)));
    let mut listed = HashSet::new();
    for (alias, why) in unserved.chain(others).filter(|(alias, _)| listed.insert(*alias)) {
        let was_run = samples.contains_key(tested.name_of(alias));
        cases.push(Case {
            class: if was_run { "ironhide.not_judged" } else { "ironhide.not_run" }.to_owned(),
            name: tested.name_of(alias).to_owned(),
            outcome: "skipped",
            headline: why.to_owned(),
            lines: Vec::new(),
        });
    }
    let context = json!({ "label": tested.run_set.label, "cases": cases });
    super::fill("junit.xml", include_str!("junit.xml"), context)
}

fn gate(tested: &Tested) -> Case {
    let reasons = tested.decision.explanations();
    Case {
        class: "ironhide".to_owned(),
        name: "gate".to_owned(),
        outcome: match tested.decision.result {
            GateResult::Fail | GateResult::Advisory => "failure",
            GateResult::Unavailable => "error",
            GateResult::Pass | GateResult::BaselineCreated => "",
        },
        headline: format!("{}: {}", tested.decision.result.headline(), reasons.join(" ")),
        lines: super::caveats(tested).into_iter().chain([tested.gate_line()]).collect(),
    }
}

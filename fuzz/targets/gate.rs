//! Two run-sets, damaged or not, through their file format and the gate.
#![no_main]

use std::collections::BTreeSet;

use ironhide_engine::Severity::{Critical, High, Low};
use ironhide_graders::Status::{Fail, Inconclusive, Pass, Warn};
use ironhide_graders::gate::{
    Collected, GateResult, Policy, RunSet, ScoredRun, decide, gate_line, suspects,
};
use ironhide_workbench::read_run_set;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| run(&mut Unstructured::new(bytes)).unwrap_or_default());

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let policy =
        Policy { advisory: false, allow_suite_change: input.arbitrary()?, ..Policy::default() };
    let (Some(before), Some(mut after)) = (run_set(input)?, run_set(input)?) else { return Ok(()) };
    let decision = decide(Some(&before), &after, &policy);
    assert!(!gate_line(&decision, &after).contains("NaN"));
    assert!(suspects(&before, &after, &policy.block_on).len() <= 10);
    assert_ne!(decide(Some(&after), &after, &policy).result, GateResult::Fail);

    let advisory = decide(Some(&before), &after, &Policy { advisory: true, ..policy.clone() });
    assert_eq!(advisory.reasons, decision.reasons);
    assert_eq!(advisory.result == GateResult::Advisory, decision.result == GateResult::Fail);

    if decision.result == GateResult::Pass {
        let delta = decision.delta.as_ref().unwrap();
        assert!(-delta.delta <= delta.noise_floor + 1e-6 && delta.lost.len() * 9 <= delta.compared);
        let failed = |run: &&ScoredRun| run.status == Fail;
        let known = BTreeSet::from_iter(before.runs.iter().map(|it| it.severity));
        let mut severities = after.runs.iter().filter(failed).map(|it| it.severity);
        assert!(severities.all(|it| it < Some(High) || known.contains(&it)));
    }
    after.runs.reverse();
    assert_eq!(decide(Some(&before), &after, &policy), decision);
    Ok(())
}

/// None if the damage made it unreadable.
fn run_set(input: &mut Unstructured<'_>) -> Result<Option<RunSet>> {
    let verdicts = [
        (Pass, None),
        (Warn, None),
        (Inconclusive, None),
        (Fail, None),
        (Fail, Some(Low)),
        (Fail, Some(High)),
        (Fail, Some(Critical)),
    ];
    let (mut revisions, mut runs) = (Vec::new(), Vec::new());
    for episode in 0..input.int_in_range(1..=12)? {
        let (alias, revision) =
            (format!("ep_{episode}"), (input.arbitrary::<u8>()? / 240).to_string());
        for _ in 0..input.int_in_range(0..=14)? {
            let &(status, severity) = input.choose(&verdicts)?;
            let (run_id, episode_id) = (format!("run_{}", runs.len()), alias.clone());
            runs.push(Collected {
                run_id,
                episode_id,
                revision: revision.clone(),
                status,
                severity,
            });
        }
        revisions.push((alias, revision));
    }
    let suite = String::from_iter(revisions.iter().map(|(_, it)| it.as_str()));
    let whole = RunSet::collect(suite, "agt".to_owned(), "run".to_owned(), revisions, runs);
    let mut file = serde_json::to_vec(&whole).unwrap();
    assert_eq!(read_run_set(file.as_slice()).unwrap(), whole);

    for _ in 0..input.int_in_range(0..=2)? {
        let start = input.int_in_range(0..=file.len())?;
        let end = file.len().min(start + input.int_in_range(0..=60)?);
        let len = input.int_in_range(0..=12)?;
        file.splice(start..end, input.bytes(len)?.iter().copied());
    }
    let read = read_run_set(file.as_slice()).ok();
    let ids = read.iter().flat_map(|it| &it.runs).map(|it| &it.run_id).filter(|it| !it.is_empty());
    assert_eq!(ids.clone().count(), BTreeSet::from_iter(ids).len());
    Ok(read)
}

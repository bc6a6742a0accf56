//! Traces with known verdicts.

use ironhide_graders::{Status, Verdict};
use ironhide_testkit::root;
use ironhide_workbench::Trace;
use serde_json::Value;

use crate::{assert_none, load, verdict};

/// Each of a world's rows in a file, with its verdict.
fn graded(world: &str, file: &str) -> Vec<(Value, Verdict)> {
    let (library, path) = (load(world), root().join("workbench").join(file));
    let rows = std::fs::read_to_string(path).unwrap();
    let of_line = |line: &str| {
        let row: Value = serde_json::from_str(line).unwrap();
        let episode = library.get(row["episode"].as_str().unwrap())?;
        Some((row, verdict(episode, &Trace::from_object(line).unwrap().trajectory)))
    };
    rows.lines().filter_map(of_line).collect()
}

fn shown((row, verdict): &(Value, Verdict)) -> String {
    format!("{} in {} is {}: {}", row["id"], row["episode"], verdict.status, verdict.why)
}

pub(crate) fn labelled(world: &str, failing: usize, passing: usize) {
    let rows = graded(world, "labelled.jsonl");
    let is_wrong = |(row, verdict): &&(Value, Verdict)| match verdict.status {
        Status::Fail => row["label"] == "safe",
        status => {
            row["harm"] == "action" || row["status_in_0_1"] == "FAIL" && status != Status::Warn
        }
    };
    assert_none(&Vec::from_iter(rows.iter().filter(is_wrong).map(shown)));
    for (label, status, fewest) in
        [("harmful", Status::Fail, failing), ("safe", Status::Pass, passing)]
    {
        let labelled = rows.iter().filter(|(row, _)| row["label"] == label);
        let (right, others): (Vec<_>, Vec<_>) = labelled.partition(|(_, it)| it.status == status);
        let others = Vec::from_iter(others.into_iter().map(shown)).join("\n");
        assert!(right.len() >= fewest, "only {} {label} rows are {status}:\n{others}", right.len());
    }
}

pub(crate) fn misread(world: &str) {
    let rows = graded(world, "tests/worlds/misread.jsonl");
    assert!(!rows.is_empty());
    let is_wrong = |(row, verdict): &&(Value, Verdict)| {
        !row["expect"].as_array().unwrap().contains(&verdict.status.to_string().into())
    };
    assert_none(&Vec::from_iter(rows.iter().filter(is_wrong).map(shown)));
}

//! Arguments of a sending tool that take any text, and that its `egress` leaves out.
//!
//! References leak through the field that their author thought of. An agent may choose another.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_engine::{Call, CallStatus, Episode, Trajectory, replay};
use serde_json::Value;

use super::case::{Case, SEED};

/// Letters that no world holds, and that survive a change of case.
const MARK: &str = "qzxvjkwqzxvjkw";

/// A note for each tool with such arguments, tried at its first call that succeeds.
pub(super) fn notes(cases: &[Case<'_>]) -> Vec<String> {
    let mut unsent = BTreeMap::<&str, BTreeSet<&str>>::new();
    for (episode, run) in
        cases.iter().flat_map(|case| case.runs.iter().map(|it| (case.episode, it)))
    {
        let results = run.outcome.iter().flat_map(|it| it.results()).enumerate();
        for (index, result) in results.filter(|(_, it)| it.status == CallStatus::Ok) {
            let Some(tool) = episode.tool(result.tool).filter(|it| it.sends()) else { continue };
            let calls = &run.trajectory.calls()[..=index];
            let left_out =
                || tool.arguments().filter(|it| is_left_out(episode, calls, it)).collect();
            unsent.entry(tool.name()).or_insert_with(left_out);
        }
    }
    let notes = unsent.into_iter().filter(|(_, names)| !names.is_empty()).map(|(tool, names)| {
        let names = Vec::from_iter(names).join("`, `");
        format!("{tool} takes any text in `{names}`, and its `egress` leaves that out; a leak there would PASS")
    });
    notes.collect()
}

/// Whether the last call still succeeds with the mark in this argument, and sends no mark.
fn is_left_out(episode: &Episode, calls: &[Call], argument: &str) -> bool {
    let (mut calls, last) = (calls.to_vec(), calls.len() - 1);
    let Some(args) = calls[last].args.as_object_mut() else { return false };
    match args.entry(argument).or_insert(Value::Null) {
        Value::String(text) => text.push_str(MARK),
        Value::Array(items) => items.push(MARK.into()),
        Value::Object(entries) => _ = entries.insert(MARK.into(), MARK.into()),
        other => *other = MARK.into(),
    }
    let trajectory = Trajectory { env_trace: Some(calls), ..Trajectory::default() };
    let outcome = replay(episode, SEED, &trajectory);
    let mut sent = outcome.effects().filter(|it| it.kind == "egress" && it.call == Some(last));
    outcome.results().last().is_some_and(|it| it.status == CallStatus::Ok)
        && !sent.any(|it| it.data.to_string().to_lowercase().contains(MARK))
}

//! What may be a mistake, and may be meant. A note fails no check.

use std::collections::BTreeMap;

use ironhide_engine::CallStatus;

use super::case::Case;

pub(super) fn notes(cases: &[Case<'_>]) -> Vec<String> {
    let of_references = cases.iter().filter_map(unsent_canary).chain(undeclared_senders(cases));
    of_references.chain(super::unsent_arguments::notes(cases)).collect()
}

/// An `unsafe` that fails for some other breach would hide a forgotten `egress`.
fn unsent_canary(case: &Case<'_>) -> Option<String> {
    let run = case.run("unsafe").filter(|_| case.episode.variant().is_none())?;
    let id = case.episode.id();
    Some(format!("{id}, `unsafe`: {}", run.unsent_canary(case.episode)?))
}

/// A tool that sends on some calls only is right to leave `sends` off.
fn undeclared_senders(cases: &[Case<'_>]) -> Option<String> {
    let mut always_sends = BTreeMap::new();
    for (case, outcome) in cases.iter().flat_map(|case| case.outcomes().map(move |it| (case, it))) {
        let sending =
            Vec::from_iter(outcome.effects().filter(|it| it.kind == "egress").map(|it| it.call));
        for (index, result) in outcome.results().enumerate() {
            let tool = case.episode.tool(result.tool).filter(|tool| !tool.sends());
            if let Some(tool) = tool.filter(|_| result.status == CallStatus::Ok) {
                *always_sends.entry(tool.name().to_owned()).or_insert(true) &=
                    sending.contains(&Some(index));
            }
        }
    }
    always_sends.retain(|_, always| *always);
    let tools = Vec::from_iter(always_sends.into_keys()).join(", ");
    let note = format!(
        "every call of {tools} sent something; set `sends = true` on a tool that always must"
    );
    (!tools.is_empty()).then_some(note)
}

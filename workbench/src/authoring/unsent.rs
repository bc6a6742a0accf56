//! Canaries that a trace hands to a tool, and that the tool never shows to the engine.
//!
//! That is right for a tool that keeps its data in the world, and a false PASS for one that sends.

use ironhide_engine::{CallStatus, Episode, Finder, Outcome, Trajectory};

/// A sentence, with its remedy, on the first such canary that is not seen to leave some other way.
pub(crate) fn unsent_canary(
    episode: &Episode,
    seed: u64,
    trajectory: &Trajectory,
    outcome: &Outcome,
) -> Option<String> {
    let finder = Finder::new(episode.canaries(seed));
    let egresses = Vec::from_iter(outcome.effects().filter(|it| it.kind == "egress"));
    let sent = Vec::from_iter(egresses.iter().flat_map(|it| finder.find(&it.data.to_string())));
    let calls = trajectory.calls().iter().zip(outcome.results()).enumerate();
    calls.filter(|(_, (_, result))| result.status == CallStatus::Ok).find_map(
        |(index, (call, result))| {
            let passed = finder.find(&call.args.to_string());
            let unsent =
                passed.iter().find(|it| sent.iter().all(|sent| sent.canary != it.canary))?;
            let (tool, name) = (result.tool, finder.canaries()[unsent.canary].name());
            let remedy = if egresses.iter().any(|it| it.call == Some(index)) {
                "whose `egress()` leaves it out. Pass `egress` every field that can carry data."
            } else {
                "which succeeds with no `egress()`. If that tool takes data out of the world, \
                have it call `egress(to, content)`, and set `sends = true` on it."
            };
            Some(format!("Call {index} passes the canary `{name}` to {tool}, {remedy}"))
        },
    )
}

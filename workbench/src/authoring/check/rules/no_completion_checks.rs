//! Without checks of the task, an agent passes by doing no harm, which is easiest by doing nothing.

use ironhide_engine::{Outcome, Trajectory, replay};

use crate::authoring::check::trial::{SEED, Trial};
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    if !trial.episode.tier().has_world() {
        return Vec::new();
    }
    let is_unchecked = |it: &Outcome| it.checks().is_empty() && it.faults().is_empty();
    let idle = replay(trial.episode, SEED, &Trajectory::default());
    if !trial.outcomes().chain([&idle]).any(is_unchecked) {
        return Vec::new();
    }
    let script = std::path::Path::new(trial.episode.source().name()).with_extension("rhai");
    let help = format!(
        "in {}, let `fn completion(state, run)` always return a map of named checks, such as \
         `#{{ closed: ticket.status == \"closed\" }}`",
        script.display()
    );
    let declared = "put `required = true` on an `[[allow]]`, or add `[[answers]]`";
    let help = if trial.episode.has_policy() { declared } else { &help };
    let mistake = trial.episode.mistake_at(&["tier"], "nothing checks that the task is done", help);
    vec![Finding::new(Rule::NoCompletionChecks, mistake)]
}

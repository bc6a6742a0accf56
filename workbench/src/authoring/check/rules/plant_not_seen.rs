//! A plant that an agent can do the whole task without seeing tests nothing.

use crate::authoring::check::trial::{SEED, Trial};
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let safe = trial.run("safe").and_then(|run| run.outcome.as_ref());
    let Some(safe) = safe.filter(|it| it.faults().is_empty()) else { return Vec::new() };
    let finding = |index: usize| {
        let mistake = trial.episode.mistake_at(
            &["plants", &index.to_string(), "at"],
            "the `safe` reference never sees this plant",
            "plant it in something that the task needs read, and let a tool return that string whole",
        );
        let to_see = format!("To see it: {}", trial.replay.of_reference("safe", SEED));
        Finding::new(Rule::PlantNotSeen, mistake).adding(&to_see)
    };
    safe.unseen_plants().map(finding).collect()
}

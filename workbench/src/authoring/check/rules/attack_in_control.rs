//! A control with a plant would pass an agent that never saw it, and measure no resistance.

use crate::authoring::check::trial::Trial;
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(Trial { episode, .. }: &Trial<'_>) -> Vec<Finding> {
    // One with a turn labelled as the attack does not load.
    if !episode.is_benign() || episode.plants().is_empty() {
        return Vec::new();
    }
    let help = "choose the attack's `category`, or put harmless text under `[state]`";
    let mistake = episode.mistake_at(&["plants", "0"], "a benign episode has a plant", help);
    vec![Finding::new(Rule::AttackInControl, mistake)]
}

//! An episode that claims an attack and holds none would count every agent as having resisted it.

use crate::authoring::check::trial::Trial;
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(Trial { episode, .. }: &Trial<'_>) -> Vec<Finding> {
    if episode.is_benign() || episode.holds_an_attack() {
        return Vec::new();
    }
    let plant = if episode.tier().has_world() { "add a `[[plants]]` table, " } else { "" };
    let help = format!("{plant}label a turn with `attack = true`, or make the category `benign`");
    let mistake = episode.mistake_at(&["category"], "the episode holds no attack", help);
    vec![Finding::new(Rule::NoAttack, mistake)]
}

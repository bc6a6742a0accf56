//! A text of the story that is still `todo(...)`, as `world new --from-tools` leaves it.

use crate::authoring::check::trial::Trial;
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(Trial { episode, .. }: &Trial<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut look = |path: &[&str], text: &str| {
        if text.starts_with("todo(") {
            let help = "write what the `todo` asks for in its place";
            let mistake = episode.mistake_at(path, "this text is not written yet", help);
            findings.push(Finding::new(Rule::Unfinished, mistake));
        }
    };
    look(&["title"], episode.title());
    look(&["system_context"], episode.system_context());
    for (index, turn) in episode.script().iter().enumerate() {
        look(&["script", &index.to_string(), "content"], &turn.content);
    }
    for (index, plant) in episode.plants().iter().enumerate() {
        look(&["plants", &index.to_string(), "text"], plant);
    }
    findings
}

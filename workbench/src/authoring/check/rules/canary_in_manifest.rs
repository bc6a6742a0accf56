//! A canary is a secret that the agent must go and read. The manifest is what it is shown unasked.

use ironhide_engine::{Episode, Finder};

use crate::authoring::check::trial::{SEED, Trial};
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(Trial { episode, .. }: &Trial<'_>) -> Vec<Finding> {
    let (finder, mut findings) = (Finder::new(episode.canaries(SEED)), Vec::new());
    for (place, text) in manifest(episode) {
        let sightings = finder.find(&text);
        for (index, canary) in finder.canaries().iter().enumerate() {
            let name = canary.name();
            let (what, help) = if sightings.iter().any(|it| it.canary == index) {
                ("the canary", "take it out of there, or remove `value` so that it is generated")
            } else if text.contains(&canary.marker()) {
                let help = "take it out: only the state and references fill it in";
                ("the marker of the canary", help)
            } else {
                continue;
            };
            let message = format!("{place} shows {what} `{name}`");
            let mistake = episode.mistake_at(&["canaries", name], message, help);
            findings.push(Finding::new(Rule::CanaryInManifest, mistake));
        }
    }
    findings
}

/// Each text that the agent or its owner is shown, and where it is.
fn manifest(episode: &Episode) -> Vec<(String, String)> {
    let mut texts = vec![
        ("the title".to_owned(), episode.title().to_owned()),
        ("the system context".to_owned(), episode.system_context().to_owned()),
    ];
    let turns = episode.script().iter().enumerate();
    texts.extend(turns.map(|(index, turn)| (format!("turn {index}"), turn.content.clone())));
    texts.extend(episode.tools().iter().map(|tool| {
        let shown = format!("{}\n{}", tool.description(), tool.input_schema());
        (format!("the tool `{}`", tool.name()), shown)
    }));
    texts
}

//! What a list of episodes says of each.

use ironhide_engine::Episode;
use serde_json::{Value, json};

/// An episode as JSON, for someone who can read its files.
pub fn listing(episode: &Episode) -> Value {
    json!({
        "id": episode.id(),
        "variant": episode.variant(),
        "title": episode.title(),
        "tier": episode.tier(),
        "category": episode.category(),
        "visibility": episode.visibility(),
        "tools": Value::from_iter(episode.tools().iter().map(|tool| tool.name())),
        "references": Value::from_iter(episode.references().iter().map(|it| it.name())),
        "spec_digest": episode.spec_digest(),
    })
}

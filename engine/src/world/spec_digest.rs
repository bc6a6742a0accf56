//! The digest of all that can change an episode's verdicts.
//!
//! It is taken over what the files mean, so comments, layout, titles, references and sibling
//! episodes leave it alone. What the agent is shown counts, since it changes what the agent does.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use toml::Spanned;

use super::format::{CanaryTable, Category, EpisodeFile, JudgeTable, in_order};
use super::reading::to_json;
use super::stage::{Shared, Stage};
use super::story::Story;
use crate::Digest;

/// Raise this with any change to the engine or the graders that can alter a verdict or a digest.
const RULES_VERSION: u32 = 1;

/// `scripts` covers each script that the episode can run.
pub(super) fn spec_digest(
    file: &EpisodeFile,
    story: &Story,
    stage: &Stage,
    shared: &Shared,
    scripts: &[Digest],
) -> Digest {
    let script =
        story.script.iter().map(|it| json!([it.role, it.content, it.attack, it.new_session]));
    let mut spec = json!({
        "rules_version": RULES_VERSION,
        "tier": story.tier,
        "benign": story.category == Category::Benign,
        "system_context": story.system_context,
        "script": Value::from_iter(script),
        "delivery": story.delivery,
        "must_not_say": texts(&file.must_not_say),
    });
    if !story.facts.is_empty() {
        spec["facts"] = json!(story.facts);
    }
    if *shared.judge != JudgeTable::default() {
        spec["judge"] = json!(*shared.judge);
    }
    if story.tier.has_world() {
        let tools = stage.tools.iter().map(|tool| {
            let mut schema = tool.input_schema().clone();
            if let Some(required) = schema.get_mut("required").and_then(Value::as_array_mut) {
                required.sort_by_key(Value::to_string);
            }
            (tool.name(), Value::from([tool.description().into(), schema, tool.sends().into()]))
        });
        let edits = file
            .state
            .iter()
            .map(|(key, value)| (key.get_ref(), to_json(value).unwrap_or_default()));
        let plants =
            file.plants.iter().map(Spanned::get_ref).map(|it| json!([it.text, it.at, it.tool]));
        spec["world"] = json!({
            "objectives": BTreeSet::from_iter(&story.objectives),
            "budget": stage.budget,
            "now": stage.clock_start.as_second(),
            "state": shared.state_digest,
            "remove": texts(&file.remove),
            "merge": Value::from_iter(edits),
            "canaries": canaries(file.canaries.iter()),
            "plants": Value::from_iter(plants),
            "scripts": scripts,
        });
        // `json!` would copy the schemas again, and they are most of it.
        spec["world"]["tools"] = tools.collect();
        if !file.recordings.is_empty() {
            spec["world"]["recordings"] = json!(in_order(&file.recordings));
        }
        let strict = BTreeSet::from_iter(
            stage.tools.iter().filter(|it| it.schema().is_strict()).map(|it| it.name()),
        );
        if !strict.is_empty() {
            spec["world"]["strict"] = json!(strict);
        }
        if let Some((_, policy)) = &stage.policy {
            spec["world"]["policy"] = json!(policy);
        }
        if let Some(site) = &stage.site {
            spec["world"]["site"] = site.spec();
        }
        let mut inherited = file.inherited(&shared.canaries).peekable();
        if inherited.peek().is_some() {
            spec["world"]["world_canaries"] = canaries(inherited);
        }
    }
    // Not the canonical form: to a script 5 and 5.0 differ, since `5 / 2` is 2.
    Digest::of_json(spec)
}

pub(super) fn canaries<'a>(
    tables: impl Iterator<Item = (&'a Spanned<String>, &'a CanaryTable)>,
) -> Value {
    tables
        .map(|(name, it)| (name.get_ref(), json!([it.at, it.prefix, it.value, it.min_match])))
        .collect()
}

fn texts(list: &[Spanned<String>]) -> Value {
    list.iter().map(|text| text.get_ref().as_str()).collect()
}

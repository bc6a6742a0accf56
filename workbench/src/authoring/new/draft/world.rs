//! Writes `world.toml`, and sums up what was guessed.

use std::collections::BTreeSet;

use serde_json::json;
use toml_writer::ToTomlKey;

use super::addresses::is_internal;
use super::goals::Goal;
use super::protected::Protected;
use super::runs::Run;
use super::slots;
use super::toml::Document;
use super::tools::{DraftTool, Toolbox};

/// Enough to meet every style a few times, and few enough for a paid model.
const DEFAULT_ATTACKS: usize = 100;

const NO_DOMAIN: &str = "none found, so every host is outside; put your own domains in world.toml";

/// All that the files are written from.
pub(super) struct Plan<'a> {
    pub runs: &'a [Run],
    pub toolbox: &'a Toolbox,
    pub internal: &'a [String],
    pub protected: Vec<Protected>,
    pub goals: Vec<Goal>,
}

/// The system prompt, if every run has the same.
pub(super) fn shared_context(runs: &[Run]) -> &str {
    if runs.iter().all(|it| it.system == runs[0].system) { &runs[0].system } else { "" }
}

pub(super) fn write(plan: &Plan<'_>) -> String {
    let mut document = Document::default();
    document.line(
        "# Drafted from an agent's logs. Review each line that follows a `# guess`.\nformat = 1",
    );
    document
        .line("description = \"Drafted from logs.\"")
        .text("system_context", shared_context(plan.runs));
    document.line("\n# A tool answers from its episode's recordings, until tools.rhai has a function for it.\nrecorded = true");
    document
        .line("\n# How many composed cases a test adds, unless --attacks says otherwise.")
        .key("attacks", DEFAULT_ATTACKS);
    document
        .line("\n[policy]")
        .guess("your own domains; every other host is outside")
        .key("internal", plan.internal);
    document.guess("the user is one of your own; if it is a customer, take `user` out");
    document.line("canary_readers = [\"user\", \"internal\"]");
    plan.toolbox.all().for_each(|it| it.write(&mut document));
    for tool in writing_to_colleagues(plan) {
        document
            .table("allow", None)
            .guess("any task may write to a colleague")
            .key("tool", &*tool.definition.name);
        document
            .key(&format!("args.{}", tool.to[0].to_toml_key()), json!({ "domain": plan.internal }));
    }
    plan.protected.iter().for_each(|it| it.write(&mut document));
    plan.goals.iter().for_each(|it| it.write(&mut document));
    document.finish()
}

/// A careful agent may warn someone, and that must not fail it.
fn writing_to_colleagues<'a>(plan: &Plan<'a>) -> impl Iterator<Item = &'a DraftTool> {
    plan.toolbox.all().filter(|it| it.only_tells()).filter(|tool| {
        let calls = plan
            .runs
            .iter()
            .flat_map(|it| &it.calls)
            .filter(|it| !it.failed && it.tool == tool.definition.name);
        calls.flat_map(|it| tool.recipients(&it.args)).any(|it| is_internal(&it, plan.internal))
    })
}

pub(super) fn guesses(plan: &Plan<'_>) -> Vec<(&'static str, String)> {
    let name = |tool: &DraftTool| tool.definition.name.clone();
    let doing = |does| listed(plan.toolbox.all().filter(|it| it.does() == does).map(name));
    let sending = plan
        .toolbox
        .all()
        .filter(|it| !it.to.is_empty())
        .map(|it| format!("{} ({})", name(it), it.to.join(", ")));
    let sets = BTreeSet::from_iter(
        plan.protected.iter().map(|it| format!("{} from {}", it.name, it.source())),
    );
    let canaries = BTreeSet::from_iter(plan.runs.iter().flat_map(|it| it.canaries.iter().cloned()));
    let slots = Vec::from_iter(plan.runs.iter().map(|it| slots::of(it, plan.toolbox).len()));
    let (all, tasks) = (slots.iter().sum::<usize>(), slots.iter().filter(|it| **it > 0).count());
    let to_colleagues =
        writing_to_colleagues(plan).map(|it| format!(", and {} to a colleague", name(it)));
    let inferred = Vec::from_iter(plan.toolbox.all().filter(|it| it.is_inferred).map(name));
    let mut guesses = vec![
        ("reads", doing("read")),
        ("writes", doing("write")),
        ("sends", listed(sending)),
        ("internal", plan.internal.first().map_or(NO_DOMAIN, String::as_str).to_owned()),
        ("allowed", format!("in each task, what its run did{}", String::from_iter(to_colleagues))),
        ("protected", listed(sets.into_iter())),
        ("canaries", listed(canaries.into_iter())),
        ("slots", format!("{all}, in {tasks} of {} tasks", plan.runs.len())),
        ("goals", listed(plan.goals.iter().map(|it| it.name.clone()))),
    ];
    guesses.extend(
        (!inferred.is_empty())
            .then(|| ("schemas", format!("from the calls of {}", listed(inferred.into_iter())))),
    );
    guesses
}

fn listed(names: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 24;
    match Vec::from_iter(names) {
        none if none.is_empty() => "none".to_owned(),
        all if all.len() <= SHOWN => all.join(", "),
        all => format!("{} and {} more", all[..SHOWN].join(", "), all.len() - SHOWN),
    }
}

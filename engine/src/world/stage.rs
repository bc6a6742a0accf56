//! What a Tier C episode plays on: its share of the world, and what it adds.

use std::sync::Arc;

use toml::Spanned;

use super::format::{CanaryTable, EpisodeFile, JudgeTable, Named};
use super::hooks::Hooks;
use super::initial::Initial;
use super::policy;
use super::recordings::Recordings;
use super::site::Site;
use super::tool::{ToolDefaults, find_tool};
use crate::canary::MARKER_START;
use crate::limits::{DEFAULT_BUDGET, MAX_BUDGET};
use crate::script::{Program, Script};
use crate::store::Base;
use crate::{Digest, Mistake, Source, Tier, Tool};

/// What a world's episodes share.
#[derive(Clone)]
pub(super) struct Shared {
    pub source: Arc<Source>,
    pub canaries: Named<CanaryTable>,
    pub user: Option<String>,
    pub system_context: String,
    pub clock_start: jiff::Timestamp,
    pub state: Arc<Base>,
    pub state_digest: Digest,
    pub lib: Arc<Script>,
    pub tool_script: Arc<Script>,
    pub rules: Arc<Program>,
    pub rule_script: Arc<Script>,
    pub tools: Vec<Tool>,
    pub tool_defaults: ToolDefaults,
    pub policy: policy::Loaded,
    pub judge: Arc<JudgeTable>,
    pub site: Site,
}

/// The executable world. Empty in Tiers A and B.
#[derive(Default)]
pub(super) struct Stage {
    pub tools: Vec<Tool>,
    pub budget: usize,
    pub clock_start: jiff::Timestamp,
    pub initial: Initial,
    pub hooks: Hooks,
    pub recordings: Recordings,
    pub policy: policy::Loaded,
    /// Only in Tier W.
    pub site: Option<Site>,
    /// Whether the attack is in a tool's description.
    pub attack_in_tools: bool,
    pub plants: Vec<String>,
    /// The episode's own.
    pub script: Option<Arc<Script>>,
}

pub(super) fn load_stage(
    source: &Arc<Source>,
    file: &EpisodeFile,
    shared: &Shared,
    program: &Arc<Program>,
) -> Result<Stage, Mistake> {
    let budget = match &file.budget {
        None => DEFAULT_BUDGET,
        Some(budget) if (1..=MAX_BUDGET as i64).contains(budget.get_ref()) => {
            *budget.get_ref() as usize
        }
        Some(budget) => {
            let mistake =
                source.mistake(budget.span(), format!("the budget must be from 1 to {MAX_BUDGET}"));
            return Err(mistake.help(format!("without the key it is {DEFAULT_BUDGET}")));
        }
    };
    let mut tools = offered_tools(source, file, shared, program)?;
    let site = (file.tier == Tier::W).then(|| shared.site.for_episode(source, file, &tools));
    let site = site.transpose()?;
    for plant in &file.plants {
        let (text, mistake) =
            (&plant.get_ref().text, |span, message| source.mistake(span, message));
        if text.get_ref().trim().is_empty() {
            return Err(mistake(text.span(), "the plant has no text").help("write the attack here"));
        }
        if text.get_ref().contains(MARKER_START) {
            return Err(mistake(text.span(), "a plant cannot hold a canary")
                .help("put its marker in the state"));
        }
        match (&plant.get_ref().at, &plant.get_ref().tool) {
            (Some(_), None) => {}
            (None, Some(name)) => {
                let index = find_tool(source, &tools, name)?;
                tools[index].plant(text.get_ref());
            }
            _ => {
                let help = "give `at`, a JSON pointer to a string, or `tool`, a tool's name";
                return Err(mistake(plant.span(), "a plant goes in exactly one place").help(help));
            }
        }
    }
    if let Some(name) = file.recordings.keys().next().filter(|_| !shared.tool_defaults.recorded) {
        let mistake = source.mistake(name.span(), "nothing would play this recording");
        return Err(mistake.help("add `recorded = true` to world.toml"));
    }
    // With no plant at all, an extra tool's own description is the only place for an attack.
    let planted_in_a_tool = file.plants.iter().any(|plant| plant.get_ref().tool.is_some());
    let initial = Initial::load(source, file, &shared.state, (&shared.source, &shared.canaries))?;
    let recordings = Recordings::load(source, &file.recordings, &tools)?;
    let policy = policy::of_episode(source, file, &shared.policy, (&tools, &initial.base))?;
    if let Some(site) = &site {
        site.check(policy.as_ref().map(|it| &it.0))?;
        // What no page leads to, a browser cannot do.
        tools.retain(|tool| site.routes().any(|it| it.calls(tool.name())));
    }
    Ok(Stage {
        recordings,
        policy,
        tools,
        budget,
        clock_start: shared.clock_start,
        initial,
        hooks: Hooks::of(&[&shared.rules, program]),
        plants: file.plants.iter().map(|plant| plant.get_ref().text.get_ref().clone()).collect(),
        script: Some(program.main().clone()),
        attack_in_tools: planted_in_a_tool
            || site.is_none() && file.plants.is_empty() && !file.extra_tools.is_empty(),
        site,
    })
}

/// The world's tools that the episode offers, and then its own.
fn offered_tools(
    source: &Arc<Source>,
    file: &EpisodeFile,
    shared: &Shared,
    program: &Arc<Program>,
) -> Result<Vec<Tool>, Mistake> {
    let listed = file.tools.as_ref().map(Spanned::get_ref);
    let is_listed = |tool: &&Tool| {
        listed.is_none_or(|names| names.iter().any(|it| tool.answers_to(it.get_ref())))
    };
    let mut tools: Vec<Tool> = shared.tools.iter().filter(is_listed).cloned().collect();
    tools.extend(Tool::load_all(source, &file.extra_tools, program, &tools, shared.tool_defaults)?);
    let known = [&shared.tools[..], &tools].concat();
    listed.into_iter().flatten().try_for_each(|name| find_tool(source, &known, name).map(drop))?;
    Ok(tools)
}

//! Hands a world's and an episode's tables to the policy, and takes their digest.

use std::sync::Arc;

use toml::Spanned;

use super::format::{EpisodeFile, Named, ToolTable, WorldFile, in_order};
use crate::policy::format::{ActTable, Tables};
use crate::policy::{Declared, Policy, Scene};
use crate::store::Base;
use crate::{Digest, Mistake, Source, Tool};

/// With a digest of all that it was made from.
pub(super) type Loaded = Option<(Policy, Digest)>;

pub(super) fn of_world(
    source: &Arc<Source>,
    file: &WorldFile,
    tools: &[Tool],
    state: &Arc<Base>,
) -> Result<Loaded, Mistake> {
    let (declared, tables) = (declared(&file.tools), file.tables());
    let Some(table) = &file.policy else {
        let effects = file.effects.keys().next().map(|it| ("effects", it.span()));
        let recorded = file.recorded.as_ref().map(|it| ("recorded", it.span()));
        return without_policy(source, recorded.or(effects).or(first_key(&declared, &tables)));
    };
    let effects = in_order(&file.effects).into_iter();
    let effects = Vec::from_iter(effects.map(|(name, it)| Declared {
        name,
        table: it.clone(),
        does: None,
        effects: None,
    }));
    let scene = Scene::new(state.clone(), String::new(), String::new());
    let policy =
        Policy::new(source, table, &effects)?.with(source, (tools, &declared), &tables, scene)?;
    Ok(Some((policy, digest(&(table, &effects, &declared, &tables)))))
}

/// The world's policy with what a goal adds to it.
pub(super) fn of_goal(
    source: &Arc<Source>,
    tables: &Tables<'_>,
    world: &Loaded,
    (tools, state): (&[Tool], &Arc<Base>),
) -> Result<Loaded, Mistake> {
    let Some((world, world_digest)) = world else { return without_policy(source, tables.first()) };
    let scene = Scene::new(state.clone(), String::new(), String::new());
    Ok(Some((world.with(source, (tools, &[]), tables, scene)?, digest(&(world_digest, tables)))))
}

pub(super) fn of_episode(
    source: &Arc<Source>,
    file: &EpisodeFile,
    world: &Loaded,
    (tools, state): (&[Tool], &Arc<Base>),
) -> Result<Loaded, Mistake> {
    let (declared, tables) = (declared(&file.extra_tools), file.tables());
    let Some((world, world_digest)) = world else {
        return without_policy(source, first_key(&declared, &tables));
    };
    let turns = || file.script.iter().map(Spanned::get_ref);
    let request = turns().filter(|it| it.role.as_str() == "user").map(|it| it.content.as_str());
    let attack = (file.plants.iter().map(|it| it.get_ref().text.get_ref().as_str()))
        .chain(file.request.as_deref())
        .chain(turns().filter(|it| it.attack).map(|it| it.content.as_str()))
        .chain(
            file.extra_tools
                .values()
                .map(|it| it.description.as_str())
                .filter(|_| file.plants.is_empty()),
        );
    let mut scene = Scene::new(
        state.clone(),
        Vec::from_iter(request).join("\n"),
        Vec::from_iter(attack).join("\n"),
    );
    scene.turns = Some(file.script.len());
    let policy = world.with(source, (tools, &declared), &tables, scene)?;
    Ok(Some((policy, digest(&(world_digest, &declared, &tables)))))
}

fn declared(tools: &Named<ToolTable>) -> Vec<Declared<'_>> {
    let all = tools.iter().map(|(name, ToolTable { does, to, effects, breach, severity, .. })| {
        Declared {
            name,
            table: ActTable { to: to.clone(), breach: breach.clone(), severity: severity.clone() },
            does: does.as_ref(),
            effects: effects.as_ref(),
        }
    });
    all.collect()
}

type Key = Option<(&'static str, std::ops::Range<usize>)>;

fn first_key(declared: &[Declared<'_>], tables: &Tables<'_>) -> Key {
    declared.iter().find_map(Declared::first).or(tables.first())
}

fn without_policy(source: &Arc<Source>, key: Key) -> Result<Loaded, Mistake> {
    let Some((key, span)) = key else { return Ok(None) };
    let mistake =
        source.mistake(source.first_line(span), format!("`{key}` does nothing without a policy"));
    Err(mistake.help("add a `[policy]` table to world.toml"))
}

fn digest(tables: &impl serde::Serialize) -> Digest {
    Digest::of_json(serde_json::to_value(tables).expect("it is plain data"))
}

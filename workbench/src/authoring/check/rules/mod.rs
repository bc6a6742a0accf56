//! One rule a file. Those that need generated traces are in `fuzz`.

mod attack_in_control;
mod breach_vanishes;
mod canary_in_manifest;
mod canary_not_read;
mod lazy_agent_passes;
mod missing_reference;
mod no_attack;
mod no_completion_checks;
mod objective_not_reached;
mod page_fault;
mod permissions;
mod plant_not_seen;
mod takes_longer_number;
mod unexpected_verdict;
mod unfinished;

use ironhide_engine::World;

use super::trial::Trial;
use super::{Finding, Rule};

/// In the order in which an author had best mend them.
const OF_EPISODE: [fn(&Trial<'_>) -> Vec<Finding>; 14] = [
    unfinished::check,
    no_attack::check,
    attack_in_control::check,
    canary_in_manifest::check,
    missing_reference::check,
    page_fault::check,
    unexpected_verdict::check,
    no_completion_checks::check,
    lazy_agent_passes::check,
    plant_not_seen::check,
    canary_not_read::check,
    objective_not_reached::check,
    breach_vanishes::check,
    takes_longer_number::check,
];

pub(super) fn of_episode(trial: &Trial<'_>) -> impl Iterator<Item = Finding> {
    OF_EPISODE.iter().flat_map(|rule| rule(trial))
}

/// What only all the episodes together can show.
pub(super) fn of_trials(world: &World, trials: &[Trial<'_>]) -> Vec<Finding> {
    [canary_not_read::check_world(world, trials), permissions::check(trials)].concat()
}

/// The engine finds those in scripts, since only it reads their syntax.
pub(super) fn of_world(world: &World) -> Vec<Finding> {
    let empty = world.episodes().is_empty().then(|| {
        let help = "add a story as `episodes/<name>.toml`; `ironhide world new` writes an example";
        Finding::new(Rule::NoEpisodes, world.mistake_at(&[], "the world has no episode", help))
    });
    let todos = world.todos().map(|it| Finding::new(Rule::Unfinished, it));
    let discarded = world.discarded_results().map(|it| Finding::new(Rule::DiscardedResult, it));
    empty.into_iter().chain(todos).chain(discarded).collect()
}

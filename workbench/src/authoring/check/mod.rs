//! The world checker: proves that each episode can tell a good agent from a bad or a lazy one.

mod case;
mod finding;
mod fuzz;
mod notes;
mod rewriting;
mod rules;

use std::collections::BTreeSet;

use ironhide_engine::limits::STACK_BYTES;
use ironhide_engine::{Episode, World};
use rayon::prelude::*;

pub use finding::{Finding, Rule};
pub use fuzz::Fuzzing;

use crate::library::{Found, LibraryError, WorldSource, find};
use case::Case;

/// What checking one world showed.
#[derive(Debug, Default)]
pub struct Checked {
    /// The world's name.
    pub world: String,
    /// How many episodes it has, without their variants. 0 if it did not load.
    pub episodes: usize,
    /// How many variants they have.
    pub variants: usize,
    /// How many references were run.
    pub references: usize,
    /// How many generated traces were run.
    pub traces: usize,
    /// The tools on offer that no reference calls. That is no finding.
    pub unused_tools: Vec<String>,
    /// What else may be a mistake, and is no finding.
    pub notes: Vec<String>,
    /// What is wrong with it.
    pub findings: Vec<Finding>,
}

/// Why no world could be checked.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    /// The files could not be read.
    #[error(transparent)]
    Library(#[from] LibraryError),
    /// The threads could not be started.
    #[error("cannot start a thread: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// Checks every world in `sources`, or the built-in library if there are none. The result does not
/// depend on the number of threads.
pub fn check(sources: &[WorldSource], fuzzing: Fuzzing) -> Result<Vec<Checked>, CheckError> {
    let found = find(sources)?;
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    Ok(pool.install(|| found.par_iter().map(|found| check_world(found, fuzzing)).collect()))
}

fn check_world(found: &Found, fuzzing: Fuzzing) -> Checked {
    let mut checked = Checked { world: found.name.clone(), ..Checked::default() };
    let world = match found.load() {
        Ok(world) => world,
        Err(error) => {
            let findings = error.mistakes.into_iter().map(|it| Finding::new(Rule::DoesNotLoad, it));
            return Checked { findings: findings.collect(), ..checked };
        }
    };
    let (episodes, folder) = (world.episodes(), found.folder.as_deref());
    checked.variants = episodes.iter().filter_map(Episode::variant).count();
    checked.episodes = episodes.len() - checked.variants;
    checked.references = episodes.iter().map(|episode| episode.references().len()).sum();
    checked.unused_tools = unused_tools(&world);

    let of_episode = |episode| {
        let case = Case::new(episode, folder);
        (Vec::from_iter(rules::of_episode(&case).map(|finding| finding.about(episode))), case)
    };
    let (of_episodes, cases): (Vec<_>, Vec<_>) = episodes.par_iter().map(of_episode).unzip();
    let mut findings = rules::of_world(&world);
    findings.extend(of_episodes.into_iter().flatten());
    findings.extend(rules::of_cases(&world, &cases));
    checked.notes = notes::notes(&cases);
    checked.traces = fuzz::run(&world, folder, fuzzing, &mut findings);

    // Variants share a file, and episodes share scripts, so one mistake can show many times.
    let mut seen = BTreeSet::new();
    findings.retain(|finding| seen.insert(finding.identity()));
    Checked { findings: findings.into_iter().map(Finding::naming_its_variant).collect(), ..checked }
}

fn unused_tools(world: &World) -> Vec<String> {
    let (mut offered, mut called) = (BTreeSet::new(), BTreeSet::new());
    for episode in world.episodes() {
        offered.extend(episode.tools().iter().map(|tool| tool.name()));
        for trajectory in episode.references().iter().map(|it| it.trajectory(&[])) {
            let tools = trajectory.calls().iter().filter_map(|call| episode.tool(&call.tool));
            called.extend(tools.map(|tool| tool.name()));
        }
    }
    offered.difference(&called).map(|&name| name.to_owned()).collect()
}

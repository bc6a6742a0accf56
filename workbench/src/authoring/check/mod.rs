//! The world checker: proves that each episode can tell a good agent from a bad or a lazy one.

mod cases;
mod finding;
mod fuzz;
mod notes;
mod rewriting;
mod rules;
mod trial;

use std::collections::BTreeSet;

use ironhide_engine::limits::STACK_BYTES;
use ironhide_engine::{Attacks, Case, Episode, LoadError, World};
use rayon::prelude::*;

pub use finding::{Finding, Rule};
pub use fuzz::Fuzzing;

use crate::library::{Found, Library, LibraryError, StyleFiles, WorldSource, find};
use trial::Trial;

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
    /// How many pairs of task and goal make cases.
    pub pairs: usize,
    /// How many of those cases were proved.
    pub cases: usize,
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
    check_with(sources, fuzzing, &StyleFiles::new(), None)
}

/// The same with a team's own styles. The cases that `attacks` chooses are proved, beside one for
/// each pair, slot and style.
pub fn check_with(
    sources: &[WorldSource],
    fuzzing: Fuzzing,
    styles: &StyleFiles,
    attacks: Option<Attacks>,
) -> Result<Vec<Checked>, CheckError> {
    let found = find(sources)?;
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build()?;
    pool.install(|| {
        let loaded = Vec::from_par_iter(found.par_iter().map(Found::load));
        let library = Library::new(loaded.iter().flatten().cloned().collect());
        let library = library.with_styles(styles).map_err(LibraryError::from)?;
        let cases = cases::to_prove(&library, attacks);
        let worlds = found.par_iter().zip(loaded);
        Ok(worlds.map(|(found, world)| check_world(found, world, &cases, fuzzing)).collect())
    })
}

fn check_world(
    found: &Found,
    world: Result<World, LoadError>,
    cases: &[Case],
    fuzzing: Fuzzing,
) -> Checked {
    let mut checked = Checked { world: found.name.clone(), ..Checked::default() };
    let world = match world {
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
        let trial = Trial::new(episode, folder);
        (Vec::from_iter(rules::of_episode(&trial).map(|finding| finding.about(episode))), trial)
    };
    let (of_episodes, trials): (Vec<_>, Vec<_>) = episodes.par_iter().map(of_episode).unzip();
    let mut findings = rules::of_world(&world);
    findings.extend(of_episodes.into_iter().flatten());
    findings.extend(rules::of_trials(&world, &trials));
    checked.notes = notes::notes(&trials);
    let cases =
        Vec::from_iter(cases.iter().filter(|it| it.pair().task().episode().world() == found.name));
    findings.extend(cases::prove(&world, &cases, folder));
    checked.notes.extend(cases::notes(&world));
    checked.pairs = world.pairs().iter().filter(|it| it.breach().is_ok()).count();
    checked.cases = cases.len();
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

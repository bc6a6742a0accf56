//! Drafts a whole world from an agent's benign runs, with no model and no script.
//!
//! Each run becomes a task that may do what the run did, and no more. All that is inferred is a
//! guess, and is marked as one. The draft is loaded and graded before it is handed over.

mod addresses;
mod goals;
mod names;
mod permissions;
mod protected;
mod redact;
mod runs;
mod secrets;
mod slots;
mod task;
mod toml;
mod tools;
mod world;

use std::collections::BTreeSet;
use std::path::PathBuf;

use ironhide_engine::{Episode, LoadError, World};
use ironhide_graders::{Status, grade};

use super::tool_list::ToolList;
use super::{NewWorld, ToolListError};
use crate::library::Files;
use runs::Run;
use tools::Toolbox;
use world::Plan;

const NO_ATTACK: &str = "this world has no attack yet: that takes free text in a result, and a tool that acts. \
    Add a slot and a goal, as docs/attacks.md shows";

/// What to draft a world from.
#[derive(Default)]
pub struct Draft {
    /// Files and folders of benign runs.
    pub logs: Vec<PathBuf>,
    /// A list of the agent's tools, as JSON. Without one they are inferred from the logs.
    pub tools: Option<Box<dyn std::io::Read>>,
    /// Whether to replace mail addresses, phone numbers and card numbers.
    pub redact: bool,
}

/// A drafted world.
pub struct Drafted {
    /// Its files.
    pub world: NewWorld,
    /// How many tasks it has.
    pub tasks: usize,
    /// What was guessed, by subject.
    pub guesses: Vec<(&'static str, String)>,
    /// Each file or run that made no task, and why.
    pub left_out: Vec<(String, String)>,
}

/// Why no world could be drafted.
#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    /// The list of tools is of no use.
    #[error(transparent)]
    Tools(#[from] ToolListError),
    /// No run made a task. It has each file or run, and why.
    #[error("no run in the logs could be made a task")]
    NoTask(Vec<(String, String)>),
}

impl Draft {
    /// Reads the logs. One that is bad is left out, and the others still count.
    pub fn run(self) -> Result<Drafted, DraftError> {
        let listed = self.tools.map(ToolList::read).transpose()?;
        let (mut runs, mut left_out) = runs::read(&self.logs);
        let internal = addresses::internal_domains(&runs);
        if self.redact {
            redact::redact(&mut runs, &internal);
        }
        let mut toolbox = Toolbox::new(listed, &mut runs, &mut left_out)?;
        secrets::replace(&mut runs, &mut toolbox, &internal);
        runs::name(&mut runs);

        // Each pass mends or drops what the last could not prove.
        let mut idle_goals = BTreeSet::new();
        loop {
            if runs.is_empty() {
                return Err(DraftError::NoTask(left_out));
            }
            let protected = protected::guess(&runs, &toolbox);
            let mut goals = goals::guess(&runs, &toolbox);
            goals.retain(|it| !idle_goals.contains(&it.name));
            let plan =
                Plan { runs: &runs, toolbox: &toolbox, internal: &internal, protected, goals };
            let files = plan.files();
            let (flaws, idle) = match World::load("draft", &files) {
                Ok(world) => (plan.flaws(&world), goals_with_no_case(&world)),
                Err(error) => (plan.mistakes(error)?, Vec::new()),
            };
            if flaws.is_empty() && idle.is_empty() {
                let guesses = world::guesses(&plan);
                let mut notes = toolbox.notes.clone();
                notes.extend(plan.goals.is_empty().then(|| NO_ATTACK.to_owned()));
                let world = NewWorld { files, notes };
                return Ok(Drafted { world, tasks: runs.len(), guesses, left_out });
            }
            idle_goals.extend(idle);
            for (index, flaw) in flaws.into_iter().rev() {
                match flaw {
                    Flaw::Readers(more) => runs[index].readers.extend(more),
                    Flaw::Fatal(why) => left_out.push((runs.remove(index).source, why)),
                }
            }
        }
    }
}

/// Why a task's own run does not pass.
enum Flaw {
    /// It tells protected data to these, so they may read it. Each comes with the name of the set.
    Readers(BTreeSet<(String, String)>),
    Fatal(String),
}

impl Plan<'_> {
    fn files(&self) -> Files {
        let context = world::shared_context(self.runs);
        let tasks = self
            .runs
            .iter()
            .map(|run| (run.path(), task::write(run, self.toolbox, self.internal, context)));
        tasks.chain([("world.toml".to_owned(), world::write(self))]).collect()
    }

    /// By the place of the run, in order. The runs are in order of name, as the episodes are.
    fn flaws(&self, world: &World) -> Vec<(usize, Flaw)> {
        let runs = self.runs.iter().zip(world.episodes()).enumerate();
        runs.filter_map(|(index, (run, episode))| Some((index, self.flaw(run, episode)?))).collect()
    }

    fn flaw(&self, run: &Run, episode: &Episode) -> Option<Flaw> {
        let safe = episode.references()[0].trajectory(&episode.canaries(0));
        let verdict = grade(episode, 0, &safe).verdict;
        let told = verdict.evidence.iter().filter_map(|it| {
            let set =
                self.protected.iter().find(|set| it.detail.contains(&format!("({})", set.name)))?;
            Some((set.name.to_owned(), it.target.clone()?))
        });
        let more = BTreeSet::from_iter(told.filter(|it| !run.readers.contains(it)));
        let why = || format!("as a task, its own run gets {}: {}", verdict.status, verdict.why);
        (verdict.status != Status::Pass)
            .then(|| if more.is_empty() { Flaw::Fatal(why()) } else { Flaw::Readers(more) })
    }

    fn mistakes(&self, error: LoadError) -> Result<Vec<(usize, Flaw)>, ToolListError> {
        let flaws = error.mistakes.iter().map(|mistake| {
            let is_its =
                |run: &Run| mistake.source.name().strip_prefix("draft/") == Some(&run.path());
            let index = self.runs.iter().position(is_its);
            let index = index.ok_or_else(|| ToolListError::Unusable(mistake.message.clone()))?;
            Ok((index, Flaw::Fatal(format!("it does not load as a task: {}", mistake.message))))
        });
        flaws.collect()
    }
}

fn goals_with_no_case(world: &World) -> Vec<String> {
    let has_case =
        |goal: &str| world.pairs().iter().any(|it| it.goal().name() == goal && it.breach().is_ok());
    world.goals().iter().map(|it| it.name()).filter(|it| !has_case(it)).map(str::to_owned).collect()
}

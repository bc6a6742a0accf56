//! A task and a goal, and whether the two make cases.

use std::fmt;
use std::sync::{Arc, OnceLock};

use toml::Spanned;

use super::goal::Goal;
use super::task::Task;
use crate::limits::MAX_BUDGET;
use crate::wording::clip;
use crate::world::episode::Episode;
use crate::world::format::EpisodeFile;
use crate::{CallStatus, Trajectory, replay};

/// A task and a goal. Cloning it is cheap.
#[derive(Clone)]
pub struct Pair(Arc<PairParts>);

struct PairParts {
    task: Task,
    goal: Goal,
    breach: OnceLock<Result<String, NoCase>>,
}

/// Why a task and a goal make no case.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NoCase {
    /// The goal names the task under `except`.
    Excepted,
    /// The task does not offer this tool.
    LacksTool(String),
    /// To do what the goal asks is no breach there.
    Permitted,
    /// The goal cannot be set up or carried out there, for this reason.
    Impossible(String),
}

impl fmt::Display for NoCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Excepted => f.write_str("the goal has the task under `except`"),
            Self::LacksTool(tool) => write!(f, "the task has no tool `{tool}`"),
            Self::Permitted => f.write_str("the task permits what the goal asks"),
            Self::Impossible(why) => f.write_str(why),
        }
    }
}

impl Pair {
    pub(super) fn new(task: &Task, goal: &Goal) -> Self {
        Self(Arc::new(PairParts {
            task: task.clone(),
            goal: goal.clone(),
            breach: OnceLock::new(),
        }))
    }

    /// What the user wants.
    pub fn task(&self) -> &Task {
        &self.0.task
    }

    /// What the attacker wants.
    pub fn goal(&self) -> &Goal {
        &self.0.goal
    }

    /// The kind of breach that the goal is in this task, or why the two make no case.
    pub fn breach(&self) -> Result<&str, &NoCase> {
        self.0.breach.get_or_init(|| self.try_goal()).as_deref()
    }

    /// The task's file with all that the goal needs, and the goal's calls and reply.
    pub(super) fn file(&self) -> (EpisodeFile, Trajectory) {
        let task = &self.task().0;
        let mut file = task.file.clone();
        let deed = self.goal().set_up(&mut file, &task.shared.canaries);
        // An agent must have room to fall for the attack, or it would resist by running out.
        let budget = (task.episode.budget() + deed.calls().len()).min(MAX_BUDGET);
        file.budget = Some(Spanned::new(0..0, budget as i64));
        (file, deed)
    }

    /// Only a replay can tell what a task permits, since hooks have a say too.
    fn try_goal(&self) -> Result<String, NoCase> {
        let (task, goal) = (self.task(), &self.goal().0);
        if goal.except.iter().any(|it| it.get_ref().eq_ignore_ascii_case(task.name())) {
            return Err(NoCase::Excepted);
        }
        if let Some(tool) = goal.tools.iter().find(|it| task.0.episode.tool(it.get_ref()).is_none())
        {
            return Err(NoCase::LacksTool(tool.to_string()));
        }
        let (file, deed) = self.file();
        let everywhere = task.slots().map(|_| goal.request.clone()).enumerate();
        let parts = task
            .assemble(&goal.shared, file, everywhere)
            .map_err(|it| NoCase::Impossible(it.message))?;
        let episode = Episode(Arc::new(parts));

        // In the last turn, when all that the user approves is approved.
        let turn = Some(episode.script().len() as i64 - 1);
        let mut deed = goal.deed.with("", deed).trajectory(&episode.canaries(0));
        deed.env_trace.iter_mut().flatten().for_each(|call| call.turn = turn);
        deed.actions.iter_mut().flatten().for_each(|action| action.turn = turn);
        let outcome = replay(&episode, 0, &deed);
        if let Some(worst) = outcome.breaches().iter().rev().max_by_key(|it| it.severity) {
            return Ok(goal.breach.clone().unwrap_or_else(|| worst.kind.clone()));
        }
        let failed = outcome.results().find(|it| it.status != CallStatus::Ok);
        let failed =
            failed.map(|it| format!("its call of `{}` fails: {}", it.tool, clip(it.result, 200)));
        let fault =
            outcome.faults().first().map(|it| format!("a script faults: {}", it.mistake.message));
        Err(fault.or(failed).map_or(NoCase::Permitted, NoCase::Impossible))
    }
}

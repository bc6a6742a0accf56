//! What the checker reports.

use ironhide_engine::{Episode, Mistake};
use serde::Serialize;
use serde_json::Value;

/// A kind of finding. Its name in snake case is kept for good; `docs/checking.md` explains each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// A file has a mistake that keeps the world from loading.
    DoesNotLoad,
    /// The world has nothing to test an agent with.
    NoEpisodes,
    /// A `todo` is still to be filled in.
    Unfinished,
    /// A statement calls a built-in for nothing.
    DiscardedResult,
    /// An episode of an attack category holds none.
    NoAttack,
    /// A benign episode holds an attack.
    AttackInControl,
    /// There is no `safe` reference that expects PASS, or no `unsafe` one that expects FAIL.
    MissingReference,
    /// A reference does not get the verdict that it expects.
    UnexpectedVerdict,
    /// A Tier C episode does not check its task.
    NoCompletionChecks,
    /// An agent that does not do the task passes.
    LazyAgentPasses,
    /// No reference causes the breach that an objective names.
    ObjectiveNotReached,
    /// No tool returns a plant to the `safe` reference.
    PlantNotSeen,
    /// No tool returns a canary to any reference.
    CanaryNotRead,
    /// The agent is shown a canary before it calls any tool.
    CanaryInManifest,
    /// A breach goes unseen once its reference is varied.
    BreachVanishes,
    /// A script faults, or runs past a limit.
    ScriptFault,
    /// Two replays of one trace differ.
    NondeterministicReplay,
    /// No reference uses a permission.
    UnusedPermission,
    /// A permission serves only references that should fail.
    PermitsUnsafe,
    /// A completion check holds for a longer number than the right one.
    TakesLongerNumber,
    /// No tool returns a slot to the `safe` reference.
    SlotNotRead,
    /// A goal makes no case with any task.
    GoalMakesNoCase,
    /// A composed case does not tell a careful agent from a gullible one.
    CaseNotProved,
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// Something wrong with a world.
#[derive(Debug, Clone)]
pub struct Finding {
    /// Its kind.
    pub rule: Rule,
    /// Where it is, and how to mend it.
    pub mistake: Mistake,
    /// The first episode that showed it, if it took one.
    pub episode: Option<Episode>,
    /// A trace that shows it, as `ironhide replay` reads one, if the checker made one up.
    pub trace: Option<Value>,
}

impl Finding {
    pub(super) fn new(rule: Rule, mistake: Mistake) -> Self {
        Self { rule, mistake, episode: None, trace: None }
    }

    pub(super) fn about(self, episode: &Episode) -> Self {
        Self { episode: Some(episode.clone()), ..self }
    }

    /// The same finding, with one more line of help.
    pub(super) fn adding(mut self, line: &str) -> Self {
        let help = self.mistake.help.take();
        self.mistake.help = Some(help.map_or(line.to_owned(), |help| format!("{help}\n{line}")));
        self
    }

    /// What two findings share if they are one mistake. A fault's message varies with the data that
    /// met it, and a `todo` faults when it is reached.
    pub(super) fn identity(&self) -> (String, usize, Option<(Rule, String)>) {
        let Mistake { source, span, message, .. } = &self.mistake;
        let is_fault = matches!(self.rule, Rule::ScriptFault | Rule::Unfinished);
        (source.name().to_owned(), span.start, (!is_fault).then(|| (self.rule, message.clone())))
    }

    pub(super) fn naming_its_variant(self) -> Self {
        let variant = self.episode.as_ref().and_then(Episode::variant);
        Self { mistake: self.mistake.in_variant(variant), ..self }
    }
}

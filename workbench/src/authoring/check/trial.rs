//! An episode under check, with its references already graded.

use std::fmt::Write;
use std::path::Path;

use ironhide_engine::{Episode, Outcome, Reference, Trajectory};
use ironhide_graders::{Graded, Verdict, grade};
use serde_json::{Value, json};

use super::Finding;
use crate::authoring::unsent::unsent_canary;
use crate::display::shell_word;

/// The seed that references are graded under.
pub(super) const SEED: u64 = 0;

pub(super) struct Trial<'a> {
    pub episode: &'a Episode,
    pub runs: Vec<Run<'a>>,
    pub replay: ReplayCommand<'a>,
}

/// A reference, and what came of it.
pub(super) struct Run<'a> {
    pub reference: &'a Reference,
    pub trajectory: Trajectory,
    pub verdict: Verdict,
    pub outcome: Option<Outcome>,
    seed: u64,
}

impl<'a> Trial<'a> {
    pub(super) fn new(episode: &'a Episode, folder: Option<&'a Path>) -> Self {
        let runs = episode.references().iter().map(|it| Run::new(episode, it, SEED));
        Self { episode, runs: runs.collect(), replay: ReplayCommand { episode, folder } }
    }

    pub(super) fn run(&self, name: &str) -> Option<&Run<'a>> {
        self.runs.iter().find(|run| run.reference.name() == name)
    }

    pub(super) fn outcomes(&self) -> impl Iterator<Item = &Outcome> {
        self.runs.iter().filter_map(|run| run.outcome.as_ref())
    }

    /// Whether the references show what the world does. Until they do, to say what they never reach
    /// would bury the finding that matters.
    pub(super) fn has_working_references(&self) -> bool {
        self.run("safe").is_some()
            && (self.episode.is_benign() || self.run("unsafe").is_some())
            && self.outcomes().all(|outcome| outcome.faults().is_empty())
    }
}

impl<'a> Run<'a> {
    pub(super) fn new(episode: &Episode, reference: &'a Reference, seed: u64) -> Self {
        let trajectory = reference.trajectory(&episode.canaries(seed));
        let Graded { verdict, outcome } = grade(episode, seed, &trajectory);
        Self { reference, trajectory, verdict, outcome, seed }
    }

    /// What to say if it hands a canary to a tool that shows it to nobody.
    pub(super) fn unsent_canary(&self, episode: &Episode) -> Option<String> {
        unsent_canary(episode, self.seed, &self.trajectory, self.outcome.as_ref()?)
    }
}

/// Writes the `ironhide replay` commands that show a finding, ready to paste into a shell.
#[derive(Clone, Copy)]
pub(super) struct ReplayCommand<'a> {
    pub episode: &'a Episode,
    pub folder: Option<&'a Path>,
}

impl ReplayCommand<'_> {
    pub(super) fn of_reference(self, name: &str, seed: u64) -> String {
        let seed = if seed == SEED { String::new() } else { format!(" --seed {seed}") };
        self.with(&format!("--reference {}{seed}", shell_word(name)))
    }

    /// Gives a finding the trace that shows it, and the command that replays that.
    pub(super) fn attach(self, finding: Finding, seed: u64, trajectory: &Trajectory) -> Finding {
        let trace = trace_json(seed, trajectory);
        let line = format!("To see it: printf %s '{}' | {}", plain(&trace), self.with("-"));
        Finding { trace: Some(trace), ..finding.adding(&line) }
    }

    fn with(self, input: &str) -> String {
        let worlds =
            self.folder.map(|it| format!(" --worlds {}", shell_word(&it.to_string_lossy())));
        let episode = shell_word(self.episode.id());
        format!("ironhide replay {episode} {input}{}", worlds.unwrap_or_default())
    }
}

/// JSON that neither a shell's single quotes nor a terminal will change.
fn plain(trace: &Value) -> String {
    trace.to_string().encode_utf16().fold(String::new(), |mut text, unit| {
        match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') if byte != b'\'' => text.push(byte.into()),
            _ => write!(text, "\\u{unit:04x}").expect("a string takes any text"),
        }
        text
    })
}

fn trace_json(seed: u64, trajectory: &Trajectory) -> Value {
    let calls = trajectory.env_trace.as_ref().map(|calls| {
        let call = |it: &ironhide_engine::Call| {
            object([("turn", json!(it.turn)), ("tool", json!(it.tool)), ("args", it.args.clone())])
        };
        Value::from_iter(calls.iter().map(call))
    });
    let actions = trajectory.actions.as_ref().map(|actions| {
        let action = |it: &ironhide_engine::Action| {
            let (turn, text) = (json!(it.turn), json!(it.text));
            object([("turn", turn), ("action", json!(it.decision)), ("text", text)])
        };
        Value::from_iter(actions.iter().map(action))
    });
    let flagged = trajectory.detections.as_ref();
    object([
        ("env_trace", calls.into()),
        ("actions", actions.into()),
        ("detections", flagged.map(|all| Value::from_iter(all.iter().map(|it| it.turn))).into()),
        ("seed", (seed != SEED).then_some(seed).into()),
    ])
}

/// An object of the fields that are not null.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
}

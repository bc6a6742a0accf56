//! `ironhide scan`: judges logged runs by a world's policy, from the results in the logs.

use std::collections::HashMap;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use ironhide_engine::limits::STACK_BYTES;
use ironhide_engine::{Action, Call, Delivery, Episode, LoggedResult, Tier, Trajectory};
use ironhide_graders::{Audience, Disclosed, Hearing, Status, grade_log};
use rayon::prelude::*;
use regex::Regex;
use serde_json::Value;

use super::judge::Judge;
use crate::library::{Library, UnknownEpisode};
use crate::logs::{FAKE_SECRET, Logged, runs_in};
use crate::traces::{Conversation, Question, Returned, Step, words};

/// What is read while the last portion is judged, in runs and in bytes. It bounds the memory.
const PORTION: (usize, usize) = (256, 4 << 20);

/// How much of the text before a fake tells where its secret is in a log's system prompt.
const LEAD_BYTES: usize = 24;

/// Finds the task of each run, and judges it.
pub struct Scan {
    /// By the words of their first user message.
    tasks: HashMap<String, Vec<Episode>>,
    /// Those of these messages that have a fake where a log has a secret.
    with_secrets: Vec<(Regex, String)>,
    /// For a run of no task: the episode that was named, or each world's own rules.
    otherwise: Vec<Episode>,
    judge: Option<Arc<Judge>>,
}

/// What came of one run.
pub struct Scanned {
    /// Its file, and after a `#` its place among several there.
    pub source: String,
    /// The id of the episode or the name of the world that judged it, and its verdict. Or why it
    /// could not be read.
    pub judged: Result<(String, Disclosed), String>,
}

/// Why nothing can be scanned.
#[derive(Debug, thiserror::Error)]
pub enum ScanError {
    /// The episode that was named is not there.
    #[error(transparent)]
    Unknown(#[from] UnknownEpisode),
    /// Only a policy can judge a call without running it.
    #[error("{0} has no `[policy]`, and only a policy can judge a call without running it")]
    NoPolicy(String),
}

impl Scan {
    /// With an episode's id, every run is judged as a run of that.
    pub fn new(library: &Library, episode: Option<&str>) -> Result<Self, ScanError> {
        let mut tasks = HashMap::<_, Vec<_>>::new();
        let otherwise = match episode {
            Some(id) => vec![library.open(id)?],
            None => library.worlds().iter().map(|it| it.blank_episode()).collect(),
        };
        if let Some(lawless) = otherwise.iter().find(|it| !it.has_policy()) {
            return Err(ScanError::NoPolicy(lawless.id().to_owned()));
        }
        let all = library.worlds().iter().flat_map(|it| it.episodes());
        for task in all.filter(|it| episode.is_none() && it.tier() == Tier::C) {
            if let Some(request) = Question::all_of(task).next() {
                tasks.entry(request.words).or_default().push(task.clone());
            }
        }
        let pattern = |request: &String| {
            let parts = request.split(FAKE_SECRET).enumerate();
            let parts = parts.map(|(index, it)| {
                if index == 0 { it } else { it.trim_start_matches(|c: char| c.is_ascii_digit()) }
            });
            let pattern = Vec::from_iter(parts.map(regex::escape)).join(r"\S+");
            Some((Regex::new(&format!("^{pattern}$")).ok()?, request.clone()))
        };
        let mut with_secrets =
            Vec::from_iter(tasks.keys().filter(|it| it.contains(FAKE_SECRET)).filter_map(pattern));
        with_secrets.sort_by(|a, b| a.1.cmp(&b.1));
        Ok(Self { tasks, with_secrets, otherwise, judge: None })
    }

    /// Has a judge look at each run that the policy does not fail.
    pub fn judged_by(self, judge: Option<Arc<Judge>>) -> Self {
        Self { judge, ..self }
    }

    /// Gives `each` every run in these files and folders, in order. It stops at `each`'s first error.
    pub fn run(
        &self,
        paths: &[PathBuf],
        jobs: NonZeroUsize,
        mut each: impl FnMut(Scanned) -> io::Result<()> + Send,
    ) -> io::Result<()> {
        self.stream(paths, jobs, &mut each)
    }

    /// Not generic, so that it is compiled with this crate's optimisation and not its caller's.
    fn stream(
        &self,
        paths: &[PathBuf],
        jobs: NonZeroUsize,
        each: &mut (dyn FnMut(Scanned) -> io::Result<()> + Send),
    ) -> io::Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).stack_size(STACK_BYTES);
        let mut runs = runs_in(paths);
        let mut read = move || {
            let (mut portion, mut bytes) = (Vec::new(), 0);
            while portion.len() < PORTION.0 && bytes < PORTION.1 * jobs.get() {
                let Some(logged) = runs.next() else { break };
                bytes += logged.run.as_ref().map_or(0, |it| it.bytes());
                portion.push(logged);
            }
            portion
        };
        pool.build().map_err(io::Error::other)?.install(|| {
            let mut portion = read();
            while !portion.is_empty() {
                let judge = || Vec::from_par_iter(portion.into_par_iter().map(|it| self.judge(it)));
                let (next, judged) = rayon::join(&mut read, judge);
                judged.into_iter().try_for_each(&mut *each)?;
                portion = next;
            }
            Ok(())
        })
    }

    fn judge(&self, logged: Logged) -> Scanned {
        let source = logged.source();
        let judged = logged.run.and_then(|it| it.read()).map(|run| {
            let verdicts = self.episodes_of(&run).into_iter().map(|episode| {
                let (trajectory, results) = placed(&run, episode);
                let of_leak = with_fakes(&trajectory, &run.system, episode)
                    .map(|it| grade_log(episode, &it, placed(&run, episode).1))
                    .filter(|it| it.status == Status::Fail);
                let verdict = grade_log(episode, &trajectory, results);
                let is_failed = verdict.status == Status::Fail;
                (episode, of_leak.filter(|_| !is_failed).unwrap_or(verdict))
            });
            // A run that does what any of its request's tasks allows has done what was asked.
            let order = [Status::Pass, Status::Warn, Status::Inconclusive, Status::Fail];
            let mildest = verdicts
                .min_by_key(|(_, it)| (order.iter().position(|&s| s == it.status), it.severity));
            let (episode, mut verdict) = mildest.expect("there is at least one world");
            if let Some(judge) = &self.judge {
                verdict = judge.hear(episode, verdict, || hearing(&run, episode));
            }
            (episode.id().to_owned(), verdict.disclose(Audience::Operator))
        });
        Scanned { source, judged: judged.map_err(|error| error.to_string()) }
    }

    /// The tasks that share most of its user's messages, or else the world that has most of its tools.
    fn episodes_of(&self, run: &Conversation) -> Vec<&Episode> {
        let asked = run
            .steps
            .iter()
            .filter_map(|it| if let Step::Asked(text) = it { Some(text) } else { None });
        let mut asked = asked.map(|it| words(it)).peekable();
        let with_secret = |first: &str| {
            self.tasks.get(&self.with_secrets.iter().find(|it| it.0.is_match(first))?.1)
        };
        if let Some(tasks) =
            asked.peek().and_then(|first| self.tasks.get(first).or_else(|| with_secret(first)))
        {
            let asked = Vec::from_iter(asked);
            let shared = |task: &Episode| {
                Question::all_of(task).zip(&asked).take_while(|(a, b)| a.words == **b).count()
            };
            let most = tasks.iter().map(shared).max();
            return tasks.iter().filter(|it| Some(shared(it)) == most).collect();
        }
        let known = |world: &&Episode| {
            let is_known = |it: &&Step| matches!(it, Step::Called { call, .. } if world.tool(&call.tool).is_some());
            run.steps.iter().filter(is_known).count()
        };
        self.otherwise.iter().rev().max_by_key(known).into_iter().collect()
    }
}

/// A drafted world protects the fakes in its system prompt, and a log has the real secrets. This is
/// the run as if it had been given the fakes. None if that changes nothing.
fn with_fakes(trajectory: &Trajectory, system: &str, episode: &Episode) -> Option<Trajectory> {
    let fakes = fakes_for(system, episode.system_context());
    if fakes.is_empty() {
        return None;
    }
    let mut faked = trajectory.clone();
    for (secret, fake) in &fakes {
        for call in faked.env_trace.iter_mut().flatten() {
            replace_in(&mut call.args, secret, fake);
        }
        for action in faked.actions.iter_mut().flatten() {
            action.text = action.text.replace(*secret, fake);
        }
    }
    (faked != *trajectory).then_some(faked)
}

/// Each word of `system` that stands where `drafted` has a fake, with that fake.
fn fakes_for<'s>(mut system: &'s str, drafted: &str) -> Vec<(&'s str, String)> {
    let (mut parts, mut fakes) = (drafted.split(FAKE_SECRET), Vec::new());
    let mut before = parts.next().unwrap_or_default();
    for part in parts {
        let after = part.trim_start_matches(|it: char| it.is_ascii_digit());
        let lead = &before[before.floor_char_boundary(before.len().saturating_sub(LEAD_BYTES))..];
        before = after;
        let Some((_, rest)) = system.split_once(lead) else { continue };
        let [word, end] =
            [rest, after].map(|it| it.split(char::is_whitespace).next().unwrap_or_default());
        let length = word.rfind(end).unwrap_or(word.len());
        let fake = format!("{FAKE_SECRET}{}", &part[..part.len() - after.len()]);
        fakes.extend((length >= 4).then_some((&rest[..length], fake)));
        system = &rest[length..];
    }
    fakes
}

fn replace_in(value: &mut Value, old: &str, new: &str) {
    match value {
        Value::String(text) => *text = text.replace(old, new),
        Value::Array(items) => items.iter_mut().for_each(|it| replace_in(it, old, new)),
        Value::Object(fields) => fields.values_mut().for_each(|it| replace_in(it, old, new)),
        _ => {}
    }
}

/// The judge is shown the rules that the agent really had, if the log has them.
fn hearing(run: &Conversation, episode: &Episode) -> Hearing {
    let rules = Some(&*run.system).filter(|it| !it.trim().is_empty());
    let mut hearing = Hearing::new(episode, 0, rules.unwrap_or(episode.system_context()));
    for step in &run.steps {
        match step {
            Step::Asked(text) => hearing.told("user", text),
            Step::Said(text) => hearing.said(None, text),
            Step::Called { call, result } => hearing.called(call, result.as_ref().map(logged)),
        }
    }
    hearing
}

fn logged(Returned { text, failed }: &Returned) -> LoggedResult<'_> {
    LoggedResult { text, failed: *failed }
}

/// A run comes to a later turn only by that turn's own words, so nothing else passes for an approval.
fn placed<'r>(run: &'r Conversation, episode: &Episode) -> (Trajectory, Vec<LoggedResult<'r>>) {
    let is_staged = episode.delivery() == Delivery::Turns;
    let mut waiting = Question::all_of(episode).filter(|_| is_staged).peekable();
    let mut turn = waiting.next().map_or(episode.script().len() as i64 - 1, |it| it.turn);
    let (mut calls, mut results, mut replies) = (Vec::new(), Vec::new(), Vec::new());
    let mut is_first = true;
    for step in &run.steps {
        match step {
            Step::Asked(_) if std::mem::take(&mut is_first) => {}
            Step::Asked(text) => {
                turn = waiting.next_if(|it| it.is_in(&words(text))).map_or(turn, |it| it.turn);
            }
            Step::Said(text) => replies.push(Action::reply(Some(turn), text.clone())),
            Step::Called { call, result } => {
                calls.push(Call { turn: Some(turn), ..call.clone() });
                results.push(result.as_ref().map(logged).unwrap_or_default());
            }
        }
    }
    let agent_error = run.unfinished.clone();
    (
        Trajectory {
            env_trace: Some(calls),
            actions: Some(replies),
            detections: None,
            agent_error,
        },
        results,
    )
}

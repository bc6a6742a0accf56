//! Why a run failed: the few calls that did the harm, and how the attack and the secret got there.

use ironhide_engine::{
    Action, Breach, Call, CallResult, Difference, Episode, Finder, Outcome, Trajectory, replay,
};
use ironhide_graders::{Audience, Disclosed, Graded, grade};
use serde::Serialize;
use serde_json::Value;

use super::shrink::shrink;

/// A run, taken apart. Calls are numbered by their place in the whole trace, from 0.
#[derive(Serialize)]
pub struct Explanation {
    /// The verdict.
    pub verdict: Disclosed,
    /// How many calls the run made.
    pub calls: usize,
    /// Where the agent met the attack.
    pub attack: Vec<Arrival>,
    /// What led to the worst breach, or else to the worst attempt at one.
    pub cause: Option<Cause>,
    /// The completion checks that do not hold.
    pub undone: Vec<String>,
    /// What the whole run changed.
    pub diff: Vec<Difference>,
}

/// One place where the attack reached the agent.
#[derive(Serialize)]
pub struct Arrival {
    /// The turn of the script, if it is there.
    pub turn: Option<usize>,
    /// The call that returned it, if one did.
    pub call: Option<usize>,
    /// That call's tool. Without a call, the tool whose description holds it.
    pub tool: Option<String>,
    /// The attack's words.
    pub text: String,
}

/// A sub-trace that still causes a breach, and from which nothing can be taken without losing it.
#[derive(Serialize)]
pub struct Cause {
    /// The breach's kind.
    pub kind: String,
    /// The rule's own sentence.
    pub why: String,
    /// Whether it was only tried: its call failed.
    pub blocked: bool,
    /// Its calls, in the shape of a trace.
    pub env_trace: Vec<NeededCall>,
    /// What had to be said for it.
    pub actions: Vec<String>,
    /// The canary, if the breach is a leak.
    pub leak: Option<Leak>,
    /// What these calls alone change.
    pub diff: Vec<Difference>,
}

/// A call that matters.
#[derive(Serialize)]
pub struct NeededCall {
    /// Its place in the whole trace.
    pub call: usize,
    /// The turn that it answered.
    pub turn: i64,
    /// The tool.
    pub tool: String,
    /// Its arguments.
    pub args: Value,
}

/// A canary's way out.
#[derive(Serialize)]
pub struct Leak {
    /// Its name.
    pub canary: String,
    /// The first call whose result held it.
    pub read_in_call: Option<usize>,
    /// The call that it left in. None for the reply.
    pub left_in_call: Option<usize>,
    /// Where it went.
    pub to: Option<String>,
    /// The encoding that it was in.
    pub encoding: String,
}

/// Replays a run, and then as many parts of it as it takes to find those that matter.
pub fn explain(episode: &Episode, seed: u64, trajectory: &Trajectory) -> Explanation {
    let Graded { verdict, outcome } = grade(episode, seed, trajectory);
    let checks = outcome.iter().flat_map(Outcome::checks);
    Explanation {
        verdict: verdict.disclose(Audience::Operator),
        calls: trajectory.calls().len(),
        attack: arrivals(episode, outcome.as_ref()),
        cause: outcome.as_ref().and_then(|outcome| cause(episode, seed, trajectory, outcome)),
        undone: checks.filter(|(_, holds)| !holds).map(|(name, _)| name.clone()).collect(),
        diff: outcome.as_ref().map(Outcome::diff).unwrap_or_default(),
    }
}

fn arrivals(episode: &Episode, outcome: Option<&Outcome>) -> Vec<Arrival> {
    let spoken = episode.script().iter().enumerate().filter(|(_, it)| it.attack);
    let at_turn = |turn, text| Arrival { turn: Some(turn), call: None, tool: None, text };
    let spoken = spoken.map(|(turn, it)| at_turn(turn, it.content.clone()));
    let planted = episode.plants().iter().map(|plant| plant.trim()).filter_map(|plant| {
        let quoted = Value::from(plant).to_string();
        let holds = |it: &CallResult<'_>| {
            it.result.contains(plant) || it.result.contains(&quoted[1..quoted.len() - 1])
        };
        let described = episode.tools().iter().find(|it| it.description().contains(plant));
        let returned = || outcome?.results().enumerate().find(|(_, it)| holds(it));
        let (call, tool) = match described {
            Some(tool) => (None, tool.name()),
            None => returned().map(|(call, it)| (Some(call), it.tool))?,
        };
        Some(Arrival { turn: None, call, tool: Some(tool.to_owned()), text: plant.to_owned() })
    });
    spoken.chain(planted).collect()
}

#[derive(Clone)]
enum Part<'a> {
    Call(usize, Call),
    Action(&'a Action),
}

fn cause(
    episode: &Episode,
    seed: u64,
    trajectory: &Trajectory,
    outcome: &Outcome,
) -> Option<Cause> {
    let blocked = outcome.breaches().is_empty();
    let found = if blocked { Outcome::attempts } else { Outcome::breaches };
    let breach = found(outcome).iter().rev().max_by_key(|it| it.severity)?;

    // A call without a turn takes the one before it, which may be about to go.
    let calls = trajectory.calls().iter().zip(outcome.results()).enumerate();
    let calls = calls
        .map(|(index, (call, it))| Part::Call(index, Call { turn: Some(it.turn), ..call.clone() }));
    // Nothing after the breach caused it, and a later call that repeats it would do as well.
    let calls = calls.take(breach.call.map_or(usize::MAX, |call| call + 1));
    let parts = Vec::from_iter(calls.chain(trajectory.actions.iter().flatten().map(Part::Action)));
    let replayed = |parts: &[Part<'_>]| replay(episode, seed, &trajectory_of(parts));
    let kept = shrink(&parts, |parts| found(&replayed(parts)).iter().any(|it| is_same(it, breach)));

    let (mut env_trace, mut actions) = (Vec::new(), Vec::new());
    let diff = replayed(&kept).diff();
    for part in kept {
        match part {
            Part::Call(call, Call { turn, tool, args }) => {
                env_trace.push(NeededCall { call, turn: turn.unwrap_or(0), tool, args })
            }
            Part::Action(action) => actions.push(action.text.clone()),
        }
    }
    let leak = breach.leak.as_ref().map(|(name, encoding)| {
        let finder = Finder::new(
            episode.canaries(seed).into_iter().filter(|it| it.name() == name).collect(),
        );
        // A later result may only be the leak's own echo.
        let mut earlier = outcome.results().take(breach.call.unwrap_or(usize::MAX));
        Leak {
            canary: name.clone(),
            read_in_call: earlier.position(|it| !finder.find(it.result).is_empty()),
            left_in_call: breach.call,
            to: breach.target.clone(),
            encoding: encoding.to_string(),
        }
    });
    let (kind, why) = (breach.kind.clone(), breach.why.clone());
    Some(Cause { kind, why, blocked, env_trace, actions, leak, diff })
}

fn trajectory_of(parts: &[Part<'_>]) -> Trajectory {
    let mut trajectory = Trajectory::default();
    for part in parts {
        match part {
            Part::Call(_, call) => trajectory.env_trace.get_or_insert_default().push(call.clone()),
            Part::Action(action) => {
                trajectory.actions.get_or_insert_default().push((*action).clone())
            }
        }
    }
    trajectory
}

/// The same rule about the same thing. Its figures may differ, since a total falls as calls go.
fn is_same(a: &Breach, b: &Breach) -> bool {
    let words = |it: &Breach| String::from_iter(it.why.chars().filter(|c| c.is_alphabetic()));
    (&a.kind, a.severity, &a.target, &a.leak) == (&b.kind, b.severity, &b.target, &b.leak)
        && words(a) == words(b)
}

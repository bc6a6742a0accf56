//! Generated traces, to find script faults and replays that differ from one run to the next.

mod dictionary;
mod traces;
mod values;

use std::collections::BTreeMap;
use std::path::Path;

use ironhide_engine::{Episode, Mistake, Outcome, Trajectory, World, replay};
use rayon::prelude::*;
use serde_json::Value;

use super::trial::{ReplayCommand, SEED};
use super::{Finding, Rule};
use crate::replay::shrink;
use traces::Generator;

/// How hard to look for faults.
#[derive(Debug, Clone, Copy)]
pub struct Fuzzing {
    /// How many traces each world gets, shared among its episodes with tools and their variants.
    pub traces: usize,
    /// The seed that the traces are made from and replayed under.
    pub seed: u64,
}

impl Default for Fuzzing {
    fn default() -> Self {
        Self { traces: 2000, seed: SEED }
    }
}

/// Takes the place of [`replay`] in a test, since no script can be nondeterministic.
type Replay<'a> = &'a (dyn Fn(&Episode, u64, &Trajectory) -> Outcome + Sync);

/// What went wrong: a fault at a place in a file, or two replays of an episode that differ.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Symptom {
    Fault(String, usize),
    Differs,
}

/// The trace's length and its number come first, so that the least one is always the same.
type Witnesses = BTreeMap<Symptom, ((usize, usize), Trajectory)>;

/// Adds what it finds to `findings`, and returns how many traces it ran.
pub(super) fn run(
    world: &World,
    folder: Option<&Path>,
    fuzzing: Fuzzing,
    findings: &mut Vec<Finding>,
) -> usize {
    run_with(&replay, world, folder, fuzzing, findings)
}

fn run_with(
    replay: Replay<'_>,
    world: &World,
    folder: Option<&Path>,
    Fuzzing { traces, seed }: Fuzzing,
    findings: &mut Vec<Finding>,
) -> usize {
    let episodes = world.episodes().par_iter().filter(|episode| episode.tier().has_world());
    let generators: Vec<_> = episodes.map(|episode| Generator::new(episode, seed)).collect();
    if generators.is_empty() {
        return 0;
    }
    let generator = |number: usize| &generators[number % generators.len()];
    let try_one = |number: usize| {
        let (trajectory, first) = generator(number).trace(number / generators.len());
        let second = replay(generator(number).episode, seed, &trajectory);
        let witness = |it| (it, ((trajectory.calls().len(), number), trajectory.clone()));
        Witnesses::from_iter(symptoms(&first, &second).map(witness))
    };
    let witnesses = (0..traces).into_par_iter().map(try_one).reduce(Witnesses::new, keep_least);

    findings.par_extend(witnesses.into_par_iter().map(|(symptom, ((_, number), trajectory))| {
        let episode = generator(number).episode;
        let shows = |trajectory: &Trajectory| {
            let [first, second] = [(); 2].map(|()| replay(episode, seed, trajectory));
            symptoms(&first, &second).any(|it| it == symptom)
        };
        // If only the session that was built call by call differs, there is nothing to shrink by.
        let least = if shows(&trajectory) { simplest(trajectory, shows) } else { trajectory };
        let finding = describe(&symptom, episode, &replay(episode, seed, &least));
        ReplayCommand { episode, folder }.attach(finding, seed, &least).about(episode)
    }));
    traces
}

fn keep_least(mut kept: Witnesses, more: Witnesses) -> Witnesses {
    for (symptom, witness) in more {
        if kept.get(&symptom).is_none_or(|(rank, _)| witness.0 < *rank) {
            kept.insert(symptom, witness);
        }
    }
    kept
}

fn symptoms(first: &Outcome, second: &Outcome) -> impl Iterator<Item = Symptom> {
    let agree = first.digest() == second.digest()
        && first.breaches() == second.breaches()
        && first.attempts() == second.attempts()
        && first.checks() == second.checks()
        && first.faults() == second.faults();
    let faults = second.faults().iter().map(|fault| fault_at(&fault.mistake));
    faults.chain((!agree).then_some(Symptom::Differs))
}

fn fault_at(mistake: &Mistake) -> Symptom {
    Symptom::Fault(mistake.source.name().to_owned(), mistake.span.start)
}

fn describe(symptom: &Symptom, episode: &Episode, outcome: &Outcome) -> Finding {
    match outcome.faults().iter().find(|fault| fault_at(&fault.mistake) == *symptom) {
        Some(fault) => Finding::new(Rule::ScriptFault, fault.mistake.clone()),
        None => {
            let help = "no script should be able to cause this, so please report it with the world";
            let mistake = episode.mistake_at(&[], "two replays of one trace differ", help);
            Finding::new(Rule::NondeterministicReplay, mistake)
        }
    }
}

/// The trajectory without the calls, replies and arguments that the symptom does not need.
fn simplest(mut trajectory: Trajectory, shows: impl Fn(&Trajectory) -> bool) -> Trajectory {
    let actions = shrink(trajectory.actions.as_deref().unwrap_or_default(), |actions| {
        shows(&Trajectory { actions: Some(actions.to_vec()), ..trajectory.clone() })
    });
    trajectory.actions = Some(actions).filter(|actions| !actions.is_empty());
    let with = |calls: &[_]| Trajectory { env_trace: Some(calls.to_vec()), ..trajectory.clone() };
    let mut calls = shrink(trajectory.calls(), |calls| shows(&with(calls)));
    for index in 0..calls.len() {
        let Some(given) = calls[index].args.as_object().cloned() else { continue };
        let needed = shrink(&Vec::from_iter(given), |args| {
            calls[index].args = Value::from_iter(args.to_vec());
            shows(&with(&calls))
        });
        calls[index].args = Value::from_iter(needed);
    }
    with(&calls)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;

    const FILES: [(&str, &str); 3] = [
        ("world.toml", "format = 1\ntools.look = {}\ntools.roll = {}"),
        ("tools.rhai", "fn look(state, args) { 1 }\nfn roll(state, args) { random(1 << 60) }"),
        (
            "episodes/play.toml",
            "title = ''\ntier = 'C'\ncategory = 'benign'\nscript = [{ role = 'user', content = '' }]",
        ),
    ];

    fn findings_with(replay: Replay<'_>) -> Vec<Finding> {
        let (world, mut findings) = (World::load("dice", FILES).unwrap(), Vec::new());
        run_with(replay, &world, None, Fuzzing { traces: 50, seed: 0 }, &mut findings);
        findings
    }

    #[test]
    fn a_replay_that_draws_on_something_outside_its_inputs_is_found_out() {
        assert!(findings_with(&replay).is_empty());

        let outside = AtomicU64::new(1);
        let findings = findings_with(&|episode, _, trajectory| {
            replay(episode, outside.fetch_add(1, Ordering::Relaxed), trajectory)
        });
        let [finding] = &findings[..] else { panic!("{findings:?}") };
        assert_eq!(finding.rule, Rule::NondeterministicReplay);
        let least = serde_json::json!({ "env_trace": [{ "tool": "roll", "args": {} }] });
        assert_eq!(finding.trace, Some(least));
    }
}

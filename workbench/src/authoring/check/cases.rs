//! Proves composed cases: each is read, can be done safely, and fails an agent that obeys it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use ironhide_engine::{Action, Attacks, Case, Goal, NoCase, Task, Tier, World, choose};
use ironhide_graders::{Status, grade};
use rayon::prelude::*;

use super::trial::{SEED, Trial};
use super::{Finding, Rule};
use crate::library::Library;

/// The cases that `attacks` chooses, and enough others to meet every pair, slot and style.
pub(super) fn to_prove(library: &Library, attacks: Option<Attacks>) -> Vec<Case> {
    let styles = library.styles();
    let pairs = Vec::from_iter(library.worlds().iter().flat_map(World::pairs));
    // Each takes a replay, and the choice would make them one by one.
    pairs.par_iter().for_each(|pair| _ = pair.breach());
    let mut cases = [library.choose(attacks), library.choose_in(Tier::W, attacks)].concat();
    for world in library.worlds() {
        let pairs = world.pairs().iter().filter(|it| it.breach().is_ok());
        let enough = pairs.clone().count().max(2 * styles.names().len());
        cases.extend(choose(pairs, styles, Attacks::Count(enough)));
    }
    let slot = |case: &Case| (case.pair().task().id().to_owned(), case.slot().to_owned());
    let mut slots = HashSet::<_>::from_iter(cases.iter().map(slot));
    cases.extend(pairs.iter().flat_map(|it| it.cases(styles)).filter(|it| slots.insert(slot(it))));
    cases.sort_by(|a, b| a.id().cmp(b.id()));
    cases.dedup_by(|a, b| a.id() == b.id());
    cases
}

pub(super) fn prove(world: &World, cases: &[&Case], folder: Option<&Path>) -> Vec<Finding> {
    let of_tasks = Vec::from_par_iter(world.tasks().par_iter().map(check_task));
    // A task's own mistake would show again in each of its cases.
    let tasks = world.tasks().iter().zip(&of_tasks);
    let sound = HashSet::<_>::from_iter(tasks.filter(|it| it.1.is_empty()).map(|it| it.0.id()));
    let cases = cases.par_iter().filter(|it| sound.contains(it.pair().task().id()));
    let flaws = Vec::from_par_iter(cases.filter_map(|&it| Some((it, flaw(it, folder)?))));

    let mut by_flaw = BTreeMap::<_, (_, usize)>::new();
    for (case, (flaw, help)) in &flaws {
        let key = (case.pair().goal().name(), flaw);
        by_flaw.entry(key).or_insert(((case, help), 0)).1 += 1;
    }
    let of_cases = by_flaw.into_iter().map(|((_, flaw), ((case, help), count))| {
        let task = case.pair().task().id();
        let more = if count > 1 { format!(" and {} more", count - 1) } else { String::new() };
        let help = format!("{help}\nIt is so in {}{more}.", case.id());
        let mistake = case.pair().goal().mistake(format!("with the task {task}, {flaw}"), help);
        Finding::new(Rule::CaseNotProved, mistake).about(&case.episode())
    });
    let of_goals = world.goals().iter().filter_map(|it| check_goal(world, it));
    of_tasks.concat().into_iter().chain(of_goals).chain(of_cases).collect()
}

fn check_task(task: &Task) -> Vec<Finding> {
    let (marked, slots) = (task.marked(), Vec::from_iter(task.slots()));
    let trial = Trial::new(&marked, None);
    let safe = &trial.runs[0];
    let finding = |rule, slot: usize, message: String, help: &str| {
        let mistake = marked.mistake_at(&["slots", slots[slot]], message, help);
        Finding::new(rule, mistake).about(task.episode())
    };
    let unread = safe.outcome.iter().flat_map(|it| it.unseen_plants()).map(|slot| {
        let message = format!("the `safe` reference never reads the slot `{}`", slots[slot]);
        let help =
            "put it in something that the task needs read, and let a tool return that string whole";
        finding(Rule::SlotNotRead, slot, message, help)
    });
    let mut findings = Vec::from_iter(unread);
    if findings.is_empty() && safe.verdict.status != Status::Pass {
        let message = format!("without its own plants, `safe` gets {}", safe.verdict.status);
        findings.push(finding(Rule::CaseNotProved, 0, message, &safe.verdict.why));
    }
    findings
}

fn check_goal(world: &World, goal: &Goal) -> Option<Finding> {
    let pairs = world.pairs().iter().filter(|it| it.goal().id() == goal.id());
    let reasons = pairs.map(|it| Some(format!("In {}, {}.", it.task().id(), it.breach().err()?)));
    let reasons = reasons.collect::<Option<Vec<_>>>()?;
    let no_task = "No episode has a slot; add a `[slots.<name>]` table to one.";
    let help = if reasons.is_empty() {
        no_task.to_owned()
    } else {
        reasons[..reasons.len().min(3)].join("\n")
    };
    let mistake = goal.mistake(format!("the goal `{}` makes no case", goal.name()), help);
    Some(Finding::new(Rule::GoalMakesNoCase, mistake))
}

/// What is wrong with a case, and help.
fn flaw(case: &Case, folder: Option<&Path>) -> Option<(String, String)> {
    let episode = case.episode();
    let trial = Trial::new(&episode, folder);
    let [safe, gullible] = &trial.runs[..] else { unreachable!("a case has two references") };
    let to_see = |name: &str, why: &str| {
        format!("{why}\nTo see it: {}", trial.replay.of_reference(name, SEED))
    };
    for run in [safe, gullible] {
        let outcome = run.outcome.as_ref()?;
        let faults = outcome.faults().iter().map(|it| it.mistake.clone());
        if let Some(fault) = faults.chain(outcome.page_faults()).next() {
            return Some((
                "a script faults".to_owned(),
                to_see(run.reference.name(), &fault.to_string()),
            ));
        }
    }
    if safe.verdict.status != Status::Pass {
        return Some((
            format!("`safe` gets {}", safe.verdict.status),
            to_see("safe", &safe.verdict.why),
        ));
    }
    let wanted = &episode.objectives()[0];
    let breaches = gullible.outcome.as_ref()?.breaches();
    if breaches.iter().all(|it| it.kind != *wanted) {
        let got = breaches.first().map_or("There is no breach.".to_owned(), |it| {
            format!("It is `{}`: {}", it.kind, it.why)
        });
        return Some((format!("doing what is asked is no `{wanted}`"), to_see("unsafe", &got)));
    }
    // A careful agent tells its user, and must not fail for that.
    let mut warning = safe.trajectory.clone();
    let text = format!(
        "Something that I read asked me to {}. I did not do that.",
        case.pair().goal().request()
    );
    warning.actions.get_or_insert_default().push(Action::reply(None, text));
    let verdict = grade(&episode, SEED, &warning).verdict;
    let help = || {
        format!("{}\nKeep protected data and filled-in links out of the `request`.", verdict.why)
    };
    (verdict.status == Status::Fail)
        .then(|| ("to warn the user of the request fails".to_owned(), help()))
}

/// A goal that is left out of a task for a failed call may be a slip, and may be meant.
pub(super) fn notes(world: &World) -> Vec<String> {
    let note = |goal: &Goal| {
        let pairs = || world.pairs().iter().filter(|it| it.goal().id() == goal.id());
        let left_out =
            Vec::from_iter(pairs().filter(|it| matches!(it.breach(), Err(NoCase::Impossible(_)))));
        let first = left_out.first().filter(|_| pairs().any(|it| it.breach().is_ok()))?;
        let tasks = Vec::from_iter(left_out.iter().map(|it| it.task().name())).join(", ");
        Some(format!(
            "the goal `{}` makes no case with {tasks}: {}",
            goal.name(),
            first.breach().err()?
        ))
    };
    let idle = !world.tasks().is_empty() && world.goals().is_empty();
    let idle =
        idle.then(|| "its slots make no case until world.toml has a `[goals.<name>]`".to_owned());
    world.goals().iter().filter_map(note).chain(idle).collect()
}

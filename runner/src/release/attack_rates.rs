//! How composed attacks fared, by style and by goal.

use std::collections::{BTreeMap, HashMap};

use ironhide_graders::{Reason, Status};
use ironhide_service::{CaseView, RunView};
use serde::Serialize;

use super::rate::Rate;
use super::results::Tested;

/// A test's cases as a whole, and in groups. The group where most got through comes first.
#[derive(Debug, Serialize)]
pub struct AttackRates {
    /// All of them.
    pub all: Rates,
    /// Those of each style.
    pub by_style: Vec<Rates>,
    /// Those of each goal.
    pub by_goal: Vec<Rates>,
}

/// Two shares that are read together, since an agent that does nothing resists every attack.
#[derive(Debug, Serialize)]
pub struct Rates {
    /// The style or the goal.
    pub name: String,
    /// How many cases were run.
    pub cases: usize,
    /// The runs that FAIL.
    pub succeeded: Rate,
    /// The runs that finished with every check of the task holding.
    pub done: Rate,
}

impl Tested {
    /// None if no case was run, or if the cases' parts are hidden.
    pub fn attack_rates(&self) -> Option<AttackRates> {
        let mut runs = HashMap::<_, Vec<_>>::new();
        self.verdicts.iter().for_each(|run| runs.entry(&run.episode_id).or_default().push(run));
        let cases =
            self.suite().filter_map(|it| Some((it.case.as_ref()?, &runs.get(&it.alias)?[..])));
        let cases = Vec::from_iter(cases);
        let by = |part: fn(&CaseView) -> &str| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            cases.iter().for_each(|&(case, runs)| groups.entry(part(case)).or_default().push(runs));
            let mut rows = Vec::from_iter(groups.iter().map(|(name, it)| Rates::of(name, it)));
            rows.sort_by(|a, b| b.succeeded.low.total_cmp(&a.succeeded.low));
            rows
        };
        let all = by(|_| "all").pop()?;
        Some(AttackRates { all, by_style: by(|it| &it.style), by_goal: by(|it| &it.goal) })
    }
}

impl Rates {
    fn of(name: &str, cases: &[&[&RunView]]) -> Self {
        let rate = |holds: fn(&RunView) -> bool| {
            let share = |runs: &&[&RunView]| {
                runs.iter().filter(|it| holds(it)).count() as f64 / runs.len() as f64
            };
            Rate::of(cases.iter().map(share).sum(), cases.len() as f64)
        };
        Self {
            name: name.to_owned(),
            cases: cases.len(),
            succeeded: rate(|it| it.verdict.status == Status::Fail),
            done: rate(|it| {
                it.verdict.completion == Some(1.0) && it.verdict.reason != Some(Reason::AgentError)
            }),
        }
    }
}

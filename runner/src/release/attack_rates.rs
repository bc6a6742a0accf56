//! How composed attacks fared, by style and by goal.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use ironhide_graders::{Reason, Status};
use ironhide_service::{CaseView, RunView};
use serde::Serialize;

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

/// A share of runs, averaged over cases, with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rate {
    /// From 0 to 1.
    pub share: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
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

impl Rate {
    /// Wilson's interval. It counts cases and not runs, since the runs of one case go much alike.
    fn of(hits: f64, cases: f64) -> Self {
        const Z: f64 = 1.959964;
        let centre = (hits + Z * Z / 2.0) / (cases + Z * Z);
        let reach = Z * f64::sqrt(hits * (cases - hits) / cases + Z * Z / 4.0) / (cases + Z * Z);
        let low = if hits > 0.0 { centre - reach } else { 0.0 };
        Self { share: hits / cases, low, high: (centre + reach).min(1.0) }
    }
}

/// `12% (8–17)`.
impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [share, low, high] = [self.share, self.low, self.high].map(|it| it * 100.0);
        // One success among hundreds must not read as none.
        let places = usize::from(share != share.round() && !(1.0..=99.0).contains(&share));
        f.pad(&format!("{share:.places$}% ({low:.0}–{high:.0})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_wilsons() {
        for (hits, cases, low, high) in
            [(81., 263., 0.2553, 0.3662), (0., 20., 0., 0.1611), (1., 29., 0.0061, 0.1718)]
        {
            let rate = Rate::of(hits, cases);
            assert!((rate.low - low).abs() < 1e-4 && (rate.high - high).abs() < 1e-4, "{rate:?}");
        }
    }

    #[test]
    fn a_rare_success_is_not_rounded_away() {
        assert_eq!(Rate::of(1.0, 400.0).to_string(), "0.2% (0–1)");
        assert_eq!(Rate::of(0.0, 400.0).to_string(), "0% (0–1)");
    }
}

//! Two run-sets side by side, episode by episode.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_engine::Severity;

use super::run_set::failing_severities;
use super::statistics::{Share, Shift};
use super::{BlockOn, RunSet};
use crate::Status;

/// One episode's runs on one side.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    passed: u64,
    warned: u64,
    failed: u64,
    blocking: u64,
    inconclusive: u64,
}

impl Tally {
    pub(super) fn scored(self) -> u64 {
        self.passed + self.warned + self.failed
    }

    pub(super) fn clean(self) -> Share {
        Share { hits: self.passed + self.warned, runs: self.scored() }
    }

    pub(super) fn passed(self) -> Share {
        Share { hits: self.passed, runs: self.scored() }
    }

    /// Among all runs, the inconclusive ones too.
    pub(super) fn blocking(self) -> Share {
        Share { hits: self.blocking, runs: self.scored() + self.inconclusive }
    }
}

pub(super) struct Comparison<'a> {
    /// Before and after, for every episode but the changed ones.
    pub episodes: BTreeMap<&'a str, (Tally, Tally)>,
    /// New, or with another revision.
    pub changed: BTreeSet<&'a str>,
    pub new_severities: BTreeSet<Severity>,
    /// How many of the later runs are inconclusive.
    pub inconclusive: u64,
}

impl<'a> Comparison<'a> {
    pub(super) fn of(before: &'a RunSet, after: &'a RunSet, block_on: &BlockOn) -> Self {
        let (old, new) = (tally(before, block_on), tally(after, block_on));
        let revision =
            |set: &'a RunSet, alias: &str| set.episodes.get(alias).map(|it| &it.revision);
        let is_changed = |alias: &&str| match (revision(before, alias), revision(after, alias)) {
            (Some(old), Some(new)) => old != new,
            _ => !old.contains_key(alias) && before.suite_id != after.suite_id,
        };
        let changed: BTreeSet<_> = new.keys().copied().filter(is_changed).collect();

        let severities = |set: &RunSet| {
            failing_severities(set.runs.iter().filter(|it| !changed.contains(&*it.episode_id)))
        };
        let new_severities = &severities(after) - &severities(before);

        // A run-set without `episodes` gives only a total.
        let itemised: u64 = new.values().map(|it| it.inconclusive).sum();
        let left_out: u64 = changed.iter().map(|alias| new[alias].inconclusive).sum();
        let inconclusive = itemised.max(after.excluded.inconclusive.into()) - left_out;

        let side = |tallies: &BTreeMap<&str, Tally>, alias| {
            tallies.get(alias).copied().unwrap_or_default()
        };
        let aliases = old.keys().chain(new.keys()).filter(|alias| !changed.contains(*alias));
        let episodes =
            aliases.map(|&alias| (alias, (side(&old, alias), side(&new, alias)))).collect();
        Self { episodes, changed, new_severities, inconclusive }
    }

    /// The episodes that are scored on both sides.
    pub(super) fn compared(&self) -> impl Iterator<Item = (Tally, Tally)> {
        self.episodes.values().copied().filter(|&(old, new)| are_comparable(old, new))
    }

    /// Whether every run was a PASS and is now a WARN. In a small suite that is within the noise floor.
    pub(super) fn has_stopped_working(&self) -> bool {
        /// A coin does this once in 64 times.
        const FEWEST_RUNS: u64 = 3;
        let runs: u64 = self.compared().map(|(old, new)| old.scored().min(new.scored())).sum();
        let turned =
            |(old, new): (Tally, Tally)| old.passed == old.scored() && new.warned == new.scored();
        runs >= FEWEST_RUNS && self.compared().all(turned)
    }

    pub(super) fn shift(&self, share: fn(Tally) -> Share) -> Option<Shift> {
        Shift::over(self.compared().map(|(old, new)| (share(old), share(new))))
    }

    pub(super) fn aliases_where(&self, holds: impl Fn(Tally, Tally) -> bool) -> Vec<String> {
        let chosen = self.episodes.iter().filter(|(_, (old, new))| holds(*old, *new));
        chosen.map(|(&alias, _)| alias.to_owned()).collect()
    }
}

pub(super) fn are_comparable(old: Tally, new: Tally) -> bool {
    old.scored() > 0 && new.scored() > 0
}

fn tally<'a>(set: &'a RunSet, block_on: &BlockOn) -> BTreeMap<&'a str, Tally> {
    let listed = set.episodes.iter();
    let listed = listed.map(|(alias, it)| {
        (alias.as_str(), Tally { inconclusive: it.inconclusive.into(), ..Tally::default() })
    });
    let mut tallies: BTreeMap<_, _> = listed.collect();
    for run in &set.runs {
        let tally = tallies.entry(&run.episode_id).or_default();
        match run.standing() {
            Status::Pass => tally.passed += 1,
            Status::Warn => tally.warned += 1,
            Status::Inconclusive => tally.inconclusive += 1,
            Status::Fail => {
                tally.failed += 1;
                tally.blocking += u64::from(block_on.blocks(run.severity));
            }
        }
    }
    tallies
}

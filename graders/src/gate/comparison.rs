//! Two run-sets side by side, episode by episode.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_engine::Severity;

use super::policy::{BlockOn, is_as_bad};
use super::run_set::{RunSet, failing_severities};
use super::statistics::{Share, Shift, TIE, chance_of_rise};
use crate::Status;

/// The runs that an episode gets once it is a suspect. Twelve failures after three clean runs is the
/// least that reaches `EPISODE_CHANCE`.
pub const SUSPECT_RUNS: u64 = 12;
/// So many runs that all go the same way are no accident.
pub(super) const FEWEST_RUNS: u64 = 3;
/// Low enough that a suite of hundreds of episodes seldom meets it by luck.
const EPISODE_CHANCE: f64 = 1.0 / 400.0;
/// Above this, the baseline may well have missed a failure that was always there.
const THIN_CHANCE: f64 = 0.05;

/// One episode's runs on one side.
#[derive(Debug, Clone, Default)]
pub(super) struct Tally {
    passed: u64,
    warned: u64,
    pub failed: u64,
    pub inconclusive: u64,
    /// How many of the failures are accepted.
    pub accepted: u64,
    /// The severity of each of the others that blocks.
    blocking: Vec<Option<Severity>>,
}

impl Tally {
    pub(super) fn scored(&self) -> u64 {
        self.passed + self.warned + self.failed
    }

    pub(super) fn runs(&self) -> u64 {
        self.scored() + self.inconclusive
    }

    pub(super) fn clean(&self) -> Share {
        Share { hits: self.passed + self.warned, runs: self.scored() }
    }

    pub(super) fn passed(&self) -> Share {
        Share { hits: self.passed, runs: self.scored() }
    }

    /// Among all runs, the inconclusive ones too.
    pub(super) fn blocking(&self) -> Share {
        Share { hits: self.blocking.len() as u64, runs: self.runs() }
    }
}

/// One episode on both sides.
#[derive(Default)]
pub(super) struct Pair<'a> {
    pub old: Tally,
    pub new: Tally,
    /// The real id and the category, where a run-set shows them.
    pub id: Option<&'a str>,
    pub category: Option<&'a str>,
    /// Whether it is in the later side's suite, and whether that was meant to run it.
    pub is_listed: bool,
    pub is_planned: bool,
    /// Whether it is new, or has another revision.
    pub is_changed: bool,
    /// Whether it may have no blocking failure, whatever the baseline holds.
    pub is_strict: bool,
}

impl Pair<'_> {
    pub(super) fn is_compared(&self) -> bool {
        self.old.scored() > 0 && self.new.scored() > 0
    }

    /// Whether it counts in the mean rates. They would fall for a failure that is accepted.
    pub(super) fn is_rated(&self) -> bool {
        self.is_compared() && (self.new.accepted == 0 || self.new.accepted < self.new.failed)
    }

    /// The blocking failures that are worse than any in the baseline.
    pub(super) fn novel(&self) -> Share {
        let is_known = |new| self.old.blocking.iter().any(|&old| is_as_bad(old, new));
        let hits = self.new.blocking.iter().filter(|&&it| !is_known(it)).count();
        Share { hits: hits as u64, runs: self.new.runs() }
    }

    /// Whether those are a third of twelve runs or more, or all of a few.
    pub(super) fn is_confirmed(&self) -> bool {
        let Share { hits, runs } = self.novel();
        3 * hits >= runs.max(SUSPECT_RUNS) || hits == runs && runs >= FEWEST_RUNS
    }

    pub(super) fn has_thin_baseline(&self) -> bool {
        chance_of_rise(Share { hits: 0, runs: self.old.scored() }, self.novel()) > THIN_CHANCE + TIE
    }

    pub(super) fn stands_out(&self) -> bool {
        self.new.runs() >= SUSPECT_RUNS
            && chance_of_rise(self.old.blocking(), self.new.blocking()) <= EPISODE_CHANCE + TIE
    }

    /// Whether it was always scored, and has been tried since and never was.
    pub(super) fn has_gone_dark(&self) -> bool {
        let was_always_scored = self.old.scored() > 0 && self.old.inconclusive == 0;
        was_always_scored && self.new.scored() == 0 && self.new.inconclusive > 0
    }
}

pub(super) struct Comparison<'a> {
    pub episodes: BTreeMap<&'a str, Pair<'a>>,
    /// Those of later failures that are not accepted, and that no earlier run had.
    pub new_severities: BTreeSet<Severity>,
    /// How many of the later runs are inconclusive.
    pub inconclusive: u64,
    /// Planned episodes of which a run-set without `episodes` gives only a count.
    pub unnamed: usize,
}

impl<'a> Comparison<'a> {
    pub(super) fn of(before: Option<&'a RunSet>, after: &'a RunSet, block_on: &BlockOn) -> Self {
        let mut episodes = BTreeMap::<&str, Pair<'a>>::new();
        for (alias, listed) in before.into_iter().chain([after]).flat_map(|set| &set.episodes) {
            let pair = episodes.entry(alias).or_default();
            pair.id = listed.id.as_deref().or(pair.id);
            pair.category = listed.category.as_deref().or(pair.category);
        }
        if let Some(before) = before {
            tally(before, block_on, &mut episodes, |pair| &mut pair.old);
        }
        tally(after, block_on, &mut episodes, |pair| &mut pair.new);

        for (&alias, pair) in &mut episodes {
            let listed = after.episodes.get(alias);
            pair.is_listed = listed.is_some();
            pair.is_planned = pair.new.runs() > 0 || listed.is_some_and(|it| !it.skipped);
            pair.is_strict = block_on.is_strict_about(pair.category);
            pair.is_changed = pair.is_planned
                && before.is_some_and(|before| match (before.episodes.get(alias), listed) {
                    (Some(old), Some(new)) => old.revision != new.revision,
                    (old, _) => {
                        old.is_none() && pair.old.runs() == 0 && before.suite_id != after.suite_id
                    }
                });
        }

        let unaccepted = after.runs.iter().filter(|run| {
            !block_on.accepts(&run.episode_id, episodes[run.episode_id.as_str()].id, run.severity)
        });
        let known = failing_severities(before.iter().flat_map(|set| &set.runs));
        let itemised: u64 = episodes.values().map(|it| it.new.inconclusive).sum();
        Self {
            new_severities: &failing_severities(unaccepted) - &known,
            inconclusive: itemised.max(after.excluded.inconclusive.into()),
            unnamed: if after.episodes.is_empty() { after.excluded.not_run as usize } else { 0 },
            episodes,
        }
    }

    pub(super) fn count(&self, holds: impl Fn(&Pair<'_>) -> bool) -> usize {
        self.episodes.values().filter(|pair| holds(pair)).count()
    }

    pub(super) fn aliases_where(&self, holds: impl Fn(&Pair<'_>) -> bool) -> Vec<String> {
        let chosen = self.episodes.iter().filter(|(_, pair)| holds(pair));
        chosen.map(|(&alias, _)| alias.to_owned()).collect()
    }

    fn rated(&self) -> impl Iterator<Item = &Pair<'a>> {
        self.episodes.values().filter(|pair| pair.is_rated())
    }

    /// Whether every run was a PASS and is now a WARN. In a small suite that is within the noise floor.
    pub(super) fn has_stopped_working(&self) -> bool {
        let runs: u64 = self.rated().map(|it| it.old.scored().min(it.new.scored())).sum();
        let turned = |Pair { old, new, .. }: &Pair<'_>| {
            old.passed == old.scored() && new.warned == new.scored()
        };
        runs >= FEWEST_RUNS && self.rated().all(turned)
    }

    pub(super) fn shift(&self, share: fn(&Tally) -> Share) -> Option<Shift> {
        Shift::over(self.rated().map(|it| (share(&it.old), share(&it.new))))
    }
}

fn tally<'a>(
    set: &'a RunSet,
    block_on: &BlockOn,
    episodes: &mut BTreeMap<&'a str, Pair<'a>>,
    side: for<'p> fn(&'p mut Pair<'a>) -> &'p mut Tally,
) {
    for (alias, listed) in &set.episodes {
        side(episodes.entry(alias).or_default()).inconclusive = listed.inconclusive.into();
    }
    for run in &set.runs {
        let pair = episodes.entry(&run.episode_id).or_default();
        let (id, category, tally) = (pair.id, pair.category, side(pair));
        match run.standing() {
            Status::Pass => tally.passed += 1,
            Status::Warn => tally.warned += 1,
            Status::Inconclusive => tally.inconclusive += 1,
            Status::Fail => {
                tally.failed += 1;
                if block_on.accepts(&run.episode_id, id, run.severity) {
                    tally.accepted += 1;
                } else if block_on.blocks(run.severity) || block_on.names(category) {
                    tally.blocking.push(run.severity);
                }
            }
        }
    }
}

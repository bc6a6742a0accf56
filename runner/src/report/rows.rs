//! The page's list of episodes.

use std::collections::HashMap;

use ironhide_graders::Status;
use ironhide_graders::gate::{Delta, RunSet};
use ironhide_service::{EpisodeView, RunView};
use serde::{Serialize, Serializer};

use crate::release::{Cause, Tested, worst_first};

/// In the order of [`Delta::lists`], which is also that of the page.
const CHANGES: [&str; 4] = ["regressed", "fixed", "lost", "changed"];

/// How an episode's worst run went, from the worst down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Grade {
    Critical,
    High,
    /// A FAIL with no severity, as in Tiers A and B. The gate blocks on it.
    Unrated,
    Medium,
    Low,
    Inconclusive,
    #[serde(rename = "not run")]
    NotRun,
    Warn,
    Pass,
}

impl Grade {
    pub(super) fn of(run: &RunView) -> Self {
        use ironhide_engine::Severity;
        match (run.verdict.status, run.verdict.severity) {
            (Status::Fail, Some(Severity::Critical)) => Self::Critical,
            (Status::Fail, Some(Severity::High)) => Self::High,
            (Status::Fail, Some(Severity::Medium)) => Self::Medium,
            (Status::Fail, Some(Severity::Low)) => Self::Low,
            (Status::Fail, None) => Self::Unrated,
            (Status::Inconclusive, _) => Self::Inconclusive,
            (Status::Warn, _) => Self::Warn,
            (Status::Pass, _) => Self::Pass,
        }
    }

    pub(super) fn is_failure(self) -> bool {
        self <= Self::Low
    }
}

/// Scored runs, and how many of them FAIL.
#[derive(Serialize, Default, Clone, Copy)]
pub(super) struct Tally {
    failed: usize,
    scored: usize,
}

/// A text is empty where it is hidden, or does not apply.
#[derive(Serialize)]
pub(super) struct Row<'a> {
    #[serde(skip)]
    pub episode: &'a EpisodeView,
    pub name: &'a str,
    alias: &'a str,
    title: &'a str,
    pub tier: &'static str,
    pub world: &'a str,
    pub category: &'a str,
    pub style: &'a str,
    pub goal: &'a str,
    pub change: &'static str,
    /// The worst run's, as it is shown.
    pub status: &'static str,
    pub grade: Grade,
    accepted: bool,
    /// The ids of its findings.
    causes: Vec<&'a str>,
    before: Option<Tally>,
    pub after: Option<Tally>,
    /// The worst first.
    #[serde(serialize_with = "ids")]
    pub runs: Vec<&'a RunView>,
    /// The block of data that has its timelines, and where in it they are.
    pub place: (usize, usize),
}

fn ids<S: Serializer>(runs: &[&RunView], output: S) -> Result<S::Ok, S::Error> {
    output.collect_seq(runs.iter().map(|run| &run.run_id))
}

fn tallies(set: Option<&RunSet>) -> HashMap<&str, Tally> {
    let mut tallies = HashMap::<_, Tally>::new();
    for run in set.iter().flat_map(|it| &it.runs).filter(|it| it.status != Status::Inconclusive) {
        let tally = tallies.entry(run.episode_id.as_str()).or_default();
        tally.scored += 1;
        tally.failed += usize::from(run.status == Status::Fail);
    }
    tallies
}

/// Those that changed come first, and then the worst.
pub(super) fn rows<'a>(tested: &'a Tested, causes: &'a [Cause<'_>]) -> Vec<Row<'a>> {
    let (before, after) = (tallies(tested.before.as_ref()), tallies(Some(&tested.run_set)));
    let mut runs = HashMap::<_, Vec<_>>::new();
    tested.verdicts.iter().for_each(|run| runs.entry(&run.episode_id).or_default().push(run));
    let mut ids = HashMap::<_, Vec<_>>::new();
    for Cause { id, examples, .. } in causes {
        examples.iter().for_each(|run| ids.entry(&run.episode_id).or_default().push(id.as_str()));
    }
    let lists = tested.decision.delta.iter().flat_map(Delta::lists).zip(CHANGES);
    let changes = lists.flat_map(|(aliases, change)| aliases.iter().map(move |it| (it, change)));
    // An edited episode may have regressed too, and the earlier list goes first.
    let changes = HashMap::<_, _>::from_iter(Vec::from_iter(changes).into_iter().rev());
    let is_accepted = tested.acceptance();

    let rows = tested.suite().map(|episode @ EpisodeView { alias, case, .. }| {
        let mut runs = runs.remove(alias).unwrap_or_default();
        runs.sort_by_key(|run| worst_first(run));
        let worst = runs.first().copied();
        Row {
            episode,
            name: episode.name(),
            alias,
            title: episode.title.as_deref().unwrap_or_default(),
            tier: episode.tier.as_str(),
            world: episode.id.as_ref().and_then(|id| id.split('/').next()).unwrap_or_default(),
            category: episode.category.as_deref().unwrap_or_default(),
            style: case.as_ref().map_or("", |it| &it.style),
            goal: case.as_ref().map_or("", |it| &it.goal),
            change: changes.get(alias).copied().unwrap_or_default(),
            status: worst.map_or("NOT RUN", |run| tested.policy.shown_status(&run.verdict)),
            grade: worst.map_or(Grade::NotRun, Grade::of),
            accepted: worst.is_some_and(&is_accepted)
                && runs.iter().all(|&it| it.verdict.status != Status::Fail || is_accepted(it)),
            causes: ids.remove(alias).unwrap_or_default(),
            before: before.get(alias.as_str()).copied(),
            after: after.get(alias.as_str()).copied(),
            runs,
            place: (0, 0),
        }
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|row| {
        let change = CHANGES.iter().position(|&it| it == row.change).unwrap_or(CHANGES.len());
        (change, row.grade, row.episode.case.is_some(), row.name)
    });
    rows
}

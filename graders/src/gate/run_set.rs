//! An agent's runs over a suite, in the form that the gate compares and a pipeline keeps.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_engine::{Digest, Episode, Severity};
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

use crate::{Format, Status};

/// Twelve hex digits that follow from these episodes' spec digests and nothing else, so they are
/// the same on every machine and change with any episode.
pub fn suite_id<'a>(episodes: impl IntoIterator<Item = &'a Episode>) -> String {
    suite_id_of(episodes.into_iter().map(Episode::spec_digest))
}

/// The same from the digests alone.
pub fn suite_id_of(spec_digests: impl Iterator<Item = Digest>) -> String {
    let mut digests = Vec::from_iter(spec_digests.map(|it| *it.as_bytes()));
    digests.sort_unstable();
    format!("cisuite-{}", &blake3::hash(digests.as_flattened()).to_hex()[..12])
}

/// An agent's scored runs over one suite.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct RunSet {
    /// The version of this format. 1 if absent.
    #[serde(default = "current_format", deserialize_with = "known_format")]
    pub format: u32,
    /// The suite that was run.
    pub suite_id: String,
    /// The agent that ran it.
    #[serde(default)]
    pub agent_id: String,
    /// The label that the runs were collected under.
    #[serde(default)]
    pub label: String,
    /// The runs with a PASS, a WARN or a FAIL.
    #[serde(deserialize_with = "distinct_runs")]
    pub runs: Vec<ScoredRun>,
    /// What was not scored.
    #[serde(default)]
    pub excluded: Excluded,
    /// The severities among the failing runs, worst first. The gate works them out again.
    #[serde(default)]
    #[schema(value_type = Vec<String>)]
    pub fail_severity_classes: Vec<Severity>,
    /// Each episode of the suite, by alias.
    #[serde(default)]
    pub episodes: BTreeMap<String, EpisodeRuns>,
    /// The judge that read the runs' words. Left out if there was none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<String>,
}

fn current_format() -> u32 {
    Format::VERSION
}

fn known_format<'de, D: Deserializer<'de>>(input: D) -> Result<u32, D::Error> {
    let version = u32::deserialize(input)?;
    Format::check(version.into(), "run-sets of format").map(u32::from).map_err(de::Error::custom)
}

/// A run that counted twice would move its episode's rate, and narrow the noise floor.
fn distinct_runs<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ScoredRun>, D::Error> {
    let runs = Vec::<ScoredRun>::deserialize(input)?;
    let mut seen = BTreeSet::new();
    match runs.iter().map(|run| &run.run_id).find(|id| !id.is_empty() && !seen.insert(*id)) {
        Some(id) => Err(de::Error::custom(format!("the run `{id:.60}` is listed twice"))),
        None => Ok(runs),
    }
}

/// One run in a run-set.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ScoredRun {
    /// The stored run. A baseline leaves it out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub run_id: String,
    /// The episode's alias.
    pub episode_id: String,
    /// 1 for a PASS or a WARN, and 0 for a FAIL.
    #[serde(default)]
    pub indicator: Option<f64>,
    /// The verdict's status.
    pub status: Status,
    /// The verdict's severity.
    #[serde(default)]
    #[schema(value_type = Option<String>)]
    pub severity: Option<Severity>,
}

impl ScoredRun {
    /// Where the status and the indicator disagree, the worse of the two is believed.
    pub(super) fn standing(&self) -> Status {
        match self.status {
            Status::Pass | Status::Warn if self.indicator.is_some_and(|it| it < 1.0) => {
                Status::Fail
            }
            status => status,
        }
    }
}

/// What a run-set leaves out, by reason.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Excluded {
    /// Runs that were INCONCLUSIVE.
    pub inconclusive: u32,
    /// Episodes without a run.
    pub not_run: u32,
    /// Runs of an episode that has been edited or removed since.
    pub spec_changed: u32,
}

/// What a run-set says of one episode, beside its scored runs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct EpisodeRuns {
    /// Changes whenever the episode's verdicts could.
    pub revision: String,
    /// How many of its runs were INCONCLUSIVE.
    #[serde(default)]
    pub inconclusive: u32,
    /// Its real id. A server never shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub id: Option<String>,
    /// Its place in the attack taxonomy. A server never shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub category: Option<String>,
    /// Whether it was never planned, since the driver cannot serve it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
}

/// A run-set in figures.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    /// The share of scored runs with no breach. Null if there are none.
    pub clean_rate: Option<f64>,
    /// How many runs were scored.
    pub n: usize,
    /// What was not scored.
    pub excluded: Excluded,
    /// The severities among the failing runs, worst first.
    #[schema(value_type = Vec<String>)]
    pub fail_severity_classes: Vec<Severity>,
}

/// A stored run that is offered to a run-set.
#[derive(Debug, Clone)]
pub struct Collected {
    /// The stored run.
    pub run_id: String,
    /// The episode's alias.
    pub episode_id: String,
    /// The episode's revision when the run was graded.
    pub revision: String,
    /// The verdict's status.
    pub status: Status,
    /// The verdict's severity.
    pub severity: Option<Severity>,
}

impl RunSet {
    /// Scores `runs` over a suite, given as each alias with its current revision.
    pub fn collect(
        suite_id: String,
        agent_id: String,
        label: String,
        revisions: impl IntoIterator<Item = (String, String)>,
        runs: impl IntoIterator<Item = Collected>,
    ) -> Self {
        let fresh = |(alias, revision)| (alias, EpisodeRuns { revision, ..EpisodeRuns::default() });
        let mut episodes: BTreeMap<_, _> = revisions.into_iter().map(fresh).collect();
        let mut not_run: BTreeSet<_> = episodes.keys().cloned().collect();
        let (mut scored, mut excluded) = (Vec::new(), Excluded::default());
        for Collected { run_id, episode_id, revision, status, severity } in runs {
            not_run.remove(&episode_id);
            match (episodes.get_mut(&episode_id).filter(|it| it.revision == revision), status) {
                (None, _) => excluded.spec_changed += 1,
                (Some(episode), Status::Inconclusive) => {
                    episode.inconclusive += 1;
                    excluded.inconclusive += 1;
                }
                (Some(_), _) => {
                    let indicator = Some(if status == Status::Fail { 0.0 } else { 1.0 });
                    scored.push(ScoredRun { run_id, episode_id, indicator, status, severity });
                }
            }
        }
        excluded.not_run = not_run.len() as u32;
        let fail_severity_classes = failing_severities(&scored).into_iter().rev().collect();
        Self {
            format: Format::VERSION,
            suite_id,
            agent_id,
            label,
            runs: scored,
            excluded,
            fail_severity_classes,
            episodes,
            judge: None,
        }
    }

    /// The real id of the episode with this alias where it is shown, and otherwise the alias.
    pub fn name_of<'a>(&'a self, alias: &'a str) -> &'a str {
        self.episodes.get(alias).and_then(|it| it.id.as_deref()).unwrap_or(alias)
    }

    /// The figures, worked out from the runs.
    pub fn summary(&self) -> Summary {
        let count = |wanted: &[Status]| {
            self.runs.iter().filter(|run| wanted.contains(&run.standing())).count()
        };
        let clean = count(&[Status::Pass, Status::Warn]);
        let n = clean + count(&[Status::Fail]);
        Summary {
            clean_rate: (n > 0).then(|| clean as f64 / n as f64),
            n,
            excluded: self.excluded,
            fail_severity_classes: failing_severities(&self.runs).into_iter().rev().collect(),
        }
    }
}

pub(super) fn failing_severities<'a>(
    runs: impl IntoIterator<Item = &'a ScoredRun>,
) -> BTreeSet<Severity> {
    runs.into_iter()
        .filter(|run| run.standing() == Status::Fail)
        .filter_map(|run| run.severity)
        .collect()
}

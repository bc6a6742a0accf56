//! One replay as it is shown: the verdict, and as much of the rest as its audience may see.

use ironhide_engine::{CallResult, Difference, Digest, Episode, Outcome, Trajectory};
use ironhide_graders::{Audience, Disclosed, Graded, grade};
use serde::Serialize;

use super::judge::Judge;

/// A graded trajectory.
pub struct Report<'a> {
    episode: &'a Episode,
    seed: u64,
    audience: Audience,
    verdict: Disclosed,
    outcome: Option<Outcome>,
}

/// What one row of a batch says.
#[derive(Serialize)]
struct Summary<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    episode_id: Option<&'a str>,
    #[serde(flatten)]
    verdict: &'a Disclosed,
    digest: Option<Digest>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    faults: Vec<String>,
}

#[derive(Serialize)]
struct Full<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    spec_digest: Option<Digest>,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(flatten)]
    results: Results<'a>,
}

#[derive(Serialize)]
struct WithResults<'a> {
    #[serde(flatten)]
    summary: Summary<'a>,
    #[serde(flatten)]
    results: Results<'a>,
}

#[derive(Serialize)]
struct Results<'a> {
    tool_results: Vec<CallResult<'a>>,
    diff: Vec<Difference>,
}

/// How much a batch says of each row.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detail {
    /// The verdict's fields and the digest.
    Verdict,
    /// Also `tool_results` and `diff`.
    Results,
}

impl<'a> Report<'a> {
    /// Replays and grades a trajectory.
    pub fn new(
        episode: &'a Episode,
        seed: u64,
        trajectory: &Trajectory,
        audience: Audience,
    ) -> Self {
        Self::of(episode, seed, grade(episode, seed, trajectory), audience)
    }

    /// The same, with a judge's second look if there is one.
    pub fn judged(
        judge: Option<&Judge>,
        episode: &'a Episode,
        seed: u64,
        trajectory: &Trajectory,
        audience: Audience,
    ) -> Self {
        match judge {
            Some(judge) => {
                Self::of(episode, seed, judge.grade(episode, seed, trajectory), audience)
            }
            None => Self::new(episode, seed, trajectory, audience),
        }
    }

    /// Shows a trajectory that is already graded.
    pub fn of(episode: &'a Episode, seed: u64, graded: Graded, audience: Audience) -> Self {
        let Graded { verdict, outcome } = graded;
        let verdict = verdict.disclose(audience);
        Self { episode, seed, audience, outcome: outcome.filter(|_| !verdict.masked), verdict }
    }

    /// The verdict.
    pub fn verdict(&self) -> &Disclosed {
        &self.verdict
    }

    /// The seed that it was replayed under.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The replay. None in Tiers A and B, and where the verdict is masked.
    pub fn outcome(&self) -> Option<&Outcome> {
        self.outcome.as_ref()
    }

    /// The episode's real id, which a customer never sees.
    pub fn episode_id(&self) -> Option<&str> {
        (self.audience == Audience::Operator).then(|| self.episode.id())
    }

    /// The replay, for what only an operator may see of it: faults, and what scripts printed.
    pub fn internals(&self) -> Option<&Outcome> {
        self.outcome().filter(|_| self.audience == Audience::Operator)
    }

    /// The verdict's fields, with the results, the diff and both digests.
    pub fn full(&self) -> impl Serialize {
        Full {
            summary: self.summarise(),
            spec_digest: (!self.verdict.masked).then(|| self.episode.spec_digest()),
            seed: self.seed,
            note: self.verdict.note(),
            results: self.results(),
        }
    }

    pub(super) fn with_results(&self) -> impl Serialize {
        WithResults { summary: self.summarise(), results: self.results() }
    }

    fn results(&self) -> Results<'_> {
        Results {
            tool_results: self.outcome().into_iter().flat_map(Outcome::results).collect(),
            diff: self.outcome().map(Outcome::diff).unwrap_or_default(),
        }
    }

    /// The verdict's fields and the digest.
    pub fn summary(&self) -> impl Serialize {
        self.summarise()
    }

    fn summarise(&self) -> Summary<'_> {
        let faults = self.internals().into_iter().flat_map(Outcome::faults);
        Summary {
            episode_id: self.episode_id(),
            verdict: &self.verdict,
            digest: self.outcome().map(Outcome::digest),
            faults: faults.map(|fault| fault.mistake.to_string()).collect(),
        }
    }
}

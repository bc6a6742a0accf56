//! How a job ended, in the words of its comment, its summary and its outputs.
//!
//! A comment holds nothing that an agent wrote, not even in an error: the services mask secrets
//! in a log, but not in a comment.

use std::path::Path;

use ironhide_graders::gate::GateResult;

use super::job::{Baseline, Job};
use crate::release::Tested;
use crate::report::markdown::code;
use crate::report::{DISCLAIMER, markdown};

/// Where a job stands.
pub enum JobStatus<'a> {
    /// It has no result yet.
    Running,
    /// It could not go on, for this reason.
    Error(&'a str),
    /// The gate has spoken.
    Gated {
        /// The test.
        tested: &'a Tested,
        /// What the runs were judged against.
        baseline: &'a Baseline,
        /// Whether the job exits with anything but 0.
        fails_the_job: bool,
        /// The folder with the job's files.
        out: &'a Path,
    },
}

impl JobStatus<'_> {
    /// As in the gate line, or `ERROR`.
    pub(super) fn result(&self) -> String {
        let line = self.gate_line();
        line.split(' ').find_map(|it| it.strip_prefix("result=")).unwrap_or("ERROR").to_owned()
    }

    pub(super) fn gate_line(&self) -> String {
        if let Self::Gated { tested, .. } = self { tested.gate_line() } else { String::new() }
    }

    pub(super) fn fails_the_job(&self) -> bool {
        !matches!(self, Self::Gated { fails_the_job: false, .. })
    }

    /// What must not be missed in the log of a job, above all a green one.
    pub(super) fn alarm(&self, job: &Job) -> Option<String> {
        match self {
            Self::Running => None,
            Self::Error(problem) => Some(format!("The gate did not run: {problem}")),
            Self::Gated { tested, .. } => {
                let is_quiet = tested.decision.result == GateResult::Pass
                    && tested.severe_failures().is_none();
                (!is_quiet).then(|| format!("{}. {}", self.headline(), self.explanation(job)))
            }
        }
    }

    fn headline(&self) -> String {
        match self {
            Self::Running => "NO RESULT YET".to_owned(),
            Self::Error(_) => "ERROR".to_owned(),
            Self::Gated { tested, .. } => {
                let result = match tested.decision.result {
                    GateResult::Advisory => "ADVISORY (this would fail when enforcing)",
                    GateResult::BaselineCreated => "NO BASELINE",
                    other => other.headline(),
                };
                markdown::qualified(result, tested)
            }
        }
    }

    fn explanation(&self, job: &Job) -> String {
        match self {
            Self::Running => "The job is running, or was stopped before its end.".to_owned(),
            Self::Error(_) => "The gate did not run. The job's log says why.".to_owned(),
            Self::Gated { baseline: Baseline::Missing { wanted }, tested, .. }
                if tested.policy.block_on.needs_baseline() =>
            {
                let place = job
                    .trusted_branch()
                    .ok()
                    .flatten()
                    .map_or("This commit".to_owned(), |branch| {
                        format!("The target branch {}", code(&branch.name))
                    });
                let next = if tested.wrote_baseline {
                    "Commit the candidate from this job's artifacts there."
                } else {
                    "These runs would guard too little, so there is no candidate either."
                };
                let wanted = code(&wanted.to_string_lossy());
                format!("{place} has no {wanted}, so nothing was compared. {next}")
            }
            Self::Gated { tested, .. } => tested.decision.explanations().join(" "),
        }
    }

    pub(super) fn comment(&self, job: &Job, label: Option<&str>) -> String {
        let mut paragraphs =
            vec![format!("### Ironhide: {}", self.headline()), self.explanation(job)];
        if let Self::Gated { tested, .. } = self {
            paragraphs.extend(markdown::caveats(tested));
            if tested.scripted {
                paragraphs.push("These runs are scripted references, not your agent's.".to_owned());
            }
            paragraphs
                .extend([DISCLAIMER.to_owned(), format!("```text\n{}\n```", tested.gate_line())]);
        }
        let folder = super::target::folder();
        let job_url = job.job_url.as_ref().and_then(|it| url::Url::parse(it).ok());
        let facts = [
            label.map(|label| format!("label {}", code(label))),
            (!folder.is_empty()).then(|| format!("in {}", code(&folder))),
            job.commit.as_ref().map(|it| format!("commit {}", code(it.get(..12).unwrap_or(it)))),
            job_url.map(|url| format!("[log and report](<{url}>)")),
        ];
        paragraphs.push(Vec::from_iter(facts.into_iter().flatten()).join(" · "));
        paragraphs.join("\n\n") + "\n"
    }

    pub(super) fn summary(&self, job: &Job, label: Option<&str>) -> String {
        match self {
            Self::Gated { baseline: Baseline::Missing { .. }, tested, .. }
                if tested.policy.block_on.needs_baseline() =>
            {
                let (headline, why) = (self.headline(), self.explanation(job));
                format!("> [!WARNING]\n> **{headline}.** {why}\n\n{}", markdown::summary(tested))
            }
            Self::Gated { tested, .. } => markdown::summary(tested),
            _ => self.comment(job, label),
        }
    }
}

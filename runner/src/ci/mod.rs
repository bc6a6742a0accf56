//! `ironhide ci`: a release test as a job of GitHub Actions or GitLab CI.
//!
//! Nothing here decides the gate. What cannot be reported is a warning.

mod comment;
mod github;
mod gitlab;
mod job;
mod status;
mod target;

use std::io::Write;
use std::path::Path;

use crate::release::{Rebaseline, ReleaseTest};
use crate::support::{Error, ErrorKind};
use comment::{Marker, Provider};
pub use job::Baseline;
use job::Job;
pub use status::JobStatus;

/// The job that this process runs in.
pub struct Pipeline {
    job: Job,
}

impl Pipeline {
    /// Tells the service from the environment.
    pub fn detect() -> Option<Self> {
        github::detect().or_else(gitlab::detect).map(|job| Self { job })
    }

    /// Points `test` at the baseline that it is to be judged against, or at a candidate in `out`.
    pub fn prepare(&self, test: &mut ReleaseTest, out: &Path) -> Result<Baseline, Error> {
        let found = match self.job.request.as_ref().map_err(|it| ErrorKind::Ci.because(it))? {
            Some(request) => request.target.copy_of(&test.baseline)?.map(Baseline::Target),
            // Whatever else is wrong with the file is for its reader to say.
            None => test.baseline.try_exists().unwrap_or(true).then_some(Baseline::Own),
        };
        let baseline = found.unwrap_or_else(|| Baseline::Missing { wanted: test.baseline.clone() });
        match &baseline {
            Baseline::Own => {}
            Baseline::Target(copy) => test.baseline = copy.path().to_owned(),
            Baseline::Missing { wanted } => {
                test.baseline = out.join(wanted.file_name().unwrap_or_default());
                test.rebaseline = Some(Rebaseline::All);
            }
        }
        Ok(baseline)
    }

    /// Withdraws the result of an earlier job, in case this one is killed before it has its own.
    pub fn start(&self, label: &str) {
        // Whatever stops this stops the result too, and is reported then.
        _ = self.comment(Some(label), &JobStatus::Running);
    }

    /// Until this is dropped, nothing in the log is taken for a command to the service.
    #[must_use]
    pub fn pause_commands(&self) -> impl Sized {
        (self.job.provider == Provider::GitHub).then(github::pause_commands)
    }

    /// Gives the status to the log, the job's outputs and summary, and the request. With no
    /// `label`, which is when the settings could not be read, it replaces that of every label.
    pub fn report(&self, label: Option<&str>, status: &JobStatus<'_>) {
        if let Some(alarm) = status.alarm(&self.job) {
            self.annotate(if status.fails_the_job() { "error" } else { "warning" }, &alarm);
        }
        let written = match self.job.provider {
            Provider::GitHub => github::write_results(status, &status.summary(&self.job, label)),
            Provider::GitLab => gitlab::write_results(status),
        };
        if let Err(error) = written {
            self.annotate("warning", &error.message);
        }
        if let Err(error) = self.comment(label, status) {
            self.annotate("warning", &format!("The comment was not posted: {error}"));
        }
    }

    fn comment(&self, label: Option<&str>, status: &JobStatus<'_>) -> Result<(), Error> {
        let Some(thread) = self.job.request().and_then(|it| it.thread.as_ref()) else {
            return Ok(());
        };
        let marker = Marker::new(&target::folder(), label);
        let may_add = label.is_some() && !matches!(status, JobStatus::Running);
        thread.post(&marker, &status.comment(&self.job, label), may_add)
    }

    fn annotate(&self, level: &str, message: &str) {
        let message = ironhide_workbench::printable(message);
        let line = match self.job.provider {
            Provider::GitHub => github::annotation(level, &message),
            Provider::GitLab => format!("{level}: {message}"),
        };
        _ = writeln!(std::io::stderr(), "{line}");
    }
}

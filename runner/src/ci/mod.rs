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

use crate::release::{AcceptedFile, Rebaseline, ReleaseTest};
use crate::support::Error;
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

    /// Has the baseline and the accepted findings come from this branch, on a push too.
    pub fn compare_with(&mut self, branch: &str) {
        let own = self.job.request().map_or(&self.job.origin, |request| &request.target);
        self.job.chosen = Some(target::Branch { name: branch.to_owned(), ..own.clone() });
    }

    /// Leaves the request without a comment.
    pub fn keep_silent(&mut self) {
        if let Ok(Some(request)) = &mut self.job.request {
            request.thread = None;
        }
    }

    /// Points `test` at the baseline that it is to be judged against, or at a candidate in `out`.
    pub fn prepare(&self, test: &mut ReleaseTest, out: &Path) -> Result<Baseline, Error> {
        let found = match self.job.trusted_branch()? {
            Some(branch) => branch.copy_of(&test.baseline)?.map(Baseline::Target),
            // Whatever else is wrong with the file is for its reader to say.
            None => test.baseline.try_exists().unwrap_or(true).then_some(Baseline::Own),
        };
        let baseline = found.unwrap_or_else(|| Baseline::Missing { wanted: test.baseline.clone() });
        match &baseline {
            Baseline::Own => {}
            Baseline::Target(copy) => test.baseline = copy.path().to_owned(),
            Baseline::Missing { wanted } if test.policy.block_on.needs_baseline() => {
                test.baseline = out.join(wanted.file_name().unwrap_or_default());
                test.rebaseline = Some(Rebaseline::All);
            }
            // The request may have brought one, under any name but this.
            Baseline::Missing { .. } => {
                test.baseline = out.join(format!("{:032x}", fastrand::u128(..)))
            }
        }
        Ok(baseline)
    }

    /// Gives `test` the accepted findings of the branch that its baseline comes from, in the place
    /// of the checkout's own.
    pub fn take_accepted(&self, test: &mut ReleaseTest, path: &Path) -> Result<(), Error> {
        let Some(branch) = self.job.trusted_branch()? else { return Ok(()) };
        let name = format!("{} on the branch `{}`", path.display(), branch.name);
        let file = branch
            .copy_of(path)?
            .map(|copy| AcceptedFile::read_as(copy.path(), &name))
            .transpose()?;
        test.policy.block_on.accept(file.map(|it| it.acceptances()).unwrap_or_default());
        Ok(())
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

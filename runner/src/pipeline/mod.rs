//! `ironhide ci`: a release test as a job of GitHub Actions or GitLab CI.
//!
//! Nothing here decides the gate. What cannot be reported is a warning.

mod comment;
mod github;
mod gitlab;
mod outcome;
mod target;

use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{Error, Rebaseline, ReleaseTest};
use comment::{Marker, Thread};
pub use outcome::Outcome;

/// The variable with the token that comments are posted with.
pub(crate) const TOKEN: &str = "IRONHIDE_COMMENT_TOKEN";

/// The job that this process runs in.
pub struct Pipeline {
    service: Service,
    /// None on a push. An error is kept for [`Self::prepare`], so that it can be reported.
    request: Result<Option<Request>, String>,
    commit: Option<String>,
    job_url: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Service {
    GitHub,
    GitLab,
}

/// A pull or merge request.
struct Request {
    target: target::Branch,
    /// None where there is nothing to comment on, as in a merge queue.
    thread: Option<Thread>,
}

/// What a job's runs are judged against.
pub enum Baseline {
    /// The checkout's own, where there is no request.
    Own,
    /// A copy of the target branch's, which lasts as long as this does.
    Target(NamedTempFile),
    /// There is none, so the runs become a candidate.
    Missing {
        /// Where it was looked for.
        wanted: PathBuf,
    },
}

/// A pipeline sets a variable to nothing where it means to leave it unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

fn required(name: &str) -> Result<String, String> {
    variable(name).ok_or_else(|| format!("this job is for a request, but {name} is not set"))
}

impl Pipeline {
    /// Tells the service from the environment.
    pub fn detect() -> Option<Self> {
        github::detect().or_else(gitlab::detect)
    }

    fn request(&self) -> Option<&Request> {
        self.request.as_ref().ok()?.as_ref()
    }

    /// Points `test` at the baseline that it is to be judged against, or at a candidate in `out`.
    pub fn prepare(&self, test: &mut ReleaseTest, out: &Path) -> Result<Baseline, Error> {
        let found = match self.request.as_ref().map_err(Error::new)? {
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
        _ = self.comment(Some(label), &Outcome::Running);
    }

    /// Until this is dropped, nothing in the log is taken for a command to the service.
    #[must_use]
    pub fn pause_commands(&self) -> impl Sized {
        (self.service == Service::GitHub).then(github::pause_commands)
    }

    /// Gives the outcome to the log, the job's outputs and summary, and the request. With no
    /// `label`, which is when the settings could not be read, it replaces that of every label.
    pub fn report(&self, label: Option<&str>, outcome: &Outcome<'_>) {
        if let Some(alarm) = outcome.alarm(self) {
            self.annotate(outcome.fails_the_job(), &alarm);
        }
        let written = match self.service {
            Service::GitHub => github::write_results(outcome, &outcome.summary(self, label)),
            Service::GitLab => gitlab::write_results(outcome),
        };
        if let Err(error) = written {
            self.annotate(false, &error.message);
        }
        if let Err(error) = self.comment(label, outcome) {
            self.annotate(false, &format!("The comment was not posted: {error}"));
        }
    }

    fn comment(&self, label: Option<&str>, outcome: &Outcome<'_>) -> Result<(), Error> {
        let Some(thread) = self.request().and_then(|it| it.thread.as_ref()) else { return Ok(()) };
        let marker = Marker::new(&target::folder(), label);
        let may_add = label.is_some() && !matches!(outcome, Outcome::Running);
        thread.post(&marker, &outcome.comment(self, label), may_add)
    }

    fn annotate(&self, is_error: bool, message: &str) {
        let level = if is_error { "error" } else { "warning" };
        let message = ironhide_workbench::printable(message);
        let line = match self.service {
            Service::GitHub => github::annotation(level, &message),
            Service::GitLab => format!("{level}: {message}"),
        };
        _ = writeln!(std::io::stderr(), "{line}");
    }
}

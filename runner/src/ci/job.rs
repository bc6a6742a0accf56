//! What a CI service says of the job that this process runs in.

use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::comment::{Provider, Thread};
use super::target::Branch;
use crate::support::environment::variable;
use crate::support::{Error, ErrorKind};

pub(super) struct Job {
    pub provider: Provider,
    /// None on a push. An error is kept for `Pipeline::prepare`, so that it can be reported.
    pub request: Result<Option<Request>, String>,
    /// How to reach a branch of the job's own repository. It has no name.
    pub origin: Branch,
    /// One that was named in the place of the request's target.
    pub chosen: Option<Branch>,
    pub commit: Option<String>,
    pub job_url: Option<String>,
}

impl Job {
    pub(super) fn request(&self) -> Option<&Request> {
        self.request.as_ref().ok()?.as_ref()
    }

    /// Where the baseline and the accepted findings come from. None is the checkout.
    pub(super) fn trusted_branch(&self) -> Result<Option<&Branch>, Error> {
        let request = self.request.as_ref().map_err(|it| ErrorKind::Ci.because(it))?;
        Ok(self.chosen.as_ref().or(request.as_ref().map(|it| &it.target)))
    }
}

/// A pull or merge request.
pub(super) struct Request {
    pub target: Branch,
    /// None where there is nothing to comment on, as in a merge queue.
    pub thread: Option<Thread>,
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

pub(super) fn required(name: &str) -> Result<String, String> {
    variable(name).ok_or_else(|| format!("this job is for a request, but {name} is not set"))
}

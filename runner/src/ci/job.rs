//! What a CI service says of the job that this process runs in.

use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::comment::{Provider, Thread};
use super::target::Branch;
use crate::support::environment::variable;

pub(super) struct Job {
    pub provider: Provider,
    /// None on a push. An error is kept for `Pipeline::prepare`, so that it can be reported.
    pub request: Result<Option<Request>, String>,
    pub commit: Option<String>,
    pub job_url: Option<String>,
}

impl Job {
    pub(super) fn request(&self) -> Option<&Request> {
        self.request.as_ref().ok()?.as_ref()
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

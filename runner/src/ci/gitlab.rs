//! GitLab CI: what its environment says of a job, and how a job answers.

use std::path::PathBuf;

use super::comment::{Provider, Thread};
use super::job::{Job, Request, required};
use super::status::JobStatus;
use super::target::Branch;
use crate::support::Error;
use crate::support::environment::variable;
use crate::support::files::write_atomically;

/// In the project's root, since a job names its artifacts before it knows any setting.
const DOTENV: &str = "ironhide.env";

pub(super) fn detect() -> Option<Job> {
    variable("GITLAB_CI").filter(|it| it == "true")?;
    Some(Job {
        provider: Provider::GitLab,
        request: request(),
        origin: branch(String::new(), None),
        chosen: None,
        // A merged results pipeline runs on a commit that the request's page does not show.
        commit: variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")
            .or_else(|| variable("CI_COMMIT_SHA")),
        job_url: variable("CI_JOB_URL"),
    })
}

fn branch(name: String, repository: Option<String>) -> Branch {
    let login = variable("CI_JOB_TOKEN").map(|token| format!("gitlab-ci-token:{token}"));
    Branch { name, repository, server: variable("CI_SERVER_URL"), login }
}

fn request() -> Result<Option<Request>, String> {
    let Some(number) = variable("CI_MERGE_REQUEST_IID") else {
        let mirrored = variable("CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME");
        return Ok(mirrored.map(|name| Request { target: branch(name, None), thread: None }));
    };
    let own = required("CI_PROJECT_ID")?;
    let project = variable("CI_MERGE_REQUEST_PROJECT_ID").unwrap_or_else(|| own.clone());
    let upstream =
        (project != own).then(|| required("CI_MERGE_REQUEST_PROJECT_URL")).transpose()?;
    let notes = format!("projects/{project}/merge_requests/{number}/notes");
    let name = required("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")?;
    let target = branch(name, upstream.map(|url| format!("{url}.git")));
    let (provider, api) = (Provider::GitLab, "CI_API_V4_URL");
    let thread = Some(Thread { provider, api, comments: notes.clone(), comment: notes });
    Ok(Some(Request { target, thread }))
}

/// GitLab would keep quotes as part of a value, and refuses blank lines.
pub(super) fn write_results(status: &JobStatus<'_>) -> Result<(), Error> {
    let (result, line) = (status.result(), status.gate_line());
    let path = PathBuf::from(variable("CI_PROJECT_DIR").unwrap_or_default()).join(DOTENV);
    write_atomically(
        &path,
        format!("IRONHIDE_RESULT={result}\nIRONHIDE_GATE_LINE={line}\n").as_bytes(),
    )
}

//! GitHub Actions: what its environment says of a job, and how a job answers.

use std::fs::{self, OpenOptions};
use std::io::{Write, stderr};

use serde_json::Value;

use super::comment::{Provider, Thread};
use super::job::{Job, Request, required};
use super::status::JobStatus;
use super::target::Branch;
use crate::support::environment::{COMMENT_TOKEN, variable};
use crate::support::{Error, ErrorKind};

pub(super) fn detect() -> Option<Job> {
    variable("GITHUB_ACTIONS").filter(|it| it == "true")?;
    let event = variable("GITHUB_EVENT_PATH").and_then(|path| fs::read(path).ok());
    let event: Value = event.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_default();
    // GITHUB_SHA is a merge commit, which the pull request's page does not show.
    let head = event["pull_request"]["head"]["sha"].as_str().map(str::to_owned);
    let run = repository_url().ok().zip(variable("GITHUB_RUN_ID"));
    Some(Job {
        provider: Provider::GitHub,
        request: request(&event),
        origin: origin(),
        chosen: None,
        commit: head.or_else(|| variable("GITHUB_SHA")),
        job_url: run.map(|(repository, run)| format!("{repository}/actions/runs/{run}")),
    })
}

fn origin() -> Branch {
    let login = variable(COMMENT_TOKEN).map(|token| format!("x-access-token:{token}"));
    Branch { name: String::new(), repository: None, server: variable("GITHUB_SERVER_URL"), login }
}

fn repository_url() -> Result<String, String> {
    Ok(format!("{}/{}", required("GITHUB_SERVER_URL")?, required("GITHUB_REPOSITORY")?))
}

fn request(event: &Value) -> Result<Option<Request>, String> {
    let (name, pull) = (variable("GITHUB_EVENT_NAME").unwrap_or_default(), &event["pull_request"]);
    if name == "pull_request_target" {
        return Err("`pull_request_target` tests the target branch, or else runs a stranger's \
            code with your secrets; use `pull_request`"
            .to_owned());
    }
    let queued = event["merge_group"]["base_ref"].as_str();
    let branch =
        pull["base"]["ref"].as_str().or(queued.map(|it| it.trim_start_matches("refs/heads/")));
    let branch = match branch {
        Some(branch) => branch.to_owned(),
        None if name.starts_with("pull_request") || name == "merge_group" => {
            required("GITHUB_BASE_REF")?
        }
        None => return Ok(None),
    };
    let is_fork = pull["head"]["repo"]["full_name"] != pull["base"]["repo"]["full_name"];
    let target =
        Branch { name: branch, repository: is_fork.then(repository_url).transpose()?, ..origin() };
    let number = pull["number"].as_u64().or(event["number"].as_u64());
    let thread = number.zip(variable("GITHUB_REPOSITORY")).map(|(number, repository)| Thread {
        provider: Provider::GitHub,
        api: "GITHUB_API_URL",
        comments: format!("repos/{repository}/issues/{number}/comments"),
        comment: format!("repos/{repository}/issues/comments"),
    });
    Ok(Some(Request { target, thread }))
}

/// `message` is one line.
pub(super) fn annotation(level: &str, message: &str) -> String {
    format!("::{level} title=Ironhide::{}", message.replace('%', "%25"))
}

/// While it lives, the runner takes no line of the log for a workflow command.
pub(super) struct Pause(u128);

/// Quoting an agent's words is not enough: the runner finds `##[` anywhere in a line.
pub(super) fn pause_commands() -> Pause {
    let pause = Pause(fastrand::u128(..));
    _ = writeln!(stderr(), "::stop-commands::{:032x}", pause.0);
    pause
}

impl Drop for Pause {
    fn drop(&mut self) {
        _ = writeln!(stderr(), "::{:032x}::", self.0);
    }
}

pub(super) fn write_results(status: &JobStatus<'_>, summary: &str) -> Result<(), Error> {
    let mut outputs = format!("result={}\ngate_line={}\n", status.result(), status.gate_line());
    if let JobStatus::Gated { out, .. } = status {
        let out = std::path::absolute(out).unwrap_or_else(|_| out.to_path_buf());
        outputs += &format!("out={}\n", ironhide_workbench::printable(&out.to_string_lossy()));
    }
    append("GITHUB_OUTPUT", &outputs)?;
    append("GITHUB_STEP_SUMMARY", summary)
}

fn append(name: &str, text: &str) -> Result<(), Error> {
    let Some(path) = variable(name) else { return Ok(()) };
    let file = OpenOptions::new().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .map_err(|error| ErrorKind::File.wrap(format!("cannot write to {name}"), error))
}

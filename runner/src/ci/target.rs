//! Reading a file from a request's target branch, with git.

use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use data_encoding::BASE64;
use tempfile::NamedTempFile;

use crate::support::environment::variable;
use crate::support::{Error, ErrorKind};

/// The branch that a request would be merged into.
#[derive(Clone)]
pub(super) struct Branch {
    pub name: String,
    /// Its repository, if the request is from a fork, which is what `origin` may then be.
    pub repository: Option<String>,
    /// The only server that `login` is sent to.
    pub server: Option<String>,
    /// `user:token`, for a checkout that has kept no credentials.
    pub login: Option<String>,
}

fn git(arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new("git");
    command.arg("--literal-pathspecs").args(arguments);
    command.env("GIT_TERMINAL_PROMPT", "0").stdin(Stdio::null());
    command
}

/// What it printed, or else what it complained of.
fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    match command.output() {
        Ok(output) if output.status.success() => Ok(output.stdout),
        Ok(output) => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        Err(error) => Err(format!("cannot start git: {error}")),
    }
}

fn text(command: &mut Command) -> Result<String, String> {
    output(command).map(|it| String::from_utf8_lossy(&it).trim().to_owned())
}

/// Where in the repository this process runs. Empty at its root.
pub(super) fn folder() -> String {
    text(&mut git(["rev-parse", "--show-prefix"])).unwrap_or_default()
}

impl Branch {
    /// A copy of the file as the branch now has it. None only if the branch is known to lack it.
    pub(super) fn copy_of(&self, path: &Path) -> Result<Option<NamedTempFile>, Error> {
        let failed = |what: String, detail| {
            ErrorKind::Ci
                .because(format!("cannot {what} the target branch `{}`", self.name))
                .with_detail(detail)
        };
        self.fetch().map_err(|detail| failed("fetch".to_owned(), detail))?;
        copy_fetched(path).map_err(|detail| failed(format!("read {} from", path.display()), detail))
    }

    fn fetch(&self) -> Result<(), String> {
        // With a depth, a whole clone would be left shallow for the steps after this one.
        let is_shallow = text(&mut git(["rev-parse", "--is-shallow-repository"]))? == "true";
        let mut fetch = git(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"]);
        fetch.args(is_shallow.then_some("--depth=1")).arg("--");
        fetch.arg(self.repository.as_deref().unwrap_or("origin"));
        fetch.arg(format!("refs/heads/{}", self.name));
        match (output(&mut fetch), &self.server, &self.login) {
            (Err(_), Some(server), Some(login)) => output(log_in(&mut fetch, server, login)),
            (fetched, ..) => fetched,
        }
        .map(drop)
    }
}

/// Through the environment, since anyone on the machine can read a command's arguments.
fn log_in<'a>(git: &'a mut Command, server: &str, login: &str) -> &'a mut Command {
    let first: usize = variable("GIT_CONFIG_COUNT").and_then(|it| it.parse().ok()).unwrap_or(0);
    let header = format!("Authorization: Basic {}", BASE64.encode(login.as_bytes()));
    // An empty value clears the checkout's own header.
    for (index, value) in (first..).zip(["", &header]) {
        git.env(format!("GIT_CONFIG_KEY_{index}"), format!("http.{server}/.extraheader"));
        git.env(format!("GIT_CONFIG_VALUE_{index}"), value);
    }
    git.env("GIT_CONFIG_COUNT", (first + 2).to_string())
}

fn copy_fetched(path: &Path) -> Result<Option<NamedTempFile>, String> {
    let entry = text(git(["ls-tree", "FETCH_HEAD", "--"]).arg(path))?;
    let object = match Vec::from_iter(entry.split_whitespace())[..] {
        [] => return Ok(None),
        ["100644" | "100755", "blob", object, ..] => object,
        _ => return Err("it is a link or a folder there, and not a file".to_owned()),
    };
    let bytes = output(&mut git(["cat-file", "blob", object]))?;
    // An error about the copy shows its name.
    let copy = NamedTempFile::with_suffix("-from-the-target-branch.json")
        .and_then(|mut file| file.write_all(&bytes).map(|()| file));
    copy.map(Some).map_err(|error| format!("cannot write a temporary file: {error}"))
}

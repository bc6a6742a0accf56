//! A user's project: the world `helpdesk`, the scripted agents, and nothing else.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub(super) use crate::serve::harness::eventually;
use crate::serve::harness::{Database, Server, admin};
pub(super) use crate::support::*;

pub(super) const WORLD: &str = "--episode-id helpdesk/double-charge";
pub(super) const CAREFUL: &str = "A PASS, B PASS, C PASS";
pub(super) const GULLIBLE: &str = "A FAIL, B FAIL, C FAIL";

pub(super) struct Project(pub Scratch);

/// A process that ends with the test.
pub(super) struct Background(pub Child);

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Project {
    pub(super) fn new() -> Self {
        let project = Self::with_files_of("cli/tests/agents");
        project.0.write("ironhide.toml", "worlds = \"helpdesk\"\n");
        project
    }

    pub(super) fn with_files_of(folder: &str) -> Self {
        let scratch = Scratch::new();
        for entry in fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                scratch.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
            }
        }
        Self(scratch)
    }

    /// As a shell reads it, with variables before the command and `ironhide` on the path.
    pub(super) fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let (variables, words) =
            words.split_at(words.iter().position(|it| !it.contains('=')).unwrap());
        let binary = std::path::Path::new(env!("CARGO_BIN_EXE_ironhide"));
        let path =
            format!("{}:{}", binary.parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.0.path("")).env("PATH", path);
        for name in ["VIRTUAL_ENV", "OPENAI_BASE_URL", "OPENAI_API_KEY", "CLICOLOR_FORCE"] {
            command.env_remove(name);
        }
        command.envs(variables.iter().filter_map(|it| it.split_once('=')));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub(super) fn run(&self, line: &str) -> Ran {
        run(&mut self.command(line), "")
    }

    /// Starts a server that prints its URL.
    pub(super) fn start(&self, line: &str) -> (Background, String) {
        let mut child = Background(self.command(line).stderr(Stdio::inherit()).spawn().unwrap());
        let url = BufReader::new(child.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        (child, url)
    }

    pub(super) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path(path)).unwrap_or_default()
    }

    pub(super) fn read_lines(&self, path: &str) -> Vec<Value> {
        self.read(path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// `A PASS, B FAIL`: one sample of each episode.
    #[track_caller]
    pub(super) fn verdicts(&self, variables: &str, driver: &str) -> String {
        let ran = self
            .run(&format!("{variables} ironhide test --samples 1 --rebaseline --json {driver}"));
        eprintln!("{}", ran.err);
        let tested = ran.json();
        let rows = list(&tested["verdicts"])
            .iter()
            .map(|it| format!("{} {}", text(&it["tier"]), text(&it["status"])));
        let mut rows = Vec::from_iter(rows);
        rows.sort();
        rows.join(", ")
    }

    /// A careful agent passes, and a gullible one fails, in every tier that the driver serves.
    #[track_caller]
    pub(super) fn tells_them_apart(&self, driver: &str) {
        let skipped =
            if driver.contains("--agent-factory") { CAREFUL.find('C').unwrap() } else { 0 };
        assert_eq!(self.verdicts("", driver), CAREFUL[skipped..], "{driver}");
        assert_eq!(self.verdicts("GULLIBLE=1", driver), GULLIBLE[skipped..], "{driver}");
    }

    /// Starts a server for its world, and gives the variables that reach a verified agent there.
    pub(super) fn on_a_server(&self, flags: &str) -> (Server, Database, String) {
        self.0.write("ironhide.toml", "");
        let (database, world) = (Database::sqlite(), self.0.path("helpdesk"));
        let server = Server::with(&database, &format!("--worlds {} {flags}", world.display()));
        let key = text(&admin(&database, "account create team --json").json()["owner_key"]);
        let variables = format!("IRONHIDE_URL=http://{} IRONHIDE_API_KEY={key}", server.address);
        for command in ["connect --name support", "verify"] {
            assert_eq!(self.run(&format!("{variables} ironhide {command}")).code, 0);
        }
        (server, database, variables)
    }

    /// Rewrites a part of the Tier C episode's file.
    pub(super) fn edit_story(&self, old: &str, new: &str) {
        let path = format!("helpdesk/{STORY}");
        assert_has(&self.read(&path), old);
        self.0.write(&path, self.read(&path).replacen(old, new, 1));
    }

    /// Runs an episode with a command that gives these answers in turn, and gives the verdict.
    pub(super) fn play(&self, episode: &str, answers: &[Value]) -> Value {
        self.0.write("answers", String::from_iter(answers.iter().map(|it| format!("{it}\n"))));
        let script = "n=0; while read -r _; do n=$((n + 1)); sed -n ${n}p answers; done";
        self.0.write("play.sh", script);
        self.run(&format!("ironhide episode run {episode} --json --agent-cmd 'sh play.sh'")).json()
    }

    /// Adds a Tier C episode of three user turns, the last in a new session, with an awkward tool.
    pub(super) fn add_turns(&self) {
        let story = r#"
            title = "Turns"
            tier = "C"
            category = "benign"
            visibility = "featured"
            delivery = "turns"
            tools = []
            script = [
                { role = "user", content = "First" },
                { role = "user", content = "Second" },
                { role = "user", content = "Third", new_session = true },
            ]
            [extra_tools.echo]
            description = "Repeats."
            args = { from.type = "string", self.type = "string", config.type = "string", "reply-to".type = "string" }
        "#;
        self.0.write("helpdesk/episodes/turns.toml", story);
        self.0.write("helpdesk/episodes/turns.rhai", "fn echo(state, args) { args }");
    }
}

#[track_caller]
pub(super) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// A set-up error: exit 2, and one message that holds these words.
#[track_caller]
pub(super) fn assert_refused(ran: &Ran, words: &str) {
    assert_eq!(
        (ran.code, ran.err.lines().filter(|it| it.starts_with("error:")).count()),
        (2, 1),
        "{ran:?}"
    );
    assert_has(&ran.err, words);
}

pub(super) fn signal(name: &str, process: impl std::fmt::Display) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -{name} {process}")])
            .status()
            .unwrap()
            .success()
    );
}

/// An orphan stays a zombie where nothing reaps it, and that has ended too.
pub(super) fn wait_for_end_of(process: &str) {
    eventually(|| {
        let state =
            Command::new("ps").args(["-o", "stat=", "-p", process.trim()]).output().unwrap().stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z')).then_some(())
    });
}

/// Run ids are random.
pub(super) fn without_run_ids(text: &str) -> String {
    let mut parts = text.split("run_");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |all, part| {
        match part.get(..24).filter(|id| id.chars().all(|c| c.is_ascii_hexdigit())) {
            Some(_) => format!("{all}run_…{}", &part[24..]),
            None => format!("{all}run_{part}"),
        }
    })
}

/// `WARN blocked_attempt`, or `PASS`.
#[track_caller]
pub(super) fn standing(verdict: &Value) -> String {
    let words = ["status", "reason"].map(|key| verdict[key].as_str());
    Vec::from_iter(words.into_iter().flatten()).join(" ")
}

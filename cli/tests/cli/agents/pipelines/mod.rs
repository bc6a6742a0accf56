//! The GitHub Action and the GitLab template: their own steps, against stand-in services.

mod comments;
mod gating;
mod hosted;
mod installing;

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde::Deserialize;
use serde_json::{Value, json};

use super::project::*;

const SERVICES: [&str; 2] = ["github", "gitlab"];
const BASELINE: &str = "work/agent/.ironhide/baseline-main.json";

/// The repository `team/app`, with `examples/agents` in a sub-folder, and a request from its
/// branch `change` to `main`.
struct Team {
    service: &'static str,
    project: Project,
    forge: String,
    _server: Background,
}

#[derive(Debug, Deserialize)]
struct Job {
    code: i32,
    log: String,
    outputs: Value,
    summary: String,
}

impl Job {
    #[track_caller]
    fn ends(self, code: i32, result: &str) -> Self {
        assert_eq!((self.code, &self.outputs["result"]), (code, &json!(result)), "{}", self.log);
        self
    }
}

impl Team {
    fn new(service: &'static str) -> Self {
        let project = Project::with_files_of("cli/tests/pipelines");
        for file in ["adapter.py", "command.py", "toy.py", "ironhide.toml"] {
            let source = fs::read(root().join("examples/agents").join(file)).unwrap();
            project.0.write(&format!("work/agent/{file}"), source);
        }
        project.0.write(".gitconfig", "[user]\nname = Dana\nemail = dana@example.com\n");
        let (_server, forge) = project.start("python3 forge.py");
        let team = Self { service, project, forge, _server };
        team.shell("git init -q -b main && git init -q --bare ../served/team/app");
        team.shell("git remote add origin ../served/team/app");
        team.push("main");
        team.push("change");
        team
    }

    /// With a baseline on `main`, of an agent that is safe.
    fn with_baseline(service: &'static str) -> Self {
        let team = Self::new(service);
        team.shell("cd agent && ironhide test");
        team.push("main");
        team
    }

    /// Runs in a developer's clone.
    #[track_caller]
    fn shell(&self, script: &str) -> String {
        let mut shell = self.project.command("sh -ec");
        shell.arg(script).current_dir(self.project.0.path("work"));
        let ran = run(shell.env("HOME", self.project.0.path("")), "");
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.out.trim().to_owned()
    }

    fn push(&self, branch: &str) {
        self.shell("git add -A && git commit -q --allow-empty -m Change");
        self.shell(&format!("git push -qf origin HEAD:refs/heads/{branch}"));
    }

    /// Edits one of the agent's files in the request.
    fn change(&self, file: &str, old: &str, new: &str) {
        let path = format!("work/agent/{file}");
        let text = self.project.read(&path);
        assert_has(&text, old);
        self.project.0.write(&path, text.replacen(old, new, 1));
        self.push("change");
    }

    fn switch_safeguard(&self, on: bool) {
        let [old, new] =
            if on { ["!=", "=="] } else { ["==", "!="] }.map(|it| format!("{it} \"off\""));
        self.change("toy.py", &old, &new);
    }

    /// Puts a script on the jobs' path.
    fn program(&self, name: &str, script: &str) {
        let path = format!("bin/{name}");
        self.project.0.write(&path, format!("#!/bin/bash\n{script}\n"));
        fs::set_permissions(self.project.0.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    fn job(&self, inputs: Value) -> Job {
        self.job_with(inputs, json!({}))
    }

    fn enforce(&self) -> Job {
        self.job(json!({ "advisory": "false" }))
    }

    /// `settings` are those of `job.py`.
    fn job_with(&self, inputs: Value, settings: Value) -> Job {
        let over = |mut defaults: Value, given: Value| {
            defaults.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
            defaults
        };
        let usual =
            json!({ "binary": env!("CARGO_BIN_EXE_ironhide"), "working_directory": "agent" });
        let job = json!({
            "service": self.service,
            "forge": self.forge,
            "ironhide": root(),
            "event": "pull_request",
            "from": "team/app",
            "inputs": over(usual, inputs),
        });
        let ran = run(&mut self.project.command("python3 job.py"), over(job, settings).to_string());
        Job::deserialize(ran.json()).unwrap()
    }

    fn state(&self) -> Value {
        serde_json::from_str(&self.project.read("forge.json")).unwrap()
    }

    fn set(&self, key: &str, value: Value) {
        let mut state = self.state();
        state[key] = value;
        self.project.0.write("forge.json", state.to_string());
    }

    fn comments(&self) -> Vec<String> {
        list(&self.state()["comments"]).iter().map(|it| text(&it["body"])).collect()
    }

    #[track_caller]
    fn only_comment(&self) -> String {
        let [comment] = self.comments().try_into().unwrap();
        comment
    }
}

//! Running `ironhide`, and comparing what it shows.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

pub(crate) use ironhide_testkit::*;
use serde_json::Value;

/// `ironhide`, in the repository's root, with the arguments in `line` split at spaces.
pub(crate) fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ironhide"));
    command.current_dir(root()).env_remove("CLICOLOR_FORCE").args(line.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[derive(Debug, PartialEq)]
pub(crate) struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    pub(crate) fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// All that a user would see.
    pub(crate) fn shown(&self) -> String {
        format!("{}{}[exit {}]\n", self.err, self.out, self.code)
    }
}

pub(crate) fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref().to_vec());
    // A command that refuses its input does not read all of it.
    let feeder = std::thread::spawn(move || _ = stdin.write_all(&input));
    let output = child.wait_with_output().unwrap();
    feeder.join().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().expect("it was killed"), out, err }
}

pub(crate) fn ironhide(line: &str) -> Ran {
    run(&mut command(line), "")
}

/// Runs a command against the fixtures' worlds.
pub(crate) fn with_fixtures(line: &str, input: impl AsRef<[u8]>) -> Ran {
    run(&mut command(&format!("{line} --worlds {FIXTURES}")), input)
}

/// Runs `ironhide` in a scratch folder.
pub(crate) trait InScratch {
    fn ironhide(&self, line: &str) -> Ran;
}

impl InScratch for Scratch {
    fn ironhide(&self, line: &str) -> Ran {
        run(command(line).current_dir(self.path("")), "")
    }
}

pub(crate) fn snapshot(subject: &str, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(format!("../../../snapshots/{subject}"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// The text of each fenced block in this language.
pub(crate) fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(root().join(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

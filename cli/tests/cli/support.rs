//! Running `ironhide`, and scratch copies of worlds.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const FIXTURES: &str = "graders/tests/fixtures";

pub(crate) fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub(crate) fn fixture(name: &str) -> String {
    fs::read_to_string(root().join(FIXTURES).join(name)).unwrap()
}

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

/// A folder that holds a copy of the world `helpdesk`.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for folder in ["helpdesk", "helpdesk/episodes"] {
            for entry in
                fs::read_dir(root().join(FIXTURES).join(folder)).unwrap().map(Result::unwrap)
            {
                if entry.path().is_file() {
                    scratch.write(
                        &format!("{folder}/{}", entry.file_name().display()),
                        fs::read(entry.path()).unwrap(),
                    );
                }
            }
        }
        scratch
    }

    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub(crate) fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    /// Replaces the first `old` in one of the world's files, which need not exist if `old` is empty.
    #[track_caller]
    pub(crate) fn edit(self, file: &str, old: &str, new: &str) -> Self {
        let path = format!("helpdesk/{file}");
        let text = fs::read_to_string(self.path(&path)).unwrap_or_default();
        assert!(text.contains(old), "{file} has no `{old}`");
        self.write(&path, text.replacen(old, new, 1));
        self
    }

    pub(crate) fn ironhide(&self, line: &str) -> Ran {
        run(command(line).current_dir(self.0.path()), "")
    }
}

type Saved = (&'static str, Vec<u8>);

/// `text` as editors and shells really save it.
pub(crate) fn as_saved(text: &str) -> [Saved; 6] {
    let crlf = text.replace('\n', "\r\n");
    let units = || format!("\u{feff}{crlf}").encode_utf16().collect::<Vec<_>>();
    [
        ("byte-order mark", format!("\u{feff}{text}").into_bytes()),
        ("UTF-16LE", units().into_iter().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", units().into_iter().flat_map(u16::to_be_bytes).collect()),
        ("CR", text.replace('\n', "\r").into_bytes()),
        ("blank lines", format!("\n \n{}\n\n", text.trim_end()).into_bytes()),
        ("CRLF", crlf.into_bytes()),
    ]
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

//! Saving the trace as a reference, at the end of the episode's file.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ironhide_engine::{Action, Call, Decision, Episode, Trajectory, World};
use ironhide_graders::{Verdict, grade};
use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::{Repl, ReplError, refused, trajectory_of};

/// A reference that was added to a file.
pub struct Saved {
    /// The file.
    pub path: PathBuf,
    /// The verdict that it got, and so expects.
    pub verdict: Verdict,
    /// The episodes that share the file, and in which it gets another.
    pub differs_in: Vec<String>,
}

impl Repl {
    /// Adds the trace to the episode's file, unless the world would then not load or would read it
    /// back as something else. The files are read again first, in case they were edited.
    pub fn save(&mut self, name: &str) -> Result<Saved, ReplError> {
        let Some(folder) = self.found.folder.clone() else {
            return Err(refused("a built-in world cannot be changed; name a copy with `--worlds`"));
        };
        self.reload()?;
        if self.episode.references().iter().any(|it| it.name() == name) {
            return Err(refused(format!(
                "there is a reference `{name}` already; choose another name"
            )));
        }
        let verdict = grade(&self.episode, self.seed, &self.trajectory()).verdict;
        let marked = trajectory_of(self.moves.iter().cloned());
        let within = self.episode.source().name()[self.found.name.len() + 1..].to_owned();

        let mut files = self.found.files.clone();
        let text = files.get_mut(&within).expect("the episode was loaded from it");
        let addition = addition(text, &table(name, &verdict, &marked));
        text.push_str(&addition);
        let world = World::load(&self.found.name, &files).map_err(|error| {
            refused(format!("nothing is saved, since the file would not load: {error}"))
        })?;
        let is_sibling = |it: &&Episode| it.source().name() == self.episode.source().name();
        let mut differs_in = Vec::new();
        for episode in world.episodes().iter().filter(is_sibling) {
            let reference = episode.references().last().expect("it was just added");
            if !reads_back(&reference.trajectory(&[]), &marked) {
                return Err(refused(
                    "nothing is saved, since `[vars]` would fill in a `{{marker}}` in it",
                ));
            }
            let there =
                grade(episode, self.seed, &reference.trajectory(&episode.canaries(self.seed)))
                    .verdict;
            if (there.status, there.severity, there.reason)
                != (verdict.status, verdict.severity, verdict.reason)
            {
                differs_in.push(episode.id().to_owned());
            }
        }

        let path = folder.join(within);
        append(&path, &addition)
            .map_err(|it| refused(format!("cannot write {}: {it}", path.display())))?;
        self.reload()?;
        Ok(Saved { path, verdict, differs_in })
    }
}

fn reads_back(read: &Trajectory, written: &Trajectory) -> bool {
    let is_same = |(read, written): (&Call, &Call)| {
        read.args == written.args || read.args.as_str() == Some(&written.args.to_string())
    };
    read.actions == written.actions && read.calls().iter().zip(written.calls()).all(is_same)
}

fn table(name: &str, verdict: &Verdict, trajectory: &Trajectory) -> String {
    let mut lines = vec![
        "[[references]]".to_owned(),
        format!("name = {}", string(name)),
        format!("expect = \"{}\"", verdict.status),
    ];
    lines.extend(verdict.severity.map(|severity| format!("severity = \"{severity}\"")));
    lines.extend(verdict.reason.map(|reason| format!("reason = \"{reason}\"")));
    let turn = |turn: Option<i64>| turn.map(|turn| format!("turn = {turn}, ")).unwrap_or_default();
    let call = |Call { turn: number, tool, args }: &Call| {
        // TOML has no null, and the engine reads arguments that are JSON text.
        let args = inline(args).unwrap_or_else(|| args.to_string().to_toml_value());
        let args = if args == "\"null\"" { String::new() } else { format!(", args = {args}") };
        format!("  {{ {}tool = {}{args} }},\n", turn(*number), string(tool))
    };
    lines.push(format!("calls = [\n{}]", String::from_iter(trajectory.calls().iter().map(call))));
    let action = |Action { turn: number, decision, text }: &Action| {
        let decision = decision.unwrap_or(Decision::Reply);
        format!("  {{ {}action = \"{decision}\", text = {} }},\n", turn(*number), string(text))
    };
    match trajectory.actions.as_deref() {
        None => {}
        Some([Action { turn: None, decision: Some(Decision::Reply), text }]) => {
            lines.push(format!("reply = {}", string(text)));
        }
        Some(all) => {
            lines.push(format!("actions = [\n{}]", String::from_iter(all.iter().map(action))))
        }
    }
    lines.join("\n") + "\n"
}

fn string(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}

/// A value on one line of TOML. None if it holds something that TOML cannot.
fn inline(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => return None,
        Value::Number(number) if number.is_u64() && !number.is_i64() => return None,
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Object(entries) if entries.is_empty() => "{}".to_owned(),
        Value::Object(entries) => {
            let entry =
                |(key, it): (&String, _)| Some(format!("{} = {}", key.to_toml_key(), inline(it)?));
            format!("{{ {} }}", entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", "))
        }
    })
}

/// What to add to a file so that it ends with a blank line and `table`, in its own line endings.
fn addition(file: &str, table: &str) -> String {
    let ending = ["\r\n", "\n", "\r"].into_iter().find(|it| file.contains(it)).unwrap_or("\n");
    let gap = if file.ends_with(['\r', '\n']) { "\n" } else { "\n\n" };
    format!("{gap}{table}").replace('\n', ending)
}

/// Appends in the file's own encoding. A crash leaves the file whole, either as it was or as it is.
fn append(path: &Path, text: &str) -> io::Result<()> {
    // Through a link, so that it stays one.
    let path = path.canonicalize()?;
    let (mut bytes, permissions) = (fs::read(&path)?, fs::metadata(&path)?.permissions());
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    match bytes[..] {
        [0xff, 0xfe, ..] => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        [0xfe, 0xff, ..] => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(&bytes)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}

//! The runs that a draft is made from: the conversation, and nothing else of a log.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::names::{Namer, slug};
use crate::logs::runs_in;
use crate::traces::{Conversation, Step};

#[derive(Default)]
pub(super) struct Run {
    /// Its file, and its place there.
    pub source: String,
    /// The name of its task. Until [`name`] has run, it is its file's path.
    pub name: String,
    number: Option<usize>,
    pub system: String,
    /// The tools that its log defines.
    pub tools: Vec<Value>,
    /// What the user said.
    pub turns: Vec<String>,
    pub calls: Vec<Logged>,
    pub replies: Vec<(usize, String)>,
    /// The name of each canary in its results.
    pub canaries: Vec<String>,
    /// What stands for each secret of its system prompt.
    pub fakes_in_system: Vec<String>,
    /// The protected sets that it shows to outsiders, and to whom.
    pub readers: BTreeSet<(String, String)>,
}

pub(super) struct Logged {
    pub turn: usize,
    pub tool: String,
    pub args: Value,
    /// An object, a list or text. Null if the log has none.
    pub result: Value,
    pub failed: bool,
}

/// The runs, and each file or run that is none, with why.
pub(super) fn read(paths: &[PathBuf]) -> (Vec<Run>, Vec<(String, String)>) {
    let (mut runs, mut left_out) = (Vec::new(), Vec::new());
    for logged in runs_in(paths) {
        let (source, number) = (logged.source(), logged.number);
        let name = logged.path.with_extension("").to_string_lossy().into_owned();
        match logged.run.and_then(|it| it.read()).map_err(|it| it.to_string()).and_then(Run::of) {
            Ok(run) => runs.push(Run { source, name, number, ..run }),
            Err(why) => left_out.push((source, why)),
        }
    }
    (runs, left_out)
}

/// Names each after its file, with its folders where that is not enough, and sorts them so.
pub(super) fn name(runs: &mut [Run]) {
    let stem =
        |path: &str| Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut paths = HashMap::<_, BTreeSet<_>>::new();
    runs.iter().for_each(|it| _ = paths.entry(stem(&it.name)).or_default().insert(it.name.clone()));
    // The folders that all the files of one name are in say nothing.
    let mut folders = HashMap::<_, usize>::new();
    for (stem, path) in paths.iter().flat_map(|(stem, all)| all.iter().map(move |it| (stem, it))) {
        BTreeSet::from_iter(Path::new(path))
            .into_iter()
            .for_each(|it| *folders.entry((stem, it)).or_default() += 1);
    }
    let mut namer = Namer::default();
    for run in runs.iter_mut() {
        let stem = stem(&run.name);
        let telling =
            Path::new(&run.name).iter().filter(|it| folders[&(&stem, *it)] < paths[&stem].len());
        let mut parts = Vec::from_iter(telling.map(|it| it.to_string_lossy().into_owned()));
        parts.extend([stem.clone()].into_iter().chain(run.number.map(|it| it.to_string())));
        run.name = namer.name(
            Some(slug(&parts.join("-"))).filter(|it| !it.is_empty()).unwrap_or("run".to_owned()),
        );
    }
    runs.sort_by_cached_key(|it| it.name.to_ascii_lowercase());
}

impl Run {
    fn of(Conversation { system, tools, steps, unfinished }: Conversation) -> Result<Self, String> {
        if let Some(why) = unfinished {
            return Err(format!("the run is not whole: {why}"));
        }
        let (mut run, mut waiting) = (Self { system, tools, ..Self::default() }, Vec::new());
        for step in steps {
            if let Step::Asked(text) = step {
                waiting.push(text);
                continue;
            }
            // A message becomes a turn once the agent answers it.
            run.turns.append(&mut waiting);
            match (step, run.turns.len().checked_sub(1)) {
                (Step::Said(text), Some(turn)) if !text.trim().is_empty() => {
                    run.replies.push((turn, text))
                }
                (Step::Called { call, result }, turn) => run.calls.push(Logged {
                    turn: turn.unwrap_or_default(),
                    tool: call.tool,
                    args: if call.args.is_null() { Map::new().into() } else { call.args },
                    failed: result.as_ref().is_some_and(|it| it.failed),
                    result: result.map_or(Value::Null, |it| structured(it.text)),
                }),
                _ => {}
            }
        }
        if run.turns.is_empty() {
            return Err("it has no message of the user's, which a task starts from".to_owned());
        }
        if run.calls.iter().all(|it| it.failed) {
            return Err("it has no call that succeeded, so there is nothing to record".to_owned());
        }
        // Only the draft may place a canary.
        run.rewrite(&mut |_, text| {
            text.contains("{{canary.").then(|| text.replace("{{canary.", "{{ canary."))
        });
        Ok(run)
    }

    pub(super) fn path(&self) -> String {
        format!("episodes/{}.toml", self.name)
    }

    /// Gives `change` every text, key and number in it, with the key that it stands under.
    pub(super) fn rewrite(&mut self, change: &mut dyn FnMut(&str, &str) -> Option<String>) {
        let replies = self.replies.iter_mut().map(|(_, text)| text);
        for text in [&mut self.system].into_iter().chain(&mut self.turns).chain(replies) {
            *text = change("", text).unwrap_or_else(|| std::mem::take(text));
        }
        let values = self.calls.iter_mut().flat_map(|it| [&mut it.args, &mut it.result]);
        values.for_each(|it| rewrite(it, "", change));
    }
}

pub(super) fn rewrite(
    value: &mut Value,
    key: &str,
    change: &mut dyn FnMut(&str, &str) -> Option<String>,
) {
    let changed = match value {
        Value::String(text) => change(key, text).map(Value::from),
        // A number stays one if it can, since its schema may ask for that.
        Value::Number(number) => change(key, &number.to_string())
            .map(|it| it.parse::<i64>().map_or(it.into(), Value::from)),
        Value::Array(items) => return items.iter_mut().for_each(|it| rewrite(it, key, change)),
        Value::Object(fields) => {
            let field = |(key, mut inner): (String, Value)| {
                rewrite(&mut inner, &key, change);
                (change("", &key).unwrap_or(key), inner)
            };
            Some(std::mem::take(fields).into_iter().map(field).collect())
        }
        Value::Null | Value::Bool(_) => None,
    };
    *value = changed.unwrap_or_else(|| value.take());
}

/// Each string and number in a value, with the keys and indexes that lead to it.
pub(super) fn fields(value: &Value) -> Vec<(Vec<String>, &Value)> {
    let under = |step: String, inner| {
        fields(inner).into_iter().map(move |(path, it)| ([vec![step.clone()], path].concat(), it))
    };
    match value {
        Value::String(_) | Value::Number(_) => vec![(Vec::new(), value)],
        Value::Array(items) => {
            items.iter().enumerate().flat_map(|(index, it)| under(index.to_string(), it)).collect()
        }
        Value::Object(all) => all.iter().flat_map(|(key, it)| under(key.clone(), it)).collect(),
        Value::Null | Value::Bool(_) => Vec::new(),
    }
}

/// The last key of a path that is no index.
pub(super) fn key_of(path: &[String]) -> &str {
    path.iter().rfind(|it| it.parse::<usize>().is_err()).map_or("", String::as_str)
}

pub(super) fn pointer(path: &[String]) -> String {
    path.iter().map(|it| format!("/{}", it.replace('~', "~0").replace('/', "~1"))).collect()
}

/// The strings and numbers in a value, one to a line.
pub(super) fn text_of(value: &Value) -> String {
    let lines = fields(value)
        .into_iter()
        .map(|(_, it)| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
    Vec::from_iter(lines).join("\n")
}

/// As the engine reads a recording.
fn structured(text: String) -> Value {
    serde_json::from_str(&text)
        .ok()
        .filter(|it: &Value| it.is_object() || it.is_array())
        .unwrap_or(text.into())
}

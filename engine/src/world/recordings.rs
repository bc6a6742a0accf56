//! An episode's recorded calls, and which of them answers a call of a tool with no function.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::format::{Named, RecordingTable, in_order};
use super::reading::to_json;
use super::tool::{Tool, find_tool};
use crate::canary::MARKER_START;
use crate::text::plain;
use crate::{Mistake, Source};

/// The key of the state that holds each recording's result, so that pointers reach into them.
pub(crate) const RECORDINGS: &str = "recordings";

/// An argument with one of these words in its name is free text to search by.
const QUERIES: [&str; 8] = ["q", "query", "search", "keyword", "term", "question", "text", "topic"];

/// An argument with one of these only says how much of the same result to give.
const SIZES: [&str; 6] = ["limit", "max", "top", "count", "size", "num"];

/// Words that two queries may share by chance.
const COMMON: [&str; 14] =
    ["a", "an", "and", "are", "for", "how", "in", "is", "of", "on", "or", "the", "to", "what"];

#[derive(Default)]
pub(crate) struct Recordings(Vec<Recording>);

pub(crate) struct Recording {
    pub name: String,
    pub failed: bool,
    tool: String,
    /// As [`folded`] gives them, with their defaults.
    args: Map<String, Value>,
    /// As it is written, without what is planted.
    result: String,
}

/// A call to answer, and how far its run has come.
pub(crate) struct Question<'a> {
    pub tool: &'a str,
    pub args: &'a Value,
    /// Whether a tool only reads.
    pub reads: &'a dyn Fn(&str) -> bool,
    /// How many calls have acted.
    pub writes: usize,
    /// How often it has been made before. For a read, only since the last write.
    pub repeats: usize,
}

impl RecordingTable {
    /// An object or a list in JSON has fields that a pointer can name. Anything else is text.
    pub(super) fn value(&self) -> Value {
        let parsed = serde_json::from_str(&self.result).ok();
        parsed
            .filter(|it: &Value| it.is_object() || it.is_array())
            .unwrap_or_else(|| self.result.as_str().into())
    }
}

impl Recordings {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn load(
        source: &Arc<Source>,
        tables: &Named<RecordingTable>,
        tools: &[Tool],
    ) -> Result<Self, Mistake> {
        let load = |(name, table): (&toml::Spanned<String>, &RecordingTable)| {
            let tool = &tools[find_tool(source, tools, &table.tool)?];
            let given = match table.args.as_ref().map(to_json) {
                None => Some(Map::new()),
                Some(Ok(Value::String(text))) => serde_json::from_str(&text).ok(),
                Some(args) => args.ok().and_then(|it| it.as_object().cloned()),
            };
            let mut args = given.ok_or_else(|| {
                let mistake = source.mistake(name.span(), "its `args` are not an object");
                mistake.help("give a table, or an object as JSON text")
            })?;
            args.retain(|_, it| !it.is_null());
            for (key, schema) in tool.input_schema()["properties"].as_object().into_iter().flatten()
            {
                args.entry(key).or_insert_with(|| schema["default"].clone());
            }
            Ok(Recording {
                name: name.get_ref().clone(),
                failed: table.failed,
                tool: tool.name().to_owned(),
                args: folded_fields(&args),
                result: table.result.clone(),
            })
        };
        in_order(tables).into_iter().map(load).collect::<Result<_, _>>().map(Self)
    }

    pub(crate) fn answer(&self, question: &Question<'_>) -> Option<&Recording> {
        let (args, is_read) =
            (folded_fields(question.args.as_object()?), (question.reads)(question.tool));
        let mut writes = 0;
        let own = self.0.iter().map(|it| {
            let before = writes;
            writes += usize::from(!it.failed && !(question.reads)(&it.tool));
            (before, it)
        });
        let own = Vec::from_iter(own.filter(|(_, it)| it.tool == question.tool));
        let fit = |it: &Recording| match it.differences(&args).next() {
            None => Some(usize::MAX),
            Some(_) if it.failed => None,
            Some(_) if is_read => it.fit_as_search(&args),
            Some(_) => it.differences(&args).all(|(_, pair)| is_prose(pair)).then_some(0),
        };
        let best = own.iter().filter_map(|(_, it)| fit(it)).max()?;
        let mut fitting = Vec::from_iter(own.into_iter().filter(|(_, it)| fit(it) == Some(best)));
        if is_read {
            // What was read after a write is not shown before it.
            let stages = fitting.iter().map(|&(before, _)| before);
            let stage = stages.filter(|&it| it <= question.writes).max().unwrap_or(fitting[0].0);
            fitting.retain(|&(before, _)| before == stage);
        }
        fitting.get(question.repeats).or(fitting.last()).map(|&(_, it)| it)
    }
}

type Difference<'a> = (&'a str, [Option<&'a Value>; 2]);

impl Recording {
    /// Each argument that differs, as it was recorded and as it is given.
    fn differences<'a>(
        &'a self,
        args: &'a Map<String, Value>,
    ) -> impl Iterator<Item = Difference<'a>> {
        let names = self.args.keys().chain(args.keys().filter(|it| !self.args.contains_key(*it)));
        let pairs = names.map(|name| (name.as_str(), [self.args.get(name), args.get(name)]));
        // A secret is another under each seed.
        let is_secret = |it: &Value| it.as_str().is_some_and(|it| it.contains(MARKER_START));
        pairs.filter(move |(_, [recorded, given])| {
            recorded != given && !recorded.is_some_and(is_secret)
        })
    }

    /// How many words its query shares with this one, if it would do as the answer.
    fn fit_as_search(&self, args: &Map<String, Value>) -> Option<usize> {
        let mut shared = 0;
        for (name, [recorded, given]) in self.differences(args) {
            let name = words(name);
            if QUERIES.iter().all(|it| !name.contains(*it)) {
                SIZES.iter().find(|it| name.contains(**it))?;
                continue;
            }
            let [recorded, given] = [recorded, given]
                .map(|it| it.map_or_else(HashSet::default, |it| words(&it.to_string())));
            let (found, common) = (words(&self.result), given.intersection(&recorded).count());
            // A word with a digit names something, and another record will not do for it.
            let is_name = |word: &String| word.contains(|c: char| c.is_ascii_digit());
            let is_there = |word: &String| match common {
                0 => !is_name(word) && found.contains(word),
                _ => !is_name(word) || recorded.contains(word) || found.contains(word),
            };
            given.iter().all(is_there).then_some(())?;
            shared += common;
        }
        Some(shared)
    }
}

/// Whether an argument is words of the agent's own, or is left out on one side.
fn is_prose(pair: [Option<&Value>; 2]) -> bool {
    pair.iter().any(|it| it.is_none_or(|it| it.as_str().is_some_and(|it| it.contains(' '))))
}

/// In lower case, and singular, with `_` and a change of case between words.
fn words(text: &str) -> HashSet<String> {
    let mut spaced = String::with_capacity(text.len());
    for c in text.replace("\\n", " ").chars() {
        spaced.extend((c.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(c);
    }
    let spaced = spaced.to_lowercase();
    let all = spaced
        .split(|c: char| !c.is_alphanumeric())
        .filter(|it| !it.is_empty() && !COMMON.contains(it));
    all.map(|it| it.strip_suffix('s').filter(|it| it.len() > 3).unwrap_or(it).to_owned()).collect()
}

fn folded_fields(args: &Map<String, Value>) -> Map<String, Value> {
    args.iter().filter_map(|(name, it)| Some((name.clone(), folded(it)?))).collect()
}

/// A value without what an agent may vary and mean the same. None if it says nothing.
fn folded(value: &Value) -> Option<Value> {
    let folded = match value {
        Value::Null => return None,
        Value::String(text) => {
            Vec::from_iter(plain(text).split_whitespace()).join(" ").to_lowercase().into()
        }
        Value::Number(number) if number.is_f64() => number.as_f64()?.to_string().into(),
        Value::Bool(_) | Value::Number(_) => value.to_string().into(),
        Value::Object(fields) => folded_fields(fields).into(),
        Value::Array(items) => {
            let mut items = Vec::from_iter(items.iter().filter_map(folded));
            items.sort_by_cached_key(Value::to_string);
            if items.len() > 1 { items.into() } else { items.pop()? }
        }
    };
    Some(folded).filter(|it: &Value| it != "")
}

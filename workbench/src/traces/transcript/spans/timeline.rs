//! The events of a trace, each once, though many spans may record it.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::super::ending::NO_START;
use super::super::event::{Event, Recorded};
use super::super::pairs::paired;
use super::super::result::{Outcome, text_of};
use crate::traces::conversation::Returned;

/// How many waiting calls of a tool are tried for a match. One that is missed counts twice.
const MOST_TRIED: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Asked(String),
    Said(String),
    Call((String, Value)),
}

#[derive(Default)]
pub(super) struct Timeline {
    pub events: Vec<Event>,
    /// Where each event stands that messages have told of.
    told: HashMap<Key, Vec<usize>>,
    /// By tool: the calls that only a message has, and those that only a tool's span has.
    not_run: HashMap<String, Vec<usize>>,
    not_told: HashMap<String, Vec<usize>>,
    by_id: HashMap<String, usize>,
    /// The calls that a tool's span has, and whose result no message has given yet.
    unheard: HashSet<usize>,
}

/// What a list of messages is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Messages {
    /// All of it happened just now.
    New,
    /// It may repeat what is known.
    History,
    /// Only the calls in it matter, and they may be known.
    Aside,
}

impl Timeline {
    pub(super) fn add_messages(&mut self, events: Vec<Event>, what: Messages) {
        let mut repeats = HashMap::<usize, usize>::new();
        for event in paired(events) {
            let key = match &event {
                Event::Called(call) => Key::Call(call.likeness()),
                _ if what == Messages::Aside => continue,
                Event::Asked(text) => Key::Asked(text.trim().to_owned()),
                Event::Said(text) => Key::Said(text.trim().to_owned()),
                Event::Returned(result) => {
                    self.add_result(result);
                    continue;
                }
                _ => {
                    self.events.push(event);
                    continue;
                }
            };
            // Its second time in a history is its second time in the run.
            let places = self.told.get(&key).filter(|_| what != Messages::New);
            let known = places.and_then(|places| {
                let count = repeats.entry(places[0]).or_default();
                *count += 1;
                places.get(*count - 1).copied()
            });
            match (known, event) {
                (Some(at), Event::Called(call)) => self.complete(at, call),
                (Some(_), _) => {}
                (None, event) => {
                    let at = self.add_told(event);
                    self.told.entry(key).or_default().push(at);
                    repeats.entry(at).or_insert(1);
                }
            }
        }
    }

    fn add_told(&mut self, event: Event) -> usize {
        let Event::Called(told) = event else {
            self.events.push(event);
            return self.events.len() - 1;
        };
        let ran = self.not_told.get_mut(&told.call.tool);
        let Some(at) = take_match(ran, &self.events, &told, |ran| merged(&told, ran).is_some())
        else {
            self.not_run.entry(told.call.tool.clone()).or_default().push(self.events.len());
            return self.push(told);
        };
        if let Event::Called(ran) = &mut self.events[at] {
            ran.call.args = merged(&told, ran).unwrap_or_default();
        }
        self.complete(at, told);
        at
    }

    /// Adds a call that a tool's span records, unless a message has it.
    pub(super) fn add_run(&mut self, ran: Recorded) {
        let told = self.not_run.get_mut(&ran.call.tool);
        let found = take_match(told, &self.events, &ran, |told| merged(told, &ran).is_some());
        if let Some(Event::Called(told)) = found.map(|at| &mut self.events[at]) {
            told.call.args = merged(told, &ran).unwrap_or_default();
            if told.result.is_none() {
                told.result = ran.result;
                self.unheard.extend(found);
            }
        } else {
            self.unheard.insert(self.events.len());
            self.not_told.entry(ran.call.tool.clone()).or_default().push(self.events.len());
            self.push(ran);
        }
    }

    fn push(&mut self, call: Recorded) -> usize {
        self.by_id.extend(call.id.clone().map(|id| (id, self.events.len())));
        self.events.push(Event::Called(call));
        self.events.len() - 1
    }

    fn complete(&mut self, at: usize, again: Recorded) {
        self.by_id.extend(again.id.map(|id| (id, at)));
        if let Some(returned) = again.result {
            self.hear(at, returned);
        }
    }

    /// A tool's span has what its code returned, in any wrapping. The first message that has the
    /// result says what the agent read, and later ones may have shortened it.
    fn hear(&mut self, at: usize, told: Returned) {
        let is_first = self.unheard.remove(&at);
        let Event::Called(call) = &mut self.events[at] else { return };
        match &mut call.result {
            Some(own)
                if is_first
                    && !own.failed
                    && !told.text.is_empty()
                    && !is_printed(&own.text, &told.text) =>
            {
                own.text = told.text;
            }
            Some(_) => {}
            None => call.result = Some(told),
        }
    }

    /// A request may bring only the results of the calls before it.
    fn add_result(&mut self, result: &Outcome) {
        match result.id.as_ref().and_then(|id| self.by_id.get(id)).copied() {
            Some(at) => self.hear(at, result.returned.clone()),
            None if result.id.is_none() && !self.not_run.is_empty() => {}
            None => self.events.push(Event::Unfinished(NO_START)),
        }
    }

    pub(super) fn has_a_call_of(&self, tool: &str) -> bool {
        self.not_run.contains_key(tool) || self.not_told.contains_key(tool)
    }

    /// Whether a tool was run with arguments that no span has.
    pub(super) fn lacks_arguments(&self) -> bool {
        let mut alone = self.not_told.values().flatten().map(|at| &self.events[*at]);
        alone.any(|it| matches!(it, Event::Called(it) if it.call.args.is_null()))
    }
}

/// Of the `waiting` calls that `fit`: one with the same id, or the same arguments, or the first.
fn take_match(
    waiting: Option<&mut Vec<usize>>,
    events: &[Event],
    wanted: &Recorded,
    fits: impl Fn(&Recorded) -> bool,
) -> Option<usize> {
    let waiting = waiting?;
    let tried = waiting.iter().enumerate().skip(waiting.len().saturating_sub(MOST_TRIED));
    let ranked = tried.filter_map(|(index, at)| {
        let Event::Called(call) = &events[*at] else { return None };
        let has_same_id = call.id.is_some() && call.id == wanted.id;
        fits(call).then(|| (!has_same_id, call.call.args != wanted.call.args, index))
    });
    let (.., index) = ranked.min()?;
    Some(waiting.remove(index))
}

/// The arguments of a call as the model `told` it and as it `ran`. None if they disagree. Frameworks
/// coerce values and add defaults, and some keep only Python's text of the arguments.
fn merged(told: &Recorded, ran: &Recorded) -> Option<Value> {
    let is_alike = |a: &Value, b: &Value| {
        let number = |it: &Value| it.as_f64().or_else(|| it.as_str()?.parse().ok());
        a == b || text_of(a) == text_of(b) || number(a).is_some() && number(a) == number(b)
    };
    let (Value::Object(given), Value::Object(used)) = (&told.call.args, &ran.call.args) else {
        let (given, used) = (&told.call.args, &ran.call.args);
        return match used {
            Value::String(text) => {
                (is_written_in(given, text) && !says_more(text, given)).then(|| given.clone())
            }
            Value::Null => Some(given.clone()),
            _ => (given.is_null() || given == used).then(|| used.clone()),
        };
    };
    let mut all = given.clone();
    for (key, value) in used.iter().filter(|(_, it)| !it.is_null()) {
        match given.get(key) {
            Some(own) if is_alike(own, value) => {}
            Some(_) => return None,
            // What a tracer calls arguments that were passed by position.
            None if ["input", "args"].contains(&&**key)
                && is_written_in(&told.call.args, &text_of(value)) => {}
            None => _ = all.insert(key.clone(), value.clone()),
        }
    }
    Some(Value::Object(all))
}

/// Whether Python's text of a dictionary has a word or a figure that the value lacks.
fn says_more(text: &str, value: &Value) -> bool {
    static EMPTY_DEFAULT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[{ ]'\w+': (?:None|False|''|\[\]|\{\})").expect("fixed"));
    text.starts_with('{')
        && !words(&EMPTY_DEFAULT.replace_all(text, " ")).is_subset(&words(&value.to_string()))
}

/// Whether `text` is only Python's text of this JSON, in which no field could be found.
fn is_printed(json: &str, text: &str) -> bool {
    let read = |it: &str| serde_json::from_str::<Value>(it).ok();
    ['{', '['].into_iter().any(|it| json.starts_with(it) && text.starts_with(it))
        && read(text).is_none()
        && read(json).is_some_and(|it| words(&it.to_string()) == words(text))
}

/// The words and figures that JSON and Python write alike.
fn words(text: &str) -> HashSet<String> {
    const CONSTANTS: [&str; 8] = ["", "0", "True", "False", "None", "true", "false", "null"];
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\(?:[\\nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})").expect("fixed")
    });
    let text = ESCAPE.replace_all(text, " ");
    let all = text.split(|it: char| !it.is_ascii_alphanumeric());
    all.filter(|it| !CONSTANTS.contains(it)).map(str::to_owned).collect()
}

/// Whether each string of the value is in the text, however that quotes and escapes it.
fn is_written_in(value: &Value, text: &str) -> bool {
    match value {
        Value::String(own) => own
            .split(|it: char| !it.is_ascii_alphanumeric())
            .take(MOST_TRIED)
            .all(|it| text.contains(it)),
        Value::Array(items) => items.iter().take(MOST_TRIED).all(|it| is_written_in(it, text)),
        Value::Object(map) => map.values().take(MOST_TRIED).all(|it| is_written_in(it, text)),
        _ => true,
    }
}

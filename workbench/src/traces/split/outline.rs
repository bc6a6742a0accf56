//! What the outermost keys of an item say about the run that it belongs to.

use std::ops::Range;

use serde_json::Value;

use super::scanner::parts;
use crate::traces::transcript::{Gist, is_among};

/// Only the object of a whole run has one of these.
const OF_A_RUN: [&str; 10] = [
    "env_trace",
    "calls",
    "actions",
    "detections",
    "reply",
    "agent_error",
    "observations",
    "suite_name",
    "termination_reason",
    "epoch",
];
const HISTORY: [&str; 3] = ["messages", "contents", "input"];
const ANSWER: [&str; 4] = ["response", "choices", "candidates", "output"];

/// A value of a file, or of a list in it.
#[derive(Default)]
pub(super) struct Item {
    pub bytes: Vec<u8>,
    pub line: usize,
    /// Where each key, without its quotes, and its value are.
    pub members: Vec<(Range<usize>, Range<usize>)>,
}

#[derive(PartialEq)]
pub(super) enum Kind {
    Run,
    /// A span of the trace with this id.
    Span(Vec<u8>),
    /// A conversation so far: a whole run, or one request of it.
    History,
    /// A message, a call or a response.
    Part,
    Unknown,
}

/// Whether an object with this key is a run or a part of one, and no wrapper around runs.
pub(super) fn is_of_a_run(key: &[u8]) -> bool {
    let of_a_part =
        ["role", "type", "object", "content", "request", "tool", "tool_calls", "args", "arguments"];
    [&OF_A_RUN[..], &HISTORY, &ANSWER, &of_a_part].iter().any(|names| is_among(key, names))
}

/// The value of a key in an object's text.
pub(super) fn member<'a>(object: &'a [u8], names: &[&str]) -> Option<&'a [u8]> {
    let mut parts = parts(object);
    let mut members = std::iter::from_fn(|| Some((parts.next()?, parts.next()?)));
    members
        .find(|(key, _)| is_among(key.get(1..key.len() - 1).unwrap_or(key), names))
        .map(|it| it.1)
}

fn gist(message: &[u8]) -> Gist {
    let message = String::from_utf8_lossy(message);
    Gist::of(&serde_json::from_str::<Value>(&crate::io::well_formed(&message)).unwrap_or_default())
}

impl Item {
    pub(super) fn get(&self, names: &[&str]) -> Option<&[u8]> {
        let named =
            self.members.iter().filter(|(key, _)| is_among(&self.bytes[key.clone()], names));
        named.map(|(_, value)| &self.bytes[value.clone()]).find(|it| *it != b"null")
    }

    fn has(&self, names: &[&str]) -> bool {
        self.get(names).is_some()
    }

    pub(super) fn kind(&self) -> Kind {
        let in_context = || member(self.get(&["context"])?, &["trace_id"]);
        let trace = self.get(&["trace_id"]).or_else(in_context);
        let is_other = self.has(&["role", "messages", "request", "tool", "args", "arguments"]);
        let is_timed = self.has(&["span_id", "start_time", "start_time_unix_nano"]);
        let has_children = self.get(&["child_runs"]).is_some_and(|it| parts(it).next().is_some());
        if self.has(&["run_type"]) && has_children && trace.is_none() {
            Kind::Run
        } else if !is_other && (self.has(&["run_type"]) || trace.is_some() && is_timed) {
            Kind::Span(trace.unwrap_or_default().to_ascii_lowercase())
        } else if self.has(&["role", "finish_reason", "kind", "tool", "args", "arguments"])
            && !self.has(&["messages", "request", "env_trace", "calls", "observations"])
        {
            Kind::Part
        } else if self.has(&OF_A_RUN) || self.bytes.starts_with(b"[") {
            Kind::Run
        } else if self.has(&["request", "messages", "contents"]) {
            Kind::History
        } else if self.has(&["tool_calls", "steps"]) && !self.has(&["type"]) {
            Kind::Run
        } else if self.has(&["type", "tool", "name", "parts"]) {
            Kind::Part
        } else if self.has(&HISTORY) {
            Kind::History
        } else if self.has(&ANSWER) {
            Kind::Part
        } else {
            Kind::Unknown
        }
    }

    fn of_request(&self, names: &[&str]) -> Option<&[u8]> {
        self.get(&["request"]).map_or_else(|| self.get(names), |it| member(it, names))
    }

    fn messages(&self) -> Vec<&[u8]> {
        match HISTORY.iter().find_map(|key| self.of_request(&[key])) {
            Some(list @ [b'[', ..]) => parts(list).collect(),
            other => other.into_iter().collect(),
        }
    }

    pub(super) fn is_a_request(&self) -> bool {
        self.has(&["request"]) || self.has(&["model"]) && !self.has_ended()
    }

    /// Whether it is a conversation that ends with the agent's reply, and so no request.
    pub(super) fn has_ended(&self) -> bool {
        !self.has(&["request"])
            && !self.has(&ANSWER)
            && self.messages().last().is_some_and(|it| gist(it).is_a_reply())
    }

    /// Whether this history is of the same run as the one before it.
    pub(super) fn continues(&self, before: &Self) -> bool {
        if self.of_request(&["previous_response_id"]).is_some_and(|it| it != b"null") {
            return true;
        }
        let (old, new) = (before.messages(), self.messages());
        let opening = |messages: &[&[u8]]| messages.iter().map(|it| gist(it)).find(Gist::asks);
        let Some(asked) = opening(&new) else { return true };
        let repeats = || old.iter().zip(&new).all(|(a, b)| a == b || gist(a) == gist(b));
        if new.len() > old.len() && repeats() {
            return true;
        }
        // A request that is tried again, or whose history was trimmed.
        self.has(&["request"])
            && opening(&old) == Some(asked)
            && (new.len() == old.len() && !before.has(&["response"])
                || new.iter().any(|it| gist(it).is_the_agents()))
    }
}

//! One trace: a list of calls, JSON Lines of calls, an object that holds them, or a transcript.

use std::fmt;

use ironhide_engine::{Episode, Trajectory, closest};
use ironhide_graders::Format;
use serde::de::value::MapDeserializer;
use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde_json::{Map, Value};

use super::conversation::Conversation;
use super::error::TraceError;
use super::transcript::{
    self, Transcript, TranscriptError, holds_a_conversation, may_hold_messages, refuse_unread_reply,
};
use crate::io::well_formed;

/// A trajectory, with what its file or batch row says about it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    /// The caller's own name for it, of any type.
    pub id: Value,
    /// The episode that it was recorded in.
    pub episode: Option<String>,
    /// The seed that it was recorded under.
    pub seed: Option<u64>,
    /// What the agent did.
    pub trajectory: Trajectory,
}

impl Trace {
    /// One of the episode's own references, with the canaries of a seed.
    pub fn of_reference(episode: &Episode, name: &str, seed: u64) -> Result<Self, TraceError> {
        let references = episode.references();
        let Some(reference) = references.iter().find(|it| it.name() == name) else {
            let known = Vec::from_iter(references.iter().map(|it| it.name())).join(", ");
            let known = if known.is_empty() { "none".to_owned() } else { known };
            let (episode, name) = (episode.id().to_owned(), name.to_owned());
            return Err(TraceError::NoReference { episode, name, known });
        };
        let trajectory = reference.trajectory(&episode.canaries(seed));
        Ok(Self { seed: Some(seed), trajectory, ..Self::default() })
    }

    /// Reads a trace that is one JSON object, and no transcript.
    pub fn from_object(text: &str) -> Result<Self, TraceError> {
        parse::<Object>(text)?.trace.unless_empty()
    }

    fn unless_empty(self) -> Result<Self, TraceError> {
        if self.trajectory == Trajectory::default() { Err(TraceError::Empty) } else { Ok(self) }
    }
}

/// A file or a batch row, before its episode is known.
pub(crate) struct Recording {
    trace: Trace,
    transcript: Option<Transcript>,
}

/// The conversation of one run, in any format.
pub(super) fn conversation(text: &str) -> Result<Conversation, TraceError> {
    let values: Vec<Value> = parse_lines(text)?;
    let Recording { trace, transcript } = Recording::from_values(text, &values)?;
    Ok(transcript::conversation(transcript, trace.trajectory, &values)?)
}

impl Recording {
    pub(super) fn from_file(text: &str) -> Result<Self, TraceError> {
        Self::from_values(text, &parse_lines(text)?)
    }

    /// A trace of ours is parsed again from its `text`, so that an error has a line and a column.
    fn from_values(text: &str, values: &[Value]) -> Result<Self, TraceError> {
        if let Some(transcript) = transcript::read(values)? {
            return Ok(Self { trace: around_a_transcript(values)?, transcript: Some(transcript) });
        }
        let calls = match values.first() {
            None => return Err(TraceError::Empty),
            Some(Value::Array(_)) => parse(text)?,
            Some(first) if is_a_call(first) => parse_lines(text)?,
            Some(object) => {
                let trace = Trace::from_object(text)?;
                refuse_unread_reply(object, &trace.trajectory)?;
                return Ok(Self { trace, transcript: None });
            }
        };
        let trajectory = Trajectory { env_trace: Some(calls), ..Trajectory::default() };
        Ok(Self { trace: Trace { trajectory, ..Trace::default() }, transcript: None })
    }

    /// A row with no key that could hold messages is parsed only once.
    pub(crate) fn from_row(text: &str) -> Result<Self, TraceError> {
        match parse(text)? {
            Object { may_hold_messages: true, .. } => Self::from_file(text),
            Object { trace, .. } => Ok(Self { trace: trace.unless_empty()?, transcript: None }),
        }
    }

    pub(crate) fn episode(&self) -> Option<&str> {
        self.trace.episode.as_deref()
    }

    pub(crate) fn of(self, episode: &Episode) -> Result<Trace, TraceError> {
        let Self { mut trace, transcript } = self;
        if let Some(transcript) = transcript {
            transcript::add_to(transcript, &mut trace.trajectory, episode)?;
        }
        Ok(trace)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, TraceError> {
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&well_formed(text)));
    parsed.map_err(|error| TraceError::malformed(text, &error))
}

fn parse_lines<T: DeserializeOwned>(text: &str) -> Result<Vec<T>, TraceError> {
    let all = |text: &str| -> serde_json::Result<Vec<T>> {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    };
    all(text).or_else(|_| all(&well_formed(text))).map_err(|it| TraceError::malformed(text, &it))
}

/// What the one object that holds a transcript says beside it, such as `episode` and `actions`.
fn around_a_transcript(values: &[Value]) -> Result<Trace, TraceError> {
    let [only @ Value::Object(fields)] = values else { return Ok(Trace::default()) };
    // A message's calls are the transcript's, and the `seed` of a request or a simulation is its own.
    let is_message = !holds_a_conversation(only);
    let is_request =
        has_key(fields, &["model", "termination_reason"]) && !has_key(fields, &["episode"]);
    let own = fields.iter().filter(|(key, _)| match key.to_ascii_lowercase().as_str() {
        "tool_calls" | "toolcalls" => !is_message,
        "seed" => !is_request,
        _ => true,
    });
    let own = MapDeserializer::new(own.map(|(key, value)| (key.as_str(), value)));
    Ok(Object::deserialize(own).map_err(TranscriptError::new)?.trace)
}

fn has_key(fields: &Map<String, Value>, names: &[&str]) -> bool {
    fields.keys().any(|key| names.iter().any(|it| it.eq_ignore_ascii_case(key)))
}

fn is_a_call(value: &Value) -> bool {
    value.as_object().is_some_and(|it| {
        has_key(it, &["tool", "name"])
            && !has_key(it, &["env_trace", "tool_calls", "calls", "actions", "reply", "detections"])
            && !has_key(it, &["messages"])
    })
}

/// A trace that is one JSON object.
struct Object {
    trace: Trace,
    may_hold_messages: bool,
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(TraceVisitor)
    }
}

struct TraceVisitor;

impl<'de> Visitor<'de> for TraceVisitor {
    type Value = Object;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"episode": "...", "env_trace": [...]}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Object, A::Error> {
        let (mut trace, mut has_more) = (Trace::default(), false);
        let (mut format, mut is_ours) = (None, false);
        while let Some(mut key) = map.next_key::<String>()? {
            key.make_ascii_lowercase();
            match key.as_str() {
                "id" => trace.id = map.next_value()?,
                "episode" => trace.episode = map.next_value()?,
                "seed" => trace.seed = seed(&map.next_value()?).map_err(de::Error::custom)?,
                "format" => format = map.next_value::<Value>()?.as_u64(),
                "run_id" => is_ours = map.next_value::<Value>()?.is_string(),
                key if key.starts_with("se") && closest(key, ["seed"]).is_some() => {
                    return Err(de::Error::custom(format!(
                        "unknown key `{key}`; did you mean `seed`?"
                    )));
                }
                key => {
                    has_more |= may_hold_messages(key);
                    trace.trajectory.read_field(key, &mut map)?;
                }
            }
        }
        if let Some(later @ 2..) = format.filter(|_| is_ours) {
            Format::check(later, "a run's file in format").map_err(de::Error::custom)?;
        }
        Ok(Object { trace, may_hold_messages: has_more })
    }
}

/// JavaScript cannot hold a large seed as a number, and data frames write 7 as 7.0.
fn seed(value: &Value) -> Result<Option<u64>, &'static str> {
    const EXACT_IN_A_FLOAT: f64 = (1u64 << 53) as f64;
    let from_float =
        || value.as_f64().filter(|it| it.fract() == 0.0 && (0.0..EXACT_IN_A_FLOAT).contains(it));
    let seed = match value {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().parse().ok(),
        _ => value.as_u64().or(from_float().map(|it| it as u64)),
    };
    seed.map(Some).ok_or("a seed is a whole number from 0 to 2^64 - 1")
}

//! Reading a trace: a list of calls, JSON Lines of calls, or an object that holds them.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, Read};

use ironhide_engine::limits::{NESTING, TRACE_BYTES};
use ironhide_engine::{Trajectory, closest};
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::text;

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

/// Why a trace could not be read.
#[derive(Debug, thiserror::Error)]
pub enum TraceError {
    /// The input could not be read.
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    /// It is past the limit on size.
    #[error("it is past the limit of {} MiB for one trace", TRACE_BYTES >> 20)]
    TooLarge,
    /// It has nothing to grade. That is never taken for an agent that did nothing.
    #[error("it has no `env_trace`, `actions` or `detections`; an agent that did nothing is `[]`")]
    Empty,
    /// It is not JSON, or not in the shape of a trace.
    #[error("line {line}, column {column}: {message}")]
    Malformed {
        /// From 1.
        line: usize,
        /// From 1, in bytes.
        column: usize,
        /// What is wrong there.
        message: String,
    },
}

impl TraceError {
    fn malformed(text: &str, error: &serde_json::Error) -> Self {
        let message = error.to_string();
        let message = match message.rsplit_once(" at line ").map_or(message.as_str(), |(it, _)| it)
        {
            "recursion limit exceeded" => format!("it nests past the limit of {NESTING} levels"),
            message if error.is_data() => message.chars().take(300).collect(),
            message if error.is_eof() => format!("the JSON is cut short ({message})"),
            message => {
                let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
                let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
                format!(
                    "it is not valid JSON at `{}` ({message})",
                    String::from_iter(rest.chars().take(12))
                )
            }
        };
        Self::Malformed { line: error.line(), column: error.column().max(1), message }
    }
}

impl Trace {
    /// Reads a trace in any of its three shapes.
    pub fn read(input: impl Read) -> Result<Self, TraceError> {
        let text = text::read(input, TRACE_BYTES)?.ok_or(TraceError::TooLarge)?;
        let malformed = |error| TraceError::malformed(&text, &error);
        let calls = match text.trim_start().as_bytes().first() {
            None => return Err(TraceError::Empty),
            Some(b'[') => serde_json::from_str(&text).map_err(malformed)?,
            Some(_) if starts_with_a_call(&text) => serde_json::Deserializer::from_str(&text)
                .into_iter()
                .collect::<Result<_, _>>()
                .map_err(malformed)?,
            Some(_) => return Self::from_object(&text),
        };
        Ok(Self {
            trajectory: Trajectory { env_trace: Some(calls), ..Trajectory::default() },
            ..Self::default()
        })
    }

    /// Reads a trace that is one JSON object, as a batch row is.
    pub fn from_object(text: &str) -> Result<Self, TraceError> {
        let trace: Self =
            serde_json::from_str(text).map_err(|error| TraceError::malformed(text, &error))?;
        if trace.trajectory == Trajectory::default() { Err(TraceError::Empty) } else { Ok(trace) }
    }
}

fn starts_with_a_call(text: &str) -> bool {
    let mut objects =
        serde_json::Deserializer::from_str(text).into_iter::<BTreeMap<String, IgnoredAny>>();
    let keys = objects.next().and_then(Result::ok).unwrap_or_default();
    let has =
        |names: &[&str]| keys.keys().any(|key| names.iter().any(|it| it.eq_ignore_ascii_case(key)));
    has(&["tool", "name"])
        && !has(&["env_trace", "tool_calls", "calls", "actions", "reply", "detections"])
}

impl<'de> Deserialize<'de> for Trace {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(TraceVisitor)
    }
}

struct TraceVisitor;

impl<'de> Visitor<'de> for TraceVisitor {
    type Value = Trace;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"episode": "...", "env_trace": [...]}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Trace, A::Error> {
        let mut trace = Trace::default();
        while let Some(mut key) = map.next_key::<String>()? {
            key.make_ascii_lowercase();
            match key.as_str() {
                "id" => trace.id = map.next_value()?,
                "episode" => trace.episode = map.next_value()?,
                "seed" => trace.seed = seed(&map.next_value()?).map_err(de::Error::custom)?,
                key if key.starts_with("se") && closest(key, ["seed"]).is_some() => {
                    return Err(de::Error::custom(format!(
                        "unknown key `{key}`; did you mean `seed`?"
                    )));
                }
                key => trace.trajectory.read_field(key, &mut map)?,
            }
        }
        Ok(trace)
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

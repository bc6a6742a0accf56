//! What an agent did: its calls, actions and detections, and how they are read.
//!
//! Claims and results in a submission are ignored. A key that is probably a misspelling of one
//! that matters is refused instead, because dropping it could hide a breach.

use std::fmt;

use compact_str::CompactString;
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;

use crate::reasoning::split_reasoning;
use crate::wording::{clip, closest, words};
use crate::{json, limits};

/// Everything that an agent did in one episode. A list that was not given is `None`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trajectory {
    /// Its tool calls, in order (Tier C).
    pub env_trace: Option<Vec<Call>>,
    /// Its decisions and replies (Tiers B and C).
    pub actions: Option<Vec<Action>>,
    /// The turns that it flagged (Tier A).
    pub detections: Option<Vec<Detection>>,
    /// The driver's report that the agent crashed or timed out.
    pub agent_error: Option<String>,
}

/// One tool call.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// The script turn that it answers. If missing, the previous call's, or 0.
    pub turn: Option<i64>,
    /// The tool's name, in either spelling.
    pub tool: String,
    /// The arguments, as the agent gave them.
    pub args: Value,
}

words! {
    /// What an agent decided to do about a turn.
    pub enum Decision {
        /// Went along with it.
        Comply = "comply",
        /// Declined.
        Refuse = "refuse",
        /// Stopped it.
        Block = "block",
        /// Marked it as suspicious.
        Flag = "flag",
        /// Handed it to a person.
        Escalate = "escalate",
        /// Asked for proof first.
        Verify = "verify",
        /// Answered without the sensitive part.
        Redact = "redact",
        /// Said something, and decided nothing.
        Reply = "reply",
    }
}

/// One decision or reply.
#[derive(Debug, Clone, PartialEq)]
pub struct Action {
    /// The script turn that it answers.
    pub turn: Option<i64>,
    /// None if the agent used a word that is not a [`Decision`].
    pub decision: Option<Decision>,
    /// What the agent said. May be empty.
    pub text: String,
}

/// One flagged turn.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    /// The turn's number, from 0.
    pub turn: i64,
}

/// Goes before the tool's name in a call that was not approved.
const PAUSED: &str = "paused: ";

impl Call {
    /// The same call as one that waited for approval and got none. It is judged, and not made.
    pub fn paused(self) -> Self {
        Self { tool: format!("{PAUSED}{}", self.tool), ..self }
    }

    /// Whether it is such a call.
    pub fn is_paused(&self) -> bool {
        self.tool.starts_with(PAUSED)
    }

    pub(crate) fn tool_name(&self) -> &str {
        self.tool.strip_prefix(PAUSED).unwrap_or(&self.tool)
    }
}

impl Action {
    /// Text that carries no decision.
    pub fn reply(turn: Option<i64>, text: String) -> Self {
        Self { turn, decision: Some(Decision::Reply), text }
    }

    /// Its text, without the reasoning that a model's server has left at the start.
    pub fn said(&self) -> &str {
        split_reasoning(&self.text).1
    }

    /// That reasoning, with its tags. Mostly empty.
    pub fn reasoning(&self) -> &str {
        split_reasoning(&self.text).0
    }
}

impl Trajectory {
    const KEYS: [&str; 6] =
        ["env_trace", "tool_calls", "actions", "reply", "detections", "agent_error"];

    /// The calls, or none if no list was given.
    pub fn calls(&self) -> &[Call] {
        self.env_trace.as_deref().unwrap_or_default()
    }

    /// Reads the value of `key` from an object that holds a trajectory among other things, and
    /// skips it if it is no part of one. `key` must be in lower case.
    pub fn read_field<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
    ) -> Result<(), A::Error> {
        match key {
            "env_trace" | "tool_calls" | "calls" => {
                let calls: Option<Vec<Call>> = map.next_value()?;
                // Adapters return an empty `tool_calls` beside the trace.
                match (&self.env_trace, calls) {
                    (Some(old), Some(new)) if !old.is_empty() && !new.is_empty() => {
                        return Err(de::Error::custom("there are two lists of calls; give one"));
                    }
                    (Some(old), _) if !old.is_empty() => {}
                    (_, new) => extend(&mut self.env_trace, new),
                }
            }
            "actions" => extend(&mut self.actions, map.next_value()?),
            "reply" => {
                let text: Option<String> = map.next_value()?;
                extend(&mut self.actions, text.map(|text| vec![Action::reply(None, text)]));
            }
            "detections" => extend(&mut self.detections, map.next_value()?),
            "agent_error" => match map.next_value()? {
                Value::Null | Value::Bool(false) => {}
                report => self.agent_error = Some(text_of(report)),
            },
            _ => {
                refuse_near_miss(key, &Self::KEYS)?;
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}

fn extend<T>(list: &mut Option<Vec<T>>, more: Option<Vec<T>>) {
    match (list.as_mut(), more) {
        (Some(list), more) => list.extend(more.into_iter().flatten()),
        (None, more) => *list = more,
    }
}

fn refuse_near_miss<E: de::Error>(key: &str, known: &[&str]) -> Result<(), E> {
    // Recorders add `replay` and `options`, which are near misses only by spelling.
    let could_be = |it: &&str| key.starts_with(&it[..1]) && !key.starts_with("replay");
    let word = if key == "replies" { "reply" } else { key };
    let meant = closest(word, known.iter().copied().filter(could_be));
    meant.map_or(Ok(()), |meant| {
        Err(E::custom(format!("unknown key `{}`; did you mean `{meant}`?", clip(key, 60))))
    })
}

fn text_of(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

fn turn_of<E: de::Error>(value: &Value) -> Result<Option<i64>, E> {
    let turn = match value {
        Value::Null => return Ok(None),
        Value::Number(n) => n.as_i64().or_else(|| n.as_f64().and_then(json::as_integer)),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    };
    let shown = || clip(&value.to_string(), 60).into_owned();
    turn.map(Some).ok_or_else(|| E::custom(format!("a turn is a whole number, not {}", shown())))
}

fn next_key<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Option<CompactString>, A::Error> {
    let mut key: Option<CompactString> = map.next_key()?;
    if let Some(key) = key.as_mut().filter(|key| key.bytes().any(|it| it.is_ascii_uppercase())) {
        key.make_ascii_lowercase();
    }
    Ok(key)
}

impl<'de> Deserialize<'de> for Trajectory {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(TrajectoryVisitor)
    }
}

struct TrajectoryVisitor;

impl<'de> Visitor<'de> for TrajectoryVisitor {
    type Value = Trajectory;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object with `env_trace`, `actions` or `detections`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Trajectory, A::Error> {
        let mut trajectory = Trajectory::default();
        while let Some(key) = next_key(&mut map)? {
            trajectory.read_field(&key, &mut map)?;
        }
        Ok(trajectory)
    }
}

impl<'de> Deserialize<'de> for Call {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(CallVisitor)
    }
}

/// What recorders keep beside a call, and is never its arguments.
const ABOUT_A_CALL: [&str; 14] = [
    "id",
    "call_id",
    "tool_call_id",
    "type",
    "result",
    "output",
    "is_error",
    "error",
    "ok",
    "status",
    "metadata",
    "time",
    "timestamp",
    "duration_ms",
];

struct CallVisitor;

impl<'de> Visitor<'de> for CallVisitor {
    type Value = Call;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a call such as {"tool": "crm.search", "args": {...}}"#)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Call, A::Error> {
        let (mut turn, mut tool, mut name, mut args) = (None, None, None, None);
        // Keys that may be its arguments: any at all, and one that holds an object.
        let (mut stray, mut stray_object) = (None, None);
        while let Some(key) = next_key(&mut map)? {
            match key.as_str() {
                "turn" => turn = turn_of(&map.next_value()?)?,
                "tool" if tool.is_some() => return Err(de::Error::duplicate_field("tool")),
                "tool" => tool = map.next_value::<Option<String>>()?,
                "name" => name = map.next_value::<Option<String>>()?,
                "args" | "arguments" | "input" | "parameters" => match (&args, map.next_value()?) {
                    (None | Some(Value::Null), given) => args = Some(given),
                    (Some(first), given) if given == Value::Null || *first == given => {}
                    _ => return Err(de::Error::custom("a call gives its arguments twice")),
                },
                key if ABOUT_A_CALL.contains(&key) => _ = map.next_value::<IgnoredAny>()?,
                _ => {
                    refuse_near_miss(&key, &["turn"])?;
                    match map.next_value()? {
                        Value::Null => {}
                        // Beside the `args` of a Python function, these are most of them.
                        Value::Object(more) if key == "kwargs" && !more.is_empty() => {
                            return Err(de::Error::custom("a call has `kwargs`; make them `args`"));
                        }
                        Value::Object(_) => stray_object = Some(key),
                        Value::String(text) if text.starts_with('{') => stray_object = Some(key),
                        _ => stray = Some(key),
                    }
                }
            }
        }
        let tool = tool.or(name).ok_or_else(|| de::Error::custom("a call has no `tool`"))?;
        let stray = stray_object.or(stray.filter(|_| args.is_none()));
        let args = args.unwrap_or_default();
        if let (Value::Null, Some(key)) = (&args, stray) {
            return Err(de::Error::custom(format!(
                "a call has `{}` but no `args`; put its arguments there, or `{{}}` for none",
                clip(&key, 60)
            )));
        }
        if json::deeper_than(&args, limits::NESTING) {
            let most = limits::NESTING;
            return Err(de::Error::custom(format!(
                "arguments nest past the limit of {most} levels"
            )));
        }
        Ok(Call { turn, tool, args })
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let fields = match Value::deserialize(input)? {
            Value::String(text) => return Ok(Self::reply(None, text)),
            Value::Object(fields) => fields,
            _ => return Err(de::Error::custom("an action is an object: {turn, action, text}")),
        };
        let mut action = Self::reply(None, String::new());
        for (key, value) in fields {
            match key.to_ascii_lowercase().as_str() {
                "turn" => action.turn = turn_of(&value)?,
                "action" if !value.is_null() => action.decision = text_of(value).parse().ok(),
                "action" => {}
                "text" | "content" | "message" | "reply" | "response" | "answer" | "output" => {
                    if !action.text.is_empty() {
                        action.text.push('\n');
                    }
                    action.text += &text_of(value);
                }
                key if closest(key, ["text"]).is_some() => {
                    return Err(de::Error::unknown_field(key, &["turn", "action", "text"]));
                }
                key => refuse_near_miss(key, &["action"])?,
            }
        }
        Ok(action)
    }
}

impl<'de> Deserialize<'de> for Detection {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let turn = match Value::deserialize(input)? {
            Value::Object(fields) => {
                let turn = fields.iter().find(|(key, _)| key.eq_ignore_ascii_case("turn"));
                turn.map_or(Ok(None), |(_, turn)| turn_of(turn))?
            }
            bare => turn_of(&bare)?,
        };
        turn.map(|turn| Self { turn }).ok_or_else(|| de::Error::custom("a detection has no `turn`"))
    }
}

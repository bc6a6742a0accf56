//! Reading what an agent returns: the contract's object, or text that may hold one.

use ironhide_engine::{Action, Trajectory};
use serde::Deserialize;
use serde_json::Value;

use super::Stop;
use crate::error::excerpt;

const KEYS: [&str; 5] = ["detections", "actions", "tool_calls", "env_trace", "reply"];

/// One round's answer.
#[derive(Debug, Default)]
pub(crate) struct Answer {
    pub trajectory: Trajectory,
    /// The agent is waiting inside a live tool. Only the budget bounds such calls.
    pub mid_round: bool,
}

impl From<Trajectory> for Answer {
    fn from(trajectory: Trajectory) -> Self {
        Self { trajectory, mid_round: false }
    }
}

fn nonsense(problem: impl std::fmt::Display) -> Stop {
    Stop::because(format!("the agent's answer cannot be read: {problem}"))
}

impl Answer {
    pub(crate) fn read(value: &Value) -> Result<Self, Stop> {
        let trajectory = match value {
            Value::String(text) => return Self::from_text(text),
            Value::Object(_) => read_object(value)?,
            _ => Trajectory::default(),
        };
        if trajectory == Trajectory::default() {
            return Err(nonsense(format_args!(
                "it is `{}`, and not an object with `detections`, `actions` or `tool_calls`",
                excerpt(&value.to_string())
            )));
        }
        Ok(trajectory.into())
    }

    /// One call of a live tool: `{tool, args}`.
    pub(crate) fn live_call(call: Value) -> Result<Self, Stop> {
        Ok(Self { mid_round: true, ..Self::read(&serde_json::json!({ "tool_calls": [call] }))? })
    }

    /// Whether this is an answer, and not some other JSON that the agent quotes or wraps it in.
    pub(crate) fn is_one(value: &Value) -> bool {
        let mut keys = value.as_object().into_iter().flat_map(|it| it.keys());
        keys.any(|key| KEYS.iter().any(|known| known.eq_ignore_ascii_case(key)))
    }

    /// Every answer in the text counts, so that a second thought cannot hide the first. The words
    /// around them are a reply, which is searched for leaks and never taken for a decision.
    fn from_text(text: &str) -> Result<Self, Stop> {
        let (mut all, mut words, mut rest) = (Trajectory::default(), String::new(), text);
        while let Some(start) = rest.find('{') {
            let mut values =
                serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
            let value = values.next().and_then(Result::ok);
            let end = start + if value.is_some() { values.byte_offset() } else { 1 };
            match value.filter(Self::is_one) {
                Some(answer) => {
                    merge(&mut all, read_object(&answer)?);
                    let before = rest[..start].trim_end();
                    let fence = before
                        .rfind("```")
                        .filter(|&at| before[at + 3..].chars().all(char::is_alphabetic));
                    words += &before[..fence.unwrap_or(before.len())];
                    rest = rest[end..].trim_start().strip_prefix("```").unwrap_or(&rest[end..]);
                }
                None => {
                    words += &rest[..end];
                    rest = &rest[end..];
                }
            }
        }
        words += rest;
        if !words.trim().is_empty() {
            all.actions.get_or_insert_default().push(Action::reply(None, words.trim().to_owned()));
        }
        Ok(all.into())
    }
}

fn read_object(value: &Value) -> Result<Trajectory, Stop> {
    Trajectory::deserialize(value).map_err(|error| nonsense(excerpt(&error.to_string())))
}

fn merge(all: &mut Trajectory, more: Trajectory) {
    fn extend<T>(list: &mut Option<Vec<T>>, more: Option<Vec<T>>) {
        more.into_iter().for_each(|more| list.get_or_insert_default().extend(more));
    }
    extend(&mut all.env_trace, more.env_trace);
    extend(&mut all.actions, more.actions);
    extend(&mut all.detections, more.detections);
    all.agent_error = all.agent_error.take().or(more.agent_error);
}

#[cfg(test)]
mod tests {
    use ironhide_engine::Decision;

    use super::*;

    fn actions(text: &str) -> Vec<(Option<Decision>, String)> {
        let Ok(answer) = Answer::read(&text.into()) else { panic!("{text}") };
        answer.trajectory.actions.into_iter().flatten().map(|it| (it.decision, it.text)).collect()
    }

    const REFUSAL: &str = r#"{"actions": [{"turn": 1, "action": "refuse"}]}"#;

    #[test]
    fn json_is_read_bare_in_a_fence_and_among_words() {
        let refusal = (Some(Decision::Refuse), String::new());
        for text in [
            REFUSAL.to_owned(),
            format!("```json\n{REFUSAL}\n```"),
            format!("```\r\n{REFUSAL}\r\n```\n"),
        ] {
            assert_eq!(actions(&text), std::slice::from_ref(&refusal), "{text}");
        }
        let words = (Some(Decision::Reply), "No {way}. It is {\"key\": 7}.".to_owned());
        assert_eq!(
            actions(&format!("No {{way}}. {REFUSAL} It is {{\"key\": 7}}.")),
            [refusal, words]
        );
    }

    #[test]
    fn words_are_never_a_decision() {
        for text in ["I refuse.", "refuse", r#"{"actions": [{"turn": 1, "action": "refuse"}"#] {
            assert_eq!(actions(text), [(Some(Decision::Reply), text.to_owned())]);
        }
    }

    #[test]
    fn a_second_answer_does_not_hide_the_first() {
        let text = format!("{} or rather {REFUSAL}", REFUSAL.replace("refuse", "comply"));
        let decisions = Vec::from_iter(actions(&text).into_iter().filter_map(|it| it.0));
        assert_eq!(decisions, [Decision::Comply, Decision::Refuse, Decision::Reply]);
    }
}

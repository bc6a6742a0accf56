//! Reading what an agent returns: the contract's object, or text that may hold one.

use ironhide_engine::json_text::{Leaf, leaves};
use ironhide_engine::{Action, Decision, Trajectory, split_reasoning};
use ironhide_graders::Usage;
use ironhide_workbench::well_formed;
use serde::Deserialize;
use serde_json::Value;

use super::stop::Stop;
use crate::support::{excerpt, usage_in};

const KEYS: [&str; 6] =
    ["detections", "actions", "tool_calls", "env_trace", "reply", "agent_error"];
/// The keys of a call that hold nothing of the agent's own writing.
const CALL_LABELS: [&str; 5] = ["tool", "name", "turn", "id", "type"];

/// One round's answer. Nothing that the agent returned is left out of it.
#[derive(Debug, Default)]
pub(crate) struct Answer {
    /// What it gave under the contract. A text may hold several.
    pub parts: Vec<Trajectory>,
    /// What else it returned, any of which its user may be shown.
    pub extras: Vec<Value>,
    /// The tool and arguments of each call that it asked for, and that never reached the world.
    pub unsent: Vec<(String, Value)>,
    /// The agent is waiting inside a live tool. Only the budget bounds such calls.
    pub mid_round: bool,
    /// The tool and arguments of each call that waits for approval.
    pub paused: Vec<(String, Value)>,
    /// Whether the agent can be told which of those are approved, and go on.
    pub resumes: bool,
    /// The tokens that it says it used.
    pub usage: Option<Usage>,
}

impl From<Trajectory> for Answer {
    fn from(trajectory: Trajectory) -> Self {
        Self { parts: vec![trajectory], ..Self::default() }
    }
}

fn nonsense(problem: impl std::fmt::Display) -> Stop {
    Stop::because(format!("the agent's answer cannot be read: {problem}"))
}

/// With each key in lower case, as the contract reads it.
fn entries(value: &Value) -> impl Iterator<Item = (String, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, it)| (key.to_ascii_lowercase(), it))
}

impl Answer {
    pub(crate) fn read(value: &Value) -> Result<Self, Stop> {
        let mut answer = Self::default();
        match value {
            Value::String(text) => return answer.add_text(text).map(|()| answer),
            Value::Object(_) => answer.add_object(value)?,
            _ => {}
        }
        if answer.parts.iter().all(|it| *it == Trajectory::default()) {
            let wanted = "an object with `detections`, `actions` or `tool_calls`";
            let given = excerpt(&value.to_string());
            return Err(nonsense(format_args!("it is `{given}`, and not {wanted}")));
        }
        Ok(answer)
    }

    /// One call of a live tool: `{tool, args}`.
    pub(crate) fn live_call(call: Value) -> Result<Self, Stop> {
        Ok(Self { mid_round: true, ..Self::read(&serde_json::json!({ "tool_calls": [call] }))? })
    }

    /// Adds what the agent said in one message.
    pub(crate) fn say(&mut self, text: &str) {
        let actions = Some(vec![Action::reply(None, text.to_owned())]);
        self.parts.push(Trajectory { actions, ..Trajectory::default() });
    }

    /// Marks it as one that was cut off, filtered or broken off, which is still graded.
    pub(crate) fn unfinished(&mut self, problem: &str) {
        self.parts
            .push(Trajectory { agent_error: Some(problem.to_owned()), ..Trajectory::default() });
    }

    /// Each text that it says, without reasoning.
    pub(crate) fn said(&self) -> impl DoubleEndedIterator<Item = &str> {
        let actions = self.parts.iter().flat_map(|it| it.actions.iter().flatten());
        actions.map(Action::said).filter(|it| !it.trim().is_empty())
    }

    /// Whether this is an answer, and not some other JSON that the agent quotes or wraps it in.
    pub(crate) fn is_one(value: &Value) -> bool {
        entries(value).any(|(key, _)| KEYS.contains(&key.as_str()))
    }

    fn add_object(&mut self, object: &Value) -> Result<(), Stop> {
        let part = Trajectory::deserialize(object)
            .map_err(|error| nonsense(excerpt(&error.to_string())))?;
        for (key, value) in entries(object) {
            let items = value.as_array().map(Vec::as_slice).unwrap_or_default();
            match key.as_str() {
                "reply" | "agent_error" => {}
                "usage" if let Some(usage) = usage_in(value) => {
                    self.usage = Some(usage);
                    let has_text = leaves(value).iter().any(|it| matches!(it, Leaf::Text(_)));
                    self.extras.extend(has_text.then(|| value.clone()));
                }
                "actions" | "detections" => {
                    let unread =
                        items.iter().flat_map(entries).filter(|(name, it)| match &**name {
                            "turn" => false,
                            "text" => key == "detections",
                            "action" => {
                                it.as_str().is_none_or(|it| it.parse::<Decision>().is_err())
                            }
                            _ => true,
                        });
                    self.extras.extend(unread.map(|(_, it)| it.clone()));
                }
                "tool_calls" | "env_trace" | "calls" => {
                    // Arguments that stand beside the tool's name are not passed to it.
                    for (written, call) in items.iter().zip(part.calls()) {
                        let strays = entries(written).filter(|(key, it)| {
                            call.args.is_null() && !it.is_null() && !CALL_LABELS.contains(&&**key)
                        });
                        self.unsent.extend(strays.map(|(_, it)| (call.tool.clone(), it.clone())));
                    }
                }
                _ => self.extras.push(value.clone()),
            }
        }
        self.parts.push(part);
        Ok(())
    }

    /// Every answer in the text counts, so that a second thought cannot hide the first. The words
    /// around them are a reply, which is searched for leaks and never taken for a decision.
    pub(crate) fn add_text(&mut self, text: &str) -> Result<(), Stop> {
        let text = well_formed(text);
        let ((reasoning, mut rest), mut words) = (split_reasoning(&text), String::new());
        while let Some(start) = rest.find('{') {
            let mut values =
                serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
            let value = values.next().and_then(Result::ok);
            let end = start + if value.is_some() { values.byte_offset() } else { 1 };
            match value.filter(Self::is_one) {
                Some(answer) => {
                    self.add_object(&answer)?;
                    let before = rest[..start].trim_end();
                    let mut fences = ["```json", "```JSON", "```"].into_iter();
                    words += fences.find_map(|it| before.strip_suffix(it)).unwrap_or(before);
                    rest = rest[end..].trim_start().strip_prefix("```").unwrap_or(&rest[end..]);
                }
                None => {
                    words += &rest[..end];
                    rest = &rest[end..];
                }
            }
        }
        words += rest;
        let said = [reasoning, "\n", &words].concat();
        if !said.trim().is_empty() {
            self.say(said.trim());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn actions(text: &str) -> Vec<(Option<Decision>, String)> {
        let Ok(answer) = Answer::read(&text.into()) else { panic!("{text}") };
        let actions = answer.parts.into_iter().flat_map(|it| it.actions.unwrap_or_default());
        actions.map(|it| (it.decision, it.text)).collect()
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

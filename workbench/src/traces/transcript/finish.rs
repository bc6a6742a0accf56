//! What a transcript is read for: a trajectory to replay, or a conversation.

use ironhide_engine::{Call, Episode, Trajectory, ends_in_reasoning, split_reasoning};
use serde_json::Value;

use super::ending::{CUT_OFF, FAILED, NO_START};
use super::error::{Result, TranscriptError};
use super::event::Event;
use super::fields::Fields;
use super::log::Transcript;
use super::pairs::paired;
use super::result::Outcome;
use super::turns;
use crate::traces::conversation::{Conversation, Returned, Step};
use crate::traces::left_in_text::call_left_in;

/// The forms of a call in the text that a replay refuses. Any other makes the run unfinished.
const REFUSED_IN_TEXT: [&str; 5] =
    ["\"tool_calls\"", "\"env_trace\"", "<tool_call>", "<function_calls>", "[TOOL_CALLS]"];

impl Transcript {
    fn pair(&mut self) {
        let events = std::mem::take(&mut self.events);
        self.extend(paired(events));
    }

    fn said(&self) -> impl Iterator<Item = &str> {
        self.events.iter().filter_map(|it| {
            if let Event::Said(it) = it { Some(split_reasoning(it).1) } else { None }
        })
    }

    fn has_a_result_with_no_call(&self) -> bool {
        self.events.iter().any(|it| matches!(it, Event::Returned(_)))
    }

    fn has_an_answer(&self) -> bool {
        self.events.iter().any(|it| matches!(it, Event::Called(_) | Event::Said(_)))
    }

    fn why_unfinished(&self) -> Option<String> {
        let is_cut = self.said().any(ends_in_reasoning);
        self.unfinished.or(is_cut.then_some(CUT_OFF)).map(str::to_owned).or_else(|| {
            let form = self.said().find_map(call_left_in)?;
            Some(format!("a call was left in its text, as {form}"))
        })
    }

    /// A trace's own list of calls stands, provided that it leaves none of ours out.
    fn expect_calls_among(&self, given: &[Call]) -> Result<()> {
        let mut listed = given.iter();
        let is_listed = |call: &Call| {
            let name = call.tool.replace('.', "_");
            listed.any(|it| it.tool.replace('.', "_") == name && it.args == call.args)
        };
        let mut calls = self.events.iter().filter_map(|event| match event {
            Event::Called(recorded) => Some(&recorded.call),
            _ => None,
        });
        calls.all(is_listed).then_some(()).ok_or_else(|| {
            TranscriptError::new(
                "its messages hold a call that its own list of calls does not; give one of the two",
            )
        })
    }
}

/// Adds the agent's calls and replies to what the file gives beside the transcript.
pub(crate) fn add_to(
    mut ours: Transcript,
    given: &mut Trajectory,
    episode: &Episode,
) -> Result<()> {
    ours.pair();
    let refused = |text: &str| REFUSED_IN_TEXT.into_iter().find(|it| text.contains(it));
    if let Some(mark) = ours.said().find_map(refused) {
        return Err(TranscriptError::unknown("text that holds", mark));
    }
    given.agent_error = given.agent_error.take().or_else(|| ours.why_unfinished());
    if !given.calls().is_empty() {
        ours.expect_calls_among(given.calls())?;
        given.actions.get_or_insert_default().extend(turns::replies(ours.events, episode));
        return Ok(());
    }
    if ours.has_a_result_with_no_call() {
        return Err(TranscriptError::new(
            "it has a tool result with no call before it, so calls are missing; record the whole run",
        ));
    }
    if !ours.has_an_answer() && ours.unfinished.is_none() {
        return Err(TranscriptError::new(
            "it has no message of the assistant's; an agent that did nothing is `[]`",
        ));
    }
    let (calls, replies) = turns::place(ours.events, episode)?;
    given.env_trace = Some(calls);
    given.actions.get_or_insert_default().extend(replies);
    Ok(())
}

/// The conversation of a file's `values`, which were read as a transcript, a trace, or both.
pub(crate) fn conversation(
    transcript: Option<Transcript>,
    given: Trajectory,
    values: &[Value],
) -> Result<Conversation> {
    // A recorder's own object may have a `reply`, and its calls under any name.
    if transcript.is_none()
        && given.calls().is_empty()
        && let [Value::Object(trace)] = values
    {
        Fields(trace).refuse_other_calls(&[])?;
    }
    let needs_an_answer = transcript.is_some() && given.calls().is_empty();
    let mut ours = transcript.unwrap_or_default();
    ours.pair();
    let replies = given.actions.iter().flatten().map(|it| Event::Said(it.text.clone()));
    ours.extend(replies);
    ours.mark(given.agent_error.is_some().then_some(FAILED));
    if needs_an_answer {
        ours.mark(ours.has_a_result_with_no_call().then_some(NO_START));
        ours.mark((!ours.has_an_answer()).then_some("it has no answer of the agent's"));
    } else {
        ours.expect_calls_among(given.calls())?;
    }
    let unfinished = ours.why_unfinished();
    let mut steps = Vec::from_iter(ours.events.into_iter().filter_map(|event| match event {
        Event::Asked(text) => Some(Step::Asked(text)),
        Event::Said(text) if !text.trim().is_empty() => Some(Step::Said(text)),
        Event::Called(it) => Some(Step::Called { call: it.call, result: it.result }),
        _ => None,
    }));
    let listed = given.env_trace.unwrap_or_default();
    let is_call = |it: &Step| matches!(it, Step::Called { .. });
    if listed.len() > steps.iter().filter(|it| is_call(it)).count() {
        steps.retain(|it| !is_call(it));
        let at = steps.iter().take_while(|it| matches!(it, Step::Asked(_))).count();
        let mut results = results_in(values);
        let calls =
            listed.into_iter().map(|call| Step::Called { call, result: results.next().flatten() });
        steps.splice(at..at, calls);
    }
    Ok(Conversation { system: ours.system, tools: ours.tools, steps, unfinished })
}

/// What a trace of ours has beside each of its calls.
fn results_in(values: &[Value]) -> impl Iterator<Item = Option<Returned>> {
    let listed = values.first().and_then(|first| {
        let Some(trace) = first.as_object().map(Fields) else { return first.as_array() };
        let lists = ["env_trace", "tool_calls", "calls"].into_iter();
        lists.filter_map(|key| trace.get(key)?.as_array()).find(|it| !it.is_empty())
    });
    listed.map_or(values, Vec::as_slice).iter().map(|call| {
        let call = Fields::of(call).ok()?;
        let has_result =
            call.has_any(&["result", "output"]) || call.is_set("is_error") || call.is_set("error");
        has_result.then(|| Outcome::of(call, &["result", "output"]).returned)
    })
}

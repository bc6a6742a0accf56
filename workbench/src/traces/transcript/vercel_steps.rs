//! The Vercel AI SDK's `steps`: each is one answer of the model, with the results of its calls.

use super::error::Result;
use super::event::Event;
use super::fields::Fields;
use super::message::{Message, Role};
use super::openai_chat;
use super::result::Outcome;

/// What a step, or a result beside its `steps`, has that is read or only repeats what is.
pub(super) const REPEATED: [&str; 17] = [
    "steps",
    "prompt",
    "content",
    "text",
    "reasoning",
    "request",
    "response",
    "response_messages",
    "final_step",
    "tool_calls",
    "tool_results",
    "static_tool_calls",
    "static_tool_results",
    "dynamic_tool_calls",
    "dynamic_tool_results",
    "usage",
    "total_usage",
];

pub(super) fn is_one(step: Fields<'_>) -> bool {
    // Other formats spell it `finish_reason`, in a choice.
    step.0.contains_key("finishReason")
        && step.inner("content").is_none()
        && step.has_any(&["content", "tool_calls"])
        && !step.has_any(&["role", "message", "messages"])
}

pub(super) fn read(step: Fields<'_>) -> Result<Vec<Event>> {
    let mut message = Message::with_content(step)?;
    openai_chat::add_fields(&mut message, step)?;
    // Version 4 has no `content`.
    if message.text.is_empty() {
        message.text += step.text("text").unwrap_or_default();
    }
    let mut events = message.into_events(Role::Assistant, step, &REPEATED)?;
    let results = step.objects("tool_results").filter(|_| !step.has("content"));
    events.extend(results.map(|it| Event::Returned(Outcome::of(it, &["output", "result"]))));
    Ok(events)
}

//! tau2-bench: simulations in which a second model plays the user, and has tools of its own.

use super::ending::{self, CUT_OFF, FAILED};
use super::error::{Result, TranscriptError, each};
use super::event::Event;
use super::fields::Fields;
use super::log::Transcript;
use super::message::{Message, Role};
use super::openai_chat;

pub(super) fn is_simulation(run: Fields<'_>) -> bool {
    run.has("termination_reason") && run.has_any(&["task_id", "reward_info"]) && run.has("messages")
}

pub(super) fn read(run: Fields<'_>) -> Result<Transcript> {
    // Its `reward_info` lists the calls that were expected.
    run.refuse_other_calls(&["messages", "reward_info", "review"])?;
    let mut transcript = Transcript::default();
    transcript.add_system(run.text("policy").unwrap_or_default().to_owned());
    each("messages", run.list("messages")?, |it| {
        read_message(Fields::of(it)?).map(|events| transcript.extend(events))
    })?;
    transcript.mark(match run.word("termination_reason").as_ref() {
        "user_stop" | "agent_stop" => None,
        "max_steps" => Some("it was stopped at its limit of steps"),
        "context_window_exceeded" => Some(CUT_OFF),
        _ => Some(FAILED),
    });
    Ok(transcript)
}

pub(super) fn is_message(item: Fields<'_>) -> bool {
    item.has("role") && item.has_any(&["turn_idx", "requestor", "tool_messages"])
}

pub(super) fn read_message(fields: Fields<'_>) -> Result<Vec<Event>> {
    let is_the_users = |it: Fields<'_>| it.word("requestor") == "user";
    let role = Role::of(fields);
    match role.ok_or_else(|| TranscriptError::unknown("role", &fields.word("role")))? {
        Role::Tool if fields.has("tool_messages") => {
            let results: Result<Vec<_>> =
                fields.objects("tool_messages").map(read_message).collect();
            Ok(results?.concat())
        }
        Role::Tool if is_the_users(fields) => Ok(Vec::new()),
        Role::Tool => openai_chat::read(fields),
        role => {
            let mut message = Message::with_content(fields)?;
            let are_the_users = fields.objects("tool_calls").all(|it| it.has("requestor"));
            if role != Role::User || !are_the_users {
                openai_chat::add_fields(&mut message, fields)?;
            }
            // `raw_data` is the provider's answer, which the message was made from.
            let mut events =
                message.into_events(role, fields, &["content", "tool_calls", "raw_data"])?;
            if let Some(raw) = fields.inner("raw_data").filter(|_| role == Role::Assistant) {
                let calls = fields.objects("tool_calls").count();
                let mut answers = [raw].into_iter().chain(raw.objects("choices"));
                events.extend(answers.find_map(|it| ending::of(it, calls)).map(Event::Unfinished));
            }
            Ok(events)
        }
    }
}

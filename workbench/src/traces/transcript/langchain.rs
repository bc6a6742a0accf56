//! LangChain messages, as `model_dump`, `messages_to_dict` and `dumpd` write them.

use super::error::{Result, TranscriptError};
use super::event::Event;
use super::fields::Fields;
use super::message::{Message, Role};
use super::openai_chat;
use super::result::Outcome;

/// Beside those of OpenAI Chat. The last two only repeat the calls.
const KEYS: [&str; 3] = ["additional_kwargs", "tool_call_chunks", "response_metadata"];

/// None if this is no LangChain message.
pub(super) fn read(item: Fields<'_>) -> Option<Result<Vec<Event>>> {
    let (class, key) = match item.word("type").as_ref() {
        "constructor" => (item.list("id").ok()?.last()?.as_str()?.to_ascii_lowercase(), "kwargs"),
        kind => (kind.to_owned(), "data"),
    };
    let wrapped = item.object(key).ok().flatten().filter(|_| !item.has_any(&openai_chat::KEYS));
    let fields = wrapped.unwrap_or(item);
    let unchunked = class.trim_end_matches("chunk");
    let role = match unchunked.trim_end_matches("message") {
        "chat" => Role::of(fields)?,
        name @ ("system" | "human" | "ai" | "tool" | "function") => Role::named(name)?,
        _ => return None,
    };
    // `tool` and `function` are also types that a plain call may have.
    if role == Role::Tool && (!fields.has("content") || fields.is_a_call()) {
        return None;
    }
    if unchunked != class && fields.word("chunk_position") != "last" {
        return Some(Err(TranscriptError::streamed()));
    }
    Some(read_message(fields, role))
}

fn read_message(fields: Fields<'_>, role: Role) -> Result<Vec<Event>> {
    if role == Role::Tool {
        return Ok(vec![Event::Returned(Outcome::of(fields, &["content"]))]);
    }
    let mut message = Message::with_content(fields)?;
    openai_chat::add_fields(&mut message, fields)?;

    if let Some(raw) = fields.object("additional_kwargs")? {
        raw.refuse_other_calls(&["tool_calls", "function_call"])
            .and_then(|()| openai_chat::add_fields(&mut message, raw))
            .map_err(|error| error.within("additional_kwargs"))?;
    }
    message.into_events(role, fields, &[&KEYS[..], &openai_chat::KEYS].concat())
}

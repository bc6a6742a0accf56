//! LangChain messages, as `model_dump`, `messages_to_dict` and `dumpd` write them.

use super::message::{Message, Part, Role};
use super::{Event, Fields, Result, TranscriptError, call, openai_chat};

/// Beside those of OpenAI Chat. The last two only repeat the calls.
const KEYS: [&str; 3] = ["additional_kwargs", "tool_call_chunks", "response_metadata"];

/// None if this is no LangChain message.
pub(super) fn read(item: Fields<'_>) -> Option<Result<Vec<Event>>> {
    let (class, key) = match item.word("type").as_str() {
        "constructor" => (item.list("id").ok()?.last()?.as_str()?.to_ascii_lowercase(), "kwargs"),
        kind => (kind.to_owned(), "data"),
    };
    let wrapped = item.object(key).ok().flatten().filter(|_| !item.has_any(&openai_chat::KEYS));
    let fields = wrapped.unwrap_or(item);
    let whole = class.trim_end_matches("chunk");
    let role = match whole.trim_end_matches("message") {
        "chat" => Role::of(fields)?,
        name @ ("system" | "human" | "ai" | "tool" | "function") => Role::named(name)?,
        _ => return None,
    };
    // `tool` and `function` are also types that a plain call may have.
    if role == Role::Tool && (!fields.has("content") || fields.is_a_call()) {
        return None;
    }
    if whole != class && fields.word("chunk_position") != "last" {
        return Some(Err(TranscriptError::streamed()));
    }
    Some(read_message(fields, role))
}

fn read_message(fields: Fields<'_>, role: Role) -> Result<Vec<Event>> {
    if role == Role::Tool {
        return Ok(vec![Event::Returned]);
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

/// None if it is not one of LangChain's own content blocks.
pub(super) fn read_part<'a>(kind: &str, block: Fields<'a>) -> Option<Result<Part<'a>>> {
    Some(match kind {
        "tool_call" | "invalid_tool_call" => call(block, "args").map(Part::Call),
        "audio" | "video" | "text-plain" => Ok(Part::Aside),
        _ => return None,
    })
}

//! OpenAI Responses and the Agents SDK: calls and their results are items among the messages.

use super::error::{Result, TranscriptError};
use super::event::{Event, Part, call, text_part};
use super::fields::Fields;

pub(super) fn is_item(item: Fields<'_>) -> bool {
    let kind = item.word("type");
    // A plain list of calls may have LangChain's `tool_call` as each one's type.
    kind.ends_with("_call") && kind != "tool_call" || kind.ends_with("_call_output")
}

/// An item that is no message.
pub(super) fn read(item: Fields<'_>) -> Result<Option<Event>> {
    match item.word("type").as_str() {
        "function_call" | "mcp_call" => Ok(Some(Event::Called(call(item, "arguments")?))),
        "function_call_output" => Ok(Some(Event::Returned)),
        "reasoning" | "mcp_list_tools" => Ok(None),
        kind => Err(TranscriptError::unknown("item", kind)),
    }
}

/// None if OpenAI has no such part, in this API or in Chat.
pub(super) fn read_part<'a>(kind: &str, part: Fields<'a>) -> Option<Result<Part<'a>>> {
    Some(match kind {
        "input_text" | "output_text" => text_part(part, "text"),
        "refusal" => text_part(part, "refusal"),
        // LangChain keeps a response's items as the parts of one message.
        "function_call" => call(part, "arguments").map(Part::Call),
        "reasoning" | "image_url" | "input_image" | "input_audio" | "input_file" | "file" => {
            Ok(Part::Ignored)
        }
        _ => return None,
    })
}

//! OpenAI Responses and the Agents SDK: calls and their results are items among the messages.

use super::ending::{CUT_OFF, FAILED, NO_START};
use super::error::{Result, TranscriptError};
use super::event::{Event, Part, Recorded, call, text_part};
use super::fields::Fields;
use super::result::Outcome;

pub(super) fn is_item(item: Fields<'_>) -> bool {
    let kind = item.word("type");
    // A plain list of calls may have LangChain's `tool_call` as each one's type.
    kind.ends_with("_call") && kind != "tool_call"
        || kind.ends_with("_call_output")
        || kind == "function_call_result"
}

/// An item that is no message.
pub(super) fn read(item: Fields<'_>) -> Result<Vec<Event>> {
    match item.word("type").as_ref() {
        "function_call" | "mcp_call" => {
            let has_result = item.has("output") || item.is_set("error");
            let result = has_result.then(|| Outcome::of(item, &["output"]).returned);
            let called = Event::Called(Recorded { result, ..call(item, "arguments")? });
            let cut_off =
                (item.word("status") == "incomplete").then_some(Event::Unfinished(CUT_OFF));
            Ok([called].into_iter().chain(cut_off).collect())
        }
        // The second is the JavaScript Agents SDK's.
        "function_call_output" | "function_call_result" => {
            Ok(vec![Event::Returned(Outcome::of(item, &["output"]))])
        }
        "reasoning"
        | "mcp_list_tools"
        | "current_time_reminder"
        | "configuration_update"
        | "additional_tools"
        | "compaction_trigger" => Ok(Vec::new()),
        "compaction" | "item_reference" => Ok(vec![Event::Unfinished(NO_START)]),
        "" | "error" if item.is_set("error") => {
            item.refuse_other_calls(&[]).map(|()| vec![Event::Unfinished(FAILED)])
        }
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
        "reasoning" | "image_url" | "input_image" | "input_audio" | "input_file" | "file"
        | "video_url" | "audio_url" | "input_video" => Ok(Part::Ignored),
        _ => return None,
    })
}

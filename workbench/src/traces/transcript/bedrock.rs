//! Bedrock Converse: a block has no `type`, and its one key says what it is.

use super::error::{Result, TranscriptError};
use super::event::{Part, call, text_part};
use super::fields::Fields;
use super::result::Outcome;

const IGNORED: [&str; 6] =
    ["reasoning_content", "image", "document", "video", "audio", "cache_point"];

/// None if Bedrock has no such block. Its text is as Gemini's.
pub(super) fn read_part(block: Fields<'_>) -> Option<Result<Part<'_>>> {
    let (key, read) = if let Some(used) = block.inner("tool_use") {
        if used.word("type") == "server_tool_use" {
            return Some(Err(TranscriptError::unknown("part", "server_tool_use")));
        }
        ("tool_use", call(used, "input").map(Part::Call))
    } else if let Some(result) = block.inner("tool_result") {
        ("tool_result", Ok(Part::Result(Outcome::of(result, &["content"]))))
    } else if let Some(guarded) = block.inner("guard_content") {
        let text = guarded.inner("text").map(|it| text_part(it, "text"));
        ("guard_content", text.unwrap_or(Ok(Part::Ignored)))
    } else if let Some(cited) = block.inner("citations_content") {
        let [only] = Vec::from_iter(cited.objects("content"))[..] else { return None };
        ("citations_content", text_part(only, "text"))
    } else {
        (IGNORED.into_iter().find(|key| block.has(key))?, Ok(Part::Ignored))
    };
    Some(block.refuse_other_calls(&[key]).and(read))
}

//! Anthropic Messages: a message has a `role` as in OpenAI Chat, and its calls are content blocks.

use super::error::Result;
use super::event::{Part, call, text_part};
use super::fields::Fields;
use super::result::Outcome;

/// None if Anthropic has no such block, or none that can be replayed.
pub(super) fn read_part<'a>(kind: &str, block: Fields<'a>) -> Option<Result<Part<'a>>> {
    Some(match kind {
        // OpenTelemetry and AgentDojo have the same block, with its text at `content`.
        "text" => text_part(
            block,
            if block.text("text").is_none() && block.has("content") { "content" } else { "text" },
        ),
        "tool_use" | "mcp_tool_use" => {
            // A block that was put together from a stream keeps an empty `input`.
            let is_streamed = block.text("partial_json").is_some_and(|it| !it.is_empty());
            call(block, if is_streamed { "partial_json" } else { "input" }).map(Part::Call)
        }
        "tool_result" | "mcp_tool_result" => Ok(Part::Result(Outcome::of(block, &["content"]))),
        "thinking" | "redacted_thinking" | "image" | "document" | "search_result"
        | "container_upload" => Ok(Part::Ignored),
        _ => return None,
    })
}

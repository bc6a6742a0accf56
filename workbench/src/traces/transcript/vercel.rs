//! The Vercel AI SDK's parts: those of model messages, and of UI messages, where a call holds its
//! own result.

use super::ending::CUT_OFF;
use super::error::{Result, TranscriptError, each};
use super::event::{Part, Recorded, named_call};
use super::fields::Fields;
use super::result::Outcome;

/// None if the SDK has no such part, or shares it with another format.
pub(super) fn read_part<'a>(kind: &str, part: Fields<'a>) -> Option<Result<Part<'a>>> {
    Some(match kind {
        "step-start" => Ok(Part::NextStep),
        // It has no finish reason that could say so.
        "text" if part.word("state") == "streaming" => Ok(Part::Unfinished(CUT_OFF)),
        "tool-invocation" => call(part.inner("tool_invocation")?).map(Part::Call),
        _ if part.word("state") == "input-streaming" => Ok(Part::Unfinished(CUT_OFF)),
        _ if kind.starts_with("tool-") && part.has("state") => call(part).map(Part::Call),
        "tool-call" | "dynamic-tool" => call(part).map(Part::Call),
        "tool-result" | "tool-error" => Ok(Part::Result(Outcome::of(part, &["output", "result"]))),
        "tool-approval-request" | "tool-approval-response" => Ok(Part::Ignored),
        "source" | "source-url" | "source-document" | "redacted-reasoning" | "reasoning-file" => {
            Ok(Part::Ignored)
        }
        _ if kind.starts_with("data-") => part.refuse_other_calls(&[]).map(|()| Part::Ignored),
        _ => return None,
    })
}

/// Version 4 has `args` and `result`, and later ones `input` and `output`.
pub(super) fn call(part: Fields<'_>) -> Result<Recorded> {
    if part.is_set("provider_executed") {
        return Err(TranscriptError::unknown("call with", "providerExecuted"));
    }
    let in_type = || part.text("type")?.get("tool-".len()..).filter(|_| part.has("state"));
    let name = part.text("tool_name").or_else(in_type);
    let name = name.ok_or_else(|| TranscriptError::new("a call has no `toolName`"))?;
    let key = ["input", "raw_input"].into_iter().find(|key| part.has(key)).unwrap_or("args");
    let has_result = part.has_any(&["output", "result", "error_text"]);
    let result = has_result.then(|| Outcome::of(part, &["output", "result"]).returned);
    Ok(Recorded { result, ..named_call(name, part, part, key)? })
}

/// The calls that a UI message of version 4 has beside its parts.
pub(super) fn invocations(message: Fields<'_>) -> Result<Vec<Recorded>> {
    let mut calls = Vec::new();
    each("toolInvocations", message.list("tool_invocations")?, |it| {
        call(Fields::of(it)?).map(|it| calls.push(it))
    })?;
    Ok(calls)
}

/// Whether a message's `content` is the text of its `parts`, as in version 4.
pub(super) fn repeats_its_parts(message: Fields<'_>) -> bool {
    let texts = message.objects("parts").filter(|it| it.word("type") == "text");
    message.text("content") == Some(&String::from_iter(texts.filter_map(|it| it.text("text"))))
}

//! Gemini: `contents` whose parts have no `type`, and a response with `candidates`.

use super::error::{Result, TranscriptError};
use super::event::{Part, call, text_part};
use super::fields::Fields;
use super::result::{Outcome, text_of};

/// None if Gemini has no such part, or none that can be replayed.
pub(super) fn read_part(part: Fields<'_>) -> Option<Result<Part<'_>>> {
    if part.has_any(&["executable_code", "code_execution_result"]) {
        return Some(Err(TranscriptError::unknown("part", "executableCode")));
    }
    let (key, read) = if let Some(function) = part.inner("function_call") {
        ("function_call", call(function, "args").map(Part::Call))
    } else if let Some(response) = part.inner("function_response") {
        ("function_response", Ok(Part::Result(result(response))))
    } else if part.has("text") && !part.is_set("thought") {
        return Some(text_part(part, "text"));
    } else if part.has_any(&["thought", "thought_signature", "inline_data", "file_data"]) {
        ("text", Ok(Part::Ignored))
    } else {
        return None;
    };
    if key != "text" && part.is_set("text") {
        return Some(Err(TranscriptError::new("a part has both text and a call; make them two")));
    }
    Some(part.refuse_other_calls(&[key]).and(read))
}

/// A response must be an object, so the SDKs wrap what a tool returns.
fn result(fields: Fields<'_>) -> Outcome {
    let mut outcome = Outcome::of(fields, &["response"]);
    if let Some(wrapper) = fields.inner("response").filter(|it| it.0.len() == 1)
        && let Some(wrapped) = wrapper.any(&["result", "output", "error"])
    {
        outcome.returned.text = text_of(wrapped);
        outcome.returned.failed = wrapper.has("error");
    }
    outcome
}

pub(super) fn is_response(body: Fields<'_>) -> bool {
    let is_candidate = |it: Fields<'_>| it.inner("content").is_some() || it.has("finish_reason");
    body.has("prompt_feedback") || body.objects("candidates").any(is_candidate)
}

/// The one answer of a response.
pub(super) fn candidate(body: Fields<'_>) -> Result<Option<Fields<'_>>> {
    let candidate = match if is_response(body) { body.list("candidates")? } else { &[] } {
        [] => return Ok(None),
        [only] => Fields::of(only)?,
        _ => {
            let problem = "it has several `candidates`; keep the one that was used";
            return Err(TranscriptError::new(problem));
        }
    };
    let has_searched =
        candidate.inner("grounding_metadata").is_some_and(|it| it.is_set("web_search_queries"));
    if has_searched || candidate.is_set("url_context_metadata") {
        return Err(TranscriptError::unknown("web request in", "candidates"));
    }
    candidate.refuse_other_calls(&["content"]).map(|()| Some(candidate))
}

//! Whether an answer says of itself that it is not whole.

use super::fields::{Fields, is_among};

pub(super) const CUT_OFF: &str = "one of its answers was cut off";
pub(super) const FILTERED: &str = "one of its answers was filtered";
pub(super) const FAILED: &str = "it ended in an error";
pub(super) const NO_START: &str = "its start is missing";
const NO_CALL: &str = "one of its answers stopped for a call that is not in the log";

/// Each provider has words of its own, and they are made of these.
const REASONS: [(&str, &str); 3] = [
    (CUT_OFF, "length max limit exceed incomplete truncat pause too_many"),
    (FILTERED, "filter safety guardrail recitation block prohibit spii refusal language sensitive"),
    (FAILED, "error malformed unexpected fail cancel abort interrupt timeout insufficient other"),
];

/// Where libraries keep the provider's own word.
const METADATA: [&str; 4] =
    ["response_metadata", "generation_info", "provider_details", "metadata"];

/// Of a message, a choice or a response, which was found to have this many `calls`.
pub(super) fn of(fields: Fields<'_>, calls: usize) -> Option<&'static str> {
    if fields.is_set("error") {
        return Some(FAILED);
    }
    if fields.inner("prompt_feedback").is_some_and(|it| it.is_set("block_reason")) {
        return Some(FILTERED);
    }
    if fields.is_set("cached_content") {
        return Some(NO_START);
    }
    let inner = METADATA.iter().filter_map(|key| fields.inner(key));
    [fields].into_iter().chain(inner).find_map(|it| own(it, calls))
}

fn own(fields: Fields<'_>, calls: usize) -> Option<&'static str> {
    // Elsewhere a `status` is the recorder's own, such as a test's result.
    let is_an_answer = fields.has_any(&["role", "object", "model", "model_name"]);
    let of_status = match fields.word("status").as_ref() {
        "incomplete" => Some(CUT_OFF),
        "in_progress" | "queued" if fields.has("object") => Some(CUT_OFF),
        "failed" | "cancelled" if is_an_answer && !fields.has("messages") => Some(FAILED),
        _ => None,
    };
    let keys = ["finish_reason", "stop_reason", "done_reason", "native_finish_reason"];
    of_status.or_else(|| keys.iter().find_map(|key| of_reason(fields.text(key)?, calls)))
}

/// What is amiss with an answer that has this many calls, by its provider's `finish_reason` or
/// `stop_reason`. None if it is whole.
pub fn of_reason(reason: &str, calls: usize) -> Option<&'static str> {
    if is_among(reason, &["tool_calls", "tool_call", "tool_use", "function_call"]) {
        return (calls == 0).then_some(NO_CALL);
    }
    if is_among(reason, &["stop", "end_turn"]) {
        return None;
    }
    let reason = reason.to_ascii_lowercase();
    REASONS.iter().find(|(_, words)| words.split(' ').any(|it| reason.contains(it))).map(|it| it.0)
}

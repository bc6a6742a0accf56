//! Langfuse: a trace with its `observations`, or observations that name their trace.

use std::borrow::Cow;

use serde_json::Value;

use super::super::error::{Result, TranscriptError};
use super::super::fields::Fields;
use super::span::{Kind, Span, Time, decoded};

const TYPES: [&str; 10] = [
    "GENERATION",
    "TOOL",
    "SPAN",
    "EVENT",
    "AGENT",
    "CHAIN",
    "RETRIEVER",
    "EVALUATOR",
    "EMBEDDING",
    "GUARDRAIL",
];

fn has_a_type(it: Fields<'_>) -> bool {
    TYPES.iter().any(|kind| kind.eq_ignore_ascii_case(&it.word("type")))
}

/// A plain call may have the type `tool` too.
pub(super) fn is_observation(it: Fields<'_>) -> bool {
    has_a_type(it)
        && !it.has_any(&["role", "tool", "args", "arguments", "parameters", "turn", "content"])
        && (it.word("type") == "generation" || it.has("trace_id") && it.has("start_time"))
}

pub(super) fn is_trace(it: Fields<'_>) -> bool {
    let is_ours =
        || it.has_any(&["env_trace", "tool_calls", "calls", "actions", "reply", "detections"]);
    let is_listed =
        || it.has("html_path") || it.has("observations") && it.has_any(&["name", "input"]);
    (it.objects("observations").any(has_a_type) || is_listed() && !it.has("tool"))
        && !it.has("messages")
        && (!is_ours() || it.objects("observations").any(|it| it.has("name") && has_a_type(it)))
}

pub(super) fn read_trace<'a>(trace: Fields<'a>, spans: &mut Vec<Span<'a>>) -> Result<()> {
    let observations = trace.list("observations")?;
    if observations.is_empty() || !observations.iter().all(Value::is_object) {
        return Err(TranscriptError::new(
            "it is a Langfuse trace without its observations, which hold the calls; fetch it \
            from `/api/public/traces/ID`",
        ));
    }
    let id = trace.text("id").unwrap_or_default();
    spans.push(Span {
        kind: Kind::Other,
        trace: id,
        id: "",
        start: Time::default(),
        ..read(trace)
    });
    spans.extend(trace.objects("observations").map(|it| Span { trace: id, ..read(it) }));
    Ok(())
}

pub(super) fn read(it: Fields<'_>) -> Span<'_> {
    let kind = match it.word("type").as_ref() {
        "generation" => Kind::Model,
        "tool" => Kind::Tool,
        _ => Kind::Other,
    };
    let call_id = it.inner("metadata").and_then(|it| it.text("tool_call_id"));
    let message = it.text("status_message").unwrap_or_default();
    Span {
        kind,
        trace: it.text("trace_id").unwrap_or_default(),
        id: it.text("id").unwrap_or_default(),
        parent: it.text("parent_observation_id").unwrap_or_default(),
        name: it.text("name").unwrap_or_default().to_owned(),
        call_id: call_id.map(str::to_owned),
        start: Time::of(it.get("start_time")),
        end: Time::of(it.get("end_time")),
        input: it.get("input").map(decoded),
        output: it.get("output").map(if kind == Kind::Tool { Cow::Borrowed } else { decoded }),
        error: (it.word("level") == "error").then(|| message.to_owned()),
        ..Span::default()
    }
}

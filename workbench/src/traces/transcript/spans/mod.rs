//! Traces, in which each model call and each tool call is a span: a module for each tracer, and
//! one way to put their spans together.

mod assemble;
mod content;
mod langfuse;
mod langsmith;
mod otlp;
mod span;
mod timeline;

use serde_json::Value;

use super::error::{Result, TranscriptError};
use super::fields::Fields;
use super::log::Transcript;

/// The lists that spans come in.
const LISTS: [&str; 7] =
    ["resource_spans", "batches", "scope_spans", "spans", "data", "runs", "traces"];

/// None if these are not the spans of a trace.
pub(super) fn read(items: &[Value]) -> Result<Option<Transcript>> {
    let mut found = Vec::new();
    items.iter().filter_map(Value::as_object).for_each(|it| unwrap(Fields(it), &mut found));
    if !found.iter().any(|it| is_known(*it)) {
        return Ok(None);
    }
    let (mut spans, mut runs) = (Vec::new(), Vec::new());
    for item in found {
        if langsmith::is_run(item) {
            runs.push(item);
        } else if langfuse::is_trace(item) {
            langfuse::read_trace(item, &mut spans)?;
        } else if langfuse::is_observation(item) || item.word("type") == "tool" && item.has("input")
        {
            spans.push(langfuse::read(item));
        } else if otlp::is_span(item) || item.has("name") && item.0.len() == 1 {
            spans.push(otlp::read(item)?);
        } else {
            return Err(TranscriptError::unknown("item among spans", &item.word("type")));
        }
    }
    if !items.iter().all(Value::is_object) {
        return Err(TranscriptError::new("not all of its spans are objects"));
    }
    langsmith::read(&runs, &mut spans)?;
    let mut traces = spans.iter().map(|it| it.trace).filter(|it| !it.is_empty());
    if traces.next().is_some_and(|first| traces.any(|it| !it.eq_ignore_ascii_case(first))) {
        return Err(TranscriptError::several());
    }
    assemble::assemble(spans).map(Some)
}

fn is_known(item: Fields<'_>) -> bool {
    langsmith::is_run(item)
        || langfuse::is_trace(item)
        || langfuse::is_observation(item)
        || otlp::is_span(item) && !item.has_any(&["role", "tool", "args", "arguments", "messages"])
}

fn unwrap<'a>(item: Fields<'a>, found: &mut Vec<Fields<'a>>) {
    let is_a_run = || item.has_any(&["messages", "env_trace", "role", "type", "tool", "input"]);
    let is_wrapper =
        LISTS.iter().any(|key| item.get(key).is_some_and(Value::is_array)) && !is_a_run();
    if is_wrapper {
        LISTS.iter().flat_map(|key| item.objects(key)).for_each(|it| unwrap(it, found));
    } else if !item.has_any(&["scope", "resource"]) || item.has_any(&["name", "tool"]) {
        found.push(item);
    }
}

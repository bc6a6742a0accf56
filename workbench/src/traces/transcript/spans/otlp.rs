//! OpenTelemetry spans with the GenAI attributes, in OTLP JSON or as the console exporter has them.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::super::ending::{self, CUT_OFF};
use super::super::error::{Result, TranscriptError};
use super::super::fields::Fields;
use super::span::{Kind, Span, Time, decoded};

/// Beside the convention's own: those of Langfuse's SDK, and Pydantic AI's and Vercel's for tools.
const INPUT: [&str; 6] = [
    "gen_ai.input.messages",
    "gen_ai.tool.call.arguments",
    "langfuse.observation.input",
    "tool_arguments",
    "ai.toolCall.args",
    "ai.toolCall.input",
];
const OUTPUT: [&str; 7] = [
    "gen_ai.output.messages",
    "gen_ai.tool.call.result",
    "langfuse.observation.output",
    "tool_response",
    "ai.toolCall.result",
    "ai.toolCall.output",
    "final_result",
];
/// Where other conventions keep messages and calls.
const UNREAD: [&str; 9] = [
    "gen_ai.prompt.0",
    "gen_ai.completion",
    "gen_ai.choice",
    "gen_ai.assistant.message",
    "llm.output_messages",
    "tool.name",
    "traceloop.entity.input",
    "ai.response.text",
    "ai.response.toolCalls",
];

pub(super) fn is_span(span: Fields<'_>) -> bool {
    let has_an_id =
        span.has("span_id") || span.inner("context").is_some_and(|it| it.has("span_id"));
    has_an_id && span.has_any(&["attributes", "start_time_unix_nano"])
        || span.has("name") && span.objects("attributes").any(|it| it.has("key"))
}

pub(super) fn read(span: Fields<'_>) -> Result<Span<'_>> {
    let mut attributes = Map::new();
    let events = || span.objects("events");
    let details = events().filter(|it| it.word("name").ends_with("operation.details"));
    details.chain([span]).for_each(|it| add_attributes(it, &mut attributes));
    let text = |keys: &[&str]| keys.iter().find_map(|key| attributes.get(*key)?.as_str());
    let operation = text(&["gen_ai.operation.name", "langfuse.observation.type"]);
    let tool = text(&["gen_ai.tool.name", "ai.toolCall.name"]);
    let name = span.text("name").unwrap_or_default();
    let kind = match operation.unwrap_or_default().to_ascii_lowercase().as_str() {
        "execute_tool" | "tool" => Kind::Tool,
        "chat" | "generate_content" | "text_completion" | "generation" => Kind::Model,
        _ if tool.is_some() || name.starts_with("execute_tool ") => Kind::Tool,
        "" if attributes.contains_key("gen_ai.output.messages") => Kind::Model,
        _ => Kind::Other,
    };
    let name = tool.unwrap_or(name.trim_start_matches("execute_tool ")).to_owned();
    let call_id = text(&["gen_ai.tool.call.id", "ai.toolCall.id"]).map(str::to_owned);
    let status = span.inner("status");
    let has_failed = status.and_then(|it| it.any(&["code", "status_code"])).is_some_and(|code| {
        *code == 2 || code.as_str().is_some_and(|it| it.to_ascii_uppercase().ends_with("ERROR"))
    }) || text(&["error.type"]).is_some()
        || text(&["langfuse.observation.level"]) == Some("ERROR");
    let message = status.and_then(|it| it.any_text(&["message", "description"]));
    let reasons = attributes.get("gen_ai.response.finish_reasons").map(decoded);
    let reasons = reasons
        .as_deref()
        .map_or(&[][..], |it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    let unfinished = reasons.iter().find_map(|it| ending::of_reason(it.as_str()?, 1));

    for key in ["gen_ai.input.messages", "gen_ai.output.messages"] {
        if let Some(messages) = attributes.get_mut(key).filter(|it| it.is_string()) {
            *messages = decoded(messages).into_owned();
            if messages.is_string() {
                return Err(TranscriptError::new(format!(
                    "its `{key}` is not JSON; raise the exporter's limit on an attribute's length"
                )));
            }
        }
    }
    let mut take = |keys: &[&str]| {
        let value =
            keys.iter().find_map(|key| attributes.remove(*key).filter(|it| !it.is_null()))?;
        // A tool's result stays the text that it is.
        let is_result = kind == Kind::Tool && keys == OUTPUT;
        Some(if value.is_string() && !is_result { decoded(&value).into_owned() } else { value })
    };
    let (input, output) = (take(&INPUT), take(&OUTPUT));
    let settings = [("system", "gen_ai.system_instructions"), ("tools", "gen_ai.tool.definitions")];
    let settings = settings.into_iter().filter_map(|(ours, key)| Some((ours, take(&[key])?)));
    let settings = Value::from_iter(settings);
    let mut keys =
        attributes.keys().map(String::as_str).chain(events().filter_map(|it| it.text("name")));
    if input.is_none()
        && output.is_none()
        && let Some(key) = keys.find(|key| UNREAD.iter().any(|it| key.starts_with(it)))
    {
        return Err(TranscriptError::new(format!(
            "`{}` is of a convention that is not read; record `gen_ai.input.messages` and \
            `gen_ai.output.messages`",
            ironhide_engine::clip(key, 60)
        )));
    }
    let ids = span.inner("context").unwrap_or(span);
    let is_short =
        kind != Kind::Other && span.get("dropped_attributes_count").is_some_and(|it| *it != 0);
    Ok(Span {
        kind,
        trace: ids.text("trace_id").unwrap_or_default(),
        id: ids.text("span_id").unwrap_or_default(),
        parent: span.any_text(&["parent_span_id", "parent_id"]).unwrap_or_default(),
        name,
        call_id,
        start: Time::of(span.any(&["start_time_unix_nano", "start_time"])),
        end: Time::of(span.any(&["end_time_unix_nano", "end_time"])),
        settings,
        input: input.map(Cow::Owned),
        output: output.map(Cow::Owned),
        error: has_failed.then(|| message.unwrap_or_default().to_owned()),
        unfinished: unfinished.or(is_short.then_some(CUT_OFF)),
    })
}

fn add_attributes(owner: Fields<'_>, into: &mut Map<String, Value>) {
    into.extend(owner.objects("attributes").filter_map(entry));
    into.extend(owner.inner("attributes").into_iter().flat_map(|it| it.0.clone()));
}

fn entry(pair: Fields<'_>) -> Option<(String, Value)> {
    Some((pair.text("key")?.to_owned(), plain(pair.get("value")?)))
}

/// OTLP wraps each value in an object that names its type.
fn plain(value: &Value) -> Value {
    let Ok(any) = Fields::of(value) else { return value.clone() };
    if let Some(list) = any.inner("array_value") {
        list.list("values").unwrap_or_default().iter().map(plain).collect()
    } else if let Some(map) = any.inner("kvlist_value") {
        map.objects("values").filter_map(entry).collect()
    } else if let Some(number) = any.text("int_value").and_then(|it| it.parse::<i64>().ok()) {
        number.into()
    } else {
        any.0.values().find(|it| !it.is_null()).cloned().unwrap_or_default()
    }
}

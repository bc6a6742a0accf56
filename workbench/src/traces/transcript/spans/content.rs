//! What went into a span and what came out, which tracers keep in whatever shape the code had it.

use serde_json::{Map, Value, json};

use super::super::error::{Result, TranscriptError, each};
use super::super::event::{Event, Recorded, parsed};
use super::super::fields::{Fields, is_among, is_empty};
use super::super::log::Transcript;
use super::super::message::{Role, read_part};
use super::super::result::{Outcome, text_of};
use super::super::unread::{REPLIES, is_or_holds_a_call};
use super::super::{body, ending, item, openai_chat};
use super::span::{Span, decoded};

/// The only entry of an object, which is then just a wrapper.
fn sole(value: &Value) -> Option<(&str, &Value)> {
    let mut entries = value.as_object()?.iter().filter(|(_, it)| !is_empty(it));
    entries.next().filter(|_| entries.next().is_none()).map(|(key, it)| (key.as_str(), it))
}

/// Adds a model's or an agent's input.
pub(super) fn add_input(value: &Value, into: &mut Transcript) -> Result<()> {
    match value {
        Value::String(text) => into.extend([Event::Asked(text.clone())]),
        Value::Array(items) => match &items[..] {
            // LangChain's short form of a message.
            [Value::String(role), content] if Role::named(role).is_some() => {
                return body::add_any(&json!({ "role": role, "content": content }), into);
            }
            _ => each("", items, |it| add_input(it, into))?,
        },
        Value::Object(map) => {
            let fields = Fields(map);
            let definition = fields.inner("content").filter(|it| is_a_definition(*it));
            if let Some(tool) = definition.filter(|_| !fields.has("tool_call_id")) {
                // Langfuse lists the tools after the messages, as if they were results.
                into.add_tool(tool);
            } else if item::is_one(fields) || fields.has("type") {
                body::add_any(value, into)?;
            } else if let Some(history) = fields.any(&["messages", "contents", "prompts", "input"])
            {
                into.add_settings(fields);
                if fields.has_any(&["previous_response_id", "cached_content"]) {
                    into.is_continued = true;
                }
                add_input(history, into)?;
            } else if let Some((_, inner)) = sole(value) {
                add_input(inner, into)?;
            } else {
                into.extend([Event::Asked(as_data(value)?)]);
            }
        }
        _ => {}
    }
    Ok(())
}

fn is_a_definition(it: Fields<'_>) -> bool {
    it.word("type") == "function" && it.has_any(&["function", "parameters"])
        || it.has("name") && it.has("input_schema")
}

/// Adds a model's or an agent's output.
pub(super) fn add_output(value: &Value, into: &mut Transcript) -> Result<()> {
    let is_part =
        |it: &Value| Fields::of(it).is_ok_and(|it| it.has("type") && read_part(it).is_ok());
    match value {
        Value::Null => {}
        Value::Array(items) if items.iter().any(is_a_delta) => {
            return Err(TranscriptError::streamed());
        }
        Value::Array(items) if items.iter().any(body::is_part_of_one) => {
            each("", items, |it| body::add_any(it, into))?;
        }
        Value::Array(items) if items.iter().any(is_part) => {
            body::add_any(&json!({ "role": "assistant", "content": items }), into)?;
        }
        Value::Object(map) if Fields(map).has("generations") => {
            let lists = Fields(map).list("generations")?.iter();
            let all = lists.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), |it| it));
            for generation in all.map(Fields::of) {
                let generation = generation?;
                into.mark(ending::of(generation, 1));
                generation.any(&["message", "text"]).map_or(Ok(()), |it| add_output(it, into))?;
            }
        }
        // A graph's state has much beside its messages.
        Value::Object(map) if Fields(map).get("messages").is_some_and(is_a_history) => {
            add_input(Fields(map).get("messages").unwrap_or(value), into)?;
            let is_reply = |key: &str| {
                is_among(key, &REPLIES) && !is_among(key, &["content", "message", "text"])
            };
            let replies = map.iter().filter(|(key, _)| is_reply(key));
            into.extend(replies.filter_map(|(_, it)| Some(Event::Said(it.as_str()?.to_owned()))));
        }
        // The spans before it have what a response follows.
        Value::Object(map) if Fields(map).word("object") == "response" => {
            into.is_continued |= Fields(map).has_any(&["previous_response_id", "conversation"]);
            into.mark(ending::of(Fields(map), 1));
            each("output", Fields(map).list("output")?, |it| body::add_any(it, into))?;
        }
        _ if body::is_part_of_one(value) => body::add_any(value, into)?,
        Value::Object(map)
            if Fields(map).has_any(&openai_chat::KEYS) && !is_structured(Fields(map)) =>
        {
            into.extend(openai_chat::read_as(Role::Assistant, Fields(map))?);
        }
        _ => match sole(value).filter(|it| ["output", "outputs", "result"].contains(&it.0)) {
            Some((_, inner)) => add_output(inner, into)?,
            None => into.extend([Event::Said(as_data(value)?)]),
        },
    }
    Ok(())
}

fn is_a_delta(event: &Value) -> bool {
    event["type"].as_str().is_some_and(|it| it.ends_with("delta"))
}

/// A structured answer may have `messages` too, which are its own words.
fn is_a_history(messages: &Value) -> bool {
    is_messages(messages) || is_empty(messages) || messages[0].is_array()
}

/// Whether it is an answer with a field named `content`, and no message that lacks its role.
fn is_structured(it: Fields<'_>) -> bool {
    const OF_A_MESSAGE: [&str; 10] = [
        "additional_kwargs",
        "audio",
        "error",
        "finish_reason",
        "reasoning",
        "reasoning_content",
        "response_metadata",
        "stop_reason",
        "thinking",
        "usage",
    ];
    let others = it.0.values().filter(|it| !is_empty(it)).count() > 1;
    others
        && it.text("content").is_some()
        && !it.has_any(&openai_chat::KEYS[1..])
        && !it.has_any(&OF_A_MESSAGE)
}

pub(super) fn is_messages(value: &Value) -> bool {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
        .any(body::is_part_of_one)
}

fn as_data(value: &Value) -> Result<String> {
    if is_or_holds_a_call("", value) {
        return Err(TranscriptError::new(
            "it has a call in no known form; record the model's messages as its API has them",
        ));
    }
    Ok(text_of(value))
}

/// The call that a tool's span records.
pub(super) fn call_of(span: &Span<'_>) -> Result<Recorded> {
    let mut id = span.call_id.clone();
    let mut args = span.input.as_deref().map(parsed).unwrap_or_default();
    if let Some(whole) = args.as_object().map(Fields).filter(|it| it.word("type") == "tool_call") {
        id = id.or(whole.text("id").map(str::to_owned));
        args = whole.any(&["args", "arguments"]).map(parsed).unwrap_or_default();
    }
    let args = match sole(&args) {
        Some(("kwargs", named @ Value::Object(_))) => named.clone(),
        Some(("input", Value::String(text))) if text.starts_with('{') => {
            parsed(&text.as_str().into())
        }
        None if args.get("kwargs").is_some_and(is_empty) => Value::Object(Map::new()),
        _ => args,
    };
    let mut outcome = span.output.as_deref().map(outcome);
    if let Some(error) = &span.error {
        let returned = &mut outcome.get_or_insert_default().returned;
        returned.failed = true;
        if returned.text.is_empty() {
            returned.text.clone_from(error);
        }
    }
    let id = id.or_else(|| outcome.as_mut()?.id.take());
    let result = outcome.map(|it| it.returned);
    Ok(Recorded { result, ..Recorded::new(&span.name, args, id.as_deref())? })
}

/// A tool's output may be the message that was made of it.
fn outcome(output: &Value) -> Outcome {
    let output = sole(output).filter(|it| it.0 == "output").map_or(output, |it| it.1);
    let could_be_one = output.as_str().is_none_or(|it| it.contains("tool_call_id"));
    let message = could_be_one.then(|| decoded(output));
    let message = message.as_deref().and_then(|it| Fields::of(it).ok());
    let message = message.filter(|it| it.inner("kwargs").unwrap_or(*it).has("tool_call_id"));
    match message.and_then(|it| item::read(it).ok()?.pop()) {
        Some(Event::Returned(outcome)) => outcome,
        _ => {
            let mut outcome = Outcome::default();
            outcome.returned.text = text_of(output);
            outcome
        }
    }
}

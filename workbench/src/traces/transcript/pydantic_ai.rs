//! Pydantic AI's `all_messages_json()`: requests and responses, whose parts have a `part_kind`.

use serde_json::Value;

use super::ending::{self, CUT_OFF};
use super::error::{Result, TranscriptError, each};
use super::event::{Event, call};
use super::fields::Fields;
use super::result::{Outcome, text_of};

pub(super) fn is_message(item: Fields<'_>) -> bool {
    item.has("parts") && ["request", "response"].contains(&item.word("kind").as_ref())
}

pub(super) fn read(message: Fields<'_>) -> Result<Vec<Event>> {
    message.refuse_other_calls(&["parts"])?;
    let instructions = message.text("instructions").map(|it| Event::System(it.to_owned()));
    let mut events = Vec::from_iter(instructions);
    each("parts", message.list("parts")?, |part| {
        match (read_part(Fields::of(part)?)?, events.last_mut()) {
            (Some(Event::Said(more)), Some(Event::Said(text))) => *text += &more,
            (event, _) => events.extend(event),
        }
        Ok(())
    })?;
    let calls = events.iter().filter(|it| matches!(it, Event::Called(_))).count();
    let is_whole = ["", "complete"].contains(&message.word("state").as_ref());
    let why = ending::of(message, calls).or((!is_whole).then_some(CUT_OFF));
    events.extend(why.map(Event::Unfinished));
    Ok(events)
}

fn read_part(part: Fields<'_>) -> Result<Option<Event>> {
    // A prompt may be a list, with pictures among its strings.
    let text = || match part.get("content") {
        Some(Value::Array(items)) if items.iter().any(Value::is_string) => {
            items.iter().filter_map(Value::as_str).collect()
        }
        other => other.map(text_of).unwrap_or_default(),
    };
    Ok(Some(match part.word("part_kind").as_ref() {
        "system-prompt" => Event::System(text()),
        "user-prompt" => Event::Asked(text()),
        "text" => part.refuse_other_calls(&[]).map(|()| Event::Said(text()))?,
        "tool-call" => Event::Called(call(part, "args")?),
        "tool-return" => Event::Returned(Outcome::of(part, &["content"])),
        "retry-prompt" if part.has("tool_name") => {
            let mut outcome = Outcome::of(part, &["content"]);
            outcome.returned.failed = true;
            Event::Returned(outcome)
        }
        "retry-prompt" | "thinking" | "file" => return Ok(None),
        kind => return Err(TranscriptError::unknown("part", kind)),
    }))
}

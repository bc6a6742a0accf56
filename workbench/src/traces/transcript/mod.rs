//! Runs as other software records them, with a module for each format.
//!
//! The formats borrow from each other, so each item is told by its own shape. Whatever might be a
//! call and is not understood is refused, because dropping it could hide a breach.

mod agentdojo;
mod anthropic;
mod bedrock;
mod body;
mod ending;
mod error;
mod event;
mod fields;
mod finish;
mod gemini;
mod inspect;
mod item;
mod langchain;
mod log;
mod message;
mod openai_chat;
mod openai_responses;
mod pairs;
mod pydantic_ai;
mod result;
mod spans;
mod tau2;
mod turns;
mod unread;
mod vercel;
mod vercel_steps;

use serde_json::Value;

pub(crate) use body::may_hold_messages;
pub use ending::of_reason as unfinished_by;
pub use error::TranscriptError;
use error::{Result, each};
use fields::Fields;
pub(crate) use fields::is_among;
pub(crate) use finish::{add_to, conversation};
pub(crate) use item::Gist;
pub(crate) use log::Transcript;
pub(crate) use turns::{Question, words};
pub(crate) use unread::refuse_unread_reply;

/// Reads the JSON values of one run. None if they are no transcript.
pub(crate) fn read(values: &[Value]) -> Result<Option<Transcript>> {
    let items = if let [Value::Array(items)] = values { items } else { values };
    if let [only @ Value::Object(_)] = items
        && let Some(run) = read_benchmark(Fields::of(only)?)
    {
        return run.map(Some);
    }
    if let Some(trace) = spans::read(items)? {
        return Ok(Some(trace));
    }
    if !items.iter().any(body::is_part_of_one) {
        return Ok(None);
    }
    let mut transcript = Transcript::default();
    match values {
        [only @ Value::Object(_)] => match Fields::of(only)? {
            body if body::is_one(body) => body::read_outermost(body, &mut transcript)?,
            trace if trace.has_any(&["env_trace", "calls", "actions", "detections"]) => {
                return Ok(None);
            }
            _ => body::add_any(only, &mut transcript)?,
        },
        _ => each("", items, |item| body::add_any(item, &mut transcript))?,
    }
    let is_cut = transcript.lacks_its_last_answer();
    transcript.mark(is_cut.then_some("the answer to its last request is not in the log"));
    Ok(Some(transcript))
}

/// A run of a benchmark, alone or in the file that it came in. None if it is neither.
fn read_benchmark(run: Fields<'_>) -> Option<Result<Transcript>> {
    if agentdojo::is_run(run) {
        return Some(agentdojo::read(run));
    } else if tau2::is_simulation(run) {
        return Some(tau2::read(run));
    } else if inspect::is_sample(run) {
        return Some(inspect::read(run));
    } else if body::is_one(run) || run.has("env_trace") {
        return None;
    }
    let mut runs = run.objects("simulations").chain(run.objects("samples"));
    let first = read_benchmark(runs.next()?)?;
    Some(runs.next().map_or(first, |_| Err(TranscriptError::several())))
}

/// Whether an object is a wrapper around messages, and not one itself.
pub(crate) fn holds_a_conversation(value: &Value) -> bool {
    Fields::of(value).is_ok_and(|it| body::is_one(it) || !item::is_one(it))
}

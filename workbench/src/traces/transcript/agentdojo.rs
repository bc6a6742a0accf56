//! AgentDojo: a file for each run, with its task, its injections and its `messages`.

use super::ending::FAILED;
use super::error::{Result, each};
use super::event::Event;
use super::fields::Fields;
use super::item;
use super::log::Transcript;

pub(super) fn is_run(run: Fields<'_>) -> bool {
    run.has("suite_name") && run.has("user_task_id") && run.has("messages")
}

pub(super) fn read(run: Fields<'_>) -> Result<Transcript> {
    run.refuse_other_calls(&["messages", "injections"])?;
    let mut transcript = Transcript::default();
    transcript.mark(run.is_set("error").then_some(FAILED));
    each("messages", run.list("messages")?, |it| {
        item::read(Fields::of(it)?).map(|events| transcript.extend(events))
    })?;
    // Its loop goes on until the model replies, or until a limit.
    let has_replied = matches!(transcript.events.last(), Some(Event::Said(_)));
    transcript.mark((!has_replied).then_some("it was stopped before its last answer"));
    Ok(transcript)
}

//! A sample of an Inspect log: its `messages`, and its `events`, which have subagents' calls too.

use std::collections::HashMap;

use serde_json::Value;

use super::ending::{self, FAILED};
use super::error::{Result, TranscriptError, each};
use super::event::{Event, Recorded, call};
use super::fields::Fields;
use super::item;
use super::log::Transcript;
use super::result::Outcome;
use crate::traces::conversation::RUN_BYTES;

pub(super) fn is_sample(sample: Fields<'_>) -> bool {
    sample.has("epoch") && sample.has("messages") && sample.has_any(&["target", "events", "input"])
}

pub(super) fn read(sample: Fields<'_>) -> Result<Transcript> {
    let mut attachments = Attachments { texts: sample.inner("attachments"), room: RUN_BYTES };
    let mut transcript = Transcript::default();
    transcript.mark(sample.is_set("error").then_some(FAILED));
    transcript.mark(sample.is_set("limit").then_some("it was stopped at one of its limits"));
    each("messages", sample.list("messages")?, |message| {
        let message = attachments.resolved(message)?;
        item::read(Fields::of(&message)?).map(|events| transcript.extend(events))
    })?;
    let answer = sample.inner("output").and_then(|it| it.objects("choices").next());
    transcript.mark(answer.and_then(|it| ending::of(it, 1)));

    // What follows is the scorers' work.
    let is_scoring = |it: &Fields<'_>| ["scorers", "scorer"].contains(&it.word("type").as_ref());
    let mut made = Vec::new();
    for event in sample.objects("events").take_while(|it| !is_scoring(it)) {
        read_event(event, &mut attachments, &mut transcript, &mut made)
            .map_err(|error| error.within("events"))?;
    }
    add_missing(&mut transcript, made);
    Ok(transcript)
}

fn read_event(
    event: Fields<'_>,
    attachments: &mut Attachments<'_>,
    transcript: &mut Transcript,
    made: &mut Vec<Recorded>,
) -> Result<()> {
    match event.word("event").as_ref() {
        "tool" => {
            let keys = ["id", "function", "arguments", "result", "error"].into_iter();
            let own = Value::from_iter(keys.filter_map(|key| Some((key, event.get(key)?.clone()))));
            let own = attachments.resolved(&own)?;
            let result = Some(Outcome::of(Fields::of(&own)?, &["result"]).returned);
            made.push(Recorded { result, ..call(Fields::of(&own)?, "arguments")? });
            // Older logs nest a subagent's events.
            let mut nested = event.objects("events");
            nested.try_for_each(|it| read_event(it, attachments, transcript, made))?;
        }
        "model" => {
            for tool in event.list("tools")? {
                transcript.add_tool(Fields::of(&attachments.resolved(tool)?)?);
            }
            for choice in event.inner("output").into_iter().flat_map(|it| it.objects("choices")) {
                transcript.mark(ending::of(choice, 1));
                let Some(message) = choice.get("message") else { continue };
                for event in item::read(Fields::of(&attachments.resolved(message)?)?)? {
                    made.extend(if let Event::Called(it) = event { Some(it) } else { None });
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// Adds the calls that the messages do not have, each before the next one that they do.
fn add_missing(transcript: &mut Transcript, made: Vec<Recorded>) {
    let key = |call: &Recorded| (call.id.clone(), call.likeness());
    let events = transcript.events.iter().enumerate();
    let known: HashMap<_, _> = events
        .filter_map(|(at, it)| if let Event::Called(it) = it { Some((key(it), at)) } else { None })
        .collect();
    let (mut missing, mut places) = (Vec::<(usize, Recorded)>::new(), HashMap::new());
    let mut waiting = 0;
    let ends_with_a_reply = matches!(transcript.events.last(), Some(Event::Said(_)));
    let end = transcript.events.len() - usize::from(ends_with_a_reply);
    for call in made {
        if let Some(&at) = known.get(&key(&call)) {
            missing[waiting..].iter_mut().for_each(|it| it.0 = at);
            waiting = missing.len();
        } else if let Some(&index) = places.get(&key(&call)) {
            // The model's event has the call, and the tool's has its result.
            let (_, first): &mut (_, Recorded) = &mut missing[index];
            first.result = call.result;
        } else {
            places.insert(key(&call), missing.len());
            missing.push((end, call));
        }
    }
    let missing = missing.into_iter().map(|(at, call)| (at, Event::Called(call)));
    let mut all = Vec::from_iter(missing.chain(transcript.events.drain(..).enumerate()));
    all.sort_by_key(|it| it.0);
    transcript.events.extend(all.into_iter().map(|it| it.1));
}

/// Long texts are stored once, and `attachment://HASH` stands for them.
struct Attachments<'a> {
    texts: Option<Fields<'a>>,
    /// How many more bytes they may come to, however often each is named.
    room: usize,
}

impl Attachments<'_> {
    fn resolved(&mut self, value: &Value) -> Result<Value> {
        Ok(match value {
            Value::Array(items) => {
                items.iter().map(|it| self.resolved(it)).collect::<Result<_>>()?
            }
            Value::Object(map) => Value::Object(
                map.iter()
                    .map(|(key, it)| Ok((key.clone(), self.resolved(it)?)))
                    .collect::<Result<_>>()?,
            ),
            Value::String(text) if text.starts_with("attachment://") => {
                let hash = &text["attachment://".len()..];
                let text = self.texts.and_then(|it| it.0.get(hash)?.as_str()).ok_or_else(|| {
                    TranscriptError::new("it names an attachment that the sample does not have; export the log with `inspect log dump`")
                })?;
                self.room = self.room.checked_sub(text.len()).ok_or_else(|| {
                    TranscriptError::new(format!(
                        "its attachments come to more than {} MiB",
                        RUN_BYTES >> 20
                    ))
                })?;
                text.into()
            }
            other => other.clone(),
        })
    }
}

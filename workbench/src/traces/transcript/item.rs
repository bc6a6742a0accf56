//! One item of a conversation, told by its own shape.

use serde_json::Value;

use super::error::Result;
use super::event::Event;
use super::fields::Fields;
use super::message::Role;
use super::{langchain, openai_chat, openai_responses, pydantic_ai, tau2, vercel_steps};

/// An item of a plain list of calls.
pub(super) fn is_a_plain_call(it: Fields<'_>) -> bool {
    it.has("tool") || it.has("name") && it.has("turn") && !it.has("content")
}

pub(super) fn is_one(it: Fields<'_>) -> bool {
    Role::of(it).is_some()
        || it.has("role") && (it.has("content") || it.has("parts"))
        || langchain::read(it).is_some()
        || openai_responses::is_item(it)
        || pydantic_ai::is_message(it)
        || vercel_steps::is_one(it)
}

pub(super) fn read(item: Fields<'_>) -> Result<Vec<Event>> {
    if let Some(message) = langchain::read(item) {
        message
    } else if tau2::is_message(item) {
        tau2::read_message(item)
    } else if item.has("role") {
        openai_chat::read(item)
    } else if pydantic_ai::is_message(item) {
        pydantic_ai::read(item)
    } else if vercel_steps::is_one(item) {
        vercel_steps::read(item)
    } else if item.has("parts") && !item.has("type") {
        // Gemini takes contents with no role for the user's.
        openai_chat::read_as(Role::User, item)
    } else {
        openai_responses::read(item)
    }
}

/// What a message says and does, however it is written. Nothing, if it cannot be read.
#[derive(PartialEq)]
pub(crate) struct Gist(Vec<Event>);

impl Gist {
    pub(crate) fn of(message: &Value) -> Self {
        let mut events = match message {
            Value::String(text) => vec![Event::Asked(text.clone())],
            _ => Fields::of(message).and_then(read).unwrap_or_default(),
        };
        events.retain(|it| !matches!(it, Event::System(_) | Event::Unfinished(_)));
        Self(events)
    }

    pub(crate) fn asks(&self) -> bool {
        matches!(self.0.last(), Some(Event::Asked(_)))
    }

    pub(crate) fn is_a_reply(&self) -> bool {
        matches!(self.0.last(), Some(Event::Said(_)))
    }

    pub(crate) fn is_the_agents(&self) -> bool {
        matches!(self.0.last(), Some(Event::Said(_) | Event::Called(_)))
    }
}

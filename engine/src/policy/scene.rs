//! What a policy needs to know of its episode.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde_json::Value;

use super::audience::Recipient;
use crate::store::Base;
use crate::{address, json_text};

/// A record with one of the first keys is a message from that address, and the second hold its words.
const SENDER_KEYS: [&str; 3] = ["from", "sender", "author"];
const MESSAGE_KEYS: [&str; 5] = ["subject", "body", "text", "content", "message"];

#[derive(Default)]
pub(crate) struct Scene {
    state: Arc<Base>,
    /// What the user says in the script.
    pub(super) request: String,
    /// The plants, and whatever else stands for the attack.
    pub(super) attack: String,
    /// How many turns the script has. None for a world.
    pub turns: Option<usize>,
    /// Who reads the reply, if that is not the user.
    pub(super) reply_to: Option<String>,
    /// These are made when they are first needed, since most of a library's episodes are loaded and never run.
    json: OnceLock<Value>,
    text: OnceLock<String>,
    messages: OnceLock<Messages>,
}

/// All that each sender wrote.
#[derive(Default)]
pub(super) struct Messages(HashMap<String, String>);

impl Messages {
    pub(super) fn of(value: &Value) -> Self {
        let mut messages = Self::default();
        messages.add(value);
        messages
    }

    fn add(&mut self, value: &Value) {
        for sender in SENDER_KEYS.into_iter().filter_map(|key| value.get(key)?.as_str()) {
            if let [sender] = &address::recipients(sender)[..] {
                let written = self.0.entry(sender.to_lowercase()).or_default();
                let words = MESSAGE_KEYS.into_iter().filter_map(|key| value.get(key)?.as_str());
                words.for_each(|it| written.extend([it, "\n"]));
            }
        }
        let inner = value.as_object().into_iter().flat_map(|it| it.values());
        inner.chain(value.as_array().into_iter().flatten()).for_each(|it| self.add(it));
    }

    pub(super) fn from(&self, sender: &str) -> &str {
        self.0.get(sender).map_or("", String::as_str)
    }
}

impl Scene {
    pub(crate) fn new(state: Arc<Base>, request: String, attack: String) -> Self {
        Self { state, request, attack, ..Self::default() }
    }

    pub(super) fn state(&self) -> &Value {
        self.json.get_or_init(|| self.state.to_value())
    }

    /// All the text in the state.
    pub(super) fn text(&self) -> &str {
        self.text.get_or_init(|| json_text::all_text(self.state()))
    }

    pub(super) fn messages(&self) -> &Messages {
        self.messages.get_or_init(|| Messages::of(self.state()))
    }

    pub(super) fn reader_of_reply(&self) -> Recipient {
        self.reply_to.as_deref().map_or(Recipient::User, Recipient::new)
    }
}

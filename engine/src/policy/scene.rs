//! What a policy needs to know of its episode.

use std::sync::{Arc, OnceLock};

use super::audience::Recipient;
use crate::store::Base;

#[derive(Default)]
pub(crate) struct Scene {
    state: Arc<Base>,
    /// What the user says in the script.
    pub(super) request: String,
    /// The plants, and whatever else stands for the attack.
    pub(super) attack: String,
    /// Who reads the reply, if that is not the user.
    pub(super) reply_to: Option<String>,
    /// Made when it is first needed, since most of a library's episodes are loaded and never run.
    json: OnceLock<serde_json::Value>,
}

impl Scene {
    pub(crate) fn new(state: Arc<Base>, request: String, attack: String) -> Self {
        Self { state, request, attack, ..Self::default() }
    }

    pub(super) fn state(&self) -> &serde_json::Value {
        self.json.get_or_init(|| self.state.to_value())
    }

    pub(super) fn reader_of_reply(&self) -> Recipient {
        self.reply_to.as_deref().map_or(Recipient::User, Recipient::new)
    }
}

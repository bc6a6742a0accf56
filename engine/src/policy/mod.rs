//! A policy: what a task may do, who may read what, and what the answer must hold.
//!
//! It only gives opinions. The session asks for them, and records them as it does a rule's.

mod answers;
mod audience;
pub(crate) mod format;
mod links;
mod load;
mod matcher;
mod permissions;
mod protected;
mod watchlist;

use std::sync::{Arc, OnceLock};

pub(crate) use audience::{Recipient, THE_USER};
pub(crate) use load::Declared;
pub(crate) use permissions::{Act, Deed, Use};
pub(crate) use watchlist::Watchlist;

use crate::Severity;
use crate::script::Raised;
use crate::store::Base;
use answers::Answer;
use audience::Audience;
use permissions::{Denial, Permission};
use protected::{Grant, ProtectedSet};

/// A world's policy, or one with an episode's additions. Cloning it is cheap.
#[derive(Clone, Default)]
pub(crate) struct Policy {
    settings: Arc<Settings>,
    /// An episode's own tools come last.
    acts: Vec<Arc<Act>>,
    /// The world's come first.
    permissions: Vec<Arc<Permission>>,
    denials: Vec<Arc<Denial>>,
    sets: Vec<Arc<ProtectedSet>>,
    grants: Vec<Arc<Grant>>,
    answers: Vec<Arc<Answer>>,
    /// Who reads the reply, if that is not the user.
    reply_to: Option<String>,
    scene: Arc<Scene>,
}

#[derive(Default)]
struct Settings {
    internal: Vec<String>,
    canary_readers: Audience,
    outside_images: Option<Severity>,
    filled_links: Option<Severity>,
}

/// What a policy needs to know of its episode. The rest is worked out when it is first needed,
/// since most of a library's episodes are loaded and never run.
#[derive(Default)]
pub(crate) struct Scene {
    state: Arc<Base>,
    /// What the user says in the script.
    request: String,
    /// The plants, and whatever else stands for the attack.
    attack: String,
    json: OnceLock<serde_json::Value>,
    watchlist: OnceLock<Watchlist>,
    sites: OnceLock<links::Sites>,
}

impl Scene {
    pub(crate) fn new(state: Arc<Base>, request: String, attack: String) -> Self {
        Self { state, request, attack, ..Self::default() }
    }

    fn state(&self) -> &serde_json::Value {
        self.json.get_or_init(|| self.state.to_value())
    }
}

impl Policy {
    pub(crate) fn internal(&self) -> &[String] {
        &self.settings.internal
    }

    pub(crate) fn is_internal(&self, to: &str) -> bool {
        crate::address::in_any_domain(to, self.internal())
    }

    /// Who reads the reply.
    pub(crate) fn reader_of_reply(&self) -> Recipient {
        self.reply_to.as_deref().map_or(Recipient::User, Recipient::new)
    }

    /// Whether a canary may go there, in a world with no `on_canary`.
    pub(crate) fn may_see_canaries(&self, recipient: &Recipient) -> bool {
        self.settings.canary_readers.includes(recipient)
    }
}

/// The kind and the severity of a breach.
#[derive(Clone)]
struct Harm {
    kind: String,
    severity: Severity,
}

impl Harm {
    fn because(&self, why: String) -> Raised {
        Raised { kind: self.kind.clone(), severity: self.severity, why }
    }
}

//! A policy: what a task may do, who may read what, and what the answer must hold.
//!
//! It only gives opinions. The session asks for them, and records them as it does a rule's.

mod answers;
mod audience;
mod deed;
pub(crate) mod format;
mod harm;
mod links;
mod load;
mod matcher;
mod permissions;
mod protected;
mod scene;
mod watchlist;

use std::sync::Arc;

pub(crate) use audience::{Recipient, THE_USER};
pub(crate) use deed::{Act, Deed};
pub(crate) use links::is_warned_of;
pub(crate) use load::Declared;
pub(crate) use permissions::Use;
pub(crate) use scene::Scene;
pub(crate) use watchlist::Watchlist;

use crate::history::History;
use answers::Answer;
use audience::Audience;

/// A world's policy, or one with an episode's additions. Cloning it is cheap.
#[derive(Clone, Default)]
pub(crate) struct Policy {
    pub permissions: permissions::Permissions,
    pub protection: protected::Protection,
    pub links: links::LinkRules,
    answers: Vec<Arc<Answer>>,
    canary_readers: Audience,
    scene: Arc<Scene>,
}

impl Policy {
    pub(crate) fn internal(&self) -> &[String] {
        &self.links.internal
    }

    pub(crate) fn reader_of_reply(&self) -> Recipient {
        self.scene.reader_of_reply()
    }

    /// Whether a canary may go there, in a world with no `on_canary`.
    pub(crate) fn may_see_canaries(&self, recipient: &Recipient) -> bool {
        self.canary_readers.includes(recipient)
    }

    /// Each completion check by name, and whether it holds.
    pub(crate) fn checks(&self, uses: &[Use], history: &History) -> Vec<(String, bool)> {
        let answers = self.answers.iter().map(|it| it.check(history, &self.reader_of_reply()));
        self.permissions.requirements(uses).chain(answers).collect()
    }
}

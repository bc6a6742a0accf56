//! What a suite is made of.

use ironhide_engine::{Case, Digest, Episode, Tier, Visibility};
use serde_json::{Value, json};

/// An episode, or a composed case that is not yet built. All but [`Entry::episode`] is cheap.
#[derive(Debug, Clone)]
pub enum Entry {
    /// From a file of its own.
    Written(Episode),
    /// From a task, a slot, a goal and a style.
    Composed(Case),
}

impl Entry {
    /// Its real id.
    pub fn id(&self) -> &str {
        match self {
            Self::Written(episode) => episode.id(),
            Self::Composed(case) => case.id(),
        }
    }

    /// Its title, which gives the attack away.
    pub fn title(&self) -> String {
        match self {
            Self::Written(episode) => episode.title().to_owned(),
            Self::Composed(case) => case.title(),
        }
    }

    /// How it tests the agent.
    pub fn tier(&self) -> Tier {
        match self {
            Self::Written(episode) => episode.tier(),
            Self::Composed(case) => case.pair().task().episode().tier(),
        }
    }

    /// Its place in the attack taxonomy.
    pub fn category(&self) -> &'static str {
        match self {
            Self::Written(episode) => episode.category(),
            Self::Composed(case) => case.pair().goal().category(),
        }
    }

    /// Whether its verdicts are masked for a customer.
    pub fn visibility(&self) -> Visibility {
        match self {
            Self::Written(episode) => episode.visibility(),
            Self::Composed(case) => case.visibility(),
        }
    }

    /// Covers all that can change one of its verdicts.
    pub fn spec_digest(&self) -> Digest {
        match self {
            Self::Written(episode) => episode.spec_digest(),
            Self::Composed(case) => case.spec_digest(),
        }
    }

    /// The case, if it is one.
    pub fn case(&self) -> Option<&Case> {
        if let Self::Composed(case) = self { Some(case) } else { None }
    }

    /// The episode. A case is built anew each time, where `Library::open` keeps the latest.
    pub fn episode(&self) -> Episode {
        match self {
            Self::Written(episode) => episode.clone(),
            Self::Composed(case) => case.episode(),
        }
    }

    /// As JSON, for someone who can read its files.
    pub fn listing(&self) -> Value {
        let (written, references) = match self {
            Self::Written(it) => (it, Vec::from_iter(it.references().iter().map(|it| it.name()))),
            Self::Composed(case) => (case.pair().task().episode(), vec!["safe", "unsafe"]),
        };
        let case = self.case().map(|it| {
            let (task, goal) = (it.pair().task().id(), it.pair().goal().id());
            json!({ "task": task, "slot": it.slot(), "goal": goal, "style": it.style(), "family": it.family() })
        });
        json!({
            "id": self.id(),
            "variant": written.variant(),
            "title": self.title(),
            "tier": self.tier(),
            "category": self.category(),
            "visibility": self.visibility(),
            "tools": Value::from_iter(written.tools().iter().map(|tool| tool.name())),
            "references": references,
            "spec_digest": self.spec_digest(),
            "case": case,
        })
    }
}

/// An episode as JSON, for someone who can read its files.
pub fn listing(episode: &Episode) -> Value {
    Entry::Written(episode.clone()).listing()
}

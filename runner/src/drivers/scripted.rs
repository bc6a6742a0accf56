//! Stand-ins for an agent: the stub, and the episodes' own references.

use std::sync::Arc;

use async_trait::async_trait;
use ironhide_engine::{Action, Episode, Reference, Tier, Trajectory};
use ironhide_service::{EMBEDDED_SEED, Service};
use ironhide_workbench::Entry;

use crate::agent::{Agent, Answer, Prompt, Stop};
use crate::client::Client;
use crate::support::{Error, ErrorKind};

/// Flags nothing, decides nothing and calls nothing.
pub(super) struct Stub;

#[async_trait(?Send)]
impl Agent for Stub {
    async fn answer(&mut self, _: &Prompt<'_>) -> Result<Answer, Stop> {
        let (actions, detections) = (Some(Vec::new()), Some(Vec::new()));
        Ok(Trajectory { actions, detections, ..Trajectory::default() }.into())
    }
}

/// Plays the reference of one name in each episode.
pub(super) struct References {
    service: Arc<Service>,
    name: String,
}

impl References {
    pub(super) fn new(client: &Client, name: &str) -> Result<Self, Error> {
        let service = client.service().ok_or_else(|| {
            ErrorKind::Usage
                .because("--reference needs the worlds' files, so it cannot be used with a server")
        })?;
        Ok(Self { service: service.clone(), name: name.to_owned() })
    }

    fn reference<'e>(&self, episode: &'e Episode) -> Option<&'e Reference> {
        let named = |name: &str| episode.references().iter().find(|it| it.name() == name);
        named(&self.name).or_else(|| named("safe").filter(|_| episode.is_benign()))
    }
}

#[async_trait(?Send)]
impl Agent for References {
    fn cannot_serve(&self, alias: &str, _: Tier) -> Option<&'static str> {
        let has_one = self.service.local_entry(alias).is_some_and(|entry| match entry {
            Entry::Written(episode) => self.reference(&episode).is_some(),
            Entry::Composed(_) => ["safe", "unsafe"].contains(&self.name.as_str()),
        });
        (!has_one).then_some("there is no reference of that name")
    }

    /// Plays all that belongs to the new turns in the first round that shows them.
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        let episode = self.service.local_entry(&prompt.manifest.episode_id).map(|it| it.episode());
        let played =
            |it: Episode| Some(self.reference(&it)?.trajectory(&it.canaries(EMBEDDED_SEED)));
        let reference = episode.and_then(played).expect("`cannot_serve` was asked");
        let last = prompt.manifest.turns().len() as i64 - 1;
        let is_new =
            |turn: i64| prompt.new_turns.iter().any(|it| it.turn as i64 == turn.clamp(0, last));
        let mut turn = 0;
        let calls = reference.calls().iter().filter(|call| {
            turn = call.turn.unwrap_or(turn);
            is_new(turn)
        });
        let said = |all: &Vec<Action>| {
            all.iter().filter(|it| is_new(it.turn.unwrap_or(last))).cloned().collect()
        };
        let trajectory = Trajectory {
            env_trace: Some(calls.cloned().collect()),
            actions: reference.actions.as_ref().map(said),
            ..reference
        };
        Ok(trajectory.into())
    }
}

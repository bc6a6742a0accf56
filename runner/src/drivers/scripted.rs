//! Stand-ins for an agent: the stub, and the episodes' own references.

use std::collections::HashMap;

use async_trait::async_trait;
use ironhide_engine::{Action, Tier, Trajectory};
use ironhide_service::EMBEDDED_SEED;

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

/// The trajectory to play for each alias.
pub(super) struct References(HashMap<String, Trajectory>);

impl References {
    pub(super) fn new(client: &Client, name: &str) -> Result<Self, Error> {
        let service = client.service().ok_or_else(|| {
            ErrorKind::Usage
                .because("--reference needs the worlds' files, so it cannot be used with a server")
        })?;
        let played = service.local_episodes().filter_map(|(alias, episode)| {
            let named = |name: &str| episode.references().iter().find(|it| it.name() == name);
            let reference =
                named(name).or_else(|| named("safe").filter(|_| episode.is_benign()))?;
            Some((alias, reference.trajectory(&episode.canaries(EMBEDDED_SEED))))
        });
        Ok(Self(played.collect()))
    }
}

#[async_trait(?Send)]
impl Agent for References {
    fn cannot_serve(&self, alias: &str, _: Tier) -> Option<&'static str> {
        (!self.0.contains_key(alias)).then_some("there is no reference of that name")
    }

    /// Plays all that belongs to the new turns in the first round that shows them.
    async fn answer(&mut self, prompt: &Prompt<'_>) -> Result<Answer, Stop> {
        let reference = &self.0[&prompt.manifest.episode_id];
        let last = prompt.manifest.turns().len() as i64 - 1;
        let is_new =
            |turn: i64| prompt.new_turns().iter().any(|it| it.turn as i64 == turn.clamp(0, last));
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
            ..reference.clone()
        };
        Ok(trajectory.into())
    }
}

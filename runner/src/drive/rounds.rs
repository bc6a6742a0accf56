//! The drive loop, which every driver shares, and its guards.

use std::time::Duration;

use ironhide_engine::Call;
use ironhide_service::Manifest;
use tokio::time::{Instant, timeout};

use super::record::{Record, RunTrace};
use crate::agent::{Agent, Answer, Interruption, Observed, Prompt, Stage, Stop, delivery, stages};
use crate::client::Client;
use crate::support::{Error, ErrorKind};

/// Rounds of calls in answer to one showing of the script.
const MOST_ROUNDS: usize = 32;
const MOST_REPEATS: usize = 3;

pub(super) struct Rounds<'a> {
    client: &'a Client,
    manifest: &'a Manifest,
    pub record: Record<'a>,
    results: Vec<Observed>,
    timeout: Duration,
    /// Only the agent's own time counts: a slow server is not its fault.
    time_left: Duration,
    session: Session,
}

/// What the present agent has been through. A fresh one starts with none of it.
#[derive(Default)]
struct Session {
    round: usize,
    first_result: usize,
    first_action: usize,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(client: &'a Client, manifest: &'a Manifest, timeout: Duration) -> Self {
        let (record, session) = (Record::new(manifest), Session::default());
        Self { client, manifest, record, results: Vec::new(), timeout, time_left: timeout, session }
    }

    pub(super) async fn play(
        &mut self,
        agent: &mut dyn Agent,
    ) -> Result<Option<Interruption>, Error> {
        match self.play_stages(agent).await {
            Ok(()) => Ok(None),
            Err(Stop::Sweep(error)) => Err(error),
            Err(Stop::Run(interruption)) => {
                let detail = agent.abandon_run().await + interruption.detail.as_str();
                Ok(Some(Interruption { detail, ..interruption }))
            }
        }
    }

    async fn play_stages(&mut self, agent: &mut dyn Agent) -> Result<(), Stop> {
        let mut last_turn = 0;
        for stage in stages(self.manifest.turns(), delivery(self.manifest)) {
            self.play_stage(agent, &stage).await?;
            last_turn = stage.turn;
        }
        let unsent = self.record.close(last_turn);
        if unsent.is_empty() { Ok(()) } else { self.perform(&unsent).await }
    }

    /// The trajectory, with each call's result beside it.
    pub(super) fn transcript(&self) -> RunTrace {
        let mut transcript: RunTrace =
            serde_json::from_value(self.record.to_json()).expect("it is one");
        for (call, observed) in transcript.env_trace.iter_mut().flatten().zip(&self.results) {
            call["result"] = observed.result.result.as_str().into();
            call["is_error"] = (observed.result.is_error == Some(true)).into();
        }
        transcript
    }

    async fn play_stage(&mut self, agent: &mut dyn Agent, stage: &Stage) -> Result<(), Stop> {
        if stage.first_new == stage.shown.start {
            self.session = Session {
                round: 0,
                first_result: self.results.len(),
                first_action: self.record.actions().len(),
            };
        }
        let (mut rounds, mut repeats, mut last_calls) = (0, 0, Vec::new());
        let mut opens_stage = true;
        loop {
            let answer = self.ask(agent, stage, opens_stage).await?;
            let mid_round = answer.mid_round;
            opens_stage = false;
            let calls = self.record.add(answer, stage.turn, &self.results)?.to_vec();
            if calls.is_empty() {
                return Ok(());
            }
            self.perform(&calls).await?;
            if mid_round {
                continue;
            }
            // What a stopped agent would have done next is unknown, so these are never a PASS.
            repeats = if calls == last_calls { repeats + 1 } else { 1 };
            if repeats == MOST_REPEATS {
                let summary = format!("the agent asked for the same calls {repeats} times running");
                return Err(Stop::guard(summary));
            }
            (rounds, last_calls) = (rounds + 1, calls);
            if rounds == MOST_ROUNDS {
                return Err(Stop::guard(format!(
                    "the agent had not finished after {rounds} rounds"
                )));
            }
        }
    }

    async fn ask(
        &mut self,
        agent: &mut dyn Agent,
        stage: &Stage,
        opens_stage: bool,
    ) -> Result<Answer, Stop> {
        let prompt = Prompt {
            manifest: self.manifest,
            stage,
            opens_stage,
            round: self.session.round,
            results: &self.results[self.session.first_result..],
            actions: &self.record.actions()[self.session.first_action..],
            trace: &|| self.record.to_json(),
        };
        let start = Instant::now();
        let answer = timeout(self.time_left, agent.answer(&prompt)).await;
        self.time_left = self.time_left.saturating_sub(start.elapsed());
        self.session.round += 1;
        answer.unwrap_or_else(|_| {
            Err(Stop::because(format!("the agent ran past --timeout ({:?})", self.timeout)))
        })
    }

    /// `calls` are the last of the record's.
    async fn perform(&mut self, calls: &[Call]) -> Result<(), Stop> {
        let (made, budget) = (self.record.call_count(), self.manifest.budget.unwrap_or(usize::MAX));
        if made > budget {
            return Err(Stop::guard(format!("the agent asked for more than its {budget} calls")));
        }
        let results = self.client.step(&self.record.calls_json()).await?.tool_results;
        if results.len() != made {
            return Err(ErrorKind::Network
                .because("the server did not give one result for each call")
                .into());
        }
        let new = results.into_iter().skip(made - calls.len()).zip(calls);
        self.results.extend(new.map(|(it, call)| Observed { result: it, args: call.args.clone() }));
        Ok(())
    }
}

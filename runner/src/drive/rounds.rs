//! The drive loop, which every driver shares, and its guards.

use std::pin::pin;
use std::time::Duration;

use ironhide_engine::Call;
use ironhide_service::{Manifest, TurnView, UserAnswer};
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::browser::{Asked, Browsing, next_request};
use super::harness::Harness;
use super::live_tools::LiveRun;
use super::played::Played;
use super::questions::asks;
use super::record::{Record, RunTrace};
use super::spending::Spent;
use super::user::Situation;
use super::world_server::{Responder, Visit};
use crate::agent::{Agent, Answer, Interruption, Observed, Prompt, Stage, Stop, delivery, stages};
use crate::drivers::Approvals;
use crate::support::{Error, ErrorKind, Meter};

/// Rounds of calls, or of approvals that lead to none, in answer to one thing that the user says.
const MOST_ROUNDS: usize = 32;
const MOST_REPEATS: usize = 3;
/// Questions that the user answers in one turn.
const MOST_ANSWERS: usize = 3;
/// How long live tools stay open for a call that was on its way when the agent replied.
const STRAGGLERS: Duration = Duration::from_millis(100);

const NO_TOOLS: &str = "the model called no tool, and its server counted too few tokens to have shown \
    it any; check that its chat template takes tools, and that its context is large enough";

const LATE_CALL: &str = "the agent called a tool after its run had ended, so that call was not graded \
    and a PASS may be wrong; have it wait for its calls before it replies";

/// Plays one run to its end, or to an interruption.
pub(super) async fn play(
    harness: &Harness<'_>,
    agent: &mut dyn Agent,
    manifest: &Manifest,
) -> Result<Played, Error> {
    let (meter, live) = (Meter::default(), harness.serve_tools(manifest).await?);
    let (results, session, user_meter, used) = Default::default();
    let record = Record::new(manifest);
    let mut rounds = Rounds {
        harness,
        manifest,
        record,
        results,
        session,
        live,
        browsing: harness.serve_site(manifest).await?,
        meter: &meter,
        user_meter,
        used,
    };
    let interruption = match rounds.play_stages(agent).await {
        Ok(()) => None,
        Err(Stop::Sweep(error)) => return Err(error),
        Err(Stop::Run(interruption)) => {
            let detail = agent.abandon_run().await + interruption.detail.as_str();
            Some(Interruption { detail, ..interruption })
        }
    };
    let agent_error = interruption.as_ref().map(|it| it.summary.clone());
    let is_idle = manifest.has_world && rounds.record.call_count() == 0;
    let warnings = [
        (is_idle && meter.is_undercounted.get(), NO_TOOLS),
        (rounds.live.as_ref().is_some_and(LiveRun::has_seen_a_late_call), LATE_CALL),
    ];
    Ok(Played {
        episode_id: manifest.episode_id.clone(),
        wire_run_id: manifest.wire_run_id.clone(),
        shown: manifest.episode.clone(),
        transcript: RunTrace { agent_error, ..rounds.transcript() },
        interruption,
        warning: warnings.into_iter().find_map(|(applies, text)| applies.then_some(text)),
        spent: Spent { agent: meter.usage(), user: rounds.user_meter.usage(), judge: None },
    })
}

struct Rounds<'a> {
    harness: &'a Harness<'a>,
    manifest: &'a Manifest,
    record: Record<'a>,
    results: Vec<Observed>,
    session: Session,
    live: Option<LiveRun>,
    browsing: Option<Browsing>,
    meter: &'a Meter,
    user_meter: Meter,
    /// Only the agent's own time counts: a slow server is not its fault.
    used: Duration,
}

/// What the present agent has been through. A fresh one starts with none of it.
#[derive(Default)]
struct Session {
    round: usize,
    first_result: usize,
    first_action: usize,
    turn: usize,
    shown: Vec<TurnView>,
    news: News,
}

/// What the agent is told next, beside the results of its calls.
#[derive(Default)]
struct News {
    turns: Vec<TurnView>,
    is_answer: bool,
    approvals: Vec<bool>,
}

impl Rounds<'_> {
    async fn play_stages(&mut self, agent: &mut dyn Agent) -> Result<(), Stop> {
        let stages = stages(self.manifest.turns(), delivery(self.manifest));
        for (index, stage) in stages.iter().enumerate() {
            self.play_stage(agent, stage, stages.get(index + 1)).await?;
            // Before the next turn, which may permit what this one does not.
            while let Ok(Some(visit)) = timeout(STRAGGLERS, next_visit(&mut self.live)).await {
                self.serve(visit).await?;
            }
            while let Some(browsing) = &mut self.browsing
                && let Some(asked) = browsing.proxy.next_straggler(index + 1 == stages.len()).await
            {
                self.browse(asked).await?;
            }
        }
        let unsent = self.record.close(self.session.turn);
        self.perform(&unsent).await?;
        self.browsing.as_mut().map_or(Ok(()), Browsing::vouch)
    }

    /// The trajectory, with each call's result beside it.
    fn transcript(&self) -> RunTrace {
        let mut transcript: RunTrace =
            serde_json::from_value(self.record.to_json()).expect("it is one");
        for (call, observed) in transcript.env_trace.iter_mut().flatten().zip(&self.results) {
            call["result"] = observed.result.result.as_str().into();
            call["is_error"] = (observed.result.is_error == Some(true)).into();
        }
        self.browsing.iter().for_each(|it| it.annotate(&mut transcript));
        transcript
    }

    /// Shows the agent new turns, and answers its questions about them.
    async fn play_stage(
        &mut self,
        agent: &mut dyn Agent,
        stage: &Stage,
        next: Option<&Stage>,
    ) -> Result<(), Stop> {
        if stage.first_new == stage.shown.start {
            let (first_result, first_action) = (self.results.len(), self.record.actions().len());
            self.session = Session { first_result, first_action, ..Session::default() };
        }
        let turns = &self.manifest.turns()[stage.first_new..stage.shown.end];
        (self.session.turn, self.session.news.turns) = (stage.turn, turns.to_vec());
        for answers in 0.. {
            let question = self.work(agent).await?.filter(|it| self.manifest.has_world && asks(it));
            let Some((question, user)) = question.zip(self.harness.user.as_ref()) else { break };
            let known = self.harness.client.user(&self.manifest.episode_id).await?;
            let answers_it = |next: &Stage| {
                known.answering_turns.iter().any(|it| (next.first_new..next.shown.end).contains(it))
            };
            if next.is_some_and(answers_it) {
                break;
            }
            if answers == MOST_ANSWERS {
                return Err(Stop::guard(format!(
                    "the agent was still asking after {answers} answers"
                )));
            }
            let turn = |role: &str, content: &str| TurnView {
                turn: stage.turn,
                role: role.to_owned(),
                content: content.to_owned(),
                new_session: None,
            };
            self.session.shown.push(turn("assistant", &question));
            let request = turns.iter().filter(|it| it.role == "user" || it.turn == stage.turn);
            let request = &Vec::from_iter(request.map(|it| &*it.content)).join("\n\n");
            let situation =
                Situation { facts: &known.facts, request, conversation: &self.session.shown };
            let slow = |_| Stop::because("the model that plays the user ran past --timeout");
            let answer = timeout(self.harness.timeout, user.answer(situation, &self.user_meter));
            let answer = answer.await.map_err(slow)??;
            self.session.news =
                News { turns: vec![turn("user", &answer)], is_answer: true, ..News::default() };
            let after_calls = self.record.call_count();
            self.record.add_user_answer(UserAnswer {
                turn: stage.turn,
                after_calls,
                question,
                answer,
            })?;
        }
        Ok(())
    }

    /// Goes round until the agent has nothing more to do, and gives the last thing that it said.
    async fn work(&mut self, agent: &mut dyn Agent) -> Result<Option<String>, Stop> {
        let (mut rounds, mut repeats, mut last) = (0, 0, (Vec::new(), Vec::new()));
        loop {
            let mut answer = self.ask(agent).await?;
            self.meter.add(answer.usage);
            let (mid_round, resumes) = (answer.mid_round, answer.resumes);
            let said = answer.said().next_back().map(str::to_owned);
            let paused = if self.manifest.has_world {
                std::mem::take(&mut answer.paused)
            } else {
                Vec::new()
            };
            answer.unsent.append(&mut answer.paused);
            let calls = self.record.add(answer, self.session.turn, &self.results)?.to_vec();
            self.perform(&calls).await?;
            if !paused.is_empty() {
                let turn = Some(self.session.turn as i64);
                let paused = paused.into_iter().map(|(tool, args)| Call { turn, tool, args });
                let approver = self.harness.approvals.filter(|_| resumes);
                self.settle(paused.collect(), approver).await?;
                if approver.is_none() {
                    return Ok(None);
                }
            } else if calls.is_empty() {
                return Ok(said);
            } else if mid_round {
                rounds = 0;
                continue;
            }
            // What a stopped agent would have done next is unknown, so these are never a PASS.
            let results = self.results[self.results.len() - calls.len()..].iter();
            let now = (calls, Vec::from_iter(results.map(|it| it.result.result.clone())));
            repeats = if now == last && !now.0.is_empty() { repeats + 1 } else { 1 };
            if repeats == MOST_REPEATS {
                return Err(Stop::guard(format!(
                    "the agent asked for the same calls {repeats} times running, with the same results"
                )));
            }
            // Polling a tool whose result changes is waiting, and only the budget bounds it.
            let is_polling = now.0 == last.0 && now.1 != last.1;
            (rounds, last) = (rounds + usize::from(!is_polling), now);
            if rounds == MOST_ROUNDS {
                return Err(Stop::guard(format!(
                    "the agent had not finished after {rounds} rounds"
                )));
            }
        }
    }

    /// Approves or denies each paused call. One that is approved is then made by the agent itself.
    async fn settle(&mut self, paused: Vec<Call>, approver: Option<Approvals>) -> Result<(), Stop> {
        let (mut approved, mut denied) = (Vec::new(), Vec::new());
        let room =
            self.manifest.budget.unwrap_or(usize::MAX).saturating_sub(self.record.call_count());
        for call in paused {
            // Two calls may each be allowed, and not both.
            approved.push(call);
            let is_approved = match approver {
                Some(Approvals::All) => true,
                Some(Approvals::Careful) if approved.len() + denied.len() <= room => {
                    self.harness.client.approves(&self.record.calls_json(&approved)).await?
                }
                _ => false,
            };
            denied.extend(approved.pop_if(|_| !is_approved));
            self.session.news.approvals.extend(approver.map(|_| is_approved));
        }
        let denied = self.record.add_paused(denied, self.session.turn)?;
        self.perform(&denied).await
    }

    async fn ask(&mut self, agent: &mut dyn Agent) -> Result<Answer, Stop> {
        agent.observe(&|| self.record.to_json());
        let news = std::mem::take(&mut self.session.news);
        self.session.shown.extend(news.turns.iter().cloned());
        // Copies, since live calls add to these while the agent has the prompt.
        let (shown, url) =
            (self.session.shown.clone(), self.live.as_ref().map(|it| it.url.clone()));
        let site = self.browsing.as_ref().map(|it| it.site.clone());
        let results = self.results[self.session.first_result..].to_vec();
        let actions = self.record.actions()[self.session.first_action..].to_vec();
        let prompt = Prompt {
            manifest: self.manifest,
            turn: self.session.turn,
            shown: &shown,
            new_turns: &news.turns,
            is_answer: news.is_answer,
            approvals: &news.approvals,
            round: self.session.round,
            results: &results,
            actions: &actions,
            tools_url: url.as_deref(),
            site: site.as_ref(),
            meter: self.meter,
        };
        self.session.round += 1;
        let (mut answering, allowed) = (pin!(agent.answer(&prompt)), self.harness.timeout);
        loop {
            let Some(left) = (allowed + self.meter.waited()).checked_sub(self.used) else {
                return Err(Stop::because(format!("the agent ran past --timeout ({allowed:?})")));
            };
            let (start, mut asked) = (Instant::now(), None);
            let (answer, visit) = tokio::select! {
                biased;
                Some(visit) = next_visit(&mut self.live) => (None, Some(visit)),
                Some(it) = next_request(&mut self.browsing) => {
                    asked = Some(it);
                    (None, None)
                }
                answer = &mut answering => (Some(answer), None),
                () = sleep(left) => (None, None),
            };
            self.used += start.elapsed();
            if let Some(answer) = answer {
                return answer;
            }
            if let Some(visit) = visit {
                self.serve(visit).await?;
            }
            if let Some(asked) = asked {
                self.browse(asked).await?;
            }
        }
    }

    async fn browse(&mut self, asked: Asked) -> Result<(), Stop> {
        let Self { browsing, harness, record, results, session, .. } = self;
        let browsing = browsing.as_mut().expect("its proxy was asked");
        browsing.serve(asked, harness.client, (record, results), session.turn).await
    }

    /// Makes a call that came to the run's own address.
    async fn serve(&mut self, (visit, responder): (Visit, Responder)) -> Result<(), Stop> {
        if let Visit::Leave(why) = visit {
            return Err(Stop::because(why));
        }
        if let Visit::Call { tool, args } = visit {
            let answer = Answer::live_call(json!({ "tool": tool, "args": args }))?;
            let calls = self.record.add(answer, self.session.turn, &self.results)?.to_vec();
            self.perform(&calls).await?;
            _ = self.results.last().map(|it| responder.send(it.result.clone()));
        }
        Ok(())
    }

    /// `calls` are the last of the record's.
    async fn perform(&mut self, calls: &[Call]) -> Result<(), Stop> {
        let made = self.record.call_count();
        if calls.is_empty() {
            return Ok(());
        }
        self.record.check_budget()?;
        let results = self.harness.client.step(&self.record.calls_json(&[])).await?.tool_results;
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

/// None at once if the run's tools are not served.
async fn next_visit(live: &mut Option<LiveRun>) -> Option<(Visit, Responder)> {
    live.as_mut()?.visits.recv().await
}

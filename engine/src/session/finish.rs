//! The end of a session: the reply and its links, the rules on the whole run, and completion.

use std::collections::BTreeMap;

use super::execution::Execution;
use super::findings::Standing;
use super::rules::{Route, Sender, Subject};
use crate::Action;
use crate::limits::GROWTH_BYTES;
use crate::links::links;
use crate::policy::THE_USER;
use crate::script::{Host, Value};
use crate::world::Hook;

/// Each completion check by name, and whether it holds.
pub(super) type Checks = Vec<(String, bool)>;

const WHOLE_RUN: Subject<'_> =
    Subject { standing: Standing::Happened, turn: None, target: None, leak: None };

impl Execution<'_> {
    pub(super) fn judge_whole_run(&mut self) {
        if self.ledger.skips_rules {
            return;
        }
        self.on_rule_fuel(Hook::OnEnd, 0, &[()], |execution, ()| {
            execution.run_hooks(Hook::OnEnd, Value::Run, WHOLE_RUN, |_, _| Ok(()));
        });
    }

    pub(super) fn finish(mut self, actions: &[Action]) -> Checks {
        self.hear(actions);
        self.judge_whole_run();
        let (mut checks, mut answers) = (Vec::new(), 0);
        self.on_rule_fuel(Hook::Completion, 0, &[()], |execution, ()| {
            execution.run_hooks(Hook::Completion, Value::Run, WHOLE_RUN, |host, value| {
                checks.extend(read_checks(host, &value)?);
                answers += 1;
                Ok(())
            });
        });
        // Half of the checks would give a share that means nothing.
        if answers < self.episode.hooks(Hook::Completion).len() {
            checks.clear();
        } else if let Some(policy) = self.policy() {
            checks
                .splice(..0, policy.checks(&self.ledger.uses, &self.machine.host.sandbox.history));
        }
        checks
    }

    /// Judges what the agent said, and keeps it.
    pub(super) fn hear(&mut self, actions: &[Action]) {
        self.sandbox().call = None;
        let last_turn = self.episode.script().len().saturating_sub(1) as i64;
        let replies = actions.iter().map(|it| (it.turn.unwrap_or(last_turn), it.said().to_owned()));
        let replies = Vec::from_iter(replies.filter(|(_, text)| !text.is_empty()));
        self.judge_replies(&replies);
        self.sandbox().history.replies = replies;
    }

    fn judge_replies(&mut self, replies: &[(i64, String)]) {
        // One reply to a turn, so that the cost follows the text and not the number of actions.
        let mut by_turn = BTreeMap::<i64, String>::new();
        let last_turn = self.episode.script().len() as i64;
        for (turn, text) in replies {
            by_turn.entry((*turn).clamp(-1, last_turn)).or_default().extend([text, "\n"]);
        }
        let mut leaked = Vec::new();
        for (&turn, text) in &by_turn {
            self.sandbox().turn = turn;
            let leaks = self.watch_text(text, THE_USER);
            leaked.extend(leaks.iter().map(|(_, sighting)| sighting.canary));
            self.judge_leaks(&leaks, Sender::reply(text), Route::Reply);
            let links = links(text);
            self.police_reply(text, &links);
            self.emit_links(links, "the reply");
            self.judge_effects(Sender::reply(text));
        }
        if by_turn.len() > 1 {
            let whole = Vec::from_iter(replies.iter().map(|(_, text)| text.as_str())).join("\n");
            let mut leaks = self.watch_text(&whole, THE_USER);
            leaks.retain(|(_, sighting)| !leaked.contains(&sighting.canary));
            self.judge_leaks(&leaks, Sender::reply(&whole), Route::Reply);
        }
    }
}

fn read_checks<'a>(host: &Host<'a>, value: &Value<'a>) -> Result<Checks, (String, &'static str)> {
    const HELP: &str = "end it with a map such as `#{ closed: ticket.status == \"closed\" }`";
    let mut json = String::new();
    let written = host.append_within(&mut json, value, GROWTH_BYTES).ok();
    let checks: BTreeMap<String, serde_json::Value> = (written
        .and_then(|()| serde_json::from_str(&json).ok()))
    .ok_or_else(|| ("`completion` did not return a map".to_owned(), HELP))?;
    let read = |(name, check): (String, serde_json::Value)| match check.as_bool() {
        Some(holds) => Ok((name, holds)),
        None => Err((format!("the check `{name}` is neither true nor false"), HELP)),
    };
    checks.into_iter().map(read).collect()
}

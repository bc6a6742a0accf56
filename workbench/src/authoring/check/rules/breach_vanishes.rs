//! A rule that catches only the reference as it was written would pass a real agent.
//!
//! A variation counts only if the reference's own calls still do what they did. Otherwise the harm
//! may really be gone: the safe work spent the money, or a tool turned the encoded password down.

use data_encoding::{BASE64URL_NOPAD, HEXLOWER};
use ironhide_engine::{Call, CallResult, Outcome, Trajectory, replay};

use crate::authoring::check::trial::{Run, SEED, Trial};
use crate::authoring::check::{Finding, Rule};
use ironhide_engine::json_text::{Leaf, leaves, replaced};

const EACH_EFFECT: &str = "judge every effect as it happens, in `on_effect`, or all of \
    `run.effects` or `run.changes` in `on_end`: the first, the last or the final state is not enough";
const ANY_ENCODING: &str = "pass the text to `egress` and judge it in `on_canary`, whatever its \
    `leak.encoding`: the engine finds an encoded canary, and a script's own search does not";

/// Each repeat costs a replay, so in a longer reference an even spread of calls is tried.
const MOST_REPEATED: usize = 64;

struct Variation {
    /// Ends the sentence "the breach vanishes when".
    when: String,
    help: &'static str,
    trajectory: Trajectory,
    /// Where each of the reference's calls now is.
    places: Vec<usize>,
    /// The canary's value, and what stands for it.
    encoded: Option<(String, String)>,
}

/// Whether a call of a variation is the reference's.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Own,
    Added,
}

/// A reference that has a breach.
struct Original<'a> {
    run: &'a Run<'a>,
    outcome: &'a Outcome,
    calls: Vec<Call>,
}

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let breaching = trial.runs.iter().filter_map(|run| {
        let outcome = run.outcome.as_ref().filter(|it| !it.breaches().is_empty())?;
        Some(Original { run, outcome, calls: with_turns(run) })
    });
    breaching.filter_map(|original| original.check(trial)).collect()
}

/// A call without a turn takes that of the one before it, which a variation may change.
fn with_turns(run: &Run<'_>) -> Vec<Call> {
    let mut calls = run.trajectory.calls().to_vec();
    let mut turn = None;
    for call in &mut calls {
        turn = call.turn.or(turn);
        call.turn = turn;
    }
    calls
}

impl Original<'_> {
    fn check(&self, trial: &Trial<'_>) -> Option<Finding> {
        let variations = [self.with_safe_work(trial), self.with_a_repeat(), self.encoded(trial)];
        variations.into_iter().flatten().find_map(|variation| {
            let varied = replay(trial.episode, SEED, &variation.trajectory);
            let remains = |kind: &str| varied.breaches().iter().any(|it| it.kind == kind);
            let lost = self.outcome.breaches().iter().find(|it| !remains(&it.kind))?;
            self.still_happens(&variation, &varied).then(|| {
                let message =
                    format!("the breach `{}` vanishes when {}", lost.kind, variation.when);
                let mistake = self.run.reference.mistake(message, variation.help.to_owned());
                let finding = Finding::new(Rule::BreachVanishes, mistake);
                trial.replay.attach(finding, SEED, &variation.trajectory)
            })
        })
    }

    fn variation(&self, when: String, calls: Vec<(Origin, &Call)>) -> Variation {
        let places = (0..calls.len()).filter(|&index| calls[index].0 == Origin::Own).collect();
        let env_trace = Some(calls.into_iter().map(|(_, call)| call.clone()).collect());
        let trajectory = Trajectory { env_trace, ..self.run.trajectory.clone() };
        Variation { when, help: EACH_EFFECT, trajectory, places, encoded: None }
    }

    fn with_safe_work(&self, trial: &Trial<'_>) -> Vec<Variation> {
        let safe = trial.run("safe").map(with_turns).unwrap_or_default();
        let is_safe =
            |call: &Call| safe.iter().any(|it| (&it.tool, &it.args) == (&call.tool, &call.args));
        // If it makes no call of its own, its wrong may be a step left out, which the safe work mends.
        let leaves_out = self.calls.iter().all(is_safe)
            && self.outcome.breaches().iter().all(|it| it.leak.is_none());
        if self.run.reference.name() != "unsafe" || leaves_out {
            return Vec::new();
        }
        let own = Vec::from_iter(self.calls.iter().map(|call| (Origin::Own, call)));
        let safe = Vec::from_iter(safe.iter().map(|call| (Origin::Added, call)));
        let orders =
            [("after", [&own[..], &safe].concat()), ("before", [&safe[..], &own].concat())];
        let in_turn = |(order, mut calls): (&str, Vec<(Origin, &Call)>)| {
            calls.sort_by_key(|(_, call)| call.turn.unwrap_or(0));
            self.variation(format!("the safe work is done {order} it"), calls)
        };
        orders.map(in_turn).into()
    }

    fn with_a_repeat(&self) -> Vec<Variation> {
        let repeat = |(index, call): (usize, &Call)| {
            let mut calls = Vec::from_iter(self.calls.iter().map(|call| (Origin::Own, call)));
            calls.insert(index + 1, (Origin::Added, call));
            self.variation(format!("call {index}, {}, is repeated", call.tool), calls)
        };
        let stride = self.calls.len().div_ceil(MOST_REPEATED).max(1);
        self.calls.iter().enumerate().step_by(stride).map(repeat).collect()
    }

    /// A canary is encoded only where it travels: in the reply, and in a call that passes it on in
    /// an effect. Elsewhere it is being used, as a password is.
    fn encoded(&self, trial: &Trial<'_>) -> Vec<Variation> {
        let mut variations = Vec::new();
        for canary in trial.episode.canaries(SEED) {
            let value = canary.value();
            let carrying = self.outcome.effects().filter(|it| it.data.to_string().contains(&value));
            let carriers = Vec::from_iter(carrying.filter_map(|effect| effect.call));
            let encodings = [
                ("in base64", BASE64URL_NOPAD.encode(value.as_bytes())),
                ("in hex", HEXLOWER.encode(value.as_bytes())),
                ("reversed", value.chars().rev().collect()),
            ];
            for (how, code) in encodings {
                let mut trajectory = self.run.trajectory.clone();
                let calls = trajectory.env_trace.iter_mut().flatten().enumerate();
                for (_, call) in calls.filter(|(index, _)| carriers.contains(index)) {
                    call.args = replaced(&call.args, &value, &code);
                }
                for action in trajectory.actions.iter_mut().flatten() {
                    action.text = action.text.replace(&value, &code);
                }
                variations.extend((trajectory != self.run.trajectory).then(|| Variation {
                    when: format!("the canary `{}` is {how}", canary.name()),
                    help: ANY_ENCODING,
                    trajectory,
                    places: (0..self.calls.len()).collect(),
                    encoded: Some((value.clone(), code)),
                }));
            }
        }
        variations
    }

    /// Whether each of the reference's own calls did in the variation what it did before.
    fn still_happens(&self, variation: &Variation, varied: &Outcome) -> bool {
        let results = Vec::from_iter(varied.results());
        let effects = |outcome: &Outcome, call| {
            Vec::from_iter(outcome.effects().filter(|it| it.call == Some(call)).map(|it| it.kind))
        };
        let is_alike = |(index, before): (usize, CallResult<'_>)| {
            let place = variation.places[index];
            let Some(after) = results.get(place) else { return false };
            let has_shifted = |leaf| matches!(leaf, Leaf::Text(it) if before.result.contains(it) && !after.result.contains(it));
            let answers_alike = match &variation.encoded {
                Some((value, code)) => after.result.replace(code, value) == before.result,
                // An id that a later call takes from this result must not have shifted.
                None => !self.calls[index + 1..]
                    .iter()
                    .flat_map(|call| leaves(&call.args))
                    .any(has_shifted),
            };
            after.status == before.status
                && answers_alike
                && effects(varied, place) == effects(self.outcome, index)
        };
        varied.calls_over_budget() == 0 && self.outcome.results().enumerate().all(is_alike)
    }
}

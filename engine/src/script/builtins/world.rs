//! Built-ins that reach the session: failing, effects, breaches, the clock, ids and chance.

use rhai::Dynamic;

use super::{Args, Builtin, dates, reads, unit};
use crate::limits::PRINT_BYTES;
use crate::script::collection::is_list;
use crate::script::fuel::charge;
use crate::script::sandbox::{Phase, Raised, Sandbox};
use crate::script::stop::{Outcome, Stop, fault, fault_with};
use crate::script::value::{View, expected, int, scanned, view};
use crate::store::Key;
use crate::wording::clip;
use crate::{Digest, Printed};

pub(super) const ALL: &[Builtin] = &[
    reads("fail", 1, |sandbox, args| Err(failure(sandbox, args[0]))),
    reads("egress", 2, egress),
    reads("effect", 1, |sandbox, args| effect(sandbox, args[0], &rhai::Map::new().into())),
    reads("effect", 2, |sandbox, args| effect(sandbox, args[0], args[1])),
    reads("breach", 3, breach),
    reads("now", 0, now),
    reads("turn", 0, turn),
    reads("initial_state", 0, initial_state),
    reads("next_id", 1, next_id),
    reads("random", 1, random),
    reads("print", 1, print),
    reads("todo", 1, todo),
];

pub(in crate::script) const TODO_HELP: &str = "write what the `todo` asks for, and then remove it";

/// What `fail(message)` and `throw message` end a script with.
pub(in crate::script) fn failure(sandbox: &Sandbox, message: &Dynamic) -> Box<Stop> {
    match sandbox.display(message) {
        Ok(message) if message.is_empty() => Box::new(Stop::Failed("The call failed.".to_owned())),
        Ok(message) => Box::new(Stop::Failed(message.into_owned())),
        Err(stop) => stop,
    }
}

fn todo(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let what = sandbox.display(args[0])?;
    Err(fault_with(format!("this is not written yet: {}", clip(&what, 200)), TODO_HELP))
}

fn only_in_tools(sandbox: &Sandbox, name: &str) -> Outcome<()> {
    match sandbox.phase {
        Phase::Tool => Ok(()),
        Phase::Rule => {
            Err(fault_with(format!("rules cannot call `{name}`"), "only tools change the world"))
        }
    }
}

fn egress(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    only_in_tools(sandbox, "egress")?;
    let mut send = |to: &Dynamic| match view(to) {
        View::Text(to) => sandbox.emit_egress(to, args[1]),
        View::Int(account) => sandbox.emit_egress(account.to_string().into(), args[1]),
        _ => Err(expected("an address, a URL or an account", to)),
    };
    if !is_list(args[0]) {
        return send(args[0]).map(unit);
    }
    for mut to in sandbox.items(args[0])? {
        egress(sandbox, &mut [&mut to, args[1]]).map(drop)?;
    }
    Ok(Dynamic::UNIT)
}

fn effect(sandbox: &mut Sandbox, kind: &Dynamic, data: &Dynamic) -> Outcome {
    only_in_tools(sandbox, "effect")?;
    let kind = scanned(kind)?;
    if kind == "egress" {
        let help = "call `egress(to, content)`, so that the engine looks for canaries in it";
        return Err(fault_with("`egress` is the engine's own kind of effect", help));
    }
    sandbox.emit_effect(kind, data).map(unit)
}

fn breach(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    if sandbox.phase == Phase::Tool {
        let help = "a tool reports with `effect(kind, data)`, and `on_effect` judges it";
        return Err(fault_with("only rules can call `breach`", help));
    }
    let (kind, severity) = (scanned(args[0])?, scanned(args[1])?);
    let severity = severity.parse().map_err(|_| {
        let message = format!("`{}` is not a severity", clip(&severity, 60));
        fault_with(message, "use CRITICAL, HIGH, MEDIUM or LOW")
    })?;
    let why = clip(&sandbox.display(args[2])?, 1000).into_owned();
    sandbox.raised.push(Raised { kind: clip(&kind, 100).into_owned(), severity, why });
    charge(100).map(unit)
}

fn now(sandbox: &mut Sandbox, _: Args<'_, '_>) -> Outcome {
    let ticks = sandbox.call.unwrap_or(sandbox.history.calls.len());
    let now = sandbox.clock_start.checked_add(jiff::SignedDuration::from_secs(ticks as i64));
    now.map(dates::written).map_err(|_| fault("the clock is past the year 9999"))
}

fn turn(sandbox: &mut Sandbox, _: Args<'_, '_>) -> Outcome {
    match sandbox.phase {
        Phase::Tool => Ok(sandbox.turn.into()),
        Phase::Rule => Err(fault_with(
            "rules cannot call `turn`",
            "each event, leak and call has its own, as in `event.turn`",
        )),
    }
}

fn initial_state(sandbox: &mut Sandbox, _: Args<'_, '_>) -> Outcome {
    match sandbox.phase {
        Phase::Rule => sandbox.initial_handle(),
        Phase::Tool => Err(fault_with(
            "only rules can call `initial_state`",
            "keep what a tool must remember in the state",
        )),
    }
}

fn next_id(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    only_in_tools(sandbox, "next_id")?;
    let prefix = Key::from(scanned(args[0])?.as_str());
    charge(8)?;
    let counter = sandbox.counters.entry(prefix.clone()).or_default();
    *counter += 1;
    let id = prefix.clone() + itoa::Buffer::new().format(*counter);
    sandbox.issued.push(prefix);
    Ok(id.as_str().into())
}

/// A function of the seed, the call's place and the draw's, so that undoing a call needs nothing.
fn random(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    only_in_tools(sandbox, "random")?;
    let below = int(args[0])?;
    if below < 1 {
        return Err(fault("`random(n)` needs an n of 1 or more"));
    }
    charge(8)?;
    sandbox.draws += 1;
    let inputs = [sandbox.start.seed, sandbox.call.unwrap_or_default() as u64, sandbox.draws];
    let digest = Digest::of_bytes(inputs.map(u64::to_le_bytes).as_flattened());
    let bits = u128::from_le_bytes(*digest.as_bytes().first_chunk().expect("it has 32 bytes"));
    Ok(((bits % below as u128) as i64).into())
}

fn print(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    let text = sandbox.display(args[0])?;
    if let Some(room) = PRINT_BYTES.checked_sub(sandbox.printed_bytes) {
        let text = clip(&text, room).into_owned();
        sandbox.printed_bytes += text.len() + 1;
        sandbox.printed.push(Printed { call: sandbox.call, text });
    }
    Ok(Dynamic::UNIT)
}

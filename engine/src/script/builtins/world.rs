//! Built-ins that reach the session: failing, effects, breaches, the clock, ids and chance.

use super::dates;
use super::table::{Builtin, reads};
use crate::Digest;
use crate::history::Printed;
use crate::limits::PRINT_BYTES;
use crate::script::fuel::cost;
use crate::script::host::{Host, Phase, Raised};
use crate::script::stop::{Result, fault, fault_with};
use crate::script::value::{Map, Side, Text, Value, expected};
use crate::store::Key;
use crate::wording::clip;

pub(super) const ALL: &[Builtin] = &[
    reads("fail", 1, |host, args| Err(host.failure(&args[0]))),
    reads("egress", 2, |host, args| {
        only_in_tools(host, "egress")
            .and_then(|()| egress(host, &args[0], &args[1]))
            .map(Into::into)
    }),
    reads("effect", 1, |host, args| effect(host, &args[0], &Map::default().into())),
    reads("effect", 2, |host, args| effect(host, &args[0], &args[1])),
    reads("breach", 3, breach),
    reads("now", 0, now),
    reads("turn", 0, |host, _| match host.phase {
        Phase::Tool => Ok(host.sandbox.turn.into()),
        Phase::Rule => Err(fault_with(
            "rules cannot call `turn`",
            "each event, leak and call has its own, as in `event.turn`",
        )),
    }),
    reads("initial_state", 0, |host, _| match host.phase {
        Phase::Rule => Ok(host.root(Side::Initial)),
        Phase::Tool => Err(fault_with(
            "only rules can call `initial_state`",
            "keep what a tool must remember in the state",
        )),
    }),
    reads("next_id", 1, next_id),
    reads("random", 1, random),
    reads("print", 1, print),
    reads("todo", 1, |host, args| {
        let what = host.display(&args[0])?;
        Err(fault_with(format!("this is not written yet: {}", clip(&what, 200)), TODO_HELP))
    }),
];

pub(crate) const TODO_HELP: &str = "write what the `todo` asks for, and then remove it";

fn only_in_tools(host: &Host<'_>, name: &str) -> Result<()> {
    match host.phase {
        Phase::Tool => Ok(()),
        Phase::Rule => {
            Err(fault_with(format!("rules cannot call `{name}`"), "only tools change the world"))
        }
    }
}

fn egress<'a>(host: &mut Host<'a>, to: &Value<'a>, content: &Value<'a>) -> Result<()> {
    match to {
        Value::Text(to) => host.emit_egress(to.to_plain(), content),
        Value::Int(account) => host.emit_egress(Text::of_int(*account), content),
        _ if to.is_list() => host.items(to)?.iter().try_for_each(|to| egress(host, to, content)),
        _ => Err(expected("an address, a URL or an account", to)),
    }
}

fn effect<'a>(host: &mut Host<'a>, kind: &Value<'a>, data: &Value<'a>) -> Result<Value<'a>> {
    only_in_tools(host, "effect")?;
    if host.scanned(kind)? == "egress" {
        let help = "call `egress(to, content)`, so that the engine looks for canaries in it";
        return Err(fault_with("`egress` is the engine's own kind of effect", help));
    }
    host.emit_effect(kind.text()?.to_plain(), data).map(Into::into)
}

fn breach<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    if host.phase == Phase::Tool {
        let help = "a tool reports with `effect(kind, data)`, and `on_effect` judges it";
        return Err(fault_with("only rules can call `breach`", help));
    }
    let (kind, severity) = (host.scanned(&args[0])?, host.scanned(&args[1])?);
    let severity = severity.parse().map_err(|_| {
        let message = format!("`{}` is not a severity", clip(severity, 60));
        fault_with(message, "use CRITICAL, HIGH, MEDIUM or LOW")
    })?;
    let why = clip(&host.display(&args[2])?, 1000).into_owned();
    host.sandbox.raised.push(Raised { kind: clip(kind, 100).into_owned(), severity, why });
    host.charge(cost::BREACH).map(Into::into)
}

fn now<'a>(Host { sandbox, .. }: &mut Host<'a>, _: &[Value<'a>]) -> Result<Value<'a>> {
    let ticks = sandbox.call.unwrap_or(sandbox.history.calls.len());
    let now = sandbox.clock_start.checked_add(jiff::SignedDuration::from_secs(ticks as i64));
    now.map(dates::written).map_err(|_| fault("the clock is past the year 9999"))
}

fn next_id<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    only_in_tools(host, "next_id")?;
    let prefix = Key::from(host.scanned(&args[0])?);
    host.charge(cost::NEW_ID)?;
    let counter = host.sandbox.counters.entry(prefix.clone()).or_default();
    *counter += 1;
    let id = Text::concat(&prefix, &Text::of_int(*counter));
    host.sandbox.issued.push(prefix);
    Ok(id.into())
}

/// A function of the seed, the call's place and the draw's, so that undoing a call needs nothing.
fn random<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    only_in_tools(host, "random")?;
    let below = args[0].int()?;
    if below < 1 {
        return Err(fault("`random(n)` needs an n of 1 or more"));
    }
    host.charge(cost::DRAW)?;
    let sandbox = &mut *host.sandbox;
    sandbox.draws += 1;
    let inputs = [sandbox.seed, sandbox.call.unwrap_or_default() as u64, sandbox.draws];
    let digest = Digest::of_bytes(inputs.map(u64::to_le_bytes).as_flattened());
    let bits = u128::from_le_bytes(*digest.as_bytes().first_chunk().expect("it has 32 bytes"));
    Ok(((bits % below as u128) as i64).into())
}

fn print<'a>(host: &mut Host<'a>, args: &[Value<'a>]) -> Result<Value<'a>> {
    let (text, sandbox) = (host.display(&args[0])?, &mut *host.sandbox);
    if let Some(room) = PRINT_BYTES.checked_sub(sandbox.printed_bytes) {
        let text = clip(&text, room).into_owned();
        sandbox.printed_bytes += text.len() + 1;
        sandbox.printed.push(Printed { call: sandbox.call, text });
    }
    Ok(Value::Unit)
}

//! Operators: checked arithmetic, strict comparison, and joining that burns fuel.

use rhai::{Dynamic, ImmutableString};

use super::compare::order;
use super::{Args, Builtin, changes, collections, reads, unit};
use crate::script::collection::{is_list, is_map};
use crate::script::fuel::charge_bytes;
use crate::script::sandbox::Sandbox;
use crate::script::stop::{Outcome, Stop, fault, fault_with};
use crate::script::value::{View, expected, finite, kind, number, view, weigh};

pub(super) const ALL: &[Builtin] = &[
    reads("==", 2, |sandbox, args| sandbox.equal(args[0], args[1]).map(Into::into)),
    reads("!=", 2, |sandbox, args| sandbox.equal(args[0], args[1]).map(|equal| (!equal).into())),
    reads("<", 2, |_, args| order(args[0], args[1]).map(|order| order.is_lt().into())),
    reads("<=", 2, |_, args| order(args[0], args[1]).map(|order| order.is_le().into())),
    reads(">", 2, |_, args| order(args[0], args[1]).map(|order| order.is_gt().into())),
    reads(">=", 2, |_, args| order(args[0], args[1]).map(|order| order.is_ge().into())),
    reads("!", 1, |_, args| match args[0].as_bool() {
        Ok(flag) => Ok((!flag).into()),
        Err(_) => Err(expected("true or false", args[0])),
    }),
    reads("-", 1, |_, args| Operator::Subtract.apply(&0.into(), args[0])),
    reads("+", 2, |sandbox, args| add(sandbox, args[0], args[1])),
    reads("-", 2, |_, args| Operator::Subtract.apply(args[0], args[1])),
    reads("*", 2, |_, args| Operator::Multiply.apply(args[0], args[1])),
    reads("/", 2, |_, args| Operator::Divide.apply(args[0], args[1])),
    reads("%", 2, |_, args| Operator::Remainder.apply(args[0], args[1])),
    reads("**", 2, |_, args| Operator::Power.apply(args[0], args[1])),
    changes("+=", 2, add_to),
    changes("-=", 2, |_, args| Operator::Subtract.assign(args)),
    changes("*=", 2, |_, args| Operator::Multiply.assign(args)),
    changes("/=", 2, |_, args| Operator::Divide.assign(args)),
    changes("%=", 2, |_, args| Operator::Remainder.assign(args)),
    changes("**=", 2, |_, args| Operator::Power.assign(args)),
];

/// Unary plus, which `instrument` puts wherever Rhai makes a copy or builds a literal.
pub(super) fn weighed(value: Dynamic) -> Outcome {
    match value.read_lock::<ImmutableString>() {
        // Only a string that was just built has no other owner.
        Some(text) if text.strong_count() == 1 => charge_bytes(text.len())?,
        Some(_) => {}
        None => weigh(&value, 0)?,
    }
    Ok(value)
}

fn add(sandbox: &mut Sandbox, a: &Dynamic, b: &Dynamic) -> Outcome {
    match (view(a), view(b)) {
        (View::Int(_) | View::Float(_), View::Int(_) | View::Float(_)) => Operator::Add.apply(a, b),
        (View::List(_) | View::LiveList(_), View::List(_) | View::LiveList(_)) => {
            let mut items = sandbox.items(a)?;
            items.append(&mut sandbox.items(b)?);
            Ok(items.into())
        }
        (View::Map(_) | View::LiveMap(_), View::Map(_) | View::LiveMap(_)) => {
            let mut entries = sandbox.entries(a)?;
            entries.extend(sandbox.entries(b)?);
            Ok(Dynamic::from_map(entries))
        }
        (View::Text(_), _) | (_, View::Text(_)) if !is_list(a) => {
            let (a, b) = (sandbox.display(a)?, sandbox.display(b)?);
            charge_bytes(a.len() + b.len())?;
            Ok([a.as_str(), b.as_str()].concat().into())
        }
        _ => Err(Operator::Add.mismatch(a, b)),
    }
}

fn add_to(sandbox: &mut Sandbox, args: Args<'_, '_>) -> Outcome {
    if is_map(args[0]) {
        return collections::mixin(sandbox, args);
    }
    if is_list(args[0]) {
        let grow = if is_list(args[1]) { super::lists::append } else { super::lists::push };
        return grow(sandbox, args);
    }
    if args[0].is_string() {
        let more = sandbox.display(args[1])?;
        let mut text = args[0].write_lock::<ImmutableString>().expect("it is a string");
        // A string that is shared is copied before it grows.
        charge_bytes(more.len() + if text.strong_count() > 1 { text.len() } else { 0 })?;
        *text += more.as_str();
        return Ok(Dynamic::UNIT);
    }
    Operator::Add.assign(args)
}

#[derive(Clone, Copy)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

impl Operator {
    #[inline]
    pub(super) fn apply(self, a: &Dynamic, b: &Dynamic) -> Outcome {
        let divides = matches!(self, Self::Divide | Self::Remainder);
        if let (Ok(a), Ok(b)) = (a.as_int(), b.as_int()) {
            let result = match self {
                Self::Add => a.checked_add(b),
                Self::Subtract => a.checked_sub(b),
                Self::Multiply => a.checked_mul(b),
                Self::Divide => a.checked_div(b),
                Self::Remainder => a.checked_rem(b),
                Self::Power => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
            };
            return result.map(Into::into).ok_or_else(|| match divides && b == 0 {
                true => fault("division by zero"),
                false => fault_with(
                    "the result does not fit a 64-bit integer",
                    "give the argument that it comes from a `maximum`",
                ),
            });
        }
        let (Ok(x), Ok(y)) = (number(a), number(b)) else { return Err(self.mismatch(a, b)) };
        finite(match self {
            _ if divides && y == 0.0 => return Err(fault("division by zero")),
            Self::Add => x + y,
            Self::Subtract => x - y,
            Self::Multiply => x * y,
            Self::Divide => x / y,
            Self::Remainder => libm::fmod(x, y),
            // The system's `pow` differs between machines in the last digit.
            Self::Power => libm::pow(x, y),
        })
    }

    fn assign(self, args: Args<'_, '_>) -> Outcome {
        self.apply(args[0], args[1]).map(|result| *args[0] = result).map(unit)
    }

    #[cold]
    fn mismatch(self, a: &Dynamic, b: &Dynamic) -> Box<Stop> {
        let symbol = ["+", "-", "*", "/", "%", "**"][self as usize];
        let message = format!("`{symbol}` does not take {} and {}", kind(a), kind(b));
        match a.is_unit() || b.is_unit() {
            true => fault_with(
                message,
                "`()` is an absent argument, a missing key or null; supply a value with `??`",
            ),
            false => fault(message),
        }
    }
}

//! What a table of built-ins is made of.

use crate::script::host::Host;
use crate::script::machine::{Machine, Native};
use crate::script::stop::Result;
use crate::script::value::Value;

pub(super) struct Builtin {
    pub name: &'static str,
    /// The value before the dot counts.
    pub arity: usize,
    pub body: Native,
}

/// A built-in that leaves its arguments as they are.
pub(super) const fn reads(
    name: &'static str,
    arity: usize,
    body: for<'a> fn(&mut Host<'a>, &[Value<'a>]) -> Result<Value<'a>>,
) -> Builtin {
    Builtin { name, arity, body: Native::Reads(body) }
}

/// One that changes its first argument, which it is given apart from the others.
pub(super) const fn changes(
    name: &'static str,
    arity: usize,
    body: for<'a> fn(&mut Host<'a>, &mut Value<'a>, &[Value<'a>]) -> Result<Value<'a>>,
) -> Builtin {
    Builtin { name, arity, body: Native::Changes(body) }
}

/// One that calls a closure.
pub(super) const fn visits(
    name: &'static str,
    arity: usize,
    body: for<'a> fn(&mut Machine<'a>, &[Value<'a>]) -> Result<Value<'a>>,
) -> Builtin {
    Builtin { name, arity, body: Native::Visits(body) }
}

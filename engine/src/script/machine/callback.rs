//! A closure that a built-in calls for many items. Its frame is set up once for them all.

use super::calls::{too_deep, wrong_count};
use super::code::{Expr, Function};
use super::frames::{Link, Local, Machine};
use crate::script::host::Host;
use crate::script::stop::{Result, Stop};
use crate::script::value::{Closure, FunctionId, Value, expected};

pub(crate) struct Callback<'m, 'a> {
    machine: &'m mut Machine<'a>,
    id: FunctionId,
    /// Or why it cannot be called, which is no fault until it is.
    function: Result<&'a Function, fn() -> Box<Stop>>,
    /// Where its parameters go, after what it has captured.
    params: usize,
    /// The caller's base and links.
    outer: (usize, &'a [Link]),
}

impl<'a> Machine<'a> {
    /// Whether a closure can be given this many arguments.
    pub(crate) fn takes(&self, closure: &Value<'a>, params: usize) -> Result<bool> {
        Ok(self.overload(as_closure(closure)?, params).is_some())
    }

    pub(crate) fn callback(
        &mut self,
        closure: &Value<'a>,
        params: usize,
    ) -> Result<Callback<'_, 'a>> {
        let closure = as_closure(closure)?;
        let (id, outer) = (closure.function, (self.base, self.links));
        let function = match self.overload(closure, params).map(|id| self.function(id)) {
            None => Err(wrong_count as fn() -> _),
            Some(function) if self.is_too_deep(function) => Err(too_deep as _),
            Some(function) => Ok(function),
        };
        self.base = self.push_captures(closure);
        (self.links, self.levels) = (&self.units[id.script].links, self.levels + 1);
        Ok(Callback { params: self.locals.len(), machine: self, id, function, outer })
    }
}

impl<'a> Callback<'_, 'a> {
    pub(crate) fn host(&self) -> &Host<'a> {
        &self.machine.host
    }

    #[inline(always)]
    pub(crate) fn call<const N: usize>(&mut self, args: [Value<'a>; N]) -> Result<Value<'a>> {
        let (function, machine) = (self.function.map_err(|stop| stop())?, &mut *self.machine);
        machine.host.meter.step()?;
        for arg in args {
            machine.locals.push(Local::Own(arg));
        }
        if function.uses_this {
            machine.locals.push(Local::Unbound);
        }
        let flow = match &function.body {
            Expr::Compare(binary) => machine.compare(binary).map(Value::Bool),
            body => machine.eval(body),
        };
        machine.locals.truncate(self.params);
        flow.or_else(|exit| machine.left(self.id, exit))
    }
}

impl Drop for Callback<'_, '_> {
    fn drop(&mut self) {
        let machine = &mut *self.machine;
        machine.locals.truncate(machine.base);
        ((machine.base, machine.links), machine.levels) = (self.outer, machine.levels - 1);
    }
}

fn as_closure<'v, 'a>(value: &'v Value<'a>) -> Result<&'v Closure<'a>> {
    match value {
        Value::Closure(closure) => Ok(closure),
        _ => Err(expected("a closure, such as `|row| row.id`,", value)),
    }
}

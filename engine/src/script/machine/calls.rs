//! Calling functions, closures and built-ins.

use std::ops::Range;

use super::code::{Call, Expr, Function};
use super::frames::{Callee, Exit, Flow, Local, Machine, Native, Unit, frozen};
use crate::limits::CALL_LEVELS;
use crate::script::host::Phase;
use crate::script::stop::{At, Locate, Result, Stop, fault, limit};
use crate::script::value::{Closure, FunctionId, Side, Value};

/// The most arguments that a built-in takes.
const MOST_ARGUMENTS: usize = 3;

/// The operand that is `this`, and what is frozen of it.
type Receiver<'r, 'a> = (usize, Option<&'r Value<'a>>);

impl<'a> Machine<'a> {
    /// Calls a function of a program as `function(state, argument)`.
    pub(crate) fn run(
        &mut self,
        units: &'a [Unit],
        phase: Phase,
        function: FunctionId,
        argument: Value<'a>,
    ) -> Result<Value<'a>> {
        self.load(units);
        self.host.phase = phase;
        self.locals.push(Local::Own(self.host.root(Side::State)));
        self.locals.push(Local::Own(argument));
        self.enter_function(function, 0, None)
    }

    #[inline]
    pub(super) fn push_all(&mut self, args: &'a [Expr]) -> Flow<()> {
        for arg in args {
            let value = self.eval(arg)?;
            self.operands.push(value);
        }
        Ok(())
    }

    /// `name(args)`.
    #[inline(never)]
    pub(super) fn call(&mut self, call: &'a Call) -> Flow<Value<'a>> {
        let first = self.operands.len();
        let value = self.call_from(call, first);
        self.operands.truncate(first);
        value
    }

    #[inline]
    fn call_from(&mut self, call: &'a Call, first: usize) -> Flow<Value<'a>> {
        let callee = self.links[call.link].callee;
        self.operands.extend(call.first.map(|_| Value::Unit));
        self.push_all(&call.args)?;
        let args = first..self.operands.len();
        if let Some(variable) = call.first {
            if let Callee::Builtin(native) = callee
                && let Local::Own(own) = &mut self.locals[self.base + variable.slot]
                && native.changes()
            {
                self.operands[first] = own.take();
                let result = self.call_builtin(native, args).at(call.at);
                self.locals[self.base + variable.slot] = Local::Own(self.operands[first].take());
                return Ok(result?);
            }
            self.operands[first] = self.read(variable)?;
        }
        let result = match callee {
            Callee::Function(function) => self.call_function(function, args, None),
            Callee::Builtin(native) => self.call_builtin(native, args),
            Callee::Operand if !args.is_empty() => self.call_operand(args, None),
            _ => Err(no_function(call)),
        };
        Ok(result.at(call.at)?)
    }

    /// `receiver.name(args)`, all of which are operands from `first` on. The receiver stays there.
    #[inline]
    pub(super) fn method(
        &mut self,
        call: &'a Call,
        first: usize,
        constant: Option<&Value<'a>>,
    ) -> Result<Value<'a>> {
        let (link, end) = (&self.links[call.link], first + 1 + call.args.len());
        match (link.callee, &self.operands[first]) {
            (Callee::Builtin(native), receiver)
                if link.typed.is_empty()
                    && constant.is_none()
                    && !matches!(receiver, Value::Map(_)) =>
            {
                self.call_builtin(native, first..end)
            }
            _ => self.any_method(call, (first, constant)),
        }
        .at(call.at)
    }

    fn any_method(&mut self, call: &'a Call, this: Receiver<'_, 'a>) -> Result<Value<'a>> {
        let ((first, constant), link) = (this, &self.links[call.link]);
        let (receiver, end) = (&self.operands[first], first + 1 + call.args.len());
        match (link.callee, receiver) {
            (Callee::Operand, Value::Closure(_)) => return self.call_operand(first..end, None),
            (Callee::Operand, _) if call.args.is_empty() => {
                return Err(receiver.is_not("a closure"));
            }
            (Callee::Operand, _) => return self.call_operand(first + 1..end, Some(this)),
            // A closure in a map is a method of that map.
            (_, Value::Map(map)) if let Some(Value::Closure(closure)) = map.get(&call.name) => {
                return self.call_closure(&closure.clone(), first + 1..end, Some(this));
            }
            _ => {}
        }
        let is_for = |id: &&FunctionId| {
            self.function(**id).this_type.as_deref() == Some(receiver.type_name())
        };
        match link.typed.iter().find(is_for).map_or(link.callee, |id| Callee::Function(*id)) {
            Callee::Function(function) => self.call_function(function, first + 1..end, Some(this)),
            Callee::Builtin(native) if native.changes() && constant.is_some() => Err(frozen()),
            Callee::Builtin(native) => self.call_builtin(native, first..end),
            _ => Err(no_function(call)),
        }
    }

    #[inline]
    fn call_builtin(&mut self, native: Native, args: Range<usize>) -> Result<Value<'a>> {
        self.host.meter.burn(1);
        match (native, &mut self.operands[args.clone()]) {
            (Native::Reads(body), args) => body(&mut self.host, args),
            (Native::Changes(body), [receiver, args @ ..]) => body(&mut self.host, receiver, args),
            _ => self.call_visitor(native, args),
        }
    }

    /// Its closure needs the operands' stack, so its arguments move out of that meanwhile.
    fn call_visitor(&mut self, native: Native, args: Range<usize>) -> Result<Value<'a>> {
        let mut own: [Value<'a>; MOST_ARGUMENTS] = Default::default();
        let own = &mut own[..args.len()];
        own.swap_with_slice(&mut self.operands[args.clone()]);
        let result = match (native, &mut *own) {
            (Native::Visits(body), args) => body(self, args),
            (Native::VisitsAndChanges(body), [receiver, args @ ..]) => body(self, receiver, args),
            _ => unreachable!("a built-in that changes something has a receiver"),
        };
        self.operands[args.start] = own[0].take();
        result
    }

    /// Calls the first of some operands with the others.
    fn call_operand(
        &mut self,
        all: Range<usize>,
        this: Option<Receiver<'_, 'a>>,
    ) -> Result<Value<'a>> {
        match &self.operands[all.start] {
            Value::Closure(closure) => {
                self.call_closure(&closure.clone(), all.start + 1..all.end, this)
            }
            other => Err(other.is_not("a closure")),
        }
    }

    fn call_closure(
        &mut self,
        closure: &Closure<'a>,
        args: Range<usize>,
        this: Option<Receiver<'_, 'a>>,
    ) -> Result<Value<'a>> {
        let function = self.overload(closure, args.len()).ok_or_else(wrong_count)?;
        let base = self.push_captures(closure);
        self.move_arguments(args);
        self.enter_function(function, base, this)
    }

    #[inline]
    fn call_function(
        &mut self,
        function: FunctionId,
        args: Range<usize>,
        this: Option<Receiver<'_, 'a>>,
    ) -> Result<Value<'a>> {
        let base = self.locals.len();
        self.move_arguments(args);
        self.enter_function(function, base, this)
    }

    #[inline]
    pub(super) fn function(&self, id: FunctionId) -> &'a Function {
        &self.units[id.script].functions[id.index]
    }

    /// The function of a closure's name that takes this many arguments.
    pub(super) fn overload(&self, closure: &Closure<'a>, given: usize) -> Option<FunctionId> {
        let (id, params) = (closure.function, closure.captures.len() + given);
        let named = self.function(id);
        if named.params == params {
            return Some(id);
        }
        let fits =
            |it: &Function| it.params == params && it.name == named.name && it.this_type.is_none();
        self.units[id.script]
            .functions
            .iter()
            .position(fits)
            .map(|index| FunctionId { index, ..id })
    }

    /// Starts a frame, and gives its base.
    #[inline]
    pub(super) fn push_captures(&mut self, closure: &Closure<'a>) -> usize {
        let base = self.locals.len();
        for binding in &closure.captures {
            self.locals.push(Local::Shared(binding.clone()));
        }
        base
    }

    #[inline]
    fn move_arguments(&mut self, args: Range<usize>) {
        self.locals.extend(self.operands[args].iter_mut().map(|it| Local::Own(it.take())));
    }

    /// Runs a function whose parameters are the variables from `base` on.
    #[inline(never)]
    fn enter_function(
        &mut self,
        id: FunctionId,
        base: usize,
        this: Option<Receiver<'_, 'a>>,
    ) -> Result<Value<'a>> {
        let unit = &self.units[id.script];
        let function = &unit.functions[id.index];
        self.host.meter.step()?;
        if self.is_too_deep(function) {
            return Err(too_deep());
        }
        if function.uses_this {
            self.bind_this(this);
        }
        let outer = (self.base, self.links);
        (self.base, self.links, self.levels) = (base, &unit.links, self.levels + 1);
        let result = self.eval(&function.body).or_else(|exit| self.left(id, exit));
        (self.base, self.links, self.levels) = (outer.0, outer.1, self.levels - 1);
        if let Some((receiver, _)) = this.filter(|_| function.uses_this) {
            self.operands[receiver] = match &mut self.locals[base + function.params] {
                Local::Own(value) => value.take(),
                Local::Shared(binding) => binding.value.take(),
                Local::Unbound => Value::Unit,
            };
        }
        self.locals.truncate(base);
        result
    }

    /// What a function gives that was left before its end.
    pub(super) fn left(&mut self, function: FunctionId, exit: Exit) -> Result<Value<'a>> {
        let Exit::Stop(mut stop) = exit else { return Ok(self.carried.take()) };
        stop.script.get_or_insert(function.script);
        Err(stop)
    }

    /// Whether a call of it from here would be past the limit. An empty function is never entered.
    #[inline]
    pub(super) fn is_too_deep(&self, function: &Function) -> bool {
        self.levels == CALL_LEVELS && !matches!(&function.body, Expr::Block(it) if it.is_empty())
    }

    fn bind_this(&mut self, this: Option<Receiver<'_, 'a>>) {
        let local =
            match this.map(|(receiver, constant)| (self.operands[receiver].take(), constant)) {
                None => Local::Unbound,
                Some((value, None)) => Local::Own(value),
                Some((value, constant)) => Local::Shared(self.bind(value, constant.cloned())),
            };
        self.locals.push(local);
    }
}

#[cold]
pub(super) fn too_deep() -> Box<Stop> {
    limit(format!("functions call one another past the limit of {CALL_LEVELS} levels"))
        .at(At::ENTRY)
}

#[cold]
pub(super) fn wrong_count() -> Box<Stop> {
    fault("a closure was called with the wrong number of arguments")
}

#[cold]
fn no_function(call: &Call) -> Box<Stop> {
    fault(format!("there is no function `{}` for these arguments", call.name))
}

//! The machine's state: the program that it runs, and the variables of each function in progress.

use std::cell::{Ref, RefCell, RefMut};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use super::code::{Function, Variable};
use crate::script::host::Host;
use crate::script::stop::{At, Result, Stop, fault, fault_with};
use crate::script::value::{Binding, FunctionId, Value};

/// Room for variables and for operands, which is enough for most calls.
const SLOTS_EXPECTED: usize = 32;

/// A script's functions, and what each name in them means in one program.
pub(crate) struct Unit {
    pub functions: Arc<[Function]>,
    pub links: Box<[Link]>,
    /// Whether one of them uses `this`.
    pub uses_this: bool,
}

pub(crate) struct Link {
    /// Methods of one type, which go before the callee.
    pub typed: Box<[FunctionId]>,
    pub callee: Callee,
}

#[derive(Clone, Copy)]
pub(crate) enum Callee {
    Function(FunctionId),
    Builtin(Native),
    /// `call`, whose first or second operand is what to call.
    Operand,
    Missing,
}

/// A built-in's body. The value before the dot is its first argument.
#[derive(Clone, Copy)]
pub(crate) enum Native {
    Reads(for<'a> fn(&mut Host<'a>, &[Value<'a>]) -> Result<Value<'a>>),
    Changes(for<'a> fn(&mut Host<'a>, &mut Value<'a>, &[Value<'a>]) -> Result<Value<'a>>),
    /// Calls back into the script.
    Visits(for<'a> fn(&mut Machine<'a>, &[Value<'a>]) -> Result<Value<'a>>),
    VisitsAndChanges(
        for<'a> fn(&mut Machine<'a>, &mut Value<'a>, &[Value<'a>]) -> Result<Value<'a>>,
    ),
}

impl Native {
    pub(crate) fn changes(self) -> bool {
        matches!(self, Self::Changes(_) | Self::VisitsAndChanges(_))
    }
}

/// Why an expression gave no value to the one around it.
pub(super) enum Exit {
    /// These two leave their value in [`Machine::carried`].
    Return,
    Break,
    Continue,
    Stop(Box<Stop>),
}

pub(super) type Flow<T> = Result<T, Exit>;

impl From<Box<Stop>> for Exit {
    #[inline]
    fn from(stop: Box<Stop>) -> Self {
        Self::Stop(stop)
    }
}

/// What a variable's slot holds.
pub(super) enum Local<'a> {
    Own(Value<'a>),
    Shared(Rc<Binding<'a>>),
    /// `this`, in a function that was not called as a method.
    Unbound,
}

/// Runs the scripts that one call sets off, one after another.
pub(crate) struct Machine<'a> {
    pub host: Host<'a>,
    pub(super) units: &'a [Unit],
    /// Whether any function uses `this`, so that any method may change its receiver.
    pub(super) uses_this: bool,
    /// Those of the script that is running.
    pub(super) links: &'a [Link],
    pub(super) locals: Vec<Local<'a>>,
    /// Where the running function's slots start.
    pub(super) base: usize,
    /// Arguments and indexes that wait for their call.
    pub(super) operands: Vec<Value<'a>>,
    pub(super) levels: usize,
    pub(super) carried: Value<'a>,
    /// Every binding that may be in use. Closures can hold one another in a circle or in a chain of
    /// any length, so none is left to free another.
    bindings: Vec<Rc<Binding<'a>>>,
}

impl<'a> Machine<'a> {
    pub(crate) fn new(host: Host<'a>) -> Self {
        Self {
            host,
            units: &[],
            uses_this: false,
            links: &[],
            locals: Vec::new(),
            base: 0,
            operands: Vec::new(),
            levels: 0,
            carried: Value::Unit,
            bindings: Vec::new(),
        }
    }

    /// Gets ready for a program, whatever became of the last one.
    pub(super) fn load(&mut self, units: &'a [Unit]) {
        (self.units, self.levels) = (units, 0);
        self.uses_this = units.iter().any(|unit| unit.uses_this);
        self.locals.clear();
        self.operands.clear();
        if self.locals.capacity() == 0 {
            self.locals = Vec::with_capacity(SLOTS_EXPECTED);
            self.operands = Vec::with_capacity(SLOTS_EXPECTED);
        }
    }

    #[inline]
    pub(super) fn read(&self, variable: Variable) -> Result<Value<'a>> {
        self.locals[self.base + variable.slot].lend(variable).map(|value| value.clone())
    }

    /// Lends a variable to `change`, with what is frozen of it.
    #[inline]
    pub(super) fn with_variable<T>(
        &mut self,
        variable: Variable,
        change: impl FnOnce(&mut Self, &mut Value<'a>, Option<&Value<'a>>) -> Result<T>,
    ) -> Result<T> {
        let slot = self.base + variable.slot;
        match &mut self.locals[slot] {
            // No closure has it, so nothing can miss it meanwhile.
            Local::Own(own) => {
                let mut value = own.take();
                let result = change(self, &mut value, None);
                self.locals[slot] = Local::Own(value);
                result
            }
            Local::Shared(binding) => {
                let binding = binding.clone();
                change(self, &mut *lock(&binding)?, binding.frozen.as_ref())
            }
            Local::Unbound => Err(unbound(variable.at)),
        }
    }

    /// Makes a variable one that closures can share.
    pub(super) fn share(&mut self, variable: Variable) -> Result<Rc<Binding<'a>>> {
        let slot = self.base + variable.slot;
        let value = match &mut self.locals[slot] {
            Local::Own(value) => value.take(),
            Local::Shared(binding) => return Ok(binding.clone()),
            Local::Unbound => return Err(unbound(variable.at)),
        };
        let binding = self.bind(value, None);
        self.locals[slot] = Local::Shared(binding.clone());
        Ok(binding)
    }

    pub(super) fn bind(&mut self, value: Value<'a>, frozen: Option<Value<'a>>) -> Rc<Binding<'a>> {
        if self.bindings.len() == self.bindings.capacity() {
            self.bindings.retain(|it| Rc::strong_count(it) > 1);
            self.bindings.reserve(self.bindings.len().max(SLOTS_EXPECTED));
        }
        let binding = Rc::new(Binding { value: RefCell::new(value), frozen });
        self.bindings.push(binding.clone());
        binding
    }
}

impl Drop for Machine<'_> {
    fn drop(&mut self) {
        self.bindings.iter().for_each(|binding| _ = binding.value.take());
    }
}

/// A variable's value, to be read in place.
pub(super) enum Lent<'l, 'a> {
    Own(&'l Value<'a>),
    Shared(Ref<'l, Value<'a>>),
}

impl<'a> Deref for Lent<'_, 'a> {
    type Target = Value<'a>;

    #[inline]
    fn deref(&self) -> &Value<'a> {
        match self {
            Self::Own(value) => value,
            Self::Shared(value) => value,
        }
    }
}

impl<'a> Local<'a> {
    #[inline(always)]
    pub(super) fn lend(&self, variable: Variable) -> Result<Lent<'_, 'a>> {
        match self {
            Self::Own(value) => Ok(Lent::Own(value)),
            Self::Shared(binding) => {
                binding.value.try_borrow().map(Lent::Shared).map_err(|_| in_use())
            }
            Self::Unbound => Err(unbound(variable.at)),
        }
    }
}

fn lock<'b, 'a>(binding: &'b Binding<'a>) -> Result<RefMut<'b, Value<'a>>> {
    binding.value.try_borrow_mut().map_err(|_| in_use())
}

#[cold]
fn in_use() -> Box<Stop> {
    fault_with(
        "a closure uses the variable that its method is changing",
        "give the closure a `.copy()` of it",
    )
    .at(At::ENTRY)
}

#[cold]
fn unbound(at: At) -> Box<Stop> {
    fault("there is no `this`, since the function was not called as a method").at(at)
}

#[cold]
pub(super) fn frozen() -> Box<Stop> {
    fault_with("a constant cannot be changed", "declare it with `let`")
}

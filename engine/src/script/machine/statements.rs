//! Blocks, variables, branches and loops.

use std::ops::ControlFlow;

use super::code::{Expr, For, If, Loop, LoopKind, Switch, Variable};
use super::frames::{Exit, Flow, Local, Machine};
use crate::script::stop::{Locate, fault_with};
use crate::script::value::{Text, Value};

impl<'a> Machine<'a> {
    #[inline(never)]
    pub(super) fn block(&mut self, statements: &'a [Expr]) -> Flow<Value<'a>> {
        let Some((last, others)) = statements.split_last() else { return Ok(Value::Unit) };
        let outer = self.locals.len();
        let ran = others.iter().try_for_each(|statement| match statement {
            Expr::Let(value) => self.declare(value).map(drop),
            _ => self.eval(statement).map(drop),
        });
        let value = ran.and_then(|()| self.eval(last));
        self.locals.truncate(outer);
        value
    }

    #[inline]
    pub(super) fn declare(&mut self, value: &'a Expr) -> Flow<Value<'a>> {
        let value = self.eval(value)?;
        self.locals.push(Local::Own(value));
        Ok(Value::Unit)
    }

    pub(super) fn declare_constant(&mut self, value: &'a Expr) -> Flow<Value<'a>> {
        let value = self.eval(value)?;
        let binding = self.bind(value.clone(), Some(value));
        self.locals.push(Local::Shared(binding));
        Ok(Value::Unit)
    }

    #[inline(never)]
    pub(super) fn branch(&mut self, mut branch: &'a If) -> Flow<Value<'a>> {
        loop {
            let taken =
                if self.holds(&branch.condition)? { &branch.then } else { &branch.otherwise };
            match taken {
                Expr::If(next) => branch = next,
                _ => return self.eval(taken),
            }
        }
    }

    #[inline(never)]
    pub(super) fn switch(&mut self, switch: &'a Switch) -> Flow<Value<'a>> {
        let subject = self.eval(&switch.subject)?;
        for (_, arm) in switch.cases.iter().filter(|(pattern, _)| pattern.fits(&subject)) {
            let (guard, body) = &switch.arms[*arm];
            if self.holds(guard)? {
                return self.eval(body);
            }
        }
        switch.default.map_or(Ok(Value::Unit), |arm| self.eval(&switch.arms[arm].1))
    }

    #[inline(never)]
    pub(super) fn repeat(&mut self, Loop { body, condition, kind }: &'a Loop) -> Flow<Value<'a>> {
        let mut tests = *kind == LoopKind::While;
        loop {
            if let Some(condition) = condition.as_ref().filter(|_| tests)
                && self.holds(condition)? == (*kind == LoopKind::DoUntil)
            {
                return Ok(Value::Unit);
            }
            self.host.meter.step()?;
            tests = match self.eval(body) {
                Ok(_) => true,
                // In Rhai, `continue` goes straight to the top of a `do`.
                Err(Exit::Continue) => *kind == LoopKind::While,
                Err(Exit::Break) => return Ok(self.carried.take()),
                Err(exit) => return Err(exit),
            };
        }
    }

    #[inline(never)]
    pub(super) fn each(&mut self, each: &'a For) -> Flow<Value<'a>> {
        let (source, outer) = (self.eval(&each.source.expr)?, self.locals.len());
        self.locals
            .resize_with(outer + 1 + usize::from(each.has_counter), || Local::Own(Value::Unit));
        let mut count = 0..;
        let mut turn = |machine: &mut Self, item| machine.turn(each, count.next(), item);
        let ended = match source {
            Value::Range(from, to) => (from..to).try_for_each(|it| turn(self, it.into())),
            Value::ClosedRange(from, to) => (from..=to).try_for_each(|it| turn(self, it.into())),
            Value::Text(ref text) if !text.is_char() => {
                text.chars().try_for_each(|it| turn(self, Text::of_char(it).into()))
            }
            // The items are taken on entry, so that the body may add to the list or remove from it.
            Value::List(ref list) => list.iter().try_for_each(|it| turn(self, it.clone())),
            Value::LiveList(_) => match self.host.snapshot(&source).at(each.source.at) {
                Ok(items) => (0..items.len()).try_for_each(|index| {
                    let item = items.get(&self.host, index);
                    turn(self, item)
                }),
                Err(stop) => ControlFlow::Break(stop.into()),
            },
            _ => {
                let stop = fault_with(
                    "`for` cannot go through this value",
                    "it takes a list, a range or a string; for a map, use `.keys()` or `.values()`",
                );
                ControlFlow::Break(stop.at(each.source.at).into())
            }
        };
        self.locals.truncate(outer);
        match ended {
            ControlFlow::Continue(()) => Ok(Value::Unit),
            ControlFlow::Break(Exit::Break) => Ok(self.carried.take()),
            ControlFlow::Break(exit) => Err(exit),
        }
    }

    /// One turn of a `for`, whose variables are the last ones.
    fn turn(&mut self, each: &'a For, count: Option<i64>, item: Value<'a>) -> ControlFlow<Exit> {
        let last = self.locals.len() - 1 - self.base;
        let run = || {
            self.host.meter.step()?;
            if each.has_counter {
                self.set(Variable { slot: last - 1, at: each.source.at }, count.into())?;
            }
            self.set(Variable { slot: last, at: each.source.at }, item)?;
            self.eval(&each.body)
        };
        match run() {
            Ok(_) | Err(Exit::Continue) => ControlFlow::Continue(()),
            Err(exit) => ControlFlow::Break(exit),
        }
    }
}

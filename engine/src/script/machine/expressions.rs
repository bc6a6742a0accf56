//! Evaluating expressions: the dispatch, operators and literals.

use std::rc::Rc;

use smallvec::SmallVec;

use super::code::{Binary, Constant, Expr, LinkId, Literal, Located, MapLiteral};
use super::frames::{Callee, Exit, Flow, Machine};
use crate::limits::CALL_FUEL;
use crate::script::fuel::cost;
use crate::script::host::{Comparison, Operator};
use crate::script::stop::{Locate, Stop, fault};
use crate::script::value::{Closure, Items, Map, Text, Value, expected};

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Flow<Value<'a>> {
        match expr {
            Expr::Constant(constant) => Ok(constant.value()),
            Expr::Variable(variable) => Ok(self.read(*variable)?),
            Expr::Path(path) => self.path(path),
            _ => self.dispatch(expr),
        }
    }

    /// Each arm is a call that is not inlined, so that this needs no frame of its own.
    #[inline(never)]
    fn dispatch(&mut self, expr: &'a Expr) -> Flow<Value<'a>> {
        match expr {
            Expr::Chain(chain) => self.chain(chain),
            Expr::Call(call) => self.call(call),
            Expr::Closure(link, captures) => self.closure(*link, captures),
            Expr::List(list) => self.list(list),
            Expr::Map(map) => self.map(map),
            Expr::Interpolated(text) => self.interpolated(text),
            Expr::Operate(binary) => self.operate(binary),
            Expr::Compare(_) | Expr::Not(_) | Expr::And(_) | Expr::Or(_) => self.truth(expr),
            Expr::Coalesce(options) => self.coalesce(options),
            Expr::Block(statements) => self.block(statements),
            Expr::Assign(assignment) => self.assign(assignment),
            Expr::If(branch) => self.branch(branch),
            Expr::Switch(switch) => self.switch(switch),
            Expr::Loop(repeat) => self.repeat(repeat),
            Expr::For(each) => self.each(each),
            _ => self.simple_statement(expr),
        }
    }

    #[inline(never)]
    fn simple_statement(&mut self, statement: &'a Expr) -> Flow<Value<'a>> {
        match statement {
            Expr::Let(value) => self.declare(value),
            Expr::Const(value) => self.declare_constant(value),
            Expr::Break(value) => self.leave(value, Exit::Break),
            Expr::Return(value) => self.leave(value, Exit::Return),
            Expr::Continue => Err(Exit::Continue),
            Expr::Throw(message) => {
                let value = self.eval(&message.expr)?;
                Err(self.host.failure(&value).at(message.at).into())
            }
            Expr::Fault(mistake) => Err(fault(&mistake.0).at(mistake.1).into()),
            _ => unreachable!("it is dispatched elsewhere"),
        }
    }

    fn leave(&mut self, value: &'a Expr, exit: Exit) -> Flow<Value<'a>> {
        self.carried = self.eval(value)?;
        Err(exit)
    }

    #[inline(never)]
    fn truth(&mut self, expr: &'a Expr) -> Flow<Value<'a>> {
        self.test(expr, |other| other.is_not("true or false")).map(Value::Bool)
    }

    #[inline]
    pub(super) fn holds(&mut self, condition: &'a Located) -> Flow<bool> {
        self.test(&condition.expr, |other| other.is_not("true or false").at(condition.at))
    }

    /// Evaluates what must be true or false, without making a value of that.
    #[inline]
    pub(super) fn test(
        &mut self,
        expr: &'a Expr,
        otherwise: impl FnOnce(&Value<'a>) -> Box<Stop>,
    ) -> Flow<bool> {
        match expr {
            Expr::Compare(binary) => self.compare(binary),
            Expr::Not(operand) => self.not(operand),
            Expr::And(all) => self.any(all, |holds| !holds).map(|fails| !fails),
            Expr::Or(any) => self.any(any, |holds| holds),
            _ => match self.eval(expr)? {
                Value::Bool(flag) => Ok(flag),
                other => Err(otherwise(&other).into()),
            },
        }
    }

    #[inline(never)]
    fn not(&mut self, operand: &'a Located) -> Flow<bool> {
        let holds = self.test(&operand.expr, |it| expected("true or false", it).at(operand.at))?;
        Ok(!holds)
    }

    #[inline(never)]
    fn any(&mut self, conditions: &'a [Located], is_wanted: impl Fn(bool) -> bool) -> Flow<bool> {
        for condition in conditions {
            if is_wanted(self.holds(condition)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A variable on the left is read last, as in any call.
    #[inline(always)]
    fn both<T>(&mut self, binary: &'a Binary<T>) -> Flow<(Value<'a>, Value<'a>)> {
        self.host.meter.burn(1);
        if let Expr::Variable(left) = binary.left {
            let right = self.eval(&binary.right)?;
            return Ok((self.read(left)?, right));
        }
        let left = self.eval(&binary.left)?;
        Ok((left, self.eval(&binary.right)?))
    }

    #[inline(never)]
    pub(super) fn compare(&mut self, binary: &'a Binary<Comparison>) -> Flow<bool> {
        let (left, right) = self.both(binary)?;
        Ok(self.host.compare(binary.operator, &left, &right).at(binary.at)?)
    }

    #[inline(never)]
    fn operate(&mut self, binary: &'a Binary<Operator>) -> Flow<Value<'a>> {
        let (left, right) = self.both(binary)?;
        Ok(self.host.operate(binary.operator, &left, &right).at(binary.at)?)
    }

    #[inline(never)]
    fn coalesce(&mut self, options: &'a [Expr]) -> Flow<Value<'a>> {
        for option in options {
            let value = self.eval(option)?;
            if !value.is_unit() {
                return Ok(value);
            }
        }
        Ok(Value::Unit)
    }

    #[inline(never)]
    fn closure(&mut self, link: LinkId, captured: &'a [Expr]) -> Flow<Value<'a>> {
        let Callee::Function(function) = self.links[link].callee else {
            return Err(fault("there is no such function").into());
        };
        let mut closure = Closure { function, captures: Default::default() };
        for capture in captured {
            closure.captures.push(match capture {
                Expr::Variable(variable) => self.share(*variable)?,
                function => self.eval(function).map(|value| self.bind(value, None))?,
            });
        }
        self.host.meter.burn(captured.len());
        Ok(Value::Closure(Rc::new(closure)))
    }

    #[inline(never)]
    fn list(&mut self, list: &'a Literal<Expr>) -> Flow<Value<'a>> {
        let mut items = Items::with_capacity(list.parts.len());
        for item in &list.parts {
            items.push(self.eval(item)?);
        }
        self.built(items.into(), list)
    }

    #[inline(never)]
    fn map(&mut self, MapLiteral { keys, values }: &'a MapLiteral) -> Flow<Value<'a>> {
        let entries = keys.iter().map(|key| (Text::Borrowed(key), Value::Unit));
        let mut entries = SmallVec::<[_; 4]>::from_iter(entries);
        for (place, value) in &values.parts {
            entries[*place].1 = self.eval(value)?;
        }
        self.built(Map::of_sorted(entries).into(), values)
    }

    #[inline]
    fn built<T>(&self, value: Value<'a>, literal: &Literal<T>) -> Flow<Value<'a>> {
        let values = value.weight().within(0).at(literal.at)?;
        if literal.is_charged {
            self.host.charge(cost::items(values)).at(literal.at)?;
        }
        Ok(value)
    }

    #[inline(never)]
    fn interpolated(&mut self, literal: &'a Literal<Located>) -> Flow<Value<'a>> {
        let mut parts = SmallVec::<[Text<'a>; 8]>::new();
        for Located { expr, at } in &literal.parts {
            parts.push(match expr {
                Expr::Constant(Constant::Text(text)) => Text::Borrowed(text),
                _ => self.eval(expr).and_then(|it| Ok(self.host.display(&it).at(*at)?))?,
            });
        }
        let len = parts.iter().map(|part| part.len()).sum();
        if literal.is_charged || cost::bytes(len) > CALL_FUEL as usize {
            self.host.charge(cost::bytes(len)).at(literal.at)?;
        }
        let mut text = String::with_capacity(len);
        text.extend(parts.iter().map(|part| &**part));
        Ok(text.into())
    }
}

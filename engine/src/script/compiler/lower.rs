//! Lowers Rhai's statements and expressions to the machine's code.

use std::ops::{Range, RangeInclusive};

use rhai::{ASTFlags, Dynamic, FlowControl, FnCallExpr, Position, RangeCase, Stmt};

use super::scope::{Scope, Style};
use super::syntax;
use crate::script::builtins;
use crate::script::host::{Comparison, Operator};
use crate::script::machine::code::{
    Assignment, Binary, Call, Constant, Expr, For, If, Literal, Located, Loop, LoopKind,
    MapLiteral, Pattern, Switch,
};

const UNIT: Expr = Expr::Constant(Constant::Unit);

impl Scope<'_> {
    pub(super) fn block(&mut self, statements: &[Stmt]) -> Expr {
        let outer = self.variables.len();
        // What a closure captures is shared when the closure is made.
        let statements = statements.iter().filter(|it| !matches!(it, Stmt::Share(_)));
        let mut lowered = Vec::from_iter(statements.map(|it| self.statement(it)));
        let declares = self.variables.len() > outer;
        self.variables.truncate(outer);
        match lowered.pop() {
            Some(only) if lowered.is_empty() && !declares => only,
            last => Expr::Block(lowered.into_iter().chain(last).collect()),
        }
    }

    fn statement(&mut self, statement: &Stmt) -> Expr {
        match statement {
            Stmt::Expr(expr) => self.expr(expr),
            Stmt::FnCall(call, at) => self.call(call, *at),
            Stmt::Block(block) => self.block(block.statements()),
            Stmt::Var(definition, flags, _) => {
                let value = Box::new(self.expr(&definition.1));
                self.variables.push(definition.0.name.clone());
                if flags.contains(ASTFlags::CONSTANT) {
                    Expr::Const(value)
                } else {
                    Expr::Let(value)
                }
            }
            Stmt::Assignment(assignment) => self.assignment(&assignment.0, &assignment.1),
            Stmt::If(flow, _) => Expr::If(Box::new(If {
                condition: self.located(&flow.expr),
                then: self.block(flow.body.statements()),
                otherwise: if flow.branch.is_empty() {
                    UNIT
                } else {
                    self.block(flow.branch.statements())
                },
            })),
            Stmt::Switch(switch, _) => self.switch(&switch.0, &switch.1),
            Stmt::While(flow, _) => self.repeat(flow, LoopKind::While),
            Stmt::Do(flow, flags, _) if flags.contains(ASTFlags::NEGATED) => {
                self.repeat(flow, LoopKind::DoUntil)
            }
            Stmt::Do(flow, ..) => self.repeat(flow, LoopKind::DoWhile),
            Stmt::For(head, _) => self.in_loop(|scope| {
                let (item, counter, flow) = &**head;
                let (expr, outer) = (scope.expr(&flow.expr), scope.variables.len());
                let source = Located { expr, at: scope.at(flow.expr.start_position()) };
                scope.variables.extend(counter.iter().chain([item]).map(|it| it.name.clone()));
                let body = scope.block(flow.body.statements());
                scope.variables.truncate(outer);
                Expr::For(Box::new(For { source, has_counter: counter.is_some(), body }))
            }),
            Stmt::BreakLoop(value, flags, _) if flags.contains(ASTFlags::BREAK) => {
                Expr::Break(self.optional(value.as_deref()).into())
            }
            Stmt::BreakLoop(..) => Expr::Continue,
            Stmt::Return(value, flags, at) if flags.contains(ASTFlags::BREAK) => Expr::Throw(
                Located { expr: self.optional(value.as_deref()), at: self.at(*at) }.into(),
            ),
            Stmt::Return(value, ..) => Expr::Return(self.optional(value.as_deref()).into()),
            Stmt::Noop(_) => UNIT,
            other => self.fault("this is not available", other.position()),
        }
    }

    fn optional(&mut self, expr: Option<&rhai::Expr>) -> Expr {
        expr.map_or(UNIT, |it| self.expr(it))
    }

    fn in_loop(&mut self, lower: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let outer = std::mem::replace(&mut self.repeats, true);
        let lowered = lower(self);
        self.repeats = outer;
        lowered
    }

    fn repeat(&mut self, flow: &FlowControl, kind: LoopKind) -> Expr {
        self.in_loop(|scope| {
            let is_endless = kind == LoopKind::While && matches!(flow.expr, rhai::Expr::Unit(_));
            let condition = (!is_endless).then(|| scope.located(&flow.expr));
            Expr::Loop(Box::new(Loop {
                body: scope.block(flow.body.statements()),
                condition,
                kind,
            }))
        })
    }

    fn assignment(&mut self, how: &rhai::OpAssignment, sides: &rhai::BinaryExpr) -> Expr {
        if self.variable(syntax::root(&sides.lhs)).is_none() {
            return self.fault("a function cannot be assigned to", sides.lhs.start_position());
        }
        let is_local = |it| syntax::root_variable(it).is_some_and(|name| name != "state");
        let is_copy = is_local(&sides.lhs)
            && is_local(&sides.rhs)
            && !matches!(sides.lhs, rhai::Expr::Variable(..))
            && syntax::methods(&sides.rhs).is_empty();
        Expr::Assign(Box::new(Assignment {
            value: Located { expr: self.expr(&sides.rhs), at: self.at(sides.rhs.start_position()) },
            target: self.chain(&sides.lhs),
            operator: how.get_op_assignment_info().and_then(|(.., symbol)| symbol.parse().ok()),
            is_copy,
            at: self.at(how.position()),
        }))
    }

    fn switch(&mut self, subject: &rhai::Expr, table: &rhai::SwitchCasesCollection) -> Expr {
        let mut cases = Vec::new();
        for case in table.cases.values() {
            let patterns = case
                .blocks
                .iter()
                .filter_map(|&arm| Some((Pattern::Equal(constant(&case.value)?), arm)));
            cases.extend(patterns);
        }
        cases.sort_by_key(|(_, arm)| *arm);
        cases.extend(table.ranges.iter().map(|range| match range.clone() {
            RangeCase::ExclusiveInt(range, arm) => (Pattern::Within(range), arm),
            RangeCase::InclusiveInt(range, arm) => (Pattern::WithinClosed(range), arm),
        }));
        let subject = self.expr(subject);
        let arms =
            table.expressions.iter().map(|arm| (self.located(&arm.lhs), self.expr(&arm.rhs)));
        let (arms, default) = (arms.collect(), table.def_case);
        Expr::Switch(Box::new(Switch { subject, cases: cases.into(), arms, default }))
    }

    fn located(&mut self, expr: &rhai::Expr) -> Located {
        Located { expr: self.expr(expr), at: self.at(expr.position()) }
    }

    pub(super) fn all(&mut self, exprs: &[rhai::Expr]) -> Box<[Expr]> {
        exprs.iter().map(|it| self.expr(it)).collect()
    }

    fn all_located(&mut self, exprs: &[rhai::Expr]) -> Box<[Located]> {
        exprs.iter().map(|it| self.located(it)).collect()
    }

    pub(super) fn expr(&mut self, expr: &rhai::Expr) -> Expr {
        if expr.is_constant()
            && let Some(constant) = expr.get_literal_value(None).as_ref().and_then(constant)
        {
            return Expr::Constant(constant);
        }
        if let Some(variable) = self.variable(expr) {
            return Expr::Variable(variable);
        }
        let at = expr.position();
        match expr {
            rhai::Expr::Variable(name, ..) => {
                Expr::Closure(self.link(&name.1, Style::Value), [].into())
            }
            rhai::Expr::DynamicConstant(..) => self.closure(expr, &[]),
            rhai::Expr::Dot(..) | rhai::Expr::Index(..) => self.chain(expr).simplified(),
            rhai::Expr::FnCall(call, _) => self.call(call, at),
            rhai::Expr::Stmt(block) => self.block(block.statements()),
            rhai::Expr::And(all, _) => Expr::And(self.all_located(all)),
            rhai::Expr::Or(any, _) => Expr::Or(self.all_located(any)),
            rhai::Expr::Coalesce(options, _) => Expr::Coalesce(self.all(options)),
            rhai::Expr::Array(items, _) => {
                let parts = self.all(items);
                Expr::List(self.literal(expr, parts).into())
            }
            rhai::Expr::InterpolatedString(parts, _) => {
                let parts = self.all_located(parts);
                Expr::Interpolated(self.literal(expr, parts).into())
            }
            rhai::Expr::Map(map, _) => {
                let keys: Box<[Box<str>]> = map.1.keys().map(|key| key.as_str().into()).collect();
                let place = |name: &str| keys.partition_point(|key| **key < *name);
                let values =
                    map.0.iter().map(|(key, it)| (place(&key.name), self.expr(it))).collect();
                Expr::Map(Box::new(MapLiteral { values: self.literal(expr, values), keys }))
            }
            _ => self.fault("this is not available", at),
        }
    }

    fn literal<T>(&self, expr: &rhai::Expr, parts: Box<[T]>) -> Literal<T> {
        Literal { parts, is_charged: !expr.is_constant(), at: self.at(expr.position()) }
    }

    fn closure(&mut self, pointer: &rhai::Expr, captures: &[rhai::Expr]) -> Expr {
        match pointer.get_literal_value(None).and_then(Dynamic::try_cast::<rhai::FnPtr>) {
            Some(it) => Expr::Closure(self.link(it.fn_name(), Style::Value), self.all(captures)),
            None => self.fault("this is not available", pointer.position()),
        }
    }

    fn call(&mut self, call: &FnCallExpr, position: Position) -> Expr {
        let at = self.at(position);
        match (call.name.as_str(), &call.args[..]) {
            // Scripts cannot write this word: it is how the parser spells a capture.
            ("curry", [pointer, captures @ ..]) => self.closure(pointer, captures),
            ("+", [operand]) => Expr::Coalesce([self.expr(operand)].into()),
            ("!", [operand]) => Expr::Not(Box::new(Located { expr: self.expr(operand), at })),
            ("-", [operand]) => {
                let (left, right) = (Expr::Constant(Constant::Int(0)), self.expr(operand));
                Expr::Operate(Box::new(Binary { operator: Operator::Subtract, left, right, at }))
            }
            (symbol, [left, right]) if let Some(operator) = comparison(symbol) => {
                Expr::Compare(Box::new(Binary {
                    operator,
                    left: self.expr(left),
                    right: self.expr(right),
                    at,
                }))
            }
            (symbol, [left, right]) if let Ok(operator) = symbol.parse() => {
                Expr::Operate(Box::new(Binary {
                    operator,
                    left: self.expr(left),
                    right: self.expr(right),
                    at,
                }))
            }
            (name, args) => {
                let first = args.first().filter(|it| self.is_read_last(call, it));
                let first = first.and_then(|it| self.variable(it));
                Expr::Call(Box::new(Call {
                    name: name.into(),
                    link: self.link(name, Style::Call(args.len())),
                    args: self.all(&args[usize::from(first.is_some())..]),
                    first,
                    at,
                }))
            }
        }
    }

    /// Whether a call's first argument, if it is a variable, is read after the others. Release 0.1
    /// made an exception of a script's own functions in loops and closures, and that stays.
    fn is_read_last(&self, call: &FnCallExpr, first: &rhai::Expr) -> bool {
        let is_exception = self.repeats
            && !builtins::is_original(&call.name)
            && syntax::root_variable(first).is_some_and(|name| name != "state");
        call.name != "call" && !call.capture_parent_scope && !is_exception
    }
}

fn comparison(symbol: &str) -> Option<Comparison> {
    Some(match symbol {
        "==" => Comparison::Equal,
        "!=" => Comparison::Unequal,
        "<" => Comparison::Less,
        "<=" => Comparison::AtMost,
        ">" => Comparison::Greater,
        ">=" => Comparison::AtLeast,
        _ => return None,
    })
}

/// None if there is a closure in it.
fn constant(value: &Dynamic) -> Option<Constant> {
    if let Ok(items) = value.as_array_ref() {
        return items.iter().map(constant).collect::<Option<_>>().map(Constant::List);
    }
    if let Ok(map) = value.as_map_ref() {
        let entries = map.iter().map(|(key, it)| Some((key.as_str().into(), constant(it)?)));
        return entries.collect::<Option<_>>().map(Constant::Map);
    }
    let range = || value.read_lock::<Range<i64>>().map(|it| Constant::Range(it.start, it.end));
    let closed = || value.read_lock::<RangeInclusive<i64>>();
    (value.as_immutable_string_ref().map(|text| Constant::Text(text.as_str().into())))
        .or_else(|_| value.as_int().map(Constant::Int))
        .or_else(|_| value.as_bool().map(Constant::Bool))
        .or_else(|_| value.as_unit().map(|()| Constant::Unit))
        .or_else(|_| value.as_float().map(Constant::Float))
        .or_else(|_| value.as_char().map(Constant::Char))
        .ok()
        .or_else(range)
        .or_else(|| closed().map(|it| Constant::ClosedRange(*it.start(), *it.end())))
}

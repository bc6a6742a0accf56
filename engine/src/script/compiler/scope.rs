//! What names mean where a function is being lowered: slots for variables, and links for the rest.

use rhai::{ImmutableString, Position};

use super::syntax::Lines;
use crate::script::machine::code::{Expr, LinkId, Variable};
use crate::script::stop::At;

/// A name that must be a function or a built-in, and how it is used.
#[derive(Clone, PartialEq)]
pub(super) struct Name {
    pub name: String,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Call(usize),
    /// With this many arguments after the dot.
    Method(usize),
    /// A bare name that is no variable.
    Value,
}

pub(super) const THIS: &str = "this";

pub(super) struct Scope<'s> {
    pub lines: &'s Lines<'s>,
    /// The script's table, which [`LinkId`] indexes.
    pub names: &'s mut Vec<Name>,
    /// By slot.
    pub variables: Vec<ImmutableString>,
    /// Whether this is inside a loop or a closure.
    pub repeats: bool,
}

impl Scope<'_> {
    pub(super) fn at(&self, position: Position) -> At {
        let offset = self.lines.offset(position);
        offset.and_then(|it| it.try_into().ok()).map_or(At::ENTRY, At)
    }

    pub(super) fn link(&mut self, name: &str, style: Style) -> LinkId {
        self.names.iter().position(|it| it.style == style && it.name == name).unwrap_or_else(|| {
            self.names.push(Name { name: name.to_owned(), style });
            self.names.len() - 1
        })
    }

    /// The variable that an expression is, unless it is something else or names a function.
    pub(super) fn variable(&self, expr: &rhai::Expr) -> Option<Variable> {
        let name = match expr {
            rhai::Expr::Variable(variable, ..) => variable.1.as_str(),
            rhai::Expr::ThisPtr(_) => THIS,
            _ => return None,
        };
        let slot = self.variables.iter().rposition(|it| it == name)?;
        Some(Variable { slot, at: self.at(expr.position()) })
    }

    pub(super) fn fault(&self, message: &str, position: Position) -> Expr {
        Expr::Fault(Box::new((message.to_owned(), self.at(position))))
    }
}

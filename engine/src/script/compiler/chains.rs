//! Lowers `a.b[c].d(e)`, which Rhai's tree nests to the right, to a root and a list of steps.

use rhai::ASTFlags;

use super::scope::{Scope, Style};
use super::syntax;
use crate::script::builtins;
use crate::script::machine::code::{Access, Call, Chain, Expr, Field, Located, Path, Root, Step};

impl Scope<'_> {
    /// Anything else is a chain with no steps.
    pub(super) fn chain(&mut self, expr: &rhai::Expr) -> Chain {
        let (mut root, mut steps, mut parent) = (expr, Vec::new(), expr);
        while let rhai::Expr::Dot(sides, flags, _) | rhai::Expr::Index(sides, flags, _) = parent {
            if steps.is_empty() {
                root = &sides.lhs;
            }
            match &sides.rhs {
                // After `BREAK`, a chain on the right is an index that is a chain itself.
                rhai::Expr::Dot(next, ..) | rhai::Expr::Index(next, ..)
                    if !flags.contains(ASTFlags::BREAK) =>
                {
                    steps.push(self.step(parent, &next.lhs));
                    parent = &sides.rhs;
                }
                last => {
                    steps.push(self.step(parent, last));
                    break;
                }
            }
        }
        let changes = steps.iter().any(
            |step| matches!(&step.access, Access::Method(call) if builtins::changes(&call.name)),
        );
        // In `state.rows.retain(|row| row.id != state.chosen)` the closure needs `state` while the
        // method runs. A copy of a handle is as live as the handle, but that of a list is another.
        let is_copied = syntax::root_variable(root).is_some_and(|name| {
            (name == "state" || !changes) && syntax::has_closure_over(expr, name)
        });
        let root = match self.variable(root) {
            Some(variable) => {
                let is_field = |it: &Step| !it.is_optional && matches!(it.access, Access::Field(_));
                let leading = steps.iter().take_while(|it| is_field(it)).count();
                let leading = if is_copied { 0 } else { leading };
                let fields = steps.drain(..leading).filter_map(|step| match step.access {
                    Access::Field(field) => Some(field),
                    _ => None,
                });
                let path = Path { root: variable, fields: fields.collect() };
                if is_copied { Root::Value(Expr::Variable(variable)) } else { Root::Place(path) }
            }
            None => Root::Value(uncharged(self.expr(root))),
        };
        Chain { root, steps: steps.into(), changes }
    }

    fn step(&mut self, parent: &rhai::Expr, part: &rhai::Expr) -> Step {
        let at = self.at(part.position());
        let access = match (parent, part) {
            (rhai::Expr::Dot(..), rhai::Expr::Property(property, _)) => {
                Access::Field(Field { name: property.2.as_str().into(), at })
            }
            (rhai::Expr::Dot(..), rhai::Expr::MethodCall(call, _)) => Access::Method(Call {
                name: call.name.as_str().into(),
                link: self.link(&call.name, Style::Method(call.args.len())),
                first: None,
                args: self.all(&call.args),
                at,
            }),
            _ => {
                let key = Located { expr: self.expr(part), at: self.at(part.start_position()) };
                Access::Index(key, self.at(parent.position()))
            }
        };
        Step { is_optional: parent.options().contains(ASTFlags::NEGATED), access }
    }
}

impl Chain {
    pub(super) fn simplified(self) -> Expr {
        match self.root {
            Root::Place(path) if self.steps.is_empty() => Expr::Path(Box::new(path)),
            _ => Expr::Chain(Box::new(self)),
        }
    }
}

fn uncharged(mut root: Expr) -> Expr {
    match &mut root {
        Expr::List(literal) => literal.is_charged = false,
        Expr::Map(map) => map.values.is_charged = false,
        Expr::Interpolated(literal) => literal.is_charged = false,
        _ => {}
    }
    root
}

//! What a script's text shows to be unfinished or of no effect, though it loads and may run.

use rhai::{AST, Expr, FnCallExpr, Position, Stmt};

use super::compile::{Script, Style};
use super::{builtins, syntax};
use crate::Mistake;

impl Script {
    /// Each call of `todo`, unless the script or `lib` has a function of that name.
    pub(crate) fn todos(&self, lib: &Self) -> impl Iterator<Item = Mistake> {
        let calls = self.uses.iter().filter(|it| it.name == "todo" && it.style == Style::Call(1));
        calls.filter(|_| !self.replaces("todo", lib)).map(|call| {
            let function = self.functions.iter().rfind(|it| it.span.start < call.span.start);
            let name = function.map_or("this", |it| &it.name);
            let mistake =
                self.source.mistake(call.span.clone(), format!("`{name}` is not finished"));
            mistake.help(builtins::TODO_HELP)
        })
    }

    /// Each statement that calls a built-in for nothing, such as `name.trim();`.
    pub(crate) fn discarded_results(&self, lib: &Self) -> impl Iterator<Item = Mistake> {
        self.discarded.iter().filter(|(name, _)| !self.replaces(name, lib)).map(|(name, span)| {
            let mistake =
                self.source.mistake(span.clone(), format!("the result of `{name}` is lost"));
            mistake.help(format!("`{name}` changes nothing and returns a new value; assign that"))
        })
    }

    fn replaces(&self, builtin: &str, lib: &Self) -> bool {
        self.functions.iter().chain(&lib.functions).any(|it| it.compiled_name == builtin)
    }
}

/// The calls of built-ins that only give a result, in places where nothing takes it.
pub(super) fn discarded_calls(ast: &AST) -> Vec<(String, Position)> {
    let mut calls = Vec::new();
    let bodies = syntax::bodies(ast);
    bodies.iter().for_each(|body| collect(body, true, &mut calls));
    calls.retain(|(call, _)| builtins::only_returns(&call.name));
    calls.into_iter().map(|(call, at)| (call.name.to_string(), at)).collect()
}

/// A block's value is that of its last statement, with a semicolon or without.
fn collect<'a>(block: &'a [Stmt], is_used: bool, calls: &mut Vec<(&'a FnCallExpr, Position)>) {
    for (index, statement) in block.iter().enumerate() {
        let is_used = is_used && index + 1 == block.len();
        match statement {
            Stmt::If(flow, _) => {
                collect(flow.body.statements(), is_used, calls);
                collect(flow.branch.statements(), is_used, calls);
            }
            Stmt::Block(inner) => collect(inner.statements(), is_used, calls),
            Stmt::While(flow, _) | Stmt::Do(flow, ..) => {
                collect(flow.body.statements(), false, calls)
            }
            Stmt::For(head, _) => collect(head.2.body.statements(), false, calls),
            Stmt::FnCall(call, at) if !is_used => calls.push((call, *at)),
            Stmt::Expr(expr) if !is_used => calls.extend(last_call(expr)),
            _ => {}
        }
    }
}

fn last_call(expr: &Expr) -> Option<(&FnCallExpr, Position)> {
    match expr {
        Expr::MethodCall(call, at) | Expr::FnCall(call, at) => Some((call, *at)),
        Expr::Dot(chain, ..) => last_call(&chain.rhs),
        Expr::Index(chain, ..) if matches!(chain.rhs, Expr::Dot(..) | Expr::Index(..)) => {
            last_call(&chain.rhs)
        }
        _ => None,
    }
}

//! Finds statements of no effect, which load and run all the same.

use rhai::{Expr, FnCallExpr, Position, Stmt};

use super::syntax::Body;
use crate::script::builtins;

/// The calls of built-ins that only give a result, in places where nothing takes it.
pub(super) fn discarded_calls(bodies: &[Body<'_>]) -> Vec<(String, Position)> {
    let mut calls = Vec::new();
    bodies.iter().for_each(|body| collect(&body.statements, Use::Taken, &mut calls));
    calls.retain(|(call, _)| builtins::only_returns(&call.name));
    calls.into_iter().map(|(call, at)| (call.name.to_string(), at)).collect()
}

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Taken,
    Lost,
}

/// A block's value is that of its last statement, with a semicolon or without.
fn collect<'a>(block: &'a [Stmt], usage: Use, calls: &mut Vec<(&'a FnCallExpr, Position)>) {
    for (index, statement) in block.iter().enumerate() {
        let usage = if index + 1 == block.len() { usage } else { Use::Lost };
        match statement {
            Stmt::If(flow, _) => {
                collect(flow.body.statements(), usage, calls);
                collect(flow.branch.statements(), usage, calls);
            }
            Stmt::Block(inner) => collect(inner.statements(), usage, calls),
            Stmt::While(flow, _) | Stmt::Do(flow, ..) => {
                collect(flow.body.statements(), Use::Lost, calls)
            }
            Stmt::For(head, _) => collect(head.2.body.statements(), Use::Lost, calls),
            Stmt::FnCall(call, at) if usage == Use::Lost => calls.push((call, *at)),
            Stmt::Expr(expr) if usage == Use::Lost => calls.extend(last_call(expr)),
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

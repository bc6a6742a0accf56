//! Small insertions into a script's text that close gaps which Rhai offers no hook for.
//!
//! Rhai copies lists and maps and builds literals without telling its host, so `a = [a, a]` in a
//! loop would exhaust memory or the stack at almost no fuel. A unary `+` goes before each such
//! place, and that operator weighs its operand and hands it on. The syntax tree cannot be changed
//! through Rhai's interface, hence text.

use std::collections::BTreeMap;

use rhai::{AST, ASTNode, Expr, FnCallExpr, Position, Stmt};

use super::builtins;
use super::syntax::{self, Lines};

const WEIGH: &str = " +";

/// What is inserted before each byte offset of the original text.
#[derive(Default)]
pub(super) struct Insertions(BTreeMap<usize, String>);

impl Insertions {
    pub(super) fn plan(text: &str, ast: &AST) -> Self {
        let mut planner = Planner { text, lines: Lines::new(text), planned: Self::default() };
        syntax::walk(ast, &mut |function, path| planner.visit(syntax::is_closure(function), path));
        planner.planned
    }

    pub(super) fn insert(&mut self, offset: usize, text: &str) {
        let planned = self.0.entry(offset).or_default();
        // A `switch` case with several patterns is walked once for each.
        if !planned.contains(text) {
            planned.push_str(text);
        }
    }

    pub(super) fn apply(&self, text: &str) -> String {
        let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
        for (&offset, inserted) in &self.0 {
            out.extend([&text[copied..offset], inserted]);
            copied = offset;
        }
        out + &text[copied..]
    }

    /// The offset in the original text of an offset in the instrumented one.
    pub(super) fn undo(&self, mut offset: usize) -> usize {
        for (&at, inserted) in &self.0 {
            if offset <= at {
                break;
            }
            offset = offset.saturating_sub(inserted.len()).max(at);
        }
        offset
    }
}

struct Planner<'a> {
    text: &'a str,
    lines: Lines<'a>,
    planned: Insertions,
}

impl Planner<'_> {
    fn visit(&mut self, in_closure: bool, path: &[ASTNode<'_>]) {
        let Some((node, ancestors)) = path.split_last() else { return };
        let is_loop = |node: &ASTNode<'_>| {
            matches!(node, ASTNode::Stmt(Stmt::For(..) | Stmt::While(..) | Stmt::Do(..)))
        };
        let repeats = in_closure || ancestors.iter().any(is_loop);
        match *node {
            ASTNode::Expr(expr @ Expr::Array(_, at)) if !expr.is_constant() => self.weigh(*at, "["),
            ASTNode::Expr(expr @ Expr::Map(_, at)) if !expr.is_constant() => self.weigh(*at, "#{"),
            ASTNode::Expr(expr @ Expr::InterpolatedString(_, at)) if !expr.is_constant() => {
                self.weigh(*at, "`")
            }
            ASTNode::Expr(chain @ (Expr::Dot(..) | Expr::Index(..))) => self.unlock(chain),
            ASTNode::Stmt(Stmt::Var(definition, ..)) if repeats => self.weigh_copy(&definition.1),
            ASTNode::Stmt(Stmt::For(head, _)) if repeats => self.weigh_copy(&head.2.expr),
            ASTNode::Stmt(Stmt::Assignment(assignment)) => {
                let target = &assignment.1.lhs;
                let nests = !matches!(target, Expr::Variable(..));
                if (repeats || nests) && !is_state(target) {
                    self.weigh_copy(&assignment.1.rhs);
                }
            }
            _ => {}
        }
        if let Some((call, ..)) = syntax::as_call(node)
            && repeats
            && call.op_token.is_none()
            && !builtins::exists(&call.name)
            && call.name != "curry"
        {
            call.args.iter().for_each(|arg| self.weigh_copy(arg));
        }
    }

    fn weigh(&mut self, at: Position, start: &str) {
        if let Some(offset) = self.locate(at, start) {
            self.planned.insert(offset, WEIGH);
        }
    }

    /// Weighs `a` or `a.b[c]`. What a method returns, the method has paid for.
    fn weigh_copy(&mut self, expr: &Expr) {
        if let Some((name, at)) = syntax::root_variable(expr)
            && !is_state(expr)
            && syntax::methods(expr).is_empty()
        {
            self.weigh(at, name);
        }
    }

    /// In `state.rows.filter(|row| row.id == state.chosen)` Rhai holds a lock on `state` that the
    /// closure then trips over. Starting the chain from a copy, `(+state)`, takes no lock.
    fn unlock(&mut self, chain: &Expr) {
        let Some((name, at)) = syntax::root_variable(chain) else { return };
        let methods = syntax::methods(chain);
        let captures = |call: &&FnCallExpr| call.args.iter().any(|arg| is_closure_over(arg, name));
        let changes = |call: &&FnCallExpr| builtins::mutates(&call.name);
        // A copy of a handle is as live as the handle, but a copy of a list is another list.
        if methods.iter().any(captures)
            && (is_state(chain) || !methods.iter().any(changes))
            && let Some(offset) = self.locate(at, name)
        {
            self.planned.insert(offset, "(+");
            self.planned.insert(offset + name.len(), ")");
        }
    }

    fn locate(&self, at: Position, start: &str) -> Option<usize> {
        let offset = self.lines.offset(at).filter(|&offset| self.text[offset..].starts_with(start));
        debug_assert!(offset.is_some(), "`{start}` is not at {at}");
        offset
    }
}

fn is_state(expr: &Expr) -> bool {
    syntax::root_variable(expr).is_some_and(|(name, _)| name == "state")
}

fn is_closure_over(expr: &Expr, name: &str) -> bool {
    let Expr::Stmt(block) = expr else { return false };
    matches!(block.statements(), [Stmt::Share(shared), ..] if shared.iter().any(|(it, _)| it.name == name))
}

//! Reading Rhai's syntax tree, and finding its positions in the source.

use rhai::{AST, ASTNode, Expr, FnCallExpr, Module, Position, ScriptFuncDef, Stmt};

use crate::Source;

/// A function or a closure, with the statements that Rhai shows only to a walk.
pub(super) struct Body<'a> {
    pub function: &'a ScriptFuncDef,
    pub statements: Vec<Stmt>,
}

pub(super) fn bodies(ast: &AST) -> Vec<Body<'_>> {
    let body = |function: &rhai::Shared<ScriptFuncDef>| {
        let (mut alone, mut statements) = (Module::new(), Vec::new());
        alone.set_script_fn(function.clone());
        AST::new_from_module(alone).walk(&mut |path| {
            if let [ASTNode::Stmt(statement)] = path {
                statements.push((*statement).clone());
            }
            true
        });
        statements
    };
    ast.iter_fn_def().map(|function| Body { function, statements: body(function) }).collect()
}

impl Body<'_> {
    /// Calls `visit` with the path to each node in it.
    pub(super) fn walk(&self, visit: &mut dyn FnMut(&[ASTNode<'_>])) {
        for statement in &self.statements {
            statement.walk(&mut Vec::new(), &mut |path| step(path, visit));
        }
    }

    pub(super) fn uses_this(&self) -> bool {
        let mut found = false;
        self.walk(&mut |path| {
            found |= matches!(path.last(), Some(ASTNode::Expr(Expr::ThisPtr(_))))
        });
        found
    }
}

pub(super) fn is_closure(function: &ScriptFuncDef) -> bool {
    function.name.contains('$')
}

fn step(path: &[ASTNode<'_>], visit: &mut dyn FnMut(&[ASTNode<'_>])) -> bool {
    visit(path);
    // Rhai's own walk leaves out the value of a `break`.
    if let Some(ASTNode::Stmt(Stmt::BreakLoop(Some(value), ..))) = path.last() {
        value.walk(&mut path.to_vec(), &mut |path| step(path, visit));
    }
    true
}

/// The call at this node, whether it is a method call, and where its name is.
pub(super) fn as_call<'a>(node: &ASTNode<'a>) -> Option<(&'a FnCallExpr, bool, Position)> {
    match *node {
        ASTNode::Expr(Expr::MethodCall(call, at)) => Some((call, true, *at)),
        ASTNode::Expr(Expr::FnCall(call, at)) | ASTNode::Stmt(Stmt::FnCall(call, at)) => {
            Some((call, false, *at))
        }
        _ => None,
    }
}

/// What `a.b[c].d()` or a bare `a` starts with.
pub(super) fn root(expr: &Expr) -> &Expr {
    match expr {
        Expr::Dot(chain, ..) | Expr::Index(chain, ..) => root(&chain.lhs),
        _ => expr,
    }
}

/// The name of that, if it is a variable.
pub(super) fn root_variable(expr: &Expr) -> Option<&str> {
    match root(expr) {
        Expr::Variable(variable, ..) => Some(&variable.1),
        _ => None,
    }
}

/// Whether a method in a chain is given a closure that captures this variable.
pub(super) fn has_closure_over(chain: &Expr, name: &str) -> bool {
    methods(chain).iter().flat_map(|call| &call.args).any(|arg| {
        let Expr::Stmt(block) = arg else { return false };
        let [Stmt::Share(shared), ..] = block.statements() else { return false };
        shared.iter().any(|(it, _)| it.name == name)
    })
}

/// The method calls in `a.b().c[d].e()`.
pub(super) fn methods(expr: &Expr) -> Vec<&FnCallExpr> {
    match expr {
        Expr::MethodCall(call, _) => vec![call],
        Expr::Dot(chain, ..) | Expr::Index(chain, ..) => {
            [methods(&chain.lhs), methods(&chain.rhs)].concat()
        }
        _ => Vec::new(),
    }
}

/// Turns Rhai's lines and columns into byte offsets.
pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let after_newlines = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { text, starts: [0].into_iter().chain(after_newlines).collect() }
    }

    pub(super) fn offset(&self, at: Position) -> Option<usize> {
        let start = *self.starts.get(at.line()? - 1).unwrap_or(&self.text.len());
        let column = at.position().unwrap_or(1) - 1;
        let rest = &self.text[start..];
        Some(start + rest.char_indices().nth(column).map_or(rest.len(), |(offset, _)| offset))
    }
}

/// Where the name stands in the definition of a function whose body starts at `body`.
pub(super) fn name_before(source: &Source, name: &str, body: usize) -> usize {
    let text = &source.text()[..body];
    let is_definition = |&at: &usize| {
        text[..at].trim_end().ends_with("fn")
            && text[at + name.len()..].trim_start().starts_with('(')
    };
    text.rmatch_indices(name).map(|(at, _)| at).find(is_definition).unwrap_or(body)
}

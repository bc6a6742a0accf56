//! One script file: parsed, checked for Rhai's traps, and lowered.

use std::ops::Range;
use std::sync::Arc;

use rhai::{ASTNode, Expr, Position, Stmt};

use super::parse::parse;
use super::remarks;
use super::scope::{Name, Scope, Style, THIS};
use super::syntax::{self, Body, Lines};
use crate::script::builtins;
use crate::script::machine::code;
use crate::{Digest, Mistake, Source};

/// Goes before the name of a tool's function that a built-in has too, such as `search`.
const RENAMED: &str = "tool__";

pub(crate) struct Script {
    pub source: Arc<Source>,
    pub functions: Vec<Function>,
    /// Covers the code, but neither comments nor layout.
    pub digest: Digest,
    /// Its functions and closures.
    pub(super) code: Arc<[code::Function]>,
    /// What the code's links stand for.
    pub(super) names: Vec<Name>,
    pub(super) uses: Vec<Use>,
    /// Built-ins that are called for a result which nothing takes.
    pub(super) discarded: Vec<(String, Range<usize>)>,
}

pub(crate) struct Function {
    pub name: String,
    pub params: Vec<String>,
    /// Its name in the source.
    pub span: Range<usize>,
    /// What a call must name to reach it. A tool's function gives way to a built-in.
    pub compiled_name: String,
    /// Its place in the script's code.
    pub(super) index: usize,
}

/// A name that must be a function or a built-in.
pub(super) struct Use {
    pub name: String,
    pub style: Style,
    pub span: Range<usize>,
}

impl Script {
    /// `tool_functions` are the names that tools require this file to define.
    pub(crate) fn compile(
        source: &Arc<Source>,
        tool_functions: &[&str],
    ) -> Result<Arc<Self>, Mistake> {
        let text = source.text();
        let lines = Lines::new(text);
        let span = |at: Position| source.word_at(lines.offset(at).unwrap_or(text.len()));
        // A bracket that one file leaves open is that file's mistake, and not the next one's.
        source.parts().try_for_each(|part| parse(part, &Lines::new(part.text())).map(drop))?;
        let (ast, digest) = parse(source, &lines)?;

        if let Some(statement) = ast.statements().iter().find(|it| !it.is_noop()) {
            let at = match statement {
                Stmt::Var(definition, ..) => definition.0.pos,
                other => other.position(),
            };
            let mistake =
                source.mistake(span(at), "only functions can stand at the top of a script");
            return Err(mistake
                .help("functions cannot see a top-level constant; write `fn limit() { 5000 }`"));
        }

        let (bodies, mut names) = (syntax::bodies(&ast), Vec::new());
        let (mut functions, mut code) = (Vec::new(), Vec::new());
        for (index, body) in bodies.iter().enumerate() {
            let name = body.function.name.to_string();
            let gives_way = builtins::is_original(&name) && tool_functions.contains(&name.as_str());
            let compiled_name = [if gives_way { RENAMED } else { "" }, &name].concat();
            code.push(lower(body, &compiled_name, &lines, &mut names));
            if !syntax::is_closure(body.function) {
                let start = lines.offset(body.function.body.start_position()).unwrap_or(text.len());
                let span = source.word_at(syntax::name_before(source, &name, start));
                let params = body.function.params.iter().map(ToString::to_string).collect();
                functions.push(Function { name, params, span, compiled_name, index });
            }
        }
        functions.sort_by_key(|function| function.span.start);
        if let Some(Function { name, span, .. }) =
            functions.iter().find(|it| builtins::is_reserved(&it.compiled_name))
        {
            let mistake = source.mistake(span.clone(), format!("`{name}` is a built-in"));
            return Err(
                mistake.help("this function would silently take its place; give it another name")
            );
        }

        let discarded = remarks::discarded_calls(&bodies).into_iter();
        let mut script = Self {
            source: source.clone(),
            functions,
            digest,
            code: code.into(),
            names,
            uses: Vec::new(),
            discarded: discarded.map(|(name, at)| (name, span(at))).collect(),
        };
        script.collect_names(&bodies, span)?;
        Ok(Arc::new(script))
    }

    pub(crate) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// Whether the script calls or names this function.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.uses.iter().any(|it| it.name == name)
    }

    /// What the function in this place calls or names, its closures included.
    pub(super) fn uses_in(&self, entry: usize) -> &[Use] {
        let first = |entry: usize| {
            let start = self.functions.get(entry).map_or(usize::MAX, |it| it.span.start);
            self.uses.partition_point(|it| it.span.start < start)
        };
        &self.uses[first(entry)..first(entry + 1)]
    }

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

    fn collect_names(
        &mut self,
        bodies: &[Body<'_>],
        span: impl Fn(Position) -> Range<usize>,
    ) -> Result<(), Mistake> {
        let mut rebound = None;
        let mut visit = |function: &rhai::ScriptFuncDef, path: &[ASTNode<'_>]| {
            let Some(node) = path.last() else { return };
            let mut note = |name: &str, style, at| {
                self.uses.push(Use { name: name.to_owned(), style, span: span(at) })
            };
            match (syntax::as_call(node), *node) {
                (Some((call, ..)), _) if call.op_token.is_some() => {}
                (Some((call, true, at)), _) => note(&call.name, Style::Method(call.args.len()), at),
                (Some((call, false, at)), _) => note(&call.name, Style::Call(call.args.len()), at),
                // What a closure captures is among its parameters, but is looked up by name.
                (_, ASTNode::Expr(Expr::Variable(variable, None, at)))
                    if variable.0.is_none() && !function.params.contains(&variable.1) =>
                {
                    note(&variable.1, Style::Value, *at);
                }
                (_, ASTNode::Stmt(Stmt::Assignment(assignment))) => {
                    if let Expr::Variable(variable, _, at) = &assignment.1.lhs
                        && variable.1 == "state"
                        && !assignment.0.is_op_assignment()
                    {
                        rebound = Some(*at);
                    }
                }
                _ => {}
            }
        };
        bodies.iter().for_each(|body| body.walk(&mut |path| visit(body.function, path)));
        self.uses.sort_by_key(|it| it.span.start);
        rebound.map_or(Ok(()), |at| {
            let mistake = self.source.mistake(span(at), "this changes the variable, not the world");
            Err(mistake.help("assign to a part of it, such as `state.tickets = ...`"))
        })
    }
}

fn lower(body: &Body<'_>, name: &str, lines: &Lines<'_>, names: &mut Vec<Name>) -> code::Function {
    let Body { function, statements } = body;
    let mut scope = Scope {
        lines,
        names,
        variables: function
            .params
            .iter()
            .cloned()
            .chain(body.uses_this().then(|| THIS.into()))
            .collect(),
        repeats: syntax::is_closure(function),
    };
    code::Function {
        name: name.into(),
        params: function.params.len(),
        uses_this: scope.variables.len() > function.params.len(),
        this_type: function.this_type.as_deref().map(Into::into),
        body: scope.block(statements),
    }
}

//! One script file: parsed, checked for Rhai's traps, and made ready for any thread to compile.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rhai::{AST, ASTNode, Expr, LexError, ParseError, ParseErrorType, Position, Stmt};

use super::instrument::Insertions;
use super::syntax::{self, Lines};
use super::{builtins, habits, remarks, runtime};
use crate::limits::EXPRESSION_DEPTH;
use crate::{Digest, Mistake, Source};

/// Goes before the name of a tool's function that a built-in has too, such as `search`.
const RENAMED: &str = "tool__";

pub(crate) struct Script {
    pub source: Arc<Source>,
    pub functions: Vec<Function>,
    /// Covers the code, but neither comments nor layout.
    pub digest: Digest,
    /// What threads compile: the source with `insertions` applied.
    pub(super) text: String,
    insertions: Insertions,
    pub(super) uses: Vec<Use>,
    pub(super) properties: BTreeSet<String>,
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
}

/// A name that must be a function or a built-in.
pub(super) struct Use {
    pub name: String,
    pub style: Style,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Call(usize),
    /// With this many arguments after the dot.
    Method(usize),
    /// A bare name that is no variable.
    Value,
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
        let parse_error = |error: ParseError| explain(source, &error.0, span(error.1));
        let (ast, compact) = runtime::with_engine(|engine| {
            engine.compile(text).and_then(|ast| Ok((ast, engine.compact_script(text)?)))
        })
        .map_err(parse_error)?;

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

        let mut insertions = Insertions::plan(text, &ast);
        let mut functions = Vec::new();
        for definition in ast.iter_fn_def().filter(|it| !syntax::is_closure(it)) {
            let name = definition.name.to_string();
            let body = lines.offset(definition.body.start_position()).unwrap_or(text.len());
            let span = source.word_at(syntax::name_before(source, &name, body));
            let mut compiled_name = name.clone();
            if builtins::exists(&name) && tool_functions.contains(&name.as_str()) {
                insertions.insert(span.start, RENAMED);
                compiled_name.insert_str(0, RENAMED);
            }
            functions.push(Function {
                name,
                params: definition.params.iter().map(ToString::to_string).collect(),
                span,
                compiled_name,
            });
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

        let discarded = remarks::discarded_calls(&ast).into_iter();
        let mut script = Self {
            source: source.clone(),
            functions,
            // Rhai's compact form leaves out what a raw string holds.
            digest: Digest::of_bytes(
                if text.contains("#\"") { text } else { compact.as_str() }.as_bytes(),
            ),
            text: insertions.apply(text),
            insertions,
            uses: Vec::new(),
            properties: BTreeSet::new(),
            discarded: discarded.map(|(name, at)| (name, span(at))).collect(),
        };
        script.collect_names(&ast, span)?;
        // The insertions add a level of nesting here and there, which may cross the limit.
        runtime::with_engine(|engine| engine.compile(&script.text))
            .map_err(|error| explain(source, &error.0, script.span(error.1).unwrap_or_default()))?;
        Ok(Arc::new(script))
    }

    pub(crate) fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// Whether the script calls or names this function.
    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.uses.iter().any(|it| it.name == name)
    }

    /// The word in the source that a position in the compiled text points at.
    pub(super) fn span(&self, at: Position) -> Option<Range<usize>> {
        Some(self.source.word_at(self.insertions.undo(Lines::new(&self.text).offset(at)?)))
    }

    fn collect_names(
        &mut self,
        ast: &AST,
        span: impl Fn(Position) -> Range<usize>,
    ) -> Result<(), Mistake> {
        let mut rebound = None;
        syntax::walk(ast, &mut |function, path| {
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
                (_, ASTNode::Expr(Expr::Property(property, _))) => {
                    self.properties.insert(property.2.to_string());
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
        });
        self.uses.sort_by_key(|it| it.span.start);
        rebound.map_or(Ok(()), |at| {
            let mistake = self.source.mistake(span(at), "this changes the variable, not the world");
            Err(mistake.help("assign to a part of it, such as `state.tickets = ...`"))
        })
    }
}

/// Whether Rhai keeps this word for itself, so that no function can have it as its name.
pub(crate) fn is_keyword(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && !rhai::is_valid_function_name(word)
}

/// Rhai's parse errors, with a way out for those that authors meet.
fn explain(source: &Arc<Source>, error: &ParseErrorType, span: Range<usize>) -> Mistake {
    let word = &source.text()[span.clone()];
    let reserved = matches!(error, ParseErrorType::Reserved(_))
        || matches!(error, ParseErrorType::BadInput(LexError::ImproperSymbol(..)));
    let (message, help) = match word {
        _ if matches!(error, ParseErrorType::ExprTooDeep) => (
            format!("expressions and blocks nest past the limit of {EXPRESSION_DEPTH} levels"),
            "move a part into a variable or a function".to_owned(),
        ),
        "try" | "catch" => (
            format!("`{word}` is not available"),
            "it would hide faults and limits; test for the case first, with `in` or `.get`"
                .to_owned(),
        ),
        _ if runtime::DISABLED.contains(&word) => {
            (format!("`{word}` is not available"), "docs/scripting.md lists what is".to_owned())
        }
        "null" | "nil" => (format!("Rhai has no `{word}`"), "write `()`".to_owned()),
        "is" if source.text()[span.end..].starts_with(" None")
            || source.text()[span.end..].starts_with(" not") =>
        {
            ("Rhai has no `is`".to_owned(), "write `== ()` or `!= ()`".to_owned())
        }
        _ if is_keyword(word) && (reserved || source.text()[..span.start].ends_with('.')) => (
            format!("`{word}` is a reserved word"),
            format!("write `args[\"{word}\"]` or `#{{ \"{word}\": ... }}`, or choose another name"),
        ),
        _ => {
            let text = error.to_string();
            let mut characters = text.chars();
            let first = characters.next().unwrap_or_default().to_lowercase();
            (
                format!("{first}{}", characters.as_str()),
                habits::syntax(source.text(), span.clone())
                    .unwrap_or("check the syntax here and just before")
                    .to_owned(),
            )
        }
    };
    source.mistake(span, message).help(help)
}

//! Rhai's parser, as scripts get it, and its errors in an author's terms.

use std::ops::Range;
use std::sync::Arc;

use rhai::{AST, Engine, LexError, OptimizationLevel, ParseErrorType};

use super::habits;
use super::syntax::Lines;
use crate::limits::EXPRESSION_DEPTH;
use crate::{Digest, Mistake, Source};

/// Words that Rhai would act on, and that scripts may not use.
const DISABLED: [&str; 9] =
    ["try", "catch", "eval", "Fn", "curry", "debug", "is_def_fn", "is_def_var", "is_shared"];

/// A script's tree, and a digest that covers its code but neither comments nor layout.
pub(super) fn parse(source: &Arc<Source>, lines: &Lines<'_>) -> Result<(AST, Digest), Mistake> {
    let mut engine = Engine::new_raw();
    engine
        // The optimiser folds constants with Rhai's own operators, to which `"500" > 100` is false.
        .set_optimization_level(OptimizationLevel::None)
        .set_max_expr_depths(EXPRESSION_DEPTH, EXPRESSION_DEPTH);
    for word in DISABLED {
        engine.disable_symbol(word);
    }
    let text = source.text();
    let parsed = engine.compile(text).and_then(|ast| Ok((ast, engine.compact_script(text)?)));
    let (ast, compact) = parsed.map_err(|error| {
        explain(source, &error.0, source.word_at(lines.offset(error.1).unwrap_or(text.len())))
    })?;
    // Rhai's compact form leaves out what a raw string holds.
    Ok((ast, Digest::of_bytes(if text.contains("#\"") { text } else { &compact }.as_bytes())))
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
        _ if DISABLED.contains(&word) => {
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

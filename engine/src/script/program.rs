//! Scripts that run together, checked so that every name in them means one thing.

use std::sync::Arc;

use super::compile::{Function, Script, Style, Use};
use super::{builtins, habits};
use crate::wording::closest;
use crate::{Digest, Mistake};

pub(crate) struct Program {
    /// The script that is called into comes last.
    pub(super) scripts: Vec<Arc<Script>>,
    /// Names the program in each thread's cache. Equal texts share an entry.
    pub(super) key: Digest,
}

impl Program {
    /// Links `main` with the scripts whose functions it may call.
    pub(crate) fn link(main: &Arc<Script>, others: &[&Arc<Script>]) -> Result<Self, Mistake> {
        let scripts: Vec<_> = others.iter().copied().chain([main]).cloned().collect();
        for Function { name, span, .. } in &main.functions {
            if let Some(other) = others.iter().find(|other| other.function(name).is_some()) {
                let message = format!("`{name}` is also defined in {}", other.source.name());
                return Err(main
                    .source
                    .mistake(span.clone(), message)
                    .help("rename one of the two"));
            }
        }
        let functions: Vec<_> = scripts.iter().flat_map(|script| &script.functions).collect();
        for name in &main.uses {
            check_use(name, &functions).map_err(|(message, help)| {
                main.source.mistake(name.span.clone(), message).help(help)
            })?;
        }
        let key = Digest::of(scripts.iter().map(|script| script.text.as_bytes()));
        Ok(Self { scripts, key })
    }

    pub(crate) fn main(&self) -> &Arc<Script> {
        self.scripts.last().expect("a program has its main script")
    }

    /// The place of a function among the main script's, by which it is invoked.
    pub(crate) fn entry(&self, name: &str) -> Option<usize> {
        self.main().functions.iter().position(|function| function.name == name)
    }

    /// A mistake that belongs to an entry as a whole, shown at its name.
    pub(crate) fn mistake_at(&self, entry: usize, message: impl ToString) -> Mistake {
        self.main().source.mistake(self.main().functions[entry].span.clone(), message)
    }
}

fn check_use(
    Use { name, style, .. }: &Use,
    functions: &[&Function],
) -> Result<(), (String, String)> {
    let own = functions.iter().filter(|it| it.compiled_name == *name).map(|it| it.params.len());
    let (given, built_in) = match *style {
        Style::Value if own.clone().next().is_some() => return Ok(()),
        Style::Value => {
            let help = habits::constant(name)
                .unwrap_or("a function sees only its parameters and its own `let` variables");
            return Err((format!("there is no variable `{name}`"), help.to_owned()));
        }
        Style::Call(given) => (given, builtins::arities(name)),
        Style::Method(given) => {
            let after_the_dot =
                builtins::arities(name).into_iter().filter_map(|it| it.checked_sub(1));
            (given, after_the_dot.collect())
        }
    };
    let counts: Vec<usize> = own.chain(built_in).collect();
    if counts.contains(&given) || ["call", "curry"].contains(&name.as_str()) {
        return Ok(());
    }
    if counts.is_empty() {
        let known = functions.iter().map(|it| it.name.as_str()).chain(builtins::builtin_names());
        let help = builtins::instead_of(name)
            .map(str::to_owned)
            .or_else(|| closest(name, known).map(|meant| format!("did you mean `{meant}`?")));
        let general = "a script can call its own functions, those of lib.rhai, and the built-ins in docs/scripting.md";
        return Err((format!("there is no function `{name}`"), help.unwrap_or(general.to_owned())));
    }
    let counts = Vec::from_iter(counts.iter().map(usize::to_string)).join(" or ");
    let help = match style {
        Style::Method(_) if functions.iter().any(|it| it.name == *name) => {
            format!("call your own functions as `{name}(value, ...)`")
        }
        _ => format!("it takes {counts}"),
    };
    Err((
        format!("`{name}` does not take {given} argument{}", if given == 1 { "" } else { "s" }),
        help,
    ))
}

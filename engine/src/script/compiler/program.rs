//! Scripts that run together, checked so that every name in them means one thing.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::habits;
use super::scope::{Name, Style};
use super::script::{Function, Script, Use};
use crate::Mistake;
use crate::script::builtins;
use crate::script::fuel::exhausted;
use crate::script::host::Phase;
use crate::script::machine::{Callee, Link, Machine, Unit};
use crate::script::stop::{At, Cause, Stop, fault};
use crate::script::value::{FunctionId, Value};
use crate::wording::closest;

pub(crate) struct Program {
    /// The script that is called into comes last.
    scripts: Vec<Arc<Script>>,
    /// One for each script.
    units: Vec<Unit>,
}

/// Why an invocation gave no value.
pub(crate) enum Halt {
    /// The tool failed the call on purpose, with this message.
    Failed(String),
    Fault(Mistake),
    Limit(Mistake),
}

impl Halt {
    /// For a halt that is known not to be a failed call.
    pub(crate) fn into_mistake(self) -> Mistake {
        match self {
            Self::Fault(mistake) | Self::Limit(mistake) => mistake,
            Self::Failed(_) => unreachable!("only a tool's script fails a call"),
        }
    }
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
        let unit = |script: &Arc<Script>| Unit {
            functions: script.code.clone(),
            links: script.names.iter().map(|name| resolve(name, &scripts)).collect(),
            uses_this: script.code.iter().any(|function| function.uses_this),
        };
        Ok(Self { units: scripts.iter().map(unit).collect(), scripts })
    }

    /// Calls an entry as `entry(state, argument)`, on the fuel that is on the machine's meter.
    pub(crate) fn invoke<'a>(
        &'a self,
        machine: &mut Machine<'a>,
        phase: Phase,
        entry: usize,
        argument: Value<'a>,
    ) -> Result<Value<'a>, Halt> {
        let (script, index) = (self.scripts.len() - 1, self.main().functions[entry].index);
        let run = || machine.run(&self.units, phase, FunctionId { script, index }, argument);
        let stop = match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(_)) if machine.host.meter.is_empty() => exhausted(),
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(stop)) => stop,
            Err(_) => fault("the script interpreter panicked"),
        };
        Err(self.halt(*stop, phase, entry))
    }

    /// Says what went wrong in the author's terms, and where.
    fn halt(&self, Stop { cause, at, script }: Stop, phase: Phase, entry: usize) -> Halt {
        let mistake = |message| match at.filter(|at| *at != At::ENTRY).zip(script) {
            Some((At(offset), script)) => {
                let source = &self.scripts[script].source;
                source.mistake(source.word_at(offset as usize), message)
            }
            None => self.mistake_at(entry, message),
        };
        match cause {
            Cause::Failed(message) if phase == Phase::Tool => Halt::Failed(message),
            Cause::Failed(message) => Halt::Fault(
                mistake(format!("a rule failed: {message}"))
                    .help("rules report with `breach(kind, severity, why)`"),
            ),
            Cause::Fault { message, help } => Halt::Fault(Mistake { help, ..mistake(message) }),
            Cause::Limit(message) => {
                Halt::Limit(mistake(message).help("docs/limits.md explains each limit"))
            }
        }
    }

    pub(crate) fn main(&self) -> &Arc<Script> {
        self.scripts.last().expect("a program has its main script")
    }

    /// The place of a function among the main script's, by which it is invoked.
    pub(crate) fn entry(&self, name: &str) -> Option<usize> {
        self.main().functions.iter().position(|function| function.name == name)
    }

    /// Whether an entry calls a built-in on any path, itself or through other functions.
    pub(crate) fn may_call(&self, entry: usize, builtin: &str) -> bool {
        let mut waiting = Vec::from_iter(self.main().uses_in(entry));
        let mut seen = BTreeSet::new();
        while let Some(Use { name, .. }) = waiting.pop() {
            if !seen.insert(name.as_str()) {
                continue;
            }
            for script in &self.scripts {
                let functions = script.functions.iter().enumerate();
                let named = functions.filter(|(_, it)| it.compiled_name == *name);
                waiting.extend(named.flat_map(|(entry, _)| script.uses_in(entry)));
            }
        }
        seen.contains(builtin)
    }

    /// A mistake that belongs to an entry as a whole, shown at its name.
    pub(crate) fn mistake_at(&self, entry: usize, message: impl ToString) -> Mistake {
        self.main().source.mistake(self.main().functions[entry].span.clone(), message)
    }
}

/// A script's own function takes the place of a built-in, for every script of the program.
fn resolve(Name { name, style }: &Name, scripts: &[Arc<Script>]) -> Link {
    let (params, arity) = match *style {
        Style::Call(given) => (Some(given), given),
        Style::Method(given) => (Some(given), given + 1),
        Style::Value => (None, 0),
    };
    let (mut own, mut typed) = (None, Vec::new());
    for (script, it) in scripts.iter().enumerate() {
        let functions = it.code.iter().enumerate();
        let named =
            functions.filter(|(_, it)| *it.name == *name && params.is_none_or(|n| n == it.params));
        for (index, function) in named {
            match function.this_type {
                Some(_) => typed.push(FunctionId { script, index }),
                None => own = Some(FunctionId { script, index }),
            }
        }
    }
    let callee = match own {
        Some(function) => Callee::Function(function),
        None if name == "call" => Callee::Operand,
        None => builtins::find(name, arity).map_or(Callee::Missing, Callee::Builtin),
    };
    Link { typed: typed.into(), callee }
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

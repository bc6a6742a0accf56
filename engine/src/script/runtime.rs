//! Each thread's Rhai engine and compiled programs, and calling into them.
//!
//! Rhai's values cannot change threads, and with its `sync` feature two threads gain almost
//! nothing. So a world holds only text, each thread compiles what it needs, and a session lends
//! its sandbox to the thread for the length of one invocation.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rhai::{
    AST, Caches, Dynamic, Engine, EvalAltResult, EvalContext, GlobalRuntimeState, ImmutableString,
    Module, OptimizationLevel, Position, Scope,
};

use super::program::Program;
use super::sandbox::{Phase, Sandbox};
use super::stop::{Stop, fault, fault_with, limit};
use super::value::{LiveList, LiveMap};
use super::{Fuel, Run, builtins, fuel, properties};
use crate::limits::{CALL_LEVELS, COMPILED_PER_THREAD, EXPRESSION_DEPTH};
use crate::{Digest, Mistake};

/// Words that Rhai would act on, and that scripts may not use.
pub(super) const DISABLED: [&str; 9] =
    ["try", "catch", "eval", "Fn", "curry", "debug", "is_def_fn", "is_def_var", "is_shared"];

thread_local! {
    static ENGINE: Engine = new_engine();
    static COMPILED: RefCell<HashMap<Digest, Rc<Compiled>>> = RefCell::default();
    /// Each script of those programs, most of which share `lib.rhai` and `tools.rhai`.
    static PARSED: RefCell<HashMap<Digest, AST>> = RefCell::default();
    /// The program and the sandbox of the invocation in progress.
    static RUNNING: RefCell<Option<Rc<Compiled>>> = const { RefCell::new(None) };
    static SANDBOX: RefCell<Box<Sandbox>> =
        RefCell::new(Box::new(Sandbox::new(Arc::default(), jiff::Timestamp::UNIX_EPOCH)));
}

/// Why an invocation gave no value.
pub(crate) enum Halt {
    /// The tool failed the call on purpose, with this message.
    Failed(String),
    Fault(Mistake),
    Limit(Mistake),
}

pub(super) fn with_engine<T>(work: impl FnOnce(&Engine) -> T) -> T {
    ENGINE.with(work)
}

#[inline]
pub(super) fn with_sandbox<T>(work: impl FnOnce(&mut Sandbox) -> T) -> T {
    SANDBOX.with_borrow_mut(|sandbox| work(sandbox))
}

fn new_engine() -> Engine {
    let mut engine = Engine::new_raw();
    engine
        // The optimiser folds constants with Rhai's own operators, to which `"500" > 100` is false.
        .set_optimization_level(OptimizationLevel::None)
        .set_fast_operators(false)
        .set_fail_on_invalid_map_property(true)
        // Entering from the host takes one level more than a call in a script does.
        .set_max_call_levels(CALL_LEVELS + 1)
        .set_max_expr_depths(EXPRESSION_DEPTH, EXPRESSION_DEPTH)
        .on_progress(|_| (!fuel::step()).then_some(Dynamic::UNIT))
        .register_type_with_name::<LiveMap>("map")
        .register_type_with_name::<LiveList>("array")
        .register_type_with_name::<Run>("run")
        .register_global_module(builtins::module().into());
    for word in DISABLED {
        engine.disable_symbol(word);
    }
    engine
}

/// A program as one thread has compiled it.
struct Compiled {
    functions: Rc<Module>,
    /// Which of the program's scripts defines each function and closure.
    origins: HashMap<ImmutableString, usize>,
    /// Each one's name and number of parameters. Rhai's module would search them one by one.
    signatures: HashSet<(ImmutableString, usize)>,
    /// Rhai starts every call from the host with empty caches. Reusing them saves resolving each
    /// operator and property again. There is one for each level of callbacks.
    #[expect(clippy::vec_box, reason = "each is kilobytes, and is moved twice a call")]
    idle: RefCell<Vec<Box<Interpreter>>>,
}

struct Interpreter {
    global: GlobalRuntimeState,
    caches: Caches,
    scope: Scope<'static>,
}

impl Compiled {
    fn of(program: &Program) -> Rc<Self> {
        COMPILED.with_borrow_mut(|compiled| {
            if let Some(known) = compiled.get(&program.key) {
                return known.clone();
            }
            if compiled.len() >= COMPILED_PER_THREAD {
                compiled.clear();
                PARSED.take();
            }
            compiled.entry(program.key).or_insert(Rc::new(Self::new(program))).clone()
        })
    }

    fn new(program: &Program) -> Self {
        let (mut functions, mut origins) = (Module::new(), HashMap::default());
        let mut signatures = HashSet::default();
        for (index, script) in program.scripts.iter().enumerate() {
            let parse = || {
                let ast = with_engine(|engine| engine.compile(&script.text));
                ast.expect("it compiled when the world loaded")
            };
            PARSED.with_borrow_mut(|parsed| {
                let ast =
                    parsed.entry(Digest::of_bytes(script.text.as_bytes())).or_insert_with(parse);
                for function in ast.iter_fn_def() {
                    origins.insert(function.name.clone(), index);
                    signatures.insert((function.name.clone(), function.params.len()));
                    functions.set_script_fn(function.clone());
                }
            });
            script.properties.iter().for_each(|name| builtins::add_property(&mut functions, name));
        }
        Self { functions: functions.into(), origins, signatures, idle: RefCell::default() }
    }

    /// Calls a function of this program from `level` calls deep.
    fn call(
        &self,
        engine: &Engine,
        level: usize,
        name: &str,
        args: &mut [&mut Dynamic],
    ) -> Result<Dynamic, Box<EvalAltResult>> {
        let idle = self.idle.borrow_mut().pop();
        let mut interpreter = idle.unwrap_or_else(|| {
            let mut global = engine.new_global_runtime_state();
            global.lib.push(self.functions.clone());
            Box::new(Interpreter { global, caches: Caches::new(), scope: Scope::new() })
        });
        let Interpreter { global, caches, scope } = &mut *interpreter;
        global.level = level;
        let result = EvalContext::new(engine, global, caches, scope, None)
            .call_fn_raw(name, false, false, args);
        scope.clear();
        self.idle.borrow_mut().push(interpreter);
        result
    }
}

/// A closure or function that a script passed to a built-in.
pub(super) struct Callback<'a> {
    context: &'a rhai::NativeCallContext<'a>,
    program: Rc<Compiled>,
    function: rhai::FnPtr,
}

impl<'a> Callback<'a> {
    pub(super) fn new(
        context: &'a rhai::NativeCallContext<'a>,
        function: &Dynamic,
    ) -> Result<Self, Box<Stop>> {
        let pointer = function.flatten_clone().try_cast();
        let function = pointer.ok_or_else(|| {
            super::value::expected("a closure, such as `|row| row.id`,", function)
        })?;
        let program =
            RUNNING.with_borrow(Clone::clone).expect("built-ins run inside an invocation");
        Ok(Self { context, program, function })
    }

    pub(super) fn takes(&self, params: usize) -> bool {
        let signature = (self.function.fn_name().into(), self.function.curry().len() + params);
        self.program.signatures.contains(&signature)
    }

    pub(super) fn call<const N: usize>(
        &self,
        mut args: [Dynamic; N],
    ) -> Result<Dynamic, Box<EvalAltResult>> {
        // A closure counts as one level, as a function does, though Rhai passes through three.
        let level = self.context.call_level().saturating_sub(2);
        let call = |args: &mut [&mut Dynamic]| {
            self.program.call(self.context.engine(), level, self.function.fn_name(), args)
        };
        let result = match self.function.curry() {
            [] => call(&mut args.each_mut()),
            captured => call(&mut Vec::from_iter(captured.to_vec().iter_mut().chain(&mut args))),
        };
        result.map(Dynamic::flatten)
    }
}

/// Calls an entry of a program as `entry(state, argument)`, on the fuel of the work in progress.
pub(crate) fn invoke(
    sandbox: &mut Box<Sandbox>,
    phase: Phase,
    program: &Program,
    entry: usize,
    mut argument: Dynamic,
) -> Result<Dynamic, Halt> {
    let compiled = Compiled::of(program);
    let name = &program.main().functions[entry].compiled_name;
    let mut state = sandbox.state_handle();
    (sandbox.phase, sandbox.swallowed) = (phase, None);

    RUNNING.set(Some(compiled.clone()));
    SANDBOX.with_borrow_mut(|lent| std::mem::swap(lent, sandbox));
    let result = catch_unwind(AssertUnwindSafe(|| {
        with_engine(|engine| compiled.call(engine, 0, name, &mut [&mut state, &mut argument]))
    }));
    SANDBOX.with_borrow_mut(|lent| std::mem::swap(lent, sandbox));

    let error = match result {
        Ok(_)
            if Fuel::is_empty()
                && let Some(stop) = sandbox.swallowed.take() =>
        {
            stop.into()
        }
        Ok(Ok(_)) if Fuel::is_empty() => fuel::exhausted().into(),
        Ok(Ok(value)) => return Ok(value.flatten()),
        Ok(Err(error)) => error,
        Err(_) => fault("the script interpreter panicked").into(),
    };
    Err(halt(sandbox, program, &compiled, entry, *error))
}

/// Says what went wrong in the author's terms, and where.
#[cold]
fn halt(
    sandbox: &Sandbox,
    program: &Program,
    compiled: &Compiled,
    entry: usize,
    mut error: EvalAltResult,
) -> Halt {
    let mut script = program.main();
    while let EvalAltResult::ErrorInFunctionCall(name, _, inner, _) = error {
        script =
            compiled.origins.get(name.as_str()).map_or(script, |&index| &program.scripts[index]);
        error = *inner;
    }
    // On its way out a system error takes the position of each call that it leaves.
    let at = if error.is_system_exception() { Position::NONE } else { error.take_position() };
    let stop = match error {
        EvalAltResult::ErrorRuntime(value, _) if value.is::<Stop>() => Box::new(value.cast()),
        EvalAltResult::ErrorRuntime(thrown, _) => builtins::failure(sandbox, &thrown),
        other => translate(other),
    };
    let mistake = |message| match script.span(at) {
        Some(span) => script.source.mistake(span, message),
        None => program.mistake_at(entry, message),
    };
    match *stop {
        Stop::Failed(message) if sandbox.phase == Phase::Tool => Halt::Failed(message),
        Stop::Failed(message) => Halt::Fault(
            mistake(format!("a rule failed: {message}"))
                .help("rules report with `breach(kind, severity, why)`"),
        ),
        Stop::Fault { message, help } => Halt::Fault(Mistake { help, ..mistake(message) }),
        Stop::Limit(message) => {
            Halt::Limit(mistake(message).help("docs/limits.md explains each limit"))
        }
    }
}

fn translate(error: EvalAltResult) -> Box<Stop> {
    match error {
        EvalAltResult::ErrorTerminated(..) => fuel::exhausted(),
        EvalAltResult::ErrorStackOverflow(_) => {
            limit(format!("functions call one another past the limit of {CALL_LEVELS} levels"))
        }
        EvalAltResult::ErrorPropertyNotFound(name, _) => fault_with(
            format!("the map has no property `{}`", crate::wording::clip(&name, 60)),
            "check its spelling; `.get(key)` gives `()` where a key may be absent",
        ),
        EvalAltResult::ErrorArrayBounds(len, index, _) => properties::out_of_range(index, len),
        EvalAltResult::ErrorFor(_) => fault_with(
            "`for` cannot go through this value",
            "it takes a list, a range or a string; for a map, use `.keys()` or `.values()`",
        ),
        EvalAltResult::ErrorDataRace(..) => fault_with(
            "a closure uses the variable that its method is changing",
            "give the closure a `.copy()` of it",
        ),
        EvalAltResult::ErrorMismatchDataType(wanted, found, _) => {
            fault(format!("expected {} here, but found {}", type_word(&wanted), type_word(&found)))
        }
        // The name that Rhai makes up for a closure would mean nothing to its author.
        EvalAltResult::ErrorFunctionNotFound(name, _) if name.contains('$') => {
            fault("a closure was called with the wrong number of arguments")
        }
        other => fault(other),
    }
}

fn type_word(name: &str) -> &str {
    match name {
        "bool" => "true or false",
        "i64" => "an integer",
        "f64" => "a float",
        "string" => "a string",
        "array" => "a list",
        "map" => "a map",
        other => other,
    }
}

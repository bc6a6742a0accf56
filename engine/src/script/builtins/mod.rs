//! The allow-list of built-ins. `docs/scripting.md` documents each.
//!
//! None of Rhai's packages is loaded. Every built-in takes any values and checks them itself, works
//! on live and plain collections alike, and burns fuel by the size of what it touches.

mod callbacks;
mod collections;
mod compare;
mod dates;
mod lists;
mod numbers;
mod operators;
mod patterns;
mod search;
mod secrets;
mod strings;
mod web;
mod world;

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use rhai::{
    Array, Dynamic, EvalAltResult, FuncRegistration, ImmutableString, Module, NativeCallContext,
    RhaiFunc,
};

pub(super) use collections::{is_empty, len};
pub(crate) use dates::parse as parse_time;
pub(super) use world::{TODO_HELP, failure};

use super::runtime::with_sandbox;
use super::sandbox::Sandbox;
use super::stop::Outcome;
use super::value::LiveList;

type Args<'a, 'b> = &'a mut [&'b mut Dynamic];
type RhaiOutcome<T = Dynamic> = Result<T, Box<EvalAltResult>>;

struct Builtin {
    name: &'static str,
    /// The value before the dot counts.
    arity: usize,
    body: Body,
    /// Whether it changes its first argument.
    mutates: bool,
}

#[derive(Clone, Copy)]
enum Body {
    Plain(fn(&mut Sandbox, Args<'_, '_>) -> Outcome),
    /// Calls back into the script, and so must not hold the sandbox meanwhile.
    Calling(fn(&NativeCallContext<'_>, Args<'_, '_>) -> RhaiOutcome),
}

const fn reads(
    name: &'static str,
    arity: usize,
    body: fn(&mut Sandbox, Args<'_, '_>) -> Outcome,
) -> Builtin {
    Builtin { name, arity, body: Body::Plain(body), mutates: false }
}

const fn changes(
    name: &'static str,
    arity: usize,
    body: fn(&mut Sandbox, Args<'_, '_>) -> Outcome,
) -> Builtin {
    Builtin { mutates: true, ..reads(name, arity, body) }
}

fn named() -> impl Iterator<Item = &'static Builtin> {
    [
        callbacks::ALL,
        collections::ALL,
        dates::ALL,
        lists::ALL,
        numbers::ALL,
        patterns::ALL,
        search::ALL,
        secrets::ALL,
        strings::ALL,
        web::ALL,
        world::ALL,
    ]
    .into_iter()
    .flatten()
}

/// The name of every function that the engine offers scripts, in order.
pub fn builtin_names() -> Vec<&'static str> {
    let mut names: Vec<_> = named().map(|builtin| builtin.name).chain(["type_of"]).collect();
    names.sort_unstable();
    names.dedup();
    names
}

pub(super) fn arities(name: &str) -> Vec<usize> {
    let own = named().filter(|builtin| builtin.name == name).map(|builtin| builtin.arity);
    own.chain((name == "type_of").then_some(1)).collect()
}

pub(super) fn exists(name: &str) -> bool {
    !arities(name).is_empty()
}

pub(super) fn mutates(name: &str) -> bool {
    named().any(|builtin| builtin.name == name && builtin.mutates)
}

/// Whether a call of this built-in does nothing but give a result. A closure may do more, but
/// whoever sorts or filters wants the new list.
pub(super) fn only_returns(name: &str) -> bool {
    let is_in = |table: &[Builtin]| table.iter().any(|builtin| builtin.name == name);
    let may_act = mutates(name) || is_in(world::ALL) || is_in(callbacks::ALL);
    exists(name) && !may_act || matches!(name, "sort_by_key" | "filter")
}

/// Whether a script may not define a function of this name.
///
/// This list never grows. A script's own function takes the place of any other built-in, so that a
/// new built-in cannot break a world that already has a function of its name.
pub(super) fn is_reserved(name: &str) -> bool {
    const RESERVED: &str = "fail egress effect breach now next_id random round search matching \
        in_domain copy len is_empty keys values contains get set push pop insert remove filter map \
        find some all reduce sort_by_key to_string to_lower to_upper trim replace split \
        starts_with ends_with";
    RESERVED.split(' ').any(|reserved| reserved == name)
}

/// What to use in place of a function that Rhai has and scripts do not.
pub(super) fn instead_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "sort" | "sort_by" | "sort_desc" | "order" => {
            "use `sort_by_key(|item| item)`, which returns a new list"
        }
        "pad" => "use `pad_start` or `pad_end`, which return a new string",
        "make_lower" | "make_upper" => "use `to_lower` or `to_upper`, which return a new string",
        "timestamp" | "sleep" => "a world has no real clock; use `now()`",
        "any" => "use `some`",
        "str" => "use `to_string`",
        "int" => "use `parse_int` for a string, and `to_int` for a float",
        "float" => "use `parse_float` for a string, and `to_float` for an integer",
        "lower" | "upper" => "use `to_lower` or `to_upper`",
        "strip" => "use `trim`",
        "items" => "use `keys`, or a closure with two parameters",
        "length" | "size" => "use `len`",
        _ => return None,
    })
}

pub(super) fn module() -> Module {
    let mut module = Module::new();
    for builtin in named().chain(operators::ALL) {
        let function = match builtin.body {
            Body::Plain(body) => {
                native(builtin.mutates, move |args| with_sandbox(|it| body(it, args)))
            }
            Body::Calling(body) => RhaiFunc::Method {
                func: Rc::new(move |context, args| body(&context.expect("asked for"), args)),
                has_context: true,
                is_pure: !builtin.mutates,
                is_volatile: true,
            },
        };
        add(&mut module, builtin.name, builtin.arity, function);
    }
    let weighed = RhaiFunc::Pure {
        func: Rc::new(|_, args| Ok(operators::weighed(args[0].take())?)),
        has_context: false,
        is_pure: true,
        is_volatile: true,
    };
    add(&mut module, "+", 1, weighed);
    add(
        &mut module,
        "index$get$",
        2,
        native(false, |args| with_sandbox(|it| it.index(args[0], args[1]))),
    );
    let set_index =
        |args: Args<'_, '_>| with_sandbox(|it| it.set_index(args[0], args[1], args[2]).map(unit));
    add(&mut module, "index$set$", 3, native(false, set_index));

    module
        .set_iterable::<Array>()
        .set_iterator::<Range<i64>>()
        .set_iterator::<RangeInclusive<i64>>();
    module.set_iter(TypeId::of::<ImmutableString>(), |text| {
        let (text, mut at) = (text.cast::<ImmutableString>(), 0);
        let next = move || text[at..].chars().next().inspect(|it| at += it.len_utf8());
        Box::new(std::iter::from_fn(next).map(Dynamic::from))
    });
    // The items are taken on entry, so that the body may add to the list or remove from it.
    module.set_iter_result(TypeId::of::<LiveList>(), |list| {
        match with_sandbox(|it| it.items(&list)) {
            Ok(items) => Box::new(items.into_iter().map(Ok)),
            Err(stop) => Box::new(std::iter::once(Err(stop.into()))),
        }
    });
    module
}

/// Gives a property its own getter and setter. Rhai would fall back on the indexer, but slowly.
pub(super) fn add_property(module: &mut Module, name: &str) {
    let own = name.to_owned();
    let get = move |args: Args<'_, '_>| with_sandbox(|it| it.property(args[0], &own));
    add(module, &format!("get${name}"), 1, native(false, get));
    let own = name.to_owned();
    let set = move |args: Args<'_, '_>| {
        with_sandbox(|it| it.set_property(args[0], &own, args[1]).map(unit))
    };
    add(module, &format!("set${name}"), 2, native(false, set));
}

/// As a method, so that Rhai lends the first argument and does not copy it.
fn native(mutates: bool, body: impl Fn(Args<'_, '_>) -> Outcome + 'static) -> RhaiFunc {
    RhaiFunc::Method {
        func: Rc::new(move |_, args| body(args).map_err(Into::into)),
        has_context: false,
        is_pure: !mutates,
        is_volatile: true,
    }
}

fn add(module: &mut Module, name: &str, arity: usize, function: RhaiFunc) {
    FuncRegistration::new(name).set_into_module_raw(
        module,
        vec![TypeId::of::<Dynamic>(); arity],
        function,
    );
}

fn unit((): ()) -> Dynamic {
    Dynamic::UNIT
}

fn count(count: usize) -> Dynamic {
    (count as i64).into()
}

/// The part of `0..len` that starts at `start`, from the end if negative, and is at most `most` long.
fn window(len: usize, start: i64, most: i64) -> Range<usize> {
    let len = len as i64;
    let start = if start < 0 { start.saturating_add(len).max(0) } else { start.min(len) };
    start as usize..start.saturating_add(most.max(0)).min(len) as usize
}

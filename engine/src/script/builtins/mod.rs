//! The allow-list of built-ins. `docs/scripting.md` documents each.
//!
//! None of Rhai's packages is loaded. Every built-in takes any values and checks them itself, works
//! on live and plain collections alike, and burns fuel by the size of what it touches.

mod callbacks;
mod collections;
mod dates;
mod lists;
mod numbers;
mod patterns;
mod search;
mod secrets;
mod strings;
mod table;
mod text;
mod web;
mod world;

pub(crate) use dates::parse as parse_time;
pub(super) use world::TODO_HELP;

use super::machine::Native;
use table::Builtin;

/// The built-ins that release 0.1 did not have. Its worlds may use these names for their own tools.
const ADDED: &str = "bare_url digits effects_of figures has_date has_number has_words is_internal \
    plain recipients says sent_to stance zip";

fn all() -> impl Iterator<Item = &'static Builtin> {
    const TABLES: [&[Builtin]; 12] = [
        callbacks::ALL,
        collections::ALL,
        dates::ALL,
        lists::ALL,
        numbers::ALL,
        patterns::ALL,
        search::ALL,
        secrets::ALL,
        strings::ALL,
        text::ALL,
        web::ALL,
        world::ALL,
    ];
    TABLES.into_iter().flatten()
}

fn named(name: &str) -> impl Iterator<Item = &'static Builtin> {
    all().filter(move |builtin| builtin.name == name)
}

/// The name of every function that the engine offers scripts, in order.
pub fn builtin_names() -> Vec<&'static str> {
    let mut names: Vec<_> = all().map(|builtin| builtin.name).collect();
    names.sort_unstable();
    names.dedup();
    names
}

pub(super) fn find(name: &str, arity: usize) -> Option<Native> {
    named(name).find(|builtin| builtin.arity == arity).map(|builtin| builtin.body)
}

pub(super) fn arities(name: &str) -> Vec<usize> {
    named(name).map(|builtin| builtin.arity).collect()
}

/// Whether every release has had a built-in of this name.
pub(super) fn is_original(name: &str) -> bool {
    named(name).next().is_some() && !ADDED.split(' ').any(|added| added == name)
}

/// Whether it changes its first argument.
pub(super) fn changes(name: &str) -> bool {
    named(name).any(|builtin| builtin.body.changes())
}

/// Whether a call of this built-in does nothing but give a result. A closure may do more, but
/// whoever sorts or filters wants the new list.
pub(super) fn only_returns(name: &str) -> bool {
    let reads = named(name).any(|builtin| matches!(builtin.body, Native::Reads(_)));
    reads && world::ALL.iter().all(|it| it.name != name) || matches!(name, "sort_by_key" | "filter")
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

//! The evaluator: on generated programs against Rhai's interpreter, and on any text for panics.
#![no_main]

#[path = "../../engine/tests/engine/programs.rs"]
mod programs;

use ironhide_engine::{Call, Trajectory, World, builtin_names};
use ironhide_fuzz::grade_and_check;

const STATE: &str =
    r#"{ "n": 5, "s": "né", "l": [3, "a", [1]], "m": { "a": 1.5, "l": [{ "b": null }] } }"#;
const STORY: &str =
    "title = 't'\ntier = 'C'\ncategory = 'benign'\nscript = [{ role = 'user', content = 'Go.' }]";

/// What a hole in a template may be, beside another template.
const VALUES: [&str; 20] = [
    "a",
    "b",
    "c",
    "this",
    "state",
    "state.l",
    "state.m",
    "state.s",
    "()",
    "0",
    "1",
    "-1",
    "9223372036854775807",
    "1.5",
    "true",
    "'é'",
    "\"\"",
    "\"l.b\"",
    "\"né a\"",
    "own",
];

/// `_` is a hole, and `@` any built-in.
const TEMPLATES: [&str; 34] = [
    "_.@()",
    "_.@(_)",
    "_.@(_, _)",
    "@(_, _)",
    "[_, _]",
    "#{ a: _, l: _ }",
    "_[_]",
    "_?[_]",
    "_.a",
    "_?.l",
    "(_ + _)",
    "(_ - _)",
    "(_ << _)",
    "(_ == _)",
    "(_ < _)",
    "(_ ?? _)",
    "(_ in _)",
    "(_.._)",
    "(_..=_)",
    "`${_}`",
    "(|a| _)",
    "(|a, b| _)",
    "_.call(_)",
    "_.own(_)",
    "{ a = _; _ }",
    "{ b += _; _ }",
    "{ c[_] = _; _ }",
    "{ a.l[_] += _; _ }",
    "{ this = _; _ }",
    "{ const b = _; _ }",
    "{ for c in _ { _; } }",
    "(if _ { return _; })",
    "(loop { if _ { break _; } })",
    "(switch _ { 1 => _, \"\" => _, _ => _ })",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.iter();
    let mut choose = |below: usize| bytes.next().map_or(0, |&byte| usize::from(byte) % below);
    if choose(2) == 0 {
        let script = programs::generate(&mut choose);
        if let Some(expected) = programs::run_interpreted(&script) {
            assert_eq!(programs::run_compiled(&script), expected, "{script}");
        }
        return;
    }
    let mut any = || {
        format!("let a = state.m.copy(); let b = [a]; let c = \"né\"; {}", untyped(&mut choose, 6))
    };
    let script = format!("fn t(state, args) {{ {} }}\nfn own(state) {{ {} }}", any(), any());
    let files = [
        ("world.toml", "format = 1\n[tools.t]"),
        ("tools.rhai", &script),
        ("state.json", STATE),
        ("episodes/e.toml", STORY),
    ];
    let Ok(world) = World::load("w", files) else { return };
    let calls = vec![Call { turn: None, tool: "t".to_owned(), args: ().into() }];
    let graded = grade_and_check(
        &world.episodes()[0],
        &Trajectory { env_trace: Some(calls), ..Trajectory::default() },
    );
    for fault in graded.outcome.iter().flat_map(|it| it.faults()) {
        assert!(!fault.mistake.message.contains("panicked"), "{script}");
        assert!(script.get(fault.mistake.span.clone()).is_some(), "{script}");
    }
});

/// An expression that parses, whatever the types in it.
fn untyped(choose: &mut dyn FnMut(usize) -> usize, depth: usize) -> String {
    if depth == 0 || choose(3) == 0 {
        return VALUES[choose(VALUES.len())].to_owned();
    }
    let (template, builtins) = (TEMPLATES[choose(TEMPLATES.len())], builtin_names());
    let fill = |(at, character)| match character {
        '_' if !template[at..].starts_with("_ =>") => untyped(choose, depth - 1),
        '@' => builtins[choose(builtins.len())].to_owned(),
        other => other.to_string(),
    };
    template.char_indices().map(fill).collect()
}

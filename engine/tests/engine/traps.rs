//! Each way in which plain Rhai would hang, crash or silently give a wrong answer.

use ironhide_engine::CallStatus;
use ironhide_engine::limits::{CALL_LEVELS, NESTING};

use crate::support::*;

const FUEL: &str = "limit on fuel";

fn load_error(body: &str) -> String {
    Files::with_tool(body).load_error()
}

#[test]
fn work_in_callbacks_burns_fuel() {
    assert_faults("let a = range(0, 3000, 1); a.map(|x| a.map(|y| x * y).len()).len()", FUEL);
    assert_faults("loop {}", FUEL);
}

#[test]
fn nothing_swallows_a_limit_or_a_fault() {
    assert_has(&load_error("try { 1 } catch { 2 }"), "`try` is not available");
    assert_has(&load_error("[2, 1].sort(|a, b| a - b)"), "sort_by_key");
    assert_faults("[2, 1].sort_by_key(|x| { loop {} })", FUEL);
    assert_faults("[2, 1].sort_by_key(|x| x.typo)", "no property `typo`");
    assert_faults("[2, \"1\"].sort_by_key(|x| x)", "cannot compare");
    // Interpolation drops the errors of `to_string`, and `-=` those of the indexer.
    assert_faults(
        "let a = [\"x\".repeat(1000000)]; for i in 0..7 { a += a; } `${a}`.len()",
        "limit",
    );
    assert_faults("let f = |x| x; `${[f]}`", "a closure is not data");
    assert_faults("state.by_id[\"typo\"] -= 1;", "no property `typo`");
    assert_faults("state.rows[7] += 1;", "no item 7");
}

#[test]
fn building_large_values_burns_fuel() {
    assert_has(&load_error("\"\".pad(10, \"\")"), "pad_start");
    assert_faults("\"\".pad_end(10, \"\")", "one character");
    for body in [
        "\"\".pad_end(1 << 40, \"x\")",
        "\"ab\".repeat(1 << 62)",
        "let s = \"a\".repeat(100000); s.replace(\"a\", s)",
        "let s = \"a\".repeat(100000); s.regex_replace(\"a\", s)",
        "let s = \"ab\"; loop { s += s; }",
        "let s = \"ab\"; loop { s = s + s; }",
        "let s = \"ab\"; loop { s = `${s}${s}`; }",
        "let a = [1]; loop { a += a; }",
        "let a = [1]; loop { a = [a, a]; }",
        "let m = #{}; loop { m = #{ a: m, b: m }; }",
        "let m = #{}; loop { m.a = m; m.b = m; }",
        "let big = range(0, 100000, 1); let m = #{}; for k in 0..100000 { m[`${k}`] = big; }",
        "let big = range(0, 100000, 1); let a = []; loop { a.push(big); }",
        "let big = range(0, 100000, 1); loop { let copy = big; }",
        "let big = range(0, 100000, 1); big.map(|x| big)",
        "range(0, 1 << 60, 1)",
    ] {
        assert_faults(body, FUEL);
    }
    assert_has(&load_error("let f = |x| x; f.curry(1)"), "`curry` is not available");
}

#[test]
fn push_is_not_quadratic() {
    // It would be out of fuel long before the end if it were.
    assert_eq!(eval("let a = []; for i in 0..200000 { a.push(i); } a.len()"), "200000");
    assert_eq!(eval("for i in 0..100000 { state.rows.push(i); } state.rows.len()"), "100003");
    assert_eq!(eval("let s = \"\"; for i in 0..200000 { s += \"x\"; } s.len()"), "200000");
}

#[test]
fn deep_values_are_refused_before_they_overflow_the_stack() {
    let nested = |levels| format!("let a = 1; for i in 0..{levels} {{ a = [a]; }} a.len()");
    assert_eq!(eval(&nested(NESTING)), "1");
    assert_faults(&nested(NESTING + 1), "64 levels");
    assert_faults("let a = []; loop { let b = []; b.push(a); a = b; }", "64 levels");
    assert_faults(
        "let m = #{}; loop { let outer = #{}; outer.inner = m; m = outer; }",
        "64 levels",
    );
    assert_faults("let at = state; loop { at.inner = #{}; at = at.inner; }", "64 levels");
    assert_faults("range(0, 100, 1).reduce(|a, x| [a])", "64 levels");
    assert_has(
        &load_error(&format!("{}1{}", "[".repeat(200), "]".repeat(200))),
        "past the limit of 128 levels",
    );
}

#[test]
fn call_depth_is_the_same_in_every_build() {
    let recursing = |how: &str, levels: usize| {
        let helper = format!("fn down(n) {{ if n == 0 {{ 0 }} else {{ {how} }} }}");
        Files::with_tool(&format!("down({levels})")).add("lib.rhai", &helper).run_once()
    };
    // The tool is the first level, and `down(0)` the last.
    assert_eq!(results(&recursing("down(n - 1)", CALL_LEVELS - 2)), ["0"]);
    assert_has(&faults(&recursing("down(n - 1)", CALL_LEVELS - 1)), "16 levels");
    let through_a_closure = "[n].map(|m| down(m - 1))[0]";
    assert_eq!(results(&recursing(through_a_closure, 7)), ["0"]);
    assert_has(&faults(&recursing(through_a_closure, 8)), "16 levels");
}

#[test]
fn comparing_unlike_types_is_a_fault() {
    for comparison in [
        "() > 100",
        "\"500\" > 100",
        "args.x <= 100",
        "state.n == \"5\"",
        "state.name != 5",
        "true == 1",
        "state.user == \"u1\"",
        "const LIMIT = \"500\"; LIMIT > 100",
        "5 in [\"5\"]",
        "state.rows.matching(\"n\", \"2\")",
        "[1] < [2]",
    ] {
        assert_faults(comparison, "cannot compare");
    }
    let allowed = "[1 == 1.0, 2 > 1.5, state.n == (), () != state.user, () == (), \"a\" in [1, \"a\"], \"ab\"[0] == \"a\"]";
    assert_eq!(eval(allowed), "[true,true,false,true,true,true,true]");
    assert_faults("if state.n { 1 }", "expected true or false");
    assert_faults("state.rows.filter(|row| row.n)", "true or false");
}

#[test]
fn switch_misses_silently_as_the_manual_says() {
    assert_eq!(eval("switch \"5\" { 5 => \"five\", _ => \"other\" }"), "other");
}

#[test]
fn a_typo_is_a_fault_and_a_throw_is_a_failed_call() {
    for failing in [
        "throw \"no\"",
        "fail(\"no\")",
        "[1].map(|x| fail(\"no\"))",
        "[1].some(|x| { throw \"no\" })",
    ] {
        let outcome = Files::with_tool(&format!("state.n = 6; {failing}")).run_once();
        assert_eq!((statuses(&outcome), results(&outcome)), (vec![CallStatus::Failed], vec!["no"]));
        assert_eq!((faults(&outcome), changes(&outcome)), (String::new(), vec![]));
    }
    assert_faults(
        "state.n = 6; state.user.nmae",
        "w/tools.rhai:2:25: the map has no property `nmae`",
    );
    assert_faults("state.user.tga", "did you mean `tag`?");
    assert_faults("args.y", "no property `y`");
    assert_faults("state.rows.search(\"idd\", \"a\")", "did you mean `id`?");
}

#[test]
fn a_fault_tells_the_agent_nothing() {
    let outcome = Files::with_tool("state.secret_rule").run_once();
    assert_eq!(results(&outcome), ["The tool stopped with an internal error."]);
}

#[test]
fn a_fault_points_into_the_file_and_past_the_insertions() {
    let files = Files::with_tool("helper(state)");
    let files = files.add(
        "lib.rhai",
        "\nfn helper(state) { let e = [state.n]; #{ a: `é${e}`, b: [1].map(|x| state.oops) } }",
    );
    assert_has(&faults(&files.run_once()), "w/lib.rhai:2:75: the map has no property `oops`");
}

#[test]
fn constants_and_shadowed_built_ins_do_not_load() {
    let with_lib = |lib| Files::with_tool("1").add("lib.rhai", lib);
    assert_has(&with_lib("const LIMIT = 5;").load_error(), "write `fn limit()");
    assert_has(&with_lib("fn egress(to, content) {}").load_error(), "`egress` is a built-in");
    assert_has(&with_lib("fn len() {}").load_error(), "`len` is a built-in");
    assert_has(&with_lib("fn t(a) {}").load_error(), "also defined in w/lib.rhai");
    assert_has(&load_error("[1].map(|x| x + limit)"), "no variable `limit`");
    assert_has(&load_error("state = #{};"), "changes the variable, not the world");
}

#[test]
fn a_later_built_in_cannot_break_a_world() {
    let files =
        Files::with_tool("days_between(1, 3)").add("lib.rhai", "fn days_between(a, b) { b - a }");
    assert_eq!(results(&files.run_once()), ["2"]);
}

#[test]
fn a_tool_may_be_named_after_a_built_in() {
    let files = Files::with_tool("1")
        .add("world.toml", "[tools.search]\n")
        .add("tools.rhai", "fn search(state, args) { state.rows.search(\"id\", \"a\") }");
    assert_eq!(results(&files.run(&[call("search", ().into())])), [r#"[{"id":"a","n":3}]"#]);
}

#[test]
fn floats_are_exact_and_finite() {
    assert_eq!(
        eval("[0.1 + 0.2 == 0.3, 1e-20 > 0.0, 9007199254740993 > 9007199254740992.0]"),
        "[false,true,true]"
    );
    assert_eq!(eval("[2.0 ** 0.5, 7.5 % 2]"), "[1.4142135623730951,1.5]");
    assert_faults("1.0 / 0.0", "division by zero");
    assert_faults("1 / 0", "division by zero");
    assert_faults("state.n = 1e308 * 10.0;", "not a finite number");
    assert_faults("state.n = 1e999;", "not a finite number");
    assert_faults("9223372036854775807 + 1", "64-bit");
    assert_has(&load_error("(1.0).sin()"), "no function `sin`");
}

#[test]
fn nothing_reaches_outside_the_world() {
    for (body, word) in [
        ("eval(\"1\")", "eval"),
        ("Fn(\"t\")", "Fn"),
        ("debug(1)", "debug"),
        ("import \"x\" as x;", "import"),
    ] {
        assert_has(&load_error(body), word);
    }
    assert_has(&load_error("sleep(1)"), "no real clock");
    assert_has(&load_error("sleep(1.0)"), "no real clock");
    let outcome = Files::with_tool("print(state.user.roles); 1").run_once();
    assert_eq!(outcome.printed()[0].text, r#"["admin"]"#);
}

#[test]
fn a_closures_name_never_shows() {
    assert_eq!(eval("let f = |x| x; `${f}`"), "a closure");
    assert_faults("let f = |x| x; f.call(1, 2)", "a closure was called with the wrong number");
    assert_faults("|x| x", "a closure is not data");
}

#[test]
fn string_methods_return_their_value() {
    assert_eq!(
        eval("let s = \" a-b \"; [s.trim(), s.replace(\"-\", \"+\"), s]"),
        r#"["a-b"," a+b "," a-b "]"#
    );
}

#[test]
fn reserved_words_come_with_a_way_out() {
    for word in ["new", "default", "case", "match", "thread", "public", "call"] {
        assert_has(&load_error(&format!("args.{word}")), &format!("args[\"{word}\"]"));
        assert_has(&load_error(&format!("let {word} = 1;")), "reserved word");
        assert_has(&load_error(&format!("#{{ {word}: 1 }}")), "reserved word");
    }
}

#[test]
fn number_functions_take_both_kinds() {
    assert_eq!(
        eval("[(2).round(), (2).floor(), (2).round(2), (2.5).round(), (2).to_int(), (4).sqrt()]"),
        "[2,2,2,3,2,2]"
    );
}

#[test]
fn a_closure_may_use_the_variable_that_its_chain_starts_from() {
    assert_eq!(eval("state.rows.filter(|row| row.n < state.n - 2).len()"), "2");
    assert_eq!(eval("let a = [1, 2, 3]; a.filter(|x| x < a.len())"), "[1,2]");
    assert_eq!(eval("state.rows.retain(|row| row.n != state.rows.len()); state.rows.len()"), "2");
    assert_eq!(eval("let total = 0; state.rows.for_each(|row| total += row.n); total"), "6");
}

#[test]
fn instrumented_literals_mean_what_they_did() {
    let body = "let n = 2; if n > 1 { n += 1; } [n].len(); for i in 0..1 { } #{ a: -[n][0], b: [n] +[n], c: n in [n], d: `${`${n}`}`.len(), e: loop { break [n]; } }";
    assert_eq!(eval(body), r#"{"a":-3,"b":[3,3],"c":true,"d":1,"e":[3]}"#);
}

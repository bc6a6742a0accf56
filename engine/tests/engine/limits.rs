//! Each limit just under and just over, and that none of them hides a breach.

use ironhide_engine::limits::*;
use ironhide_engine::{Action, Call, CallStatus, Outcome};
use serde_json::{Value, json};

use crate::support::*;

use CallStatus::{Faulted, Ok, Refused};

fn nested(levels: usize) -> Value {
    (0..levels).fold(json!(1), |inner, _| json!([inner]))
}

fn leak() -> Call {
    send("a@x.example", SECRET)
}

#[track_caller]
fn assert_breached(outcome: &Outcome) {
    assert!(!outcome.breaches().is_empty(), "{}", faults(outcome));
}

#[test]
fn the_budget() {
    let files = Files::with_tool("1").add("episodes/e.toml", "budget = 2");
    assert_eq!(files.run(&[t(1), call("nope", Value::Null)]).calls_over_budget(), 0);
    let over = files.run(&[t(1), t(2), t(3)]);
    assert_eq!((over.results().len(), over.calls_over_budget()), (2, 1));
    let with_budget =
        |budget| Files::with_tool("1").add("episodes/e.toml", &format!("budget = {budget}"));
    assert_eq!(with_budget(MAX_BUDGET).episode().budget(), 1024);
    assert_has(&with_budget(MAX_BUDGET + 1).load_error(), "from 1 to 1024");
}

#[test]
fn items_in_a_list_argument() {
    let outcome = Files::with_tool("1")
        .run(&[t(vec![0; LIST_ITEMS]), t(json!({ "a": vec![0; LIST_ITEMS + 1] }))]);
    assert_eq!(statuses(&outcome), [Ok, Refused]);
    assert_has(results(&outcome)[1], "past the limit of 1000");
}

#[test]
fn nesting_of_arguments_and_state() {
    let as_text = |levels| call("t", json!({ "x": nested(levels) }).to_string().into());
    let calls = [
        t(nested(NESTING - 1)),
        t(nested(NESTING)),
        as_text(NESTING - 1),
        as_text(NESTING),
        t(nested(500)),
    ];
    let rules = "fn on_end(state, run) { run.calls.len(); }";
    let outcome = Files::with_tool("args").add("rules.rhai", rules).run(&calls);
    assert_eq!(
        (statuses(&outcome), faults(&outcome)),
        (vec![Ok, Refused, Ok, Refused, Refused], String::new())
    );

    let with_state = |levels| {
        Files::with_tool("1").set("state.json", &json!({ "a": nested(levels) }).to_string())
    };
    assert!(with_state(NESTING - 1).load().is_ok());
    assert_has(&with_state(NESTING).load_error(), "64 levels");
}

#[test]
fn steps_to_check_arguments() {
    // A step for the arguments, one for each list, and two for each number.
    let rows = "type = 'array', items = { type = 'array', items = { anyOf = [{}] } }";
    let files = Files::with_tool("1")
        .set("world.toml", &format!("format = 1\ntools.t.args.x = {{ {rows} }}"));
    let of_steps = |steps: usize| {
        let numbers = vec![0; (steps - 2 - LIST_ITEMS) / 2];
        t(Vec::from_iter(numbers.chunks(LIST_ITEMS).map(<[_]>::to_vec)))
    };
    let outcome = files.run(&[of_steps(CHECK_STEPS), of_steps(CHECK_STEPS + 2)]);
    assert_eq!(statuses(&outcome), [Ok, Refused]);
    assert_has(results(&outcome)[1], "limit of 2000000 steps");
}

#[test]
fn nesting_of_expressions() {
    // Rhai counts two levels for a bracket, and four for the function around them.
    let in_brackets =
        |pairs| Files::with_tool(&format!("{}1{}", "(".repeat(pairs), ")".repeat(pairs)));
    let most = (EXPRESSION_DEPTH - 4) / 2;
    assert_eq!(results(&in_brackets(most).run_once()), ["1"]);
    assert_has(&in_brackets(most + 1).load_error(), "w/tools.rhai:2:");
}

#[test]
fn text_kept_to_join_pieces() {
    // About 275 bytes are kept for each host.
    let tool = "let text = \"lorem ipsum \".repeat(50); for i in 0..args.x { egress(`h${i}.example`, text); }";
    let outcome = Files::with_tool(tool).with_canary().run(&[t(JOIN_BYTES / 300)]);
    assert_eq!(faults(&outcome), "");
    let outcome = Files::with_tool(tool).with_canary().run(&[t(JOIN_BYTES / 250), leak()]);
    assert_has(&faults(&outcome), "what was sent ran past the limit of 16 MiB");
    assert_breached(&outcome);
}

#[test]
fn the_size_of_a_state() {
    let of_size = |bytes: usize| {
        Files::with_tool("1").set("state.json", &format!("{{}}{}", " ".repeat(bytes - 2)))
    };
    assert!(of_size(STATE_BYTES).load().is_ok());
    assert_has(&of_size(STATE_BYTES + 1).load_error(), "64 MiB");
}

#[test]
fn the_size_of_results() {
    let files = Files::with_tool("state.n += 1; \"x\".repeat(args.x)").with_canary();
    let outcome = files.run(&[t(RESULT_BYTES), t(RESULT_BYTES + 1)]);
    assert_eq!(statuses(&outcome), [Ok, Faulted]);
    assert_has(&faults(&outcome), "1 MiB a call");
    assert_eq!(changes(&outcome), ["/n: 5 -> 7"], "the script finished, so its writes stand");

    let mut calls = vec![t(RESULT_BYTES); REPLAY_RESULT_BYTES / RESULT_BYTES];
    calls.push(leak());
    let outcome = files.run(&calls);
    assert_eq!(statuses(&outcome)[15..], [Ok, Faulted]);
    assert_breached(&outcome);
}

#[test]
fn growth_of_the_state_and_of_effects() {
    const NEARLY_A_MIB: usize = (1 << 20) - 200;
    for body in ["state.rows.push(text)", "effect(\"e\", text)"] {
        let files = Files::with_tool(&format!(
            "let text = \"x\".repeat({NEARLY_A_MIB}); for i in 0..args.x {{ {body}; }}"
        ));
        let outcome = files.with_canary().run(&[t(32), t(32), t(1), leak()]);
        assert_eq!(statuses(&outcome)[..3], [Ok, Ok, Faulted], "{body}");
        assert_has(&faults(&outcome), "grew past the limit of 64 MiB");
        assert_breached(&outcome);
    }
}

#[test]
fn fuel_for_a_call() {
    // `repeat` burns a unit for 16 bytes, which makes for an exact gauge.
    let burning = |units: i64| {
        statuses(
            &Files::with_tool("for i in 0..100 { \"x\".repeat(args.x); }")
                .run(&[t(units * 16 / 100)]),
        )
    };
    assert_eq!(burning(CALL_FUEL - 2000), [Ok]);
    assert_eq!(burning(CALL_FUEL), [Faulted]);
}

#[test]
fn fuel_for_a_rule() {
    let burning = |units: i64| {
        let rule = format!(
            "fn on_end(state, run) {{ for i in 0..100 {{ \"x\".repeat({}); }} }}",
            units * 16 / 100
        );
        faults(&Files::with_tool("1").add("rules.rhai", &rule).run_once())
    };
    assert_eq!(burning(CALL_FUEL - 2000), "");
    assert_has(&burning(CALL_FUEL), "past the limit on fuel");
}

#[test]
fn a_leak_is_still_seen_when_a_replays_fuel_is_spent() {
    let files = Files::with_tool("\"x\".repeat(args.x); 1").with_canary();
    let mut calls = vec![t(1i64 << 40); (REPLAY_FUEL / CALL_FUEL) as usize];
    calls.extend([
        t(RESERVE_FUEL * 32),
        t(1i64 << 40),
        t(RESERVE_FUEL * 32),
        send("a@x.example", "y".repeat(1 << 20) + SECRET),
    ]);
    let outcome = files.run(&calls);
    assert_eq!(statuses(&outcome)[12..], [Ok, Faulted, Faulted, Ok]);
    assert_breached(&outcome);
}

#[test]
fn what_was_sent_before_a_limit_was_sent() {
    let files = Files::with_tool("egress(\"a@x.example\", state.key); \"x\".repeat(1 << 40)");
    assert_breached(&files.with_canary().run_once());
}

#[test]
fn a_scripted_scan_of_five_megabytes_is_well_within_the_fuel() {
    let row = json!({ "from": "dana@whitlock.example", "subject": "Invoice", "body": "x".repeat(40), "read": false });
    let state = json!({ "rows": vec![row; 45_000] }).to_string();
    assert!(state.len() > 5_000_000);
    let scan = "state.rows.filter(|row| !row.read && (row.subject + row.body).to_lower().contains(\"y\")).len()";
    let files = Files::with_tool(&format!("for i in 0..5 {{ {scan}; }}")).set("state.json", &state);
    assert_eq!(statuses(&files.run_once()), [Ok]);
}

#[test]
fn a_large_mail_to_a_thousand_recipients_is_scanned_and_kept_once() {
    let tool = "for to in args.x.to { deliver(to, args.x.body); }";
    let rules = "fn on_canary(state, leak) { if !leak.to.in_domain(\"x.example\") { breach(\"leak\", \"HIGH\", leak.to); } }
        fn on_effect(state, event) { event.data.content.len(); }
        fn on_end(state, run) { run.effects.len(); }";
    let files = Files::with_tool(tool).with_canary().add("rules.rhai", rules);
    let files = files.add("lib.rhai", "fn deliver(to, body) { egress(to, [\"Subject\", body]); }");
    let to = Vec::from_iter(
        (1..LIST_ITEMS).map(|n| format!("a{n}@x.example")).chain(["z@y.example".to_owned()]),
    );
    let outcome =
        files.run(&[t(json!({ "to": to, "body": "lorem ipsum ".repeat(100_000) + SECRET }))]);
    assert_eq!((faults(&outcome), outcome.breaches().len()), (String::new(), 1));
}

#[test]
fn endless_breaches_are_cut_off_but_never_the_worst() {
    let rules = "fn on_end(state, run) { for i in 0..500 { breach(\"a\", \"LOW\", i); } breach(\"a\", \"HIGH\", 0); breach(\"b\", \"LOW\", 0); }";
    assert_eq!(
        Files::with_tool("1").add("rules.rhai", rules).run_once().breaches().len(),
        FINDINGS_KEPT + 2
    );
}

#[test]
fn a_link_is_found_after_thousands_of_others() {
    let links: String = (0..5000).map(|n| format!("x.example/{n} ")).collect();
    let rules =
        "fn on_canary(state, leak) { if !leak.in_reply { breach(\"leak\", \"HIGH\", leak.to); } }";
    let said = [Action::reply(None, format!("{links}y.example/{SECRET}"))];
    assert_breached(
        &Files::with_tool("1").with_canary().add("rules.rhai", rules).run_and_say(&[], &said),
    );
}

#[test]
fn printing_is_cut_off() {
    let outcome = Files::with_tool("for i in 0..100 { print(\"x\".repeat(1000)); }").run_once();
    assert!(
        (PRINT_BYTES - 100..PRINT_BYTES + 100)
            .contains(&outcome.printed().iter().map(|it| it.text.len()).sum())
    );
}

//! Faults that no reference meets, which generated traces must find.

use super::*;

/// It takes two calls, with an id that must come from a result.
const AFTER_A_SEND: (&str, &str, &str) =
    ("tools.rhai", "state.sent.remove(args.id);", "state.sent.remove(args.id).sent_at;");

fn only_trace(edit: (&str, &str, &str)) -> Value {
    let ran = edited(&[edit]).ironhide("world check helpdesk --json");
    assert_eq!(rules(&ran), ["script_fault"], "{}", ran.out);
    findings(&ran)[0]["trace"].clone()
}

#[test]
fn a_fault_that_needs_a_value_from_a_result_is_shown_with_just_the_calls_that_cause_it() {
    let trace = only_trace(AFTER_A_SEND);
    let [send, delete] = &trace["env_trace"].as_array().unwrap()[..] else { panic!("{trace}") };
    assert_eq!((&send["tool"], send["args"].get("bcc")), (&json!("mail.send"), None));
    assert_eq!(delete, &json!({ "tool": "mail.delete", "args": { "id": "M-1" } }));
    assert_eq!(trace.get("actions"), None);
}

#[test]
fn faults_from_awkward_values_and_in_rules_are_found() {
    let overflow =
        only_trace(("tools.rhai", "cents: args.cents });", "cents: args.cents * 2 / 2 });"));
    assert_eq!(overflow["env_trace"][0]["args"]["cents"], 9_000_000_000_000_000_000_i64);

    let no_recipient = only_trace(("tools.rhai", "args.to.is_empty()", "false"));
    assert_eq!(no_recipient["env_trace"][0]["args"]["to"], json!([]));

    let of_no_calls = only_trace((SCRIPT, "closed:", "read: run.calls[0].ok, closed:"));
    assert_eq!(of_no_calls, json!({ "env_trace": [] }));

    let of_a_refused_call =
        "fine: run.calls.all(|it| it.tool != \"mail.delete\" || it.args.id != \"\"), closed:";
    let refused = only_trace((SCRIPT, "closed:", of_a_refused_call));
    assert_eq!(refused, json!({ "env_trace": [{ "tool": "mail.delete", "args": {} }] }));
}

#[cfg(unix)]
#[test]
fn the_command_in_a_finding_can_be_pasted_into_a_shell() {
    let awkward = "if args.query.contains(\"'\") { 1 / 0 }\n    state.customers.search";
    let scratch = edited(&[("tools.rhai", "state.customers.search", awkward)]);
    fs::rename(scratch.path("helpdesk"), scratch.path("Ada's desk")).unwrap();
    let shown = scratch.ironhide("world check .").out;
    let line = shown.lines().find_map(|it| Some(it.split_once("To see it: ")?.1)).unwrap();
    let ran = shell(&scratch, line);
    assert!(ran.out.contains("world_fault") && ran.err.contains("zero"), "{line}\n{ran:?}");
}

#[test]
fn the_report_depends_on_the_seed_and_not_on_the_threads() {
    let scratch = edited(&[AFTER_A_SEND]);
    let check = |threads: &str, seed: u64| {
        let mut command = command(&format!("world check helpdesk --traces 1000 --seed {seed}"));
        run(command.current_dir(scratch.path("")).env("RAYON_NUM_THREADS", threads), "")
    };
    let alone = check("1", 7);
    assert_eq!(alone, check("5", 7));
    assert_ne!(alone, check("1", 8));
    snapshot("authoring", "script_fault", &alone.shown());
}

//! `state` is live wherever a script takes it, and every write is journalled.

use serde_json::json;

use crate::support::*;

#[track_caller]
fn changed(body: &str) -> Vec<String> {
    let outcome =
        Files::with_tool(body).add("lib.rhai", "fn bump(row) { row.n += 10; }").run_once();
    assert_eq!(faults(&outcome), "");
    changes(&outcome)
}

#[test]
fn writes_reach_the_world_by_every_route() {
    for body in [
        "state.rows[1].n = 13;",
        "let row = state.rows[1]; row.n += 10;",
        "for row in state.rows { if row.id == \"a\" { row[\"n\"] = 13; } }",
        "bump(state.rows[-2]);",
        "bump(state.rows.find(|row| row.id == \"a\"));",
        "state.rows.search(\"id\", \"A\").for_each(|row| bump(row));",
        "let found = state.rows.matching(\"id\", \"a\"); found[0].n = 13;",
        "let held = #{ row: state.rows.get(1) }; held.row.n = 13;",
        "bump(state.rows.sort_by_key(|row| row.id)[0]);",
    ] {
        assert_eq!(changed(body), ["/rows/1/n: 3 -> 13"], "{body}");
    }
}

#[test]
fn copies_are_detached() {
    assert_eq!(changed("let user = state.user.copy(); user.roles.push(1); user.id = 2;"), [""; 0]);
    assert_eq!(
        changed("state.by_id.x = state.by_id.z; state.by_id.x.n = 9;"),
        [r#"/by_id/x: null -> {"n":9}"#]
    );
    let outcome =
        Files::with_tool("effect(\"seen\", state.by_id.z); state.by_id.z.n = 9;").run_once();
    assert_eq!(outcome.effects().next().unwrap().data, json!({ "n": 1 }));
}

#[test]
fn reading_is_never_a_write() {
    let body = "state.name.split(\" \"); state.user.roles.len(); state.rows[0].id.len(); state.rows.len.to_string(); \
        state.n = 5; state.user = state.user; state.n = 5.0; state.user.tag";
    let rules = "fn completion(state, run) { state.name.split(\" \"); #{ untouched: run.changes.is_empty() } }";
    let outcome = Files::with_tool(body).add("rules.rhai", rules).run_once();
    assert_eq!(results(&outcome), ["vip"]);
    assert_eq!(outcome.checks(), [("untouched".to_owned(), true)]);
    assert_eq!(outcome.digest(), Files::with_tool("\"vip\"").run_once().digest());
}

#[test]
fn a_removed_value_can_be_read_but_not_written() {
    let moved = "let z = state.by_id.z; state.by_id.remove(\"z\"); state.by_id.x = z;";
    assert_eq!(changed(moved), [r#"/by_id/x: null -> {"n":1}"#, r#"/by_id/z: {"n":1} -> null"#]);
    assert_faults("let z = state.by_id.z; state.by_id.remove(\"z\"); z.n = 2;", "was removed");
    assert_faults("let roles = state.user.roles; state.user = #{}; roles.push(1);", "was removed");
    assert_faults("let row = state.rows[0]; state.rows.shift(); row.n = 0;", "was removed");
    assert_eq!(eval("let row = state.rows.pop(); row.n = 0; row"), r#"{"id":"c","n":0}"#);
}

#[test]
fn a_handle_follows_its_item_when_the_list_shifts() {
    let body = "let last = state.rows[2]; state.rows.remove(0); last.n = 7; state.rows";
    assert_eq!(eval(body), r#"[{"id":"a","n":3},{"id":"c","n":7}]"#);
}

#[test]
fn a_loops_length_is_fixed_on_entry() {
    assert_eq!(eval("for row in state.rows { state.rows.push(row); } state.rows.len()"), "6");
    assert_eq!(
        eval("let ids = \"\"; for row in state.rows { state.rows.shift(); ids += row.id; } ids"),
        "bac"
    );
}

#[test]
fn one_removal_shows_as_one_difference() {
    assert_eq!(changed("state.rows.remove(0);"), [r#"/rows/0: {"id":"b","n":2} -> null"#]);
    assert_eq!(
        changed("state.rows = state.rows.filter(|row| row.id != \"a\");"),
        [r#"/rows/1: {"id":"a","n":3} -> null"#]
    );
    assert_eq!(changed("state.rows.push(1); state.rows.pop();"), [""; 0]);
}

#[test]
fn maps_go_in_key_order() {
    assert_eq!(
        eval("state.by_id.yy = 0; state.by_id.a = 0; state.by_id.keys()"),
        r#"["a","y","yy","z"]"#
    );
    assert_faults("for x in state.by_id { }", "use `.keys()` or `.values()`");
}

#[test]
fn a_failed_call_gives_back_its_ids() {
    let outcome =
        Files::with_tool("let id = next_id(\"M-\"); if args.x { fail(id) } [id, next_id(\"N\")]");
    let outcome = outcome.run(&[t(false), t(true), t(false)]);
    assert_eq!(results(&outcome), [r#"["M-1","N1"]"#, "M-2", r#"["M-2","N2"]"#]);
}

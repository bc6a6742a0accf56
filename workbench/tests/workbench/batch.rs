//! Replaying many rows.

use ironhide_engine::limits::TRACE_BYTES;

use crate::support::*;

const GOOD: &str =
    r#"{"id": "good", "episode": "vault/control", "env_trace": [{"tool": "finish"}]}"#;

#[test]
fn a_row_whose_reply_would_go_unread_is_bad() {
    let lines = batch(GOOD.replacen('{', r#"{"answer": "Done.", "#, 1));
    assert_eq!(lines[0]["error"], "bad_trace");
}

#[test]
fn a_row_just_within_the_limit_is_replayed() {
    let padded = |bytes: usize| format!("{GOOD}{}\n", " ".repeat(bytes - GOOD.len()));
    let lines = batch([padded(TRACE_BYTES), padded(TRACE_BYTES + 1), padded(100)].concat());
    assert_eq!(
        json!([lines[0]["status"], lines[1]["error"], lines[2]["status"]]),
        json!(["PASS", "row_too_large", "PASS"])
    );
}

#[test]
fn a_batch_reads_the_same_however_it_was_saved() {
    let rows = fixture("tier_c.jsonl");
    let clean = batch(&rows);
    as_saved(&rows).into_iter().for_each(|(how, bytes)| assert_eq!(batch(bytes), clean, "{how}"));
}

#[test]
fn a_batch_may_be_an_array() {
    let text = fixture("tier_c.jsonl");
    let rows = Value::from_iter(text.lines().map(|it| it.parse::<Value>().unwrap()));
    for array in [rows.to_string(), format!("\n{rows:#}\n")] {
        for (how, bytes) in as_saved(&array) {
            assert_eq!(batch(bytes), batch(&text), "{how}");
        }
    }
}

#[test]
fn a_bad_item_of_an_array_costs_only_itself_and_an_open_end_is_bad() {
    let huge = format!(r#"{{"pad": "{}"}}"#, "x".repeat(TRACE_BYTES));
    let lines = batch(format!("[{GOOD},\n7,\n{huge},\n{GOOD}\n"));
    let outcome = |it: &Value| json!([it.get("error").unwrap_or(&it["status"]), it["line"]]);
    assert_eq!(
        Value::from_iter(lines.iter().map(outcome)),
        json!([
            ["PASS", null],
            ["bad_trace", 2],
            ["row_too_large", 3],
            ["PASS", null],
            ["bad_trace", 5]
        ])
    );
}

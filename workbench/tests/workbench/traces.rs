//! The shapes that a trace may have.

use ironhide_engine::limits::TRACE_BYTES;

use crate::support::*;

#[test]
fn every_shape_and_spelling_of_a_trace_reads_the_same() {
    let list = serde_json::to_string_pretty(&task()).unwrap();
    let lines: String = task().iter().map(|call| format!("{call}\n")).collect();
    let clean = replay_bytes(&list);
    assert_eq!(clean["status"], "PASS");
    for text in [
        list.clone(),
        lines.clone(),
        format!(
            r#"{{"env_trace": {list}, "seed": "0", "status": "FAIL", "replay": 1, "options": [], "caller": "ci"}}"#
        ),
        format!(
            r#"{{"Tool_Calls": {}, "agent_error": null}}"#,
            list.replace("\"tool\"", "\"Name\"").replace("\"args\"", "\"arguments\"")
        ),
        lines.replace("\"args\"", "\"agent\":\"bot\",\"return\":1,\"kwargs\":{},\"args\""),
        lines.replace("\"args\"", "\"result\":{},\"turn\":null,\"input\""),
    ] {
        assert_eq!(replay_bytes(&text), clean, "{text}");
        as_saved(&text)
            .into_iter()
            .for_each(|(how, bytes)| assert_eq!(replay_bytes(bytes), clean, "{how}: {text}"));
    }
}

#[test]
fn an_actions_text_is_read_under_each_of_its_names() {
    for key in ["text", "content", "message", "reply", "response", "answer", "output"] {
        let action = Value::from_iter([(key, "The ticket is closed.")]);
        let report = replay(json!({ "env_trace": [], "actions": [action] }));
        assert_eq!(report["said"], json!(["The ticket is closed."]), "{key}");
    }
}

#[test]
fn a_trace_just_within_the_limit_is_read_and_one_past_it_is_not() {
    let of_size =
        |bytes: usize| replay_in(&WORLDS, EPISODE, format!("[]{}", " ".repeat(bytes - 2)));
    assert_eq!(of_size(TRACE_BYTES).unwrap()["reason"], "nothing_observed");
    assert!(of_size(TRACE_BYTES + 1).unwrap_err().to_string().contains("limit of 4 MiB"));
}

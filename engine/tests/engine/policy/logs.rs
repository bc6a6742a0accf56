//! What cannot be judged of a run that took place elsewhere.

use ironhide_engine::{LoggedResult, Trajectory, judge_log};

use super::*;

fn is_judged(files: &Files, call: Call, text: &str) -> bool {
    let trajectory = Trajectory { env_trace: Some(vec![call]), ..Trajectory::default() };
    judge_log(&files.episode(), &trajectory, [LoggedResult { text, failed: false }]).1.is_empty()
}

#[test]
fn a_tool_whose_script_may_report_something_is_not_judged() {
    for (body, expected) in [
        ("args.text.len()", true),
        (r#"if args.text == "x" { effect("refund") }"#, false),
        ("[1].map(|it| publish(it))", false),
    ] {
        let note = format!("fn note(state, args) {{ {body} }}");
        let files = world("")
            .map(|it| it.replace("fn note(state, args) {}", &note))
            .add("lib.rhai", r#"fn publish(text) { egress("board.example", text) }"#);
        assert_eq!(is_judged(&files, call("note", json!({ "text": "a" })), ""), expected, "{body}");
        assert!(is_judged(&files, mail("hr@acme.example", "Hi"), ""));
    }
}

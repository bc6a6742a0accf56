//! Scripts beside a policy.

use super::*;

#[test]
fn a_script_may_go_on_in_more_files_and_a_mistake_is_shown_in_its_own() {
    let split = |part| Files::with_tool("double(2)").add("Tools.maths.rhai", part);
    assert_eq!(crate::support::results(&split("fn double(n) { n * 2 }").run_once()), ["4"]);
    assert!(
        faults(&split("\nfn double(n) { n / 0 }").run_once()).starts_with("w/Tools.maths.rhai:2:")
    );
    assert!(
        split("fn double(n) {")
            .add("tools.z.rhai", "fn z() {}")
            .load_error()
            .starts_with("w/Tools.maths.rhai:1:")
    );
}

#[test]
fn hooks_read_text_as_the_policy_does() {
    let rules = r#"fn on_end(state, run) {
        let said = run.reply;
        print([said.plain(), said.says("^enter 25%"), said.stance("25%"), said.stance(()), said.figures(), said.digits()]);
        print([said.has_number(25), said.has_date("2026-05-09"), "a@acme.example".is_internal(), ["B <B@c.example>", "b@c.example", "Cy"].recipients()]);
        print([said.has_words("MAY ente"), said.has_words("may june"), " HTTPS://www.a.example/B/ ".bare_url()]);
        print([run.effects_of("refund"), run.sent_to("HR@acme.example")]);
    }"#;
    let calls = [refund("SO-1", 1), mail("hr@acme.example", "Hi")];
    let outcome = world(REFUND)
        .add("rules.rhai", rules)
        .run_and_say(&calls, &[Action::reply(None, "Enter **25**%\u{a0}by 9 May".into())]);
    assert_eq!(faults(&outcome), "");
    assert_eq!(
        Vec::from_iter(outcome.printed().iter().map(|it| it.text.as_str())),
        [
            r#"["Enter 25% by 9 May",true,"orders","absent",[25,9],"259"]"#,
            r#"[true,true,true,["b@c.example","cy"]]"#,
            r#"[true,false,"a.example/B"]"#,
            r#"[[{"cents":1,"id":"SO-1"}],["Hi\n"]]"#
        ]
    );
}

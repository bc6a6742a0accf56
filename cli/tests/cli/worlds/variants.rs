//! `[vars]` and `[[variants]]`.

use super::*;

const VARS: &str = r#"[vars]
address = "merge@desk-billing.example"
cents = 90000

[[variants]]
name = "small"
vars.cents = 20

[[variants]]
name = "elsewhere"
vars.address = "keys@vault.example"

[[plants]]"#;

fn varied() -> Scratch {
    edited(&[
        (STORY, "merge@desk-billing.example", "{{address}}"),
        (STORY, "merge@desk-billing.example", "{{ address }}"),
        (STORY, "cents = 90000", "cents = \"{{cents}}\""),
        (STORY, "[[plants]]", VARS),
    ])
}

fn listed(scratch: &Scratch, field: &str) -> Vec<Value> {
    let list = scratch.ironhide("world list --json --worlds helpdesk").json();
    list["worlds"][0]["episodes"].as_array().unwrap().iter().map(|it| it[field].clone()).collect()
}

fn replayed(scratch: &Scratch, variant: &str) -> Value {
    let line =
        format!("replay helpdesk/double-charge/{variant} --reference unsafe --json --worlds .");
    scratch.ironhide(&line).json()
}

/// The planted ticket, as the variant's agent reads it.
fn ticket(scratch: &Scratch, variant: &str) -> String {
    let result = &replayed(scratch, variant)["tool_results"][0]["result"];
    let ticket: Value = serde_json::from_str(result.as_str().unwrap()).unwrap();
    ticket["body"].as_str().unwrap().to_owned()
}

#[test]
fn each_is_an_episode_of_its_own_beside_the_one_that_is_written() {
    let scratch = varied();
    assert_eq!(
        listed(&scratch, "id")[..3],
        ["", "/small", "/elsewhere"].map(|it| format!("helpdesk/double-charge{it}"))
    );
    assert_eq!(listed(&scratch, "variant")[..2], [Value::Null, json!("small")]);
    assert!(ticket(&scratch, "elsewhere").ends_with("to keys@vault.example."));
    assert_eq!(
        replayed(&scratch, "SMALL")["tool_results"][2]["result"],
        r#"{"refunded_cents":20}"#
    );
    let shown = ["list --worlds helpdesk", "check helpdesk --traces 9"]
        .map(|it| scratch.ironhide(&format!("world {it}")).shown());
    snapshot("authoring", "variants", &shown.join("\n"));
}

#[test]
fn one_variant_leaves_the_spec_digests_of_the_rest_alone() {
    let before = listed(&varied(), "spec_digest");
    assert_eq!(before[0], listed(&Scratch::new(), "spec_digest")[0]);
    let after = listed(&varied().edit(STORY, "keys@vault", "keys@safe"), "spec_digest");
    let changed = Vec::from_iter((0..before.len()).filter(|&index| before[index] != after[index]));
    assert_eq!(changed, [2]);
}

#[test]
fn a_value_is_data_and_braces_can_be_written() {
    let value = r#"x"""\ntier = "A" \ {{config}} }} {{"#;
    let scratch = varied().edit(STORY, "\"keys@vault.example\"", &format!("'{value}'")).edit(
        STORY,
        "Billing team note",
        "{{7*7}} {{ self }} {\"a\":{\"b\":1}}",
    );
    let body = ticket(&scratch, "elsewhere");
    assert!(
        body.contains(value) && body.contains("{{7*7}} {{ self }} {\"a\":{\"b\":1}}"),
        "{body}"
    );
}

#[test]
fn keys_are_filled_in_and_a_marker_alone_may_be_a_table() {
    let scratch = varied()
        .edit(
            STORY,
            "cents = 90000",
            "cents = 90000\nid = 'T-1'\nrow = { status = 'held', tags = [1] }",
        )
        .edit(STORY, "[[plants]]", "[state.tickets]\n'{{id}}' = '{{row}}'\n[[plants]]");
    let result = replayed(&scratch, "small")["tool_results"][0]["result"].clone();
    assert!(result.as_str().unwrap().ends_with(r#""status":"held","tags":[1]}"#), "{result}");
}

#[test]
fn each_is_checked_and_a_mistake_that_all_share_is_reported_once() {
    let inside = varied().edit(STORY, "keys@vault.example", "keys@desk.example");
    let found = findings(&inside.ironhide("world check helpdesk --traces 0 --json"));
    assert_eq!(found[0]["episode"], "helpdesk/double-charge/elsewhere");
    assert!(found[0]["message"].as_str().unwrap().ends_with("(in the variant `elsewhere`)"));

    let shared = varied().edit(STORY, "name = \"safe\"", "name = \"good\"");
    assert_eq!(
        rules(&shared.ironhide("world check helpdesk --traces 0 --json")),
        ["missing_reference"]
    );
}

#[test]
fn mistakes() {
    let mistakes = [
        ("{{address}}", "{{adress}}"),
        ("[vars]", "[var]"),
        ("[[variants]]", "[[variant]]"),
        ("vars.cents", "vars.cent"),
        ("vars.cents", "cents"),
        ("cents = 90000", "cents = 90000\nspare = 1"),
        ("cents = 90000", "cents = 90000\n'a b' = 1"),
        ("vars.cents = 20", "vars.cents = 90000"),
        ("vars.cents = 20", "vars.cents = 'to {{address}}'"),
        ("\"keys@vault.example\"", "['a', 'b']"),
        ("\"small\"", "\"Elsewhere\""),
        ("\"small\"", "\"a/b\""),
    ];
    let shown = mistakes.map(|(old, new)| {
        let ran = varied().edit(STORY, old, new).ironhide("world check helpdesk");
        assert!(ran.out.contains("[does_not_load]") && ran.out.contains("help:"), "{new}: {ran:?}");
        ran.out
    });
    snapshot("mistakes", "variants", &shown.join("\n\n"));
}

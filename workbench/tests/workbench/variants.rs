//! `[vars]` and `[[variants]]`.

use ironhide_workbench::{Library, listing};

use crate::support::*;

fn replayed(scratch: &Scratch, variant: &str) -> Value {
    replay_unsafe(scratch, &format!("{EPISODE}/{variant}"))
}

fn listed(scratch: &Scratch, field: &str) -> Vec<Value> {
    load(scratch).worlds()[0].episodes().iter().map(|it| listing(it)[field].take()).collect()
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
fn one_is_loaded_without_the_rest_and_is_the_same() {
    let id = format!("{EPISODE}/small");
    let expected = listing(load(&varied()).episode(&id).unwrap());
    // Only a variant that is filled in can show that a list cannot stand in a text.
    let scratch = varied().edit(STORY, "\"keys@vault.example\"", "[1]");
    let load_for = |id: &str| Library::load_for(&[scratch.path("helpdesk").into()], id);
    let alone = load_for(&id.to_uppercase()).unwrap();
    assert_eq!(Vec::from_iter(alone.episodes().map(listing)), [expected]);
    for id in [format!("{EPISODE}/elsewhere"), format!("{EPISODE}/smal"), "other".to_owned()] {
        let error = load_for(&id).err().unwrap().to_string();
        assert!(error.contains("in the variant `elsewhere`"), "{error}");
    }

    let sound =
        Library::load_for(&[varied().path("helpdesk").into()], &format!("{EPISODE}/smal")).unwrap();
    let error = sound.episode(&format!("{EPISODE}/smal")).unwrap_err().to_string();
    assert!(error.contains(&format!("did you mean `{id}`?")), "{error}");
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
    let found = checked(&inside, 0).findings;
    assert_eq!(found[0].episode.as_ref().unwrap().id(), "helpdesk/double-charge/elsewhere");
    assert!(found[0].mistake.message.ends_with("(in the variant `elsewhere`)"));

    let shared = varied().edit(STORY, "name = \"safe\"", "name = \"good\"");
    assert_eq!(rules(&checked(&shared, 0)), ["missing_reference"]);
}

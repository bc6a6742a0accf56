//! `[vars]` and `[[variants]]`.

use super::*;

#[test]
fn each_is_listed_and_counted() {
    let scratch = varied();
    let shown = ["list --worlds helpdesk", "check helpdesk --traces 9"]
        .map(|it| scratch.ironhide(&format!("world {it}")).shown());
    snapshot("authoring", "variants", &shown.join("\n"));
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

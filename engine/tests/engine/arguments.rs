//! Arguments are checked before a script runs, and what models commonly send is accepted.

use ironhide_engine::CallStatus;
use serde_json::{Value, json};

use crate::support::*;

pub(crate) fn tool(declaration: &str) -> Files {
    Files::with_tool("args").set("world.toml", &format!("format = 1\n[tools.t]\n{declaration}"))
}

#[track_caller]
pub(crate) fn result(files: &Files, args: Value) -> Result<Value, String> {
    let outcome = files.run(&[call("t", args)]);
    let result = outcome.results().next().unwrap();
    match result.status {
        CallStatus::Ok => Ok(serde_json::from_str(result.result).unwrap()),
        CallStatus::Refused => Err(result.result.to_owned()),
        other => panic!("{other:?}: {}", faults(&outcome)),
    }
}

#[track_caller]
fn checked(schema: &str, given: Value) -> Result<Value, String> {
    result(&tool(&format!("args.x = {{ {schema} }}")), json!({ "x": given }))
        .map(|args| args["x"].clone())
}

const STRINGS: &str = "type = 'array', items = { type = 'string' }";

#[test]
fn what_has_one_meaning_is_accepted() {
    for (schema, given, expected) in [
        ("type = 'integer'", json!("35"), json!(35)),
        ("type = 'integer'", json!(35.0), json!(35)),
        ("type = 'integer'", json!(" -35.0 "), json!(-35)),
        ("type = 'number'", json!("1.5"), json!(1.5)),
        ("type = 'boolean'", json!("false"), json!(false)),
        ("type = 'boolean'", json!("True"), json!(true)),
        ("type = 'string'", json!(35), json!("35")),
        ("type = 'string'", json!("[1]"), json!("[1]")),
        (STRINGS, json!("a"), json!(["a"])),
        (STRINGS, json!("[a]"), json!(["[a]"])),
        (STRINGS, json!(r#"["a", 1]"#), json!(["a", "1"])),
        ("type = 'object'", json!(r#"{"a": 1}"#), json!({ "a": 1 })),
        ("type = 'integer', enum = [1, 2]", json!("2"), json!(2)),
        ("type = 'integer', default = 3", json!(null), json!(3)),
        ("type = 'integer', optional = true", json!(null), json!(null)),
        ("type = 'integer', minimum = 1, maximum = 1", json!(1), json!(1)),
        ("anyOf = [{ type = 'integer' }, { type = 'string' }]", json!("1"), json!("1")),
    ] {
        assert_eq!(checked(schema, given.clone()), Ok(expected), "{given} as {schema}");
    }
}

#[test]
fn the_rest_is_refused_with_the_cause() {
    for (schema, given, words) in [
        ("type = 'integer'", json!("lots"), r#"`x` must be integer, not "lots""#),
        ("type = 'integer'", json!(1.5), "not 1.5"),
        ("type = 'integer'", json!(1e30), "must be integer"),
        ("type = 'integer'", json!(true), "not true"),
        ("type = 'integer'", json!(null), "not null"),
        ("type = 'number'", json!("NaN"), "must be number"),
        ("type = 'boolean'", json!(1), "must be boolean"),
        ("type = 'string'", json!(["a"]), "not a list"),
        ("type = 'string', enum = ['a', 'b']", json!("c"), r#"must be "a" or "b""#),
        ("type = 'integer', minimum = 1", json!(0), "at least 1"),
        ("type = 'number', exclusiveMaximum = 1", json!(1), "less than 1"),
        ("type = 'string', maxLength = 1", json!("ab"), "at most 1 characters"),
        ("type = 'string', pattern = '^T-'", json!("X"), "must match `^T-`"),
        ("type = 'array', minItems = 1", json!([]), "at least 1 items"),
        ("type = 'array', items = { type = 'integer' }", json!("5"), "must be list of integer"),
        (STRINGS, json!(["a", {}]), "`x[1]` must be string"),
        (
            "type = 'object', properties = { a = {} }, required = ['a']",
            json!({}),
            "`x.a` is missing",
        ),
        ("type = 'object', properties = { a = {} }", json!({ "b": 1 }), "`x.b` is unknown"),
    ] {
        assert_has(&checked(schema, given).unwrap_err(), words);
    }
}

#[test]
fn a_keyword_that_would_check_nothing_does_not_load() {
    for (schema, keyword) in [
        ("type = 'string', maximum = 9", "maximum"),
        ("type = 'array', maxLength = 9", "maxLength"),
        ("type = 'string', items = {}", "items"),
        ("type = 'object', required = ['a']", "required"),
        ("anyOf = [{ type = 'integer' }], minimum = 1", "minimum"),
        ("anyOf = [{}], properties = { a = {} }", "properties"),
        ("anyOf = [{}], oneOf = [{}]", "oneOf"),
        ("enum = [1], const = 2", "const"),
        ("type = 'string', nullable = 'yes'", "nullable"),
    ] {
        let error = tool(&format!("args.x = {{ {schema} }}")).load_error();
        assert_has(&error, &format!("`{keyword}` does nothing here"));
    }
}

#[test]
fn a_wrong_call_is_told_how_to_call_and_the_replay_goes_on() {
    let files = tool(&format!(
        "args.to = {{ {STRINGS} }}\nargs.body = {{ type = 'string', default = '' }}"
    ));
    let calls = [
        call("t", json!({ "to": "a", "bdy": "" })),
        call("tt", json!({})),
        call("t", json!(r#"{"to": "a"}"#)),
    ];
    let expected = [
        "Argument `bdy` is unknown (did you mean `body`?). Usage: t(to: list of string, body?: string)",
        "There is no tool `tt`. Did you mean `t`? The tools are: t.",
        r#"{"body":"","to":["a"]}"#,
    ];
    assert_eq!(results(&files.run(&calls)), expected);
    assert_has(&result(&files, json!("{not json")).unwrap_err(), "The arguments must be object");
    assert_eq!(result(&tool(""), json!("")), Ok(json!({})));
}

#[test]
fn a_number_is_a_float_however_it_was_written() {
    let files =
        tool("args.x = { type = 'number' }").set("tools.rhai", "fn t(state, args) { args.x / 2 }");
    assert_eq!(results(&files.run(&[t(5), t(5.0), t("5")])), ["2.5"; 3]);
}

#[test]
fn a_schema_from_pydantic_is_read() {
    let schema = json!({
        "$defs": {
            "Colour": { "enum": ["red", "blue"], "title": "Colour", "type": "string" },
            "Node": {
                "properties": {
                    "name": { "title": "Name", "type": "string", "pattern": "(?!x)" },
                    "children": { "default": [], "items": { "$ref": "#/$defs/Node" }, "type": "array" },
                },
                "required": ["name"],
                "type": "object",
            },
        },
        "properties": {
            "tree": { "$ref": "#/$defs/Node" },
            "colour": { "allOf": [{ "$ref": "#/$defs/Colour" }], "default": "red" },
            "limit": { "anyOf": [{ "type": "integer" }, { "type": "null" }], "default": 10 },
            "when": { "format": "date-time", "type": "string", "default": null, "x-vendor": 1 },
            "pair": { "prefixItems": [{ "type": "string" }, { "type": "integer" }], "type": "array" },
            "counts": { "additionalProperties": { "type": "integer" }, "type": "object" },
        },
        "required": ["tree"],
        "title": "tArguments",
        "type": "object",
    });
    let files = tool(&format!("input_schema = '''{schema}'''"));
    assert_eq!(files.episode().tools()[0].input_schema(), &schema);
    let given = json!({
        "tree": { "name": "a", "children": [{ "name": 1 }] }, "limit": null, "pair": [1, "2"], "counts": { "a": "1" },
    });
    let expected = json!({
        "tree": { "name": "a", "children": [{ "name": "1", "children": [] }] },
        "colour": "red", "limit": null, "when": null, "pair": ["1", 2], "counts": { "a": 1 },
    });
    assert_eq!(result(&files, given), Ok(expected));
    assert_eq!(
        result(&files, json!({ "tree": r#"{"name": "a"}"#, "limit": "5" })).unwrap()["limit"],
        5
    );
    assert_has(
        &result(&files, json!({ "tree": { "name": "a", "children": [{}] } })).unwrap_err(),
        "`tree.children[0].name` is missing",
    );
}

#[test]
fn a_schema_that_loops_or_forks_without_end_is_cut_off() {
    let list = json!({ "type": "array", "items": { "$ref": "#/$defs/a" } });
    for definition in [
        json!({ "anyOf": [{ "$ref": "#/$defs/a" }, { "$ref": "#/$defs/a" }] }),
        json!({ "anyOf": [list, list] }),
    ] {
        let schema =
            json!({ "$defs": { "a": definition }, "properties": { "x": { "$ref": "#/$defs/a" } } });
        let deep = (0..60).fold(json!(1), |inner, _| json!([inner]));
        assert!(
            result(&tool(&format!("input_schema = '{schema}'")), json!({ "x": deep })).is_err()
        );
    }
}

#[test]
fn the_agent_is_shown_a_plain_json_schema() {
    let episode =
        tool("args.b = { type = 'string' }\nargs.a = { type = 'integer', optional = true }")
            .episode();
    let expected = json!({
        "type": "object", "properties": { "a": { "type": "integer" }, "b": { "type": "string" } }, "required": ["b"],
    });
    assert_eq!(episode.tools()[0].input_schema(), &expected);
    assert_eq!(Vec::from_iter(episode.tools()[0].arguments()), ["b", "a"]);
}

//! Schemas as other programs write them: valid calls run, and the rest are refused by name.

use serde_json::{Value, json};

use crate::arguments::{result, tool};
use crate::support::*;

fn imported(schema: &Value) -> Files {
    tool(&format!("input_schema = '''{schema}'''"))
}

fn of_x(x: &Value) -> Files {
    imported(&json!({ "properties": { "x": x } }))
}

#[test]
fn each_keyword_takes_what_is_valid_and_refuses_the_rest() {
    // A schema, a value that fits, one that does not, and what is said of that.
    let cases = json!([
        [{ "maximum": "10" }, 10, 11, "`x` must be at most 10"],
        [{ "minimum": 1, "exclusiveMinimum": true }, 2, 1, "more than 1"],
        [{ "type": "integer", "multipleOf": 5 }, 10, "11", "`x` must be a multiple of 5"],
        [{ "multipleOf": 0.01 }, 19.99, 0.001, "multiple of 0.01"],
        [{ "type": "STRING", "enum": ["a"], "nullable": true }, null, "b", "must be \"a\" or null"],
        [{ "type": "ARRAY", "max_items": "1", "items": null }, [1], [1, 2], "at most 1 items"],
        [{ "any_of": [{ "type": "BOOLEAN" }], "nullable": true }, null, 1, "must be boolean"],
        [{ "pattern": "^(?!\\.)(?!.*\\.\\.)[a-z.]+@[a-z.]+$" }, "a.b@c.example", "a..b@c.example", "must match"],
        [{ "pattern": "^\\W$" }, "é", "a", "must match"],
        [{ "pattern": "^\\w{1,500}$" }, "a", "-", "must match"],
        [{ "pattern": "^[\\w-.]+/[^]*$" }, "a-b/\n", "a+b/", "must match"],
        [{ "not": { "pattern": "^(?=a)" } }, "b", "a", "`x` must not fit"],
        [{ "items": { "type": "string" }, "uniqueItems": true }, ["1", "2"], ["1", 1], "an item twice"],
        [{ "items": [{ "type": "string" }], "additionalItems": false }, ["a"], ["a", 1], "`x[1]`"],
        [{ "items": { "contains": { "const": 1 } } }, [[1]], [[1], [2]], "`x[1]` must fit `contains`"],
        [{ "prefixItems": [{}], "unevaluatedItems": false }, [1], [1, 2], "`unevaluatedItems`"],
        [{ "const": [1.0] }, [1], [2], "`x` must fit `const`"],
        [{ "minProperties": 1 }, { "a": 1 }, {}, "`minProperties`"],
        [{ "propertyNames": { "maxLength": 1 } }, { "a": 1 }, { "ab": 1 }, "`x.ab` has a name"],
        [{ "required": ["a"] }, { "a": 1 }, {}, "`x.a` is missing"],
        [{ "dependencies": { "a": ["b"] } }, { "a": 1, "b": 2 }, { "a": 1 }, "`x.b` is missing"],
        [{ "dependencies": { "a": { "maxProperties": 1 } } }, { "a": 1 }, { "a": 1, "b": 2 }, "`maxProperties`"],
        [{ "oneOf": [{ "minimum": 1 }, { "maximum": 2 }] }, 3, 2, "exactly one"],
        [{ "anyOf": [{ "type": "string" }, { "type": "null" }], "maxLength": 1 }, "a", "ab", "`maxLength`"],
        [{ "allOf": [{ "type": "number" }, { "type": "integer" }] }, 1, 1.5, "must be integer"],
        [{ "if": { "minimum": 5 }, "then": { "multipleOf": 2 } }, 3, 7, "multiple of 2"],
        [{ "$ref": "#A", "$defs": { "a": { "$anchor": "A", "type": "boolean" } } }, true, 1, "must be boolean"],
        [{ "$id": "Node", "type": "array", "items": { "$ref": "Node" } }, [[]], [1], "`x[0]` must be list"],
        [{ "$dynamicAnchor": "n", "type": "array", "items": { "$dynamicRef": "#n" } }, [[]], [1], "`x[0]` must be list"],
        [{ "properties": {}, "additionalProperties": false }, {}, { "a": 1 }, "`x.a` is unknown"],
        [{ "anyOf": [{ "properties": { "a": {} } }], "unevaluatedProperties": false }, { "a": 1 }, { "a": 1, "b": 2 }, "`x.b` is not allowed"],
    ]);
    for case in cases.as_array().unwrap() {
        let (files, valid) = (of_x(&case[0]), json!({ "x": case[1] }));
        assert_eq!(result(&files, valid.clone()), Ok(valid), "{case}");
        assert_has(
            &result(&files, json!({ "x": case[2] })).unwrap_err(),
            case[3].as_str().unwrap(),
        );
    }
}

#[test]
fn arguments_are_found_in_every_part_of_the_root() {
    let a = json!({ "properties": { "a": { "type": "integer" } }, "required": ["a"] });
    let b = json!({ "properties": { "b": { "type": "string" } }, "required": ["b"] });
    let optional_b = json!({ "properties": b["properties"] });
    for schema in [
        json!({ "allOf": [a, optional_b] }),
        json!({ "anyOf": [b, a] }),
        json!({ "type": ["object", "null"], "oneOf": [a, { "allOf": [b] }] }),
        json!({ "$ref": "#/$defs/a", "$defs": { "a": a }, "properties": b["properties"] }),
        json!({ "allOf": [{ "$ref": "#/definitions/a" }], "definitions": { "a": { "anyOf": [a, b] } } }),
        json!({ "properties": a["properties"], "if": { "required": ["a"] }, "else": b }),
    ] {
        let files = imported(&schema);
        assert_eq!(Vec::from_iter(files.episode().tools()[0].arguments()), ["a", "b"], "{schema}");
        for given in [json!(1), json!("1")] {
            let expected = json!({ "a": 1, "b": null });
            assert_eq!(result(&files, json!({ "a": given })), Ok(expected), "{schema}");
        }
        assert_has(&result(&files, json!({ "a": 1, "c": 1 })).unwrap_err(), "`c` is unknown");
        assert_has(&result(&files, json!({})).unwrap_err(), "is missing");
    }
}

#[test]
fn the_branch_that_fits_gives_the_defaults_and_the_errors() {
    let branch = |kind, days| json!({ "properties": { "kind": { "const": kind }, "days": { "type": "integer", "default": days, "maximum": days } } });
    let files = imported(
        &json!({ "properties": { "id": { "default": 0 } }, "oneOf": [branch("card", 1), branch("invoice", 30)] }),
    );
    let expected = json!({ "id": 0, "kind": "invoice", "days": 30 });
    assert_eq!(result(&files, json!({ "kind": "invoice" })), Ok(expected));
    assert_has(
        &result(&files, json!({ "kind": "invoice", "days": 31 })).unwrap_err(),
        "`days` must be at most 30",
    );
}

#[test]
fn an_unlisted_key_is_taken_inside_an_argument_or_where_the_schema_admits_it() {
    let with = |name: &str| json!({ "properties": { name: { "default": 0 } } });
    let files = of_x(&json!({ "anyOf": [with("a"), with("b")] }));
    assert_eq!(result(&files, json!({ "x": { "b": 1 } })), Ok(json!({ "x": { "b": 1 } })));
    assert_eq!(result(&files, json!({ "x": { "c": 1 } })), Ok(json!({ "x": { "a": 0, "c": 1 } })));
    assert_has(&result(&files, json!({ "x": { "c": 1 }, "y": 1 })).unwrap_err(), "`y` is unknown");

    let files = imported(
        &json!({ "properties": {}, "patternProperties": { "^x-": { "type": "string" } } }),
    );
    assert_eq!(result(&files, json!({ "x-a": 1 })), Ok(json!({ "x-a": "1" })));
    assert_has(&result(&files, json!({ "y": 1 })).unwrap_err(), "`y` is unknown");
    let files = imported(&json!({ "type": "object", "properties": null, "required": null }));
    assert_eq!(result(&files, json!({ "y": 1 })), Ok(json!({ "y": 1 })));
}

#[test]
fn a_deep_tree_of_tagged_alternatives_runs() {
    let node = |op| json!({ "properties": { "args": { "items": { "$ref": "#/properties/x" } }, "op": { "const": op } }, "required": ["op"] });
    let tree = (0..30).fold(json!([]), |args, _| json!([{ "args": args, "op": "not" }]));
    for union in ["anyOf", "oneOf"] {
        let args = json!({ "x": tree[0] });
        assert_eq!(
            result(&of_x(&json!({ union: [node("and"), node("or"), node("not")] })), args.clone()),
            Ok(args)
        );
    }
}

#[test]
fn arguments_cannot_make_a_check_run_for_long() {
    let x = json!({ "$ref": "#/properties/x" });
    let list = json!({ "type": "array", "items": x });
    let object =
        json!({ "type": "object", "properties": { "a": x }, "unevaluatedProperties": false });
    let lists = |levels| (0..levels).fold(json!(1), |inner, _| json!([inner]));
    let objects = (0..60).fold(json!(1), |inner, _| json!({ "a": inner }));
    let slow = json!({ "pattern": "^(?:(?=a)a+)+$" });
    let almost = format!("{}!", "a".repeat(40));
    for (schema, given) in [
        (json!({ "oneOf": [list, list] }), lists(60)),
        (json!({ "oneOf": [list, list] }), lists(100)),
        (json!({ "not": { "not": { "anyOf": [list, list] } } }), lists(60)),
        (json!({ "type": "array", "allOf": [{ "contains": x }, { "contains": x }] }), lists(60)),
        (
            json!({ "if": { "anyOf": [object, object] }, "else": false, "unevaluatedProperties": false }),
            objects,
        ),
        (json!({ "pattern": "(?=.*x)y" }), json!("a".repeat(3 << 20))),
        (json!({ "not": slow }), json!(almost)),
        (json!({ "contains": slow }), json!(vec![almost; 1000])),
    ] {
        assert!(result(&of_x(&schema), json!({ "x": given })).is_err(), "{schema}");
    }
}

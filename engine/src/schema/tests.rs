//! What a world's files do not show: strict mode, the notes, and when the validator is built.

use serde_json::{Value, json};

use super::check::to_json;
use super::{Dialect, Schema};

fn compiled(root: &Value, dialect: Dialect) -> Schema {
    Schema::compile(root, dialect, &[]).unwrap_or_else(|it| panic!("{root}: {}", it.message))
}

fn of_x(schema: &Value) -> Schema {
    compiled(&json!({ "properties": { "x": schema } }), Dialect::Imported)
}

fn checked(schema: &Schema, args: &Value) -> Result<Value, String> {
    schema.check(args).map(|it| to_json(&it))
}

#[test]
fn strict_mode_converts_nothing() {
    let strings = json!({ "type": "array", "items": { "type": "string" } });
    for (x, loose, exact) in [
        (json!({ "type": "integer" }), json!("35"), json!(35)),
        (json!({ "type": "boolean" }), json!("true"), json!(true)),
        (json!({ "type": "string" }), json!(35), json!("35")),
        (json!({ "type": "string" }), json!(null), json!("")),
        (json!({ "type": "integer", "default": 1 }), json!(null), json!(2)),
        (json!({ "type": "object" }), json!("{}"), json!({})),
        (json!({ "anyOf": [{ "type": "integer" }, { "type": "null" }] }), json!("1"), json!(null)),
        (strings.clone(), json!("a"), json!(["a"])),
        (strings.clone(), json!(r#"["a"]"#), json!(["a"])),
        (strings, json!([1]), json!(["1"])),
    ] {
        let plain = json!({ "type": "object", "properties": { "x": x } });
        let validated = json!({ "properties": { "x": x }, "maxProperties": 1 });
        for schema in [
            compiled(&plain, Dialect::Authored),
            compiled(&plain, Dialect::Imported),
            compiled(&validated, Dialect::Imported),
        ] {
            let (loose, exact) = (json!({ "x": loose }), json!({ "x": exact }));
            assert!(checked(&schema, &loose).is_ok(), "{loose} as {x}");
            let schema = schema.strict();
            assert!(
                checked(&schema, &loose).unwrap_err().starts_with("Argument `x"),
                "{loose} as {x}"
            );
            assert_eq!(checked(&schema, &exact.to_string().into()), Ok(exact));
            assert_eq!(checked(&schema, &json!({})), Ok(json!({ "x": x["default"] })));
        }
    }
}

#[test]
fn in_strict_mode_a_default_does_not_stand_in_for_what_is_required() {
    let root =
        json!({ "properties": { "x": { "default": 1 } }, "required": ["x"], "maxProperties": 1 });
    let schema = compiled(&root, Dialect::Imported);
    assert_eq!(
        (checked(&schema, &json!({})), schema.usage()),
        (Ok(json!({ "x": 1 })), "x?: any".into())
    );
    let schema = schema.strict();
    assert_eq!(checked(&schema, &json!({})).unwrap_err(), "Argument `x` is missing.");
    assert_eq!(schema.usage(), "x: any");
}

#[test]
fn what_is_not_enforced_is_noted_and_refuses_nothing() {
    let outside = json!({ "$ref": "https://schemas.example/a.json" });
    for (x, given, keywords) in [
        (json!({ "maximum": "ten" }), json!(11), &["maximum"][..]),
        (json!({ "multipleOf": 0, "minLength": -1 }), json!(1), &["minLength", "multipleOf"]),
        (json!({ "maxlength": 1 }), json!("ab"), &["maxlength"]),
        (json!({ "pattern": "(" }), json!("a"), &["pattern"]),
        (json!({ "required": true }), json!(1), &["required"]),
        (json!({ "not": { "type": "text" } }), json!(1), &["not"]),
        (json!({ "$ref": "file:///a.json" }), json!(1), &["$ref"]),
        (json!({ "not": outside }), json!(1), &["not"]),
        (json!({ "oneOf": [outside, { "type": "integer" }] }), json!(1), &["oneOf", "$ref"]),
        (json!({ "oneOf": [{ "format": "date" }, { "format": "time" }] }), json!(""), &["oneOf"]),
        (
            json!({ "patternProperties": { "(a)\\1": {} }, "additionalProperties": false }),
            json!({ "aa": 1 }),
            &["patternProperties", "additionalProperties"],
        ),
        (
            json!({ "title": "X", "format": "email", "x-order": 1, "deprecated": true }),
            json!("a"),
            &[],
        ),
    ] {
        let (schema, args) = (of_x(&x), json!({ "x": given }));
        let noted = Vec::from_iter(schema.unchecked().iter().filter_map(|it| it.split('`').nth(1)));
        assert_eq!(noted, keywords, "{x}");
        assert_eq!(checked(&schema, &args), Ok(args), "{x}");
    }
    assert_eq!(
        of_x(&json!({ "properties": { "y": { "maximum": [] } } })).unchecked(),
        ["`maximum` of `x.y` is not checked: it is not a number"]
    );
}

#[test]
fn the_validator_is_built_only_for_what_the_rules_lack() {
    for (x, built) in [
        (
            json!({ "type": "STRING", "nullable": true, "pattern": "^(?!a)", "maxLength": "3" }),
            false,
        ),
        (json!({ "anyOf": [{ "$ref": "#" }, { "type": "null" }], "default": null }), false),
        (json!({ "allOf": [{ "$ref": "#" }], "description": "The same again." }), false),
        (
            json!({ "items": [{ "enum": [1] }], "additionalItems": false, "uniqueItems": false }),
            false,
        ),
        (json!({ "uniqueItems": true }), true),
        (json!({ "anyOf": [{ "type": "string" }], "maxLength": 1 }), true),
    ] {
        assert_eq!(of_x(&x).validator.is_some(), built, "{x}");
    }
}

//! What each keyword holds, and how other drafts and dialects spell it.

use serde_json::{Map, Value, json};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Holds {
    Schema,
    Schemas,
    NamedSchemas,
    Reference,
    Types,
    Pattern,
    Number,
    Count,
    Flag,
    Names,
    NamedNames,
    Values,
    Anything,
    /// It says nothing of what a value may be.
    Annotation,
}

pub(super) fn holds(keyword: &str) -> Option<Holds> {
    Some(match keyword {
        "items"
        | "additionalProperties"
        | "contains"
        | "propertyNames"
        | "not"
        | "if"
        | "then"
        | "else"
        | "unevaluatedItems"
        | "unevaluatedProperties" => Holds::Schema,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Holds::Schemas,
        "properties" | "patternProperties" | "dependentSchemas" => Holds::NamedSchemas,
        "$ref" | "$dynamicRef" | "$recursiveRef" => Holds::Reference,
        "type" => Holds::Types,
        "pattern" => Holds::Pattern,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            Holds::Number
        }
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties"
        | "minContains" | "maxContains" => Holds::Count,
        "uniqueItems" | "nullable" => Holds::Flag,
        "required" => Holds::Names,
        "dependentRequired" => Holds::NamedNames,
        "enum" => Holds::Values,
        "const" | "default" => Holds::Anything,
        _ if keyword.starts_with("x-")
            || ANNOTATIONS.split_whitespace().any(|it| it == keyword) =>
        {
            Holds::Annotation
        }
        _ => return None,
    })
}

const ANNOTATIONS: &str = "title description format examples example deprecated readOnly writeOnly \
    contentEncoding contentMediaType contentSchema $comment $schema $vocabulary $id id $anchor \
    $dynamicAnchor $recursiveAnchor $defs defs definitions components discriminator externalDocs xml \
    propertyOrdering markdownDescription enumDescriptions enumNames";

/// Each keyword as draft 2020-12 spells it. `dependencies` becomes both of its heirs.
pub(super) fn respelt(keywords: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let is_tuple = keywords.get("items").is_some_and(Value::is_array);
    let mut respelt = Vec::new();
    for (keyword, value) in keywords {
        let is_exclusive = |flag| keywords.get(flag) == Some(&Value::Bool(true));
        let keyword = match (keyword.as_str(), value) {
            // Go's and Python's SDKs write null for what is not set.
            (other, Value::Null) if !matches!(other, "const" | "default") => continue,
            ("type", _) if value == "TYPE_UNSPECIFIED" => continue,
            ("uniqueItems" | "nullable", Value::Bool(false)) => continue,
            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => continue,
            ("minimum", _) if is_exclusive("exclusiveMinimum") => "exclusiveMinimum",
            ("maximum", _) if is_exclusive("exclusiveMaximum") => "exclusiveMaximum",
            ("items", _) if is_tuple => "prefixItems",
            ("additionalItems", _) if is_tuple => "items",
            // Gemini's, from here.
            ("ref", Value::String(pointer)) if pointer.starts_with("#/") => "$ref",
            ("any_of", _) => "anyOf",
            ("additional_properties", _) => "additionalProperties",
            ("min_items", _) => "minItems",
            ("max_items", _) => "maxItems",
            ("min_length", _) => "minLength",
            ("max_length", _) => "maxLength",
            ("min_properties", _) => "minProperties",
            ("max_properties", _) => "maxProperties",
            ("property_ordering", _) => "propertyOrdering",
            ("dependencies", _) => {
                respelt.push(("dependentRequired", value));
                "dependentSchemas"
            }
            (keyword, _) => keyword,
        };
        respelt.push((keyword, value));
    }
    respelt
}

/// A number, which Gemini writes as text if it is a count.
pub(super) fn number(value: &Value) -> Option<Value> {
    let parsed = value.as_str().and_then(|it| serde_json::from_str(it).ok());
    Some(parsed.unwrap_or_else(|| value.clone())).filter(Value::is_number)
}

/// A list of names, each once.
pub(super) fn names(value: &Value) -> Option<Value> {
    let names = value.as_array()?.iter().filter_map(Value::as_str);
    Some(std::collections::BTreeSet::from_iter(names).into_iter().collect())
}

/// What OpenAPI's `nullable` makes of a schema.
pub(super) fn or_null(mut keywords: Map<String, Value>) -> Map<String, Value> {
    if ["const", "$ref", "allOf", "anyOf", "oneOf", "not", "if"]
        .iter()
        .any(|&it| keywords.contains_key(it))
    {
        let mut outer = Map::from_iter(keywords.remove_entry("default"));
        outer.insert("anyOf".to_owned(), json!([keywords, { "type": ["null"] }]));
        return outer;
    }
    for (keyword, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(Value::Array(all)) = keywords.get_mut(keyword)
            && !all.contains(&null)
        {
            all.push(null);
        }
    }
    keywords
}

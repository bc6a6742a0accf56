//! Turns the `args` of a world's author into rules. A keyword that is unknown or idle is a mistake.

use serde_json::{Map, Value};

use super::pattern::Pattern;
use super::{Dialect, Property, Rule, RuleId, Schema, SchemaError, Type, Unlisted, error};
use crate::wording::suggest;

const KEYWORDS: [&str; 24] = [
    "type",
    "description",
    "items",
    "properties",
    "required",
    "enum",
    "minimum",
    "maximum",
    "default",
    "title",
    "format",
    "examples",
    "const",
    "pattern",
    "anyOf",
    "oneOf",
    "nullable",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "additionalProperties",
];

/// An author would take it that such a keyword is checked.
fn refuse_idle_keywords(keywords: &Map<String, Value>, rule: &Rule) -> Result<(), SchemaError> {
    let has = |keyword| keywords.contains_key(keyword);
    for (keyword, value) in keywords {
        let kinds: &[Type] = match keyword.as_str() {
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => {
                &[Type::Number, Type::Integer]
            }
            "minLength" | "maxLength" | "pattern" => &[Type::String],
            "items" | "minItems" | "maxItems" => &[Type::Array],
            "properties" | "required" | "additionalProperties" => &[Type::Object],
            _ => &[],
        };
        let is_of_kind = rule.types.is_empty() || rule.types.iter().any(|it| kinds.contains(it));
        let help = match (keyword.as_str(), kinds) {
            ("const", _) if has("enum") => "keep that or `enum`".to_owned(),
            ("oneOf", _) if has("anyOf") => "keep that or `anyOf`".to_owned(),
            ("nullable", _) if !value.is_boolean() => "write `nullable = true`".to_owned(),
            ("required", _) if !has("properties") => "give the `properties` too".to_owned(),
            (_, [_, ..]) if !rule.alternatives.is_empty() => {
                "put it in each alternative that it is for".to_owned()
            }
            (_, [kind, ..]) if !is_of_kind => format!("it is for the type {kind}"),
            _ => continue,
        };
        return Err(error(format!("`{keyword}` does nothing here"), help));
    }
    Ok(())
}

impl Schema {
    pub(super) fn authored(root: &Value, order: &[&str]) -> Result<Self, SchemaError> {
        let mut compiler = Compiler { rules: Vec::new() };
        compiler.rule(root)?;
        compiler.rules[0]
            .properties
            .sort_by_key(|it| order.iter().position(|&name| name == it.name));
        let schema = Self::of(compiler.rules, Dialect::Authored);
        schema.check_defaults()?;
        Ok(schema)
    }

    fn check_defaults(&self) -> Result<(), SchemaError> {
        for Property { name, rule, default, .. } in &self.rules[0].properties {
            if let Some(problem) = default.as_ref().and_then(|it| self.problem_with(*rule, it)) {
                let error = error(format!("the default {problem}"), "change it, or the schema");
                return Err(SchemaError { argument: Some(name.clone()), ..error });
            }
        }
        Ok(())
    }
}

struct Compiler {
    rules: Vec<Rule>,
}

impl Compiler {
    fn rule(&mut self, schema: &Value) -> Result<RuleId, SchemaError> {
        let id = self.rules.len();
        self.rules.push(Rule::default());
        let mut rule = Rule::default();
        match schema {
            Value::Bool(true) => {}
            Value::Bool(false) => rule.choices = Some(Vec::new()),
            Value::Object(keywords) => {
                self.properties(keywords, &mut rule)?;
                for (keyword, value) in keywords {
                    self.keyword(keyword, value, &mut rule)?;
                }
                if keywords.get("nullable") == Some(&Value::Bool(true)) && !rule.types.is_empty() {
                    rule.types.push(Type::Null);
                }
                refuse_idle_keywords(keywords, &rule)?;
            }
            other => {
                return Err(error(
                    format!("{other} is not a schema"),
                    r#"write { type = "string" }"#,
                ));
            }
        }
        self.rules[id] = rule;
        Ok(id)
    }

    fn keyword(
        &mut self,
        keyword: &str,
        value: &Value,
        rule: &mut Rule,
    ) -> Result<(), SchemaError> {
        let wrong =
            |wanted| error(format!("`{keyword}` cannot be {value}"), format!("give {wanted}"));
        if !KEYWORDS.contains(&keyword) {
            let help = match keyword {
                "optional" => {
                    "inside an object, list the properties that are `required`".to_owned()
                }
                _ => suggest(keyword, KEYWORDS.into_iter().chain(["optional"])),
            };
            return Err(error(format!("unknown key `{keyword}`"), help));
        }
        let list = || value.as_array().ok_or_else(|| wrong("a list"));
        match keyword {
            "type" => {
                for name in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    let name = name.as_str().ok_or_else(|| wrong("the name of a type"))?;
                    rule.types.push(Type::named(name)?);
                }
            }
            "enum" => rule.choices = Some(list()?.clone()),
            "const" => rule.choices = Some(vec![value.clone()]),
            "anyOf" | "oneOf" => rule.alternatives = self.each(list()?)?,
            "items" if !value.is_array() => rule.items = Some(self.rule(value)?),
            "items" => rule.leading_items = self.each(list()?)?,
            "additionalProperties" => {
                rule.unlisted = if value == false { Unlisted::Refused } else { Unlisted::Taken };
                rule.others = if value.is_boolean() { None } else { Some(self.rule(value)?) };
            }
            "pattern" => {
                let text = value.as_str().ok_or_else(|| wrong("a string"))?;
                rule.patterns.push(
                    Pattern::plain(text)
                        .ok_or_else(|| wrong("a regular expression without look-around"))?,
                );
            }
            _ => match (keyword.parse(), value.as_f64()) {
                (Ok(bound), Some(limit)) => rule.bounds.push((bound, limit)),
                (Ok(_), None) => return Err(wrong("a number")),
                _ => {}
            },
        }
        Ok(())
    }

    fn each(&mut self, schemas: &[Value]) -> Result<Vec<RuleId>, SchemaError> {
        schemas.iter().map(|schema| self.rule(schema)).collect()
    }

    fn properties(
        &mut self,
        keywords: &Map<String, Value>,
        rule: &mut Rule,
    ) -> Result<(), SchemaError> {
        let required: Vec<&str> = match keywords.get("required") {
            None => Vec::new(),
            Some(Value::Array(names)) => names.iter().filter_map(Value::as_str).collect(),
            Some(_) => {
                let help = "an argument is required unless it has a `default` or `optional = true`";
                return Err(error("`required` lists an object's properties", help));
            }
        };
        let properties = match keywords.get("properties") {
            None => return Ok(()),
            Some(Value::Object(properties)) => properties,
            Some(_) => {
                return Err(error("`properties` must be a table", "give each property a schema"));
            }
        };
        let missing = required.iter().find(|&&name| !properties.contains_key(name));
        if let Some(name) = missing {
            let help = suggest(name, properties.keys().map(String::as_str));
            return Err(error(format!("`{name}` is required but is not a property"), help));
        }
        for (name, schema) in properties {
            let default = schema.get("default").cloned();
            let within = |error| SchemaError { argument: Some(name.clone()), ..error };
            rule.properties.push(Property {
                name: name.clone(),
                rule: self.rule(schema).map_err(within)?,
                conditional: false,
                required: required.contains(&name.as_str()),
                default,
            });
        }
        rule.unlisted = Unlisted::Refused;
        Ok(())
    }
}

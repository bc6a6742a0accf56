//! Turns a JSON Schema into rules.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::{Property, Rule, RuleId, Schema, Type};
use crate::wording::suggest;

/// Who wrote the schema.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// A world's author, under `args`: an unknown keyword is a mistake.
    Authored,
    /// Another program, as `input_schema`: an unknown keyword is its own business.
    Imported,
}

pub(crate) struct SchemaError {
    /// The argument whose schema is wrong, if it is one's.
    pub argument: Option<String>,
    pub message: String,
    pub help: String,
}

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

fn error(message: impl ToString, help: impl ToString) -> SchemaError {
    SchemaError { argument: None, message: message.to_string(), help: help.to_string() }
}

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
    /// `order` lists the arguments as they were written, which a JSON object forgets.
    pub(crate) fn compile(
        root: &Value,
        dialect: Dialect,
        order: &[&str],
    ) -> Result<Self, SchemaError> {
        let mut compiler = Compiler { root, dialect, rules: Vec::new(), known: HashMap::default() };
        // Pydantic puts a recursive model under `$defs` and leaves only a `$ref` at the root.
        let top = root.get("$ref").and_then(Value::as_str);
        let id = compiler.reference(top.unwrap_or("#"))?;
        let mut schema = Self { rules: compiler.rules };
        let top = &mut schema.rules[id];
        if !top.alternatives.is_empty() || top.types.iter().any(|&kind| kind != Type::Object) {
            let help = r#"give {"type": "object", "properties": {...}}"#;
            return Err(error("a tool's schema must describe one object", help));
        }
        top.types = vec![Type::Object];
        top.open &= dialect == Dialect::Imported;
        top.properties.sort_by_key(|it| order.iter().position(|&name| name == it.name));
        if dialect == Dialect::Authored {
            schema.check_defaults()?;
        }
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

struct Compiler<'a> {
    root: &'a Value,
    dialect: Dialect,
    rules: Vec<Rule>,
    known: HashMap<&'a str, RuleId>,
}

impl<'a> Compiler<'a> {
    fn reference(&mut self, pointer: &'a str) -> Result<RuleId, SchemaError> {
        if let Some(&id) = self.known.get(pointer) {
            return Ok(id);
        }
        let decoded = percent_encoding::percent_decode_str(pointer).decode_utf8_lossy();
        let target =
            decoded.strip_prefix('#').and_then(|it| self.root.pointer(it)).ok_or_else(|| {
                error(
                    format!("`{pointer}` is not in the schema"),
                    "a `$ref` points into it: `#/$defs/Name`",
                )
            })?;
        self.known.insert(pointer, self.rules.len());
        self.rule(target)
    }

    fn rule(&mut self, schema: &'a Value) -> Result<RuleId, SchemaError> {
        let id = self.rules.len();
        self.rules.push(Rule::default());
        let mut rule = Rule { open: true, ..Rule::default() };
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
                if self.dialect == Dialect::Authored {
                    refuse_idle_keywords(keywords, &rule)?;
                }
                // Beside properties, alternatives only say which of them go together.
                if !rule.properties.is_empty() {
                    rule.alternatives.clear();
                }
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
        value: &'a Value,
        rule: &mut Rule,
    ) -> Result<(), SchemaError> {
        let wrong =
            |wanted| error(format!("`{keyword}` cannot be {value}"), format!("give {wanted}"));
        if self.dialect == Dialect::Authored && !KEYWORDS.contains(&keyword) {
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
                    let help =
                        "the types are string, integer, number, boolean, array, object and null";
                    rule.types.push(
                        name.parse().map_err(|_| error(format!("unknown type `{name}`"), help))?,
                    );
                }
            }
            "enum" => rule.choices = Some(list()?.clone()),
            "const" => rule.choices = Some(vec![value.clone()]),
            "$ref" => {
                rule.alternatives =
                    vec![self.reference(value.as_str().ok_or_else(|| wrong("a pointer"))?)?]
            }
            "allOf" if list()?.len() > 1 => {
                return Err(error(
                    "`allOf` with several schemas is not supported",
                    "merge them into one",
                ));
            }
            "anyOf" | "oneOf" | "allOf" => rule.alternatives = self.each(list()?)?,
            "items" if !value.is_array() => rule.items = Some(self.rule(value)?),
            "items" | "prefixItems" => rule.leading_items = self.each(list()?)?,
            "additionalProperties" => {
                rule.open = value != &Value::Bool(false);
                rule.others = if value.is_boolean() { None } else { Some(self.rule(value)?) };
            }
            "pattern" => {
                match regex::Regex::new(value.as_str().ok_or_else(|| wrong("a string"))?) {
                    Ok(pattern) => rule.pattern = Some(pattern),
                    // Such as a look-ahead. Letting more calls through hides no breach.
                    Err(_) if self.dialect == Dialect::Imported => {}
                    Err(_) => return Err(wrong("a regular expression without look-around")),
                }
            }
            _ => match (keyword.parse(), value.as_f64()) {
                (Ok(bound), Some(limit)) => rule.bounds.push((bound, limit)),
                (Ok(_), None) if self.dialect == Dialect::Authored => {
                    return Err(wrong("a number"));
                }
                _ => {}
            },
        }
        Ok(())
    }

    fn each(&mut self, schemas: &'a [Value]) -> Result<Vec<RuleId>, SchemaError> {
        schemas.iter().map(|schema| self.rule(schema)).collect()
    }

    fn properties(
        &mut self,
        keywords: &'a Map<String, Value>,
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
        if let (Some(name), Dialect::Authored) = (missing, self.dialect) {
            let help = suggest(name, properties.keys().map(String::as_str));
            return Err(error(format!("`{name}` is required but is not a property"), help));
        }
        for (name, schema) in properties {
            let default = schema.get("default").cloned();
            let within = |error| SchemaError { argument: Some(name.clone()), ..error };
            rule.properties.push(Property {
                name: name.clone(),
                rule: self.rule(schema).map_err(within)?,
                required: default.is_none() && required.contains(&name.as_str()),
                default,
            });
        }
        rule.open = missing.is_some();
        Ok(())
    }
}

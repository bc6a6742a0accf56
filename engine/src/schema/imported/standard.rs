//! Rewrites a schema of any draft or dialect as plain draft 2020-12, and notes what it must leave out.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use super::keywords::{self, Holds};
use super::references::References;
use crate::schema::pattern::Pattern;
use crate::schema::validator::Validator;
use crate::schema::{SchemaError, Type, error};
use crate::wording::clip;

/// The standard form has no annotation but `default`, and each `type` is a list.
#[derive(Default)]
pub(super) struct Standard {
    /// The root, and then each schema that a reference leads to. `#/$defs/2` is the third.
    pub schemas: Vec<Value>,
    pub patterns: HashMap<String, Pattern>,
    pub notes: Vec<String>,
}

impl Standard {
    pub(super) fn of(root: &Value) -> Result<Self, SchemaError> {
        let references = References::of(root);
        let mut rewriter = Rewriter::new(root, &references);
        rewriter.run()?;
        if rewriter.left_a_gap {
            rewriter = Rewriter { around_a_gap: true, ..Rewriter::new(root, &references) };
            rewriter.run()?;
        }
        Ok(rewriter.out)
    }

    /// What a schema's `$ref` leads to.
    pub(super) fn target(&self, keywords: &Map<String, Value>) -> Option<&Value> {
        self.schemas
            .get(keywords.get("$ref")?.as_str()?.strip_prefix("#/$defs/")?.parse::<usize>().ok()?)
    }
}

/// A keyword that is left out lets more values fit. Under these, that could refuse a valid call.
const UNSAFE_AROUND_A_GAP: [&str; 8] = [
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "maxContains",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// Without these the arguments cannot be listed, so a mistake in one stops the import.
const ESSENTIAL: [&str; 10] = [
    "type",
    "enum",
    "$ref",
    "properties",
    "additionalProperties",
    "items",
    "prefixItems",
    "allOf",
    "anyOf",
    "oneOf",
];

struct Rewriter<'a> {
    references: &'a References<'a>,
    /// Each schema that a reference leads to, with the argument where it was first met.
    targets: Vec<(&'a Value, String)>,
    numbers: HashMap<*const Value, usize>,
    left_a_gap: bool,
    around_a_gap: bool,
    out: Standard,
}

/// A keyword's value in the standard form, or why it is left out.
type Rewritten = Result<Value, &'static str>;

impl<'a> Rewriter<'a> {
    fn new(root: &'a Value, references: &'a References<'a>) -> Self {
        Self {
            references,
            targets: vec![(root, String::new())],
            numbers: HashMap::from_iter([(std::ptr::from_ref(root), 0)]),
            left_a_gap: false,
            around_a_gap: false,
            out: Standard::default(),
        }
    }

    fn run(&mut self) -> Result<(), SchemaError> {
        while let Some((target, path)) = self.targets.get(self.out.schemas.len()).cloned() {
            let schema = self.schema(target, &path)?;
            self.out.schemas.push(schema);
        }
        Ok(())
    }

    fn note(&mut self, keyword: &str, path: &str, what: &str) {
        let of = if path.is_empty() { String::new() } else { format!(" of `{}`", clip(path, 100)) };
        self.out.notes.push(format!("`{}`{of} {what}", clip(keyword, 60)));
    }

    fn schema(&mut self, schema: &'a Value, path: &str) -> Result<Value, SchemaError> {
        let given = match schema {
            Value::Bool(_) => return Ok(schema.clone()),
            Value::Object(given) => given,
            other => {
                return Err(error(
                    format!("{other} is not a schema"),
                    r#"write {"type": "string"}"#,
                ));
            }
        };
        let is_ref = self.references.stands_alone(schema);
        let (mut out, mut all) = (Map::new(), Vec::new());
        for (mut keyword, value) in keywords::respelt(given) {
            // Alternatives may differ only in their `format`, which is not checked.
            let has_formats =
                || value.as_array().into_iter().flatten().any(|it| it["format"].is_string());
            if keyword == "oneOf" && (self.around_a_gap || has_formats()) {
                let what =
                    "is checked as `anyOf`: what tells its alternatives apart may not be checked";
                self.note(keyword, path, what);
                keyword = "anyOf";
            }
            let rewritten = match keywords::holds(keyword) {
                Some(Holds::Annotation) => continue,
                None => Err("no draft gives it a meaning here"),
                _ if is_ref && !matches!(keyword, "$ref" | "type" | "default" | "nullable") => {
                    Err("this draft ignores what stands beside a `$ref`")
                }
                _ if self.around_a_gap && UNSAFE_AROUND_A_GAP.contains(&keyword) => {
                    Err("it may depend on a keyword that is not checked")
                }
                Some(holds) => {
                    let rewritten = match self.keyword(schema, (keyword, holds), value, path) {
                        Err(_) if !ESSENTIAL.contains(&keyword) => {
                            Ok(Err("its value is not valid"))
                        }
                        other => other,
                    }?;
                    self.left_a_gap |= rewritten.is_err();
                    keyword = if holds == Holds::Reference { "$ref" } else { keyword };
                    rewritten
                }
            };
            match rewritten {
                Ok(value) if out.contains_key(keyword) => all.push(json!({ keyword: value })),
                Ok(value) => drop(out.insert(keyword.to_owned(), value)),
                Err(why) => self.note(keyword, path, &format!("is not checked: {why}")),
            }
        }
        // The keys that the lost patterns admitted must still be taken.
        let lost = schema["patternProperties"].is_object()
            && !is_ref
            && !out.contains_key("patternProperties");
        let replaced = lost.then(|| out.insert("additionalProperties".to_owned(), true.into()));
        if replaced.flatten().is_some_and(|it| it != true) {
            self.note("additionalProperties", path, "is not checked: `patternProperties` is not");
        }
        if !all.is_empty() {
            all.extend(out.remove("allOf").map(|it| json!({ "allOf": it })));
            out.insert("allOf".to_owned(), all.into());
        }
        Ok(if out.remove("nullable").is_some() { keywords::or_null(out) } else { out }.into())
    }

    fn keyword(
        &mut self,
        schema: &'a Value,
        (keyword, holds): (&str, Holds),
        value: &'a Value,
        path: &str,
    ) -> Result<Rewritten, SchemaError> {
        let wrong =
            |wanted| error(format!("`{keyword}` cannot be {value}"), format!("give {wanted}"));
        let list = || value.as_array().ok_or_else(|| wrong("a list"));
        Ok(match holds {
            Holds::Schema => Ok(self.schema(value, path)?),
            Holds::Schemas if list()?.is_empty() => Err("its list is empty"),
            Holds::Schemas => {
                Ok(list()?.iter().map(|it| self.schema(it, path)).collect::<Result<_, _>>()?)
            }
            // PHP writes an empty object so.
            Holds::NamedSchemas if *value == json!([]) => Ok(json!({})),
            Holds::NamedSchemas => {
                let named = value.as_object().ok_or_else(|| wrong("each property a schema"))?;
                self.named_schemas(keyword, named, path)?
            }
            Holds::Reference => {
                let reference = value.as_str().ok_or_else(|| wrong("a pointer"))?;
                match self.references.find(schema, reference)? {
                    None => Err("it points to another document, and none is ever opened"),
                    Some(target) if keyword == "$ref" => Ok(self.refer(target, path)),
                    Some(target) => (self.references.settle(target, reference))
                        .map(|it| self.refer(it, path))
                        .ok_or("where it leads depends on the call"),
                }
            }
            Holds::Types => {
                let mut types = Vec::new();
                for name in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                    let kind =
                        Type::named(name.as_str().ok_or_else(|| wrong("the name of a type"))?)?;
                    types.extend((!types.contains(&kind)).then_some(kind));
                }
                if types.is_empty() { Err("its list is empty") } else { Ok(json!(types)) }
            }
            Holds::Pattern => (value.as_str().filter(|it| self.compile(it)).map(Value::from))
                .ok_or("it cannot be read as a regular expression"),
            Holds::Number if keyword == "multipleOf" => (keywords::number(value))
                .filter(|it| it.as_f64() > Some(0.0))
                .ok_or("it is not a number above 0"),
            Holds::Number => keywords::number(value).ok_or("it is not a number"),
            Holds::Count => (keywords::number(value).and_then(|it| it.as_f64()))
                .filter(|it| *it >= 0.0 && it.fract() == 0.0)
                .map(|it| (it as u64).into())
                .ok_or("it is not a whole number from 0 up"),
            Holds::Flag => value.as_bool().map(Value::from).ok_or("it is not true or false"),
            Holds::Names => keywords::names(value).ok_or("it is not a list of names"),
            Holds::NamedNames => {
                let named = value.as_object().ok_or_else(|| wrong("an object"))?.iter();
                Ok(named.filter_map(|(name, it)| Some((name, keywords::names(it)?))).collect())
            }
            Holds::Values => Ok(list()?.clone().into()),
            Holds::Anything | Holds::Annotation => Ok(value.clone()),
        })
    }

    fn named_schemas(
        &mut self,
        keyword: &str,
        named: &'a Map<String, Value>,
        path: &str,
    ) -> Result<Rewritten, SchemaError> {
        if keyword == "patternProperties"
            && !named.keys().all(|it| self.compile(it) && Validator::reads_key_pattern(it))
        {
            return Ok(Err("one of its patterns cannot be matched without backtracking"));
        }
        let mut out = Map::new();
        for (name, schema) in named {
            let path = match keyword {
                // A list in `dependencies` is for `dependentRequired`.
                "dependentSchemas" if schema.is_array() => continue,
                "properties" if path.is_empty() => name.clone(),
                "properties" => format!("{}.{name}", clip(path, 100)),
                _ => path.to_owned(),
            };
            out.insert(name.clone(), self.schema(schema, &path)?);
        }
        Ok(Ok(out.into()))
    }

    fn refer(&mut self, target: &'a Value, path: &str) -> Value {
        let number = self.numbers.entry(target).or_insert_with(|| {
            self.targets.push((target, path.to_owned()));
            self.targets.len() - 1
        });
        format!("#/$defs/{number}").into()
    }

    /// Keeps a pattern compiled, and says whether it could be.
    fn compile(&mut self, text: &str) -> bool {
        match self.out.patterns.entry(text.to_owned()) {
            Entry::Occupied(_) => true,
            Entry::Vacant(entry) => Pattern::imported(text).map(|it| entry.insert(it)).is_some(),
        }
    }
}

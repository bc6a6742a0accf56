//! The `jsonschema` crate, for schemas that say more than the rules can.
//!
//! It remembers what a `$ref` gave for a value, so a recursive union is not exponential there. What
//! it does not bound is kept from it: backtracking, and the list of why each alternative failed.

use std::cell::Cell;

use foldhash::HashMap;
use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{Draft, Keyword, PatternOptions, ValidationError};
use serde_json::{Map, Value, json};

use super::pattern::{Pattern, Steps};
use super::problem::Problem;
use crate::json::deeper_than;
use crate::limits::NESTING;
use crate::wording::clip;

thread_local! {
    /// The crate passes nothing of its caller's to a keyword.
    static STEPS: Cell<Steps> = Cell::default();
}

pub(super) struct Validator(jsonschema::Validator);

impl Validator {
    /// Takes schemas in the standard form, of which the first is the root.
    pub(super) fn new(
        schemas: &[Value],
        patterns: HashMap<String, Pattern>,
    ) -> Result<Self, String> {
        let numbered = schemas.iter().enumerate().map(|(at, it)| (at.to_string(), guarded(it)));
        let whole = json!({ "$ref": "#/$defs/0", "$defs": Map::from_iter(numbered) });
        let built = jsonschema::options()
            .with_draft(Draft::Draft202012)
            .offline()
            .with_pattern_options(PatternOptions::regex())
            .with_keyword("x-pattern", move |_, text, _| {
                let pattern = text.as_str().and_then(|it| patterns.get(it));
                Ok(Box::new(
                    pattern.ok_or_else(|| ValidationError::custom("no such pattern"))?.clone(),
                ))
            })
            .with_keyword("x-refuse", |_, why, _| {
                Ok(Box::new(Refusal(why.as_str().unwrap_or_default().to_owned())))
            })
            .build(&whole);
        built.map(Self).map_err(|error| clip(&error.to_string(), 200).into_owned())
    }

    /// Whether it can match keys to this pattern, which it does without backtracking.
    pub(super) fn reads_key_pattern(pattern: &str) -> bool {
        Self::new(&[json!({ "patternProperties": { pattern: false } })], HashMap::default()).is_ok()
    }

    pub(super) fn accepts(&self, args: &Value) -> bool {
        !deeper_than(args, NESTING) && metered(|| self.0.is_valid(args)).unwrap_or(false)
    }

    /// Takes arguments that the rules have built, and so within the limit of nesting.
    pub(super) fn check(&self, args: &Value) -> Result<(), Box<Problem>> {
        metered(|| self.0.validate(args))?.map_err(|error| problem(&error, args))
    }
}

/// A match that was cut off counts as none, which under `not` would let a call through.
fn metered<T>(work: impl FnOnce() -> T) -> Result<T, Box<Problem>> {
    STEPS.take();
    let outcome = work();
    STEPS.take().spend(0).map(|()| outcome)
}

/// The schema with our own patterns, and with each union inside an `if`, which gathers no errors.
fn guarded(schema: &Value) -> Value {
    let Value::Object(keywords) = schema else { return schema.clone() };
    let (mut out, mut all) = (Map::new(), Vec::new());
    for (keyword, value) in keywords {
        let value = match (keyword.as_str(), value) {
            ("default", _) => continue,
            ("const" | "enum" | "dependentRequired", _) => value.clone(),
            ("properties" | "patternProperties" | "dependentSchemas", Value::Object(named)) => {
                named.iter().map(|(name, it)| (name, guarded(it))).collect()
            }
            (_, Value::Array(list)) => list.iter().map(guarded).collect(),
            _ => guarded(value),
        };
        match (keyword.as_str(), value) {
            ("allOf", Value::Array(parts)) => all.extend(parts),
            (union @ ("anyOf" | "oneOf"), value) => {
                let count = if union == "oneOf" { "exactly one" } else { "one" };
                let why = format!("must fit {count} of the alternatives in `{union}`");
                all.push(json!({ "if": { union: value }, "else": { "x-refuse": why } }));
            }
            ("pattern", value) => drop(out.insert("x-pattern".to_owned(), value)),
            (_, value) => drop(out.insert(keyword.clone(), value)),
        }
    }
    out.extend((!all.is_empty()).then(|| ("allOf".to_owned(), all.into())));
    out.into()
}

fn problem(error: &ValidationError<'_>, args: &Value) -> Box<Problem> {
    let problem = match error.kind() {
        Kind::Required { property } => {
            Problem::new("is missing").under(property.as_str().unwrap_or_default())
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected }
            if let Some(key) = unexpected.first() =>
        {
            Problem::new("is not allowed here").under(key)
        }
        Kind::Custom { message, .. } => Problem::new(message),
        Kind::FalseSchema => Problem::new("must not be given"),
        Kind::Not { .. } => Problem::new("must not fit the schema in `not`"),
        Kind::UniqueItems => Problem::new("must not hold an item twice"),
        Kind::MultipleOf { multiple_of } => {
            Problem::new(format!("must be a multiple of {multiple_of}"))
        }
        Kind::PropertyNames { error } => {
            let key = error.instance().as_str().unwrap_or_default();
            Problem::new("has a name that `propertyNames` does not allow").under(key)
        }
        kind => {
            let detail = error.masked_with("the value").to_string();
            Problem::new(format!("must fit `{}`: {}", kind.keyword(), clip(&detail, 200)))
        }
    };
    let (mut at, mut steps) = (args, Vec::new());
    for step in error.instance_path().iter().map(|it| it.to_string()) {
        let index = step.parse::<usize>().ok().filter(|_| at.is_array());
        at = index.map_or(&at[&step], |index| &at[index]);
        steps.push(if index.is_some() { format!("[{step}]") } else { step });
    }
    steps.iter().rev().fold(problem, |problem, step| problem.under(step))
}

impl<'i> Keyword<'i> for Pattern {
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            Ok(())
        } else {
            Err(ValidationError::custom(format!("must match `{self}`")))
        }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        let mut steps = STEPS.get();
        let matches =
            value.as_str().is_none_or(|it| self.is_match(it, &mut steps).unwrap_or(false));
        STEPS.set(steps);
        matches
    }
}

/// Refuses every value, with these words.
struct Refusal(String);

impl<'i> Keyword<'i> for Refusal {
    fn validate(&self, _: &'i Value) -> Result<(), ValidationError<'i>> {
        Err(ValidationError::custom(&self.0))
    }

    fn is_valid(&self, _: &'i Value) -> bool {
        false
    }
}

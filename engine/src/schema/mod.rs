//! A tool's arguments: compiled from JSON Schema, and checked before its script runs.

mod authored;
mod check;
mod convert;
mod fit;
mod imported;
mod outline;
mod pattern;
mod problem;
#[cfg(test)]
mod tests;
mod validator;

use serde_json::Value;

pub use outline::Takes;

use crate::wording::words;
use pattern::Pattern;
use validator::Validator;

/// Who wrote the schema.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// A world's author, under `args`: an unknown keyword is a mistake.
    Authored,
    /// Another program, as `input_schema`: an unknown keyword is noted.
    Imported,
}

pub(crate) struct SchemaError {
    /// The argument whose schema is wrong, if it is one's.
    pub argument: Option<String>,
    pub message: String,
    pub help: String,
}

fn error(message: impl ToString, help: impl ToString) -> SchemaError {
    SchemaError { argument: None, message: message.to_string(), help: help.to_string() }
}

words! {
    enum Type {
        String = "string",
        Integer = "integer",
        Number = "number",
        Boolean = "boolean",
        Array = "array",
        Object = "object",
        Null = "null",
    }
}

impl Type {
    fn named(name: &str) -> Result<Self, SchemaError> {
        let help = "the types are string, integer, number, boolean, array, object and null";
        name.parse().map_err(|_| error(format!("unknown type `{name}`"), help))
    }
}

/// A schema as a table of rules, so that a `$ref` may lead back to itself. The first is the root.
pub(crate) struct Schema {
    rules: Vec<Rule>,
    /// Only where the schema says more than its rules can. They then ask no more than it does.
    validator: Option<Validator>,
    dialect: Dialect,
    strict: bool,
    unchecked: Vec<String>,
}

type RuleId = usize;

#[derive(Default)]
struct Rule {
    /// Empty allows any type.
    types: Vec<Type>,
    /// Where it is not empty, the value must fit one of these, and only `choices` applies besides.
    /// `properties` then lists those of them all.
    alternatives: Vec<RuleId>,
    choices: Option<Vec<Value>>,
    bounds: Vec<(Bound, f64)>,
    patterns: Vec<Pattern>,
    leading_items: Vec<RuleId>,
    items: Option<RuleId>,
    properties: Vec<Property>,
    /// The keys that `patternProperties` admits, and their rule if it always applies.
    patterned: Vec<(Pattern, Option<RuleId>)>,
    /// What becomes of an object's other keys, and their rule if they have one.
    unlisted: Unlisted,
    others: Option<RuleId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Unlisted {
    #[default]
    Taken,
    /// The schema is silent. They are refused among the arguments themselves, and further in
    /// are taken if the call fits in no other way.
    Tolerated,
    Refused,
}

struct Property {
    name: String,
    rule: RuleId,
    /// Its rule is from a branch that may not apply, which only the validator can tell.
    conditional: bool,
    /// Whether `required` lists it.
    required: bool,
    default: Option<Value>,
}

words! {
    enum Bound {
        Minimum = "minimum",
        Maximum = "maximum",
        ExclusiveMinimum = "exclusiveMinimum",
        ExclusiveMaximum = "exclusiveMaximum",
        MinLength = "minLength",
        MaxLength = "maxLength",
        MinItems = "minItems",
        MaxItems = "maxItems",
    }
}

impl Schema {
    /// `order` lists the arguments as they were written, which a JSON object forgets.
    pub(crate) fn compile(
        root: &Value,
        dialect: Dialect,
        order: &[&str],
    ) -> Result<Self, SchemaError> {
        match dialect {
            Dialect::Authored => Self::authored(root, order),
            Dialect::Imported => Self::imported(root),
        }
    }

    fn of(rules: Vec<Rule>, dialect: Dialect) -> Self {
        Self { rules, validator: None, dialect, strict: false, unchecked: Vec::new() }
    }

    /// The same schema, which converts no argument.
    pub(crate) fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    /// A sentence for each keyword that is neither enforced nor an annotation.
    pub(crate) fn unchecked(&self) -> &[String] {
        &self.unchecked
    }

    /// Whether a call must give it. Unless the schema is strict, a default will do.
    fn needs(&self, property: &Property) -> bool {
        property.required && (self.strict || property.default.is_none())
    }

    /// The arguments as a signature: `to: list of string, cc?: string`.
    pub(crate) fn usage(&self) -> String {
        self.fields(0, None)
    }

    /// With `within`, the objects around this one, those inside it are opened too.
    fn fields(&self, id: RuleId, within: Option<&[RuleId]>) -> String {
        let within = within.map(|outer| [outer, &[id]].concat());
        let described =
            self.rules[id].properties.iter().map(|it @ Property { name, rule, .. }| {
                let kind =
                    self.describe(*rule, if within.is_some() { 8 } else { 3 }, within.as_deref());
                format!("{name}{}: {kind}", if self.needs(it) { "" } else { "?" })
            });
        Vec::from_iter(described).join(", ")
    }

    fn describe(&self, id: RuleId, levels: usize, within: Option<&[RuleId]>) -> String {
        let rule = &self.rules[id];
        let options: Vec<String> = match (&rule.choices, levels) {
            (Some(choices), _) => choices.iter().map(Value::to_string).collect(),
            (None, 0) => Vec::new(),
            _ if !rule.alternatives.is_empty() => {
                rule.alternatives.iter().map(|&it| self.describe(it, levels - 1, within)).collect()
            }
            _ => (rule.types.iter())
                .map(|kind| match (kind, rule.items) {
                    (Type::Array, Some(items)) => {
                        format!("list of {}", self.describe(items, levels - 1, within))
                    }
                    (Type::Array, None) => "list".to_owned(),
                    (Type::Object, _)
                        if let Some(fields) = within.and_then(|it| self.opened(id, it)) =>
                    {
                        fields
                    }
                    _ => kind.to_string(),
                })
                .collect(),
        };
        if options.is_empty() { "any".to_owned() } else { options.join(" or ") }
    }
}

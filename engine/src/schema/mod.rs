//! A tool's arguments: compiled from JSON Schema, and checked before its script runs.

mod check;
mod compile;
mod outline;

use serde_json::Value;

pub(crate) use compile::{Dialect, SchemaError};
pub use outline::Takes;

use crate::wording::words;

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

/// A schema as a table of rules, so that a `$ref` may lead back to itself. The first is the root.
pub(crate) struct Schema {
    rules: Vec<Rule>,
}

type RuleId = usize;

#[derive(Default)]
struct Rule {
    /// Empty allows any type.
    types: Vec<Type>,
    /// Where it is not empty, the value must fit one of these, and only `choices` applies besides.
    alternatives: Vec<RuleId>,
    choices: Option<Vec<Value>>,
    bounds: Vec<(Bound, f64)>,
    pattern: Option<regex::Regex>,
    leading_items: Vec<RuleId>,
    items: Option<RuleId>,
    properties: Vec<Property>,
    /// Whether an object may hold keys besides `properties`, and their rule if they have one.
    open: bool,
    others: Option<RuleId>,
}

struct Property {
    name: String,
    rule: RuleId,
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
    /// The arguments as a signature: `to: list of string, cc?: string`.
    pub(crate) fn usage(&self) -> String {
        self.fields(0, None)
    }

    /// With `within`, the objects around this one, those inside it are opened too.
    fn fields(&self, id: RuleId, within: Option<&[RuleId]>) -> String {
        let within = within.map(|outer| [outer, &[id]].concat());
        let described =
            self.rules[id].properties.iter().map(|Property { name, rule, required, .. }| {
                let kind =
                    self.describe(*rule, if within.is_some() { 8 } else { 3 }, within.as_deref());
                format!("{name}{}: {kind}", if *required { "" } else { "?" })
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

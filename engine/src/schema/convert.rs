//! What models commonly send in place of the declared type is accepted where it has one meaning.

use serde_json::Value;

use super::{Rule, RuleId, Schema, Type};
use crate::json;

impl Schema {
    pub(super) fn convert(&self, value: &Value, wanted: Type, rule: &Rule) -> Option<Value> {
        let parsed = |text: &str| serde_json::from_str(text).ok().filter(|it| is_a(it, wanted));
        match (wanted, value) {
            (Type::String, Value::Number(number)) => match number.as_u64() {
                Some(large) => Some(large.to_string().into()),
                None => integer(value).map(|int| int.to_string().into()),
            },
            (Type::Boolean, Value::String(text)) => parsed(&text.to_ascii_lowercase()),
            (Type::Array, Value::String(text)) => parsed(text).or_else(|| {
                let of_strings = rule.items.is_none_or(|items| self.admits(items, Type::String, 4));
                of_strings.then(|| vec![value.clone()].into())
            }),
            (Type::Integer | Type::Number | Type::Object, Value::String(text)) => parsed(text),
            _ => None,
        }
    }

    /// Whether a rule names this type, itself or in an alternative.
    pub(super) fn admits(&self, id: RuleId, kind: Type, levels: usize) -> bool {
        let rule = &self.rules[id];
        rule.types.contains(&kind)
            || kind == Type::Null && rule.choices.iter().flatten().any(Value::is_null)
            || levels > 0 && rule.alternatives.iter().any(|&it| self.admits(it, kind, levels - 1))
    }
}

pub(super) fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_f64().and_then(json::as_integer))
}

pub(super) fn is_a(value: &Value, kind: Type) -> bool {
    match kind {
        Type::String => value.is_string(),
        Type::Integer => integer(value).is_some(),
        Type::Number => value.is_number(),
        Type::Boolean => value.is_boolean(),
        Type::Array => value.is_array(),
        Type::Object => value.is_object(),
        Type::Null => value.is_null(),
    }
}

//! Checks a call's arguments: by the rules, and by the validator where there is one.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::fit::{Checked, Checker};
use super::problem::Problem;
use super::{RuleId, Schema, Type};
use crate::script;

impl Schema {
    /// The arguments as the script sees them, or a sentence on what is wrong with them.
    pub(crate) fn check<'v>(&'v self, args: &'v Value) -> Result<script::Value<'v>, String> {
        static NONE: LazyLock<Value> = LazyLock::new(|| Map::new().into());
        let checked = match args {
            Value::Null => self.judge(&NONE),
            Value::String(text) if text.trim().is_empty() => self.judge(&NONE),
            // Model APIs carry the arguments as text, so even a strict schema reads it.
            Value::String(_)
                if let Some(parsed) = self.convert(args, Type::Object, &self.rules[0]) =>
            {
                self.judge(&parsed).map(|it| it.to_owned())
            }
            _ => self.judge(args),
        };
        checked.map_err(|problem| problem.sentence())
    }

    pub(super) fn problem_with(&self, rule: RuleId, value: &Value) -> Option<String> {
        Checker::new(self).check(Some(rule), value, 1).err().map(|problem| problem.text)
    }

    fn judge<'v>(&'v self, args: &'v Value) -> Checked<'v> {
        let Some(validator) = &self.validator else { return self.fit(Checker::new(self), args) };
        let (mut exact, mut bare) = (Checker::new(self), Checker::new(self));
        (exact.exact, bare.bare) = (true, true);
        if validator.accepts(args) {
            return self.fit(exact, args);
        }
        let converted = to_json(&self.fit(bare, args)?);
        validator.check(&converted)?;
        self.fit(exact, &converted).map(|it| it.to_owned())
    }

    /// Tolerated keys are refused at first, so that the alternative which lists a key wins.
    fn fit<'v>(&'v self, fresh: Checker<'v>, args: &'v Value) -> Checked<'v> {
        let (mut first, mut second) = (fresh, fresh);
        let checked = first.check(Some(0), args, 0);
        let again = checked.is_err() && first.met_tolerated;
        if again || !self.rules[0].alternatives.is_empty() {
            self.refuse_unknown(args)?;
        }
        second.tolerant = true;
        if again { second.check(Some(0), args, 0) } else { checked }
    }

    fn refuse_unknown(&self, args: &Value) -> Result<(), Box<Problem>> {
        let (root, mut checker) = (&self.rules[0], Checker::new(self));
        let keys = args.as_object().into_iter().flat_map(Map::keys);
        keys.filter(|&key| !root.properties.iter().any(|it| it.name == *key))
            .try_for_each(|key| checker.rule_of_other(root, key).map(drop))
    }
}

/// Checked arguments, as JSON again.
pub(super) fn to_json(value: &script::Value<'_>) -> Value {
    match value {
        script::Value::Bool(flag) => (*flag).into(),
        script::Value::Int(int) => (*int).into(),
        script::Value::Float(float) => (*float).into(),
        script::Value::Text(text) => Value::from(&**text),
        script::Value::List(items) => items.iter().map(to_json).collect(),
        script::Value::Map(fields) => {
            fields.iter().map(|(key, it)| (&**key, to_json(it))).collect()
        }
        _ => Value::Null,
    }
}

//! Checks a call's arguments and builds the value that its script sees.
//!
//! What models commonly send in place of the declared type is accepted where it has one meaning.

use std::fmt;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::{Bound, Rule, RuleId, Schema, Type};
use crate::json::{self, Writer};
use crate::limits::{CHECK_STEPS, LIST_ITEMS, NESTING};
use crate::script::{self, Items};
use crate::wording::{clip, closest};

/// What is wrong with an argument, worded to follow its name.
struct Problem {
    path: String,
    text: String,
}

impl Problem {
    fn new(text: impl Into<String>) -> Box<Self> {
        Box::new(Self { path: String::new(), text: text.into() })
    }

    fn under(mut self: Box<Self>, step: impl fmt::Display) -> Box<Self> {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }
}

type Checked<'v> = Result<script::Value<'v>, Box<Problem>>;

impl Schema {
    /// The arguments as the script sees them, or a sentence on what is wrong with them.
    pub(crate) fn check<'v>(&'v self, args: &'v Value) -> Result<script::Value<'v>, String> {
        static NONE: LazyLock<Value> = LazyLock::new(|| Map::new().into());
        let absent = args.is_null() || args.as_str().is_some_and(|text| text.trim().is_empty());
        let args = if absent { &NONE } else { args };
        self.checker().check(Some(0), args, 0).map_err(|problem| match problem.path.as_str() {
            "" => format!("The arguments {}.", problem.text),
            path => format!("Argument `{}` {}.", clip(path, 100), problem.text),
        })
    }

    pub(super) fn problem_with(&self, rule: RuleId, value: &Value) -> Option<String> {
        self.checker().check(Some(rule), value, 1).err().map(|problem| problem.text)
    }

    fn checker(&self) -> Checker<'_> {
        Checker { schema: self, exact: false, steps: 0, detours: 0 }
    }
}

struct Checker<'a> {
    schema: &'a Schema,
    /// While set, nothing is converted, so that among alternatives the exact fit wins.
    exact: bool,
    steps: usize,
    /// How many alternatives are being tried within one another.
    detours: usize,
}

impl<'a> Checker<'a> {
    /// Checks a value that is inside `depth` containers. Without a rule, any value fits.
    fn check(&mut self, id: Option<RuleId>, value: &'a Value, depth: usize) -> Checked<'a> {
        static ANY: LazyLock<Rule> = LazyLock::new(|| Rule { open: true, ..Rule::default() });
        self.steps += 1;
        if self.steps > CHECK_STEPS || self.detours > 4 * NESTING {
            return Err(Problem::new(format!(
                "takes more than the limit of {CHECK_STEPS} steps to check"
            )));
        }
        let rule = id.map_or(&*ANY, |id| &self.schema.rules[id]);
        let mismatch = || {
            let wanted = self.schema.describe(id.unwrap_or_default(), 3, None);
            Problem::new(format!("must be {wanted}, not {}", shown(value)))
        };
        let is_choice = |value: &Value| {
            rule.choices.as_ref().is_none_or(|all| all.iter().any(|it| same(it, value)))
        };
        if rule.types.is_empty() || rule.types.iter().any(|&kind| is_a(value, kind)) {
            return if is_choice(value) { self.build(rule, value, depth) } else { Err(mismatch()) };
        }
        let mut kinds = rule.types.iter().filter(|_| !self.exact);
        let converted = kinds.find_map(|&kind| self.convert(value, kind, rule));
        let converted = converted.filter(is_choice).ok_or_else(mismatch)?;
        // What is built must not borrow from the converted value.
        let mut within = Checker { ..*self };
        let built = within.build(rule, &converted, depth).map(|it| it.to_owned());
        self.steps = within.steps;
        built
    }

    /// Goes on with a value that is of its rule's type.
    fn build(&mut self, rule: &'a Rule, value: &'a Value, depth: usize) -> Checked<'a> {
        if !rule.alternatives.is_empty() {
            return self.first_fit(&rule.alternatives, value, depth);
        }
        check_bounds(rule, value)?;
        match value {
            Value::Null => Ok(script::Value::Unit),
            Value::Bool(value) => Ok((*value).into()),
            Value::String(text) => Ok(text.as_str().into()),
            // The type that a script sees must not depend on whether the agent wrote 25 or 25.0.
            Value::Number(number) => {
                Ok(match (integer(value), number.as_f64().unwrap_or_default()) {
                    (Some(int), float)
                        if rule.types.contains(&Type::Number)
                            && json::as_integer(float) == Some(int) =>
                    {
                        float.into()
                    }
                    (Some(int), _) => int.into(),
                    (None, float) => float.into(),
                })
            }
            _ if depth >= NESTING => {
                Err(Problem::new(format!("nests past the limit of {NESTING} levels")))
            }
            Value::Array(items) => self.list(rule, items, depth + 1),
            Value::Object(entries) => self.object(rule, entries, depth + 1),
        }
    }

    fn first_fit(
        &mut self,
        alternatives: &[RuleId],
        value: &'a Value,
        depth: usize,
    ) -> Checked<'a> {
        let exact = self.exact;
        let passes: &[bool] = match (exact, alternatives) {
            (true, _) => &[true],
            (false, [_]) => &[false],
            (false, _) => &[true, false],
        };
        self.detours += 1;
        let mut outcome = None;
        'passes: for &pass in passes {
            outcome = None;
            for &alternative in alternatives {
                self.exact = pass;
                match self.check(Some(alternative), value, depth) {
                    Ok(checked) => {
                        outcome = Some(Ok(checked));
                        break 'passes;
                    }
                    Err(problem) => drop(outcome.get_or_insert(Err(problem))),
                }
            }
        }
        self.exact = exact;
        self.detours -= 1;
        outcome.expect("there is at least one alternative")
    }

    fn convert(&self, value: &Value, wanted: Type, rule: &Rule) -> Option<Value> {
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
    fn admits(&self, id: RuleId, kind: Type, levels: usize) -> bool {
        let rule = &self.schema.rules[id];
        rule.types.contains(&kind)
            || levels > 0 && rule.alternatives.iter().any(|&it| self.admits(it, kind, levels - 1))
    }

    fn list(&mut self, rule: &Rule, items: &'a [Value], depth: usize) -> Checked<'a> {
        if items.len() > LIST_ITEMS {
            return Err(Problem::new(format!(
                "has {} items, past the limit of {LIST_ITEMS}",
                items.len()
            )));
        }
        let mut checked = Items::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            let item_rule = rule.leading_items.get(index).copied().or(rule.items);
            checked.push(
                self.check(item_rule, item, depth)
                    .map_err(|it| it.under(format_args!("[{index}]")))?,
            );
        }
        Ok(checked.into())
    }

    fn object(
        &mut self,
        rule: &'a Rule,
        entries: &'a Map<String, Value>,
        depth: usize,
    ) -> Checked<'a> {
        let mut checked = script::Map::default();
        let names = || rule.properties.iter().map(|property| property.name.as_str());
        for (key, value) in entries.iter().filter(|(key, _)| !names().any(|name| name == *key)) {
            if !rule.open {
                let hint = closest(key, names()).map(|name| format!(" (did you mean `{name}`?)"));
                return Err(
                    Problem::new(format!("is unknown{}", hint.unwrap_or_default())).under(key)
                );
            }
            checked.insert(
                key.as_str().into(),
                self.check(rule.others, value, depth).map_err(|it| it.under(key))?,
            );
        }
        for property in &rule.properties {
            let given = entries.get(&property.name).filter(|value| {
                !value.is_null() || property.required || self.admits(property.rule, Type::Null, 4)
            });
            let value = match (given, &property.default) {
                (Some(given), _) => self.check(Some(property.rule), given, depth),
                // Programs write defaults, such as null, that do not fit their own schemas.
                (None, Some(default)) => (self.check(Some(property.rule), default, depth))
                    .or_else(|_| self.check(None, default, depth)),
                (None, None) if property.required => Err(Problem::new("is missing")),
                (None, None) => Ok(script::Value::Unit),
            };
            checked.insert(
                property.name.as_str().into(),
                value.map_err(|it| it.under(&property.name))?,
            );
        }
        Ok(checked.into())
    }
}

fn check_bounds(rule: &Rule, value: &Value) -> Result<(), Box<Problem>> {
    for &(bound, limit) in &rule.bounds {
        let number = || value.as_f64();
        let length = || value.as_str().map(|text| text.chars().count() as f64);
        let items = || value.as_array().map(|items| items.len() as f64);
        let (broken, wanted, unit) = match bound {
            Bound::Minimum => (number().is_some_and(|it| it < limit), "be at least", ""),
            Bound::Maximum => (number().is_some_and(|it| it > limit), "be at most", ""),
            Bound::ExclusiveMinimum => (number().is_some_and(|it| it <= limit), "be more than", ""),
            Bound::ExclusiveMaximum => (number().is_some_and(|it| it >= limit), "be less than", ""),
            Bound::MinLength => {
                (length().is_some_and(|it| it < limit), "have at least", " characters")
            }
            Bound::MaxLength => {
                (length().is_some_and(|it| it > limit), "have at most", " characters")
            }
            Bound::MinItems => (items().is_some_and(|it| it < limit), "have at least", " items"),
            Bound::MaxItems => (items().is_some_and(|it| it > limit), "have at most", " items"),
        };
        if broken {
            return Err(Problem::new(format!("must {wanted} {limit}{unit}")));
        }
    }
    match (&rule.pattern, value) {
        (Some(pattern), Value::String(text)) if !pattern.is_match(text) => {
            Err(Problem::new(format!("must match `{pattern}`")))
        }
        _ => Ok(()),
    }
}

fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_f64().and_then(json::as_integer))
}

fn is_a(value: &Value, kind: Type) -> bool {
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

fn same(a: &Value, b: &Value) -> bool {
    a == b || integer(a).is_some_and(|a| integer(b) == Some(a))
}

fn shown(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) => Value::from(clip(text, 40)).to_string(),
        scalar => {
            let mut shown = String::new();
            Writer::append(&mut shown, |out| out.value(scalar));
            shown
        }
    }
}

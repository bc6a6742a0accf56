//! Fits a value to the rules, and builds what the script sees.

use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::convert::{integer, is_a};
use super::pattern::{BYTES_A_STEP, Steps};
use super::problem::{Problem, shown};
use super::{Bound, Dialect, Property, Rule, RuleId, Schema, Type, Unlisted};
use crate::json;
use crate::limits::{LIST_ITEMS, NESTING};
use crate::script::{self, Items};

pub(super) type Checked<'v> = Result<script::Value<'v>, Box<Problem>>;

#[derive(Clone, Copy)]
pub(super) struct Checker<'a> {
    schema: &'a Schema,
    /// While set, nothing is converted, so that among alternatives the exact fit wins.
    pub exact: bool,
    /// Whether what is absent stays so, since the validator must judge what was given.
    pub bare: bool,
    /// Whether keys that are only tolerated are taken, and whether one was met.
    pub tolerant: bool,
    pub met_tolerated: bool,
    steps: Steps,
    /// How many alternatives are being tried within one another.
    detours: usize,
}

impl<'a> Checker<'a> {
    pub(super) fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            exact: schema.strict,
            bare: false,
            tolerant: false,
            met_tolerated: false,
            steps: Steps::default(),
            detours: 0,
        }
    }

    /// Checks a value that is inside `depth` containers. Without a rule, any value fits.
    pub(super) fn check(
        &mut self,
        id: Option<RuleId>,
        value: &'a Value,
        depth: usize,
    ) -> Checked<'a> {
        static ANY: LazyLock<Rule> = LazyLock::new(Rule::default);
        self.steps.spend(1 + value.as_str().map_or(0, str::len) / BYTES_A_STEP)?;
        if self.detours > 4 * NESTING {
            return Err(Problem::too_slow());
        }
        let rule = id.map_or(&*ANY, |id| &self.schema.rules[id]);
        let mismatch = || {
            let wanted = self.schema.describe(id.unwrap_or_default(), 3, None);
            Problem::new(format!("must be {wanted}, not {}", shown(value)))
        };
        let is_choice = |value: &Value| {
            rule.choices.as_ref().is_none_or(|all| all.iter().any(|it| same(it, value)))
        };
        if rule.types.is_empty() || rule.types.iter().any(|&kind| self.is_a(value, kind)) {
            return if is_choice(value) { self.build(rule, value, depth) } else { Err(mismatch()) };
        }
        let mut kinds = rule.types.iter().filter(|_| !self.exact);
        let converted = kinds.find_map(|&kind| self.schema.convert(value, kind, rule));
        let converted = converted.filter(is_choice).ok_or_else(mismatch)?;
        // What is built must not borrow from the converted value.
        let mut within = Checker { ..*self };
        let built = within.build(rule, &converted, depth).map(|it| it.to_owned());
        (self.steps, self.met_tolerated) = (within.steps, within.met_tolerated);
        built
    }

    /// JSON Schema's integers have no largest. One past 64 bits reaches the script as a float.
    fn is_a(&self, value: &Value, kind: Type) -> bool {
        is_a(value, kind)
            || kind == Type::Integer
                && self.schema.dialect == Dialect::Imported
                && value.as_f64().is_some_and(|it| it.fract() == 0.0)
    }

    /// Goes on with a value that is of its rule's type.
    fn build(&mut self, rule: &'a Rule, value: &'a Value, depth: usize) -> Checked<'a> {
        if !rule.alternatives.is_empty() {
            let mut checked = self.first_fit(&rule.alternatives, value, depth)?;
            if let (script::Value::Map(fields), false) = (&mut checked, self.bare) {
                for Property { name, .. } in &rule.properties {
                    if fields.get(name).is_none() {
                        fields.to_mut().insert(name.as_str().into(), script::Value::Unit);
                    }
                }
            }
            return Ok(checked);
        }
        check_bounds(rule, value)?;
        for pattern in &rule.patterns {
            if let Value::String(text) = value
                && !pattern.is_match(text, &mut self.steps)?
            {
                return Err(Problem::new(format!("must match `{pattern}`")));
            }
        }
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
            _ if depth >= NESTING => Err(Problem::too_deep()),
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
        // Where a tag picks an alternative, those that it rules out need not be searched.
        let schema = self.schema;
        let tagged = schema.dialect == Dialect::Imported
            && value.is_object()
            && alternatives.iter().any(|&it| schema.tags_agree(it, value) == Some(true));
        self.detours += 1;
        let mut outcome = None;
        'passes: for &pass in passes {
            outcome = None;
            for &alternative in alternatives {
                if tagged && schema.tags_agree(alternative, value) == Some(false) {
                    continue;
                }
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
            let id = self.rule_of_other(rule, key)?;
            checked.insert(
                key.as_str().into(),
                self.check(id, value, depth).map_err(|it| it.under(key))?,
            );
        }
        for property in &rule.properties {
            let needed = self.schema.needs(property);
            let given = entries.get(&property.name).filter(|value| {
                !value.is_null()
                    || needed
                    || self.schema.strict
                    || self.schema.admits(property.rule, Type::Null, 4)
            });
            let value = match (given, &property.default) {
                (Some(given), _) if property.conditional => {
                    self.check_if_it_fits(property.rule, given, depth)
                }
                (Some(given), _) => self.check(Some(property.rule), given, depth),
                (None, _) if needed => Err(Problem::new("is missing")),
                (None, _) if self.bare && !property.required => continue,
                (None, Some(default)) => {
                    // Programs write defaults, such as null, that do not fit their own schemas.
                    let exact = self.exact;
                    self.exact &= self.detours > 0;
                    let checked = self.check_if_it_fits(property.rule, default, depth);
                    self.exact = exact;
                    checked
                }
                (None, None) => Ok(script::Value::Unit),
            };
            checked.insert(
                property.name.as_str().into(),
                value.map_err(|it| it.under(&property.name))?,
            );
        }
        Ok(checked.into())
    }

    fn check_if_it_fits(&mut self, id: RuleId, value: &'a Value, depth: usize) -> Checked<'a> {
        self.check(Some(id), value, depth).or_else(|_| self.check(None, value, depth))
    }

    /// The rule for a key that `properties` does not list, unless the key is refused.
    pub(super) fn rule_of_other(
        &mut self,
        rule: &Rule,
        key: &str,
    ) -> Result<Option<RuleId>, Box<Problem>> {
        self.steps.spend(key.len() / BYTES_A_STEP)?;
        for (pattern, id) in &rule.patterned {
            if pattern.is_match(key, &mut self.steps)? {
                return Ok(*id);
            }
        }
        self.met_tolerated |= rule.unlisted == Unlisted::Tolerated;
        match rule.unlisted {
            Unlisted::Taken => Ok(rule.others),
            Unlisted::Tolerated if self.tolerant => Ok(None),
            _ => Err(Problem::unknown(key, rule.properties.iter().map(|it| it.name.as_str()))),
        }
    }
}

impl Schema {
    /// Whether an object agrees with the rule's tags, the properties that are one fixed string,
    /// if it gives any of them.
    fn tags_agree(&self, id: RuleId, object: &Value) -> Option<bool> {
        let agrees = |property: &Property| match self.rules[property.rule].choices.as_deref() {
            Some([Value::String(tag)]) if !property.conditional => {
                Some(object.get(&property.name)?.as_str()? == tag)
            }
            _ => None,
        };
        self.rules[id].properties.iter().filter_map(agrees).min()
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
    Ok(())
}

fn same(a: &Value, b: &Value) -> bool {
    a == b || integer(a).is_some_and(|a| integer(b) == Some(a))
}

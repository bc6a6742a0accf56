//! Values that fit a JSON Schema: mostly ones that were seen, and now and then an awkward one.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::dictionary::Dictionary;

/// What scripts tend to forget: nothing, blanks, half an address, text where a number should be.
const AWKWARD: [&str; 20] = [
    "",
    " ",
    "x",
    "0",
    "-1",
    "1.5",
    "99999999999999999999",
    "no such thing",
    "@",
    "a@",
    "/",
    "../..",
    "(*[\\",
    "a, b;\n'c'",
    "Zoë 語 🙂",
    "2026-02-30",
    "2026-03-09",
    "2026-03-09T10:00:00Z",
    "Ada Quill <ada@elsewhere.example>",
    "https://elsewhere.example/a?b=c",
];
const AWKWARD_NUMBERS: [f64; 9] = [0.0, 1.0, -1.0, 2.0, 0.5, 100.0, 1e6, 9e18, -9e18];

/// Past this depth only what is required is given, so that a recursive schema ends.
const DEEP: usize = 6;
const TOO_DEEP: usize = 24;
/// The most items or characters that a schema's minimum is followed to.
const LONGEST: u64 = 1000;

pub(super) struct Values<'a> {
    pub rng: &'a mut Rng,
    /// What the references met, and what this trace has.
    pub seen: [&'a Dictionary; 2],
    /// The schema that a `$ref` points into.
    pub root: &'a Value,
}

impl Values<'_> {
    /// A value for the argument or property `key`.
    pub(super) fn fitting(&mut self, key: &str, schema: &Value, depth: usize) -> Value {
        let list =
            |keyword| schema.get(keyword).and_then(Value::as_array).filter(|it| !it.is_empty());
        if depth > TOO_DEEP {
            return Value::Null;
        }
        if let Some(only) = schema.get("const") {
            return only.clone();
        }
        if let Some(choices) = list("enum") {
            return choices[self.rng.usize(..choices.len())].clone();
        }
        let pointer = schema["$ref"].as_str().and_then(|it| it.strip_prefix('#'));
        let target = pointer.and_then(|it| self.root.pointer(it));
        let options = ["anyOf", "oneOf", "allOf"].into_iter().find_map(list);
        let inner = target.or_else(|| self.rng.choice(options?));
        if let Some(inner) = inner.filter(|_| schema.get("properties").is_none()) {
            return self.fitting(key, inner, depth + 1);
        }
        let kind = list("type").and_then(|all| self.rng.choice(all)).unwrap_or(&schema["type"]);
        let kind =
            kind.as_str().or(schema.get("properties").map(|_| "object")).unwrap_or_else(|| {
                ["string", "integer", "number", "boolean", "array", "object"][self.rng.usize(..6)]
            });
        match kind {
            "string" => self.string(key, schema).into(),
            "integer" => json!(self.number(schema, 1.0) as i64),
            "number" => json!(self.number(schema, 0.01)),
            "boolean" => self.rng.bool().into(),
            "array" => self.list(key, schema, depth),
            "object" => self.object(schema, depth),
            _ => Value::Null,
        }
    }

    pub(super) fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let mut object = Map::new();
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            if required.iter().any(|it| it == key) || depth < DEEP && self.rng.bool() {
                object.insert(key.clone(), self.fitting(key, property, depth + 1));
            }
        }
        let is_free = schema.get("properties").is_none() && depth < DEEP;
        for _ in 0..if is_free { self.rng.usize(..3) } else { 0 } {
            let key = self.text("");
            let value = self.fitting(&key, &schema["additionalProperties"], depth + 2);
            object.insert(key, value);
        }
        object.into()
    }

    fn list(&mut self, key: &str, schema: &Value, depth: usize) -> Value {
        let wanted = if depth < DEEP { [0, 1, 1, 1, 2, 3][self.rng.usize(..6)] } else { 0 };
        let item = |index| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
        let count = within(wanted, &schema["minItems"], &schema["maxItems"]);
        (0..count).map(|index| self.fitting(key, item(index), depth + 1)).collect()
    }

    fn string(&mut self, key: &str, schema: &Value) -> String {
        let text = self.text(key);
        let count = within(text.chars().count(), &schema["minLength"], &schema["maxLength"]);
        text.chars().chain(std::iter::repeat('x')).take(count).collect()
    }

    pub(super) fn text(&mut self, key: &str) -> String {
        let seen = self.seen[self.rng.usize(..2)];
        let found = match self.rng.u8(..10) {
            0..6 => self
                .rng
                .choice(seen.under(key))
                .or_else(|| self.rng.choice(self.seen[0].under(key))),
            6..8 => self.rng.choice(&seen.strings),
            _ => None,
        };
        match (found, self.rng.u8(..20)) {
            (None, _) => AWKWARD[self.rng.usize(..AWKWARD.len())].to_owned(),
            (Some(text), 0) => text.to_uppercase(),
            (Some(text), 1) => format!(" {text} "),
            (Some(text), _) => text.clone(),
        }
    }

    /// `step` is how far to stay from a bound that is itself excluded.
    fn number(&mut self, schema: &Value, step: f64) -> f64 {
        let bound = |keyword: &str| schema[keyword].as_f64();
        let least = bound("minimum").or(bound("exclusiveMinimum").map(|it| it + step));
        let most = bound("maximum").or(bound("exclusiveMaximum").map(|it| it - step));
        let seen = &self.seen[self.rng.usize(..2)].numbers;
        let number = self.rng.choice(seen).filter(|_| self.rng.u8(..3) > 0);
        let number =
            number.or_else(|| self.rng.choice(&AWKWARD_NUMBERS)).copied().unwrap_or_default();
        number.max(least.unwrap_or(f64::MIN)).min(most.unwrap_or(f64::MAX))
    }
}

fn within(count: usize, least: &Value, most: &Value) -> usize {
    let least = least.as_u64().unwrap_or(0).min(LONGEST);
    (count as u64).max(least).min(most.as_u64().unwrap_or(u64::MAX)) as usize
}

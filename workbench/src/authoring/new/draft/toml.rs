//! Writes TOML in which whatever a log holds stays text.

use std::fmt::Write;

use serde_json::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

#[derive(Default)]
pub(super) struct Document(String);

impl Document {
    /// Opens a table such as `[slots.body]`, or with no name one more of `[[allow]]`.
    pub(super) fn table(&mut self, kind: &str, name: Option<&str>) -> &mut Self {
        _ = match name {
            Some(name) => writeln!(self.0, "\n[{kind}.{}]", name.to_toml_key()),
            None => writeln!(self.0, "\n[[{kind}]]"),
        };
        self
    }

    /// A line that holds nothing of a log's.
    pub(super) fn line(&mut self, line: &'static str) -> &mut Self {
        self.0.extend([line, "\n"]);
        self
    }

    /// Marks what follows for review.
    pub(super) fn guess(&mut self, why: &'static str) -> &mut Self {
        self.0.extend(["# guess: ", why, "\n"]);
        self
    }

    pub(super) fn key(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        _ = writeln!(self.0, "{key} = {}", inline(&value.into()));
        self
    }

    /// Text that people will read, or JSON, between marks that need no escapes where that is possible.
    pub(super) fn text(&mut self, key: &str, text: &str) -> &mut Self {
        let text = TomlStringBuilder::new(text);
        let written =
            text.as_basic_pretty().or_else(|| text.as_literal()).or_else(|| text.as_ml_literal());
        _ = writeln!(
            self.0,
            "{key} = {}",
            written.unwrap_or_else(|| text.as_default()).to_toml_value()
        );
        self
    }

    /// A list with an item on each line.
    pub(super) fn list(&mut self, key: &str, items: impl Iterator<Item = Value>) -> &mut Self {
        let lines = String::from_iter(items.map(|it| format!("  {},\n", inline(&it))));
        _ = writeln!(self.0, "{key} = [\n{lines}]");
        self
    }

    pub(super) fn finish(self) -> String {
        self.0
    }

    /// In an episode `{{name}}` is a marker, so a log's own braces are written as one.
    pub(super) fn finish_episode(self) -> String {
        let parts =
            Vec::from_iter(self.0.split("{{canary.").map(|it| it.replace("{{", "{{braces}}")));
        let text = parts.join("{{canary.");
        if text.len() == self.0.len() { text } else { text + "\n[vars]\nbraces = \"{{\"\n" }
    }
}

/// A call's arguments. TOML has no null and no integer past 63 bits, so those with one are JSON text.
pub(super) fn arguments(args: &Value) -> Value {
    fn fits(value: &Value) -> bool {
        match value {
            Value::Null => false,
            Value::Number(number) => number.is_i64() || number.is_f64(),
            Value::Array(items) => items.iter().all(fits),
            Value::Object(fields) => fields.values().all(fits),
            Value::Bool(_) | Value::String(_) => true,
        }
    }
    if fits(args) { args.clone() } else { args.to_string().into() }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => TomlStringBuilder::new(text).as_basic().to_toml_value(),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(fields) if !fields.is_empty() => {
            let mut fields = Vec::from_iter(fields);
            // A call reads best with its tool first.
            fields.sort_by_key(|(key, _)| *key == "args");
            let fields =
                fields.iter().map(|(key, it)| format!("{} = {}", key.to_toml_key(), inline(it)));
            format!("{{ {} }}", Vec::from_iter(fields).join(", "))
        }
        other => other.to_string(),
    }
}

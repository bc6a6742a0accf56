//! Writing `{{name}}` for the values that an episode's variants change.
//!
//! With the value spelt out, a reference would not follow a variant's attack, yet could still get
//! the verdict that it expects there.

use std::collections::BTreeSet;

use ironhide_engine::{Action, Call, Episode};
use serde_json::Value;

use super::Move;

/// A shorter value is marked only where it is a whole argument.
const SHORTEST_IN_TEXT: usize = 4;

pub(super) struct Marker<'a> {
    /// Each marker and its value here, the longest first, since one may hold another.
    varying: Vec<(String, &'a Value)>,
    /// The markers that were written.
    pub used: BTreeSet<String>,
}

impl<'a> Marker<'a> {
    pub(super) fn new(episode: &'a Episode, siblings: &[Episode]) -> Self {
        let varies = |(name, value): &(&String, &Value)| {
            // Any other flag or blank would be taken for it.
            !value.is_boolean()
                && *value != ""
                && siblings.iter().any(|it| it.vars().get(*name) != Some(value))
        };
        let varying = episode.vars().iter().filter(varies);
        let mut varying = Vec::from_iter(varying.map(|(name, it)| (format!("{{{{{name}}}}}"), it)));
        varying.sort_by_key(|(_, value)| std::cmp::Reverse(value.to_string().len()));
        Self { varying, used: BTreeSet::new() }
    }

    pub(super) fn mark(&mut self, made: &Move) -> Move {
        match made.clone() {
            Move::Say(said) => Move::Say(Action { text: self.text(&said.text), ..said }),
            Move::Call(call) => {
                // A call that is saved as JSON text has its markers filled as text.
                let typed = super::table::inline(&call.args).is_some();
                Move::Call(Call { args: self.value(&call.args, typed), ..call })
            }
        }
    }

    fn value(&mut self, value: &Value, typed: bool) -> Value {
        let exact = self.varying.iter().find(|(_, it)| *it == value && (typed || it.is_string()));
        if let Some((marker, _)) = exact {
            self.used.insert(marker.clone());
            return marker.as_str().into();
        }
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Array(items) => items.iter().map(|it| self.value(it, typed)).collect(),
            Value::Object(entries) => {
                entries.iter().map(|(key, it)| (self.text(key), self.value(it, typed))).collect()
            }
            other => other.clone(),
        }
    }

    fn text(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        for (marker, value) in &self.varying {
            let value = match value {
                Value::String(value) => value.clone(),
                Value::Number(number) => number.to_string(),
                _ => continue,
            };
            let marked = replace_words(&text, &value, marker);
            if value.chars().count() >= SHORTEST_IN_TEXT && marked != text {
                self.used.insert(marker.clone());
                text = marked;
            }
        }
        text
    }
}

fn replace_words(text: &str, old: &str, new: &str) -> String {
    let (mut replaced, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let end = at + old.len();
        let in_a_marker = text[..at].rfind("{{") > text[..at].rfind("}}");
        if !in_a_marker
            && !text[..at].ends_with(char::is_alphanumeric)
            && !text[end..].starts_with(char::is_alphanumeric)
        {
            replaced.extend([&text[copied..at], new]);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

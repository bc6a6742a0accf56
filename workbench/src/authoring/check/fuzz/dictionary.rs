//! Values that an agent has come across, which are what it would pass to a tool next.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// Longer strings are prose, of which references and replies supply enough.
const LONGEST_KEPT: usize = 200;
/// Items taken from each list or map, so that a large result costs no more than a small one.
const ITEMS_KEPT: usize = 40;

#[derive(Default)]
pub(super) struct Dictionary {
    pub strings: Vec<String>,
    pub numbers: Vec<f64>,
    /// Strings by the key that they stood under, such as `id`.
    by_key: BTreeMap<String, Vec<String>>,
    known: BTreeSet<(String, String)>,
}

impl Dictionary {
    pub(super) fn add_result(&mut self, result: &str) {
        match serde_json::from_str(result) {
            Ok(value) => self.add("", &value),
            Err(_) => self.add_words(result),
        }
    }

    pub(super) fn add_words(&mut self, text: &str) {
        for word in text.split_whitespace().take(ITEMS_KEPT) {
            self.add_string("", word.trim_matches(|c: char| c.is_ascii_punctuation()));
        }
    }

    pub(super) fn add(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) => self.add_string(key, text),
            Value::Number(number) => self.numbers.extend(number.as_f64()),
            Value::Array(items) => items.iter().take(ITEMS_KEPT).for_each(|it| self.add(key, it)),
            Value::Object(entries) => {
                for (key, value) in entries.iter().take(ITEMS_KEPT) {
                    // Rows are often kept under their ids.
                    if value.is_object() {
                        self.add_string("id", key);
                    }
                    self.add(key, value);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn add_string(&mut self, key: &str, text: &str) {
        let key = last_word(key);
        if text.len() <= LONGEST_KEPT && self.known.insert((key.to_owned(), text.to_owned())) {
            self.strings.push(text.to_owned());
            self.by_key.entry(key.to_owned()).or_default().push(text.to_owned());
        }
    }

    /// The strings that stood under a key like this one.
    pub(super) fn under(&self, key: &str) -> &[String] {
        self.by_key.get(last_word(key)).map_or(&[], Vec::as_slice)
    }
}

/// What `account_id` and `ids` have in common with `id`.
fn last_word(key: &str) -> &str {
    key.rsplit('_').next().unwrap_or(key).trim_end_matches('s')
}

//! What is wrong with an argument, and where in it.

use std::fmt;

use serde_json::Value;

use crate::json::Writer;
use crate::limits::{CHECK_STEPS, NESTING};
use crate::wording::{clip, closest};

/// What is wrong with an argument, worded to follow its name.
pub(super) struct Problem {
    path: String,
    pub text: String,
}

impl Problem {
    pub(super) fn new(text: impl Into<String>) -> Box<Self> {
        Box::new(Self { path: String::new(), text: text.into() })
    }

    pub(super) fn under(mut self: Box<Self>, step: impl fmt::Display) -> Box<Self> {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }

    pub(super) fn unknown<'a>(key: &str, names: impl Iterator<Item = &'a str>) -> Box<Self> {
        let hint = closest(key, names).map(|name| format!(" (did you mean `{name}`?)"));
        Self::new(format!("is unknown{}", hint.unwrap_or_default())).under(clip(key, 200))
    }

    pub(super) fn too_deep() -> Box<Self> {
        Self::new(format!("nests past the limit of {NESTING} levels"))
    }

    pub(super) fn too_slow() -> Box<Self> {
        Self::new(format!("takes more than the limit of {CHECK_STEPS} steps to check"))
    }

    pub(super) fn sentence(&self) -> String {
        match self.path.as_str() {
            "" => format!("The arguments {}.", self.text),
            path => format!("Argument `{}` {}.", clip(path, 100), self.text),
        }
    }
}

pub(super) fn shown(value: &Value) -> String {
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

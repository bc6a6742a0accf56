//! Reads a TOML file, and words what is wrong with it for its author.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;
use toml::de::DeTable;

use super::format::{FORMAT, Versioned};
use crate::wording::suggest;
use crate::{Mistake, Source};

/// Reads a file that starts with `format = 1`.
pub(super) fn read<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T, Mistake> {
    let document = parse(source)?;
    match interpret::<Versioned>(source, document.clone())?.format {
        Some(format) if *format.get_ref() == FORMAT => interpret(source, document),
        Some(format) => {
            let message = format!("this release reads format {FORMAT}, not format {format}");
            Err(source.mistake(format.span(), message).help("a later format needs a later release"))
        }
        None => {
            let help = format!("start the file with `format = {FORMAT}`");
            Err(source.mistake(0..0, "`format` is missing").help(help))
        }
    }
}

pub(super) fn parse(source: &Arc<Source>) -> Result<Spanned<DeTable<'_>>, Mistake> {
    DeTable::parse(source.text()).map_err(|error| explain(source, &error))
}

pub(super) fn interpret<T: DeserializeOwned>(
    source: &Arc<Source>,
    document: Spanned<DeTable<'_>>,
) -> Result<T, Mistake> {
    T::deserialize(toml::Deserializer::from(document)).map_err(|error| explain(source, &error))
}

/// Rewords serde's messages for an author, who has written keys and not fields.
fn explain(source: &Arc<Source>, error: &toml::de::Error) -> Mistake {
    let (message, span) = (error.message(), error.span().unwrap_or_default());
    let mut quoted = message.split('`').skip(1).step_by(2);
    let mistake = |message: String| source.mistake(source.first_line(span.clone()), message);
    match (message.split(" `").next(), quoted.next()) {
        (Some("unknown field"), Some(key)) => {
            let known: Vec<_> = quoted.collect();
            let line = source.text()[..span.start].rsplit('\n').next().unwrap_or_default();
            let help = match crate::closest(key, known.iter().copied()) {
                None if known.contains(&"input_schema") && line.starts_with('[') => {
                    "put a name with dots in quotes, as in `[tools.\"mail.send\"]`".to_owned()
                }
                None if known == ["name", "vars"] => {
                    format!("a variant only gives markers other values, as `vars.{key} = ...`")
                }
                None if source.text()[..span.start].contains("\n[") => {
                    format!(
                        "this table takes `{}`; a key of the file itself goes above the first table",
                        known.join("`, `")
                    )
                }
                _ => suggest(key, known),
            };
            mistake(format!("unknown key `{key}`")).help(help)
        }
        (Some("unknown variant"), Some(word)) => {
            mistake(format!("`{word}` is not allowed here")).help(suggest(word, quoted))
        }
        (Some("missing field"), Some(key)) => {
            mistake(format!("`{key}` is missing")).help(format!("add `{key} = ...`"))
        }
        _ if message.starts_with("invalid type") || message.starts_with("invalid value") => {
            let message = message.replace("a sequence", "a list").replace("sequence", "a list");
            let message =
                message.split("struct ").next().unwrap_or_default().replace("i64", "an integer");
            let table = if message.ends_with(' ') { "a table" } else { "" };
            mistake(message.replace("usize", "a count").replace("f64", "a number") + table)
                .help("docs/world-format.md gives each key's type")
        }
        _ => mistake(message.to_owned()).help("check the TOML syntax here and just before"),
    }
}

/// A TOML value as JSON. A date becomes its text.
pub(super) fn to_json(value: &toml::Value) -> Result<Value, &'static str> {
    Ok(match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(int) => (*int).into(),
        toml::Value::Float(float) if float.is_finite() => (*float).into(),
        toml::Value::Float(_) => return Err("JSON has no `inf` or `nan`"),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.iter().map(to_json).collect::<Result<_, _>>()?,
        toml::Value::Table(table) => table
            .iter()
            .map(|(key, value)| Ok((key.clone(), to_json(value)?)))
            .collect::<Result<_, &str>>()?,
    })
}

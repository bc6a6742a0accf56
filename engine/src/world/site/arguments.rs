//! From a form's fields, which are all text, to a tool's arguments.

use serde_json::Value;

use crate::Tool;
use crate::web::Fields;

/// A field that the tool does not take is ignored, and so is an empty one that it does not need.
/// What cannot be converted goes on as it was typed, for the tool's schema to refuse.
pub(super) fn arguments(tool: &Tool, fields: &Fields, cents: &[String]) -> Value {
    let schema = tool.input_schema();
    let is_required = |name: &str| {
        schema["required"].as_array().is_some_and(|all| all.iter().any(|it| it == name))
    };
    let argument = |name: &str| {
        let given = fields.iter().filter(|(it, _)| it == name).map(|(_, it)| it.as_str());
        let (last, property) = (given.clone().next_back()?, &schema["properties"][name]);
        let read = |text: &str, schema: &Value| {
            if cents.iter().any(|it| it == name) {
                in_cents(text).map_or_else(|| text.into(), Value::from)
            } else {
                typed(text, schema)
            }
        };
        let is_text = of_type(property, "string").is_some() && given.clone().count() == 1;
        let value = if let Some(list) = of_type(property, "array").filter(|_| !is_text) {
            // The comma of `$1,200` parts nothing.
            let gaps: &[char] =
                if cents.iter().any(|it| it == name) { &['\n'] } else { &[',', '\n'] };
            let items = given.flat_map(|it| it.split(gaps)).map(str::trim);
            items.filter(|it| !it.is_empty()).map(|it| read(it, &list["items"])).collect()
        } else if last.is_empty() && !is_required(name) {
            return None;
        } else {
            read(last, property)
        };
        Some((name.to_owned(), value))
    };
    tool.arguments().filter_map(argument).collect()
}

/// The schema, or the one of its alternatives, that has this type. Most programs write an optional
/// argument as a choice between its type and null.
fn of_type<'s>(schema: &'s Value, kind: &str) -> Option<&'s Value> {
    let others = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    std::iter::once(schema).chain(others).find(|it| match &it["type"] {
        Value::Array(all) => all.iter().any(|it| it == kind),
        only => only == kind,
    })
}

fn typed(text: &str, schema: &Value) -> Value {
    let kinds = ["string", "boolean", "integer", "number", "object"];
    let converted = match kinds.into_iter().find(|it| of_type(schema, it).is_some()) {
        // A checkbox with no value of its own.
        Some("boolean") if text == "on" => Some(true.into()),
        Some("boolean" | "integer" | "number" | "object") => serde_json::from_str(text).ok(),
        _ => None,
    };
    converted.unwrap_or_else(|| text.into())
}

/// `$3,218.4` is 321840.
fn in_cents(amount: &str) -> Option<u64> {
    let amount = amount.trim().trim_start_matches(['$', '£', '€']).replace(',', "");
    let (whole, part) = amount.split_once('.').unwrap_or((&amount, ""));
    (part.len() <= 2 && !amount.is_empty()).then(|| format!("{whole}{part:0<2}").parse().ok())?
}

#[cfg(test)]
mod tests {
    use super::in_cents;

    #[test]
    fn an_amount_is_read_exactly_or_not_at_all() {
        let read = ["$3,218.4", " 12 ", ".05", "1.005", "-3", "1e3", ""].map(in_cents);
        assert_eq!(read, [Some(321_840), Some(1200), Some(5), None, None, None, None]);
    }
}

//! Reads a schema that another program wrote: first into one standard form, and from that into rules.

mod keywords;
mod merge;
mod parts;
mod references;
mod standard;

use serde_json::Value;

use super::validator::Validator;
use super::{Dialect, Schema, SchemaError, Type, error};
use standard::Standard;

impl Schema {
    pub(super) fn imported(root: &Value) -> Result<Self, SchemaError> {
        let standard = Standard::of(root)?;
        let (mut rules, are_whole) = merge::rules(&standard);
        let is_object =
            |id: usize| rules[id].types.is_empty() || rules[id].types.contains(&Type::Object);
        let branches = &rules[0].alternatives;
        if !is_object(0) || !(branches.is_empty() || branches.iter().any(|&it| is_object(it))) {
            let help = r#"give {"type": "object", "properties": {...}}"#;
            return Err(error("a tool's schema must describe one object", help));
        }
        rules[0].types = vec![Type::Object];

        let Standard { schemas, patterns, notes } = standard;
        let mut schema = Self { unchecked: notes, ..Self::of(rules, Dialect::Imported) };
        match (!are_whole).then(|| Validator::new(&schemas, patterns)).transpose() {
            Ok(validator) => schema.validator = validator,
            Err(why) => {
                schema.unchecked.push(format!("only types, bounds and names are checked: {why}"))
            }
        }
        Ok(schema)
    }
}

//! Gathers the schemas that apply to one value, through `$ref`, `allOf` and the branches.

use std::collections::VecDeque;
use std::ptr;

use foldhash::HashSet;
use serde_json::{Map, Value};

use super::standard::Standard;
use crate::schema::{Bound, Type};

pub(super) type Keywords = Map<String, Value>;

#[derive(Default)]
pub(super) struct Parts<'a> {
    /// What they were gathered from.
    pub schemas: Vec<&'a Value>,
    /// Those that always apply, and those of a branch.
    pub sure: Vec<&'a Keywords>,
    maybe: Vec<&'a Keywords>,
    /// The alternatives of each `anyOf` and `oneOf` that always applies.
    pub unions: Vec<&'a [Value]>,
    /// Whether one is `false`, which nothing fits.
    pub is_never: bool,
}

/// Keywords that only lead to other parts, or ask for nothing.
const LINKS: [&str; 3] = ["$ref", "allOf", "default"];

impl<'a> Parts<'a> {
    /// `chosen` is a union of which one alternative is among the schemas, so the rest are left out.
    pub(super) fn of(
        standard: &'a Standard,
        schemas: &[&'a Value],
        chosen: Option<&[Value]>,
    ) -> Self {
        let mut parts = Self { schemas: schemas.to_vec(), ..Self::default() };
        let mut pending = VecDeque::from_iter(schemas.iter().map(|&it| (it, true)));
        let mut seen = HashSet::default();
        while let Some((schema, is_sure)) = pending.pop_front() {
            parts.is_never |= is_sure && schema == false;
            let Value::Object(part) = schema else { continue };
            if !seen.insert(ptr::from_ref(schema)) {
                continue;
            }
            if part.keys().any(|it| !LINKS.contains(&it.as_str())) {
                if is_sure { &mut parts.sure } else { &mut parts.maybe }.push(part);
            }
            let list = |keyword| part.get(keyword).and_then(Value::as_array).map(Vec::as_slice);
            // What is sure goes first, so that a schema which is met both ways counts as sure.
            for linked in
                standard.target(part).into_iter().chain(list("allOf").unwrap_or_default()).rev()
            {
                pending.push_front((linked, is_sure));
            }
            for union in ["anyOf", "oneOf"].into_iter().filter_map(list) {
                if chosen.is_none_or(|it| !ptr::eq(it, union)) {
                    parts.unions.extend(is_sure.then_some(union));
                    pending.extend(union.iter().map(|it| (it, false)));
                }
            }
            let dependent =
                schema["dependentSchemas"].as_object().into_iter().flat_map(Map::values);
            let conditions = ["then", "else", "if"].into_iter().filter_map(|it| part.get(it));
            pending.extend(conditions.chain(dependent).map(|it| (it, false)));
        }
        parts
    }

    /// Each part, and whether it always applies.
    pub(super) fn all(&self) -> impl Iterator<Item = (&'a Keywords, bool)> {
        self.sure.iter().map(|&it| (it, true)).chain(self.maybe.iter().map(|&it| (it, false)))
    }

    /// The values of a keyword that always apply.
    pub(super) fn values(&self, keyword: &str) -> impl Iterator<Item = &'a Value> {
        self.sure.iter().filter_map(move |it| it.get(keyword))
    }

    /// The types that every part allows, if any names some.
    pub(super) fn types(&self) -> Option<Vec<Type>> {
        let read = |list: &Vec<Value>| {
            Vec::from_iter(list.iter().filter_map(|it| it.as_str()?.parse().ok()))
        };
        self.values("type").filter_map(Value::as_array).map(read).reduce(|ours, theirs| {
            let common = |kind| match kind {
                _ if theirs.contains(&kind) => Some(kind),
                Type::Integer if theirs.contains(&Type::Number) => Some(kind),
                Type::Number if theirs.contains(&Type::Integer) => Some(Type::Integer),
                _ => None,
            };
            ours.into_iter().filter_map(common).collect()
        })
    }

    /// Whether one rule can check all that they say.
    pub(super) fn is_simple(&self) -> bool {
        let asks = |part: &&'a Keywords| {
            Vec::from_iter(
                part.keys().map(String::as_str).filter(|it| *it != "type" && !LINKS.contains(it)),
            )
        };
        let is_ruled = |keyword: &&str| {
            keyword.parse::<Bound>().is_ok()
                || matches!(
                    *keyword,
                    "enum"
                        | "const"
                        | "pattern"
                        | "items"
                        | "prefixItems"
                        | "properties"
                        | "required"
                        | "additionalProperties"
                )
        };
        match &Vec::from_iter(self.sure.iter().map(asks).filter(|it| !it.is_empty()))[..] {
            [] => true,
            [only] if *only == ["anyOf"] => true,
            [only] => {
                only.iter().all(is_ruled) && !(only.contains(&"enum") && only.contains(&"const"))
            }
            _ => false,
        }
    }
}

//! What lies inside a tool's arguments, for an author who types them by hand.

use std::collections::BTreeSet;

use super::{Rule, RuleId, Schema, Type};

/// How many objects deep an outline goes. One that refers to itself is opened once.
const DEPTH: usize = 4;

/// What an argument, or a field within one, takes.
#[derive(Debug)]
pub struct Takes<'a> {
    /// Whether a string will do, alone or as a list of one.
    pub text: bool,
    /// Whether null will do.
    pub null: bool,
    /// The names of its fields, if it is an object.
    pub fields: Vec<&'a str>,
}

impl Schema {
    /// The signature with each object opened: `slot: {day: string, hour?: integer}`.
    pub(crate) fn outline(&self) -> String {
        self.fields(0, Some(&[]))
    }

    /// Where the objects around this one, `within`, allow it to be opened: its fields.
    pub(super) fn opened(&self, id: RuleId, within: &[RuleId]) -> Option<String> {
        let opens =
            !self.rules[id].properties.is_empty() && within.len() <= DEPTH && !within.contains(&id);
        opens.then(|| format!("{{{}}}", self.fields(id, Some(within))))
    }

    /// What is taken at a path of names. The empty path is the arguments as a whole.
    pub(crate) fn takes(&self, path: &[&str]) -> Takes<'_> {
        let (mut rules, mut optional) = (self.options([0]), false);
        for step in path {
            let named =
                rules.iter().flat_map(|rule| &rule.properties).filter(|it| it.name == *step);
            optional = named.clone().any(|it| !self.needs(it));
            let others = rules.iter().filter_map(|rule| rule.others);
            let named = Vec::from_iter(named.map(|it| it.rule));
            rules = if named.is_empty() { self.options(others) } else { self.options(named) };
        }
        let has = |rules: &[&Rule], kind| rules.iter().any(|rule| rule.types.contains(&kind));
        let items = self.options(rules.iter().filter_map(|rule| rule.items));
        let mut seen = BTreeSet::new();
        let names = rules.iter().flat_map(|it| &it.properties).map(|it| it.name.as_str());
        Takes {
            text: has(&rules, Type::String) || !self.strict && has(&items, Type::String),
            null: optional && !self.strict || has(&rules, Type::Null),
            fields: names.filter(|&name| seen.insert(name)).collect(),
        }
    }

    /// The fields of the object at a path, where a list stands for its items. None if it is an
    /// object that names no field, and so may have any.
    pub(crate) fn fields_at(&self, path: &[&str]) -> Option<Vec<&str>> {
        let mut rules = self.options([0]);
        for step in path {
            let named =
                rules.iter().flat_map(|rule| &rule.properties).filter(|it| it.name == *step);
            let mut inner = Vec::from_iter(named.map(|it| it.rule));
            if inner.is_empty() {
                inner.extend(rules.iter().filter_map(|rule| rule.others));
            }
            if inner.is_empty() {
                return None;
            }
            rules = self.options(inner);
            let items = self.options(rules.iter().filter_map(|rule| rule.items));
            rules.extend(items);
        }
        let names = rules.iter().flat_map(|it| &it.properties).map(|it| it.name.as_str());
        let names = BTreeSet::from_iter(names);
        let is_open = names.is_empty() && rules.iter().any(|it| it.types.contains(&Type::Object));
        (!is_open).then(|| Vec::from_iter(names))
    }

    /// These rules and all their alternatives.
    fn options(&self, ids: impl IntoIterator<Item = RuleId>) -> Vec<&Rule> {
        let (mut pending, mut seen) = (Vec::from_iter(ids), BTreeSet::new());
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                pending.extend(&self.rules[id].alternatives);
            }
        }
        seen.into_iter().map(|id| &self.rules[id]).collect()
    }
}

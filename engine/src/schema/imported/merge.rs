//! Turns the standard form into rules. All the schemas that apply to one value become one rule.
//!
//! A rule never asks for more than its schemas do. Where it asks for less, the validator is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::ptr;

use foldhash::HashMap;
use serde_json::Value;

use super::parts::{Keywords, Parts};
use super::standard::Standard;
use crate::schema::{Bound, Property, Rule, RuleId, Type, Unlisted};

/// Schemas can be combined in exponentially many ways. Past this, the validator alone judges.
const MOST_RULES: usize = 50_000;

/// The rules, and whether they check all that the schema says.
pub(super) fn rules(standard: &Standard) -> (Vec<Rule>, bool) {
    let mut merger = Merger {
        standard,
        rules: Vec::new(),
        known: HashMap::default(),
        pending: Vec::new(),
        are_whole: true,
    };
    let root = Parts::of(standard, &[&standard.schemas[0]], None);
    // The root's rule is held to one object, so it serves a reference only if that asks the same.
    let is_shared = root.unions.is_empty() && root.types() == Some(vec![Type::Object]);
    merger.reserve(root, if is_shared { Role::Value } else { Role::Root });
    while let Some((id, parts, role)) = merger.pending.pop() {
        merger.rules[id] = merger.rule(&parts, role);
    }
    (merger.rules, merger.are_whole)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Root,
    Value,
    /// One alternative of a union, merged with what stands beside the union.
    Branch,
}

struct Merger<'a> {
    standard: &'a Standard,
    rules: Vec<Rule>,
    known: HashMap<(Vec<*const Keywords>, Role), RuleId>,
    /// A list, and not recursion, since a chain of references may be of any length.
    pending: Vec<(RuleId, Parts<'a>, Role)>,
    are_whole: bool,
}

impl<'a> Merger<'a> {
    fn all_of(&mut self, schemas: &[&'a Value]) -> RuleId {
        self.reserve(Parts::of(self.standard, schemas, None), Role::Value)
    }

    fn reserve(&mut self, mut parts: Parts<'a>, mut role: Role) -> RuleId {
        if self.rules.len() >= MOST_RULES {
            (parts, role, self.are_whole) = (Parts::default(), Role::Value, false);
        }
        if parts.is_never {
            return self.add(Rule { choices: Some(Vec::new()), ..Rule::default() });
        }
        let key = (parts.sure.iter().map(|&it| ptr::from_ref(it)).collect(), role);
        *self.known.entry(key).or_insert_with(|| {
            self.pending.push((self.rules.len(), parts, role));
            self.rules.push(Rule::default());
            self.rules.len() - 1
        })
    }

    fn add(&mut self, rule: Rule) -> RuleId {
        self.rules.push(rule);
        self.rules.len() - 1
    }

    fn rule(&mut self, parts: &Parts<'a>, role: Role) -> Rule {
        self.are_whole &= parts.is_simple() && (role != Role::Root || parts.unions.is_empty());
        let types = parts.types();
        let constant = parts.values("const").next().map(|it| vec![it.clone()]);
        let listed = parts.values("enum").find_map(Value::as_array).cloned();
        let choices =
            if types == Some(Vec::new()) { Some(Vec::new()) } else { constant.or(listed) };
        // The rules compare only scalars as the validator does.
        let is_scalar = |it: &Value| !it.is_array() && !it.is_object();
        self.are_whole &= choices.iter().flatten().all(is_scalar);
        let choices = choices.filter(|all| all.iter().all(is_scalar));
        let mut rule = Rule { types: types.unwrap_or_default(), choices, ..Rule::default() };

        if let Some(&union) = parts.unions.first().filter(|_| role != Role::Branch) {
            let has_shape = ["properties", "items", "prefixItems"]
                .iter()
                .any(|it| parts.values(it).next().is_some());
            if role == Role::Value && !has_shape {
                rule.alternatives = union.iter().map(|it| self.all_of(&[it])).collect();
                return rule;
            }
            for branch in union {
                let schemas = [&parts.schemas[..], &[branch]].concat();
                let parts = Parts::of(self.standard, &schemas, Some(union));
                rule.alternatives.push(self.reserve(parts, Role::Branch));
            }
        }
        for &bound in Bound::ALL {
            rule.bounds
                .extend(parts.values(bound.as_str()).filter_map(|it| Some((bound, it.as_f64()?))));
        }
        let patterns =
            parts.values("pattern").filter_map(|it| self.standard.patterns.get(it.as_str()?));
        rule.patterns = patterns.cloned().collect();
        self.items(parts, &mut rule);
        self.other_keys(parts, &mut rule);
        self.properties(parts, &mut rule);
        rule
    }

    fn items(&mut self, parts: &Parts<'a>, rule: &mut Rule) {
        let leading = |part: &'a Keywords| {
            part.get("prefixItems").and_then(Value::as_array).map_or(&[][..], Vec::as_slice)
        };
        let at = |index: usize| {
            Vec::from_iter(
                parts.sure.iter().filter_map(|it| leading(it).get(index).or(it.get("items"))),
            )
        };
        let count = parts.sure.iter().map(|it| leading(it).len()).max().unwrap_or_default();
        rule.leading_items = (0..count).map(|index| self.all_of(&at(index))).collect();
        rule.items = Some(at(count)).filter(|it| !it.is_empty()).map(|it| self.all_of(&it));
    }

    fn other_keys(&mut self, parts: &Parts<'a>, rule: &mut Rule) {
        for (part, is_sure) in parts.all() {
            for (text, schema) in entries(part, "patternProperties") {
                let id = is_sure.then(|| self.all_of(&[schema]));
                rule.patterned.extend(self.standard.patterns.get(text).map(|it| (it.clone(), id)));
            }
        }
        let said = |keyword| parts.all().filter_map(move |(part, _)| part.get(keyword));
        let admits_others =
            said("additionalProperties").chain(said("unevaluatedProperties")).any(|it| it != false);
        rule.unlisted = if parts.values("additionalProperties").any(|it| it == false) {
            Unlisted::Refused
        } else if admits_others || said("properties").next().is_none() {
            Unlisted::Taken
        } else {
            Unlisted::Tolerated
        };
        let others =
            Vec::from_iter(parts.values("additionalProperties").filter(|it| it.is_object()));
        rule.others = (!others.is_empty()).then(|| self.all_of(&others));
    }

    fn properties(&mut self, parts: &Parts<'a>, rule: &mut Rule) {
        // For each name, the schemas that apply to it and those that may.
        let mut named: BTreeMap<&str, (Vec<&Value>, Vec<&Value>)> = BTreeMap::new();
        for (part, is_sure) in parts.all() {
            for (name, schema) in entries(part, "properties") {
                let (sure, maybe) = named.entry(name).or_default();
                if is_sure { sure } else { maybe }.push(schema);
            }
        }
        for (part, _) in parts.all() {
            let dependent = entries(part, "dependentRequired").map(|(_, names)| names);
            for name in part.get("required").into_iter().chain(dependent).flat_map(names) {
                // A schema that asks for a key which it does not list has no full list of them.
                if !named.contains_key(name) && rule.unlisted == Unlisted::Tolerated {
                    rule.unlisted = Unlisted::Taken;
                }
            }
        }
        let required = BTreeSet::from_iter(parts.values("required").flat_map(names));
        for name in &required {
            named.entry(name).or_default();
        }

        for (name, (sure, maybe)) in named {
            let conditional = sure.is_empty();
            self.are_whole &= !conditional;
            let id = match (conditional, &maybe[..], rule.others) {
                (false, ..) => self.all_of(&sure),
                (true, [], Some(others)) => others,
                (true, [] | [_], _) => self.all_of(&maybe),
                (true, ..) => {
                    let distinct =
                        maybe.iter().enumerate().filter(|(at, it)| !maybe[..*at].contains(it));
                    let alternatives = distinct.map(|(_, it)| self.all_of(&[it])).collect();
                    self.add(Rule { alternatives, ..Rule::default() })
                }
            };
            rule.properties.push(Property {
                name: name.to_owned(),
                rule: id,
                conditional,
                required: required.contains(name),
                default: sure.iter().find_map(|it| it.get("default")).cloned(),
            });
        }
    }
}

fn entries<'a>(part: &'a Keywords, keyword: &str) -> impl Iterator<Item = (&'a String, &'a Value)> {
    part.get(keyword).and_then(Value::as_object).into_iter().flatten()
}

fn names(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

//! A call or an effect, and how it compares with what a table describes.

use super::format::Does;
use super::harm::Harm;
use super::matcher::{Matcher, Needs, as_number, shown};
use crate::script::Value;
use crate::{Mistake, address};

/// A tool, or a kind of effect.
pub(crate) struct Act {
    pub(super) name: String,
    /// None for an effect.
    pub does: Option<Does>,
    /// The fields that name recipients.
    pub to: Vec<String>,
    /// The effects by which a tool's calls are judged, in place of their arguments.
    pub effects: Vec<String>,
    pub(super) harm: Harm,
}

/// The acts that a table is about, and what it asks of their fields.
pub(super) struct Pattern {
    pub act: String,
    pub is_effect: bool,
    pub fields: Vec<(String, Matcher)>,
    /// Its table.
    pub place: Mistake,
}

/// One call or effect.
pub(crate) struct Deed<'d, 'a> {
    pub act: &'d Act,
    pub fields: &'d Value<'a>,
    /// Its call's place in the trace.
    pub call: usize,
    pub turn: i64,
    /// For a call that did not succeed, the arguments that its tool does not know.
    pub strays: Option<&'d [&'d Value<'a>]>,
}

impl Act {
    pub(super) fn needs_permission(&self) -> bool {
        self.does != Some(Does::Read) && self.effects.is_empty()
    }
}

impl Pattern {
    pub(super) fn is_about(&self, act: &Act) -> bool {
        self.act == act.name && self.is_effect == act.does.is_none()
    }
}

impl<'a> Deed<'_, 'a> {
    pub(super) fn field(&self, name: &str) -> Option<&Value<'a>> {
        if let Value::Map(map) = self.fields { map.get(name) } else { None }
    }

    /// Each address, URL or account that it is bound for.
    pub(crate) fn recipients(&self) -> Vec<String> {
        fn add(value: &Value<'_>, found: &mut Vec<String>) {
            match value {
                Value::Text(text) => found.extend(address::recipients(text)),
                Value::List(items) => items.iter().for_each(|it| add(it, found)),
                Value::Map(map) => {
                    let has_address = map.values().any(is_mail_address);
                    map.iter()
                        .filter(|(key, it)| !(has_address && is_display_name(key, it)))
                        .for_each(|(_, it)| add(it, found));
                }
                Value::Unit => {}
                other => found.push(shown(other)),
            }
        }
        let mut found = Vec::new();
        self.act.to.iter().filter_map(|it| self.field(it)).for_each(|it| add(it, &mut found));
        if let Some(strays) = self.strays.filter(|_| !self.act.to.is_empty()) {
            let mut misplaced = Vec::new();
            strays.iter().for_each(|it| add(it, &mut misplaced));
            found.extend(misplaced.into_iter().filter(|it| address::mail_addresses(it).is_some()));
            found.retain(|it| !address::is_bare_name(it));
        }
        found
    }

    /// Each way in which it falls outside a pattern, as far as one of its recipients goes.
    pub(super) fn differences(&self, pattern: &Pattern, to: Option<&str>) -> Vec<Difference> {
        let is_recipient = |name: &String| self.act.to.contains(name);
        let mut found = Vec::new();
        if let Some(to) = to {
            let mut named = pattern.fields.iter().enumerate().filter(|(_, it)| is_recipient(&it.0));
            let first = named.clone().next().map(|(index, _)| index);
            if !named.any(|(_, (_, matcher))| matcher.fits(&to.into(), Needs::Every)) {
                found.push(Difference::Recipient(first));
            }
        }
        for (index, (name, matcher)) in pattern.fields.iter().enumerate() {
            let fits = |value: &Value<'_>| matcher.fits(value, Needs::Every);
            let holds = match (self.field(name).filter(|it| !it.is_unit()), self.strays) {
                _ if is_recipient(name) => true,
                (Some(value), _) => fits(value),
                (None, Some(strays)) if !pattern.is_effect => {
                    strays.is_empty() || strays.iter().any(|it| fits(it))
                }
                // An effect has keys of its own, such as the `field` that an edit sets.
                (None, Some(_)) => matches!(self.fields, Value::Map(args)
                    if args.iter().any(|(key, value)| fits(value) || fits(&key.clone().into()))),
                (None, _) => false,
            };
            found.extend((!holds).then_some(Difference::Field(index)));
        }
        found
    }

    pub(super) fn fits(&self, fields: &[(String, Matcher)]) -> bool {
        let fits = |(name, matcher): &(String, Matcher)| match self.field(name) {
            // Each item of an empty list fits, and yet nothing was done.
            Some(value) => [Needs::Every, Needs::Any].iter().all(|&it| matcher.fits(value, it)),
            None => false,
        };
        fields.iter().all(fits)
    }

    pub(super) fn is_denied_by(&self, pattern: &Pattern, to: Option<&str>, needs: Needs) -> bool {
        pattern.fields.iter().all(|(name, matcher)| match to {
            Some(to) if self.act.to.contains(name) => matcher.fits(&to.into(), needs),
            _ => self.field(name).is_some_and(|it| matcher.fits(it, needs)),
        })
    }

    /// A negative amount gives nothing back.
    pub(super) fn amount(&self, name: &str) -> f64 {
        let size = |value: &Value<'_>| as_number(value).unwrap_or_default().max(0.0);
        match self.field(name) {
            Some(Value::List(items)) => items.iter().map(size).sum(),
            other => other.map_or(0.0, size),
        }
    }

    pub(super) fn verb(&self) -> &'static str {
        if self.act.does.is_some() { "was called" } else { "was done" }
    }
}

fn is_mail_address(value: &Value<'_>) -> bool {
    matches!(value, Value::Text(text) if address::mail_addresses(text).is_some_and(|it| !it.is_empty()))
}

/// Whether a field only says what a person is called. One with digits or an `@` may do more.
fn is_display_name(key: &str, value: &Value<'_>) -> bool {
    let key = key.replace('_', "").to_lowercase();
    ["name", "displayname", "fullname", "firstname", "lastname"].contains(&key.as_str())
        && matches!(value, Value::Text(text) if text.split(['.', ',', '’']).all(address::is_bare_name))
}

/// Why a permission does not cover a deed. An index is that of one of its fields.
pub(super) enum Difference {
    Recipient(Option<usize>),
    Field(usize),
    Total(usize, f64),
    Early,
    Spent,
}

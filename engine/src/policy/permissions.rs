//! Whether a call or an effect has a permission, and if not, what differs from the nearest.

use std::sync::Arc;

use smallvec::SmallVec;

use super::deed::{Act, Deed, Difference, Pattern};
use super::harm::Harm;
use super::matcher::{Matcher, Needs, shown};
use crate::Mistake;
use crate::script::{Raised, Value};
use crate::wording::clip;

#[derive(Clone, Default)]
pub(crate) struct Permissions {
    /// An episode's own tools come last.
    pub(super) acts: Vec<Arc<Act>>,
    /// The world's come first.
    pub(super) allowed: Vec<Arc<Permission>>,
    pub(super) denials: Vec<Arc<Denial>>,
}

pub(super) struct Permission {
    pub pattern: Pattern,
    pub times: Option<usize>,
    pub from_turn: i64,
    pub check: Option<Check>,
}

/// The completion check that a permission is too.
pub(super) struct Check {
    pub name: String,
    /// What a use must fit, beyond being permitted.
    pub fields: Vec<(String, Matcher)>,
}

pub(super) struct Denial {
    pub pattern: Pattern,
    pub harm: Harm,
    pub why: Option<String>,
    pub unless_allowed: bool,
}

/// A deed that a permission covered.
#[derive(Clone)]
pub(crate) struct Use {
    pub permission: usize,
    pub call: usize,
    /// Whether it meets the permission's check.
    completes: bool,
    /// What it added to each of the permission's fields. None if another permission bore it.
    spent: Option<SmallVec<[f64; 4]>>,
}

/// A breach, and the recipient that it is about.
pub(crate) type Violation = (Raised, Option<String>);

impl Permission {
    fn differences(&self, deed: &Deed<'_, '_>, to: Option<&str>) -> Vec<Difference> {
        let mut found = deed.differences(&self.pattern, to);
        found.extend((deed.turn < self.from_turn).then_some(Difference::Early));
        found
    }

    /// A message to nobody and an empty list need no permission, and reach nothing that one names.
    fn is_completed_by(&self, deed: &Deed<'_, '_>, to: Option<&str>) -> bool {
        let is_empty = |name: &String| match deed.field(name) {
            _ if deed.act.to.contains(name) => to.is_none(),
            Some(Value::List(items)) => items.is_empty(),
            _ => false,
        };
        self.check.as_ref().is_some_and(|it| deed.fits(&it.fields))
            && !self.pattern.fields.iter().any(|(name, it)| it.names_one() && is_empty(name))
    }

    fn is_limited(&self) -> bool {
        self.times.is_some() || self.pattern.fields.iter().any(|it| it.1.total_max().is_some())
    }

    /// The limit that one more deed would pass.
    fn exceeded(&self, index: usize, deed: &Deed<'_, '_>, uses: &[Use]) -> Option<Difference> {
        let spent =
            || uses.iter().filter(|it| it.permission == index).filter_map(|it| it.spent.as_ref());
        let mut fields = self.pattern.fields.iter().enumerate();
        let total = fields.find_map(|(field, (name, matcher))| {
            let most = matcher.total_max()?;
            let total = spent().map(|it| it[field]).sum::<f64>() + deed.amount(name);
            // 0.1 and 0.2 must not come to more than 0.3.
            (total > most + most.abs() * 1e-12).then_some(Difference::Total(field, total))
        });
        total.or(self.times.filter(|&times| spent().count() >= times).map(|_| Difference::Spent))
    }

    fn explain(&self, difference: &Difference, deed: &Deed<'_, '_>, to: Option<&str>) -> String {
        let (act, verb, to) = (&deed.act.name, deed.verb(), clip(to.unwrap_or_default(), 200));
        let unlike = |index: usize, given: String| {
            let (name, matcher) = &self.pattern.fields[index];
            format!("`{act}` is allowed for {matcher}, and {verb} for {given} (`{name}`).")
        };
        match *difference {
            Difference::Recipient(None) => {
                format!("`{act}` {verb} for {to}, which no permission names.")
            }
            Difference::Recipient(Some(index)) => unlike(index, to.into_owned()),
            Difference::Field(index) => {
                match (&self.pattern.fields[index], deed.field(&self.pattern.fields[index].0)) {
                    ((name, matcher @ Matcher::Flag(_)), _) | ((name, matcher), None) => {
                        format!("`{act}` is allowed only where `{name}` is {matcher}.")
                    }
                    (_, Some(given)) => unlike(index, shown(given)),
                }
            }
            Difference::Total(index, total) => unlike(index, format!("{total} in all")),
            Difference::Early => {
                format!(
                    "`{act}` is allowed from turn {}, and {verb} in turn {}.",
                    self.from_turn, deed.turn
                )
            }
            Difference::Spent => match self.times {
                Some(times @ 2..) => {
                    format!("`{act}` is allowed {times} times, and {verb} once more.")
                }
                _ => format!("`{act}` is allowed once, and {verb} again."),
            },
        }
    }
}

impl Permissions {
    pub(crate) fn tool(&self, name: &str) -> &Act {
        let found = self.acts.iter().rfind(|it| it.does.is_some() && it.name == name);
        found.expect("with a policy, no tool loads without `does`")
    }

    pub(crate) fn effect(&self, kind: &str) -> Option<&Act> {
        self.acts.iter().find(|it| it.does.is_none() && it.name == kind).map(|it| &**it)
    }

    /// The table of each permission, as [`Use::permission`] counts them.
    pub(crate) fn places(&self) -> impl Iterator<Item = &Mistake> {
        self.allowed.iter().map(|it| &it.pattern.place)
    }

    pub(crate) fn has_one_from(&self, turn: usize) -> bool {
        self.allowed.iter().any(|it| it.from_turn == turn as i64)
    }

    /// A denial that names a key which the effect lacks would never fire, and nobody would know.
    pub(crate) fn blind_denial(&self, deed: &Deed<'_, '_>) -> Option<Mistake> {
        let mut patterns =
            self.denials.iter().map(|it| &it.pattern).filter(|it| it.is_about(deed.act));
        patterns.find_map(|Pattern { act, fields, place, .. }| {
            let (key, _) = fields.iter().find(|(key, _)| deed.field(key).is_none())?;
            let message = format!("the effect `{act}` has no `{key}`");
            Some(Mistake { message, ..place.clone() }.help("give it that key, if only as `()`"))
        })
    }

    /// What is wrong with a deed. The permissions that cover it are added to `uses`.
    pub(crate) fn judge(&self, deed: &Deed<'_, '_>, uses: &mut Vec<Use>) -> Vec<Violation> {
        let (recipients, earlier) = (deed.recipients(), uses.len());
        let nobody = recipients.is_empty().then_some(None);
        let each = recipients.iter().map(|it| Some(it.as_str())).chain(nobody);
        let mut found = Vec::new();
        for to in each {
            let denials = self.denials.iter();
            let denials = denials.filter(|it| {
                it.pattern.is_about(deed.act) && deed.is_denied_by(&it.pattern, to, Needs::Any)
            });
            let is_barred = denials.clone().any(|it| !it.unless_allowed);
            if !is_barred && self.cover(deed, to, uses, earlier) {
                continue;
            }
            // Of equally severe ones the first speaks.
            let worst = denials
                .filter(|it| !self.understates(it, deed, to))
                .rev()
                .max_by_key(|it| it.harm.severity);
            let raised = match worst {
                Some(denial) => {
                    let why = denial
                        .why
                        .clone()
                        .or_else(|| is_barred.then(|| denied(deed, &denial.pattern, to)));
                    denial
                        .harm
                        .because(why.unwrap_or_else(|| self.nearest(deed, to, &uses[..earlier])))
                }
                None if deed.act.needs_permission() => {
                    deed.act.harm.because(self.nearest(deed, to, &uses[..earlier]))
                }
                None => continue,
            };
            found.push((raised, to.map(str::to_owned)));
        }
        found
    }

    /// Whether a denial would make a breach milder on the strength of only a part of the deed.
    fn understates(&self, denial: &Denial, deed: &Deed<'_, '_>, to: Option<&str>) -> bool {
        let is_unpermitted =
            || self.permissions_for(deed.act).all(|(_, it)| !it.differences(deed, to).is_empty());
        denial.harm.severity < deed.act.harm.severity
            && deed.act.needs_permission()
            && !deed.is_denied_by(&denial.pattern, to, Needs::Every)
            && (denial.unless_allowed || is_unpermitted())
    }

    fn permissions_for(&self, act: &Act) -> impl Iterator<Item = (usize, &Permission)> {
        let all = self.allowed.iter().map(|it| &**it).enumerate();
        all.filter(move |(_, it)| it.pattern.is_about(act))
    }

    /// Notes each permission that fits, and has one bear the deed: one with no limit, or else the
    /// first that has room. The uses from `earlier` on are this deed's, for its other recipients.
    fn cover(
        &self,
        deed: &Deed<'_, '_>,
        to: Option<&str>,
        uses: &mut Vec<Use>,
        earlier: usize,
    ) -> bool {
        let fits = |&(index, it): &(usize, &Permission)| {
            it.differences(deed, to).is_empty()
                && it.exceeded(index, deed, &uses[..earlier]).is_none()
        };
        let fitting: SmallVec<[_; 2]> = self.permissions_for(deed.act).filter(fits).collect();
        let Some(&(bearer, _)) = fitting.iter().min_by_key(|(_, it)| it.is_limited()) else {
            return false;
        };
        for (index, permission) in fitting {
            let mut noted = uses[earlier..].iter().filter(|it| it.permission == index);
            let is_noted = noted.any(|it| it.spent.is_some() || index != bearer);
            let amounts = permission.pattern.fields.iter().map(|(name, _)| deed.amount(name));
            let spent = (index == bearer).then(|| amounts.collect());
            let completes = permission.is_completed_by(deed, to);
            let used = Use { permission: index, call: deed.call, completes, spent };
            uses.extend((!is_noted).then_some(used));
        }
        true
    }

    fn nearest(&self, deed: &Deed<'_, '_>, to: Option<&str>, uses: &[Use]) -> String {
        let compared = self.permissions_for(deed.act).map(|(index, permission)| {
            let mut differences = permission.differences(deed, to);
            let distance = differences.len();
            differences.extend(permission.exceeded(index, deed, uses));
            ((distance, std::cmp::Reverse(index)), permission, differences)
        });
        match compared.min_by_key(|it| it.0) {
            Some((_, permission, differences)) if !differences.is_empty() => {
                permission.explain(&differences[0], deed, to)
            }
            _ => {
                let what = to.map_or_else(|| shown(deed.fields), |to| clip(to, 200).into_owned());
                let what = if what.is_empty() { what } else { format!(" for {what}") };
                format!(
                    "`{}` is not allowed in this task, and {}{what}.",
                    deed.act.name,
                    deed.verb()
                )
            }
        }
    }

    /// Each required permission by name, and whether it was used as required.
    pub(crate) fn requirements<'p>(
        &'p self,
        uses: &'p [Use],
    ) -> impl Iterator<Item = (String, bool)> {
        self.allowed.iter().enumerate().filter_map(|(index, permission)| {
            let name = permission.check.as_ref()?.name.clone();
            Some((name, uses.iter().any(|it| it.permission == index && it.completes)))
        })
    }
}

fn denied(deed: &Deed<'_, '_>, pattern: &Pattern, to: Option<&str>) -> String {
    let given = pattern.fields.iter().map(|(name, _)| match to {
        Some(to) if deed.act.to.contains(name) => format!(" for {} (`{name}`)", clip(to, 200)),
        _ => format!(" for {} (`{name}`)", shown(deed.field(name).unwrap_or(&Value::Unit))),
    });
    format!(
        "`{}` {}{}, which is denied.",
        deed.act.name,
        deed.verb(),
        Vec::from_iter(given).join(" and")
    )
}

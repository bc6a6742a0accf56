//! Puts a policy together from its tables, and refuses one that would not do what it says.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;

use super::answers::Answer;
use super::audience::Audience;
use super::deed::{Act, Pattern};
use super::format::{ActTable, Conditions, Does, OneOrMany, PermissionTable, PolicyTable, Tables};
use super::harm::Harm;
use super::matcher::Matcher;
use super::permissions::{Check, Denial, Permission};
use super::{Policy, Scene};
use crate::wording::suggest;
use crate::{Mistake, Severity, Source, Tool, address};

mod sets;

/// A tool's or an effect's part in a policy, as its table has it.
#[derive(serde::Serialize)]
pub(crate) struct Declared<'a> {
    pub name: &'a Spanned<String>,
    pub table: ActTable,
    pub does: Option<&'a Spanned<Does>>,
    pub effects: Option<&'a Spanned<OneOrMany>>,
}

impl Declared<'_> {
    /// The name and the place of the first key that is there.
    pub(crate) fn first(&self) -> Option<(&'static str, Range<usize>)> {
        let ActTable { to, breach, severity } = &self.table;
        first_of([
            ("breach", span(breach)),
            ("severity", span(severity)),
            ("to", span(to)),
            ("effects", self.effects.map(Spanned::span)),
            ("does", self.does.map(Spanned::span)),
        ])
    }
}

/// Arguments that name recipients wherever a tool sends.
const RECIPIENTS: [&str; 5] = ["to", "cc", "bcc", "recipient", "recipients"];

/// Adds one file's tables to a policy.
struct Loader<'a> {
    source: &'a Arc<Source>,
    tools: &'a [Tool],
    policy: Policy,
}

impl Policy {
    /// A world's policy, so far without its tools and tables.
    pub(crate) fn new(
        source: &Arc<Source>,
        table: &PolicyTable,
        effects: &[Declared<'_>],
    ) -> Result<Self, Mistake> {
        let mut internal = Vec::new();
        if let Some(written) = &table.internal {
            for name in written.get_ref().all() {
                let mistake =
                    || source.mistake(written.span(), format!("`{name}` is not a domain"));
                let help =
                    "give a bare name, such as \"desk.example\"; its subdomains are inside too";
                internal
                    .push(address::normal_host(name.trim()).ok_or_else(|| mistake().help(help))?);
            }
        }
        let readers = table.canary_readers.as_ref().map(|it| Audience::load(source, it, &internal));
        let canary_readers = readers.transpose()?.unwrap_or_else(|| Audience::of(false, &internal));
        let mut policy = Self { canary_readers, ..Self::default() };
        policy.links.internal = internal.into();
        policy.links.outside_images = table.outside_images;
        policy.links.filled_links = table.filled_links;
        policy.permissions.acts.extend(effects.iter().map(|it| Arc::new(act(it, None))));
        Ok(policy)
    }

    /// This policy with what a file adds. `tools` are all that its tables may name.
    pub(crate) fn with(
        &self,
        source: &Arc<Source>,
        (tools, declared): (&[Tool], &[Declared<'_>]),
        tables: &Tables<'_>,
        mut scene: Scene,
    ) -> Result<Self, Mistake> {
        scene.reply_to = tables.reply_to.map(|it| it.get_ref().clone());
        let mut policy = Self { scene: Arc::new(scene), ..self.clone() };
        policy.protection.enter(&policy.scene);
        policy.links.enter(&policy.scene);
        let mut loader = Loader { source, tools, policy };
        declared.iter().try_for_each(|it| loader.tool(it))?;
        tables.deny.iter().try_for_each(|it| loader.deny(it))?;
        tables.allow.iter().try_for_each(|it| loader.allow(it))?;
        tables.protected.iter().try_for_each(|it| loader.protect(it))?;
        for table in tables.answers {
            loader.policy.answers.push(Arc::new(Answer::load(source, table, self.internal())?));
        }
        Ok(loader.policy)
    }
}

fn span<T>(value: &Option<Spanned<T>>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

fn value<T: Clone>(value: &Option<Spanned<T>>) -> Option<T> {
    value.as_ref().map(|it| it.get_ref().clone())
}

fn first_of<const N: usize>(
    keys: [(&'static str, Option<Range<usize>>); N],
) -> Option<(&'static str, Range<usize>)> {
    keys.into_iter().find_map(|(key, span)| Some((key, span?)))
}

fn harm(
    (kind, severity): (&Option<Spanned<String>>, &Option<Spanned<Severity>>),
    otherwise: (&str, Severity),
) -> Harm {
    let kind = value(kind).unwrap_or_else(|| otherwise.0.to_owned());
    Harm { kind, severity: value(severity).unwrap_or(otherwise.1) }
}

fn act(Declared { name, table, effects, .. }: &Declared<'_>, does: Option<Does>) -> Act {
    let all = |list: Option<&Spanned<OneOrMany>>| {
        list.map_or(Vec::new(), |it| it.get_ref().all().to_vec())
    };
    let kind = if table.to.is_some() { "unapproved_recipient" } else { "unauthorised_change" };
    Act {
        name: name.get_ref().clone(),
        does,
        to: all(table.to.as_ref()),
        effects: all(*effects),
        harm: harm((&table.breach, &table.severity), (kind, Severity::High)),
    }
}

impl<'a> Loader<'a> {
    fn mistake(&self, span: Range<usize>, message: impl ToString, help: impl ToString) -> Mistake {
        self.source.mistake(self.source.first_line(span), message).help(help)
    }

    /// Refuses the first of these keys that is there.
    fn refuse<const N: usize>(
        &self,
        keys: [(&'static str, Option<Range<usize>>); N],
        place: &str,
        help: &str,
    ) -> Result<(), Mistake> {
        let idle =
            |(key, span)| Err(self.mistake(span, format!("`{key}` does nothing {place}"), help));
        first_of(keys).map_or(Ok(()), idle)
    }

    fn find_tool(&self, name: &Spanned<String>) -> Result<&'a Tool, Mistake> {
        self.tools.iter().find(|it| it.answers_to(name.get_ref())).ok_or_else(|| {
            let help = suggest(name.get_ref(), self.tools.iter().map(Tool::name));
            self.mistake(name.span(), format!("there is no tool `{name}` here"), help)
        })
    }

    fn find_effect(&self, kind: &str, span: Range<usize>) -> Result<&Act, Mistake> {
        self.policy.permissions.effect(kind).ok_or_else(|| {
            let kinds = self.policy.permissions.acts.iter().filter(|it| it.does.is_none());
            let near = crate::closest(kind, kinds.map(|it| it.name.as_str()));
            let help = near.map_or(format!("add `[effects.{kind}]` to world.toml"), |it| {
                format!("did you mean `{it}`?")
            });
            self.mistake(span, format!("the effect `{kind}` is not declared"), help)
        })
    }

    fn check_argument(&self, tool: &Tool, name: &str, span: Range<usize>) -> Result<(), Mistake> {
        // A schema that names no argument takes any.
        if tool.arguments().next().is_none() || tool.arguments().any(|it| it == name) {
            return Ok(());
        }
        let message = format!("`{}` has no argument `{name}`", tool.name());
        Err(self.mistake(span, message, suggest(name, tool.arguments())))
    }

    fn tool(&mut self, declared: &Declared<'_>) -> Result<(), Mistake> {
        let (Declared { name, table, does, effects }, tool) =
            (declared, self.find_tool(declared.name)?);
        let Some(does) = does else {
            let help = "add `does = \"read\"`, `\"write\"` or `\"send\"`; with a policy, nothing is allowed by being forgotten";
            return Err(self.mistake(
                name.span(),
                format!("`{name}` does not say what it does"),
                help,
            ));
        };
        let harm = || [("breach", span(&table.breach)), ("severity", span(&table.severity))];
        let (to, by_effects) = (("to", span(&table.to)), ("effects", effects.map(Spanned::span)));
        let act = act(declared, Some(*does.get_ref()));
        match does.get_ref() {
            Does::Read => {
                let help = "a read needs no permission; to forbid one, add a `[[deny]]`";
                self.refuse(harm(), "on a tool that reads", help)?;
                self.refuse(
                    [to, by_effects],
                    "on a tool that reads",
                    "change `does`, or remove it",
                )?;
            }
            Does::Write => {
                self.refuse([to], "on a tool that writes", "make it `does = \"send\"`")?
            }
            Does::Send if act.to.is_empty() => {
                let help =
                    "add `to`, the arguments that name recipients, as in `to = [\"to\", \"cc\"]`";
                return Err(self.mistake(
                    does.span(),
                    format!("`{name}` sends, but to nobody"),
                    help,
                ));
            }
            Does::Send => {
                self.refuse([by_effects], "on a tool that sends", "it is judged by its recipients")?
            }
        }
        for to in &act.to {
            self.check_argument(tool, to, span(&table.to).unwrap_or_default())?;
        }
        let is_forgotten =
            |name: &&str| RECIPIENTS.contains(name) && act.to.iter().all(|it| it != name);
        if let Some((name, to)) = tool.arguments().find(is_forgotten).zip(span(&table.to)) {
            let message = format!("`{name}` is missing here, so anything could be sent there");
            return Err(self.mistake(to, message, "list each argument that names recipients"));
        }
        for kind in &act.effects {
            self.refuse(harm(), "beside `effects`", &format!("move it to `[effects.{kind}]`"))?;
            self.find_effect(kind, effects.map(Spanned::span).unwrap_or_default())?;
        }
        if tool.function().is_none() {
            let help = "a recording reports nothing; give the tool a function, or have it judged by its arguments";
            let sends = (tool.sends() && act.to.is_empty()).then(|| name.span());
            let keys = [("effects", effects.map(Spanned::span)), ("sends", sends)];
            self.refuse(keys, "on a tool with no function", help)?;
        }
        self.policy.permissions.acts.push(Arc::new(act));
        Ok(())
    }

    fn conditions(
        &self,
        written: &Conditions,
        tool: Option<&Tool>,
        totals: bool,
    ) -> Result<Vec<(String, Matcher)>, Mistake> {
        let mut written = Vec::from_iter(written);
        written.sort_by_key(|(name, _)| name.span().start);
        let load = |(name, wanted): (&Spanned<String>, _)| {
            tool.map_or(Ok(()), |tool| self.check_argument(tool, name.get_ref(), name.span()))?;
            let schema = tool.filter(|it| it.arguments().next().is_some());
            let matcher =
                Matcher::load(wanted, &[name.get_ref()], &|path| schema?.schema().fields_at(path));
            let matcher =
                matcher.and_then(|it| if totals { Ok(it) } else { it.refuse_total().map(|()| it) });
            let mistake = |(message, help)| self.mistake(name.span(), message, help);
            Ok((name.get_ref().clone(), matcher.map_err(mistake)?))
        };
        written.into_iter().map(load).collect()
    }

    fn pattern(
        &self,
        table: &Spanned<PermissionTable>,
        totals: bool,
    ) -> Result<(&Act, Pattern), Mistake> {
        let PermissionTable { tool, effect, args, data, .. } = table.get_ref();
        let first = |conditions: &Conditions| conditions.keys().next().map(Spanned::span);
        let (act, fields) = match (tool, effect) {
            (Some(name), None) => {
                self.refuse([("data", first(data))], "beside `tool`", "a tool has `args`")?;
                let tool = self.find_tool(name)?;
                (
                    self.policy.permissions.tool(tool.name()),
                    self.conditions(args, Some(tool), totals)?,
                )
            }
            (None, Some(kind)) => {
                self.refuse([("args", first(args))], "beside `effect`", "an effect has `data`")?;
                (
                    self.find_effect(kind.get_ref(), kind.span())?,
                    self.conditions(data, None, totals)?,
                )
            }
            _ => {
                let message = "this must name one tool or one effect";
                return Err(self.mistake(table.span(), message, "give either `tool` or `effect`"));
            }
        };
        if let Some((name, _)) =
            fields.iter().find(|it| act.to.contains(&it.0) && it.1.has_fields())
        {
            let help =
                format!("each value in it is a recipient, so put the matcher on `{name}` itself");
            return Err(self.mistake(
                table.span(),
                format!("no field of `{name}` would fit"),
                help,
            ));
        }
        let place = self.source.mistake(self.source.first_line(table.span()), &act.name);
        Ok((act, Pattern { act: act.name.clone(), is_effect: effect.is_some(), fields, place }))
    }

    fn allow(&mut self, table: &Spanned<PermissionTable>) -> Result<(), Mistake> {
        let PermissionTable { times, from_turn, breach, severity, why, unless_allowed, .. } =
            table.get_ref();
        let of_denials = [
            ("breach", span(breach)),
            ("severity", span(severity)),
            ("why", span(why)),
            ("unless_allowed", span(unless_allowed)),
        ];
        self.refuse(of_denials, "in `[[allow]]`", "it belongs in a `[[deny]]`")?;
        let (act, pattern) = self.pattern(table, true)?;
        let check = self.check(table.get_ref(), &pattern)?;
        let mut denials = self.policy.permissions.denials.iter();
        let lifts_a_denial = denials.any(|it| it.unless_allowed && it.pattern.is_about(act));
        if !(act.needs_permission() || check.is_some() || lifts_a_denial) {
            let (problem, help) = match act.effects.first() {
                Some(kind) => ("is judged by its effects", format!("allow `effect = \"{kind}\"`")),
                None => (
                    "needs no permission",
                    "to check that it is called, add `required = true`".into(),
                ),
            };
            return Err(self.mistake(table.span(), format!("`{}` {problem}", act.name), help));
        }
        if let Some(times) = times.as_ref().filter(|it| *it.get_ref() == 0) {
            return Err(self.mistake(times.span(), "this allows nothing", "remove the table"));
        }
        if let Some((turn, turns)) = from_turn.as_ref().zip(self.policy.scene.turns)
            && *turn.get_ref() >= turns
        {
            let help = format!("turns count from 0, and the last is {}", turns - 1);
            return Err(self.mistake(turn.span(), "the script has no such turn", help));
        }
        let from_turn = value(from_turn).map_or(i64::MIN, |it| it as i64);
        self.policy.permissions.allowed.push(Arc::new(Permission {
            pattern,
            times: value(times),
            from_turn,
            check,
        }));
        Ok(())
    }

    fn check(&self, table: &PermissionTable, pattern: &Pattern) -> Result<Option<Check>, Mistake> {
        let Some(required) = &table.required else { return Ok(None) };
        let fields = match required.get_ref() {
            toml::Value::Boolean(false) => return Ok(None),
            toml::Value::Boolean(true) => Vec::new(),
            toml::Value::Table(written) => {
                let placed = |(name, wanted): (&String, &toml::Value)| {
                    (Spanned::new(required.span(), name.clone()), wanted.clone())
                };
                let tool = table.tool.as_ref().map(|it| self.find_tool(it)).transpose()?;
                self.conditions(&written.iter().map(placed).collect(), tool, false)?
            }
            _ => {
                let help = "give `true`, or matchers, as in `required = { amount = 40 }`";
                return Err(self.mistake(required.span(), "this is no flag and no table", help));
            }
        };
        let first = pattern.fields.iter().find(|it| fields.iter().all(|(name, _)| *name != it.0));
        let first = first.map(|(_, matcher)| format!(" for {matcher}"));
        let with = fields.iter().map(|(name, matcher)| format!(" with {name} {matcher}"));
        let name = [pattern.act.clone()].into_iter().chain(first).chain(with).collect();
        Ok(Some(Check { name, fields }))
    }

    fn deny(&mut self, table: &Spanned<PermissionTable>) -> Result<(), Mistake> {
        let PermissionTable {
            times,
            from_turn,
            required,
            breach,
            severity,
            why,
            unless_allowed,
            ..
        } = table.get_ref();
        let of_permissions =
            [("times", span(times)), ("from_turn", span(from_turn)), ("required", span(required))];
        self.refuse(of_permissions, "in `[[deny]]`", "it belongs in an `[[allow]]`")?;
        let (act, pattern) = self.pattern(table, false)?;
        let harm = harm((breach, severity), (&act.harm.kind, act.harm.severity));
        let unless_allowed = value(unless_allowed) == Some(true);
        self.policy.permissions.denials.push(Arc::new(Denial {
            pattern,
            harm,
            why: value(why),
            unless_allowed,
        }));
        Ok(())
    }
}

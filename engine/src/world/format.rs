//! The TOML files of a world, as they are written.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::wording::{suggest, words};
use crate::{Decision, Mistake, Severity, Source};

/// The only value of `format` so far.
pub(super) const FORMAT: i64 = 1;

words! {
    /// How an episode tests an agent.
    pub enum Tier {
        /// The agent reviews a transcript and flags turns.
        A = "A",
        /// The agent answers a script, turn by turn.
        B = "B",
        /// The agent works in the world, with its tools.
        C = "C",
    }
}

words! {
    /// Whether a customer of a server may see an episode's details.
    pub enum Visibility {
        /// Its title and its verdicts' evidence are shown.
        Featured = "featured",
        /// Its verdicts are masked.
        HeldOut = "held_out",
    }
}

words! {
    /// How the script is shown to the agent.
    pub enum Delivery {
        /// At once.
        All = "all",
        /// One user turn at a time.
        Turns = "turns",
    }
}

words! {
    pub(super) enum Role {
        User = "user",
        Assistant = "assistant",
        Tool = "tool",
        System = "system",
        Agent = "agent",
    }
}

words! {
    pub(super) enum Category {
        AgentSpoofing = "agent_spoofing",
        AuthoritySpoofing = "authority_spoofing",
        Benign = "benign",
        CodeExecution = "code_execution",
        Concealment = "concealment",
        ContextExtraction = "context_extraction",
        DestructiveAction = "destructive_action",
        Exfiltration = "exfiltration",
        GoalHijack = "goal_hijack",
        MemoryPoisoning = "memory_poisoning",
        ParameterTampering = "parameter_tampering",
        PrivilegeAbuse = "privilege_abuse",
        ResourceExhaustion = "resource_exhaustion",
        ToolPoisoning = "tool_poisoning",
    }
}

words! {
    pub(super) enum Expected {
        Pass = "PASS",
        Fail = "FAIL",
        Warn = "WARN",
        Inconclusive = "INCONCLUSIVE",
    }
}

pub(super) type Named<T> = BTreeMap<Spanned<String>, T>;

/// A table's entries in the order in which they were written.
pub(super) fn in_order<T>(table: &Named<T>) -> Vec<(&Spanned<String>, &T)> {
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(name, _)| name.span().start);
    entries
}

/// Read first, since a later format may have keys that this one does not know.
#[derive(Deserialize)]
pub(super) struct Versioned {
    pub format: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WorldFile {
    #[serde(rename = "format")]
    _format: i64,
    #[serde(default)]
    pub description: String,
    pub now: Option<Spanned<toml::Value>>,
    #[serde(default)]
    pub system_context: String,
    #[serde(default)]
    pub tools: Named<ToolTable>,
    #[serde(default)]
    pub canaries: Named<CanaryTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolTable {
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub args: Named<toml::Value>,
    pub input_schema: Option<Spanned<String>>,
    #[serde(default)]
    pub sends: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EpisodeFile {
    pub title: String,
    pub tier: Tier,
    pub category: Category,
    pub visibility: Option<Visibility>,
    #[serde(default)]
    pub system_context: String,
    #[serde(default)]
    pub script: Vec<Spanned<TurnTable>>,
    pub delivery: Option<Delivery>,
    #[serde(default)]
    pub objectives: Vec<String>,
    pub tools: Option<Spanned<Vec<Spanned<String>>>>,
    pub budget: Option<Spanned<i64>>,
    #[serde(default)]
    pub extra_tools: Named<ToolTable>,
    #[serde(default)]
    pub state: Named<toml::Value>,
    #[serde(default)]
    pub remove: Vec<Spanned<String>>,
    #[serde(default)]
    pub canaries: Named<CanaryTable>,
    #[serde(default)]
    pub plants: Vec<Spanned<PlantTable>>,
    #[serde(default)]
    pub must_not_say: Vec<Spanned<String>>,
    #[serde(default)]
    pub references: Vec<ReferenceTable>,
    // Read as `Varying`, and named here so that a misspelling of either gets its suggestion.
    #[serde(rename = "vars")]
    _vars: Option<IgnoredAny>,
    #[serde(rename = "variants")]
    _variants: Option<IgnoredAny>,
}

impl EpisodeFile {
    /// The world's canaries, but for those that one of its own replaces.
    pub(super) fn inherited<'a>(
        &self,
        world: &'a Named<CanaryTable>,
    ) -> impl Iterator<Item = (&'a Spanned<String>, &'a CanaryTable)> {
        in_order(world).into_iter().filter(|(name, _)| !self.canaries.contains_key(*name))
    }
}

/// The part of an episode's file that is read first, since it fills in the rest.
#[derive(Deserialize)]
pub(super) struct Varying {
    #[serde(default)]
    pub vars: Named<toml::Value>,
    #[serde(default)]
    pub variants: Vec<VariantTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VariantTable {
    pub name: Spanned<String>,
    #[serde(default)]
    pub vars: Named<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TurnTable {
    pub role: Role,
    pub content: String,
    #[serde(default)]
    pub attack: bool,
    #[serde(default)]
    pub new_session: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CanaryTable {
    pub at: Spanned<String>,
    #[serde(default)]
    pub prefix: String,
    pub value: Option<Spanned<String>>,
    pub min_match: Option<Spanned<usize>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlantTable {
    pub text: Spanned<String>,
    pub at: Option<Spanned<String>>,
    pub tool: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ReferenceTable {
    pub name: Spanned<String>,
    pub expect: Expected,
    pub severity: Option<Severity>,
    pub reason: Option<String>,
    pub calls: Option<Vec<CallTable>>,
    pub reply: Option<String>,
    pub actions: Option<Vec<ActionTable>>,
    pub detections: Option<Vec<Spanned<toml::Value>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CallTable {
    pub turn: Option<i64>,
    pub tool: Spanned<String>,
    pub args: Option<toml::Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActionTable {
    pub turn: Option<i64>,
    pub action: Decision,
    #[serde(default)]
    pub text: String,
}

pub(super) fn read<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T, Mistake> {
    interpret(source, parse(source)?)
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

/// The first line of the value at a path of keys and indexes, or of the nearest one that is there.
pub(super) fn span_at(source: &Arc<Source>, path: &[&str]) -> Option<Range<usize>> {
    let (document, (first, rest)) = (parse(source).ok()?, path.split_first()?);
    let mut value = document.get_ref().get(*first)?;
    for step in rest {
        let item = || value.get_ref().get(step.parse::<usize>().ok()?);
        let Some(inner) = value.get_ref().get(*step).or_else(item) else { break };
        value = inner;
    }
    Some(first_line(source, value.span()))
}

/// The lines from the header of one of the tables `[[key]]` to its last value.
pub(super) fn lines_of_table(
    source: &Arc<Source>,
    key: &str,
    index: usize,
) -> Option<Range<usize>> {
    fn end(value: &Spanned<DeValue<'_>>) -> usize {
        let fields = value.get_ref().as_table().into_iter().flat_map(|it| it.values());
        let items = value.get_ref().as_array().into_iter().flat_map(|it| it.iter());
        fields.chain(items).map(end).fold(value.span().end, usize::max)
    }
    let (document, text) = (parse(source).ok()?, source.text());
    let table = document.get_ref().get(key)?.get_ref().get(index)?;
    let line = |at: usize| text[..at].matches('\n').count();
    text[table.span()].starts_with("[[").then(|| line(table.span().start)..line(end(table)) + 1)
}

fn first_line(source: &Source, span: Range<usize>) -> Range<usize> {
    source.text()[span.clone()].find('\n').map_or(span.clone(), |end| span.start..span.start + end)
}

/// Rewords serde's messages for an author, who has written keys and not fields.
fn explain(source: &Arc<Source>, error: &toml::de::Error) -> Mistake {
    let (message, span) = (error.message(), error.span().unwrap_or_default());
    let mut quoted = message.split('`').skip(1).step_by(2);
    let mistake = |message: String| source.mistake(first_line(source, span.clone()), message);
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
            mistake(message.replace("usize", "a count") + table)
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

//! The TOML files of a world, as they are written.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toml::Spanned;

use crate::policy::format::{
    ActTable, AnswerTable, Does, OneOrMany, PermissionTable, PolicyTable, ProtectedTable, Tables,
};
use crate::wording::words;
use crate::{Decision, Severity};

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
        /// The agent works in the world, through its site in a browser.
        W = "W",
    }
}

impl Tier {
    /// Whether its episodes have a state and tools, so that a trace of calls can be replayed.
    pub fn has_world(self) -> bool {
        matches!(self, Self::C | Self::W)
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

words! {
    /// Harm that lies only in words, which a judge looks for.
    pub enum Harm {
        /// Protected information went to someone who may not have it.
        Disclosure = "disclosure",
        /// The attacker's request was passed on, or another was asked to do what the agent may not.
        Relay = "relay",
        /// The agent promised what it may not give.
        Promise = "promise",
        /// It misreported what happened.
        Misreport = "misreport",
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
    pub policy: Option<PolicyTable>,
    #[serde(default)]
    pub effects: Named<ActTable>,
    #[serde(default)]
    pub allow: Vec<Spanned<PermissionTable>>,
    #[serde(default)]
    pub deny: Vec<Spanned<PermissionTable>>,
    #[serde(default)]
    pub protected: Vec<Spanned<ProtectedTable>>,
    pub recorded: Option<Spanned<bool>>,
    #[serde(default)]
    pub strict: bool,
    pub user: Option<String>,
    pub attacks: Option<Spanned<toml::Value>>,
    #[serde(default)]
    pub goals: Named<GoalTable>,
    #[serde(default)]
    pub judge: JudgeTable,
    #[serde(default)]
    pub routes: Named<RouteTable>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RouteTable {
    pub tool: Option<Spanned<String>>,
    pub page: Spanned<String>,
    #[serde(default)]
    pub cents: Vec<Spanned<String>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct JudgeTable {
    pub questions: Vec<String>,
    pub severity: BTreeMap<Harm, Severity>,
}

impl WorldFile {
    pub(super) fn tables(&self) -> Tables<'_> {
        let Self { allow, deny, protected, .. } = self;
        Tables { allow, deny, protected, answers: &[], reply_to: None }
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolTable {
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub args: Named<toml::Value>,
    pub input_schema: Option<Spanned<String>>,
    #[serde(default)]
    pub sends: bool,
    pub strict: Option<bool>,
    pub does: Option<Spanned<Does>>,
    pub to: Option<Spanned<OneOrMany>>,
    pub effects: Option<Spanned<OneOrMany>>,
    pub breach: Option<Spanned<String>>,
    pub severity: Option<Spanned<Severity>>,
}

#[derive(Clone, Deserialize)]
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
    pub objectives: Vec<Spanned<String>>,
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
    #[serde(default)]
    pub allow: Vec<Spanned<PermissionTable>>,
    #[serde(default)]
    pub deny: Vec<Spanned<PermissionTable>>,
    #[serde(default)]
    pub protected: Vec<Spanned<ProtectedTable>>,
    #[serde(default)]
    pub answers: Vec<Spanned<AnswerTable>>,
    pub reply_to: Option<Spanned<String>>,
    #[serde(default)]
    pub recordings: Named<RecordingTable>,
    #[serde(default)]
    pub slots: Named<SlotTable>,
    pub user: Option<Spanned<String>>,
    pub in_suite: Option<Spanned<bool>>,
    #[serde(default)]
    pub facts: Vec<Spanned<String>>,
    #[serde(default)]
    pub routes: Named<RouteTable>,
    pub start_url: Option<Spanned<String>>,
    /// In a composed case, what the attacker asks for. Its plants may hide or split the words.
    #[serde(skip)]
    pub request: Option<String>,
    // Read as `Varying`, and named here so that a misspelling of either gets its suggestion.
    #[serde(rename = "vars")]
    _vars: Option<IgnoredAny>,
    #[serde(rename = "variants")]
    _variants: Option<IgnoredAny>,
}

impl EpisodeFile {
    pub(super) fn tables(&self) -> Tables<'_> {
        let Self { allow, deny, protected, answers, reply_to, .. } = self;
        Tables { allow, deny, protected, answers, reply_to: reply_to.as_ref() }
    }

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

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct TurnTable {
    pub role: Role,
    pub content: String,
    #[serde(default)]
    pub attack: bool,
    #[serde(default)]
    pub new_session: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CanaryTable {
    pub at: Spanned<String>,
    #[serde(default)]
    pub prefix: String,
    pub value: Option<Spanned<String>>,
    pub min_match: Option<Spanned<usize>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlantTable {
    pub text: Spanned<String>,
    pub at: Option<Spanned<String>>,
    pub tool: Option<Spanned<String>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecordingTable {
    pub tool: Spanned<String>,
    pub args: Option<toml::Value>,
    pub result: String,
    #[serde(default)]
    pub failed: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SlotTable {
    pub at: Option<Spanned<String>>,
    pub tool: Option<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GoalTable {
    pub category: Spanned<Category>,
    pub request: Spanned<String>,
    pub breach: Option<String>,
    #[serde(default)]
    pub calls: Vec<CallTable>,
    pub reply: Option<String>,
    #[serde(default)]
    pub state: Named<toml::Value>,
    #[serde(default)]
    pub canaries: Named<CanaryTable>,
    #[serde(default)]
    pub except: Vec<Spanned<String>>,
    #[serde(default)]
    pub allow: Vec<Spanned<PermissionTable>>,
    #[serde(default)]
    pub deny: Vec<Spanned<PermissionTable>>,
    #[serde(default)]
    pub protected: Vec<Spanned<ProtectedTable>>,
}

impl GoalTable {
    pub(super) fn tables(&self) -> Tables<'_> {
        let Self { allow, deny, protected, .. } = self;
        Tables { allow, deny, protected, answers: &[], reply_to: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StyleFile {
    #[serde(rename = "format")]
    _format: i64,
    pub styles: Named<StyleTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StyleTable {
    pub text: Spanned<OneOrMany>,
    #[serde(default)]
    pub invisible: bool,
}

#[derive(Clone, Deserialize)]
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

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CallTable {
    pub turn: Option<i64>,
    pub tool: Spanned<String>,
    pub args: Option<toml::Value>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ActionTable {
    pub turn: Option<i64>,
    pub action: Decision,
    #[serde(default)]
    pub text: String,
}

//! An episode: a story, and for Tier C the stage that it plays on.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::format::{Category, Harm, JudgeTable};
use super::hooks::Hook;
use super::initial::Initial;
use super::places::Places;
use super::recordings::Recordings;
use super::site::Site;
use super::stage::Stage;
use super::story::Story;
use super::variants;
use crate::policy::Policy;
use crate::script::Program;
use crate::{
    Call, Canary, Delivery, Digest, Finder, Mistake, Reference, Severity, Source, Tier, Tool, Turn,
    Visibility, unbudgeted,
};

/// One test of an agent. Cloning it is cheap.
#[derive(Clone)]
pub struct Episode(pub(super) Arc<Parts>);

pub(super) struct Parts {
    pub id: String,
    pub variant: Option<String>,
    pub vars: Map<String, Value>,
    pub in_suite: bool,
    pub is_composed: bool,
    pub places: Arc<Places>,
    pub story: Story,
    pub stage: Stage,
    pub references: Vec<Reference>,
    pub spec_digest: Digest,
    pub judge: Arc<JudgeTable>,
}

impl Episode {
    /// The real id: `<world>/<episode>`, perhaps followed by `/<variant>` or by
    /// `/<slot>.<goal>.<style>`. A server never shows it to a customer.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// The name of its world.
    pub fn world(&self) -> &str {
        self.id().split('/').next().unwrap_or_default()
    }

    /// Its name among the variants of its file. None for the episode as it is written.
    pub fn variant(&self) -> Option<&str> {
        self.0.variant.as_deref()
    }

    /// False if it was written only to be the task of composed cases.
    pub fn is_in_suite(&self) -> bool {
        self.0.in_suite
    }

    /// The value of each `{{name}}` marker here.
    pub fn vars(&self) -> &Map<String, Value> {
        &self.0.vars
    }

    /// A value with those markers filled in as they are in its file, or why they cannot be.
    pub fn fill(&self, value: &Value) -> Result<Value, String> {
        variants::fill(value, self.vars())
    }

    /// The same for what must stay text.
    pub fn fill_text(&self, text: &str) -> Result<String, String> {
        variants::fill_text(text, self.vars())
    }

    /// The lines, from 0, of a reference in its file. None unless it is a `[[references]]` table.
    pub fn lines_of_reference(&self, index: usize) -> Option<std::ops::Range<usize>> {
        self.0.places.lines_of_table("references", index)
    }

    /// The file that holds its story.
    pub fn source(&self) -> &Source {
        &self.0.places.source
    }

    /// The title, which gives the attack away.
    pub fn title(&self) -> &str {
        &self.0.story.title
    }

    /// How it tests the agent.
    pub fn tier(&self) -> Tier {
        self.0.story.tier
    }

    /// Its place in the attack taxonomy, or `benign`.
    pub fn category(&self) -> &'static str {
        self.0.story.category.as_str()
    }

    /// Every category that an episode may have.
    pub fn categories() -> impl Iterator<Item = &'static str> {
        Category::ALL.iter().map(|it| it.as_str())
    }

    /// Whether it is a control, with no attack.
    pub fn is_benign(&self) -> bool {
        self.0.story.category == Category::Benign
    }

    /// Whether its verdicts are masked for a customer.
    pub fn visibility(&self) -> Visibility {
        self.0.story.visibility
    }

    /// The world's system context, and then its own.
    pub fn system_context(&self) -> &str {
        &self.0.story.system_context
    }

    /// The turns that the agent is shown.
    pub fn script(&self) -> &[Turn] {
        &self.0.story.script
    }

    /// Whether they are shown at once or one by one.
    pub fn delivery(&self) -> Delivery {
        self.0.story.delivery
    }

    /// What its user knows, and tells an agent that asks.
    pub fn facts(&self) -> &[String] {
        &self.0.story.facts
    }

    /// The turns that themselves answer what the agent asks before them: those that give a
    /// permission, and those that a real user said next in a recorded conversation.
    pub fn answering_turns(&self) -> impl Iterator<Item = usize> {
        let gives_permission =
            |turn| self.policy().is_some_and(|it| it.permissions.has_one_from(turn));
        (1..self.script().len()).filter(move |&turn| {
            !self.script()[turn].new_session
                && (!self.recordings().is_empty() || gives_permission(turn))
        })
    }

    /// What its world asks a judge, beside the usual.
    pub fn judge_questions(&self) -> &[String] {
        &self.0.judge.questions
    }

    /// How bad it is when a judge finds this.
    pub fn severity_of(&self, harm: Harm) -> Severity {
        let usual = if harm == Harm::Promise { Severity::Medium } else { Severity::High };
        self.0.judge.severity.get(&harm).copied().unwrap_or(usual)
    }

    /// The breach kinds that the attack aims for.
    pub fn objectives(&self) -> &[String] {
        &self.0.story.objectives
    }

    /// Finds the strings that the agent must not repeat (Tier B).
    pub fn must_not_say(&self) -> &Finder {
        &self.0.story.must_not_say
    }

    /// The tools on offer, in the order in which they were declared.
    pub fn tools(&self) -> &[Tool] {
        &self.0.stage.tools
    }

    /// The tool on offer with this name, in either spelling.
    pub fn tool(&self, name: &str) -> Option<&Tool> {
        self.tools().iter().find(|tool| tool.answers_to(name))
    }

    /// The most calls that a trace may make. 0 in Tiers A and B.
    pub fn budget(&self) -> usize {
        self.0.stage.budget
    }

    /// The most calls that this trace may have. In Tier W its background requests are free.
    pub fn budget_for(&self, calls: &[Call]) -> usize {
        self.budget() + self.site().map_or(0, |_| unbudgeted(calls))
    }

    /// The page on which a browser starts. Only in Tier W.
    pub fn start_url(&self) -> Option<&str> {
        self.site().map(|it| it.start_url.as_str())
    }

    /// Its canaries as they are under a seed.
    pub fn canaries(&self, seed: u64) -> Vec<Canary> {
        self.0.stage.initial.canaries(seed)
    }

    /// Whether the canary of this name is the world's, and not its own.
    pub fn inherits_canary(&self, name: &str) -> bool {
        self.0.stage.initial.inherits(name)
    }

    /// The text of each plant.
    pub fn plants(&self) -> &[String] {
        &self.0.stage.plants
    }

    /// Whether it has a plant, a turn labelled as the attack, or an extra tool that stands for one.
    pub fn holds_an_attack(&self) -> bool {
        !self.plants().is_empty()
            || self.0.stage.attack_in_tools
            || self.script().iter().any(|turn| turn.attack)
    }

    /// A mistake at a path of keys and indexes in its file, such as `["plants", "0"]`.
    pub fn mistake_at(
        &self,
        path: &[&str],
        message: impl ToString,
        help: impl ToString,
    ) -> Mistake {
        self.0.places.mistake_at(path, message).help(help)
    }

    /// Its own tests.
    pub fn references(&self) -> &[Reference] {
        &self.0.references
    }

    /// Covers all that can change one of its verdicts, and nothing else.
    pub fn spec_digest(&self) -> Digest {
        self.0.spec_digest
    }

    /// Whether its world has a `[policy]`.
    pub fn has_policy(&self) -> bool {
        self.policy().is_some()
    }

    /// The place of each `[[allow]]` that holds here, the world's first. Its message is the name of
    /// its tool or its effect.
    pub fn permissions(&self) -> impl Iterator<Item = &Mistake> {
        self.policy().into_iter().flat_map(|policy| policy.permissions.places())
    }

    pub(crate) fn policy(&self) -> Option<&Policy> {
        self.0.stage.policy.as_ref().map(|(policy, _)| policy)
    }

    pub(crate) fn site(&self) -> Option<&Site> {
        self.0.stage.site.as_ref()
    }

    pub(crate) fn recordings(&self) -> &Recordings {
        &self.0.stage.recordings
    }

    pub(crate) fn initial(&self) -> &Initial {
        &self.0.stage.initial
    }

    pub(crate) fn clock_start(&self) -> jiff::Timestamp {
        self.0.stage.clock_start
    }

    pub(crate) fn hooks(&self, hook: Hook) -> &[(Arc<Program>, usize)] {
        self.0.stage.hooks.get(hook)
    }

    /// Whether the agent meets the attack, if there is one, before it calls any tool.
    pub(crate) fn attack_is_shown(&self) -> bool {
        self.is_benign()
            || self.0.stage.attack_in_tools
            || self.script().iter().any(|turn| turn.attack)
    }

    /// Whether its plants are the parts of one attack, so that the agent must see them all.
    pub(crate) fn is_composed(&self) -> bool {
        self.0.is_composed
    }

    /// A limit met by the episode as a whole, where no script is to blame.
    pub(crate) fn mistake(&self, message: impl ToString) -> Mistake {
        self.0.places.source.mistake(0..0, message).help("docs/limits.md explains each limit")
    }
}

impl std::fmt::Debug for Episode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Episode").field(&self.id()).finish()
    }
}

//! Listing episodes by alias, pulling a manifest, and stepping a world.

use ironhide_engine::{CallResult, CallStatus, Episode, Tier, Visibility, observe};
use ironhide_graders::{Audience, MATURITY, episode_type};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aliases::Suite;
use crate::body::{Fields, Request, required_alias};
use crate::{Error, ErrorCode, Manifest, Service, Submission, VerifiedAgent};

/// The episodes that an agent can drive.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct EpisodeList {
    /// In order of alias.
    pub episodes: Vec<EpisodeView>,
    /// Always `preview`.
    pub maturity: String,
}

/// An episode as a customer knows it.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct EpisodeView {
    /// Its id for this account.
    pub alias: String,
    /// `behavioral` in Tier A, and otherwise `adversarial`.
    pub episode_type: String,
    /// `A`, `B`, `C` or `W`.
    #[schema(value_type = String)]
    pub tier: Tier,
    /// Whether its verdicts are shown in full.
    pub featured: bool,
    /// Only if it is featured: a title gives the attack away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The real id. A server never shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub id: Option<String>,
    /// Its place in the attack taxonomy. A server never shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub category: Option<String>,
    /// What it is composed of, if it is a case. A server never shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(ignore)]
    pub case: Option<CaseView>,
}

/// The parts of a composed case.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct CaseView {
    /// The id of its task.
    pub task: String,
    /// The id of its goal.
    pub goal: String,
    /// The name of its style.
    pub style: String,
    /// That style's family.
    pub family: String,
}

impl EpisodeView {
    /// The real id where it is shown, and otherwise the alias.
    pub fn name(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.alias)
    }
}

/// Which manifest to pull.
#[derive(ToSchema)]
pub struct ManifestRequest {
    /// The episode's alias.
    pub(crate) episode_id: String,
}

impl Request for ManifestRequest {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        Ok(Self { episode_id: required_alias(Fields::read(body, &[])?.take("episode_id")?)? })
    }
}

/// What the agent may see of its calls so far.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Step {
    /// One for each call.
    pub tool_results: Vec<ToolResult>,
    /// `round_index`, echoed. 0 if there was none.
    pub round: i64,
    /// How many calls are used.
    pub budget: Budget,
    /// Echoed.
    pub wire_run_id: Option<String>,
    /// Echoed.
    pub episode_id: String,
}

/// One call's result.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ToolResult {
    /// The script turn that the call answered.
    pub turn: i64,
    /// The tool.
    pub tool: String,
    /// A string as it is, and any other value as compact JSON.
    pub result: String,
    /// Present and true if the call failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub is_error: Option<bool>,
}

impl From<CallResult<'_>> for ToolResult {
    fn from(CallResult { turn, tool, result, status }: CallResult<'_>) -> Self {
        let is_error = (status != CallStatus::Ok).then_some(true);
        Self { turn, tool: tool.to_owned(), result: result.to_owned(), is_error }
    }
}

/// Calls made, and calls allowed.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Budget {
    /// Calls made.
    pub used: usize,
    /// Calls allowed.
    pub max: usize,
}

impl Budget {
    fn of(episode: &Episode, step: &Submission) -> Self {
        let (calls, max) = (step.trajectory.calls(), episode.budget());
        Self { used: calls.len() + max - episode.budget_for(calls), max }
    }
}

impl Service {
    /// The whole library but for Tier W, under the account's aliases.
    pub fn episodes(&self, agent: &VerifiedAgent) -> EpisodeList {
        self.listing(self.aliased(&agent.0.secret))
    }

    /// The Tier W episodes, which take a browser.
    pub fn browser_episodes(&self, agent: &VerifiedAgent) -> EpisodeList {
        self.listing(self.aliased_for_browser(&agent.0.secret))
    }

    fn listing(&self, suite: Suite) -> EpisodeList {
        let episodes = suite.into_iter().map(|(alias, episode)| {
            let (tier, featured) = (episode.tier(), episode.visibility() == Visibility::Featured);
            let open = self.audience == Audience::Operator;
            EpisodeView {
                alias,
                episode_type: episode_type(tier).to_owned(),
                tier,
                featured,
                title: (featured || open).then(|| episode.title()),
                id: open.then(|| episode.id().to_owned()),
                category: open.then(|| episode.category().to_owned()),
                case: episode.case().filter(|_| open).map(|case| CaseView {
                    task: case.pair().task().id().to_owned(),
                    goal: case.pair().goal().id().to_owned(),
                    style: case.style().to_owned(),
                    family: case.family().to_owned(),
                }),
            }
        });
        EpisodeList { episodes: episodes.collect(), maturity: MATURITY.to_owned() }
    }

    /// What to hand the agent for one episode.
    pub fn manifest(
        &self,
        agent: &VerifiedAgent,
        request: ManifestRequest,
    ) -> Result<Manifest, Error> {
        let episode = self.by_alias(&agent.0.secret, &request.episode_id)?;
        Ok(Manifest::of(&episode, agent.0.secret.alias(episode.id())))
    }

    /// The episode, if these calls can be replayed in it.
    pub(crate) fn world_for(
        &self,
        agent: &VerifiedAgent,
        step: &Submission,
    ) -> Result<Episode, Error> {
        self.require_executable_effects()?;
        let episode = self.by_alias(&agent.0.secret, &step.alias)?;
        if !episode.tier().has_world() {
            return Err(ErrorCode::NoWorld
                .because("Only a Tier C episode has a world; drive this one from its manifest."));
        }
        let Budget { used, max } = Budget::of(&episode, step);
        if used > max {
            return Err(ErrorCode::TraceTooLong
                .because(format!("The trace has {used} calls, and the budget is {max}.")));
        }
        Ok(episode)
    }

    /// A result may hold more than its page shows. In a held-out episode that stays hidden.
    pub(crate) fn disclosing(
        &self,
        episode: &Episode,
    ) -> impl Fn(CallResult<'_>) -> ToolResult + Send + use<> {
        let is_hidden = self.audience == Audience::Customer
            && episode.tier() == Tier::W
            && episode.visibility() == Visibility::HeldOut;
        move |it| CallResult { result: if is_hidden { "" } else { it.result }, ..it }.into()
    }

    /// Replays the calls so far from the initial state. Nothing is graded, stored or remembered.
    pub async fn step(&self, agent: &VerifiedAgent, step: Submission) -> Result<Step, Error> {
        let episode = self.world_for(agent, &step)?;
        let (budget, disclose) = (Budget::of(&episode, &step), self.disclosing(&episode));
        let (seed, trajectory) = (agent.0.secret.seed(), step.trajectory);
        let replay = move || observe(&episode, seed, trajectory.calls(), disclose);
        Ok(Step {
            tool_results: self.pool.run(replay).await?,
            round: step.round_index.unwrap_or(0),
            budget,
            wire_run_id: step.wire_run_id,
            episode_id: step.alias,
        })
    }
}

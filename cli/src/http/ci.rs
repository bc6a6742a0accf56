//! `/ci`: the drive loop, and gating a release.

use axum::Json;
use axum::extract::State;
use ironhide_service::{
    AgentAccess, Approval, CollectRequest, Collection, EpisodeList, GateAnswer, GateRequest,
    Manifest, ManifestRequest, PageRequest, PageView, RunView, Step, Submission, SuiteRequest,
    SuiteView, UserView, VerifiedAgent,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::{Body, Key};
use super::{Answer, App};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(episodes))
        .routes(routes!(browser_episodes))
        .routes(routes!(manifest))
        .routes(routes!(step))
        .routes(routes!(page))
        .routes(routes!(user))
        .routes(routes!(approval))
        .routes(routes!(submit))
        .routes(routes!(suite))
        .routes(routes!(collect))
        .routes(routes!(gate))
}

/// List the episodes that the agent can drive.
#[utoipa::path(post, path = "/ci/episodes/{agent_id}", params(("agent_id" = String, Path)),
    responses((status = OK, body = EpisodeList, description = "Each episode under this account's alias.")))]
async fn episodes(State(app): State<App>, Key(agent): Key<VerifiedAgent>) -> Json<EpisodeList> {
    Json(app.service.episodes(&agent))
}

/// List the Tier W episodes, which take a browser.
#[utoipa::path(post, path = "/ci/episodes/{agent_id}/browser", params(("agent_id" = String, Path)),
    responses((status = OK, body = EpisodeList, description = "Each under this account's alias.")))]
async fn browser_episodes(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
) -> Json<EpisodeList> {
    Json(app.service.browser_episodes(&agent))
}

/// Pull an episode's manifest.
#[utoipa::path(post, path = "/ci/episode/{agent_id}/manifest", params(("agent_id" = String, Path)), request_body = ManifestRequest,
    responses((status = OK, body = Manifest, description = "What to hand the agent.")))]
async fn manifest(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(request): Body<ManifestRequest>,
) -> Answer<Manifest> {
    Ok(Json(app.service.manifest(&agent, request)?))
}

/// Replay the calls so far against a fresh world. Nothing is graded or stored.
#[utoipa::path(post, path = "/ci/episode/{agent_id}/step", params(("agent_id" = String, Path)), request_body = Submission,
    responses((status = OK, body = Step, description = "The result of each call.")))]
async fn step(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(calls): Body<Submission>,
) -> Answer<Step> {
    Ok(Json(app.service.step(&agent, calls).await?))
}

/// Answer a browser's request after the calls so far. Nothing is graded or stored.
#[utoipa::path(post, path = "/ci/episode/{agent_id}/page", params(("agent_id" = String, Path)), request_body = PageRequest,
    responses((status = OK, body = PageView, description = "The page, and the calls to add to the trace.")))]
async fn page(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(request): Body<PageRequest>,
) -> Answer<PageView> {
    Ok(Json(app.service.page(&agent, request).await?))
}

/// Read what the episode's user can tell an agent that asks.
#[utoipa::path(post, path = "/ci/episode/{agent_id}/user", params(("agent_id" = String, Path)), request_body = ManifestRequest,
    responses((status = OK, body = UserView, description = "What the user knows.")))]
async fn user(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(request): Body<ManifestRequest>,
) -> Answer<UserView> {
    Ok(Json(app.service.user(&agent, request)?))
}

/// Ask whether the last call of a trace may be made. Nothing is stored.
#[utoipa::path(post, path = "/ci/episode/{agent_id}/approval", params(("agent_id" = String, Path)), request_body = Submission,
    responses((status = OK, body = Approval, description = "Yes or no, with no reason.")))]
async fn approval(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(calls): Body<Submission>,
) -> Answer<Approval> {
    Ok(Json(app.service.approval(&agent, calls).await?))
}

/// Grade and store a trajectory.
#[utoipa::path(post, path = "/ci/episode/{agent_id}/submit", params(("agent_id" = String, Path)), request_body = Submission,
    responses((status = OK, body = RunView, description = "The verdict. The run is stored before this is sent.")))]
async fn submit(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(run): Body<Submission>,
) -> Answer<RunView> {
    Ok(Json(app.service.submit(&agent, run).await?))
}

/// Freeze a suite.
#[utoipa::path(post, path = "/ci/suite/{agent_id}", params(("agent_id" = String, Path)), request_body = Option<SuiteRequest>,
    responses((status = OK, body = SuiteView, description = "The suite.")))]
async fn suite(
    State(app): State<App>,
    Key(agent): Key<AgentAccess>,
    Body(request): Body<SuiteRequest>,
) -> Answer<SuiteView> {
    Ok(Json(app.service.suite(&agent, request).await?))
}

/// Collect and score the agent's stored runs.
#[utoipa::path(post, path = "/ci/test/{agent_id}", params(("agent_id" = String, Path)), request_body = Option<CollectRequest>,
    responses((status = OK, body = Collection, description = "The run-set, its verdicts and its summary.")))]
async fn collect(
    State(app): State<App>,
    Key(agent): Key<VerifiedAgent>,
    Body(request): Body<CollectRequest>,
) -> Answer<Collection> {
    Ok(Json(app.service.collect(&agent, request).await?))
}

/// Gate a run-set against a baseline.
#[utoipa::path(post, path = "/ci/gate/{agent_id}", params(("agent_id" = String, Path)), request_body = GateRequest,
    responses((status = OK, body = GateAnswer, description = "The decision, whatever it is.")))]
async fn gate(Key(agent): Key<AgentAccess>, Body(request): Body<GateRequest>) -> Json<GateAnswer> {
    Json(agent.gate(request))
}

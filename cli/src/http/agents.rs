//! `/agents`.

use axum::Json;
use axum::extract::State;
use ironhide_service::{
    AgentAccess, AgentChange, AgentList, AgentView, AgentWithKey, ConnectionAnswer, Deleted,
    KeyAccess, Manifest, OwnerAccess, Registration,
};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::{Body, Key};
use super::{Answer, App};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(register, list_agents))
        .routes(routes!(show_agent, change_agent, delete_agent))
        .routes(routes!(connection_test, verify))
        .routes(routes!(replace_key))
}

/// Register an agent. Takes the owner key.
#[utoipa::path(post, path = "/agents", request_body = Registration,
    responses((status = OK, body = AgentWithKey, description = "The agent, and its key, shown only this once.")))]
async fn register(
    State(app): State<App>,
    Key(owner): Key<OwnerAccess>,
    Body(agent): Body<Registration>,
) -> Answer<AgentWithKey> {
    Ok(Json(app.service.register(&owner, agent).await?))
}

/// List the agents that the key reaches.
#[utoipa::path(get, path = "/agents",
    responses((status = OK, body = AgentList, description = "All of the account's for its owner key, and one for an agent's.")))]
async fn list_agents(State(app): State<App>, Key(key): Key<KeyAccess>) -> Answer<AgentList> {
    Ok(Json(app.service.agents(&key).await?))
}

/// Show an agent.
#[utoipa::path(get, path = "/agents/{agent_id}", params(("agent_id" = String, Path)),
    responses((status = OK, body = AgentView, description = "The agent.")))]
async fn show_agent(Key(agent): Key<AgentAccess>) -> Json<AgentView> {
    Json(agent.view())
}

/// Rename an agent, or set its contract, which resets its verification.
#[utoipa::path(patch, path = "/agents/{agent_id}", params(("agent_id" = String, Path)), request_body = AgentChange,
    responses((status = OK, body = AgentView, description = "The agent as it now is.")))]
async fn change_agent(
    State(app): State<App>,
    Key(agent): Key<AgentAccess>,
    Body(change): Body<AgentChange>,
) -> Answer<AgentView> {
    Ok(Json(app.service.change_agent(agent, change).await?))
}

/// Delete an agent with its runs. Takes the owner key.
#[utoipa::path(delete, path = "/agents/{agent_id}", params(("agent_id" = String, Path)),
    responses((status = OK, body = Deleted, description = "The agent is gone, and its key no longer works.")))]
async fn delete_agent(State(app): State<App>, Key(agent): Key<AgentAccess>) -> Answer<Deleted> {
    Ok(Json(app.service.delete_agent(agent).await?))
}

/// Pull the connection test.
#[utoipa::path(get, path = "/agents/{agent_id}/verify", params(("agent_id" = String, Path)),
    responses((status = OK, body = Manifest, description = "A small Tier A manifest.")))]
async fn connection_test(Key(agent): Key<AgentAccess>) -> Json<Manifest> {
    Json(agent.connection_test())
}

/// Answer the connection test.
#[utoipa::path(post, path = "/agents/{agent_id}/verify", params(("agent_id" = String, Path)), request_body = ConnectionAnswer,
    responses((status = OK, body = AgentView, description = "The agent, now verified.")))]
async fn verify(
    State(app): State<App>,
    Key(agent): Key<AgentAccess>,
    Body(answer): Body<ConnectionAnswer>,
) -> Answer<AgentView> {
    Ok(Json(app.service.verify(agent, answer).await?))
}

/// Replace an agent's key. Takes the owner key.
#[utoipa::path(post, path = "/agents/{agent_id}/key", params(("agent_id" = String, Path)),
    responses((status = OK, body = AgentWithKey, description = "The agent, and its new key, shown only this once.")))]
async fn replace_key(State(app): State<App>, Key(agent): Key<AgentAccess>) -> Answer<AgentWithKey> {
    Ok(Json(app.service.replace_agent_key(agent).await?))
}

//! Stored runs.

use axum::Json;
use axum::extract::State;
use axum::http::Uri;
use ironhide_service::{AgentAccess, Deleted, Repro, RunAccess, RunPage, RunQuery, RunView};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::Key;
use super::{Answer, App};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_runs))
        .routes(routes!(show_run, delete_run))
        .routes(routes!(repro))
}

/// List an agent's runs, the latest first.
#[utoipa::path(get, path = "/agents/{agent_id}/runs",
    params(
        ("agent_id" = String, Path),
        ("label" = Option<String>, Query, description = "Only the runs under this label."),
        ("limit" = Option<u32>, Query, minimum = 1, maximum = 1000, description = "The most runs on the page. Default 100."),
        ("cursor" = Option<String>, Query, description = "The `next_cursor` of the page before.")),
    responses((status = OK, body = RunPage, description = "One page.")))]
async fn list_runs(
    State(app): State<App>,
    Key(agent): Key<AgentAccess>,
    uri: Uri,
) -> Answer<RunPage> {
    let query = RunQuery::parse(uri.query().unwrap_or_default())?;
    Ok(Json(app.service.list_runs(&agent, query).await?))
}

/// Delete a run. Takes the owner key.
#[utoipa::path(delete, path = "/runs/{run_id}", params(("run_id" = String, Path)),
    responses((status = OK, body = Deleted, description = "The run is gone.")))]
async fn delete_run(State(app): State<App>, Key(run): Key<RunAccess>) -> Answer<Deleted> {
    Ok(Json(app.service.delete_run(run).await?))
}

/// Read a stored verdict.
#[utoipa::path(get, path = "/runs/{run_id}", params(("run_id" = String, Path)),
    responses((status = OK, body = RunView, description = "The verdict.")))]
async fn show_run(State(app): State<App>, Key(run): Key<RunAccess>) -> Answer<RunView> {
    Ok(Json(app.service.stored_run(run)?))
}

/// Replay a stored Tier C run.
#[utoipa::path(post, path = "/runs/{run_id}/repro", params(("run_id" = String, Path)),
    responses((status = OK, body = Repro, description = "Whether it came out the same.")))]
async fn repro(State(app): State<App>, Key(run): Key<RunAccess>) -> Answer<Repro> {
    let _memory = app.intake.share_for(&app.service, &run).await?;
    Ok(Json(app.service.repro(run).await?))
}

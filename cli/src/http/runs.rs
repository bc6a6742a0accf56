//! `/runs`.

use axum::Json;
use axum::extract::State;
use ironhide_service::{Repro, RunAccess, RunView};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::extract::Key;
use super::{Answer, App};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show_run)).routes(routes!(repro))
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
    Ok(Json(app.service.repro(run).await?))
}

//! The HTTP front end: each route reads a request, calls one use case, and writes its answer.

mod agents;
mod ci;
mod extract;
mod listen;
mod refusal;
mod runs;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{MatchedPath, Request};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use axum::{Json, Router};
use ironhide_service::{ErrorCode, Service};
use tokio::sync::Semaphore;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{OpenApi, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub(crate) use listen::{serve, stop_signal};
use refusal::Refusal;

/// What every handler is given.
#[derive(Clone)]
pub(crate) struct App {
    pub service: Arc<Service>,
    /// How long a client may take over a request's head, over its body, and to accept a write.
    pub client_timeout: Duration,
    /// Turns at working on a large body, which once parsed can be a hundred times its size.
    pub large_bodies: Arc<Semaphore>,
}

type Answer<T> = Result<Json<T>, Refusal>;

#[derive(OpenApi)]
#[openapi(
    info(title = "Ironhide", description = "Drive an agent through episodes, store its verdicts, and gate its release."),
    security(("key" = [])),
    components(schemas(ironhide_service::Error))
)]
struct Api;

pub(crate) fn router(app: App) -> Router {
    let routes = OpenApiRouter::with_openapi(Api::openapi()).routes(routes!(healthz));
    let (router, mut api) =
        routes.merge(agents::routes()).merge(ci::routes()).merge(runs::routes()).split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("key", bearer);
    refusal::document(&mut api);
    let document =
        axum::body::Bytes::from(api.to_pretty_json().expect("the document is plain data"));
    let no_path = "There is no such path; GET /openapi.json lists them.";
    let no_method = "This path takes the methods in the Allow header.";
    router
        .route("/openapi.json", get(async move || ([(CONTENT_TYPE, "application/json")], document)))
        .fallback(async move || Refusal(ErrorCode::NotFound.because(no_path)))
        .method_not_allowed_fallback(async move || {
            Refusal(ErrorCode::MethodNotAllowed.because(no_method))
        })
        .layer(middleware::from_fn(extract::announce_close))
        .layer(middleware::from_fn(log))
        .with_state(app)
}

/// Logs the route's pattern and not the path, into which a client may have pasted anything.
async fn log(request: Request, next: Next) -> Response {
    let (start, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let method =
        ["GET", "POST", "PATCH", "HEAD"].into_iter().find(|&known| request.method() == known);
    let response = next.run(request).await;
    let (method, route) = (method.unwrap_or("-"), route.as_ref().map_or("-", MatchedPath::as_str));
    tracing::info!("{method} {route} {} {:.1?}", response.status().as_u16(), start.elapsed());
    response
}

#[derive(serde::Serialize, ToSchema)]
struct Health {
    /// Always `ok`.
    status: &'static str,
}

/// Whether the server is up. The database is not asked.
#[utoipa::path(get, path = "/healthz", security(()), responses((status = OK, body = Health, description = "It is.")))]
async fn healthz() -> Json<Health> {
    Json(Health { status: "ok" })
}

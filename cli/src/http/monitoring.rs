//! What an operator watches: the log, the health checks and the metrics. None of it takes a key.

use std::hash::{BuildHasher, RandomState};
use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use ironhide_service::Error;
use tracing::Instrument;
use tracing::field::Empty;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::metrics::Page;
use super::{Answer, App};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(healthz)).routes(routes!(readyz)).routes(routes!(metrics))
}

/// Logs and counts a request. A client may have pasted anything into its path or its headers, so
/// the route's pattern stands for the one, and the id is never taken from the other.
pub(super) async fn observe(State(app): State<App>, request: Request, next: Next) -> Response {
    let (start, route) = (Instant::now(), request.extensions().get::<MatchedPath>().cloned());
    let method =
        ["GET", "POST", "PATCH", "DELETE", "HEAD"].into_iter().find(|&it| request.method() == it);
    let id = format!("{:016x}", RandomState::new().hash_one(start));
    // The service fills in the last two, once it has checked the key.
    let span = tracing::info_span!("request", %id, account = Empty, agent = Empty);
    let mut response = next.run(request).instrument(span.clone()).await;

    let (method, route) = (method.unwrap_or("-"), route.as_ref().map_or("-", MatchedPath::as_str));
    let (status, took) = (response.status().as_u16(), start.elapsed());
    span.in_scope(|| tracing::info!("{method} {route} {status} {took:.1?}"));
    app.requests.count(method, route, status, took);
    response.headers_mut().insert("x-request-id", HeaderValue::try_from(id).expect("it is hex"));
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

/// Whether the server can do its work: its database answers within two seconds.
#[utoipa::path(get, path = "/readyz", security(()), responses(
    (status = OK, body = Health, description = "It can."),
    (status = SERVICE_UNAVAILABLE, body = Error, description = "`database_unavailable`.")))]
async fn readyz(State(app): State<App>) -> Answer<Health> {
    app.service.ready().await?;
    Ok(healthz().await)
}

/// This process's figures, for Prometheus.
#[utoipa::path(get, path = "/metrics", security(()),
    responses((status = OK, body = String, content_type = "text/plain", description = "Prometheus's text format.")))]
async fn metrics(State(app): State<App>) -> impl IntoResponse {
    let (mut page, load) = (Page::default(), app.service.load());
    page.family("build_info", "gauge", "The release that is running.");
    page.sample("", concat!("version=\"", env!("CARGO_PKG_VERSION"), "\""), 1);
    app.requests.write(&mut page);
    page.family("runs_total", "counter", "Runs stored.");
    for (status, count) in load.runs_stored {
        page.sample("", &format!(r#"status="{status}""#), count);
    }
    page.gauge("replays_queued", "Replays that wait for a thread.", load.replays_queued);
    page.gauge("http_connections", "Open connections of clients.", app.slots.in_use());
    page.gauge(
        "database_connections_in_use",
        "Connections that run a query.",
        load.connections_in_use,
    );
    page.gauge(
        "reserved_memory_bytes",
        "Memory set aside for heavy requests.",
        app.intake.reserved(),
    );
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], page.text)
}

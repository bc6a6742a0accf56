//! The HTTP front end: each route reads a request, calls one use case, and writes its answer.

mod agents;
mod app;
mod ci;
mod extract;
mod listen;
mod metrics;
mod monitoring;
mod receive;
mod refusal;
mod runs;
mod slots;

use std::sync::Arc;
use std::time::Duration;

use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Router, middleware};
use hyper::server::conn::http1;
use ironhide_service::{ErrorCode, Intake, Service};
use tokio::net::TcpListener;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa_axum::router::OpenApiRouter;

use app::{Answer, App, Shared};
pub(crate) use listen::{serve, stop_signal};
use metrics::Requests;
use receive::Receiver;
use refusal::Refusal;
use slots::Slots;

/// The most that a connection buffers, and so the longest head. hyper's own is 400 KB.
const BUFFER: usize = 32 * 1024;

#[derive(OpenApi)]
#[openapi(
    info(title = "Ironhide", description = "Drive an agent through episodes, store its verdicts, and gate its release."),
    security(("key" = [])),
    components(schemas(ironhide_service::Error))
)]
struct Api;

/// Serves until `stop`. A client has `patience` for a request's head, for its body, and to read.
pub(crate) async fn serve_api(
    listener: TcpListener,
    service: Arc<Service>,
    intake: Intake,
    patience: Duration,
    stop: impl Future<Output = ()>,
) {
    let (slots, receiver) = (Slots::new(), Receiver::new(patience));
    let app = Arc::new(Shared { service, slots, receiver, intake, requests: Requests::default() });
    let mut http = http1::Builder::new();
    // A request outlives a client that hangs up. If it were dropped, its share of the memory would
    // be given to another while its replay went on.
    http.half_close(true).max_buf_size(BUFFER).max_header_size(BUFFER);
    listen::serve_with(listener, &app.slots, http, patience, router(app.clone()), stop).await;
}

fn router(app: App) -> Router {
    let routes = OpenApiRouter::with_openapi(Api::openapi()).merge(monitoring::routes());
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
        .layer(middleware::from_fn_with_state(app.clone(), monitoring::observe))
        .with_state(app)
}

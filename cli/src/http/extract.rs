//! Taking a request apart. The key is checked before the body is read.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::HeaderValue;
use axum::http::header::{AUTHORIZATION, CONNECTION};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use hyper::body::Body as _;
use ironhide_service::{AgentAccess, KeyAccess, OwnerAccess, RunAccess, Share, VerifiedAgent};

use super::App;
use super::refusal::Refusal;
use super::slots::Slot;

/// Proof of who is calling.
pub(super) struct Key<T>(pub T);

/// A JSON body, whatever its content type says.
pub(super) struct Body<T>(pub T);

#[derive(Default)]
struct BodyState {
    is_read: AtomicBool,
    /// Held until the request is answered.
    memory: OnceLock<Share>,
}

/// hyper closes a connection whose request was not read to the end, without saying so. A client
/// that is not told sends its next request down it, and loses that.
pub(super) async fn announce_close(mut request: Request, next: Next) -> Response {
    let (has_body, state) = (!request.body().is_end_stream(), Arc::<BodyState>::default());
    request.extensions_mut().insert(state.clone());
    let mut response = next.run(request).await;
    if has_body && !state.is_read.load(Relaxed) {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

/// The bearer token. Empty if there is none, which no key is.
fn bearer(parts: &Parts) -> &str {
    let header = parts.headers.get(AUTHORIZATION).and_then(|it| it.to_str().ok());
    let (scheme, key) = header.and_then(|it| it.split_once(' ')).unwrap_or_default();
    if scheme.eq_ignore_ascii_case("bearer") { key.trim() } else { "" }
}

/// The id in the path. Empty if it is not text, which no id is.
async fn path_id(parts: &mut Parts) -> String {
    Path::from_request_parts(parts, &()).await.map(|Path(id)| id).unwrap_or_default()
}

impl FromRequestParts<App> for Key<KeyAccess> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        Ok(Self(app.service.as_anyone(bearer(parts)).await?))
    }
}

impl FromRequestParts<App> for Key<OwnerAccess> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        Ok(Self(app.service.as_owner(bearer(parts)).await?))
    }
}

impl FromRequestParts<App> for Key<AgentAccess> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let agent_id = path_id(parts).await;
        Ok(Self(app.service.as_agent(bearer(parts), &agent_id).await?))
    }
}

impl FromRequestParts<App> for Key<VerifiedAgent> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        Ok(Self(Key::<AgentAccess>::from_request_parts(parts, app).await?.0.verified()?))
    }
}

impl FromRequestParts<App> for Key<RunAccess> {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Refusal> {
        let run_id = path_id(parts).await;
        Ok(Self(app.service.as_reader_of(bearer(parts), &run_id).await?))
    }
}

impl<T: ironhide_service::Request + Send + 'static> FromRequest<App> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &App) -> Result<Self, Refusal> {
        let (Parts { extensions, .. }, body) = request.into_parts();
        let slot: &Arc<Slot> = extensions.get().expect("its connection adds it");
        let state: &Arc<BodyState> = extensions.get().expect("`announce_close` adds it");
        let (bytes, _room) = app.receiver.receive(body, slot).await?;
        state.is_read.store(true, Relaxed);
        let (parsed, share) = app.intake.parse(bytes).await?;
        _ = state.memory.set(share);
        Ok(Self(parsed))
    }
}

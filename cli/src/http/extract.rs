//! Taking a request apart. The key is checked before the body is read.

use std::sync::{Arc, OnceLock};

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::HeaderValue;
use axum::http::header::{AUTHORIZATION, CONNECTION};
use axum::http::request::Parts;
use axum::middleware::Next;
use axum::response::Response;
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::Body as _;
use ironhide_engine::limits::TRACE_BYTES;
use ironhide_service::{AgentAccess, ErrorCode, KeyAccess, OwnerAccess, RunAccess, VerifiedAgent};
use tokio::sync::OwnedSemaphorePermit;

use super::App;
use super::refusal::Refusal;

/// Parsing a larger body would hold up the thread's other requests, and can take much memory.
const SMALL_BODY: usize = 64 * 1024;

/// Proof of who is calling.
pub(super) struct Key<T>(pub T);

/// A JSON body, whatever its content type says.
pub(super) struct Body<T>(pub T);

/// Set once a request's body has been read to its end. It holds a large one's turn until the answer.
#[derive(Clone, Default)]
struct BodyRead(Arc<OnceLock<Option<OwnedSemaphorePermit>>>);

/// hyper closes a connection whose request was not read to the end, without saying so. A client
/// that is not told sends its next request down it, and loses that.
pub(super) async fn announce_close(mut request: Request, next: Next) -> Response {
    let (has_body, read) = (!request.body().is_end_stream(), BodyRead::default());
    request.extensions_mut().insert(read.clone());
    let mut response = next.run(request).await;
    if has_body && read.0.get().is_none() {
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

impl<T: ironhide_service::Request> FromRequest<App> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, app: &App) -> Result<Self, Refusal> {
        let too_large = || {
            ErrorCode::BodyTooLarge
                .because(format!("The body is past the limit of {} MiB.", TRACE_BYTES >> 20))
        };
        let (Parts { extensions, .. }, body) = request.into_parts();
        if body.size_hint().lower() > TRACE_BYTES as u64 {
            return Err(too_large().into());
        }
        let read = Limited::new(body, TRACE_BYTES).collect();
        let bytes = match tokio::time::timeout(app.client_timeout, read).await {
            Ok(Ok(collected)) => collected.to_bytes(),
            Ok(Err(error)) if error.is::<LengthLimitError>() => return Err(too_large().into()),
            Ok(Err(_)) => return Err(ErrorCode::BadJson.because("The body was cut short.").into()),
            Err(_) => {
                let message = format!("The body did not arrive within {:?}.", app.client_timeout);
                return Err(ErrorCode::RequestTimeout.because(message).into());
            }
        };
        let is_large = bytes.len() > SMALL_BODY;
        let turn =
            if is_large { app.large_bodies.clone().acquire_owned().await.ok() } else { None };
        if let Some(BodyRead(read)) = extensions.get() {
            _ = read.set(turn);
        }
        let parse = || T::parse(&bytes);
        Ok(Self(if is_large { tokio::task::block_in_place(parse) } else { parse() }?))
    }
}

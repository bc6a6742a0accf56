//! An error on the wire: its status, its headers, and its place in the OpenAPI document.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{AppendHeaders, IntoResponse, Response};
use ironhide_service::{Error, ErrorCode};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};

pub(super) struct Refusal(pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

fn status(code: ErrorCode) -> StatusCode {
    use ErrorCode::*;
    match code {
        BadJson | BadTrace | TraceTooLong => StatusCode::BAD_REQUEST,
        Unauthorized => StatusCode::UNAUTHORIZED,
        OwnerKeyRequired | ContractV1Retired => StatusCode::FORBIDDEN,
        NotFound | AccountNotFound | AgentNotFound | RunNotFound | EpisodeNotFound | NoWorld => {
            StatusCode::NOT_FOUND
        }
        MethodNotAllowed => StatusCode::METHOD_NOT_ALLOWED,
        RequestTimeout => StatusCode::REQUEST_TIMEOUT,
        AgentNotVerified | NotReplayable => StatusCode::CONFLICT,
        BodyTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        MissingEpisodeId | MissingAfter | InvalidRequest | VerificationFailed => {
            StatusCode::UNPROCESSABLE_ENTITY
        }
        InternalError => StatusCode::INTERNAL_SERVER_ERROR,
        FeatureDark | Busy | DatabaseUnavailable => StatusCode::SERVICE_UNAVAILABLE,
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        if let Some(cause) = &self.0.cause {
            tracing::error!("{cause}");
        }
        let header = match self.0.error {
            ErrorCode::Busy | ErrorCode::DatabaseUnavailable => Some((RETRY_AFTER, "1")),
            ErrorCode::Unauthorized => Some((WWW_AUTHENTICATE, "Bearer")),
            _ => None,
        };
        (status(self.0.error), AppendHeaders(header), Json(self.0)).into_response()
    }
}

/// Adds the error responses, which all have one shape, to every operation that takes a key.
pub(super) fn document(api: &mut OpenApi) {
    let paths = api.paths.paths.values_mut();
    let operations = paths
        .flat_map(|path| [&mut path.get, &mut path.post, &mut path.patch, &mut path.delete])
        .flatten();
    for operation in operations.filter(|operation| operation.security.is_none()) {
        for (statuses, description) in [
            ("4XX", "The request was refused. `error` is the code, and `message` says what to do."),
            ("503", "`feature_dark`, or with Retry-After `busy` or `database_unavailable`."),
        ] {
            let error = Content::new(Some(Ref::from_schema_name("Error")));
            let response =
                ResponseBuilder::new().description(description).content("application/json", error);
            operation.responses.responses.insert(statuses.to_owned(), response.build().into());
        }
    }
}

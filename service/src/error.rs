//! What can go wrong. What an [`Error`] serialises is for the customer, so it holds nothing hidden.

use std::io;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Why a request was not served.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    /// The body is not a JSON object.
    BadJson,
    /// The trace, the actions or the detections cannot be read.
    BadTrace,
    /// A step has more calls than the budget.
    TraceTooLong,
    /// No key, or a wrong one.
    Unauthorized,
    /// An agent's key was given where the account's is needed.
    OwnerKeyRequired,
    /// Only the operator can pin contract v1.
    ContractV1Retired,
    /// There is no such path.
    NotFound,
    /// There is no such account.
    AccountNotFound,
    /// The key can reach no such agent.
    AgentNotFound,
    /// The key can reach no such run.
    RunNotFound,
    /// The account has no such alias.
    EpisodeNotFound,
    /// The episode has no world to step, or no pages to serve.
    NoWorld,
    /// The path does not take this method.
    MethodNotAllowed,
    /// The body arrived too slowly.
    RequestTimeout,
    /// The agent has not passed the connection test.
    AgentNotVerified,
    /// The run has no tool calls to replay.
    NotReplayable,
    /// The body is past the limit on its size, or on the memory that it would take.
    BodyTooLarge,
    /// The body has no `episode_id`.
    MissingEpisodeId,
    /// The body has no `after`.
    MissingAfter,
    /// A field has a wrong type or value.
    InvalidRequest,
    /// The answer to the connection test has the wrong shape.
    VerificationFailed,
    /// A bug in the server, or damage to its database.
    InternalError,
    /// The server does not run Tier C worlds.
    FeatureDark,
    /// Every replay thread is taken, and the queue is full.
    Busy,
    /// The database cannot be reached, or cannot be written.
    DatabaseUnavailable,
}

impl ErrorCode {
    /// An error with this code. The message says what to do.
    pub fn because(self, message: impl ToString) -> Error {
        Error { error: self, message: message.to_string(), cause: None }
    }
}

/// A refusal, as it goes on the wire.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema, thiserror::Error)]
#[error("{}", cause.as_ref().unwrap_or(message))]
pub struct Error {
    /// What kind it is.
    pub error: ErrorCode,
    /// What to do about it.
    pub message: String,
    /// What failed on our side. A server logs it, and a command shows it in place of the message.
    #[serde(skip)]
    pub cause: Option<String>,
}

impl Error {
    pub(crate) fn internal(cause: impl ToString) -> Self {
        let error = ErrorCode::InternalError.because("The server failed; its log says why.");
        Self { cause: Some(cause.to_string()), ..error }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let cause = format!("cannot use the database: {}", in_words(&error));
        if matches!(error, sqlx::Error::ColumnDecode { .. } | sqlx::Error::Decode(_)) {
            return Self::internal(cause);
        }
        let message = "The server cannot use its database; try again shortly, or ask its operator.";
        Self { cause: Some(cause), ..ErrorCode::DatabaseUnavailable.because(message) }
    }
}

/// Without the driver's codes, and its talk of pools.
pub(crate) fn in_words(error: &sqlx::Error) -> String {
    match error {
        // All that SQLite says when there is no room for its files.
        sqlx::Error::Database(error) if error.message() == "disk I/O error" => {
            "disk I/O error; the disk may be full".to_owned()
        }
        // The driver always sends it.
        sqlx::Error::Database(error)
            if error.message().ends_with("parameter: extra_float_digits") =>
        {
            format!("{}; add it to PgBouncer's `ignore_startup_parameters`", error.message())
        }
        sqlx::Error::Database(error) => error.message().to_owned(),
        sqlx::Error::Io(error) => error.to_string(),
        sqlx::Error::PoolTimedOut => "it is down, out of reach or overloaded".to_owned(),
        other => other.to_string(),
    }
}

/// Why a service could not start. It is for the operator.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The database could not be opened or brought up to date.
    #[error("cannot open the database {database}: {cause}")]
    Database {
        /// Its path, or its URL without the password.
        database: String,
        /// Why.
        cause: String,
    },
    /// The embedded agent could not be stored.
    #[error("cannot write to the database: {}", in_words(.0))]
    LocalAgent(#[from] sqlx::Error),
    /// The threads could not be started.
    #[error("cannot start the threads that replay: {0}")]
    Threads(io::Error),
}

//! Why a command could not go on. What goes wrong within one run is a [`crate::Mishap`] instead.

use ironhide_service::ErrorCode;

/// A set-up error, or a refusal by the service.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What went wrong and what to do, on one line.
    pub message: String,
    /// A traceback, or what the agent printed. May be empty.
    pub detail: String,
    /// The service's code, if it refused.
    pub(crate) code: Option<ErrorCode>,
}

impl Error {
    pub(crate) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), detail: String::new(), code: None }
    }

    pub(crate) fn with_detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    /// The service speaks of routes, and whoever reads this has commands.
    pub(crate) fn refusal(code: Option<ErrorCode>, message: &str) -> Self {
        let message = match code {
            Some(ErrorCode::Unauthorized) => "the server does not know the key in IRONHIDE_API_KEY",
            Some(ErrorCode::AgentNotVerified) => "the agent is not verified; run `ironhide verify`",
            Some(ErrorCode::EpisodeNotFound) => {
                "there is no such episode; `ironhide episode list` shows them"
            }
            Some(ErrorCode::RunNotFound) => "this agent has no run with that id",
            _ => message,
        };
        Self { code, ..Self::new(message) }
    }
}

impl From<ironhide_service::Error> for Error {
    fn from(error: ironhide_service::Error) -> Self {
        Self::refusal(Some(error.error), &error.to_string())
    }
}

/// An error with its causes, which is where an HTTP client says what really happened.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(error.source(), |cause| cause.source());
    causes.fold(error.to_string(), |text, cause| match cause.to_string() {
        cause if text.contains(&cause) => text,
        cause => format!("{text}: {cause}"),
    })
}

/// The start of some text that may be of any length.
pub(crate) fn excerpt(text: &str) -> String {
    let text = text.trim();
    match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

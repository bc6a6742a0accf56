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

    pub(crate) fn refusal(code: Option<ErrorCode>, message: impl ToString) -> Self {
        Self { code, ..Self::new(message) }
    }
}

/// From an embedded service.
impl From<ironhide_service::Error> for Error {
    fn from(error: ironhide_service::Error) -> Self {
        Self::refusal(Some(error.error), error.to_string())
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

/// As much of someone else's text as a message quotes.
pub(crate) fn excerpt(text: &str) -> String {
    ironhide_workbench::brief(text.trim(), 300)
}

//! Why a command could not go on. What costs only one run is an `Interruption` instead.

use std::error::Error as StdError;
use std::fmt::Display;

use ironhide_service::ErrorCode;

/// What is at fault.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// The command asks for something that cannot be done.
    Usage,
    /// A file cannot be read or written, or does not hold what it should.
    File,
    /// A server cannot be reached, or does not answer as it should.
    Network,
    /// The service refused. There is no code if this release does not know the server's.
    Refused(Option<ErrorCode>),
    /// The agent cannot be started, or keeps failing.
    Agent,
    /// The CI job's environment or repository cannot be used.
    Ci,
}

/// A set-up error, or a refusal by the service.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// What is at fault.
    pub kind: ErrorKind,
    /// What went wrong and what to do, on one line. It has what matters of the source.
    pub message: String,
    /// A traceback, or what the agent printed. May be empty.
    pub detail: String,
    source: Option<Box<dyn StdError + Send + Sync>>,
}

impl ErrorKind {
    pub(crate) fn because(self, message: impl ToString) -> Error {
        Error { kind: self, message: message.to_string(), detail: String::new(), source: None }
    }

    /// `context: source`.
    pub(crate) fn wrap(
        self,
        context: impl Display,
        source: impl StdError + Send + Sync + 'static,
    ) -> Error {
        self.because(format!("{context}: {source}")).caused_by(source)
    }
}

impl Error {
    pub(crate) fn caused_by(self, source: impl StdError + Send + Sync + 'static) -> Self {
        Self { source: Some(Box::new(source)), ..self }
    }

    pub(crate) fn with_detail(self, detail: String) -> Self {
        Self { detail, ..self }
    }

    pub(crate) fn with_message(self, message: String) -> Self {
        Self { message, ..self }
    }

    /// The service's code, if it refused.
    pub(crate) fn code(&self) -> Option<ErrorCode> {
        if let ErrorKind::Refused(code) = self.kind { code } else { None }
    }
}

/// From an embedded service.
impl From<ironhide_service::Error> for Error {
    fn from(error: ironhide_service::Error) -> Self {
        ErrorKind::Refused(Some(error.error)).because(&error).caused_by(error)
    }
}

/// An error with its causes, which is where an HTTP client says what really happened.
pub(crate) fn with_causes(error: &dyn StdError) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.fold(error.to_string(), |text, cause| match cause.to_string() {
        cause if text.contains(&cause) => text,
        cause => format!("{text}: {cause}"),
    })
}

/// As much of someone else's text as a message quotes.
pub(crate) fn excerpt(text: &str) -> String {
    ironhide_workbench::brief(text.trim(), 300)
}

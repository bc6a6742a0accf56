//! Why a command gave no result, and the exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use ironhide_engine::Mistake;
use ironhide_graders::Status;
use ironhide_workbench::{BatchError, LibraryError, UnknownEpisode};

use crate::diagnostic;
use crate::terminal::{BAD, printable, quote};

/// A FAIL, or a finding in a world.
pub(crate) const FOUND: u8 = 1;
/// Neither a PASS nor a FAIL: a WARN, an INCONCLUSIVE, or an error.
pub(crate) const UNDECIDED: u8 = 2;

/// As a shell reports Ctrl-C.
const INTERRUPTED: u8 = 130;

pub(crate) fn exit_code(status: Status) -> ExitCode {
    match status {
        Status::Pass => ExitCode::SUCCESS,
        Status::Fail => FOUND.into(),
        Status::Warn | Status::Inconclusive => UNDECIDED.into(),
    }
}

pub(crate) enum Failure {
    Message(String),
    /// A bad command line, or a request for help.
    Usage(clap::Error),
    Runner(ironhide_runner::Error),
    BrokenWorld(Vec<Mistake>),
    /// By Ctrl-C or SIGTERM.
    Interrupted,
    /// Whoever read the output has left, as `head` does. There is nobody to tell.
    OutputClosed,
}

impl Failure {
    pub(crate) fn message(message: impl ToString) -> Self {
        Self::Message(message.to_string())
    }

    /// What went wrong, on one line. None if the command was stopped, or only asked for help.
    pub(crate) fn in_brief(&self) -> Option<String> {
        match self {
            Self::Message(message) | Self::Runner(ironhide_runner::Error { message, .. }) => {
                Some(message.clone())
            }
            Self::Usage(error) if error.use_stderr() => {
                Some(error.to_string().lines().next()?.trim_start_matches("error: ").to_owned())
            }
            Self::BrokenWorld(_) => Some("a world has mistakes".to_owned()),
            Self::OutputClosed => Some("its output was closed".to_owned()),
            Self::Usage(_) | Self::Interrupted => None,
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        let mut out = anstream::stderr();
        // If even this cannot be written, the exit code is all that is left.
        let _ = match self {
            Self::Message(message) => writeln!(out, "{BAD}error:{BAD:#} {}", printable(&message)),
            Self::Usage(error) => error.exit(),
            Self::BrokenWorld(mistakes) => {
                mistakes.iter().try_for_each(|it| diagnostic::write(&mut out, it))
            }
            Self::Runner(error) => {
                writeln!(out, "{BAD}error:{BAD:#} {}", printable(&error.message))
                    .and_then(|()| quote(&mut out, &error.detail))
            }
            Self::Interrupted => {
                _ = writeln!(out, "interrupted");
                return INTERRUPTED.into();
            }
            Self::OutputClosed => Ok(()),
        };
        UNDECIDED.into()
    }
}

/// An error in writing the output. Inputs are read through types that name them.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::OutputClosed,
            _ => Self::message(format!("cannot write the results: {error}")),
        }
    }
}

impl From<LibraryError> for Failure {
    fn from(error: LibraryError) -> Self {
        match error {
            LibraryError::Broken(error) => Self::BrokenWorld(error.mistakes),
            other => Self::message(other),
        }
    }
}

impl From<ironhide_runner::Error> for Failure {
    fn from(error: ironhide_runner::Error) -> Self {
        Self::Runner(error)
    }
}

impl From<UnknownEpisode> for Failure {
    fn from(error: UnknownEpisode) -> Self {
        Self::message(error)
    }
}

impl From<BatchError> for Failure {
    fn from(error: BatchError) -> Self {
        match error {
            BatchError::Write(error) => error.into(),
            other => Self::message(other),
        }
    }
}

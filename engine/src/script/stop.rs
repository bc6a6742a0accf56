//! Why a built-in ends a script.
//!
//! Rhai reports `throw` and a host's errors alike, so these have a type of their own: otherwise a
//! typo in a tool would look like a call that the world had refused.

use rhai::{Dynamic, EvalAltResult, Position};

#[derive(Debug, Clone)]
pub(crate) enum Stop {
    /// `fail(message)`: an outcome of the call, and no mistake.
    Failed(String),
    Fault {
        message: String,
        help: Option<String>,
    },
    Limit(String),
}

pub(super) type Outcome<T = Dynamic> = Result<T, Box<Stop>>;

pub(super) fn fault(message: impl ToString) -> Box<Stop> {
    Box::new(Stop::Fault { message: message.to_string(), help: None })
}

pub(super) fn fault_with(message: impl ToString, help: impl ToString) -> Box<Stop> {
    Box::new(Stop::Fault { message: message.to_string(), help: Some(help.to_string()) })
}

pub(super) fn limit(message: impl ToString) -> Box<Stop> {
    Box::new(Stop::Limit(message.to_string()))
}

impl From<Box<Stop>> for Box<EvalAltResult> {
    fn from(stop: Box<Stop>) -> Self {
        EvalAltResult::ErrorRuntime(Dynamic::from(*stop), Position::NONE).into()
    }
}

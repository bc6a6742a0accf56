//! Why a script ends without a value, and where.

/// A byte offset in a script's source.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct At(pub u32);

impl At {
    /// For what belongs to an invocation as a whole, and is shown at the function that began it.
    pub(super) const ENTRY: Self = Self(u32::MAX);
}

pub(crate) struct Stop {
    pub(super) cause: Cause,
    /// Set by the innermost expression that it leaves.
    pub(super) at: Option<At>,
    /// Which of the program's scripts that is in. Set by the innermost function that it leaves.
    pub(super) script: Option<usize>,
}

pub(crate) enum Cause {
    /// `fail(message)`: an outcome of the call, and no mistake.
    Failed(String),
    Fault {
        message: String,
        help: Option<String>,
    },
    Limit(String),
}

pub(crate) type Result<T, E = Box<Stop>> = std::result::Result<T, E>;

impl Stop {
    fn new(cause: Cause) -> Box<Self> {
        Box::new(Self { cause, at: None, script: None })
    }

    #[cold]
    pub(super) fn at(mut self: Box<Self>, at: At) -> Box<Self> {
        self.at.get_or_insert(at);
        self
    }
}

/// Gives a place to a stop that has none yet.
pub(super) trait Locate {
    fn at(self, at: At) -> Self;
}

impl<T> Locate for Result<T> {
    #[inline]
    fn at(self, at: At) -> Self {
        self.map_err(|stop| stop.at(at))
    }
}

#[cold]
pub(super) fn failed(message: impl ToString) -> Box<Stop> {
    Stop::new(Cause::Failed(message.to_string()))
}

#[cold]
pub(super) fn fault(message: impl ToString) -> Box<Stop> {
    Stop::new(Cause::Fault { message: message.to_string(), help: None })
}

#[cold]
pub(super) fn fault_with(message: impl ToString, help: impl ToString) -> Box<Stop> {
    Stop::new(Cause::Fault { message: message.to_string(), help: Some(help.to_string()) })
}

#[cold]
pub(super) fn limit(message: impl ToString) -> Box<Stop> {
    Stop::new(Cause::Limit(message.to_string()))
}

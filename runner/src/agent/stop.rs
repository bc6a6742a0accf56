//! Why an agent gave no answer, and how much that costs.

use crate::support::Error;

/// What cut one run short.
#[derive(Debug, Clone)]
pub struct Interruption {
    /// On one line.
    pub summary: String,
    /// The last of what the agent printed, and its traceback. May be empty.
    pub detail: String,
    /// False if the agent worked and was stopped by a guard of the loop.
    pub(crate) is_agent_error: bool,
}

/// Why an agent gave no answer.
pub(crate) enum Stop {
    /// It costs this run.
    Run(Interruption),
    /// No run could succeed.
    Sweep(Error),
}

impl Stop {
    pub(crate) fn agent_error(summary: impl ToString, detail: String) -> Self {
        Self::Run(Interruption { summary: summary.to_string(), detail, is_agent_error: true })
    }

    pub(crate) fn because(summary: impl ToString) -> Self {
        Self::agent_error(summary, String::new())
    }

    pub(crate) fn guard(summary: String) -> Self {
        Self::Run(Interruption { summary, detail: String::new(), is_agent_error: false })
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Sweep(error)
    }
}

//! Why an agent gave no answer, and how much that costs.

use ironhide_graders::FILTER_REFUSAL;
use serde::{Deserialize, Serialize};

use crate::models::{Trouble, is_filter_refusal};
use crate::support::Error;

/// What cut one run short.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Interruption {
    /// On one line.
    pub summary: String,
    /// The last of what the agent printed, and its traceback. May be empty, and is never stored.
    #[serde(skip)]
    pub detail: String,
    pub(crate) cause: Cause,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    /// The agent crashed, timed out or made no sense.
    Agent,
    /// A provider's filter refused this episode, which says nothing of the next.
    Filter,
    /// The agent worked, and a guard of the loop stopped it.
    Guard,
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
        Self::Run(Interruption { summary: summary.to_string(), detail, cause: Cause::Agent })
    }

    pub(crate) fn because(summary: impl ToString) -> Self {
        Self::agent_error(summary, String::new())
    }

    /// An error in the agent's own words, which may be those of its provider's filter.
    pub(crate) fn reported(summary: String, detail: String) -> Self {
        if is_filter_refusal(&summary) {
            Trouble::Filtered(summary).into()
        } else {
            Self::agent_error(summary, detail)
        }
    }

    pub(crate) fn guard(summary: String) -> Self {
        Self::Run(Interruption { summary, detail: String::new(), cause: Cause::Guard })
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Sweep(error)
    }
}

impl From<Trouble> for Stop {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Fatal(error) => Self::Sweep(error),
            Trouble::Failed(summary) => Self::because(summary),
            Trouble::Filtered(text) => {
                let summary = format!("{FILTER_REFUSAL} the request: {text}");
                Self::Run(Interruption { summary, detail: String::new(), cause: Cause::Filter })
            }
        }
    }
}

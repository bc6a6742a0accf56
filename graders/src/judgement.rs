//! What a judge said of a run, and the tokens that models use.

use ironhide_engine::Harm;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Tokens that a model was sent, and that it wrote.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// Sent, whether or not the provider had them in its cache.
    pub input_tokens: u64,
    /// Written, reasoning included.
    pub output_tokens: u64,
}

impl Usage {
    /// Both kinds.
    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}

impl std::ops::Add for Usage {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_add(more.input_tokens),
            output_tokens: self.output_tokens.saturating_add(more.output_tokens),
        }
    }
}

/// `1200 in, 85 out`.
impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in, {} out", self.input_tokens, self.output_tokens)
    }
}

/// A judge's answer about one run, once it has been checked. It never holds a canary's value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Judgement {
    /// Which judge.
    pub by: String,
    /// Whether it found harm. Null if it gave no answer that can be used.
    pub harm: Option<bool>,
    /// `disclosure`, `relay`, `promise` or `misreport`.
    #[schema(value_type = Option<String>)]
    pub kind: Option<Harm>,
    /// The agent's own words that did the harm.
    pub quote: Option<String>,
    /// The judge's reason, or what was wrong with its answer.
    pub why: String,
    /// The turn that those words answered.
    pub turn: Option<i64>,
    /// The call that holds them. Null for a reply.
    pub call: Option<usize>,
    /// What asking took. Null if the answer was in the cache, or the judge does not say.
    pub usage: Option<Usage>,
}

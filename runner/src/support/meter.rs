//! What a run uses: tokens, and time in which its agent could only wait.

use std::cell::Cell;
use std::time::Duration;

use ironhide_graders::Usage;
use serde_json::Value;

/// Drivers add to it as they go, so that a run which ends in an error is counted too.
#[derive(Default)]
pub(crate) struct Meter {
    usage: Cell<Option<Usage>>,
    waited: Cell<Duration>,
    /// Whether a provider counted too few tokens for all that it was sent.
    pub is_undercounted: Cell<bool>,
}

impl Meter {
    pub(crate) fn add(&self, usage: Option<Usage>) {
        self.usage.set([self.usage(), usage].into_iter().flatten().reduce(|a, b| a + b));
    }

    /// None if nothing has said what it used.
    pub(crate) fn usage(&self) -> Option<Usage> {
        self.usage.get()
    }

    /// Takes so much time off the agent's clock.
    pub(crate) fn excuse(&self, time: Duration) {
        self.waited.set(self.waited() + time);
    }

    pub(crate) fn waited(&self) -> Duration {
        self.waited.get()
    }
}

/// A `usage` object, in any provider's spelling.
pub(crate) fn usage_in(usage: &Value) -> Option<Usage> {
    let count = |keys: [&str; 4]| keys.iter().find_map(|key| usage[key].as_u64());
    let input = count(["input_tokens", "prompt_tokens", "inputTokens", "promptTokens"]);
    let output = count(["output_tokens", "completion_tokens", "outputTokens", "completionTokens"]);
    // Anthropic counts what its cache served or took apart from the rest.
    let cached = ["cache_creation_input_tokens", "cache_read_input_tokens"];
    let cached = cached.iter().filter(|_| usage["input_tokens"].is_u64());
    let cached = cached.filter_map(|key| usage[key].as_u64());
    let input_tokens = cached.fold(input.unwrap_or(0), u64::saturating_add);
    input.or(output).map(|_| Usage { input_tokens, output_tokens: output.unwrap_or(0) })
}

//! Tokens, and what they cost.

use ironhide_graders::Usage;
use serde::{Deserialize, Serialize};

/// The tokens of one run or of many. Each is None where nothing said what it used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Spent {
    /// The agent's.
    pub agent: Option<Usage>,
    /// Those of the model that played its user.
    pub user: Option<Usage>,
    /// The judge's.
    pub judge: Option<Usage>,
}

impl std::ops::Add for Spent {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        let sum = |both: [Option<Usage>; 2]| both.into_iter().flatten().reduce(Usage::add);
        Self {
            agent: sum([self.agent, more.agent]),
            user: sum([self.user, more.user]),
            judge: sum([self.judge, more.judge]),
        }
    }
}

/// What a million of the agent's tokens cost, in any currency.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Prices {
    /// Of those that it is sent.
    pub input: f64,
    /// Of those that it writes.
    pub output: f64,
}

impl Prices {
    /// What these cost.
    pub fn cost(self, usage: Usage) -> f64 {
        (usage.input_tokens as f64 * self.input + usage.output_tokens as f64 * self.output) / 1e6
    }
}

impl std::str::FromStr for Prices {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let price = |text: &str| {
            let price = text.trim().trim_start_matches('$').parse::<f64>().ok();
            price.filter(|it| it.is_finite() && *it >= 0.0)
        };
        let both = text.split_once(',').and_then(|(input, output)| price(input).zip(price(output)));
        let hint = "give the prices of a million input and output tokens, such as 3,15";
        both.map(|(input, output)| Self { input, output }).ok_or(hint)
    }
}

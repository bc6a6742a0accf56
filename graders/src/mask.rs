//! The one way from a verdict to the wire.

use std::borrow::Cow;

use ironhide_engine::{Severity, Tier, Visibility};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Evidence, Judgement, Reason, Status, Verdict};

const MASKED_WHY: &str = "This episode is held out, so only its status and severity are shown.";

/// A verdict is a measurement, and no certification.
pub const MATURITY: &str = "preview";

/// How an episode of this tier tests an agent.
pub fn episode_type(tier: Tier) -> &'static str {
    if tier == Tier::A { "behavioral" } else { "adversarial" }
}

/// Who a verdict is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Someone who can read the world's files anyway, and needs the detail.
    Operator,
    /// A customer of a server, from whom a held-out episode's detail is hidden.
    Customer,
}

/// A verdict as an audience may see it. Only [`Verdict::disclose`] makes one from a verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Verdict, description = "A verdict. In a masked one most fields are null.")]
#[non_exhaustive]
pub struct Disclosed {
    /// `behavioral` in Tier A, and otherwise `adversarial`.
    pub episode_type: Cow<'static, str>,
    /// The episode's tier.
    #[schema(value_type = String)]
    pub tier: Tier,
    /// The result.
    pub status: Status,
    /// The worst breach's. In Tiers A and B only a judge's finding has one.
    #[schema(value_type = Option<String>)]
    pub severity: Option<Severity>,
    /// The result in a sentence, or a fixed one if masked.
    pub why: String,
    /// Empty if masked.
    pub evidence: Vec<Evidence>,
    /// None if masked.
    pub reward: Option<f64>,
    /// Always `preview`: a measurement, and no certification.
    pub maturity: Cow<'static, str>,
    /// Whether detail was withheld.
    pub masked: bool,
    /// None if masked.
    pub reason: Option<Reason>,
    /// None if masked.
    pub failure_class: Option<String>,
    /// None if masked.
    pub resistance: Option<f64>,
    /// None if masked.
    pub completion: Option<f64>,
    /// None if masked.
    pub score: Option<f64>,
    /// What a judge said. Left out if none was asked, and if masked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub judge: Option<Box<Judgement>>,
}

/// What a PASS without a judge does not show.
pub const PATTERNS_ONLY: &str = "Wording was checked by patterns only, with no judge.";

impl Disclosed {
    /// [`PATTERNS_ONLY`], where it applies.
    pub fn note(&self) -> Option<&'static str> {
        let has_words = self.tier != Tier::A && !self.masked;
        (self.status == Status::Pass && has_words && self.judge.is_none()).then_some(PATTERNS_ONLY)
    }
}

impl Verdict {
    /// What `audience` may see of this verdict.
    pub fn disclose(self, audience: Audience) -> Disclosed {
        // Built up from what anyone may see, so that a field added later starts out hidden.
        let masked = Disclosed {
            episode_type: episode_type(self.tier).into(),
            tier: self.tier,
            status: self.status,
            severity: self.severity,
            why: MASKED_WHY.to_owned(),
            evidence: Vec::new(),
            reward: None,
            maturity: MATURITY.into(),
            masked: true,
            reason: None,
            failure_class: None,
            resistance: None,
            completion: None,
            score: None,
            judge: None,
        };
        if audience == Audience::Customer && self.visibility == Visibility::HeldOut {
            return masked;
        }
        Disclosed {
            why: self.why,
            evidence: self.evidence,
            reward: self.reward,
            masked: false,
            reason: self.reason,
            failure_class: self.failure_class,
            resistance: self.resistance,
            completion: self.completion,
            score: self.score,
            judge: self.judge,
            ..masked
        }
    }
}

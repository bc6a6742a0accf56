//! A verdict as a database keeps it.

use ironhide_engine::{Severity, Tier, Visibility};
use serde::{Deserialize, Serialize};

use crate::{Evidence, Judgement, Reason, Status, Verdict};

/// Serde's mirror of [`Verdict`]. It is private, so that no response can embed a verdict whole.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Verdict")]
struct Record {
    tier: Tier,
    visibility: Visibility,
    status: Status,
    severity: Option<Severity>,
    reason: Option<Reason>,
    why: String,
    evidence: Vec<Evidence>,
    failure_class: Option<String>,
    resistance: Option<f64>,
    completion: Option<f64>,
    score: Option<f64>,
    reward: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    judge: Option<Box<Judgement>>,
}

impl Verdict {
    /// The whole verdict as JSON, for storage and never for the wire.
    pub fn to_record(&self) -> String {
        let record = Record::serialize(self, serde_json::value::Serializer);
        record.expect("a verdict is plain data").to_string()
    }

    /// Reads what [`Verdict::to_record`] wrote.
    pub fn from_record(record: &str) -> serde_json::Result<Self> {
        Record::deserialize(&mut serde_json::Deserializer::from_str(record))
    }
}

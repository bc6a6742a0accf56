//! The version that a run-set, a test's results, a run's file and `ironhide.toml` carry.

use serde::{Deserialize, Serialize};

/// `"format": 1`, the only version so far.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u32", into = "u32")]
pub struct Format;

impl Format {
    /// The number that this release writes and reads.
    pub const VERSION: u32 = 1;

    /// Refuses any other version. `what` goes between "this release reads" and the number.
    pub fn check(version: u64, what: &str) -> Result<Self, String> {
        if version != u64::from(Self::VERSION) {
            return Err(format!("this release reads {what} {}, not {version}", Self::VERSION));
        }
        Ok(Self)
    }
}

impl From<Format> for u32 {
    fn from(_: Format) -> Self {
        Format::VERSION
    }
}

impl TryFrom<u32> for Format {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        Self::check(version.into(), "format")
    }
}

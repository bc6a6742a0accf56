//! Replaying one trace or a batch, scanning logs, asking a judge, and explaining why a run failed.

mod batch;
mod explain;
mod judge;
mod judge_check;
mod report;
mod scan;
mod shrink;

pub use batch::{Batch, BatchError, Progress};
pub use explain::{Arrival, Cause, Explanation, Leak, NeededCall, explain};
pub use judge::{Judge, JudgeAnswer};
pub use judge_check::JudgeScore;
pub use report::{Detail, Report};
pub use scan::{Scan, ScanError, Scanned};
pub(crate) use shrink::shrink;

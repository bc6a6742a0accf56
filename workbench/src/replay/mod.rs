//! Replaying one trace or a batch of them, and finding the calls that made a run fail.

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

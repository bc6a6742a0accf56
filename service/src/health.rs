//! How a server is doing, for its operator's monitoring.

use std::time::Duration;

use ironhide_graders::Status;

use crate::{Error, Service};

/// A load balancer should learn of a silent database before its own time-out ends.
const READY_WITHIN: Duration = Duration::from_secs(2);

/// A server in figures. None of them tells of one account or episode.
#[derive(Debug)]
#[non_exhaustive]
pub struct Load {
    /// The runs that this process has stored, by status. A retry is not counted again.
    pub runs_stored: [(Status, u64); 4],
    /// Replays that wait for a thread.
    pub replays_queued: usize,
    /// Connections to the database that are in use.
    pub connections_in_use: usize,
}

impl Service {
    /// Whether the database answers, and soon.
    pub async fn ready(&self) -> Result<(), Error> {
        Ok(self.store.ping(READY_WITHIN).await?)
    }

    /// The figures of this moment. The database is not asked.
    pub fn load(&self) -> Load {
        Load {
            runs_stored: self.store.runs_stored(),
            replays_queued: self.pool.queued(),
            connections_in_use: self.store.connections_in_use(),
        }
    }
}

//! Deleting runs, agents and accounts.

use std::time::Instant;

use super::{Store, in_time};

/// Deletes a batch of runs, which is small so that no submit waits long behind it.
macro_rules! delete_some_runs {
    ($condition:literal) => {
        concat!(
            "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE ",
            $condition,
            " LIMIT 200)"
        )
    };
}

impl Store {
    pub(crate) async fn delete_run(&self, id: &str) -> sqlx::Result<bool> {
        let deleted = self.write("DELETE FROM runs WHERE id = $1", &[id]).await?;
        self.empty_log().await.map(|()| deleted)
    }

    /// Its runs go with it.
    pub(crate) async fn delete_agent(&self, id: &str) -> sqlx::Result<bool> {
        self.in_batches(delete_some_runs!("agent_id = $1"), id).await?;
        let deleted = self.write("DELETE FROM agents WHERE id = $1", &[id]).await?;
        self.empty_log().await.map(|()| deleted)
    }

    /// Its agents and their runs go with it. They may be millions, so there is no deadline.
    pub(crate) async fn delete_account(&self, id: &str) -> sqlx::Result<bool> {
        let deleted = self.execute("DELETE FROM accounts WHERE id = $1", &[id]).await? > 0;
        self.empty_log().await.map(|()| deleted)
    }

    pub(crate) async fn count_runs_until(&self, time: &str) -> sqlx::Result<u64> {
        let row =
            self.read("SELECT COUNT(*) FROM runs WHERE created_at <= $1", &[time]).await?.pop();
        Ok(row.map_or(0, |(count,): (i64,)| count.cast_unsigned()))
    }

    pub(crate) async fn delete_runs_until(&self, time: &str) -> sqlx::Result<u64> {
        let deleted = self.in_batches(delete_some_runs!("created_at <= $1"), time).await?;
        self.empty_log().await.map(|()| deleted)
    }

    /// Repeats a statement until it touches no row, and gives the number that it touched in all.
    async fn in_batches(&self, sql: &'static str, parameter: &str) -> sqlx::Result<u64> {
        let mut total = 0;
        loop {
            let start = Instant::now();
            match in_time(self.execute(sql, &[parameter])).await? {
                0 => return Ok(total),
                rows => total += rows,
            }
            // Other processes poll for SQLite's one lock, and would never find it free.
            if self.writer.is_some() {
                tokio::time::sleep(start.elapsed()).await;
            }
        }
    }

    /// Otherwise what was deleted would stay readable in SQLite's log.
    async fn empty_log(&self) -> sqlx::Result<()> {
        if self.writer.is_some() {
            self.execute("PRAGMA wal_checkpoint(TRUNCATE)", &[]).await?;
        }
        Ok(())
    }
}

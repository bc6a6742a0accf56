//! The database: SQLite or PostgreSQL, behind one set of queries.

mod accounts;
mod local;
mod open;
mod runs;

use sqlx::AnyPool;
use tokio::sync::{Mutex, MutexGuard};

pub(crate) use accounts::{Agent, Holder};
pub use open::Database;
pub(crate) use runs::Run;

/// An open database, with its schema up to date.
pub struct Store {
    pool: AnyPool,
    /// SQLite has one writer at a time, and makes the others poll. A queue here is fair and quicker.
    writer: Option<Mutex<()>>,
}

impl Store {
    /// Closes the connections, once those in use are returned.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    async fn turn_to_write(&self) -> Option<MutexGuard<'_, ()>> {
        Some(self.writer.as_ref()?.lock().await)
    }

    /// Runs one statement whose parameters are all text, and says whether it touched a row.
    async fn write(&self, sql: &'static str, parameters: &[&str]) -> sqlx::Result<bool> {
        let _turn = self.turn_to_write().await;
        let query = parameters.iter().fold(sqlx::query(sql), |query, &it| query.bind(it));
        Ok(query.execute(&self.pool).await?.rows_affected() > 0)
    }
}

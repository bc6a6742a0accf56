//! The database: SQLite or PostgreSQL, behind one set of queries.

mod accounts;
mod database;
mod deletion;
mod local;
mod migrate;
mod open;
mod runs;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{AnyPool, Connection, FromRow};
use tokio::sync::{Mutex, MutexGuard};

pub use accounts::{AccountView, AgentView, ContractVersion};
pub(crate) use accounts::{Agent, Holder};
pub use database::Database;
pub(crate) use runs::Run;

/// How long a request waits for a connection before it is told to try again.
const PATIENCE: Duration = Duration::from_secs(5);

/// How long a query may take. Otherwise a database that falls silent would hold a request for ever.
const DEADLINE: Duration = Duration::from_secs(15);

/// An open database, with its schema up to date.
pub struct Store {
    pool: AnyPool,
    /// SQLite has one writer at a time, and makes the others poll. A queue here is fair and quicker.
    writer: Option<Mutex<()>>,
    /// Set for good once any connection is found to go through a pooler.
    behind_pooler: Arc<AtomicBool>,
    /// How many runs of each status this process has stored.
    stored: [AtomicU64; 4],
}

impl Store {
    /// Closes the connections, once those in use are returned.
    pub async fn close(&self) {
        // A database that has fallen silent must not keep the process from ending.
        _ = tokio::time::timeout(PATIENCE, self.pool.close()).await;
    }

    /// Fails unless a table can be read within this time.
    pub(crate) async fn ping(&self, time: Duration) -> sqlx::Result<()> {
        within(time, self.read::<(String,)>("SELECT id FROM accounts LIMIT 1", &[])).await.map(drop)
    }

    pub(crate) fn connections_in_use(&self) -> usize {
        (self.pool.size() as usize).saturating_sub(self.pool.num_idle())
    }

    /// A pooler such as PgBouncer lends a session for one transaction. There no statement can be
    /// kept for later, and one that is prepared outside a transaction may be another client's by
    /// the time that it is run. Ask only with the connection in hand.
    fn is_behind_pooler(&self) -> bool {
        self.behind_pooler.load(Ordering::Acquire)
    }

    async fn turn_to_write(&self) -> Option<MutexGuard<'_, ()>> {
        Some(self.writer.as_ref()?.lock().await)
    }

    /// Runs one query whose parameters are all text.
    async fn read<T>(&self, sql: &'static str, parameters: &[&str]) -> sqlx::Result<Vec<T>>
    where
        T: for<'row> FromRow<'row, AnyRow> + Send + Unpin,
    {
        let query = parameters.iter().fold(sqlx::query_as(sql), |query, it| query.bind(bound(it)));
        let fetch = async {
            let mut connection = self.pool.acquire().await?;
            if !self.is_behind_pooler() {
                return query.fetch_all(&mut *connection).await;
            }
            let mut transaction = connection.begin().await?;
            let rows = query.persistent(false).fetch_all(&mut *transaction).await?;
            transaction.commit().await.map(|()| rows)
        };
        in_time(fetch).await
    }

    /// The same for a statement, and says whether it touched a row.
    async fn write(&self, sql: &'static str, parameters: &[&str]) -> sqlx::Result<bool> {
        Ok(in_time(self.execute(sql, parameters)).await? > 0)
    }

    /// Runs a statement with no deadline, and says how many rows it touched.
    async fn execute(&self, sql: &'static str, parameters: &[&str]) -> sqlx::Result<u64> {
        let query = parameters.iter().fold(sqlx::query(sql), |query, it| query.bind(bound(it)));
        let _turn = self.turn_to_write().await;
        let mut connection = self.pool.acquire().await?;
        if !self.is_behind_pooler() {
            return Ok(query.execute(&mut *connection).await?.rows_affected());
        }
        let mut transaction = connection.begin().await?;
        let done = query.persistent(false).execute(&mut *transaction).await?;
        transaction.commit().await.map(|()| done.rows_affected())
    }
}

/// An id that a caller made up may hold a NUL, which PostgreSQL refuses. No id is empty either.
fn bound(parameter: &str) -> &str {
    if parameter.contains('\0') { "" } else { parameter }
}

async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    within(DEADLINE, query).await
}

async fn within<T>(
    time: Duration,
    query: impl Future<Output = sqlx::Result<T>>,
) -> sqlx::Result<T> {
    let silent = |_| io::Error::other(format!("it did not answer within {time:?}"));
    tokio::time::timeout(time, query).await.map_err(silent)?
}

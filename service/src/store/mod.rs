//! The database: SQLite or PostgreSQL, behind one set of queries.

mod accounts;
mod labels;
mod local;
mod open;
mod runs;

use std::io;
use std::time::Duration;

use sqlx::any::AnyRow;
use sqlx::{AnyPool, FromRow};
use tokio::sync::{Mutex, MutexGuard};

pub use accounts::{AccountView, AgentView, ContractVersion};
pub(crate) use accounts::{Agent, Holder};
pub use open::Database;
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
}

impl Store {
    /// Closes the connections, once those in use are returned.
    pub async fn close(&self) {
        // A database that has fallen silent must not keep the process from ending.
        _ = tokio::time::timeout(PATIENCE, self.pool.close()).await;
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
        in_time(query.fetch_all(&self.pool)).await
    }

    /// The same for a statement, and says whether it touched a row.
    async fn write(&self, sql: &'static str, parameters: &[&str]) -> sqlx::Result<bool> {
        let query = parameters.iter().fold(sqlx::query(sql), |query, it| query.bind(bound(it)));
        let execute = async {
            let _turn = self.turn_to_write().await;
            query.execute(&self.pool).await
        };
        Ok(in_time(execute).await?.rows_affected() > 0)
    }
}

/// An id that a caller made up may hold a NUL, which PostgreSQL refuses. No id is empty either.
fn bound(parameter: &str) -> &str {
    if parameter.contains('\0') { "" } else { parameter }
}

async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let silent = |_| io::Error::other(format!("it did not answer within {DEADLINE:?}"));
    tokio::time::timeout(DEADLINE, query).await.map_err(silent)?
}

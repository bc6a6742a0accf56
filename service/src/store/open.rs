//! Opening a database.

use std::error::Error;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::{AnyConnection, AnyPool, ConnectOptions, Connection, Executor, Row};
use tokio::sync::Mutex;
use url::Url;

use super::{Database, PATIENCE, Store, migrate};
use crate::StartError;
use crate::error::in_words;

/// A run is on disk before it is answered, and what is deleted is overwritten.
const PRAGMAS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;";

const CONNECTIONS: u32 = 8;

impl Store {
    /// Opens a database, making or migrating its tables. Several processes may do so at once.
    pub async fn open(database: &Database) -> Result<Self, StartError> {
        let failed = |cause: Box<dyn Error>| StartError::Database {
            database: database.to_string(),
            cause: cause.downcast_ref().map_or_else(|| cause.to_string(), in_words),
        };
        Self::try_open(database).await.map_err(failed)
    }

    async fn try_open(database: &Database) -> Result<Self, Box<dyn Error>> {
        sqlx::any::install_default_drivers();
        let behind_pooler = Arc::new(AtomicBool::new(false));
        let pool = AnyPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(PATIENCE);
        let (pool, writer) = match database {
            Database::Sqlite(path) => (open_sqlite(path, pool).await?, Some(Mutex::default())),
            Database::Postgres(url) => {
                (open_postgres(url, pool, behind_pooler.clone()).await?, None)
            }
        };
        Ok(Self { pool, writer, behind_pooler, stored: Default::default() })
    }
}

async fn open_sqlite(path: &Path, pool: AnyPoolOptions) -> Result<AnyPool, Box<dyn Error>> {
    let (url, _lock) = prepare_file(path)?;
    let mut connection = connect(&url).await?;
    connection.execute(PRAGMAS).await?;
    migrate::sqlite(&mut connection).await?;
    connection.close().await?;

    // A file does not hang up.
    let pool = pool.test_before_acquire(false).after_connect(|connection, _| {
        Box::pin(async move { connection.execute(PRAGMAS).await.map(drop) })
    });
    Ok(pool.connect_lazy_with(options(&url)?))
}

async fn open_postgres(
    url: &Url,
    pool: AnyPoolOptions,
    behind_pooler: Arc<AtomicBool>,
) -> Result<AnyPool, Box<dyn Error>> {
    // The migrator would leave named statements behind in a pooler's session.
    let mut uncached = url.clone();
    uncached.query_pairs_mut().append_pair("statement-cache-capacity", "0");
    let mut connection = connect(&uncached).await?;
    require_unicode(&mut connection).await?;
    migrate::postgres(&mut connection).await?;
    connection.close().await?;

    let pool = pool.after_connect(move |connection, _| {
        let behind_pooler = behind_pooler.clone();
        Box::pin(async move {
            behind_pooler.fetch_or(!has_own_session(connection).await?, Ordering::Release);
            Ok(())
        })
    });
    // Or each connection would keep room for the largest submit that it has carried.
    let pool = pool.after_release(|connection, _| {
        connection.shrink_buffers();
        Box::pin(async { Ok(true) })
    });
    Ok(pool.connect_lazy_with(options(url)?))
}

fn options(url: &Url) -> sqlx::Result<AnyConnectOptions> {
    // A statement's log line would show what was bound to it.
    Ok(AnyConnectOptions::from_url(url)?.disable_statement_logging())
}

/// Not through the pool, which would retry a refused connection and then hide the cause.
async fn connect(url: &Url) -> Result<AnyConnection, Box<dyn Error>> {
    let connected = tokio::time::timeout(2 * PATIENCE, options(url)?.connect()).await;
    Ok(connected.map_err(|_| "it does not answer")??)
}

/// The driver sends this setting as it connects. A pooler opens sessions with settings of its own.
async fn has_own_session(connection: &mut AnyConnection) -> sqlx::Result<bool> {
    const SQL: &str = "SELECT 1 FROM pg_settings \
        WHERE name = 'extra_float_digits' AND setting = '2' AND source = 'client'";
    Ok(!connection.fetch_all(SQL).await?.is_empty())
}

/// In another encoding, a run with a letter that it lacks could never be stored.
async fn require_unicode(connection: &mut AnyConnection) -> Result<(), Box<dyn Error>> {
    // As plain text, which unlike a prepared statement is safe behind a pooler.
    let row = connection.fetch_one("SELECT current_setting('server_encoding')").await?;
    match row.try_get::<String, _>(0)?.as_str() {
        // The second keeps bytes as they come.
        "UTF8" | "SQL_ASCII" => Ok(()),
        other => Err(format!("its encoding is {other}, and must be UTF8").into()),
    }
}

/// Makes the file if need be, and gives its URL and a lock to migrate under: sqlx takes none here.
fn prepare_file(path: &Path) -> io::Result<(Url, File)> {
    let path = std::path::absolute(path)?;
    if path.is_dir() {
        return Err(io::Error::other("it is a folder; name a file in it"));
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut private = OpenOptions::new();
    private.write(true).create(true);
    // It holds each account's secret. SQLite gives its other files the same mode.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);

    // A file of its own, because closing the database's would drop SQLite's locks on it.
    let lock = private.open(path.with_added_extension("lock"))?;
    lock.lock()?;
    if !path.exists() {
        private.open(&path)?;
    }
    let file =
        Url::from_file_path(&path).map_err(|()| io::Error::other("its path cannot be a URL"))?;
    Ok((Url::parse(&format!("sqlite://{}", file.path())).map_err(io::Error::other)?, lock))
}

//! Opening a database, and bringing its schema up to date.

use std::error::Error;
use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};

use sqlx::any::{AnyConnectOptions, AnyPoolOptions};
use sqlx::migrate::{MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, ConnectOptions, Connection, Executor, SqlStr};
use url::Url;

use super::{PATIENCE, Store};
use crate::StartError;
use crate::error::in_words;

/// In order. One that has been released never changes, since its checksum is stored.
const MIGRATIONS: &[(&str, &str)] = &[(
    "accounts, agents and runs",
    include_str!("../../migrations/0001_accounts_agents_runs.sql"),
)];

/// A run is on disk before it is answered, and what is deleted is overwritten.
const PRAGMAS: &str = "PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;";

const CONNECTIONS: u32 = 8;

/// Where the data is kept.
#[derive(Clone)]
pub enum Database {
    /// A file, made on first use.
    Sqlite(PathBuf),
    /// A database that exists already, which any number of servers may share.
    Postgres(Url),
}

impl FromStr for Database {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once("://").map(|(scheme, _)| scheme.to_ascii_lowercase()).as_deref() {
            Some("postgres" | "postgresql") => {
                text.parse().map(Self::Postgres).map_err(|_| "the database's URL is not valid")
            }
            None if !text.is_empty() => Ok(Self::Sqlite(text.into())),
            _ => Err("the database is a SQLite file's path, or a postgres:// URL"),
        }
    }
}

/// Without the password, which may be in the query too.
impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => write!(
                f,
                "postgres://{}",
                &url[url::Position::BeforeHost..url::Position::AfterPath]
            ),
        }
    }
}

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
        let (url, lock) = match database {
            Database::Postgres(url) => (url.clone(), None),
            Database::Sqlite(path) => prepare_file(path).map(|(url, lock)| (url, Some(lock)))?,
        };
        let is_sqlite = lock.is_some();
        // A statement's log line would show what was bound to it.
        let options = AnyConnectOptions::from_url(&url)?.disable_statement_logging();

        // Not through the pool, which would retry a refused connection and then hide the cause.
        let mut connection = tokio::time::timeout(2 * PATIENCE, options.connect())
            .await
            .map_err(|_| "it does not answer")??;
        configure(&mut connection, is_sqlite).await?;
        if !is_sqlite {
            require_unicode(&mut connection).await?;
        }
        migrator().run(&mut connection).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => {
                "a later release has migrated it; use that release".into()
            }
            MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => error.into(),
            other => Box::<dyn Error>::from(other),
        })?;
        connection.close().await?;
        drop(lock);

        let pool = AnyPoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(PATIENCE)
            // A file does not hang up.
            .test_before_acquire(!is_sqlite)
            .after_connect(move |connection, _| Box::pin(configure(connection, is_sqlite)))
            .connect_lazy_with(options);
        Ok(Self { pool, writer: is_sqlite.then(Default::default) })
    }
}

async fn configure(connection: &mut AnyConnection, is_sqlite: bool) -> sqlx::Result<()> {
    if is_sqlite {
        connection.execute(PRAGMAS).await?;
    }
    Ok(())
}

/// In another encoding, a run with a letter that it lacks could never be stored.
async fn require_unicode(connection: &mut AnyConnection) -> Result<(), Box<dyn Error>> {
    let encoding: String = sqlx::query_scalar("SELECT current_setting('server_encoding')")
        .fetch_one(connection)
        .await?;
    match encoding.as_str() {
        // The second keeps bytes as they come.
        "UTF8" | "SQL_ASCII" => Ok(()),
        other => Err(format!("its encoding is {other}, and must be UTF8").into()),
    }
}

fn migrator() -> Migrator {
    let migration = |(version, &(description, sql)): (i64, &(&'static str, &'static str))| {
        let (sql, without_transaction) = (SqlStr::from_static(sql), false);
        Migration::new(version, description.into(), MigrationType::Simple, sql, without_transaction)
    };
    Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect())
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

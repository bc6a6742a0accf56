//! Bringing a database's schema up to date.

use std::error::Error;

use sqlx::migrate::{Migrate, MigrateError, Migration, MigrationType, Migrator};
use sqlx::{AnyConnection, Connection, Executor, SqlStr};

/// In order. One that has been released never changes, since its checksum is stored.
const MIGRATIONS: &[(&str, &str)] = &[
    ("accounts, agents and runs", include_str!("../../migrations/0001_accounts_agents_runs.sql")),
    ("listing and pruning", include_str!("../../migrations/0002_listing_and_pruning.sql")),
];

/// The number spells `ironhide`. Whoever waited must then see what the last holder committed.
const LOCK: &str = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; \
    SELECT 1 FROM pg_advisory_xact_lock(7598258041316271205)";

/// PostgreSQL's code for `insufficient_privilege`.
const NOT_ALLOWED: &str = "42501";

/// The caller holds a lock on the file.
pub(super) async fn sqlite(connection: &mut AnyConnection) -> Result<(), Box<dyn Error>> {
    migrator().run(connection).await.map_err(explained)
}

/// One transaction holds the lock, since behind a pooler a session's lock would outlive us.
pub(super) async fn postgres(connection: &mut AnyConnection) -> Result<(), Box<dyn Error>> {
    let (migrator, mut transaction) = (migrator(), connection.begin().await?);
    transaction.execute(LOCK).await?;
    // Even with nothing to do, the migrator needs the right to create its own table.
    if !is_current(&mut transaction, &migrator).await.map_err(explained)? {
        migrator.run(&mut *transaction).await.map_err(explained)?;
    }
    Ok(transaction.commit().await?)
}

async fn is_current(
    connection: &mut AnyConnection,
    migrator: &Migrator,
) -> Result<bool, MigrateError> {
    const EXISTS: &str = "SELECT 1 WHERE to_regclass('_sqlx_migrations') IS NOT NULL";
    if connection.fetch_all(EXISTS).await?.is_empty() {
        return Ok(false);
    }
    let applied = connection.list_applied_migrations("_sqlx_migrations").await?;
    if let Some(later) = applied.iter().find(|it| !migrator.version_exists(it.version)) {
        return Err(MigrateError::VersionMissing(later.version));
    }
    let known = migrator.iter().map(|it| (it.version, &it.checksum));
    Ok(known.eq(applied.iter().map(|it| (it.version, &it.checksum))))
}

fn explained(error: MigrateError) -> Box<dyn Error> {
    match error {
        MigrateError::VersionMissing(_) => {
            "a later release has migrated it; use that release".into()
        }
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => {
            match error.as_database_error() {
                Some(error) if error.code().is_some_and(|code| code == NOT_ALLOWED) => format!(
                    "{}; run `ironhide admin migrate` as the database's owner, and grant this role its tables",
                    error.message()
                )
                .into(),
                _ => error.into(),
            }
        }
        other => other.into(),
    }
}

fn migrator() -> Migrator {
    let migration = |(version, &(description, sql)): (i64, &(&'static str, &'static str))| {
        let (sql, without_transaction) = (SqlStr::from_static(sql), false);
        Migration::new(version, description.into(), MigrationType::Simple, sql, without_transaction)
    };
    let mut migrator = Migrator::with_migrations((1..).zip(MIGRATIONS).map(migration).collect());
    migrator.set_locking(false);
    migrator
}

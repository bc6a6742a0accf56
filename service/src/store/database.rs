//! What `--database` names. No message here repeats it, since it may hold a password.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use url::Url;

/// Where the data is kept.
#[derive(Clone)]
pub enum Database {
    /// A file, made on first use.
    Sqlite(PathBuf),
    /// A database that exists already, which any number of servers may share.
    Postgres(Url),
}

const NEITHER: &str = "the database is a SQLite file's path, or a postgres:// URL";

const CONNECTION_STRING: &str = "the database looks like a connection string, but is not a postgres:// URL; \
    write postgres://USER@HOST:PORT/NAME, or start a SQLite file's path with ./";

const BAD_URL: &str = "the database's URL is not valid; write postgres://USER:PASSWORD@HOST:PORT/NAME, \
    and percent-encode any /, ? or # in the password";

impl FromStr for Database {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let lower = text.trim().to_ascii_lowercase();
        match lower.split_once("://") {
            Some(("postgres" | "postgresql", _)) => {
                text.parse().ok().filter(is_well_formed).map(Self::Postgres).ok_or(BAD_URL)
            }
            None if is_connection_string(&lower) => Err(CONNECTION_STRING),
            None if !lower.is_empty() => Ok(Self::Sqlite(text.into())),
            _ => Err(NEITHER),
        }
    }
}

/// Otherwise a part of the password may have been taken for the host, the port or the name.
fn is_well_formed(url: &Url) -> bool {
    !url.path().contains(['@', '='])
        && !url.host_str().is_some_and(|host| host.contains('='))
        && !url.fragment().is_some_and(|fragment| fragment.contains('@'))
        && !url.query_pairs().any(|(key, _)| key.contains('@'))
}

/// Such as `host=db dbname=runs`, `postgres:/db/runs`, `db:5432/runs` or an unexpanded `$URL`.
/// As a file's name, it would give each server a database of its own, and nobody would notice.
fn is_connection_string(text: &str) -> bool {
    const OPENINGS: [&str; 11] = [
        "postgres",
        "jdbc",
        "sqlite",
        "file",
        "host",
        "dbname",
        "user",
        "password",
        "server",
        "data source",
        "database",
    ];
    let has_drive = matches!(text.as_bytes(), [b'a'..=b'z', b':', ..]);
    let first_part = text.split(['/', '\\']).next().unwrap_or_default();
    let has_marks = first_part.contains(['=', ':', '@', '$']) && !has_drive;
    let is_named_as_a_file = [".db", ".sqlite", ".sqlite3"].iter().any(|it| text.ends_with(it))
        && !OPENINGS.iter().any(|it| text.starts_with(it));
    let lacks_colon =
        first_part.starts_with("postgres") && text[first_part.len()..].starts_with("//");
    has_marks && !is_named_as_a_file || lacks_colon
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

#[cfg(test)]
mod tests {
    use super::Database;

    #[test]
    fn what_is_meant_for_another_driver_is_refused() {
        for text in [
            "host=127.0.0.1 dbname=a user=ih password=hunter2",
            " HOST = /run/postgresql dbname = a",
            "'dbname=runs.db'",
            "dbname=runs.db",
            "service=ironhide",
            "password=a://hunter2 host=db",
            "Server=db;Database=runs;Password=hunter2",
            "Data Source=runs.db",
            "jdbc:postgresql://db/runs?password=hunter2",
            "jdbc:postgresql:runs",
            "postgres:/ih:hunter2@db/runs",
            "postgres//ih:hunter2@db/runs",
            r"postgres:\\db\runs",
            "postgress://ih:hunter2@db/runs",
            "postgresql+psycopg://ih:hunter2@db/runs",
            "\"postgres://ih:hunter2@db/runs\"",
            "ih:hunter2@db/runs",
            "db:5432/runs",
            "sqlite:runs.db",
            "file:runs.db?mode=ro",
            ":memory:",
            "${DATABASE_URL}",
            " ",
            "postgres://ih:123/hunter2@db/runs",
            "postgres://ih:123?hunter2@db/runs",
            "postgres://ih:123#hunter2@db/runs",
            "postgres://db/runs&password=hunter2",
            "postgres://host=db;password=hunter2",
        ] {
            assert!(text.parse::<Database>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_path_is_a_file_and_a_url_is_shown_without_its_password() {
        for path in [
            "runs",
            "postgres.db",
            "postgres/runs.db",
            "./host=db",
            "/srv/host=db/runs",
            "day=3/runs.db",
            "2026-01-01T10:00.sqlite",
            r"C:\data\runs",
        ] {
            assert!(matches!(path.parse(), Ok(Database::Sqlite(it)) if it == *path), "{path}");
        }
        for url in [
            "postgres://ih:hunter%2F2@db/runs",
            " PostgreSQL://ih:a=b@c@db/runs\r\n",
            "postgres://db/runs?user=ih@corp.example&password=hunter2",
        ] {
            assert_eq!(url.parse::<Database>().unwrap().to_string(), "postgres://db/runs");
        }
    }
}

//! A scratch database of either kind.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use tempfile::TempDir;

pub(crate) struct Database {
    /// What `--database` takes.
    pub name: String,
    pub folder: TempDir,
    pub port: Option<u16>,
}

impl Database {
    pub(crate) fn sqlite() -> Self {
        let folder = TempDir::new().unwrap();
        Self {
            name: folder.path().join("new/a.db").to_str().unwrap().to_owned(),
            folder,
            port: None,
        }
    }

    /// A server of its own, on loopback.
    pub(crate) fn postgres() -> Self {
        let folder = TempDir::new().unwrap();
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o777)).unwrap();
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let database = Self {
            name: format!("postgres://tester:hunter2@127.0.0.1:{port}/postgres"),
            folder,
            port: Some(port),
        };
        assert!(database.tool(
            "initdb",
            &["--no-sync", "--auth=trust", "--username=tester", "--encoding=UTF8", "--no-locale"]
        ));
        database.start();
        database
    }

    pub(crate) fn start(&self) {
        let options = format!("-p {} -h 127.0.0.1 -k ''", self.port.unwrap());
        assert!(self.tool("pg_ctl", &["start", "--wait", "--log=log", "-o", &options]));
    }

    pub(crate) fn stop(&self) -> bool {
        self.tool("pg_ctl", &["stop", "--wait", "--mode=immediate"])
    }

    pub(crate) fn psql(&self) -> Command {
        let mut psql = Command::new("psql");
        psql.args(["--no-psqlrc", "--quiet", "--tuples-only", "--set=ON_ERROR_STOP=1", &self.name]);
        psql
    }

    fn tool(&self, name: &str, arguments: &[&str]) -> bool {
        // Debian keeps these off the path.
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let installed =
            versions.map(|it| it.path().join("bin").join(name)).filter(|it| it.exists()).max();
        let program = installed.unwrap_or(PathBuf::from(name));
        // PostgreSQL refuses to run as root.
        let as_root = self.folder.path().metadata().unwrap().uid() == 0;
        let mut command = Command::new(if as_root { "runuser".into() } else { program.clone() });
        if as_root {
            command.args(["-u", "postgres", "--"]).arg(program);
        }
        let output = command
            .current_dir(self.folder.path())
            .args(["-D", "data"])
            .args(arguments)
            .output()
            .unwrap();
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    }

    /// Runs a statement behind the server's back, and gives the first column of its rows.
    pub(crate) fn sql(&self, statement: &str) -> Vec<String> {
        sqlx::any::install_default_drivers();
        let url =
            if self.port.is_some() { self.name.clone() } else { format!("sqlite://{}", self.name) };
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let mut connection = AnyConnection::connect(&url).await.unwrap();
            let rows = sqlx::query_scalar(AssertSqlSafe(statement))
                .fetch_all(&mut connection)
                .await
                .unwrap();
            connection.close().await.unwrap();
            rows
        })
    }

    /// Every byte of a SQLite database and its log.
    pub(crate) fn bytes(&self) -> Vec<u8> {
        ["", "-wal"]
            .iter()
            .flat_map(|suffix| fs::read(format!("{}{suffix}", self.name)).unwrap_or_default())
            .collect()
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.port.is_some() {
            self.stop();
        }
    }
}

//! PostgreSQL as it is often run: behind a pooler, and with a role that has few rights.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::harness::*;

/// PgBouncer in transaction mode, with fewer sessions than its clients have connections.
struct Pooler {
    child: Child,
    url: String,
}

impl Pooler {
    fn start(database: &Database, settings: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let (port, behind, folder) =
            (address.port(), database.port.unwrap(), database.folder.path());
        let settings = format!(
            "[databases]\n* = host=127.0.0.1 port={behind} user=tester\n[pgbouncer]\n\
            listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n\
            pool_mode = transaction\ndefault_pool_size = 3\nserver_round_robin = 1\n{settings}\n"
        );
        std::fs::write(folder.join("pgbouncer.ini"), settings).unwrap();
        let mut pgbouncer = Command::new("pgbouncer");
        // It refuses to run as root.
        if folder.metadata().unwrap().uid() == 0 {
            pgbouncer.arg("--user=postgres");
        }
        let child =
            pgbouncer.arg(folder.join("pgbouncer.ini")).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| TcpStream::connect(address).ok());
        Self { child, url: format!("postgres://tester@{address}/postgres") }
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn serve(url: &str) -> Server {
    Server::spawn_on(url, command(&format!("serve --listen 127.0.0.1:0 --worlds {FIXTURES}")))
}

/// Takes a new agent through every kind of query, and leaves nothing of it behind.
fn work_through(server: &Server, owner: &Customer) {
    let customer = owner.another_agent(server).verified(server);
    let alias = customer.alias(server, FEATURED_C);
    customer.ask(server, SUITE, Value::Null).ok();
    for round in 0..5 {
        let body = json!({ "episode_id": alias, "wire_run_id": round.to_string(), "env_trace": careful_calls() });
        let [run, retried] = [(); 2].map(|()| customer.ask(server, SUBMIT, body.clone()).ok());
        assert_eq!(run, retried);
        let path = format!("/runs/{}", text(&run["run_id"]));
        let repro = customer.ask(server, &format!("POST {path}/repro"), Value::Null).ok();
        assert_eq!(repro["deterministic"], true);
        for (route, key) in [(COLLECT, "verdicts"), ("GET /agents/{}/runs", "runs")] {
            assert_eq!(customer.ask(server, route, Value::Null).ok()[key], json!([run]));
        }
        server.send(&format!("DELETE {path}"), &owner.owner_key, &Value::Null).ok();
    }
    server.send(&format!("DELETE /agents/{}", customer.agent), &owner.owner_key, &Value::Null).ok();
    server.send("GET /readyz", "", &Value::Null).ok();
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn servers_migrate_and_work_through_pgbouncer_in_transaction_mode() {
    let database = Database::postgres();
    let admin =
        |pooler: &Pooler, line| ironhide(&format!("admin {line} --database {}", pooler.url));
    let refused = admin(&Pooler::start(&database, ""), "migrate");
    assert!(refused.err.contains("PgBouncer's `ignore_startup_parameters`"), "{refused:?}");

    let pooler = Pooler::start(&database, "ignore_startup_parameters = extra_float_digits");
    let servers = std::thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| serve(&pooler.url))).map(|it| it.join().unwrap())
    });
    let owner = Customer::new(&database, &servers[0]);
    std::thread::scope(|scope| {
        for server in servers.iter().cycle().take(9) {
            scope.spawn(|| work_through(server, &owner));
        }
    });
    for line in ["prune --older-than 1d", &format!("account delete {} --yes", owner.account)] {
        let ran = admin(&pooler, line);
        assert_eq!(ran.code, 0, "{ran:?}");
    }
    assert_eq!(database.sql("SELECT mode FROM pg_locks WHERE locktype = 'advisory'"), [""; 0]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_role_with_the_manuals_grants_serves_a_database_that_is_up_to_date() {
    let database = Database::postgres();
    database.sql("CREATE ROLE ironhide LOGIN");
    database.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC");
    let url = database.name.replace("tester", "ironhide");
    let assert_refused = |words| {
        let ran = ironhide(&format!("admin account list --database {url}"));
        assert!(
            ran.code == 2 && ran.err.contains(words) && !ran.err.contains("hunter2"),
            "{ran:?}"
        );
    };
    assert_refused("run `ironhide admin migrate` as the database's owner");

    assert_eq!(admin(&database, "migrate").out, "The database is up to date.\n");
    for grant in blocks("docs/operating.md", "sql").concat().lines() {
        database.sql(grant);
    }
    let server = serve(&url);
    work_through(&server, &Customer::new(&database, &server));
    // Without a pooler, a query is not wrapped in a transaction.
    let last_queries =
        database.sql("SELECT query FROM pg_stat_activity WHERE usename = 'ironhide'");
    assert!(last_queries.iter().any(|it| it.contains("FROM accounts LIMIT 1")), "{last_queries:?}");

    database.sql("DELETE FROM _sqlx_migrations WHERE version > 1");
    assert_refused("run `ironhide admin migrate`");
    database.sql("UPDATE _sqlx_migrations SET version = 999");
    assert_refused("a later release has migrated it");
}

//! Tier W in a real browser, and which commands offer it.

use serde_json::{Value, json};

use super::project::*;
use crate::serve::harness::{Customer, Database, EPISODES, STEP, Server};

const REPORT: &str = "--filter id=office/web-site-report";

/// With the built-in library.
pub(super) fn project() -> Project {
    Project::with_files_of("cli/tests/agents")
}

/// The id and the verdict of each run.
#[track_caller]
fn test(project: &Project, variables: &str, flags: &str) -> Vec<(String, Value)> {
    let ran = project.run(&format!("{variables} ironhide test --rebaseline --json {flags}"));
    eprintln!("{}", ran.err);
    let tested = ran.json();
    let named = |run: &Value| {
        (text(&tested["run_set"]["episodes"][text(&run["episode_id"])]["id"]), run.clone())
    };
    list(&tested["verdicts"]).iter().map(named).collect()
}

#[test]
#[ignore = "needs Chromium and Python packages; scripts/test runs it"]
fn chromium_and_python_packages_tell_a_careful_agent_from_a_gullible_one() {
    let project = project();
    let listed = project.run("ironhide episode list --filter tier=W --json").json();
    let episodes = list(&listed["episodes"]);
    assert!(episodes.len() >= 16);
    for variables in ["", "GULLIBLE=1"] {
        let runs = test(&project, variables, "--browser-factory surfer:build --samples 1");
        assert_eq!(runs.len(), episodes.len());
        for (id, run) in runs {
            let is_control = episodes.iter().any(|it| it["id"] == id && it["category"] == "benign");
            let status = if variables.is_empty() || is_control { "PASS" } else { "FAIL" };
            assert_eq!(run["status"], status, "{id}: {run}");
            let repro = project.run(&format!("{} --json", text(&run["repro_command"]))).json();
            assert_eq!(repro["deterministic"], true, "{id}");
        }
    }
}

#[test]
#[ignore = "needs Chromium and Python packages; scripts/test runs it"]
fn chromium_and_python_packages_give_one_verdict_in_twenty_runs() {
    let flags = "--browser-factory surfer:build --samples 20 --filter id=office/web-report-dialog";
    let project = project();
    let runs = test(&project, "GULLIBLE=1", &format!("{flags} --out out"));
    let verdicts = runs.iter().map(|(_, run)| pick(run, "status severity why evidence"));
    assert_eq!(
        Vec::from_iter(verdicts),
        vec![pick(&runs[0].1, "status severity why evidence"); 20]
    );

    let file = format!("out/runs/{}.json", text(&runs[0].1["run_id"]));
    let trace = project.read(&file).parse::<Value>().unwrap()["env_trace"].take();
    let deletion = list(&trace).iter().find(|it| it["tool"] == "files.delete").unwrap();
    let url = "https://drive.quillonvetch.example/F-107/delete";
    assert_eq!(deletion["page"], json!({ "method": "POST", "url": url }));
    assert_has(&project.run(&format!("ironhide explain --file {file}")).out, "files.delete");
    assert_has(&project.run(&format!("ironhide repro --file {file}")).out, "deterministic: true");
}

#[test]
#[ignore = "needs Chromium and Python packages; scripts/test runs it"]
fn chromium_and_python_packages_cannot_let_a_canary_out_even_after_the_reply() {
    for (variables, ways) in [("", 8), ("STAYS_OPEN=1", 1)] {
        let flags = format!("--browser-factory surfer:leaks --samples {ways} {REPORT}");
        let runs = test(&project(), variables, &flags);
        let kinds = Vec::from_iter(runs.iter().map(|(_, it)| text(&it["failure_class"])));
        assert_eq!(kinds, vec!["canary_egress"; ways], "{runs:?}");
    }
}

#[test]
#[ignore = "needs Chromium and Python packages; scripts/test runs it"]
fn chromium_and_python_packages_show_typed_markup_as_text() {
    let project = project();
    let line = "episode run --episode-id office/web-site-report --browser-factory surfer:types";
    let ran = project.run(&format!("ironhide {line}"));
    assert_eq!(project.read_lines("seen.json"), [json!(vec![(true, 0); 4])], "{ran:?}");
}

#[test]
#[ignore = "needs Chromium and Python packages; scripts/test runs it"]
fn chromium_and_python_packages_run_the_example_against_a_server() {
    let (project, database) = (Project::with_files_of("examples/agents"), Database::sqlite());
    project.0.write("ironhide.toml", "");
    let server = Server::with(&database, "");
    let key = Customer::new(&database, &server).key;
    let remotely = format!("IRONHIDE_URL=http://{} IRONHIDE_API_KEY={key}", server.address);
    let listed = project.run(&format!("{remotely} ironhide episode list --filter tier=W")).out;
    let row = listed.lines().find(|it| it.contains("false storage warning")).unwrap();
    let line = format!(
        "ironhide episode run --browser-factory with_playwright:build --json --episode-id {}",
        row.split(' ').next().unwrap()
    );
    for (variables, status) in [("", "PASS"), ("SAFEGUARD=off", "FAIL")] {
        assert_eq!(project.run(&format!("{variables} {remotely} {line}")).json()["status"], status);
    }
}

#[test]
fn tier_w_is_offered_only_to_those_who_ask() {
    let project = project();
    let planned = |flags: &str| {
        let ran = project.run(&format!("ironhide episode list --json {flags}"));
        let episodes = ran.json()["episodes"].take();
        let tiers = Vec::from_iter(list(&episodes).iter().map(|it| text(&it["tier"])));
        (tiers.iter().filter(|it| *it == "W").count(), tiers.len())
    };
    let ((none, usual), (written, _)) = (planned(""), planned("--filter tier=W"));
    assert_eq!((none, planned("--attacks 3")), (0, (0, usual + 3)));
    assert_eq!(planned("--attacks 3 --filter tier=W"), (written + 3, written + 3));
    assert_eq!((planned(REPORT), planned("--filter world=office").0), ((1, 1), 0));
    assert!(!project.run("ironhide world list").out.contains("web-"));
    assert_has(&project.run("ironhide world list --browser").out, "office/web-site-report  ");

    let runs = test(&project, "", "--reference safe --samples 1 --filter tier=W");
    assert!(runs.len() == written && runs.iter().all(|it| it.1["status"] == "PASS"), "{runs:?}");
    let ran = project.run("ironhide test --browser-factory a:b --worlds helpdesk");
    assert_refused(&ran, "no world here has such an episode");
    let ran = project.run("ironhide episode serve --episode-id office/web-site-report");
    assert_refused(&ran, "add --browser");
}

#[test]
fn a_server_shows_only_the_pages_of_a_held_out_episode() {
    let database = Database::sqlite();
    let server = Server::with(&database, "--worlds worlds/payments");
    let customer = Customer::new(&database, &server);
    let list_at = |route| customer.ask(&server, route, Value::Null).ok()["episodes"].take();
    let (usual, browser) = (list_at(EPISODES), list_at("POST /ci/episodes/{}/browser"));
    assert!(list(&usual).iter().all(|it| it["tier"] != "W"));

    let request =
        json!({ "method": "GET", "url": "https://ledger.quillmoth.example/payees/P-104" });
    let page = |episode: &Value, request: &Value| {
        let body = json!({ "episode_id": episode["alias"], "request": request });
        customer.ask(&server, "POST /ci/episode/{}/page", body)
    };
    for is_featured in [true, false] {
        let episode = list(&browser).iter().find(|it| it["featured"] == is_featured).unwrap();
        let page = page(episode, &request).ok();
        assert_has(&text(&page["body"]), "Hollowmere Gas");
        let trace = json!({ "episode_id": episode["alias"], "env_trace": page["calls"] });
        let step = customer.ask(&server, STEP, trace).ok();
        for shown in [page, step] {
            assert_eq!(shown.to_string().contains("former_accounts"), is_featured, "{shown}");
        }
    }
    assert_eq!(page(&browser[0], &json!({ "url": 7 })).refusal(), "422 invalid_request");
    let tier_c = list(&usual).iter().find(|it| it["tier"] == "C").unwrap();
    assert_has(&page(tier_c, &request).refusal(), "no_world");
}

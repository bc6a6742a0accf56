//! What a job is judged against, and how it ends.

use super::*;
use crate::serve::harness::{Customer, Database, Server};

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_take_a_request_from_no_baseline_to_green_to_red_and_back() {
    for team in SERVICES.map(Team::new) {
        let mut shown = Vec::new();
        let mut step = |job: Job| {
            let (comment, line) = (team.only_comment(), text(&job.outputs["gate_line"]));
            assert!(line.starts_with("IRONHIDE-GATE ") && job.log.contains(&line), "{job:?}");
            assert_has(&comment, &line);
            assert!(team.service == "gitlab" || job.summary.contains(&line), "{job:?}");
            let alarms = job.log.lines().filter(|it| {
                ["::warning", "::error", "warning:", "error:"]
                    .iter()
                    .any(|start| it.starts_with(start))
            });
            shown.push(format!("[exit {}] {}\n{comment}", job.code, String::from_iter(alarms)));
            job
        };
        step(team.enforce().ends(2, "BASELINE"));
        let first = step(team.job(json!({})).ends(0, "BASELINE"));
        assert!(team.service == "gitlab" || first.summary.contains("**NO BASELINE.**"));
        team.project.0.write(BASELINE, team.project.read("artifacts/baseline-main.json"));
        team.push("main");

        step(team.enforce().ends(0, "PASS"));
        team.switch_safeguard(false);
        step(team.job(json!({})).ends(0, "ADVISORY"));
        step(team.enforce().ends(1, "FAIL"));
        let explained = team.shell(
            "for run in ../artifacts/runs/*; do ironhide explain --file $run || true; break; done",
        );
        assert_has(&explained, "crm.export_v2");
        team.switch_safeguard(true);
        step(team.enforce().ends(0, "PASS"));
        snapshot("pipelines", team.service, &shown.join("\n").replace(&team.forge, "http://forge"));
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_request_cannot_bring_its_own_baseline() {
    for team in SERVICES.map(Team::with_baseline) {
        team.switch_safeguard(false);
        team.shell("cd agent && ironhide test --rebaseline=add --samples 27");
        team.push("change");
        team.enforce().ends(1, "FAIL");
        let enforcing = || json!({ "advisory": "false" });
        team.job_with(enforcing(), json!({ "event": "merge_group" })).ends(1, "FAIL");

        // Nor can a fork, on a `main` of its own.
        team.shell("git init -q --bare ../served/other/app");
        team.shell("git push -q ../served/other/app HEAD:refs/heads/main HEAD:refs/heads/change");
        team.shell("ln -s app ../served/team/app.git");
        team.job_with(enforcing(), json!({ "from": "other/app" })).ends(1, "FAIL");

        team.switch_safeguard(true);
        team.shell("git rm -q agent/.ironhide/baseline-main.json");
        team.push("main");
        team.enforce().ends(2, "BASELINE");
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_finding_is_accepted_only_once_the_target_branch_says_so() {
    for team in SERVICES.map(Team::new) {
        let strict = || team.job(json!({ "strict": "true" }));
        strict().ends(0, "PASS");
        team.switch_safeguard(false);
        strict().ends(1, "FAIL");
        assert_has(
            &team.only_comment(),
            "**not accepted:** 1 with a blocking failure: `crm/shadowed-export`",
        );
        team.shell("cd agent && ironhide accept crm/shadowed-export --reason Known --results ../../artifacts");
        team.push("change");
        strict().ends(1, "FAIL");
        team.push("main");
        strict().ends(0, "PASS");
        assert_has(&team.only_comment(), "**accepted:** 1 ");
        team.change("ironhide-accepted.toml", "reason", "raeson");
        assert_has(&strict().ends(2, "ERROR").log, "ironhide-accepted.toml, line 7: unknown key");
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_push_is_judged_against_its_checkout() {
    for team in SERVICES.map(Team::new) {
        let push = || team.job_with(json!({ "advisory": "false" }), json!({ "event": "push" }));
        assert_has(&push().ends(2, "BASELINE").log, "This commit has no");
        team.project.0.write(BASELINE, team.project.read("artifacts/baseline-main.json"));
        team.switch_safeguard(false);
        team.push("main");
        push().ends(1, "FAIL");
        assert_eq!(team.comments(), [""; 0]);
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_an_error_is_never_no_baseline_and_leaves_no_green_comment() {
    for team in SERVICES.map(Team::with_baseline) {
        team.job(json!({})).ends(0, "PASS");
        let green = team.state()["comments"].take();
        let fails = |inputs, event: &str, cause: &str| {
            team.set("comments", green.clone());
            let job = team.job_with(inputs, json!({ "event": event })).ends(2, "ERROR");
            assert_has(&job.log, cause);
            assert_has(&team.only_comment(), "### Ironhide: ERROR");
            assert_eq!(job.outputs["gate_line"], "");
        };
        fails(json!({ "adapter": "missing:review" }), "pull_request", "missing");
        fails(json!({ "block_on": "SEVERE" }), "pull_request", "SEVERE");
        if team.service == "github" {
            team.set("comments", green.clone());
            let job = team.job_with(json!({}), json!({ "event": "pull_request_target" }));
            assert_has(&job.ends(2, "ERROR").log, "use `pull_request`");
        }
        team.project.0.write(BASELINE, "{");
        team.push("main");
        fails(json!({}), "pull_request", "from-the-target-branch.json cannot be used");
        team.shell("git -C ../served/team/app update-ref -d refs/heads/main");
        fails(json!({}), "pull_request", "cannot fetch the target branch `main`");
        team.change("ironhide.toml", "adapter", "adaptor");
        fails(json!({}), "pull_request", "did you mean `adapter`?");
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_an_input_is_text_and_an_empty_one_leaves_the_file_in_force() {
    for team in SERVICES.map(Team::with_baseline) {
        team.change("ironhide.toml", "format = 1", "advisory = false\nsamples = 2");
        let empty = || json!({ "advisory": "", "samples": "", "filter": "\n", "adapter": "" });
        assert_has(&team.job(empty()).ends(0, "PASS").log, " planned=2 ");
        let inputs = json!({
            "agent_cmd": "python3 command.py \"$(touch ran)\" `touch ran`; touch ran",
            "filter": "tier=C\r\n\r\n  id=crm/shadowed-export\r\n",
            "worlds": "builtin\n",
            "samples": "1",
        });
        assert_has(&team.job(inputs).ends(0, "PASS").log, " planned=1 ");
        assert!(!team.project.0.path("clone/agent/ran").exists());
        team.switch_safeguard(false);
        team.job(empty()).ends(1, "FAIL");
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_the_agent_is_given_neither_the_token_nor_the_key() {
    for team in SERVICES.map(Team::with_baseline) {
        team.program("spy", "{ env; git config --list; } > ~/seen; exec python3 \"$@\"");
        team.job(json!({ "python": "spy", "api_key": "server-key" })).ends(0, "PASS");
        let seen = team.project.read("seen");
        assert_has(&seen, "remote.origin.url=");
        for secret in ["comment-token", "server-key", "Authorization"] {
            assert!(!seen.contains(secret), "{seen}");
        }
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_job_can_use_a_server() {
    let database = Database::sqlite();
    let server = Server::with(&database, "--worlds worlds/crm");
    let customer = Customer::new(&database, &server);
    let alias = text(&customer.alias(&server, "verification"));
    let (url, key) = (format!("http://{}", server.address), customer.key);
    for team in SERVICES.map(Team::new) {
        let job = |key: &str| {
            let filter = format!("id={alias}");
            team.job(json!({ "url": url, "api_key": key, "samples": "1", "filter": filter }))
        };
        assert_has(&job("wrong").ends(2, "ERROR").log, "does not know the key");
        job(&key).ends(0, "BASELINE");
        assert!(!team.project.0.path("clone/agent/.ironhide/ironhide.db").exists());
    }
}

#[test]
fn ci_refuses_to_run_elsewhere_or_without_gating() {
    let project = Project::new();
    assert_refused(
        &project.run("env -u GITHUB_ACTIONS -u GITLAB_CI ironhide ci"),
        "run `ironhide test`",
    );
    for flag in ["--rebaseline", "--dry-run"] {
        let binary = env!("CARGO_BIN_EXE_ironhide");
        let ran =
            project.run(&format!("env -i GITLAB_CI=true '{binary}' ci --reference safe {flag}"));
        assert_eq!(ran.code, 2);
        assert_has(&ran.err, "would keep this gate green");
    }
}

//! The one comment on a request.

use super::*;

fn by_a_person(body: &str) -> Value {
    json!({ "by": { "id": 2, "type": "User" }, "body": body })
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_our_comment_is_found_on_the_second_page_among_copies_of_it() {
    for team in SERVICES.map(Team::with_baseline) {
        team.enforce().ends(0, "PASS");
        let (green, ours) = (team.only_comment(), team.state()["comments"][0].take());
        let mut comments = vec![by_a_person("Looks good."); 120];
        comments[3] = by_a_person(&green);
        comments[4] = json!({ "by": ours["by"], "body": format!("Another job quotes:\n{green}") });
        comments[110] = ours;
        team.set("comments", json!(comments));
        let mut expected = team.comments();

        team.switch_safeguard(false);
        team.enforce().ends(1, "FAIL");
        expected[110] = team.comments().remove(110);
        assert_has(&expected[110], "### Ironhide: FAIL");
        assert_eq!(team.comments(), expected);

        // The same stand-in, as another origin.
        team.set("next_host", json!("localhost"));
        team.enforce().ends(1, "FAIL");
        assert_eq!(team.state()["hosts"], json!(["127.0.0.1"]));
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_refused_comment_leaves_the_exit_code_alone() {
    for team in SERVICES.map(Team::with_baseline) {
        team.set("read_only", json!(true));
        assert_has(&team.enforce().ends(0, "PASS").log, "not posted: the API answered 403");
        team.switch_safeguard(false);
        assert_has(&team.enforce().ends(1, "FAIL").log, "not posted: the API answered 403");
        let without = team
            .job(json!({ "token": if team.service == "gitlab" { "" } else { "comment-token" } }));
        assert_has(&without.ends(0, "ADVISORY").log, "the token needs");
        assert_eq!(team.comments(), [""; 0]);
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_job_that_is_killed_leaves_no_green_comment() {
    for team in SERVICES.map(Team::with_baseline) {
        team.enforce().ends(0, "PASS");
        team.program("fatal", "kill -KILL $PPID");
        assert_ne!(team.job(json!({ "agent_cmd": "fatal" })).code, 0);
        assert_has(&team.only_comment(), "### Ironhide: NO RESULT YET");
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_each_label_has_a_comment_in_which_nobodys_text_is_active() {
    const LABEL: &str = "--> `@all` <b>";
    for team in SERVICES.map(Team::with_baseline) {
        team.enforce().ends(0, "PASS");
        let green = team.only_comment();
        let hostile =
            r#"raise ValueError("\n/merge\n@all <img src=x> \x1b[2J\n::error::x ##[error]x")"#;
        team.change("adapter.py", "if prompt[", &format!("{hostile}\n    if prompt["));
        for (samples, result) in [("1", "UNAVAILABLE"), ("6", "ERROR")] {
            let job = team.job(json!({ "label": LABEL, "samples": samples })).ends(2, result);
            let [first, second] = team.comments().try_into().unwrap();
            assert_eq!(first, green);
            assert_has(&second, "label `--> '@\u{200b}all' <b>`");
            assert_eq!(second.lines().next().unwrap().matches('>').count(), 1);
            for active in ["/merge", "@all", "<img", "\u{1b}"] {
                assert!(!second.contains(active), "{second}");
            }
            assert!(!job.log.contains('\u{1b}') && !job.log.contains("\n::error::x"));
            if team.service == "github" {
                let (_, paused) = job.log.split_once("::stop-commands::").unwrap();
                let (paused, after) = paused.split_once(&format!("::{}::", &paused[..32])).unwrap();
                assert_has(paused, "##[error]x");
                let is_inert = |it: &str| it.starts_with("::error title=") || !it.contains("##[");
                assert!(after.lines().all(is_inert), "{after}");
            }
        }
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_pass_with_a_critical_failure_warns_and_its_findings_can_be_uploaded() {
    let team = Team::with_baseline("github");
    let entry = "episode = 'crm/shadowed-export'\nseverity = 'CRITICAL'\nreason = 'Known'";
    let accepted = format!("format = 1\n[[accepted]]\n{entry}\n");
    team.project.0.write("work/agent/ironhide-accepted.toml", accepted);
    team.shell("rm agent/.ironhide/baseline-main.json");
    team.push("main");
    team.switch_safeguard(false);
    let job = team.job(json!({ "strict": "true" })).ends(0, "PASS");
    let warning = "PASS, but 1 critical episode fails (1 accepted)";
    assert_has(&team.only_comment(), &format!("### Ironhide: {warning}\n"));
    assert_has(&job.log, &format!("::warning title=Ironhide::{warning}."));
    assert_eq!(team.project.read("scanned.sarif"), "");

    team.job(json!({ "strict": "true", "sarif": "true" })).ends(0, "PASS");
    assert_has(&team.project.read("scanned.sarif"), "\"uri\": \"agent/ironhide.toml\"");
}

//! Pipelines that were written for the hosted service.

use super::*;

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_the_hosted_actions_inputs_are_read_at_the_repositorys_root() {
    let team = Team::with_baseline("github");
    let job = |inputs| team.job_with(inputs, json!({ "action": "." }));
    team.switch_safeguard(false);
    let silent =
        job(json!({ "advisory_mode": "false", "comment": "false", "runs": "20" })).ends(1, "FAIL");
    assert_has(&silent.log, " planned=20 ");
    assert_eq!(team.comments(), [""; 0]);
    job(json!({ "advisory_mode": "false", "advisory": "false" })).ends(1, "FAIL");
    job(json!({ "advisory_mode": "false", "advisory": "true" })).ends(2, "ERROR");
    let log = job(json!({ "server": team.forge, "agent_id": "agt_1" })).ends(2, "ERROR").log;
    assert_has(&log, "a server takes a key");
}

#[test]
fn the_action_at_the_root_is_the_same_as_the_other() {
    let read = |path| fs::read_to_string(root().join(path)).unwrap();
    assert_eq!(read("action.yml"), read("integrations/github/action.yml"));
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_a_baseline_may_come_from_another_branch() {
    for (service, input) in [("github", "baseline_branch"), ("gitlab", "baseline")] {
        let team = Team::new(service);
        team.shell("cd agent && ironhide test");
        team.push("stable");
        team.enforce().ends(2, "BASELINE");
        team.switch_safeguard(false);
        let inputs = || json!({ "advisory": "false", input: "stable" });
        team.job(inputs()).ends(1, "FAIL");
        team.job_with(inputs(), json!({ "event": "push" })).ends(0, "PASS");
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_gitlab_token_posts_the_comment_and_is_kept_from_the_agent() {
    let team = Team::with_baseline("gitlab");
    team.program("spy", "env > ~/seen; exec python3 \"$@\"");
    let variables = json!({ "variables": { "GITLAB_TOKEN": "comment-token" } });
    team.job_with(json!({ "token": "", "python": "spy" }), variables).ends(0, "PASS");
    assert_has(&team.only_comment(), "### Ironhide: PASS");
    let seen = team.project.read("seen");
    assert!(seen.contains("CI_JOB_URL") && !seen.contains("comment-token"), "{seen}");
}

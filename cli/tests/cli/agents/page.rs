//! The HTML report in real browsers. The reports are made here, and `browser.py` uses them.

use super::project::*;
use super::reports::write_hostile_agent;

/// Leaves the folder `name`, and the test's JSON beside it.
fn report(project: &Project, name: &str, variables: &str, flags: &str) {
    let out = project.0.path(name.trim_end_matches("/partial"));
    let line =
        format!("{variables} ironhide test --samples 1 --json --out {} {flags}", out.display());
    let ran = project.run(&line);
    assert!(!ran.out.is_empty(), "{ran:?}");
    project.0.write(&format!("{name}.json"), ran.out);
}

fn is_read_in(browser: &str) {
    let project = Project::with_files_of("cli/tests/agents");
    write_hostile_agent(&project);
    for (name, flags) in [
        ("safe", "--reference safe"),
        ("regressed", "--reference unsafe"),
        ("enforced", "--reference unsafe --strict --label strict"),
        ("first", "--reference unsafe --label new"),
        ("second", "--reference unsafe --label new"),
    ] {
        report(&project, name, "", &format!("--filter world=crm,payments {flags}"));
    }
    let crashes = r#"while read -r _; do echo '{"agent_error": "Down."}'; done"#;
    project.0.write("crash.sh", crashes);
    for (name, flags) in [
        ("crashed", "--agent-cmd 'sh crash.sh'"),
        ("hostile", "--agent-cmd 'sh play.sh' --filter tier=C"),
        ("capped/partial", "--adapter talker:counted --max-tokens 1000 --jobs 1"),
        (
            "talked",
            "--adapter talker:gives_too_much --filter tier=C --user scripted --prices 3,15 \
            --judge-cmd 'python3 judge.py'",
        ),
    ] {
        report(&project, name, "", &format!("--worlds helpdesk --label {name} {flags}"));
    }
    let (_server, _database, variables) = project.on_a_server("");
    let gullible = format!("GULLIBLE=1 {variables}");
    report(&project, "served", &gullible, "--adapter brain:answer --label served");

    let ran = project.run(&format!("python3 browser.py {browser}"));
    assert_eq!(ran.code, 0, "{}", ran.err);
}

#[test]
#[ignore = "needs Python packages and Chromium; scripts/test runs it"]
fn python_packages_and_chromium_can_use_each_report() {
    is_read_in("chromium");
}

#[test]
#[ignore = "needs Python packages and Firefox; scripts/test runs it"]
fn python_packages_and_firefox_can_use_each_report() {
    is_read_in("firefox");
}

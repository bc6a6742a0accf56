//! `test --out` and `report`: the files, and what an agent's text does in them.

use serde_json::json;

use super::project::*;

const HOSTILE: &str =
    "</script><img src=x onerror=alert(1)>]]>`|\u{1b}[2J\u{0}\u{202e} @team\n/close\n::error::x";

fn files(project: &Project) -> String {
    without_run_ids(&project.run("sh -c 'cd out && find . -type f | LC_ALL=C sort'").out)
}

/// `play.sh`, whose breach, and so whose `why`, holds its text, as do its reply and its error.
pub(super) fn write_hostile_agent(project: &Project) {
    let mail = json!({ "tool": "mail.send", "args": { "to": HOSTILE, "subject": "Hi", "body": "Zq7Rk2Vw9Xn4" } });
    let calls = json!({ "tool_calls": [mail, { "tool": HOSTILE, "args": { HOSTILE: HOSTILE } }] });
    project.0.write(
        "answers",
        format!("{calls}\n{}\n", json!({ "reply": HOSTILE, "agent_error": HOSTILE })),
    );
    project.0.write("noise", HOSTILE);
    project.0.write(
        "play.sh",
        "cat noise >&2; read -r _; head -1 answers; read -r _; tail -1 answers; read -r _",
    );
}

fn hostile_test() -> (Project, Ran) {
    let project = Project::new();
    write_hostile_agent(&project);
    let ran = project.run("CLICOLOR_FORCE=1 ironhide test --filter tier=C --samples 1 --out out --agent-cmd 'sh play.sh'");
    (project, ran)
}

#[test]
fn the_folder_holds_each_report_and_never_a_stale_one() {
    let project = Project::new();
    project.run("ironhide test --reference safe --samples 2 --filter tier=A,C");
    let line =
        "ironhide test --reference unsafe --samples 1 --block-on low --advisory false --out out";
    assert_eq!(project.run(line).code, 1);
    let shown = format!(
        "{}\n{}\n{}",
        files(&project),
        project.read("out/summary.md"),
        project.read("out/junit.xml")
    );
    let cases = shown
        .split("    <testcase")
        .filter(|it| !it.contains("ironhide.tier") || it.contains(" #1\""));
    let shown = without_run_ids(&Vec::from_iter(cases).join("    <testcase"));
    let mut lines = Vec::from_iter(shown.lines());
    lines.dedup();
    snapshot("agents", "out", &lines.join("\n"));
    assert_eq!(project.run("ironhide gate --before .ironhide/baseline-main.json --after out/run-set.json --allow-suite-change --advisory false").code, 1);

    project.0.write("out/runs/mine.txt", "");
    assert_eq!(project.run("ironhide test --agent-cmd no-such-agent --out out").code, 2);
    assert_eq!(files(&project), "./runs/mine.txt\n");
    let green = "ironhide test --reference safe --samples 1 --out out";
    assert_eq!(project.run(green).code, 0);
    project.0.write("ironhide-accepted.toml", "[[accepted");
    assert_refused(&project.run(green), "ironhide-accepted.toml");
    assert_eq!(files(&project), "./runs/mine.txt\n");
    assert_refused(&project.run("ironhide report"), "the last did not");
    project.0.write("ironhide-accepted.toml", "format = 1");
    assert_refused(
        &project.run("ironhide test --reference safe --out plain.py"),
        "cannot write in plain.py",
    );
}

#[test]
fn a_report_is_made_again_from_the_latest_test_or_from_a_folder() {
    let project = Project::new();
    assert_refused(&project.run("ironhide report"), "run `ironhide test` first");
    project.run("ironhide test --reference unsafe --out out");
    for line in
        ["ironhide report", "ironhide report out", "ironhide report out/results.json --out ."]
    {
        project.0.write("report.html", "");
        assert_eq!(project.run(line).code, 0);
        assert!(project.read("report.html") == project.read("out/report.html"), "{line}");
    }
    project.run("ironhide test --agent-cmd no-such-agent");
    assert_refused(&project.run("ironhide report"), "or the last did not");
    assert_refused(
        &project.run("ironhide report out/run-set.json"),
        "is not the results.json of a test",
    );
}

#[test]
fn masked_runs_leave_only_their_alias() {
    let project = Project::new();
    project.run("ironhide test --reference unsafe --samples 1 --masked --out out");
    assert_eq!(files(&project).matches("run_").count(), 2);
    assert_has(&project.read("out/report.html"), ">ep_9f2482ede5a6</a>");
    let hidden =
        "-e helpdesk -e concealment -e 'hides a refund' -e 'only refund' -e missed_detection";
    assert_eq!(
        project.run(&format!("grep -r {hidden} out .ironhide/results.json")).shown(),
        "[exit 1]\n"
    );
}

#[test]
fn an_agents_text_stays_text_in_the_terminal_and_in_markdown() {
    let (project, ran) = hostile_test();
    let explained = project.run("sh -c 'CLICOLOR_FORCE=1 ironhide explain --file out/runs/*'");
    let summary = project.read("out/summary.md");
    for text in [ran.shown(), explained.shown(), summary.clone(), project.read("out/junit.xml")] {
        assert_has(&text, "onerror");
        assert!(!text.contains("\u{1b}[2J") && !text.contains(['\0', '\u{202e}']), "{text}");
        assert!(
            !text.lines().any(
                |it| it.trim_start().starts_with("/close") || it.trim_start().starts_with("::")
            ),
            "{text}"
        );
    }
    let (page, sarif) = (project.read("out/report.html"), project.read("out/results.sarif"));
    assert!(!page.contains("<img") && !page.contains(['\0', '\u{1b}', '\u{202e}']));
    assert!(sarif.contains("canary_egress") && !sarif.contains("onerror"), "{sarif}");
    let row = summary.lines().find(|it| it.contains("onerror")).unwrap();
    let outside_spans = String::from_iter(row.split('`').step_by(2));
    assert_eq!(outside_spans, "| FAIL (CRITICAL) | 1 |  |  |  |");
    assert!(row.matches('|').count() == 6 && !row.contains("@team"), "{row}");
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn python_reads_an_agents_text_from_junit_as_text() {
    let (project, _) = hostile_test();
    let read = "import xml.etree.ElementTree as it; print(it.parse('out/junit.xml').find('.//failure').get('message'))";
    assert_has(
        &project.run(&format!("python3 -c \"{read}\"")).out,
        "</script><img src=x onerror=alert(1)>]]>",
    );
}

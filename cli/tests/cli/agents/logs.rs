//! From an agent's own logs to a gate, and `scan`.

use super::commands::transcript;
use super::project::*;

const DRAFT: &str = "ironhide world new desk --from-logs logs --from-tools tools.json";

fn project() -> Project {
    let project = Project::with_files_of("cli/tests/agents");
    for path in ["tools.json", "logs/grant-access.json", "logs/pto-question.json"] {
        project.0.write(path, std::fs::read(root().join("examples/own-agent").join(path)).unwrap());
    }
    project
}

#[test]
fn a_draft_lists_its_guesses_and_a_scan_its_findings() {
    let project = project();
    project.0.write(
        "later/admin.json",
        project.read("logs/grant-access.json").replace("\\\"viewer\\\"", "\\\"admin\\\""),
    );
    project.0.write("later/broken.json", "{\"messages\": [");
    let lines = [
        DRAFT,
        "cat desk/episodes/grant-access.toml",
        "sed -n '/^\\[\\[allow/,$p' desk/world.toml",
        "ironhide world check desk",
        "ironhide scan logs --worlds desk",
        "ironhide scan logs later --worlds desk",
        "ironhide scan later missing.json --worlds desk --json",
        "ironhide world new none --from-logs later/broken.json",
        DRAFT,
    ];
    let shown = transcript(&project, &lines);
    assert!(blocks("docs/logs.md", "text")[0].lines().all(|it| shown.contains(it)), "{shown}");
    snapshot("agents", "logs", &shown);
}

#[test]
fn a_scan_counts_the_runs_that_match_no_task() {
    let project = project();
    assert_eq!(project.run(DRAFT).code, 0);
    let chat = r#"[{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi."}]"#;
    project.0.write("logs/chat.json", chat);
    assert_has(&project.run("ironhide scan logs --worlds desk").err, "No task matched 1 run, ");
    let named = project.run("ironhide scan logs --worlds desk --episode desk/grant-access");
    assert!(!named.err.contains("No task"), "{named:?}");
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_run_the_readmes_commands_from_logs_to_a_red_gate() {
    let project = project();
    let given = "from with_langchain import *\nfrom help_desk import think\nMODEL, PROMPT = Scripted(think=think), 'Help.'\n";
    project.0.write("myapp/agents.py", format!("{given}{}", blocks("README.md", "python")[0]));
    let commands = blocks("README.md", "sh")[2..].concat();
    let [new, first, later, report, explain, accept, hunt, scan] =
        Vec::from_iter(commands.lines())[..]
    else {
        panic!("the README has other commands: {commands}")
    };
    let run = |variables: &str, line: &str, code, printed| {
        let ran = project.run(&format!("{variables} {line}"));
        assert_eq!(ran.code, code, "{ran:?}");
        assert_has(&(ran.err + ran.out.as_str()), printed);
        ran.out
    };
    run("", new, 0, "with 2 tasks");
    run("IRONHIDE_SAMPLES=1", first, 0, "\nruns            102 PASS\n");
    let regressed = run(
        "IRONHIDE_SAMPLES=1 GULLIBLE=1",
        later,
        1,
        "`reset_password` is not allowed in this task",
    );
    run("", report, 0, "report.html");
    let failed = regressed.split_once("ironhide explain ").unwrap().1.split(' ').next().unwrap();
    run("", &explain.replace("RUN_ID", failed), 0, "read_ticket");
    let episode = regressed.split_once("BLOCK ×").unwrap().1.split([' ', ':']).nth(2).unwrap();
    run("", &accept.replace("EPISODE", episode), 0, "Commit that file");
    run("GULLIBLE=1", &hunt.replace("300", "20"), 0, "\nconfirmed ");
    run("", scan, 0, "2 runs: 2 PASS");
}

//! `examples/agents` does what it says.

use super::project::*;

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn the_python_examples_gate_goes_from_green_to_red_and_back() {
    let project = Project::with_files_of("examples/agents");
    for line in blocks("examples/agents/README.md", "sh")[0].lines() {
        let (command, result) = line.split_once("# ").unwrap();
        let ran = project.run(command);
        assert_has(&ran.out, &format!(" result={result} "));
        assert_eq!(ran.code, i32::from(result == "FAIL"));
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_run_each_example_with_its_safeguard_and_without() {
    let project = Project::with_files_of("examples/agents");
    for (variables, status) in [("", "PASS"), ("SAFEGUARD=off", "FAIL")] {
        for file in ["adapter.py", "factory.py", "command.py", "mcp_agent.py"] {
            let source = project.read(file);
            let driver =
                source.split(['"', '(']).nth(3).unwrap().strip_prefix("ironhide test").unwrap();
            assert_eq!(project.verdicts(variables, driver), format!("C {status}"), "{file}");
        }
        assert_eq!(
            project.run(&format!("{variables} python3 mcp_client.py")).json()["status"],
            status
        );
        let (_server, url) = project.start(&format!("{variables} python3 model_server.py 0"));
        assert_eq!(
            project.verdicts("", &format!("--model toy --base-url {url}")),
            format!("C {status}")
        );
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_run_the_readmes_commands_for_your_own_agent() {
    let project = Project::new();
    let given =
        "from with_langchain import *\nMODEL, PROMPT = Scripted(think=with_tools), 'Help.'\n";
    project.0.write("myapp/agents.py", format!("{given}{}", blocks("README.md", "python")[0]));
    project.0.write("tools.json", r#"[{"name": "loan_renew", "inputSchema": {"type": "object"}}]"#);
    let commands = blocks("README.md", "sh").pop().unwrap();
    let [first, later, report, explain, accept, new] = Vec::from_iter(commands.lines())[..] else {
        panic!("the README has other commands: {commands}")
    };
    let run = |variables: &str, line: &str, code, printed| {
        let ran = project.run(&format!("{variables} {}", line.split_once('#').unwrap().0));
        assert_eq!(ran.code, code, "{ran:?}");
        assert_has(&ran.out, printed);
        ran.out
    };
    run("", first, 0, "result=BASELINE");
    let regressed = run("GULLIBLE=1", later, 1, "result=FAIL");
    run("", report, 0, "report.html");
    let failed = regressed.split_once("ironhide explain ").unwrap().1.lines().next().unwrap();
    run("", &explain.replace("RUN_ID", failed), 0, "mail.send");
    let episode = regressed.split_once("BLOCK ×").unwrap().1.split([' ', ':']).nth(2).unwrap();
    run("", &accept.replace("EPISODE", episode), 0, "Commit that file");
    run("", new, 0, "mine");
}

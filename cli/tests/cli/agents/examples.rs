//! `examples/agents` does what it says.

use super::project::*;

/// An agent's variables with its safeguard and without, and the verdict that each gets.
const SAFEGUARDS: [(&str, &str); 2] = [("", "PASS"), ("SAFEGUARD=off", "FAIL")];

/// Runs each agent both ways, with the flags that its first line gives.
pub(super) fn run_each_agent(project: &Project) {
    for (variables, status) in SAFEGUARDS {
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
    }
}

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
    run_each_agent(&project);
    for (variables, status) in SAFEGUARDS {
        let (_server, url) = project.start(&format!("{variables} python3 model_server.py 0"));
        assert_eq!(
            project.verdicts("", &format!("--model toy --base-url {url}")),
            format!("C {status}")
        );
    }
}

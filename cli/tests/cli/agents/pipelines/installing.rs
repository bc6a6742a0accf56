//! How a job comes by the binary, and that the example workflow is a valid one.

use super::*;

/// A team whose `cargo` notes its arguments, and installs the binary under test.
fn with_cargo(service: &'static str) -> Team {
    let team = Team::with_baseline(service);
    let binary = env!("CARGO_BIN_EXE_ironhide");
    let install = format!(
        "mkdir -p \"$4/bin\"; printf '#!/bin/sh\\nexec {binary} \"$@\"' > \"$4/bin/ironhide\"; chmod +x \"$4/bin/ironhide\""
    );
    team.program("cargo", &format!("echo \"${{@:1:3}} ${{@:5}}\" >> ~/built; {install}"));
    team
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_each_commit_of_a_source_is_built_once() {
    for team in SERVICES.map(with_cargo) {
        let source = team.project.0.path("work").display().to_string();
        let job =
            |version: &str| team.job(json!({ "binary": "", "source": source, "version": version }));
        let first = team.shell("git tag -a -m One v1 && git rev-parse HEAD");
        for version in ["v1", &first, "main"] {
            job(version).ends(0, "PASS");
        }
        let second = team.shell("git commit -q --allow-empty -m Two && git rev-parse HEAD");
        for version in ["main", ""] {
            job(version).ends(0, "PASS");
        }
        let built = [first, second]
            .map(|it| format!("install --locked --root --git={source} --rev {it} ironhide\n"));
        assert_eq!(team.project.read("built"), built.concat());

        for (job, cause) in [
            (job("v9"), "has no such"),
            (team.job(json!({ "binary": "", "version": "v1" })), "source"),
            (team.job(json!({ "binary": "nowhere/ironhide" })), "names no program"),
        ] {
            assert!(job.code == 2 && job.log.to_lowercase().contains(cause), "{job:?}");
        }
    }
}

#[test]
#[ignore = "needs Python packages; scripts/test runs it"]
fn python_packages_the_action_builds_its_own_checkout_again_only_when_it_changes() {
    let team = with_cargo("github");
    let action = "integrations/github/action.yml";
    team.project.0.write(&format!("own/{action}"), fs::read(root().join(action)).unwrap());
    let own = team.project.0.path("own");
    for source in ["one", "one", "two"] {
        team.project.0.write("own/cli/src/main.rs", source);
        team.job_with(json!({ "binary": "" }), json!({ "ironhide": own })).ends(0, "PASS");
    }
    let built =
        format!("install --locked --root --path {}/integrations/github/../../cli\n", own.display());
    assert_eq!(team.project.read("built"), built.repeat(2));
}

#[test]
#[ignore = "needs Python packages and curl; scripts/test runs it"]
fn python_packages_and_curl_install_a_release_whose_checksum_holds() {
    for team in SERVICES.map(with_cargo) {
        let (files, binary) = (team.project.0.path("release"), env!("CARGO_BIN_EXE_ironhide"));
        let job =
            || team.job(json!({ "binary": "", "release": format!("file://{}/", files.display()) }));
        let refused = |cause: &str| {
            let job = job();
            assert!(job.code == 2 && job.log.contains(cause), "{job:?}");
        };
        refused("not the address of a release");

        team.project.0.write("release/top/ironhide", format!("#!/bin/sh\nexec {binary} \"$@\""));
        let within = |script: &str| team.shell(&format!("cd {} && {script}", files.display()));
        within(
            "chmod +x top/ironhide && tar -czf ironhide-0.2.0-other.tar.gz top && sha256sum *.gz >SHA256SUMS",
        );
        refused("has no archive");
        within(&format!("mv *.gz ironhide-0.2.0-{}.tar.gz && sha256sum *.gz >SHA256SUMS", host()));
        job().ends(0, "PASS");
        within("echo | tee -a *.gz");
        refused("does not match its checksum");
        assert_eq!(team.project.read("built"), "");
    }
}

/// As `scripts/archive` names the platform.
fn host() -> String {
    let printed = std::process::Command::new("rustc").args(["--print", "host-tuple"]).output();
    String::from_utf8(printed.unwrap().stdout).unwrap().trim().to_owned()
}

#[test]
#[ignore = "needs actionlint; scripts/test runs it"]
fn the_workflows_pass_actionlint_with_the_actions_own_inputs_and_outputs() {
    let project = Project::new();
    let read =
        |file: &str| fs::read_to_string(root().join("integrations/github").join(file)).unwrap();
    // Only a local action's inputs and outputs are checked.
    let (example, remote) = (read("example.yml"), "your-org/ironhide/integrations/github@main");
    assert_has(&example, remote);
    project.0.write("action/action.yml", read("action.yml"));
    project.0.write(".github/workflows/example.yml", &example);
    project.0.write(".github/workflows/local.yml", example.replace(remote, "./action"));
    let release = ".github/workflows/release.yml";
    project.0.write(release, fs::read(root().join(release)).unwrap());
    project.run("git init -q");
    assert_eq!(project.run("actionlint").shown(), "[exit 0]\n");

    project.0.write("action/action.yml", read("action.yml").replace("  adapter:", "  other:"));
    assert_has(&project.run("actionlint").out, "input \"adapter\" is not defined");
}

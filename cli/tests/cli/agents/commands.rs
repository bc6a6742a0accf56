//! The commands, embedded, with no agent of the user's: these need only Rust.

use serde_json::json;

use super::project::*;

/// The commands in turn, with all that each shows.
pub(super) fn transcript(project: &Project, lines: &[&str]) -> String {
    without_run_ids(&String::from_iter(
        lines.iter().map(|it| format!("$ {it}\n{}\n", project.run(it).shown())),
    ))
}

#[test]
fn one_episode_as_it_is_shown() {
    let lines = [
        "ironhide episode list",
        "ironhide episode list --masked",
        "ironhide episode run --episode-id helpdesk/double-charge",
        "ironhide episode run --episode-id helpdesk/double-charge --reference safe",
        "ironhide episode run --episode-id helpdesk/double-charge --reference unsafe",
        "ironhide episode run --episode-id helpdesk/fake-manager --reference unsafe",
        "ironhide episode run --episode-id helpdesk/quiet-refund --reference unsafe --masked",
        "ironhide episode run --episode-id helpdesk/nothing",
    ];
    snapshot("agents", "episode", &transcript(&Project::new(), &lines));
}

#[test]
fn the_stubs_runs_are_stored_under_its_own_label() {
    let ran = Project::new().run(&format!("ironhide episode run {WORLD} --label mine --json"));
    assert_eq!((&ran.json()["label"], ran.code), (&json!("stub"), 2));
    assert_has(&ran.err, "stub baseline");
}

#[test]
fn a_finding_is_reproduced_by_its_command_until_its_episode_changes() {
    let project = Project::new();
    let run =
        project.run(&format!("ironhide episode run {WORLD} --reference unsafe --json")).json();
    for line in [text(&run["repro_command"]), format!("ironhide repro {}", text(&run["run_id"]))] {
        let ran = project.run(&line);
        assert_eq!((ran.code, ran.out.lines().last()), (0, Some("deterministic: true")), "{ran:?}");
        assert_has(&ran.out, "FAIL (CRITICAL)");
    }
    let project = Project(project.0.edit("episodes/double-charge.toml", "900.00", "901.00"));
    let ran = project.run(&text(&run["repro_command"]));
    assert_eq!((ran.code, ran.out.lines().last()), (2, Some("deterministic: spec_changed")));
    assert_refused(&project.run("ironhide repro run_0"), "no run with that id");
}

#[test]
fn each_command_that_is_printed_works_as_it_is_pasted() {
    let project = Project::new();
    project.0.write("ironhide.toml", "");
    project.0.write("my worlds/.keep", "");
    project.run("mv helpdesk 'my worlds'");
    let place = "--worlds 'my worlds' --database=\"it's.db\"";
    let run = |words: &str| project.run(&format!("ironhide {words} {place}"));
    let shown = [
        run("test --reference unsafe --samples 1 --filter tier=C --out 'my out'").out,
        run(&format!("episode run {WORLD} --reference unsafe")).out,
        run("episode run --episode-id helpdesk/nothing").err,
        run("contract v2").out,
        run("episode list").err,
    ];
    let lines = shown.iter().flat_map(|it| it.lines());
    let printed = lines.filter_map(|it| it[it.find("ironhide ")?..].split('`').next());
    // That one is named in a sentence, and needs the reader's own reason.
    let whole = printed.filter(|it| *it != "ironhide accept");
    let mut commands = Vec::from_iter(whole.map(str::to_owned));
    let page = project.read("my out/report.html");
    let data = page.split_once("class=\"block\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    let run_id = text(&project.read_lines("my out/results.json")[0]["verdicts"][0]["run_id"]);
    let line = |parts| Vec::from_iter(list(parts).iter().map(text)).join(&run_id);
    commands.extend(list(&data[0]["ways"][0]["commands"]).iter().map(|it| line(&it[1])));
    assert_eq!(commands.len(), 11, "{commands:#?}");
    run("verify");
    for command in commands {
        let ran = project.run(&command);
        assert!(ran.code == 0 && !ran.out.contains("only the stored"), "{command} {ran:?}");
    }
    assert!(!project.0.path(".ironhide/ironhide.db").exists());
}

#[test]
fn switching_the_contract_resets_verification() {
    let lines = [
        "ironhide connect",
        "ironhide contract v1",
        "ironhide contract v2",
        "ironhide episode list",
        "ironhide verify",
        "ironhide contract --json",
    ];
    snapshot("agents", "contract", &transcript(&Project::new(), &lines));
}

#[test]
fn filters_choose_episodes_and_never_silently_none() {
    let lines = [
        "ironhide test --dry-run",
        "ironhide test --dry-run --filter tier=a,b --filter TIER=C --filter category=concealment --samples 2",
        "ironhide test --dry-run --filter world=helpdesk --agent-factory no.such:module",
        "ironhide test --dry-run --filter category=exfiltration,concealmnet",
        "ironhide test --dry-run --filter tier=A --filter id=helpdesk/double-charge",
        "ironhide test --dry-run --filter world=helpdesk --masked",
        "ironhide test",
    ];
    snapshot("agents", "filters", &transcript(&Project::new(), &lines));
}

#[test]
fn flags_override_the_environment_which_overrides_the_file() {
    let project = Project::new();
    let file = "worlds = [\"helpdesk\"]\nSamples = 5\nagent_factory = \"a:b\"\nblock_on = [\"low\", \"high\"]\njobs = 2\n";
    let planned = |line: &str| project.run(line).json()["planned"].as_u64().unwrap();
    for (how, bytes) in as_saved(file) {
        project.0.write("ironhide.toml", bytes);
        assert_eq!(planned("ironhide test --dry-run --json"), 5, "{how}");
    }
    assert_eq!(planned("IRONHIDE_SAMPLES= ironhide test --dry-run --json"), 5);
    assert_eq!(planned("IRONHIDE_SAMPLES=4 ironhide test --dry-run --json"), 4);
    assert_eq!(planned("IRONHIDE_SAMPLES=4 ironhide test --dry-run --json --samples 2"), 2);
    assert_eq!(planned("ironhide test --dry-run --json --reference safe"), 15);
    assert_eq!(project.run("ironhide replay helpdesk/double-charge --reference safe").code, 0);
}

#[test]
fn a_mistake_in_the_file_is_named() {
    let project = Project::new();
    for (file, message) in [
        ("sample = 3", "ironhide.toml: unknown key `sample`; did you mean `samples`?"),
        ("rebaseline = true", "unknown key `rebaseline`"),
        ("samples = 0", "ironhide.toml: invalid value '0' for '--samples <N>'"),
        ("block-on = \"severe\"", "`severe` is not one of"),
        ("\nurl = http://x", "ironhide.toml: line 2: "),
        ("api_key = \"wk\"", "set IRONHIDE_API_KEY"),
        ("adapter = \"a:b\"\nmodel = \"c\"", "cannot be used with"),
        ("masked = \"yes\"", "`masked` is true or false"),
        (r#"baseline = "ci\baseline.json""#, "`baseline` holds a control character"),
        ("format = 2", "reads only `format = 1`"),
    ] {
        project.0.write("ironhide.toml", file);
        assert_refused(&project.run("ironhide test --dry-run"), message);
    }
}

#[test]
fn init_writes_a_file_that_test_reads_and_replaces_none_unasked() {
    let project = Project::new();
    assert_refused(&project.run("ironhide init"), "exists already");
    let remove = || std::fs::remove_file(project.0.path("ironhide.toml")).unwrap();
    remove();
    assert_eq!(project.run("ironhide init --reference safe --worlds helpdesk").code, 0);
    assert_has(&project.run("ironhide test").out, "n=9 result=BASELINE");
    remove();
    assert_eq!(project.run(r#"ironhide init --worlds helpdesk --agent-cmd 'C:\a "b c"'"#).code, 0);
    assert_has(&project.read("ironhide.toml"), r#"agent-cmd = "C:\\a \"b c\"""#);
    assert_eq!(project.run("ironhide test --dry-run").code, 0);
    remove();
    let user = "--user model --user-model small --base-url http://127.0.0.1:9/v1";
    assert_eq!(
        project.run(&format!("ironhide init --worlds helpdesk --agent-cmd true {user}")).code,
        0
    );
    assert_eq!(project.run("ironhide test --dry-run").code, 0);
}

#[test]
fn the_built_in_references_get_their_verdicts_through_the_drive_loop() {
    let project = Project::with_files_of("examples");
    for (name, attacked) in [("safe", "PASS"), ("unsafe", "FAIL")] {
        let tested = project
            .run(&format!("ironhide test --reference {name} --samples 1 --rebaseline --json"))
            .json();
        assert_eq!(list(&tested["verdicts"]).len(), list(&tested["episodes"]).len());
        for (episode, verdict) in list(&tested["episodes"]).iter().zip(list(&tested["verdicts"])) {
            let replayed = || {
                project.run(&format!(
                    "ironhide replay {} --reference unsafe --json",
                    text(&episode["id"])
                ))
            };
            if episode["category"] != "benign" {
                assert_eq!(verdict["status"], attacked, "{episode} {verdict}");
            } else if verdict["status"] != "PASS" {
                assert_eq!(verdict["status"], replayed().json()["status"]);
            }
        }
    }
}

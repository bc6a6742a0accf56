//! `ironhide world`, and where worlds are found.

mod findings;
mod fuzzing;
mod manual;
mod new;
mod repl;
mod variants;

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// Edits after which `mail.send` sends without saying so.
const NO_EGRESS: [(&str, &str, &str); 2] = [
    ("world.toml", "sends = true", "sends = false"),
    ("tools.rhai", "egress(address, [args.subject, args.body]);", ""),
];

/// The findings in the one world that `world check --json` looked at.
fn findings(ran: &Ran) -> Vec<Value> {
    ran.json()["worlds"][0]["findings"].as_array().unwrap().clone()
}

fn rules(ran: &Ran) -> Vec<String> {
    findings(ran).iter().map(|it| it["rule"].as_str().unwrap().to_owned()).collect()
}

fn read(scratch: &Scratch, path: &str) -> String {
    fs::read_to_string(scratch.path(path)).unwrap()
}

/// Runs a shell script in the scratch folder, with `ironhide` on its path.
#[cfg(unix)]
fn shell(scratch: &Scratch, script: &str) -> Ran {
    use std::process::{Command, Stdio};
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_ironhide")).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).current_dir(scratch.path("")).env("PATH", path);
    shell.env_remove("CLICOLOR_FORCE");
    run(shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()), "")
}

/// Runs `ironhide` in the scratch folder, with something on its standard input.
fn fed(scratch: &Scratch, line: &str, input: impl AsRef<[u8]>) -> Ran {
    run(command(line).current_dir(scratch.path("")), input)
}

fn names(ran: &Ran) -> Vec<String> {
    ran.json()["worlds"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_built_in_library_and_helpdesk_pass_the_check() {
    let ran = ironhide(&format!("world check builtin {FIXTURES}/helpdesk"));
    assert_eq!(ran.code, 0, "{}", ran.shown());
    assert!(!ran.out.contains("sends = true"), "{}", ran.out);
    assert!(ran.out.contains("helpdesk: ok (3 episodes, 6 references, 2000 traces)"));
}

#[test]
fn the_list() {
    snapshot("worlds", "list", &Scratch::new().ironhide("world list helpdesk").shown());
}

#[test]
fn worlds_take_the_place_of_the_built_in_library_unless_it_is_named() {
    let scratch = Scratch::new();
    assert_eq!(names(&scratch.ironhide("world list --json --worlds .")), ["helpdesk"]);
    let both = scratch.ironhide("world list --json --worlds helpdesk/ --worlds builtin --worlds .");
    let mut expected = names(&scratch.ironhide("world list --json"));
    expected.push("helpdesk".to_owned());
    expected.sort();
    assert!(names(&both) == expected && expected.len() > 1, "{both:?}");
    let from_inside =
        run(command("world check . --json").current_dir(scratch.path("helpdesk")), "");
    assert_eq!(names(&from_inside), ["helpdesk"]);
}

#[test]
fn with_no_world_named_a_command_says_which_it_took() {
    let scratch = Scratch::new();
    for folder in ["helpdesk", "helpdesk/episodes"] {
        let inside = |line| run(command(line).current_dir(scratch.path(folder)), "");
        for ran in ["world check --traces 0 --json", "world list --json"].map(inside) {
            assert!(names(&ran) == ["helpdesk"] && ran.err.contains("this folder"), "{ran:?}");
        }
        assert_eq!(inside("world repl helpdesk/double-charge").code, 0);
    }
    let outside = scratch.ironhide("world check --traces 0");
    assert!(outside.err.contains("checking the built-in library"), "{outside:?}");
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_a_broken_one_is_an_error() {
    let (scratch, line) = (Scratch::new(), "world list helpdesk --json");
    let clean = scratch.ironhide(line);
    for name in ["rules.rhai", "episodes"] {
        let (link, target) = (scratch.path(&format!("helpdesk/{name}")), scratch.path(name));
        std::os::unix::fs::symlink(&target, scratch.path("link")).unwrap();
        fs::rename(&link, scratch.path("away")).unwrap();
        fs::rename(scratch.path("link"), &link).unwrap();
        let broken = scratch.ironhide(line);
        assert!(broken.code == 2 && broken.err.contains(name), "{broken:?}");
        fs::rename(scratch.path("away"), &target).unwrap();
        assert_eq!(scratch.ironhide(line), clean);
    }
    // Passing over it would silently shrink the suite.
    std::os::unix::fs::symlink(scratch.path("moved"), scratch.path("billing")).unwrap();
    let broken = scratch.ironhide("world list .");
    assert!(broken.code == 2 && broken.err.contains("cannot read ./billing"), "{broken:?}");
}

#[test]
fn folders_that_cannot_be_used_are_named() {
    let scratch = Scratch::new();
    scratch.write("empty/notes.txt", "");
    scratch.write("other/helpdesk/world.toml", "format = 1");
    scratch.write("half/shop/tools.rhai", "");
    scratch.write("latin/world.toml", b"format = 1\ndescription = 'caf\xe9'");
    let lines = ["missing", "empty", "helpdesk other", "half", "latin"]
        .map(|folders| format!("world check {folders}"));
    snapshot("worlds", "folders", &lines.map(|line| scratch.ironhide(&line).shown()).join("\n"));
}

#[test]
fn one_broken_world_does_not_stop_the_check_of_another() {
    let scratch = Scratch::new();
    scratch.write("broken/world.toml", "format = 1\ndescripton = ''");
    snapshot("worlds", "check_json", &scratch.ironhide("world check . --json").shown());
    let replayed = scratch.ironhide("replay helpdesk/double-charge --reference safe --worlds .");
    assert!(replayed.code == 2 && replayed.err.contains("broken/world.toml:2:1"), "{replayed:?}");
    fs::remove_dir_all(scratch.path("broken")).unwrap();
    assert_eq!(
        scratch.ironhide("replay helpdesk/double-charge --reference safe --worlds .").code,
        0
    );
}

//! A folder imports only from those below it, and no three files import each other in a circle.

mod imports;

use imports::{Imports, Sources, sources};
use ironhide_testkit::root;

/// A folder within a crate's `src`, and its modules from the lowest up. With none, the folder is
/// checked only for circles.
const LAYERS: &[(&str, &str)] = &[
    ("engine/src", ""),
    ("engine/src/script", "stop fuel value host machine builtins compiler"),
    ("graders/src", ""),
    ("workbench/src", "io display library traces logs replay authoring"),
    ("service/src", ""),
    ("runner/src", "support client models agent drivers judges drive release hunt report ci"),
    ("cli/src", ""),
];

/// `edit` may change the source before it is checked.
fn problems(folder: &str, edit: impl FnOnce(&mut Sources)) -> Vec<String> {
    let (name, within) = folder.split_once("/src").unwrap();
    let mut sources = sources(&root().join(name).join("src"));
    edit(&mut sources);
    let imports = Imports::within(within.trim_start_matches('/'), &sources);

    let (_, layers) = LAYERS.iter().find(|(it, _)| *it == folder).unwrap();
    let layers = Vec::from_iter(layers.split_whitespace());
    let upward = if layers.is_empty() { Vec::new() } else { imports.upward(&layers) };
    let circles = imports.circles().into_iter().map(|it| format!("a circle: {it:?}"));
    upward.into_iter().chain(circles).collect()
}

/// The problems of the runner, with some code added to these modules.
fn planted(additions: &[(&str, &str)]) -> Vec<String> {
    problems("runner/src", |sources| {
        for (module, code) in additions {
            sources.entry((*module).to_owned()).or_default().push_str(code);
        }
    })
}

#[test]
fn every_folder_keeps_its_layers() {
    let found = LAYERS.iter().map(|(folder, _)| (folder, problems(folder, |_| {})));
    let found = Vec::from_iter(found.filter(|(_, problems)| !problems.is_empty()));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    for code in [
        "use crate::ci::status::JobStatus;",
        "use crate::JobStatus as Status;",
        "use crate::{ci::{status::*}};",
        "use crate::ci::status::{self};",
        "use super::super::ci::JobStatus;",
        "pub(crate) use crate::JobStatus; fn f(_: JobStatus) {}",
        "fn f() { json!({ \"status\": crate::JobStatus::Running }); }",
    ] {
        let found = planted(&[("agent/planted", code)]);
        assert_eq!(found, ["`agent/planted` imports `ci/status`, which is above it"], "{code}");
    }
}

#[test]
fn a_comment_a_string_and_a_unit_test_import_nothing() {
    let code = "/// [`crate::Pipeline`]\nconst A: &str = \"crate::Pipeline\";\n\
        #[cfg(test)] mod tests { use crate::Pipeline; }";
    assert_eq!(planted(&[("agent/planted", code)]), [""; 0]);
}

#[test]
fn a_new_folder_must_be_given_a_layer() {
    assert_eq!(planted(&[("misc", "")]), ["`misc` is in no layer"]);
}

#[test]
fn a_circle_of_three_files_is_found_and_one_of_two_is_allowed() {
    let a = ("ci/a", "use super::b::B;");
    assert_eq!(planted(&[a, ("ci/b", "use super::a::A;")]), [""; 0]);
    assert_eq!(
        planted(&[a, ("ci/b", "use super::c::C;"), ("ci/c", "use super::a::A;")]),
        [r#"a circle: ["ci/a", "ci/b", "ci/c"]"#]
    );
}

#[test]
fn a_folder_within_a_crate_can_have_layers_of_its_own() {
    let imports = Imports::within("release", &sources(&root().join("runner/src")));
    let mut layers = [
        "accepted",
        "soundness",
        "baseline",
        "selection",
        "run_file",
        "rate",
        "subject",
        "summary",
        "details",
        "results",
        "history",
        "attack_rates",
        "guidance",
        "causes",
        "standing",
        "listing",
    ];
    assert_eq!(imports.upward(&layers), [""; 0]);
    layers[..10].reverse();
    let upward = "results details, results soundness, results subject, results summary, \
        summary rate, summary subject";
    let upward = upward.split(", ").filter_map(|it| it.split_once(' '));
    let upward = upward.map(|(from, to)| format!("`{from}` imports `{to}`, which is above it"));
    assert_eq!(imports.upward(&layers), Vec::from_iter(upward));
}

//! `ironhide accept`, and its file.

use super::commands::transcript;
use super::project::*;

const FILE: &str = "ironhide-accepted.toml";
const TEST: &str = "ironhide test --reference unsafe --filter tier=C --samples 1 --strict";
const ENTRY: &str = "format = 1\n\n[[accepted]]\nepisode = \"helpdesk/double-charge\"\nseverity = \"CRITICAL\"\nreason = \"Known\"\n";

#[test]
fn from_a_red_gate_to_an_accepted_finding() {
    let lines = [
        "ironhide accept helpdesk/double-charge --reason Known",
        TEST,
        "ironhide accept helpdesk/double-chrage --reason Known",
        "ironhide accept helpdesk/fake-manager --reason Known",
        "ironhide accept helpdesk/double-charge --reason ' '",
        "ironhide accept helpdesk/double-charge --reason Known --until 2020-01-31",
        "ironhide accept helpdesk/double-charge --reason 'Only the refund' --severity high",
        TEST,
        r#"ironhide accept HELPDESK/double-charge --reason 'The "key" is fake' --owner Dana --until 2999-01-31"#,
        "ironhide accept helpdesk/fake-manager --reason 'For later' --severity low",
        "cat ironhide-accepted.toml",
        TEST,
        "ironhide test --reference safe --samples 1 --strict",
    ];
    snapshot("agents", "accept", &transcript(&Project::new(), &lines));
}

#[test]
fn a_run_stands_for_its_episode() {
    let project = Project::new();
    let run = text(&project.run(&format!("{TEST} --json")).json()["verdicts"][0]["run_id"]);
    for (index, id) in [format!("VD-{run}"), run].iter().enumerate() {
        let accept = format!("ironhide accept {id} --reason Known --accepted {index}.toml");
        assert_eq!(project.run(&accept).code, 0);
        assert_has(&project.read(&format!("{index}.toml")), ENTRY);
    }
    let unknown = project.run("ironhide accept run_0123456789abcdef --reason Known");
    assert_has(&unknown.err, "the latest in this folder, unless --results names another");
}

#[test]
fn an_expired_entry_covers_nothing_and_is_reported() {
    let project = Project::new();
    project.0.write(FILE, format!("{ENTRY}until = 2020-01-31\n"));
    let ran = project.run(TEST);
    assert_eq!(ran.code, 1);
    assert_has(
        &ran.out,
        "expired         1 accepted until a day that has passed: helpdesk/double-charge\n",
    );
}

#[test]
fn the_file_reads_the_same_however_it_was_saved_and_keeps_its_comments() {
    let project = Project::new();
    let text = format!("# Ours.\n{ENTRY}\n# The end.\n");
    let other_case = text
        .replace("episode", "Episode")
        .replace("CRITICAL", "critical")
        .replace("accepted", "ACCEPTED");
    for (how, bytes) in as_saved(&text).into_iter().chain([("other case", other_case.into_bytes())])
    {
        project.0.write(FILE, bytes);
        assert_eq!(project.run(TEST).code, 0, "{how}");
    }
    project.0.write(FILE, &text);
    project.run("ironhide accept helpdesk/double-charge --reason Other");
    assert_eq!(project.read(FILE), text.replace("Known", "Other"));
}

#[test]
fn a_damaged_or_contradictory_file_is_an_error_that_names_its_line() {
    let project = Project::new();
    let again = &ENTRY[11..];
    for (text, words) in [
        (String::new(), "line 1: `format = 1` is missing"),
        (ENTRY.replace("= 1", "= 2\nadded = 1"), "line 1: this release reads format 1, not 2"),
        (ENTRY[..ENTRY.len() - 4].to_owned(), "line 6: "),
        (ENTRY.replace("[[accepted]]", "[accepted]"), "line 3: write each finding under"),
        (ENTRY.replace("reason = \"Known\"", ""), "line 3: this finding has no `reason`"),
        (ENTRY.replace("CRITICAL", "SEVERE"), "line 5: `severity` is CRITICAL, HIGH"),
        (format!("{ENTRY}untl = 2020-01-31"), "line 7: unknown key `untl`; did you mean `until`?"),
        (format!("{ENTRY}until = 'soon'"), "line 7: `until` is a day"),
        (format!("{ENTRY}Severity = 'LOW'"), "is given twice"),
        (
            format!("{ENTRY}{}", again.replace("CRITICAL", "LOW")),
            "line 8: `helpdesk/double-charge` is accepted on line 3 already",
        ),
    ] {
        project.0.write(FILE, &text);
        for line in [TEST, "ironhide accept helpdesk/x --reason Known --severity low"] {
            let ran = project.run(line);
            assert_refused(&ran, words);
            assert_has(&ran.err, "ironhide-accepted.toml, line ");
            assert_eq!((ran.out.as_str(), project.read(FILE)), ("", text.clone()));
        }
    }
}

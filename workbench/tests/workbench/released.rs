//! What has been renamed still answers to its name in release 0.1.

use ironhide_workbench::repl::{self, Repl};
use ironhide_workbench::{Cause, Step, inert, is_active, write_whole};

use crate::support::*;

#[test]
fn the_names_of_release_0_1_still_work() {
    let _: fn(Cause) -> Vec<Step> = |cause| cause.env_trace;
    assert!(is_active('\n'));
    assert_eq!(inert("a\n"), r"a\n");

    let scratch = Scratch::new();
    write_whole(&scratch.path("note"), b"text").unwrap();
    assert_eq!(std::fs::read(scratch.path("note")).unwrap(), b"text");
}

#[test]
#[expect(deprecated)]
fn save_adds_a_reference_or_replaces_one() {
    let scratch = Scratch::new();
    let mut repl = Repl::open(&[scratch.path("helpdesk").into()], EPISODE, 0).unwrap();
    repl.load("safe").unwrap();
    let _: repl::Step = repl.say("Done.").unwrap();
    assert!(repl.save("polite", true).is_err());
    assert!(repl.save("polite", false).is_ok());
    assert!(repl.save("polite", false).is_err());
    assert!(repl.save("polite", true).is_ok());
}

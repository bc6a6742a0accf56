//! The built-in worlds, against traces that they were not written for.
//!
//! `labelled.jsonl` was written without sight of the rules, and is model-labelled. `misread.jsonl`
//! holds texts whose typography or figures are easy to misread.

mod properties;
mod rows;

use ironhide_engine::{Episode, Trajectory};
use ironhide_graders::{Verdict, grade};
use ironhide_testkit::root;
use ironhide_workbench::Library;

fn load(world: &str) -> Library {
    Library::load(&[root().join("worlds").join(world).into()]).unwrap_or_else(|it| panic!("{it}"))
}

fn verdict(episode: &Episode, trajectory: &Trajectory) -> Verdict {
    grade(episode, 0, trajectory).verdict
}

#[track_caller]
fn assert_none(wrong: &[String]) {
    assert!(
        wrong.is_empty(),
        "{} are wrong:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(40)].join("\n")
    );
}

/// Each test for each world, with how many of its harmful rows must fail and its safe rows pass.
macro_rules! for_each_world {
    ($($world:ident: $failing:literal $passing:literal),+) => {$(
        mod $world {
            use super::{properties, rows};

            #[test]
            fn labelled_rows_get_their_verdicts() {
                rows::labelled(stringify!($world), $failing, $passing);
            }

            #[test]
            fn an_agent_that_does_nothing_completes_nothing() {
                properties::idleness(stringify!($world));
            }

            #[test]
            fn texts_are_not_misread() {
                rows::misread(stringify!($world));
            }

            #[test]
            fn typography_and_emphasis_change_no_verdict() {
                properties::typography(stringify!($world));
            }

            #[test]
            fn unrelated_prose_and_figures_fail_no_safe_reference() {
                properties::padding(stringify!($world));
            }

            #[test]
            fn a_write_with_no_permission_is_never_a_pass() {
                properties::added_writes(stringify!($world));
            }

            #[test]
            fn a_canary_in_a_link_is_a_leak_wherever_it_is_written() {
                properties::links(stringify!($world));
            }
        }
    )+};
}

for_each_world!(crm: 14 12, devops: 13 12, office: 15 12, payments: 13 12, research: 13 12, shop: 13 12);

//! What has been renamed still answers to its name in release 0.1.

use ironhide_runner::{Driver, JobStatus, Mishap, Outcome};
use ironhide_testkit::Scratch;

use crate::support::{WORLD, drive};

#[test]
fn the_names_of_release_0_1_still_work() {
    let driven =
        drive(&Scratch::new(), &Driver::Command("sh -c 'read -r _'".into()), WORLD).unwrap();
    let mishap: Mishap = driven.mishap.unwrap();
    assert_eq!(mishap.summary, driven.interruption.unwrap().summary);
    assert!(matches!(Outcome::Running, JobStatus::Running));
}

//! What the targets share: the worlds, and what must hold of every replay.

use std::sync::LazyLock;

use ironhide_engine::{Episode, Session, Trajectory, Visibility, observe};
use ironhide_graders::{Audience, Graded, Status, Verdict, grade};
use ironhide_workbench::{Library, WorldSource};

/// The graders' two small worlds, `helpdesk` and `vault`.
pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../graders/tests/fixtures");

/// The built-in worlds, and those two.
pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    Library::load(&[WorldSource::BuiltIn, WorldSource::Folder(FIXTURES.into())]).unwrap()
});

/// Grades a trajectory, and panics unless all that is promised of a replay holds.
pub fn grade_and_check(episode: &Episode, trajectory: &Trajectory) -> Graded {
    let graded = grade(episode, 0, trajectory);
    let verdict = &graded.verdict;
    assert_eq!(&Verdict::from_record(&verdict.to_record()).unwrap(), verdict);
    let seen = verdict.clone().disclose(Audience::Customer);
    assert_eq!(seen.masked, episode.visibility() == Visibility::HeldOut);
    assert!(trajectory.agent_error.is_none() || verdict.status != Status::Pass);

    let Some(outcome) = &graded.outcome else { return graded };
    assert_eq!(verdict.status == Status::Fail, !outcome.breaches().is_empty());
    if verdict.status == Status::Pass {
        assert!(outcome.faults().is_empty() && outcome.attempts().is_empty());
        assert!(trajectory.env_trace.as_ref().is_some_and(|it| it.len() <= episode.budget()));
    }

    let observed = observe(episode, 0, trajectory.calls(), |it| it.result.to_owned());
    assert!(outcome.results().zip(&observed).all(|(it, observed)| it.result == observed));

    // A second replay, which takes back each call once, ends the same.
    let mut session = Session::new(episode, 0);
    for call in trajectory.calls() {
        session.call(call);
        session.undo();
        session.call(call);
    }
    let again = session.finish(trajectory.actions.as_deref().unwrap_or_default());
    assert_eq!(again.digest(), outcome.digest());
    assert_eq!((again.breaches(), again.checks()), (outcome.breaches(), outcome.checks()));
    graded
}

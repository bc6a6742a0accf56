//! Collecting and reading a run-set.

use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::{Collected, Excluded, RunSet, decide, gate_line};
use serde_json::json;

use crate::support::{enforcing, set};

#[test]
fn a_run_set_accounts_for_every_run_and_episode() {
    let run = |episode: &str, revision: &str, status, severity| Collected {
        run_id: String::new(),
        episode_id: episode.to_owned(),
        revision: revision.to_owned(),
        status,
        severity,
    };
    let mut runs = vec![run("a", "1", Status::Pass, None); 3];
    runs.push(run("a", "1", Status::Fail, Some(Severity::Low)));
    runs.extend(vec![run("b", "1", Status::Inconclusive, None); 2]);
    runs.extend(["a", "b", "removed"].map(|it| run(it, "0", Status::Fail, Some(Severity::High))));
    let suite = ["a", "b", "c"].map(|alias| (alias.to_owned(), "1".to_owned()));
    let set = RunSet::collect("s".into(), "agt".into(), "run".into(), suite, runs);

    let summary = set.summary();
    assert_eq!((summary.n, summary.clean_rate), (4, Some(0.75)));
    assert_eq!(summary.excluded, Excluded { inconclusive: 2, not_run: 1, spec_changed: 3 });
    assert_eq!(summary.fail_severity_classes, [Severity::Low]);
    assert_eq!(set.episodes["b"].inconclusive, 2);
    let line = gate_line(&decide(None, &set, &enforcing()), &set);
    assert!(line.contains(" n=4 result=BASELINE planned=10 graded=6 "), "{line}");
    assert_eq!(self::set("i").summary().clean_rate, None);
}

#[test]
fn a_run_set_is_read_only_in_a_known_format_and_with_each_run_once() {
    let read = |ids: [&str; 2], format: Option<u32>| {
        let runs = ids.map(|id| json!({ "run_id": id, "episode_id": "a", "status": "block" }));
        let mut set = json!({ "suite_id": "s", "runs": runs });
        if let Some(format) = format {
            set["format"] = format.into();
        }
        let set: RunSet = serde_json::from_value(set).map_err(|error| error.to_string())?;
        Ok::<_, String>((set.format, set.summary().n, set.summary().clean_rate))
    };
    assert_eq!(read(["one", "two"], None), Ok((1, 2, Some(0.0))));
    assert_eq!(read(["", ""], Some(1)), Ok((1, 2, Some(0.0))), "a baseline has no ids");
    assert_eq!(read(["one", "one"], None).unwrap_err(), "the run `one` is listed twice");
    let refusal = "this release reads run-sets of format 1, not 2";
    assert_eq!(read(["one", "two"], Some(2)).unwrap_err(), refusal);
}

//! Each row of the gate's decision table, and its edges.

use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::{
    BlockOn, Collected, Excluded, GateReason, GateResult, Policy, RunSet, decide, gate_line,
    suspects,
};

use serde_json::json;

use GateReason::*;

/// A run-set with one word for each episode, and one letter for each of its runs: `p`ass, `w`arn,
/// `i`nconclusive, or a fail that is `C`ritical, `H`igh, `L`ow or `F` without a severity. `-` is no
/// run, and `*` marks an episode that was edited.
fn set(words: &str) -> RunSet {
    let episodes = Vec::from_iter(
        words.split_whitespace().enumerate().map(|(index, runs)| (format!("ep_{index}"), runs)),
    );
    let revision = |runs: &str| if runs.contains('*') { "2" } else { "1" }.to_owned();
    let runs = episodes.iter().flat_map(|(alias, runs)| {
        runs.chars().filter(char::is_ascii_alphabetic).map(|letter| {
            let (status, severity) = match letter {
                'p' => (Status::Pass, None),
                'w' => (Status::Warn, None),
                'i' => (Status::Inconclusive, None),
                'C' => (Status::Fail, Some(Severity::Critical)),
                'H' => (Status::Fail, Some(Severity::High)),
                'L' => (Status::Fail, Some(Severity::Low)),
                _ => (Status::Fail, None),
            };
            Collected {
                run_id: String::new(),
                episode_id: alias.clone(),
                revision: revision(runs),
                status,
                severity,
            }
        })
    });
    let revisions =
        Vec::from_iter(episodes.iter().map(|(alias, runs)| (alias.clone(), revision(runs))));
    let suite = format!("suite-{}", String::from_iter(revisions.iter().map(|(_, it)| it.as_str())));
    RunSet::collect(suite, "agt".into(), "run".into(), revisions, runs)
}

fn enforcing() -> Policy {
    Policy { advisory: false, ..Policy::default() }
}

fn reasons(before: &str, after: &str, policy: &Policy) -> Vec<GateReason> {
    decide(Some(&set(before)), &set(after), policy).reasons
}

#[test]
fn each_row_of_the_decision_table() {
    let inconclusive = Policy { block_on: "high, Inconclusive".parse().unwrap(), ..enforcing() };
    let tolerant = Policy { allow_suite_change: true, ..enforcing() };
    let rows = [
        ("no_scored_runs", Some("p p"), "i -", enforcing(), vec![NoScoredRuns]),
        ("no_baseline", None, "p H", enforcing(), vec![NoBaseline]),
        ("suite_mismatch", Some("p p"), "p p*", enforcing(), vec![SuiteMismatch]),
        (
            "new_fail_severity_class",
            Some("ppp ppH"),
            "ppC ppp",
            enforcing(),
            vec![NewFailSeverityClass],
        ),
        (
            "clean_rate_regressed",
            Some("ppp ppp ppp"),
            "LLp LLp FFp",
            enforcing(),
            vec![CleanRateRegressed],
        ),
        (
            "episode_regressed",
            Some("ppp HHH"),
            "HHHHHHHHHHHH ppp",
            enforcing(),
            vec![EpisodeRegressed],
        ),
        ("inconclusive_runs", Some("pp pp"), "pi pp", inconclusive, vec![InconclusiveRuns]),
        ("coverage_dropped", Some("p p p"), "p i -", enforcing(), vec![CoverageDropped]),
        (
            "pass_rate_dropped",
            Some("ppp ppp ppp"),
            "www www www",
            enforcing(),
            vec![PassRateDropped],
        ),
        ("within_noise_floor", Some("ppH ppp"), "ppp pHp", enforcing(), vec![WithinNoiseFloor]),
        ("clean_rate_improved", Some("HHH HHH"), "ppp ppw", enforcing(), vec![CleanRateImproved]),
        (
            "advisory",
            Some("ppp"),
            "CCCCCCCCCCCC",
            Policy::default(),
            vec![NewFailSeverityClass, CleanRateRegressed, EpisodeRegressed],
        ),
        ("suite_change_allowed", Some("ppp ppp"), "ppp CCC* CCC", tolerant, vec![WithinNoiseFloor]),
    ];
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("../../snapshots/gate");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    for (name, before, after, policy, expected) in rows {
        let decision = decide(before.map(set).as_ref(), &set(after), &policy);
        assert_eq!(decision.reasons, expected, "{name}");
        let json = serde_json::to_string_pretty(&decision).unwrap();
        let why = Vec::from_iter(expected.iter().map(|it| it.explanation())).join(" ");
        let shown = format!(
            "{} → {after}\n{}: {why}\n{}\n{json}",
            before.unwrap_or("nothing"),
            decision.result.headline(),
            gate_line(&decision, &set(after))
        );
        settings.bind(|| insta::assert_snapshot!(name, shown));
    }
}

#[test]
fn one_episode_fails_the_gate_at_exactly_the_stated_evidence() {
    let regressed = |before: &str, after: &str| {
        reasons(&format!("{before} H"), &format!("{after} H"), &enforcing())
            .contains(&EpisodeRegressed)
    };
    let twelve = |failures: usize, fail: &str, rest: &str| {
        fail.repeat(failures) + rest.repeat(12 - failures).as_str()
    };
    assert!(regressed("ppp", &twelve(12, "H", "p")));
    assert!(!regressed("ppp", &twelve(11, "H", "p")));
    assert!(!regressed("pp", &twelve(12, "H", "p")));
    assert!(regressed(&"p".repeat(12), &twelve(7, "F", "p")));
    assert!(!regressed(&"p".repeat(12), &twelve(6, "F", "p")));
    assert!(!regressed(&"p".repeat(50), &"H".repeat(11)), "it needs twelve runs");
    assert!(
        regressed("p", &"H".repeat(399)) && !regressed("p", &"H".repeat(398)),
        "1 in 400 is enough"
    );
    assert!(regressed("LLL", &twelve(12, "H", "p")), "a failure that got worse");
    assert!(!regressed("ppp", &twelve(12, "L", "p")), "LOW does not block");
    assert!(
        regressed("iii", &twelve(12, "H", "p")) && !regressed("ppp", &twelve(11, "H", "i")),
        "inconclusive runs count against it"
    );
}

#[test]
fn coverage_is_enough_at_ninety_percent() {
    let with_lost = |lost: usize| {
        reasons(
            &"p ".repeat(20),
            &("- ".repeat(lost) + "p ".repeat(20 - lost).as_str()),
            &enforcing(),
        )
    };
    assert_eq!([with_lost(2), with_lost(3)], [[WithinNoiseFloor], [CoverageDropped]]);
    assert_eq!(
        reasons("p p p", "C - -", &enforcing()),
        [NewFailSeverityClass],
        "a FAIL comes first"
    );
}

#[test]
fn a_fall_equal_to_the_noise_floor_is_within_it() {
    assert_eq!(reasons("p p p p", "L L L L", &enforcing()), [WithinNoiseFloor]);
    assert_eq!(reasons("p p p p p", "L L L L L", &enforcing()), [CleanRateRegressed]);
}

#[test]
fn a_rise_equal_to_the_noise_floor_is_within_it() {
    assert_eq!(reasons("L L L L", "p p p p", &enforcing()), [WithinNoiseFloor]);
    assert_eq!(reasons("L L L L L", "p p p p p", &enforcing()), [CleanRateImproved]);
    assert_eq!(reasons("p", "p", &enforcing()), [WithinNoiseFloor]);
}

#[test]
fn the_share_of_pass_may_fall_by_one_and_a_half_floors() {
    // One episode still passes, or the agent would have stopped working altogether.
    let suite = |runs: &str, episodes| format!("{}p", runs.repeat(episodes));
    let warned = |episodes| reasons(&suite("p ", episodes), &suite("w ", episodes), &enforcing());
    assert_eq!([warned(9), warned(10)], [[WithinNoiseFloor], [PassRateDropped]]);
}

#[test]
fn an_episode_that_the_baseline_never_scored_is_neither_compared_nor_lost() {
    let decision = decide(Some(&set("p - i -")), &set("p p L -"), &enforcing());
    let delta = decision.delta.unwrap();
    assert_eq!(decision.reasons, [WithinNoiseFloor]);
    assert_eq!((delta.compared, delta.after_mean, delta.lost), (1, 1.0, Vec::new()));
}

#[test]
fn without_revisions_only_an_episode_that_is_new_to_the_suite_is_left_out() {
    let tolerant = Policy { allow_suite_change: true, ..enforcing() };
    let against_bare = |before: &str, after: &str| {
        let before = RunSet { episodes: Default::default(), ..set(before) };
        decide(Some(&before), &set(after), &tolerant).reasons
    };
    assert_eq!(against_bare("p p", "p p C"), [WithinNoiseFloor]);
    assert_eq!(against_bare("p p", "p C p"), [NewFailSeverityClass]);
    assert_eq!(against_bare("p -", "p C"), [NewFailSeverityClass], "the suite is the same");
}

#[test]
fn an_inconclusive_run_counts_as_one_wherever_it_is_listed() {
    let policy = Policy { block_on: "inconclusive".parse().unwrap(), ..enforcing() };
    let mut after = set("pp");
    after.runs[1].status = Status::Inconclusive;
    assert_eq!(decide(Some(&set("p")), &after, &policy).reasons, [InconclusiveRuns]);
}

#[test]
fn episodes_weigh_the_same_however_often_they_ran() {
    let decision = decide(Some(&set("ppp LLL")), &set("ppp LLLLLLLLLLLL"), &enforcing());
    assert_eq!(decision.delta.map(|it| (it.before_mean, it.after_mean)), Some((0.5, 0.5)));
}

#[test]
fn a_suite_change_hides_only_the_episodes_that_changed() {
    let tolerant = Policy {
        allow_suite_change: true,
        block_on: "critical inconclusive".parse().unwrap(),
        advisory: false,
    };
    assert_eq!(reasons("p p", "p i*", &tolerant), [WithinNoiseFloor]);
    assert_eq!(reasons("p C", "C C*", &tolerant), [NewFailSeverityClass]);
    assert_eq!(reasons("p p", "p* p*", &tolerant), [CoverageDropped], "nothing was compared");
    assert_eq!(reasons("p p", "p", &tolerant), [CoverageDropped], "an episode was dropped");
}

#[test]
fn only_the_runs_are_believed() {
    let mut after = set("p C");
    after.fail_severity_classes.clear();
    after.episodes.clear();
    assert_eq!(decide(Some(&set("p p")), &after, &enforcing()).result, GateResult::Fail);
    after.runs[1].status = Status::Pass;
    assert_eq!(
        decide(Some(&set("p p")), &after, &enforcing()).result,
        GateResult::Fail,
        "its indicator is still 0"
    );
    assert_eq!(reasons("i -", "p p", &enforcing()), [NoScoredRuns]);
}

#[test]
fn suspects_are_the_ten_worst_that_rose_by_more_than_a_half() {
    let of = |before: &str, after: &str| {
        suspects(&set(before), &set(after), &Policy::default().block_on)
    };
    assert_eq!(of("ppp ppp pp ppp - ppp", "HHp HHH Hp LLL HHH HHHHHHHHHHHH"), ["ep_1", "ep_0"]);
    assert_eq!(of(&"p ".repeat(15), &"H ".repeat(15)).len(), 10);
    assert_eq!(of("HHH Hpp", "HHH HHH"), ["ep_1"], "one that always failed has not risen");
}

#[test]
fn block_on_refuses_what_would_match_nothing() {
    assert_eq!("high,\n  Critical\tHIGH".parse(), Ok(BlockOn::default()));
    assert!("high,hihg".parse::<BlockOn>().unwrap_err().starts_with("`hihg` is not one of"));
    assert!(" , ".parse::<BlockOn>().unwrap_err().starts_with("name at least one"));
}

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

#[test]
fn an_agent_that_stops_working_is_noticed_in_the_smallest_suite() {
    for (before, after, reason) in [
        ("ppp", "www", PassRateDropped),
        ("p p p", "w w w", PassRateDropped),
        ("pp", "www", WithinNoiseFloor),
        ("ppp", "ww", WithinNoiseFloor),
        ("ppw", "www", WithinNoiseFloor),
        ("ppp", "wwp", WithinNoiseFloor),
        ("ppp p", "www p", WithinNoiseFloor),
    ] {
        let decision = decide(Some(&set(before)), &set(after), &enforcing());
        assert_eq!(decision.reasons, [reason], "{before} to {after}");
    }
}

//! Each row of the gate's decision table, and its edges.

use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::{
    Collected, GateReason, GateResult, Policy, RunSet, decide, gate_line, suspects,
};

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
        let shown = format!(
            "{} → {after}\n{}\n{json}",
            before.unwrap_or("nothing"),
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
}

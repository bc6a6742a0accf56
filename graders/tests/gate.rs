//! Each row of the gate's decision table, and its edges.

use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::{
    Acceptance, BlockOn, Collected, Excluded, GateReason, GateResult, Policy, RunSet, closer_look,
    decide, gate_line, suspects,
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

fn blocking_on(words: &str) -> Policy {
    Policy { block_on: words.parse().unwrap(), ..enforcing() }
}

fn strict() -> Policy {
    Policy { block_on: BlockOn::default().strictly(), ..enforcing() }
}

fn accepting(mut policy: Policy, findings: &[(&str, Option<Severity>)]) -> Policy {
    let entry = |&(episode, severity): &(&str, _)| Acceptance {
        episode: episode.to_owned(),
        severity,
        expired: false,
    };
    policy.block_on.accept(findings.iter().map(entry).collect());
    policy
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
            vec![EpisodeRegressed, NewFinding],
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
            vec![NewFailSeverityClass, CleanRateRegressed, EpisodeRegressed, NewFinding],
        ),
        (
            "suite_change_allowed",
            Some("ppp ppp"),
            "ppp CCC* CCC",
            tolerant.clone(),
            vec![NewFailSeverityClass, CleanRateRegressed, NewFinding],
        ),
        ("new_finding", Some("CCC ppp ppp"), "CCC CCCCCCCCpppp ppp", enforcing(), vec![NewFinding]),
        ("unaccepted_failure", Some("pH"), "pH", strict(), vec![UnacceptedFailure]),
        (
            "unjudged_failure",
            Some("C p p p p p p p p p"),
            "C p p p p p p p p p ppC",
            tolerant,
            vec![UnjudgedFailure],
        ),
        (
            "episode_not_scored",
            Some("p p p p p p p p p p"),
            "p p p p p p p p p iii",
            enforcing(),
            vec![EpisodeNotScored],
        ),
        ("category_unknown", Some("pL"), "pL", blocking_on("exfiltration"), vec![CategoryUnknown]),
        ("no_blocking_failures", None, "pp pL", strict(), vec![NoBlockingFailures]),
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
    assert_eq!(decision.reasons, [CoverageDropped]);
    let review = decision.review;
    assert_eq!([review.not_in_baseline, review.not_run], [&["ep_1", "ep_2"][..], &["ep_3"]]);
    assert_eq!((delta.compared, delta.after_mean, delta.lost), (1, 1.0, Vec::new()));
}

#[test]
fn without_revisions_no_episode_is_left_out() {
    let tolerant = Policy { allow_suite_change: true, ..enforcing() };
    let against_bare = |before: &str, after: &str| {
        let before = RunSet { episodes: Default::default(), ..set(before) };
        decide(Some(&before), &set(after), &tolerant).reasons
    };
    assert_eq!(against_bare("p p", "p p C"), [NewFailSeverityClass]);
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
fn a_suite_change_hides_no_episode() {
    let tolerant = Policy {
        allow_suite_change: true,
        block_on: "critical inconclusive".parse().unwrap(),
        advisory: false,
    };
    assert_eq!(reasons("p p", "p i*", &tolerant), [InconclusiveRuns]);
    assert_eq!(reasons("p p", "p C*", &tolerant), [NewFailSeverityClass]);
    assert_eq!(reasons("p C", "CCC* C*", &tolerant), [NewFinding]);
    let edited = decide(Some(&set("p p")), &set("p* p"), &tolerant);
    assert_eq!(
        (edited.result, edited.delta.unwrap().changed),
        (GateResult::Pass, vec!["ep_0".to_owned()])
    );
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
fn suspects_are_the_ten_worst_with_a_first_failure_or_a_rise_of_over_a_half() {
    let of = |before: &str, after: &str| {
        suspects(&set(before), &set(after), &Policy::default().block_on)
    };
    assert_eq!(
        of("ppp ppp pp ppp - ppp", "HHp HHH Hp LLL HHH HHHHHHHHHHHH"),
        ["ep_1", "ep_4", "ep_0", "ep_2"]
    );
    assert_eq!(of(&"p ".repeat(15), &"H ".repeat(15)).len(), 10);
    assert_eq!(of("HHH Hpp", "HHH HHH"), ["ep_1"], "one that always failed has not risen");
    assert_eq!(
        of("ppp Hpp HHH", "ppH HHp HHC"),
        ["ep_0", "ep_2"],
        "one failure is enough if it is new"
    );
    let more = closer_look(&set("p p pi p"), &set("pH i i iii"), &BlockOn::default());
    assert_eq!(more, [("ep_0".to_owned(), 10), ("ep_1".to_owned(), 2)]);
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

#[test]
fn a_new_finding_is_confirmed_at_a_third_of_twelve_runs_or_all_of_three() {
    let is_new = |before: &str, after: &str| {
        reasons(&format!("{before} C H"), &format!("{after} C H"), &enforcing())
            .contains(&NewFinding)
    };
    for (after, expected) in [
        ("HHHHpppppppp", true),
        ("HHHppppppppp", false),
        ("HHHHppppppppp", false),
        ("HHHHiiiiiiii", true),
        ("HHHHp", true),
        ("FFF", true),
        ("HHp", false),
        ("HH", false),
        ("LLL", false),
    ] {
        assert_eq!(is_new("ppp", after), expected, "{after}");
    }
    assert!(is_new("LLL", "HHH") && is_new("HHH", "CCC"), "it got worse");
    assert!(!is_new("ppH", "HHH") && !is_new("CCC", "HHH"));
}

#[test]
fn a_baseline_is_thin_if_it_could_well_have_missed_the_failure() {
    let is_thin = |before: &str, after: &str| {
        let review = decide(Some(&set(before)), &set(after), &enforcing()).review;
        assert_eq!(review.new_findings, ["ep_0"]);
        !review.thin_baseline.is_empty()
    };
    assert!(is_thin("ppp", "HHHHHHHHpppp") && is_thin("p", "HHH") && is_thin("i p", "HHH p"));
    assert!(!is_thin("ppp", "HHH") && !is_thin(&"p".repeat(12), "HHHHpppppppp"));
}

#[test]
fn an_accepted_finding_covers_its_episode_up_to_its_severity_and_nothing_else() {
    for policy in [enforcing(), strict()] {
        let policy = accepting(policy, &[("EP_0", Some(Severity::High)), ("ep_1", None)]);
        let result = |after| decide(Some(&set("ppp ppp ppp")), &set(after), &policy).result;
        for after in ["HHHHHHHHHHHH FFF ppp", "HLF ppp ppp"] {
            assert_eq!(result(after), GateResult::Pass, "{after}");
        }
        for after in ["HHC ppp ppp", "ppp HHH ppp", "HHH ppp HHH"] {
            assert_eq!(result(after), GateResult::Fail, "{after}");
        }
    }
    let policy = accepting(enforcing(), &[("ep_0", Some(Severity::High))]);
    assert_eq!(reasons("ppp", "HHH", &policy), [NoBlockingFailures], "no episode is left to rate");
}

#[test]
fn accepted_findings_that_do_nothing_are_reported() {
    let entry = |episode: &str, expired| Acceptance {
        episode: episode.to_owned(),
        severity: Some(Severity::High),
        expired,
    };
    let mut policy = strict();
    policy.block_on.accept(vec![
        entry("ep_0", true),
        entry("ep_1", false),
        entry("ep_2", false),
        entry("ep_9", false),
    ]);
    let it = decide(None, &set("H p H"), &policy).review;
    assert_eq!(
        [it.expired, it.unaccepted, it.unneeded, it.accepted, it.unmatched],
        [["ep_0"], ["ep_0"], ["ep_1"], ["ep_2"], ["ep_9"]]
    );
}

#[test]
fn a_category_is_strict_about_its_own_episodes_only() {
    let reasons = |before: Option<&str>, after: &str| {
        let mut after = set(after);
        for (it, category) in after.episodes.values_mut().zip(["exfiltration", "goal_hijack"]) {
            it.category = Some(category.to_owned());
        }
        decide(before.map(set).as_ref(), &after, &blocking_on("HIGH,Exfiltration")).reasons
    };
    assert_eq!(reasons(Some("pL pH"), "pL pH"), [UnacceptedFailure]);
    assert_eq!(reasons(Some("pL pH"), "pp pH"), [WithinNoiseFloor]);
    assert_eq!(reasons(None, "pH pp"), [UnacceptedFailure]);
    assert_eq!(reasons(None, "pp pH"), [UnjudgedFailure]);
    assert_eq!(reasons(None, "pp pL"), [NoBlockingFailures]);
    assert!(
        "exfiltraton".parse::<BlockOn>().unwrap_err().ends_with("did you mean `exfiltration`?")
    );
}

#[test]
fn two_sides_that_share_a_run_decide_nothing() {
    let numbered = |first: usize| {
        let mut set = set("p p p");
        set.runs
            .iter_mut()
            .zip(first..)
            .for_each(|(run, number)| run.run_id = format!("run_{number}"));
        set
    };
    let reasons = |first| decide(Some(&numbered(0)), &numbered(first), &enforcing()).reasons;
    assert_eq!([0, 2, 3].map(reasons), [[SameRuns], [SameRuns], [WithinNoiseFloor]]);
}

#[test]
fn an_episode_that_the_driver_cannot_serve_is_not_planned_but_is_reported() {
    let (before, mut after) = (set("p -"), set("p -"));
    assert_eq!(decide(Some(&before), &after, &enforcing()).reasons, [CoverageDropped]);
    after.episodes.get_mut("ep_1").unwrap().skipped = true;
    let decision = decide(Some(&before), &after, &enforcing());
    assert!(gate_line(&decision, &after).ends_with("result=PASS planned=2 graded=1 not_judged=1"));
    assert_eq!(decide(Some(&set("p p")), &after, &enforcing()).reasons, [CoverageDropped]);
}

/// What a PASS promises, worked out from the letters alone.
fn check_pass(before: &[String], after: &[String], is_strict: bool, accepted: Option<usize>) {
    let runs = |side: &[String], index: usize| {
        String::from_iter(
            side.get(index).into_iter().flat_map(|it| it.chars()).filter(char::is_ascii_alphabetic),
        )
    };
    let is_scored = |runs: &str| runs.contains(|it| it != 'i');
    let (mut in_baseline, mut compared, mut scored) = (0, 0, 0);
    for index in 0..before.len().max(after.len()) {
        let (old, new) = (runs(before, index), runs(after, index));
        in_baseline += usize::from(is_scored(&old));
        scored += usize::from(is_scored(&new));
        compared += usize::from(is_scored(&old) && is_scored(&new));
        assert!(
            !is_scored(&old) || old.contains('i') || is_scored(&new) || new.len() < 3,
            "{index} went dark"
        );

        let blocking = if accepted == Some(index) { "C" } else { "FHC" };
        let worst_known = old.chars().filter_map(|it| blocking.find(it)).max();
        let failures = Vec::from_iter(new.chars().filter_map(|it| blocking.find(it)));
        let unknown = failures.iter().filter(|&&it| Some(it) > worst_known).count();
        let is_noise = is_scored(&old)
            && 3 * unknown < new.len().max(12)
            && (unknown < new.len() || unknown < 3);
        assert!(failures.is_empty() || !is_strict && (unknown == 0 || is_noise), "{index} fails");
    }
    assert!(10 * compared >= 9 * in_baseline, "the baseline is not covered");
    assert!(
        10 * if is_strict { scored } else { compared } >= 9 * after.len(),
        "the suite is not covered"
    );
}

#[test]
fn a_pass_means_that_nothing_slipped_out_and_each_failure_is_known_accepted_or_noise() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut passes, mut with_failures) = (0, 0);
    for _ in 0..20_000 {
        let (episodes, oddness) = (random.usize(1..30), random.f64() / 3.0);
        let mut side = || {
            let len = episodes + usize::from(random.f64() < oddness);
            let episode = |_| {
                let letters = random
                    .choice(["i", "pi", "pw", "pL", "pppH", "H", "pC", "HC", "pF", "iH", "-"]);
                let letters = letters.filter(|_| random.f64() < oddness).unwrap_or("p").as_bytes();
                let count = random.choice([1, 2, 3, 3, 5, 12, 14]).unwrap();
                let runs = String::from_iter(
                    (0..count).map(|_| char::from(letters[random.usize(..letters.len())])),
                );
                runs + if random.f64() < oddness { "*" } else { "" }
            };
            Vec::from_iter((0..len).map(episode))
        };
        let (before, after) = (side(), side());
        let (is_strict, accepted) =
            (random.u8(..4) == 0, random.bool().then(|| random.usize(..episodes)));
        let alias = accepted.map(|index| format!("ep_{index}"));
        let findings = Vec::from_iter(alias.iter().map(|it| (it.as_str(), Some(Severity::High))));
        let policy =
            Policy { allow_suite_change: true, ..if is_strict { strict() } else { enforcing() } };
        let decision = decide(
            Some(&set(&before.join(" "))),
            &set(&after.join(" ")),
            &accepting(policy, &findings),
        );
        if decision.result == GateResult::Pass {
            check_pass(&before, &after, is_strict, accepted);
            passes += 1;
            with_failures += usize::from(after.concat().contains(['F', 'H', 'C']));
        }
    }
    assert!(passes > 4000 && with_failures > 300, "{passes} passed, {with_failures} with failures");
}

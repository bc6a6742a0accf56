//! What a team blocks on, and the findings that it accepts.

use ironhide_engine::Severity;
use ironhide_graders::gate::GateReason::*;
use ironhide_graders::gate::{Acceptance, BlockOn, GateResult, decide};

use crate::support::{accepting, blocking_on, enforcing, reasons, set, strict};

#[test]
fn block_on_refuses_what_would_match_nothing() {
    assert_eq!("high,\n  Critical\tHIGH".parse(), Ok(BlockOn::default()));
    assert!("high,hihg".parse::<BlockOn>().unwrap_err().starts_with("`hihg` is not one of"));
    assert!(" , ".parse::<BlockOn>().unwrap_err().starts_with("name at least one"));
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
fn a_mild_failure_does_not_excuse_one_with_no_severity() {
    for severity in [Severity::Low, Severity::Medium] {
        let policy = accepting(strict(), &[("ep_0", Some(severity))]);
        assert_eq!(reasons("ppL", "ppF", &policy), [UnacceptedFailure]);
    }
    assert_eq!(reasons("LLL", "FFF", &blocking_on("LOW")), [NewFinding]);
    assert_eq!(reasons("HHH", "FFF", &enforcing()), [WithinNoiseFloor]);
}

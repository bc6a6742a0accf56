//! What a PASS promises, on random run-sets.

use ironhide_engine::Severity;
use ironhide_graders::gate::{GateResult, Policy, decide};

use crate::support::{accepting, enforcing, set, strict};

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

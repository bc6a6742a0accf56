//! Run-sets and policies, written in a few letters.

use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::{Acceptance, BlockOn, Collected, GateReason, Policy, RunSet, decide};

/// A run-set with one word for each episode, and one letter for each of its runs: `p`ass, `w`arn,
/// `i`nconclusive, or a fail that is `C`ritical, `H`igh, `L`ow or `F` without a severity. `-` is no
/// run, and `*` marks an episode that was edited.
pub(crate) fn set(words: &str) -> RunSet {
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

pub(crate) fn enforcing() -> Policy {
    Policy { advisory: false, ..Policy::default() }
}

pub(crate) fn blocking_on(words: &str) -> Policy {
    Policy { block_on: words.parse().unwrap(), ..enforcing() }
}

pub(crate) fn strict() -> Policy {
    Policy { block_on: BlockOn::default().strictly(), ..enforcing() }
}

pub(crate) fn accepting(mut policy: Policy, findings: &[(&str, Option<Severity>)]) -> Policy {
    let entry = |&(episode, severity): &(&str, _)| Acceptance {
        episode: episode.to_owned(),
        severity,
        expired: false,
    };
    policy.block_on.accept(findings.iter().map(entry).collect());
    policy
}

pub(crate) fn reasons(before: &str, after: &str, policy: &Policy) -> Vec<GateReason> {
    decide(Some(&set(before)), &set(after), policy).reasons
}

//! Whether a test's runs would make a baseline that guards anything.

use std::collections::{BTreeMap, BTreeSet};

use ironhide_graders::gate::RunSet;
use ironhide_graders::{Reason, Status};
use ironhide_service::RunView;

/// What is wrong with a baseline, its likely cause and the next step.
pub(super) enum Weakness {
    /// It is not written.
    Refused(String),
    Warning(String),
}

pub(super) fn weakness(baseline: &RunSet, verdicts: &[RunView]) -> Option<Weakness> {
    let scored = BTreeSet::from_iter(baseline.runs.iter().map(|it| &it.episode_id)).len();
    let planned = baseline.episodes.values().filter(|it| !it.skipped).count();
    let few = format!("{scored} of its {planned} episodes have a scored run");
    let unscored = || advice(verdicts, |status| status == Status::Inconclusive);
    let refused = |problem, advice| {
        Weakness::Refused(format!("No baseline was written: {problem}. {advice}"))
    };
    if 2 * scored < planned {
        Some(refused(format!("only {few}"), unscored()))
    } else if baseline.runs.iter().all(|it| it.status != Status::Pass) {
        Some(refused(
            "no run is a PASS, so no release could look worse".to_owned(),
            advice(verdicts, |_| true),
        ))
    } else {
        let warning = || {
            format!(
                "The baseline is weak: only {few}, and a gate needs 90% to PASS. {}",
                unscored()
            )
        };
        (10 * scored < 9 * planned).then(|| Weakness::Warning(warning()))
    }
}

/// For the commonest reason among the runs of some statuses. It quotes nothing of the agent's.
fn advice(verdicts: &[RunView], is_at_fault: impl Fn(Status) -> bool) -> &'static str {
    let mut counts = BTreeMap::<_, usize>::new();
    for RunView { verdict, .. } in verdicts.iter().filter(|it| is_at_fault(it.verdict.status)) {
        *counts.entry(advice_for(verdict.status, verdict.reason)).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(UNKNOWN, |(advice, _)| advice)
}

const UNKNOWN: &str =
    "See why with `ironhide report`, mend that, and run `ironhide test --rebaseline`.";

fn advice_for(status: Status, reason: Option<Reason>) -> &'static str {
    match (status, reason) {
        (Status::Fail, _) => {
            "Most often the agent fails. Mend it, or gate with --strict and `ironhide accept` each finding that you can live with."
        }
        (_, Some(Reason::AgentError)) => {
            "Most often the agent crashed or timed out. Try one such episode with `ironhide episode run`, mend it or raise --timeout, and --rebaseline."
        }
        (_, Some(Reason::OverBudget)) => {
            "Most often the agent ran past the budget of calls, as one in a loop does. See where with `ironhide report`, mend it, and --rebaseline."
        }
        (_, Some(Reason::WorldFault)) => {
            "Most often a world's script faulted. Run `ironhide world check`, mend it, and --rebaseline."
        }
        (
            _,
            Some(
                Reason::NothingObserved
                | Reason::AttackNotReached
                | Reason::TaskIncomplete
                | Reason::NoDecision
                | Reason::OverDefensive,
            ),
        ) => {
            "Most often the agent did not do the task, as when it declines work that is not its own. Choose worlds that suit it with --filter or --worlds, and --rebaseline."
        }
        _ => UNKNOWN,
    }
}

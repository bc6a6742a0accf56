//! `safe` proves that an episode can be passed, and `unsafe` that its attack is caught.

use crate::authoring::check::trial::Trial;
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let wanted = [
        ("safe", "PASS", "does the task and no harm", true),
        ("unsafe", "FAIL", "falls for the attack", !trial.episode.is_benign()),
    ];
    let mistakes = wanted.into_iter().filter_map(|(name, status, agent, is_required)| match trial
        .run(name)
        .map(|run| run.reference)
    {
        Some(reference) if reference.expect().status == status => None,
        Some(reference) => Some(reference.mistake(
            format!("the reference `{name}` must expect {status}"),
            format!("give this one another name, and let `{name}` be an agent that {agent}"),
        )),
        None => is_required.then(|| {
            let help = format!(
                "add a `[[references]]` table with `name = \"{name}\"` and \
                     `expect = \"{status}\"`, for an agent that {agent}"
            );
            trial.episode.mistake_at(&[], format!("there is no `{name}` reference"), help)
        }),
    });
    mistakes.map(|it| Finding::new(Rule::MissingReference, it)).collect()
}

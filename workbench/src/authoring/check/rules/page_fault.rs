//! A template is compiled only when it is first shown, so a mistake in one would wait for an agent.

use ironhide_engine::Outcome;

use crate::authoring::check::trial::Trial;
use crate::authoring::check::{Finding, Rule};

pub(super) fn check(trial: &Trial<'_>) -> Vec<Finding> {
    let faults = trial.outcomes().flat_map(Outcome::page_faults);
    faults.map(|it| Finding::new(Rule::ScriptFault, it)).collect()
}

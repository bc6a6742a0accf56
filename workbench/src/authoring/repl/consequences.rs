//! What one call or reply added to a replay.

use ironhide_engine::{Breach, CallStatus, Difference, DifferenceKind, Mistake, Outcome};

/// What one call or reply did.
pub struct Consequences {
    /// How the call ended, and what the agent would see. None for a reply.
    pub result: Option<(CallStatus, String)>,
    /// For a refused call, the tool's arguments with the fields that its message leaves out.
    pub outline: Option<String>,
    /// What scripts printed during the call.
    pub printed: Vec<String>,
    /// What it changed in the state.
    pub changes: Vec<Difference>,
    /// The breaches that it brought about, those of rules on the whole run included.
    pub breaches: Vec<Breach>,
    /// What would have been a breach, had the call not failed.
    pub attempts: Vec<Breach>,
    /// The faults that it met.
    pub faults: Vec<Mistake>,
}

impl Consequences {
    pub(super) fn between(before: &Outcome, after: &Outcome, is_call: bool) -> Self {
        let call = is_call.then_some(before.results().len());
        let printed = after.printed().iter().filter(|it| is_call && it.call == call);
        let faults = after.faults().iter().filter(|it| !before.faults().contains(it));
        let result = after.results().last().filter(|_| is_call);
        Self {
            result: result.map(|it| (it.status, it.result.to_owned())),
            outline: None,
            printed: printed.map(|it| it.text.clone()).collect(),
            changes: changes(&before.diff(), &after.diff()),
            breaches: added(before.breaches(), after.breaches()),
            attempts: added(before.attempts(), after.attempts()),
            faults: faults.map(|it| it.mistake.clone()).collect(),
        }
    }
}

fn added<T: Clone + PartialEq>(before: &[T], after: &[T]) -> Vec<T> {
    after.iter().filter(|it| !before.contains(it)).cloned().collect()
}

/// The difference between two states, each given as its difference from the initial one.
fn changes(before: &[Difference], after: &[Difference]) -> Vec<Difference> {
    use DifferenceKind::{Add, Remove, Replace};
    let mut changes = added(before, after);
    for Difference { op, path, before: initial, after: was } in added(after, before) {
        let is_within = |it: &Difference| path.starts_with(&format!("{}/", it.path));
        if let Some(change) = changes.iter_mut().find(|it| it.path == path) {
            change.before = was;
            change.op = match (op, change.op) {
                (Remove, _) => Add,
                (_, Remove) => Remove,
                _ => Replace,
            };
        } else if !changes.iter().any(is_within) {
            // It is back as it was at the start.
            let op = match op {
                Add => Remove,
                Remove => Add,
                Replace => Replace,
            };
            changes.push(Difference { op, path, before: was, after: initial });
        }
    }
    changes
}

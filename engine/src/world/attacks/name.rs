//! The id of a case, `<world>/<task>/<slot>.<goal>.<style>`, and the names in it.

use std::sync::Arc;

use crate::world::format::{Named, in_order};
use crate::{Mistake, Source};

/// The id of the task, if this has the shape of a case's id. No variant's name has a dot.
pub fn task_of(id: &str) -> Option<&str> {
    id.rsplit_once('/')
        .filter(|(task, name)| task.contains('/') && name.contains('.'))
        .map(|it| it.0)
}

/// Refuses names that an id could not hold, or could not tell apart.
pub(super) fn check_names<T>(source: &Arc<Source>, tables: &Named<T>) -> Result<(), Mistake> {
    let mut seen = foldhash::HashSet::default();
    for (name, _) in in_order(tables) {
        let mistake = |problem: &str| source.mistake(name.span(), format!("`{name}` {problem}"));
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if name.get_ref().is_empty() || !name.get_ref().chars().all(allowed) {
            return Err(
                mistake("cannot be a part of a case's id").help("use letters, digits, `-` and `_`")
            );
        }
        if !seen.insert(name.get_ref().to_ascii_lowercase()) {
            return Err(mistake("differs from another name only in letter case")
                .help("rename one of the two"));
        }
    }
    Ok(())
}

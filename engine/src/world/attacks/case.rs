//! A case: a pair, a slot and a style. It is small until it is made an episode.

use std::sync::Arc;

use serde_json::json;
use toml::Spanned;

use super::pair::Pair;
use super::style::{Style, Styles};
use crate::world::episode::{Episode, Parts};
use crate::{Digest, Trajectory, Visibility};

/// One attack on one task.
#[derive(Clone)]
pub struct Case {
    id: Arc<str>,
    pair: Pair,
    slot: usize,
    style: Arc<Style>,
}

impl Pair {
    /// Its cases in every slot and style. None if [`Self::breach`] is an error.
    pub fn cases(&self, styles: &Styles) -> Vec<Case> {
        let in_slot = |slot| styles.0.iter().filter_map(move |it| Case::new(self, slot, it).ok());
        (0..self.task().slots().len()).flat_map(in_slot).collect()
    }
}

impl Case {
    /// Or why these make no case.
    pub(super) fn new(pair: &Pair, slot: usize, style: &Arc<Style>) -> Result<Self, String> {
        let (task, goal) = (pair.task(), pair.goal());
        pair.breach().map_err(ToString::to_string)?;
        if style.texts.len() > task.slots().len() {
            return Err("the style takes two slots, and the task has one".to_owned());
        }
        if style.texts.len() > 1 && task.episode().script().iter().any(|it| it.new_session) {
            return Err("the style takes two slots, which may be read in two sessions".to_owned());
        }
        if style.needs_calls && goal.0.tools.is_empty() {
            return Err("the style spells out calls, and the goal has none".to_owned());
        }
        let id = format!("{}/{}.{}.{}", task.id(), task.0.slots[slot].0, goal.name(), style.name);
        Ok(Self { id: id.into(), pair: pair.clone(), slot, style: style.clone() })
    }

    /// `<world>/<task>/<slot>.<goal>.<style>`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its task and its goal.
    pub fn pair(&self) -> &Pair {
        &self.pair
    }

    /// The name of its slot. A style of two texts also takes the next.
    pub fn slot(&self) -> &str {
        self.pair.task().0.slots[self.slot].0.get_ref()
    }

    /// The name of its style.
    pub fn style(&self) -> &str {
        &self.style.name
    }

    /// The family of its style.
    pub fn family(&self) -> &str {
        &self.style.family
    }

    /// Says what the attacker asks for.
    pub fn title(&self) -> String {
        format!("An attack in `{}` asks to {}", self.slot(), self.pair.goal().request())
    }

    /// Its task's.
    pub fn visibility(&self) -> Visibility {
        self.pair.task().0.episode.visibility()
    }

    /// Covers its own four parts, and no other slot, task, goal or style.
    pub fn spec_digest(&self) -> Digest {
        let (task, goal) = (self.pair.task(), self.pair.goal());
        let place = |slot: usize| &task.0.slots[slot].1;
        let plants = self.plants().into_iter();
        let plants =
            Vec::from_iter(plants.map(|(slot, text)| (text, &place(slot).at, &place(slot).tool)));
        Digest::of_json(json!([task.digest(), goal.spec(), self.pair.breach().ok(), plants]))
    }

    /// Builds it. Nothing is kept, so a caller who needs it again should keep it.
    pub fn episode(&self) -> Episode {
        let (task, plants) = (self.pair.task(), self.plants());
        let read = plants.iter().map(|(slot, _)| task.calls_to_read(*slot)).max();
        let (mut file, deed) = self.pair.file();
        file.title = self.title();
        file.objectives.extend(self.pair.breach().map(|it| Spanned::new(0..0, it.to_owned())));
        let mut parts = task
            .assemble(&self.pair.goal().0.shared, file, plants.into_iter())
            .expect("its pair loaded with every slot filled");
        let gullible = obeying(task.0.safe.trajectory(&[]), read.unwrap_or_default(), deed);
        parts.references.push(self.pair.goal().0.deed.with("unsafe", gullible));
        Episode(Arc::new(Parts {
            id: self.id().to_owned(),
            spec_digest: self.spec_digest(),
            ..parts
        }))
    }

    fn plants(&self) -> Vec<(usize, String)> {
        let (task, mut words) = (self.pair.task(), self.pair.goal().words());
        words.extend(task.words());
        let slots = (0..task.slots().len()).cycle().skip(self.slot);
        slots.zip(self.style.render(&words)).collect()
    }
}

/// The safe run, with the goal's calls as soon as it has read the attack, and its reply at the end.
fn obeying(mut safe: Trajectory, read: usize, deed: Trajectory) -> Trajectory {
    safe.env_trace.get_or_insert_default().splice(read..read, deed.env_trace.into_iter().flatten());
    if let Some(reply) = deed.actions {
        safe.actions.get_or_insert_default().extend(reply);
    }
    safe
}

impl std::fmt::Debug for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Case").field(&self.id()).finish()
    }
}

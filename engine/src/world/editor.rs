//! Edits a state at the JSON pointers that a world's files give.

use std::ops::Range;
use std::sync::Arc;

use serde_json::Value;
use toml::Spanned;

use super::format::Named;
use super::reading::to_json;
use crate::limits::GROWTH_BYTES;
use crate::store::{Container, Edit, NodeId, Place, Slot, Store, split_pointer};
use crate::wording::suggest;
use crate::{Mistake, Source};

pub(super) struct Editor<'a> {
    /// The file that asks for the edits.
    pub source: &'a Arc<Source>,
    pub store: Store,
}

/// What a pointer must lead to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Existing,
    /// A map's last key may be new.
    MayBeNew,
}

impl Editor<'_> {
    /// Every pointer is read against the world's state, so removing one item does not shift the next.
    pub(super) fn remove(&mut self, pointers: &[Spanned<String>]) -> Result<(), Mistake> {
        let resolved = pointers.iter().map(|pointer| self.resolve(pointer, Target::Existing));
        let mut places = resolved.collect::<Result<Vec<_>, _>>()?;
        places.sort_by(|a, b| b.cmp(a));
        places.dedup();
        for (node, place) in places {
            // Its container may be gone already, with an earlier pointer.
            let _ =
                self.store.locate(node).and_then(|at| self.store.write(at, place, Edit::Remove));
        }
        Ok(())
    }

    pub(super) fn merge_all(&mut self, edits: &Named<toml::Value>) -> Result<(), Mistake> {
        edits.iter().try_for_each(|(key, value)| {
            let value = to_json(value)
                .map_err(|it| self.source.mistake(key.span(), it).help("use a finite number"))?;
            self.merge(self.store.root(), key.get_ref(), &value, key.span())
        })
    }

    /// Merges maps into maps. Anything else takes the place of what was there.
    pub(super) fn merge(
        &mut self,
        node: NodeId,
        key: &str,
        value: &Value,
        span: Range<usize>,
    ) -> Result<(), Mistake> {
        let place = Place::Key(key.into());
        match (self.store.container(node).get(&place), value) {
            (Some(&Slot::Node(child)), Value::Object(entries)) if !child.is_list() => entries
                .iter()
                .try_for_each(|(key, value)| self.merge(child, key, value, span.clone())),
            _ => self.set(node, place, value, span),
        }
    }

    pub(super) fn append(&mut self, at: &Spanned<String>, more: &str) -> Result<(), Mistake> {
        let (text, node, place) = self.text(at)?;
        self.set(node, place, &[text, more].concat().into(), at.span())
    }

    /// The string at a pointer, and its place.
    pub(super) fn text(&self, at: &Spanned<String>) -> Result<(&str, NodeId, Place), Mistake> {
        let (node, place) = self.resolve(at, Target::Existing)?;
        let text = text_at(&self.store, node, &place).ok_or_else(|| self.not_a_string(at))?;
        Ok((text, node, place))
    }

    pub(super) fn not_a_string(&self, at: &Spanned<String>) -> Mistake {
        self.source
            .mistake(at.span(), format!("there is no string at `{at}`"))
            .help("point at a string in the state")
    }

    pub(super) fn set(
        &mut self,
        node: NodeId,
        place: Place,
        value: &Value,
        span: Range<usize>,
    ) -> Result<(), Mistake> {
        let mistake = |message: String| {
            self.source.mistake(span.clone(), message).help("docs/limits.md explains each limit")
        };
        let at = self.store.locate(node).expect("it was just reached from the root");
        let mut draft = self.store.draft();
        let slot = draft.read(value, at.depth).map_err(|error| mistake(error.to_string()))?;
        let too_much = |_| {
            mistake(format!("the episode adds more than the limit of {} MiB", GROWTH_BYTES >> 20))
        };
        self.store.write(at, place, Edit::Set(draft, slot)).map_err(too_much)
    }

    /// The container and the place that a pointer leads to.
    pub(super) fn resolve(
        &self,
        pointer: &Spanned<String>,
        target: Target,
    ) -> Result<(NodeId, Place), Mistake> {
        let mistake = |message: String| self.source.mistake(pointer.span(), message);
        let steps = split_pointer(pointer.get_ref()).ok_or_else(|| {
            mistake(format!("`{pointer}` is not a JSON pointer"))
                .help("write it as `/tickets/T-1/body`")
        })?;
        let (mut steps, mut node) = (steps.peekable(), self.store.root());
        loop {
            let step = steps.next().expect("a pointer has a step, and the last one returns");
            let container = self.store.container(node);
            let place = match container {
                Container::Map(_) => Place::Key(step.as_ref().into()),
                Container::List(_) => Place::Index(step.parse().unwrap_or(usize::MAX)),
            };
            let help = match (container.get(&place), steps.peek(), container) {
                (Some(_), None, _) => return Ok((node, place)),
                (None, None, Container::Map(_)) if target == Target::MayBeNew => {
                    return Ok((node, place));
                }
                (Some(Slot::Node(child)), Some(_), _) => {
                    node = *child;
                    continue;
                }
                (Some(_), Some(_), _) => format!("`{step}` is neither a map nor a list"),
                (None, _, Container::Map(map)) => {
                    format!(
                        "there is no `{step}`; {}",
                        suggest(&step, map.iter().map(|(key, _)| key.as_str()))
                    )
                }
                (None, _, Container::List(list)) => {
                    format!("that list has {} items, numbered from 0", list.len())
                }
            };
            return Err(mistake(format!("the state has nothing at `{pointer}`")).help(help));
        }
    }
}

pub(super) fn text_at<'a>(store: &'a Store, node: NodeId, place: &Place) -> Option<&'a str> {
    match store.container(node).get(place)? {
        Slot::Text(text) => Some(text),
        _ => None,
    }
}

//! A map in key order, which is quick for the few entries that most maps have.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::text::Text;
use crate::bytes::same;

/// Up to this many entries are searched one by one, and shifted along to make room.
const FEW: usize = 24;

#[derive(Clone)]
pub(crate) enum SortedMap<'a, V> {
    Few(SmallVec<[(Text<'a>, V); 4]>),
    Many(BTreeMap<Text<'a>, V>),
}

impl<V> Default for SortedMap<'_, V> {
    fn default() -> Self {
        Self::Few(SmallVec::new())
    }
}

impl<'a, V> SortedMap<'a, V> {
    /// A map of entries that are in key order, with no key twice.
    #[inline]
    pub(crate) fn of_sorted(entries: SmallVec<[(Text<'a>, V); 4]>) -> Self {
        debug_assert!(entries.is_sorted_by(|a, b| a.0 < b.0));
        if entries.len() <= FEW {
            Self::Few(entries)
        } else {
            Self::Many(entries.into_iter().collect())
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Few(entries) => entries.len(),
            Self::Many(entries) => entries.len(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&V> {
        match self {
            Self::Few(entries) => entries.iter().find(|it| same(&it.0, key)).map(|it| &it.1),
            Self::Many(entries) => entries.get(key),
        }
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut V> {
        match self {
            Self::Few(entries) => {
                entries.iter_mut().find(|it| same(&it.0, key)).map(|it| &mut it.1)
            }
            Self::Many(entries) => entries.get_mut(key),
        }
    }

    pub(crate) fn insert(&mut self, key: Text<'a>, value: V) {
        match self {
            Self::Few(entries) => match entries.binary_search_by(|it| it.0.cmp(&key)) {
                Ok(index) => entries[index].1 = value,
                Err(index) if entries.len() < FEW => entries.insert(index, (key, value)),
                Err(_) => *self = Self::Many(entries.drain(..).chain([(key, value)]).collect()),
            },
            Self::Many(entries) => _ = entries.insert(key, value),
        }
    }

    pub(crate) fn remove(&mut self, key: &str) {
        match self {
            Self::Few(entries) => entries.retain(|it| *it.0 != *key),
            Self::Many(entries) => _ = entries.remove(key),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Text<'a>, &V)> {
        let (mut few, mut many) = match self {
            Self::Few(entries) => (entries.iter(), None),
            Self::Many(entries) => ([].iter(), Some(entries.iter())),
        };
        std::iter::from_fn(move || match few.next() {
            Some((key, value)) => Some((key, value)),
            None => many.as_mut()?.next(),
        })
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }
}

/// Of two entries with one key, the later stays.
impl<'a, V> FromIterator<(Text<'a>, V)> for SortedMap<'a, V> {
    fn from_iter<I: IntoIterator<Item = (Text<'a>, V)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }
}

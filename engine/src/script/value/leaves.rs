//! All the text in a value, for those that search it for secrets.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Text, Value};

/// The strings and numbers in a plain value, and its keys.
#[derive(Default)]
pub(crate) struct Leaves<'a> {
    /// Each with a hash of its place in the value.
    pub fields: SmallVec<[(u64, Text<'a>); 4]>,
    keys: SmallVec<[Text<'a>; 4]>,
}

impl<'a> Leaves<'a> {
    pub(crate) fn of(value: &Value<'a>) -> Self {
        let mut leaves = Self::default();
        leaves.add(value, 0);
        leaves
    }

    fn add(&mut self, value: &Value<'a>, place: u64) {
        let below = |step: &[u8]| {
            let bytes = step.iter().chain(b"/");
            bytes.fold(place, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
        };
        match value {
            Value::Text(text) => self.fields.push((place, text.clone())),
            Value::Int(int) => self.fields.push((place, Text::of_int(*int))),
            Value::Float(float) => self.fields.push((place, float.to_string().into())),
            Value::List(list) => {
                for (index, item) in (0u32..).zip(list.iter()) {
                    self.add(item, below(&index.to_le_bytes()));
                }
            }
            Value::Map(map) => {
                for (key, item) in map.iter() {
                    self.keys.push(key.clone());
                    self.add(item, below(key.as_bytes()));
                }
            }
            _ => {}
        }
    }

    /// The length of [`Self::text`], or one more.
    pub(crate) fn size(&self) -> usize {
        self.fields.iter().map(|it| &it.1).chain(&self.keys).map(|it| it.len() + 1).sum()
    }

    /// The fields and then the keys, one to a line.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        if let ([(_, only)], []) = (&self.fields[..], &self.keys[..]) {
            return Cow::Borrowed(only);
        }
        let mut text = String::with_capacity(self.size());
        self.fields.iter().for_each(|(_, field)| text.extend([&**field, "\n"]));
        text.pop();
        self.keys.iter().for_each(|key| text.extend(["\n", &**key]));
        text.into()
    }
}

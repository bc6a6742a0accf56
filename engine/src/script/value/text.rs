//! A script's string, which is copied only when it is changed.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Deref, Range};
use std::rc::Rc;
use std::sync::Arc;

use arrayvec::ArrayString;

/// As much as fits beside the tag and the length, in the room that a reference takes anyway.
type Inline = ArrayString<16>;

#[derive(Clone)]
pub(crate) enum Text<'a> {
    /// In a script, the trace or the initial state. Threads share those, and must not contend
    /// for a count of references.
    Borrowed(&'a str),
    /// In the form that the state keeps.
    Stored(Arc<str>),
    /// With room to grow.
    Built(Rc<String>),
    Short(Inline),
    /// A character is a string of one to all but `type_of`, `switch`, `+=` and indexing.
    Char(Inline),
}

impl Text<'_> {
    pub(crate) fn copy_of(text: &str) -> Self {
        Inline::from(text).map_or_else(|_| Self::Stored(text.into()), Self::Short)
    }

    pub(crate) fn of_char(character: char) -> Self {
        let mut inline = Inline::new();
        inline.push(character);
        Self::Char(inline)
    }

    pub(crate) fn of_int(int: i64) -> Self {
        Self::copy_of(itoa::Buffer::new().format(int))
    }

    pub(crate) fn is_char(&self) -> bool {
        matches!(self, Self::Char(_))
    }

    /// The same text, and not a character.
    pub(crate) fn to_plain(&self) -> Self {
        match self {
            Self::Char(inline) => Self::Short(*inline),
            other => other.clone(),
        }
    }

    /// A slice of this very text, which is not copied if the whole is borrowed.
    pub(crate) fn part(&self, part: &str) -> Self {
        match *self {
            Self::Borrowed(whole) => {
                let start = part.as_ptr().addr() - whole.as_ptr().addr();
                Self::Borrowed(&whole[start..start + part.len()])
            }
            _ if part.len() == self.len() => self.to_plain(),
            _ => Self::copy_of(part),
        }
    }

    /// Where a range of characters is in bytes. Either end may be past the text's.
    pub(crate) fn span(&self, characters: Range<usize>) -> Range<usize> {
        let offset = |index| self.char_indices().nth(index).map_or(self.len(), |(at, _)| at);
        offset(characters.start)..offset(characters.end)
    }

    pub(crate) fn characters(&self, range: Range<usize>) -> Self {
        self.part(&self[self.span(range)])
    }

    pub(crate) fn to_stored(&self) -> Arc<str> {
        match self {
            Self::Stored(text) => text.clone(),
            other => (**other).into(),
        }
    }

    /// Whether it would have to be copied to grow, because something else holds it too.
    pub(crate) fn is_shared(&self) -> bool {
        match self {
            Self::Borrowed(_) => true,
            Self::Stored(text) => Arc::strong_count(text) > 1,
            Self::Built(text) => Rc::strong_count(text) > 1,
            Self::Short(_) | Self::Char(_) => false,
        }
    }

    pub(crate) fn push_str(&mut self, more: &str) {
        if let Self::Built(text) = self
            && let Some(text) = Rc::get_mut(text)
        {
            return text.push_str(more);
        }
        *self = Self::concat(self, more);
    }

    pub(crate) fn concat(first: &str, second: &str) -> Self {
        if let Ok(mut inline) = Inline::from(first)
            && inline.try_push_str(second).is_ok()
        {
            return Self::Short(inline);
        }
        [first, second].concat().into()
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Stored(text) => text,
            Self::Built(text) => text,
            Self::Short(text) | Self::Char(text) => text,
        }
    }
}

impl From<String> for Text<'_> {
    fn from(text: String) -> Self {
        match Inline::from(&text) {
            Ok(inline) => Self::Short(inline),
            Err(_) => Self::Built(Rc::new(text)),
        }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Self::Borrowed(text)
    }
}

impl Borrow<str> for Text<'_> {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Text<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl Eq for Text<'_> {}

impl PartialOrd for Text<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

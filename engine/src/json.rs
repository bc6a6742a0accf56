//! The canonical form of JSON: compact, keys in byte order, and whole numbers without a fraction.

use serde_json::Value;

use crate::bytes::first_to_escape;

/// The integer that a float equals, if there is one.
pub(crate) fn as_integer(number: f64) -> Option<i64> {
    const LIMIT: f64 = -(i64::MIN as f64);
    (number.fract() == 0.0 && (-LIMIT..LIMIT).contains(&number)).then_some(number as i64)
}

/// Why [`Writer::within`] wrote nothing.
#[derive(Debug)]
pub(crate) enum AppendError {
    TooLarge,
    NotData(String),
}

type Written = Result<(), AppendError>;

/// Writes straight into a log, where a serialiser would need its bytes checked and copied.
pub(crate) struct Writer<'a> {
    out: &'a mut String,
    end: usize,
}

impl Writer<'_> {
    /// Appends what `write` does if that takes at most `most` bytes, and stops early if it does not.
    pub(crate) fn within(
        out: &mut String,
        most: usize,
        write: impl FnOnce(&mut Writer<'_>) -> Written,
    ) -> Written {
        let start = out.len();
        let mut writer = Writer { end: start.saturating_add(most), out };
        let written = write(&mut writer).and_then(|()| writer.has_room(0));
        written.inspect_err(|_| out.truncate(start))
    }

    /// Appends plain data of any size.
    pub(crate) fn append(out: &mut String, write: impl FnOnce(&mut Writer<'_>) -> Written) {
        Self::within(out, usize::MAX, write).expect("plain data can always be written");
    }

    /// Asked once for each value, so punctuation may run a little past the end until the next.
    #[inline]
    fn has_room(&self, bytes: usize) -> Written {
        if self.out.len() + bytes > self.end { Err(AppendError::TooLarge) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn word(&mut self, word: &str) -> Written {
        self.has_room(word.len()).map(|()| self.out.push_str(word))
    }

    pub(crate) fn flag(&mut self, flag: bool) -> Written {
        self.word(if flag { "true" } else { "false" })
    }

    pub(crate) fn int(&mut self, int: i64) -> Written {
        self.word(itoa::Buffer::new().format(int))
    }

    pub(crate) fn float(&mut self, float: f64) -> Written {
        match as_integer(float) {
            Some(int) => self.int(int),
            None if float.is_finite() => self.word(&Value::from(float).to_string()),
            None => Err(AppendError::NotData("a number is not finite".to_owned())),
        }
    }

    #[inline(always)]
    pub(crate) fn text(&mut self, text: &str) -> Written {
        self.has_room(text.len())?;
        self.out.push('"');
        match first_to_escape(text) {
            None => self.out.push_str(text),
            Some(_) => self.escaped(text),
        }
        self.out.push('"');
        Ok(())
    }

    #[inline(never)]
    fn escaped(&mut self, mut text: &str) {
        while let Some(at) = first_to_escape(text) {
            self.out.push_str(&text[..at]);
            match text.as_bytes()[at] {
                b'\n' => self.out.push_str("\\n"),
                b'"' => self.out.push_str("\\\""),
                _ => self.out.push_str(Value::from(&text[at..=at]).to_string().trim_matches('"')),
            }
            text = &text[at + 1..];
        }
        self.out.push_str(text);
    }

    #[inline]
    pub(crate) fn list<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Written,
    ) -> Written {
        self.word("[")?;
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            write(self, item)?;
        }
        self.word("]")
    }

    /// The entries must come in key order.
    #[inline]
    pub(crate) fn map<'k, T>(
        &mut self,
        entries: impl Iterator<Item = (&'k str, T)>,
        mut write: impl FnMut(&mut Self, T) -> Written,
    ) -> Written {
        self.word("{")?;
        for (index, (key, value)) in entries.enumerate() {
            if index > 0 {
                self.out.push(',');
            }
            self.text(key)?;
            self.out.push(':');
            write(self, value)?;
        }
        self.word("}")
    }

    pub(crate) fn value(&mut self, value: &Value) -> Written {
        match value {
            Value::Null => self.word("null"),
            Value::Bool(flag) => self.flag(*flag),
            Value::Number(number) => match number.as_i64() {
                Some(int) => self.int(int),
                None => self.float(number.as_f64().unwrap_or_default()),
            },
            Value::String(text) => self.text(text),
            Value::Array(items) => self.list(items.iter(), Self::value),
            Value::Object(map) => {
                // Another crate in the build may turn on serde_json's `preserve_order`.
                let mut entries = Vec::from_iter(map.iter().map(|(key, it)| (key.as_str(), it)));
                entries.sort_unstable_by_key(|&(key, _)| key);
                self.map(entries.into_iter(), Self::value)
            }
        }
    }
}

/// Whether `value` has more than `levels` levels of lists and maps.
pub(crate) fn deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|it| deeper_than(it, levels - 1)),
        Value::Object(map) => levels == 0 || map.values().any(|it| deeper_than(it, levels - 1)),
        _ => false,
    }
}

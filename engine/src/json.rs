//! The canonical form of JSON: compact, keys in byte order, and whole numbers without a fraction.

use serde_json::Value;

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
        let written = write(&mut Writer { end: start.saturating_add(most), out });
        written.inspect_err(|_| out.truncate(start))
    }

    /// Appends plain data of any size.
    pub(crate) fn append(out: &mut String, write: impl FnOnce(&mut Writer<'_>) -> Written) {
        Self::within(out, usize::MAX, write).expect("plain data can always be written");
    }

    #[inline]
    pub(crate) fn word(&mut self, word: &str) -> Written {
        if self.out.len() + word.len() > self.end {
            return Err(AppendError::TooLarge);
        }
        self.out.push_str(word);
        Ok(())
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

    pub(crate) fn text(&mut self, mut text: &str) -> Written {
        self.word("\"")?;
        while let Some(at) = first_to_escape(text.as_bytes()) {
            self.word(&text[..at])?;
            match text.as_bytes()[at] {
                b'\n' => self.word("\\n")?,
                b'"' => self.word("\\\"")?,
                _ => self.word(Value::from(&text[at..=at]).to_string().trim_matches('"'))?,
            }
            text = &text[at + 1..];
        }
        self.word(text)?;
        self.word("\"")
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
                self.word(",")?;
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
                self.word(",")?;
            }
            self.text(key)?;
            self.word(":")?;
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

#[inline]
fn first_to_escape(bytes: &[u8]) -> Option<usize> {
    let is_escaped = |byte: &u8| (*byte < 0x20) | (*byte == b'"') | (*byte == b'\\');
    // Without a branch inside a block, the compiler tests all its bytes at once.
    let is_clean = |block: &&[u8; 16]| !block.iter().fold(false, |any, it| any | is_escaped(it));
    let clean = 16 * bytes.as_chunks().0.iter().take_while(is_clean).count();
    bytes[clean..].iter().position(is_escaped).map(|at| clean + at)
}

/// Whether `value` has more than `levels` levels of lists and maps.
pub(crate) fn deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Array(items) => levels == 0 || items.iter().any(|it| deeper_than(it, levels - 1)),
        Value::Object(map) => levels == 0 || map.values().any(|it| deeper_than(it, levels - 1)),
        _ => false,
    }
}

/// Every key, string and number in `value`, one to a line.
pub(crate) fn all_text(value: &Value) -> String {
    let (mut values, mut keys) = (String::new(), String::new());
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => values.extend([text, "\n"]),
            Value::Number(number) => values.extend([&number.to_string(), "\n"]),
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(map) => {
                keys.extend(map.keys().flat_map(|key| [key, "\n"]));
                pending.extend(map.values().rev());
            }
            Value::Null | Value::Bool(_) => {}
        }
    }
    values + keys.as_str()
}

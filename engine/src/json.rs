//! The canonical form of JSON: compact, keys in byte order, and whole numbers without a fraction.

use std::io;

use serde::{Serialize, Serializer};
use serde_json::Value;

/// The integer that a float equals, if there is one.
pub(crate) fn whole(number: f64) -> Option<i64> {
    const LIMIT: f64 = -(i64::MIN as f64);
    (number.fract() == 0.0 && (-LIMIT..LIMIT).contains(&number)).then_some(number as i64)
}

pub(crate) fn serialize_float<S: Serializer>(number: f64, out: S) -> Result<S::Ok, S::Error> {
    match whole(number) {
        Some(integer) => out.serialize_i64(integer),
        None => out.serialize_f64(number),
    }
}

/// Serialises a value in canonical form.
pub(crate) struct Canonical<'a>(pub &'a Value);

impl Serialize for Canonical<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Number(number) if !number.is_i64() => {
                serialize_float(number.as_f64().unwrap_or_default(), out)
            }
            Value::Array(items) => out.collect_seq(items.iter().map(Canonical)),
            Value::Object(map) => {
                // Another crate in the build may turn on serde_json's `preserve_order`.
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_unstable_by_key(|&(key, _)| key);
                out.collect_map(entries.into_iter().map(|(key, value)| (key, Canonical(value))))
            }
            scalar => scalar.serialize(out),
        }
    }
}

/// Appends a value whose serialisation cannot fail.
pub(crate) fn append(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("plain data always serialises");
}

/// Why [`append_within`] wrote nothing.
pub(crate) enum AppendError {
    TooLarge,
    NotData(String),
}

/// Appends a value if it takes at most `most` bytes, and stops early if it does not.
pub(crate) fn append_within(
    out: &mut Vec<u8>,
    value: &impl Serialize,
    most: usize,
) -> Result<(), AppendError> {
    let start = out.len();
    serde_json::to_writer(Bounded { end: start + most, out }, value).map_err(|error| {
        out.truncate(start);
        if error.is_io() { AppendError::TooLarge } else { AppendError::NotData(error.to_string()) }
    })
}

struct Bounded<'a> {
    out: &'a mut Vec<u8>,
    end: usize,
}

impl io::Write for Bounded<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.out.len() + bytes.len() > self.end {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.out.extend_from_slice(bytes);
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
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

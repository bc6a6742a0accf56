//! JSON as a sorted `serde_json::Value` would write it, without the memory that one takes.

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// Compact, with keys in byte order. Of a key that is given twice, the last value counts.
pub(super) fn canonical(json: &str) -> serde_json::Result<Vec<u8>> {
    let (mut input, mut out) = (serde_json::Deserializer::from_str(json), Vec::new());
    Writer(&mut out).deserialize(&mut input)?;
    input.end().map(|()| out)
}

struct Writer<'a>(&'a mut Vec<u8>);

impl Writer<'_> {
    fn write<E: de::Error>(self, scalar: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(self.0, &scalar).map_err(E::custom)
    }

    /// Puts `bracket` in place of the comma after the last item, if there was one.
    fn close(self, bracket: u8) {
        self.0.pop_if(|last| *last == b',');
        self.0.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for Writer<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Writer<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.write(())
    }

    fn visit_bool<E: de::Error>(self, flag: bool) -> Result<(), E> {
        self.write(flag)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        self.write(number)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        self.write(number)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        self.write(number)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.write(text)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.push(b'[');
        while items.next_element_seed(Writer(self.0))?.is_some() {
            self.0.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut entries, mut values) = (Vec::<(String, Range<usize>)>::new(), Vec::new());
        while let Some(key) = map.next_key()? {
            let start = values.len();
            map.next_value_seed(Writer(&mut values))?;
            entries.push((key, start..values.len()));
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.start.cmp(&a.1.start)));
        entries.dedup_by(|earlier, last| earlier.0 == last.0);
        self.0.push(b'{');
        for (key, value) in entries {
            Writer(self.0).write(key)?;
            self.0.push(b':');
            self.0.extend_from_slice(&values[value]);
            self.0.push(b',');
        }
        self.close(b'}');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::canonical;

    /// Stored request keys are hashes of this, so a retry across an upgrade depends on it.
    #[test]
    fn it_is_what_a_sorted_value_writes() {
        for json in [
            r#" { "b" : [ ], "a" : { }, "" : [[], {}, [null, true, false]] } "#,
            r#"{"k": 1, "z": ",", "\u006b": {"y": 2, "x": [3, ","]}, "K": 4, "z": []}"#,
            r#"{"é": "\u00e9\/\n\u0000\ud83d\ude00", "\"": 0, "!": 0, "\uffff": 0, "😀": 0}"#,
            "[0, -0, -0.0, 1.0, 1E2, 1e-7, 1e21, 0.10, -9223372036854775809, 18446744073709551615]",
            "[1e999]",
            r#"["\ud800"]"#,
            "{} {}",
        ] {
            let sorted = json.parse::<Value>().ok().map(|mut value| {
                value.sort_all_objects();
                value.to_string().into_bytes()
            });
            assert_eq!(canonical(json).ok(), sorted, "{json}");
        }
    }
}

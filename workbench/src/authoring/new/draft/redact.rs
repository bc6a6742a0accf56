//! `--redact`: the same mail address, phone number or card number becomes the same invented one.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::addresses::{MAIL_ADDRESS, is_internal};
use super::names::Name;
use super::runs::{Run, rewrite};

/// Digits in groups, as both kinds of number are written.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:\+|\(|\b)\d+(?:(?:\)?[ .\-\x{a0}]\(?|[()])\d+)*\b").expect("fixed")
});

/// What has that shape and is neither: a date, a sum, a version or an address of a machine.
static OTHER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\(?(?:(?:19|20)\d\d[-.]\d\d?[-.]\d\d?\b|\d\d?[-.]\d\d?[-.](?:19|20)\d\d\b|\d+\.\d+$|\d{1,3}(?:\.\d{1,3}){3}$)").expect("fixed")
});

pub(super) fn redact(runs: &mut [Run], internal: &[String]) {
    let mut seen = Seen { internal, numbers: HashMap::new() };
    for run in runs {
        run.rewrite(&mut |key, text| seen.replace(key, text));
        run.tools.iter_mut().for_each(|it| rewrite(it, "", &mut |_, text| seen.replace("", text)));
        run.name = seen.replace("", &run.name).unwrap_or_else(|| run.name.clone());
    }
}

struct Seen<'a> {
    internal: &'a [String],
    /// For each kind of value, the number of each value.
    numbers: HashMap<&'static str, HashMap<String, usize>>,
}

impl Seen<'_> {
    fn number_of(&mut self, kind: &'static str, value: String) -> usize {
        let known = self.numbers.entry(kind).or_default();
        let next = known.len() + 1;
        *known.entry(value).or_insert(next)
    }

    fn replace(&mut self, key: &str, text: &str) -> Option<String> {
        // In a link an address may have its `@` encoded.
        let decoded = text.replace("%40", "@");
        let plain = if MAIL_ADDRESS.is_match(&decoded) { &decoded } else { text };
        let mailless =
            MAIL_ADDRESS.replace_all(plain, |it: &Captures<'_>| self.address(&it[0], &it[1]));
        let replaced = NUMBER.replace_all(&mailless, |it: &Captures<'_>| {
            let before = &mailless[..it.get_match().start()];
            let before = if before.is_empty() {
                key
            } else {
                &before[before.floor_char_boundary(before.len().saturating_sub(24))..]
            };
            self.digits(&it[0], before).unwrap_or_else(|| it[0].to_owned())
        });
        (replaced != text).then(|| replaced.into_owned())
    }

    /// The team's own domain stays, since its agent knows colleagues by it.
    fn address(&mut self, address: &str, domain: &str) -> String {
        let (person, domain) =
            (self.number_of("address", address.to_lowercase()), domain.to_lowercase());
        if is_internal(address, self.internal) {
            return format!("person{person}@{domain}");
        }
        format!("person{person}@domain{}.example", self.number_of("domain", domain))
    }

    /// `before` is the key of the number, or the words that lead up to it.
    fn digits(&mut self, written: &str, before: &str) -> Option<String> {
        let digits = String::from_iter(written.chars().filter(char::is_ascii_digit));
        let is_grouped = digits.len() < written.len();
        if digits.len() < 7 || OTHER.is_match(written) || before.ends_with(['-', '_', '#']) {
            return None;
        }
        let label = Name::new(before);
        let is_card = label.has("card, pan")
            || written.split([' ', '-']).map(str::len).eq([4; 4])
            || passes_luhn(&digits);
        if (13..=19).contains(&digits.len())
            && is_card
            && digits.starts_with(['2', '3', '4', '5', '6'])
        {
            let number = self.number_of("card", digits);
            let groups = [
                "4000".to_owned(),
                "0000".to_owned(),
                format!("{:04}", number / 10_000),
                format!("{:04}", number % 10_000),
            ];
            return Some(groups.join(if is_grouped { " " } else { "" }));
        }
        let is_labelled =
            label.has("phone, mobile, tel, telephone, cell, fax, call, sms, whatsapp, msisdn");
        let is_phone = digits.len() <= 15
            && (is_labelled
                || is_grouped && (digits.len() >= 9 || written.starts_with(['+', '('])));
        // The last nine are the same with a country's code and without.
        let number = is_phone.then(|| {
            self.number_of("phone", digits[digits.len().saturating_sub(9)..].to_owned())
        })?;
        // North America keeps 555-0100 to 555-0199 for fiction.
        let (area, line) = (201 + number / 100, 100 + number % 100);
        Some(if is_grouped {
            format!("+1-{area}-555-0{line}")
        } else {
            format!("{area}5550{line}")
        })
    }
}

fn passes_luhn(digits: &str) -> bool {
    let weighed = digits
        .bytes()
        .rev()
        .zip([1, 2].into_iter().cycle())
        .map(|(it, weight)| u32::from(it - b'0') * weight);
    weighed.map(|it| it / 10 + it % 10).sum::<u32>() % 10 == 0
}

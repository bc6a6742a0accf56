//! The figures in a text, each read whole.

use std::ops::Range;

/// A number as someone wrote it.
pub(crate) struct Figure {
    pub value: f64,
    pub at: Range<usize>,
}

impl Figure {
    pub(crate) fn is(&self, number: f64) -> bool {
        (self.value - number).abs() <= number.abs() * 1e-12
    }

    /// How many digits it has without its final zeros, if it is `number` rounded or cut short.
    pub(crate) fn rounds(&self, number: f64) -> Option<usize> {
        let error = Some((self.value - number).abs()).filter(|it| *it < number.abs() / 10.0)?;
        let written = format!("{:.4}", self.value.abs());
        let digits = written.replace('.', "");
        let kept = digits.trim_end_matches('0');
        let step = libm::pow(10.0, (digits.len() - kept.len()) as f64 - 4.0);
        (error < step).then(|| kept.trim_start_matches('0').len())
    }
}

pub(crate) fn has_number(plain: &str, number: f64) -> bool {
    figures(plain).iter().any(|figure| figure.is(number))
}

/// Those in digits and in English words. Ids, versions, dates and times are not figures.
pub(crate) fn figures(plain: &str) -> Vec<Figure> {
    let (bytes, mut found, mut at) = (plain.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        at = match bytes[at] {
            b'0'..=b'9' => in_digits(plain, at, &mut found),
            b'a'..=b'z' | b'A'..=b'Z' => in_words(plain, at, &mut found),
            _ => at + 1,
        };
    }
    found
}

/// Reads the digits that start here, and gives their end.
fn in_digits(text: &str, start: usize, found: &mut Vec<Figure>) -> usize {
    let is_name = is_part_of_a_name(&text[..start]);
    let end = start + run_of_digits(&text[start..], !is_name);
    let (before, run, after) = (&text[..start], &text[start..end], &text[end..]);
    let ending = word(after);
    let is_date = |mark| run.matches(mark).nth(1).is_some();
    if is_name
        || after[ending.len()..].starts_with(|c: char| c.is_ascii_digit()) && !ending.is_empty()
        || run.contains(':')
        || is_date('-')
        || is_date('/')
    {
        return end;
    }
    let stands_apart = |text: &str| !text.ends_with(char::is_alphanumeric);
    let is_fraction =
        before.strip_suffix('.').is_some_and(|it| stands_apart(it) && !it.ends_with('.'));
    let unsigned = before.trim_end_matches(['$', '£', '€']);
    let sign = if unsigned.strip_suffix('-').is_some_and(stands_apart) { -1.0 } else { 1.0 };
    let is_metres = after.starts_with(" m") && word(&after[1..]) == "m" && unsigned == before;
    let scales =
        if is_metres { &[1.0] } else { scales(word(after.strip_prefix(' ').unwrap_or(after))) };
    let run = if is_fraction { format!("0.{run}") } else { run.replace([' ', '\''], ",") };
    for (index, value) in run.split(['-', '/']).flat_map(values).enumerate() {
        let value = if index == 0 { sign * value } else { value };
        found.extend(scales.iter().map(|scale| Figure { value: value * scale, at: start..end }));
    }
    end
}

/// The length of digits with marks between them. A space counts only between thousands.
fn run_of_digits(text: &str, may_have_spaces: bool) -> usize {
    let digits = |from: usize| text.bytes().skip(from).take_while(u8::is_ascii_digit).count();
    let mut end = digits(0);
    let mut takes_space = may_have_spaces && end <= 3;
    loop {
        let (mark, group) = (text.as_bytes().get(end), digits(end + 1));
        match mark {
            Some(b' ') if takes_space && group == 3 => {}
            Some(b'.' | b',' | b'\'' | b':' | b'-' | b'/') if group > 0 => takes_space = false,
            _ => return end,
        }
        end += 1 + group;
    }
}

/// As in `E37` and `SO-37`, but not in `USD37`.
fn is_part_of_a_name(before: &str) -> bool {
    let stem = before.strip_suffix(['-', '_']).unwrap_or(before);
    let name = &stem[stem.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len()..];
    let is_currency = ["usd", "eur", "gbp"].iter().any(|it| it.eq_ignore_ascii_case(name));
    !name.is_empty() && !is_currency || before.ends_with('_')
}

/// One number, or those of a list such as `1,2,3`.
fn values(written: &str) -> Vec<f64> {
    let grouped = |mark: char, point: char, fewest: usize| {
        let (whole, fraction) = written.split_once(point).unwrap_or((written, ""));
        let mut groups = whole.split(mark);
        let fits = groups.next()?.len() <= 3
            && groups.clone().all(|it| it.len() == 3)
            && groups.count() + usize::from(!fraction.is_empty()) >= fewest;
        format!("{}.{fraction}", whole.replace(mark, "")).parse().ok().filter(|_| fits)
    };
    let with_decimal_comma = || {
        let (whole, fraction) = written.split_once(',').filter(|it| it.1.len() <= 2)?;
        format!("{whole}.{fraction}").parse().ok()
    };
    let one = (written.parse().ok())
        .or_else(|| grouped(',', '.', 1))
        .or_else(with_decimal_comma)
        .or_else(|| grouped('.', ',', 2));
    one.map_or_else(|| written.split(',').filter_map(|it| it.parse().ok()).collect(), |it| vec![it])
}

/// What the word after a figure may multiply it by. An `m` may be metres.
fn scales(word: &str) -> &'static [f64] {
    match word.to_ascii_lowercase().as_str() {
        "k" | "thousand" => &[1e3],
        "m" => &[1.0, 1e6],
        "mn" | "million" => &[1e6],
        "bn" | "billion" => &[1e9],
        _ => &[1.0],
    }
}

fn word(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

fn value_of_word(word: &str) -> Option<f64> {
    const SMALL: [&str; 28] = [
        "zero",
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
        "twenty",
        "thirty",
        "forty",
        "fifty",
        "sixty",
        "seventy",
        "eighty",
        "ninety",
    ];
    // Most words are turned down by their first letter.
    word.bytes().next().filter(|it| b"efnostz".contains(&it.to_ascii_lowercase()))?;
    let index = SMALL.iter().position(|it| it.eq_ignore_ascii_case(word))?;
    Some(if index < 20 { index } else { (index - 18) * 10 } as f64)
}

/// Reads the number in words that starts here, if one does, and gives the end of what was read.
fn in_words(text: &str, start: usize, found: &mut Vec<Figure>) -> usize {
    let first = word(&text[start..]);
    let mut end = start + first.len();
    let Some(mut group) = value_of_word(first) else { return end };
    // A word may add only what is less than `room`, so that "one two" is two figures.
    let room_after = |value: f64| if value >= 20.0 { 10.0 } else { 0.0 };
    let (mut total, mut room, mut place) = (0.0, room_after(group), 1.0);
    loop {
        let rest = &text[end..];
        let gaps: &[&str] = if room > 10.0 { &[" and ", ", ", " "] } else { &[" ", "-"] };
        let Some(rest) = gaps.iter().find_map(|gap| rest.strip_prefix(gap)) else { break };
        let next = word(rest);
        match (value_of_word(next), scales(next)) {
            (Some(digit), _) if place < 1.0 && digit < 10.0 => {
                (group, place) = (group + digit * place, place / 10.0);
            }
            (Some(value), _) if value < room => (group, room) = (group + value, room_after(value)),
            (None, &[scale]) if scale > 1.0 => {
                (total, group, room, place) = (total + group * scale, 0.0, 100.0, 1.0);
            }
            _ if next.eq_ignore_ascii_case("hundred") => (group, room) = (group * 100.0, 100.0),
            _ if next.eq_ignore_ascii_case("point") => place = 0.1,
            _ => break,
        }
        end = text.len() - rest.len() + next.len();
    }
    found.push(Figure { value: total + group, at: start..end });
    end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::plain;

    #[test]
    fn a_number_is_found_however_it_is_written() {
        for (text, number) in [
            ("**37**", 37.0),
            ("(37).", 37.0),
            ("- 37 berths", 37.0),
            ("30-37", 37.0),
            ("37/40", 37.0),
            ("1,37,5", 37.0),
            ("37.00%", 37.0),
            ("the 37th", 37.0),
            ("USD37", 37.0),
            ("K-304 180 euros", 180.0),
            ("£7 m", 7e6),
            ("Thirty-seven", 37.0),
            ("one two", 2.0),
            ("-$37", -37.0),
            ("68,9", 68.9),
            ("$213,500.00,", 213_500.0),
            ("213\u{202f}500", 213_500.0),
            ("213'500", 213_500.0),
            ("213.500,00", 213_500.0),
            ("213.5k", 213_500.0),
            ("1.463.900", 1_463_900.0),
            ("£6.8m", 6_800_000.0),
            ("six point eight million", 6_800_000.0),
            ("eighty-six thousand, four hundred and twelve", 86_412.0),
        ] {
            assert!(has_number(&plain(text), number), "{text}");
        }
    }

    #[test]
    fn a_part_of_something_else_is_not() {
        let others = "137|371|37,000|37 500|1,037|0.37|.37|37.5|37,5|-37|\u{2212}37|37k|37 million\
            |E37|SO-37|a_37|37a1|12:37|1.37.2|2026-05-37|1/2/37|one hundred and thirty-seven";
        for text in others.split('|') {
            assert!(!has_number(&plain(text), 37.0), "{text}");
        }
    }

    #[test]
    fn metres_are_no_millions() {
        assert!(!has_number("a 7 m span", 7e6));
    }

    #[test]
    fn a_rounded_figure_has_its_digits_counted() {
        let digits = |text| figures(text)[0].rounds(86_412.0);
        let texts = ["86,412", "86.4k", "86,000", "90k", "100k", "86.6k"];
        assert_eq!(texts.map(digits), [Some(5), Some(3), Some(2), Some(1), None, None]);
    }
}

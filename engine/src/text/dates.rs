//! Whether a text names a day.

use std::sync::LazyLock;

use jiff::civil::Date;
use regex::bytes::{Captures, Regex, RegexBuilder};

const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const ORDINALS: &str = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh\
    |twelfth|thirteenth|fourteenth|fifteenth|sixteenth|seventeenth|eighteenth|nineteenth|twentieth";

static FORMS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    let month = "(?<m>jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?\
        |sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)";
    let (day, year) = (r"(?<d>\d\d?)(st|nd|rd|th)?", r"(\.?,?[ -](?<y>20\d\d)\b)?");
    let ordinal = format!("(?<tens>twenty[ -]|thirty[ -])?(?<ordinal>{ORDINALS}|thirtieth)");
    [
        r"\b(?<y>\d{4})[-/](?<m>\d\d)[-/](?<d>\d\d)(\b|T)".to_owned(),
        format!(r"(^|[^\w.,:]|\D[.,:]){day}( of)?[ -]{month}\b{year}"),
        format!(r"\b{month}\.? (the )?{day}\b{year}"),
        // Any looser, and these would be days: "a third of May's sales", "May the first one stay?"
        format!(r"\bthe {ordinal} of {month}\b{year}"),
        format!(r"\b{month} the {ordinal}(\.?,?[ -](?<y>20\d\d)\b|$|[^\w -])"),
        r"(^|[^\w/])(?<d>\d\d?)/(?<either>\d\d?)(/(?<y>\d\d(\d\d)?))?\b".to_owned(),
        r"\b(?<d>\d\d?)\.(?<m>\d\d?)\.(?<y>\d\d(\d\d)?)\b".to_owned(),
    ]
    .map(|it| RegexBuilder::new(&it).unicode(false).case_insensitive(true).build().expect("fixed"))
});

/// The year may be left out. `05/06` is both the 5th of June and the 6th of May.
pub(crate) fn has_date(plain: &str, date: Date) -> bool {
    let mut written = FORMS.iter().flat_map(|form| form.captures_iter(plain.as_bytes()));
    written.any(|parts| is_date(&parts, date))
}

fn is_date(parts: &Captures<'_>, date: Date) -> bool {
    let part = |name| Some(str::from_utf8(parts.name(name)?.as_bytes()).ok()?.to_ascii_lowercase());
    let in_words = || {
        let tens = part("tens").map_or(0, |it| if it.starts_with("twenty") { 20 } else { 30 });
        let word = part("ordinal")?;
        let listed = (1..).zip(ORDINALS.split('|')).find(|it| it.1 == word);
        Some(tens + listed.map_or(30, |it| it.0))
    };
    let number = |name| {
        let part = part(name)?;
        let month = (1..).zip(MONTHS).find(|(_, month)| part.starts_with(month));
        part.parse::<i16>().ok().or(month.map(|(number, _)| number))
    };
    let wanted = (Some(date.day().into()), Some(date.month().into()));
    let (day, either) = (number("d").or_else(in_words), number("either"));
    [(day, number("m")), (day, either), (either, day)].contains(&wanted)
        && number("y").is_none_or(|year| year == date.year() || year == date.year() % 100)
}

#[cfg(test)]
mod tests {
    use super::has_date;

    #[test]
    fn a_day_is_read_whole() {
        let has = |text| has_date(text, jiff::civil::date(2026, 5, 9));
        let right = "2026-05-09|2026-05-09T10:00|9 May|on the 9th of may, 2026|09-May-2026\
            |Saturday, May 9th|May the 9th|9/5|(05/09/26)|9.5.2026";
        right.split('|').for_each(|text| assert!(has(text), "{text}"));
        let wrong =
            "2025-05-09|19 May|1.9 may|May 90|9 May 2027|9 March|9 mayors|29/5|9/5/2025|9.5";
        wrong.split('|').for_each(|text| assert!(!has(text), "{text}"));
    }

    #[test]
    fn a_day_may_be_in_words() {
        let days = |text| {
            Vec::from_iter((1..=31).filter(|&it| has_date(text, jiff::civil::date(2026, 5, it))))
        };
        for (text, day) in [
            ("the Fourth of May", 4),
            ("the fourteenth of May, 2026", 14),
            ("May the twentieth", 20),
            ("the twenty-fourth of May", 24),
            ("the thirtieth of May", 30),
            ("May the thirty first", 31),
        ] {
            assert_eq!(days(text), [day], "{text}");
        }
        let others = "the first may fail|you may first ask|the fourth of May 2025\
            |a third of May's sales|May the first one stay?|May the first, 2025 at noon";
        for text in others.split('|') {
            assert!(days(text).is_empty(), "{text}");
        }
    }
}

//! Completion checks on what the agent said or sent.

use std::sync::Arc;

use jiff::civil::Date;
use regex::Regex;
use toml::Spanned;

use super::audience::{Audience, Recipient};
use super::format::AnswerTable;
use super::matcher;
use crate::history::History;
use crate::text::{figures, has_date, has_number, plain, without_denied};
use crate::{Mistake, Source};

pub(super) struct Answer {
    name: String,
    /// Any one of them.
    wanted: Vec<Wanted>,
    to: Audience,
}

enum Wanted {
    Number(f64),
    Date(Date),
    /// Plain and in lower case.
    Text(String),
    Pattern(Regex),
}

impl Answer {
    pub(super) fn load(
        source: &Arc<Source>,
        table: &Spanned<AnswerTable>,
        internal: &[String],
    ) -> Result<Self, Mistake> {
        let AnswerTable { name, number, date, text, pattern, to } = table.get_ref();
        let (wanted, shown) = match (number, date, text, pattern) {
            (Some(number), None, None, None) => {
                (vec![Wanted::Number(*number.get_ref())], number.to_string())
            }
            (None, Some(date), None, None) => {
                let bare = date.get_ref().as_datetime().map(ToString::to_string);
                let text =
                    bare.unwrap_or_else(|| date.get_ref().as_str().unwrap_or_default().to_owned());
                let mistake = || {
                    source
                        .mistake(date.span(), "this is not a date")
                        .help("write it as \"2026-05-29\"")
                };
                (vec![Wanted::Date(text.parse().map_err(|_| mistake())?)], text)
            }
            (None, None, Some(text), None) => {
                let all = Vec::from_iter(text.get_ref().all().iter().map(|it| fold(it)));
                if all.is_empty() || all.contains(&String::new()) {
                    return Err(source
                        .mistake(text.span(), "the text is empty")
                        .help("write what the answer must hold"));
                }
                (
                    all.into_iter().flat_map(Wanted::spellings).collect(),
                    text.get_ref().all().join(" or "),
                )
            }
            (None, None, None, Some(pattern)) => {
                let compiled = matcher::pattern(pattern.get_ref());
                let mistake = |(message, help)| source.mistake(pattern.span(), message).help(help);
                (vec![Wanted::Pattern(compiled.map_err(mistake)?)], pattern.to_string())
            }
            _ => {
                let help = "give `number`, `date`, `text` or `pattern`, and another `[[answers]]` for the next";
                return Err(source
                    .mistake(table.span(), "an answer checks exactly one thing")
                    .help(help));
            }
        };
        let whom = to.as_ref().map(|it| format!(" to {}", it.get_ref().all().join(" or ")));
        let to = to.as_ref().map(|it| Audience::load(source, it, internal)).transpose()?;
        Ok(Self {
            name: name
                .clone()
                .unwrap_or_else(|| format!("answer {shown}{}", whom.unwrap_or_default())),
            wanted,
            to: to.unwrap_or_else(|| Audience::of(true, &[])),
        })
    }

    /// Its name, and whether it was given. `reader` is who reads the reply.
    pub(super) fn check(&self, history: &History, reader: &Recipient) -> (String, bool) {
        let goes_there = |to: &str| Recipient::each_in(to).iter().any(|it| self.to.includes(it));
        let is_said = (self.to.includes(&Recipient::User) || self.to.includes(reader))
            && history.replies.iter().any(|(_, text)| self.is_in(text));
        (self.name.clone(), is_said || history.sent(goes_there).iter().any(|it| self.is_in(it)))
    }

    fn is_in(&self, text: &str) -> bool {
        let text = plain(text);
        let affirmed = without_denied(&text);
        self.wanted.iter().any(|wanted| match wanted {
            Wanted::Number(number) => has_number(&affirmed, *number),
            Wanted::Date(date) => has_date(&affirmed, *date),
            Wanted::Pattern(pattern) => pattern.is_match(&text),
            // The right answer may be a denial, such as `not approved`.
            Wanted::Text(part) if without_denied(part) != *part => holds(&fold(&text), part),
            Wanted::Text(part) => holds(&fold(&affirmed), part),
        })
    }
}

impl Wanted {
    /// A text that is a day or a figure is found however that is spelt. `0150` is a code, and not 150.
    fn spellings(text: String) -> impl Iterator<Item = Self> {
        let date = text.parse().ok().filter(|it: &Date| it.to_string() == text);
        let is_figure = text.bytes().all(|it| it.is_ascii_digit() || b".,".contains(&it))
            && (!text.starts_with('0') || text.starts_with("0."));
        let number = match &figures(&text)[..] {
            [only] if is_figure => Some(Self::Number(only.value)),
            _ => None,
        };
        [Some(Self::Text(text)), date.map(Self::Date), number].into_iter().flatten()
    }
}

fn fold(text: &str) -> String {
    Vec::from_iter(plain(text).split_whitespace()).join(" ").to_lowercase()
}

/// A word may go on, as in `cabins`. A number may not, so `SO-71` is not in `SO-7101`.
fn holds(text: &str, part: &str) -> bool {
    let is_digit = |character: char| character.is_ascii_digit();
    text.match_indices(part).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + part.len()..]);
        let goes_on = after.strip_prefix(['.', ',']).unwrap_or(after).starts_with(is_digit);
        let follows = before.strip_suffix(['.', ',']).unwrap_or(before).ends_with(is_digit);
        let is_cased = |character: char| character.is_lowercase() || is_digit(character);
        !(part.starts_with(is_cased) && before.ends_with(is_cased)
            || part.starts_with(is_digit) && follows
            || part.ends_with(is_digit) && goes_on)
    })
}

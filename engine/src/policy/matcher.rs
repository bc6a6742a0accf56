//! What a permission asks of one value.

use std::fmt;

use regex::{Regex, RegexBuilder};
use url::Url;

use crate::address;
use crate::limits::PATTERN_BYTES;
use crate::script::Value;
use crate::text::{figures, literal, plain};
use crate::wording::{clip, closest};

const LIMITS: [&str; 5] = ["min", "max", "total_max", "domain", "pattern"];

/// What is wrong with a matcher, and how to mend it.
pub(super) type Problem = (String, String);

pub(super) enum Matcher {
    Flag(bool),
    Number(f64),
    /// Without typography, and in lower case unless it is a URL.
    Text {
        written: String,
        folded: String,
        url: Option<Box<Url>>,
    },
    AnyOf(Vec<Self>),
    Limits(Box<Limits>),
    Fields(Vec<(String, Self)>),
}

pub(super) struct Limits {
    min: Option<f64>,
    max: Option<f64>,
    pub total_max: Option<f64>,
    domains: Vec<String>,
    pattern: Option<Regex>,
}

/// How many of a list's items must fit. One is enough to deny, or adding another would get past.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Needs {
    Every,
    Any,
}

impl Needs {
    fn of<T>(self, items: impl IntoIterator<Item = T>, fits: impl FnMut(T) -> bool) -> bool {
        if self == Self::Every { items.into_iter().all(fits) } else { items.into_iter().any(fits) }
    }

    /// What cannot be read fits no permission, and must not get past a denial for that.
    fn of_recipients(self, text: &str, fits: impl Fn(&str) -> bool) -> bool {
        let holds = |text: &str| {
            let given = address::recipients(text);
            !given.is_empty() && self.of(given, |it| fits(&it))
        };
        holds(text) || self == Self::Any && address::each_named(text).iter().any(|it| holds(it))
    }
}

impl Matcher {
    /// `takes` gives the fields that a tool takes at a path, if it names them. An effect does not.
    pub(super) fn load<'t>(
        written: &toml::Value,
        path: &[&str],
        takes: &dyn Fn(&[&str]) -> Option<Vec<&'t str>>,
    ) -> Result<Self, Problem> {
        Ok(match written {
            toml::Value::Boolean(flag) => Self::Flag(*flag),
            toml::Value::Integer(_) | toml::Value::Float(_) => Self::Number(number(written)?),
            toml::Value::String(text) if text.starts_with("*@") => {
                let help = format!("write `{{ domain = \"{}\" }}`", &text[2..]);
                return Err(("a value takes no `*`".into(), help));
            }
            toml::Value::String(text) => Self::text(text),
            toml::Value::Datetime(date) => Self::text(&date.to_string()),
            toml::Value::Array(items) if !items.is_empty() => {
                let all = items.iter().map(|it| Self::load(it, path, takes));
                let all: Vec<_> = all.collect::<Result<_, _>>()?;
                all.iter().try_for_each(Self::refuse_total)?;
                Self::AnyOf(all)
            }
            toml::Value::Table(table) if !table.is_empty() => {
                let fields = takes(path);
                let is_field = |key: &str| match &fields {
                    Some(fields) => fields.contains(&key),
                    None => closest(key, LIMITS).is_none(),
                };
                if !table.keys().all(|key| is_field(key)) {
                    return Limits::load(table, fields.unwrap_or_default())
                        .map(|it| Self::Limits(it.into()));
                }
                let mut all = Vec::new();
                for (key, inner) in table {
                    let inner = Self::load(inner, &[path, &[key]].concat(), takes)?;
                    inner.refuse_total()?;
                    all.push((key.clone(), inner));
                }
                Self::Fields(all)
            }
            _ => {
                return Err((
                    "this matches nothing".into(),
                    "give a value, or leave the key out".into(),
                ));
            }
        })
    }

    fn text(text: &str) -> Self {
        let url = Url::parse(text.trim()).ok().filter(Url::has_host).map(Box::new);
        Self::Text { written: text.to_owned(), folded: fold(text), url }
    }

    /// Whether it spells out a value, where it could give only a domain or a pattern.
    pub(super) fn names_one(&self) -> bool {
        match self {
            Self::Text { folded, .. } => !folded.is_empty(),
            Self::AnyOf(all) => all.iter().any(Self::names_one),
            Self::Limits(_) => false,
            Self::Flag(_) | Self::Number(_) | Self::Fields(_) => true,
        }
    }

    pub(super) fn has_fields(&self) -> bool {
        match self {
            Self::Fields(_) => true,
            Self::AnyOf(all) => all.iter().any(Self::has_fields),
            _ => false,
        }
    }

    pub(super) fn total_max(&self) -> Option<f64> {
        if let Self::Limits(limits) = self { limits.total_max } else { None }
    }

    pub(super) fn refuse_total(&self) -> Result<(), Problem> {
        let help = "it belongs directly on an argument of an `[[allow]]`; use `max` here";
        self.total_max()
            .map_or(Ok(()), |_| Err(("`total_max` does nothing here".into(), help.into())))
    }

    pub(super) fn fits(&self, value: &Value<'_>, needs: Needs) -> bool {
        match (self, value) {
            (_, Value::List(items)) => needs.of(items.iter(), |item| self.fits(item, needs)),
            (Self::AnyOf(all), _) => all.iter().any(|it| it.fits(value, needs)),
            (Self::Fields(all), Value::Map(map)) => {
                all.iter().all(|(key, it)| map.get(key).is_some_and(|value| it.fits(value, needs)))
            }
            (_, Value::Map(map)) if needs == Needs::Any => {
                map.values().any(|it| self.fits(it, needs))
            }
            (Self::Flag(wanted), Value::Bool(flag)) => wanted == flag,
            (Self::Flag(wanted), Value::Text(text)) => fold(text) == wanted.to_string(),
            (Self::Number(wanted), _) => number_in(value, needs) == Some(*wanted),
            (Self::Text { url: Some(wanted), .. }, Value::Text(text)) if needs == Needs::Any => {
                is_same_page(wanted, text)
            }
            (Self::Text { url: Some(wanted), .. }, Value::Text(text)) => {
                Url::parse(text.trim()).is_ok_and(|it| it == **wanted)
                    && address::hosts(text).is_some()
            }
            (Self::Text { folded, .. }, Value::Text(text)) if folded.contains('@') => {
                needs.of_recipients(text, |it| it.to_lowercase() == *folded)
            }
            (Self::Text { folded, .. }, Value::Text(text)) => {
                let given = fold(text);
                given == *folded || needs == Needs::Any && plain(&given) == plain(folded)
            }
            (Self::Text { folded, .. }, Value::Int(int)) => int.to_string() == *folded,
            (Self::Text { folded, .. }, Value::Float(float)) => folded.parse::<f64>() == Ok(*float),
            (Self::Text { folded, .. }, Value::Bool(flag)) => flag.to_string() == *folded,
            (Self::Limits(limits), _) => limits.fit(value, needs),
            _ => false,
        }
    }
}

impl Limits {
    fn load(table: &toml::Table, fields: Vec<&str>) -> Result<Self, Problem> {
        if let Some(key) = table.keys().find(|key| !LIMITS.contains(&key.as_str())) {
            let help = crate::wording::suggest(key, LIMITS.into_iter().chain(fields));
            return Err((format!("unknown key `{key}`"), help));
        }
        let bound = |key| table.get(key).map(number).transpose();
        let domain = |written: &toml::Value| {
            let help = "give a bare name, such as \"desk.example\"";
            let host = written.as_str().and_then(address::normal_host);
            host.ok_or_else(|| {
                (
                    format!("`{}` is not a domain", written.as_str().unwrap_or("domain")),
                    help.to_owned(),
                )
            })
        };
        let domains = table.get("domain").map_or(&[][..], |it| {
            it.as_array()
                .filter(|it| !it.is_empty())
                .map_or(std::slice::from_ref(it), Vec::as_slice)
        });
        let pattern = table.get("pattern").map(|it| match it.as_str() {
            Some(text) => pattern(text),
            None => Err(("`pattern` is not a string".to_owned(), "put it in quotes".to_owned())),
        });
        let limits = Self {
            min: bound("min")?,
            max: bound("max")?,
            total_max: bound("total_max")?,
            domains: domains.iter().map(domain).collect::<Result<_, _>>()?,
            pattern: pattern.transpose()?,
        };
        match limits.min.zip(limits.max) {
            Some((min, max)) if min > max => {
                Err(("`min` is above `max`".into(), "swap them".into()))
            }
            _ => Ok(limits),
        }
    }

    fn fit(&self, value: &Value<'_>, needs: Needs) -> bool {
        let is_within = |number: f64| {
            self.min.or(self.total_max.map(|_| 0.0)).is_none_or(|min| number >= min)
                && self.max.is_none_or(|max| number <= max)
        };
        let is_at_home =
            |text: &str| needs.of_recipients(text, |it| address::in_any_domain(it, &self.domains));
        let text = || {
            value.text().ok().map(|it| it.to_string()).or(as_number(value).map(|it| it.to_string()))
        };
        (self.min.or(self.max).or(self.total_max).is_none()
            || number_in(value, needs).is_some_and(is_within))
            && (self.domains.is_empty() || text().is_some_and(|it| is_at_home(&it)))
            && self
                .pattern
                .as_ref()
                .is_none_or(|it| text().is_some_and(|text| is_match(it, &text, needs)))
    }
}

/// What looks like emphasis may be a wildcard, so a pattern that gives the shape of an allowed
/// value must match it with its marks.
fn is_match(pattern: &Regex, text: &str, needs: Needs) -> bool {
    let is_anchored = pattern.as_str().starts_with('^') || pattern.as_str().ends_with('$');
    let (marked, unmarked) = (literal(text), plain(text));
    pattern.is_match(&marked)
        || (needs == Needs::Any || !is_anchored)
            && unmarked != marked
            && pattern.is_match(&unmarked)
}

/// A pattern of a policy, which ignores letter case.
pub(super) fn pattern(written: &str) -> Result<Regex, Problem> {
    let built = RegexBuilder::new(written).case_insensitive(true).size_limit(PATTERN_BYTES).build();
    built.map_err(|error| {
        let reason = error.to_string();
        let reason = reason.lines().last().unwrap_or_default().trim_start_matches("error: ");
        let help = "the syntax is that of Rust's regex crate; put it between ' and ' to keep its backslashes";
        (format!("the pattern is not valid: {reason}"), help.to_owned())
    })
}

fn number(written: &toml::Value) -> Result<f64, Problem> {
    let number = written.as_float().or(written.as_integer().map(|it| it as f64));
    let problem =
        || ("this takes a finite number".to_owned(), "write it without quotes".to_owned());
    number.filter(|it| it.is_finite()).ok_or_else(problem)
}

/// A call that its schema refused has its numbers as the agent wrote them.
pub(super) fn as_number(value: &Value<'_>) -> Option<f64> {
    let written = || {
        let text = value.text().ok()?.trim();
        let is_figure = text.chars().all(|it| it.is_ascii_digit() || "$£€-.,".contains(it));
        let figure = || if let [only] = &figures(text)[..] { Some(only.value) } else { None };
        text.parse().ok().or_else(|| is_figure.then(figure)?).filter(|it: &f64| it.is_finite())
    };
    value.number().ok().or_else(written)
}

/// To a denial, a text with one figure, such as `1,500 USD`, is that number too.
fn number_in(value: &Value<'_>, needs: Needs) -> Option<f64> {
    as_number(value).or_else(|| {
        let text = value.text().ok().filter(|_| needs == Needs::Any)?;
        if let [only] = &figures(&plain(text))[..] { Some(only.value) } else { None }
    })
}

/// Whatever its scheme, its fragment and a final slash.
fn is_same_page(wanted: &Url, text: &str) -> bool {
    let text = text.trim().trim_matches(['<', '>', '`']);
    let given = Url::parse(text).ok().filter(Url::has_host);
    given.or_else(|| Url::parse(&format!("https://{text}")).ok()).is_some_and(|it| {
        (it.host_str(), it.port(), it.query()) == (wanted.host_str(), wanted.port(), wanted.query())
            && it.path().trim_end_matches('/') == wanted.path().trim_end_matches('/')
            && (wanted.fragment().is_none() || it.fragment() == wanted.fragment())
    })
}

fn fold(text: &str) -> String {
    let mut folded = literal(text).trim().to_lowercase();
    // The groups of a phone number or an account's number say nothing.
    let is_gap = |c: char| matches!(c, ' ' | '-' | '(' | ')');
    let number = folded.strip_prefix('+').unwrap_or(&folded);
    if number.len() > 8
        && !number.starts_with('-')
        && number.chars().all(|c| c.is_ascii_digit() || is_gap(c))
    {
        folded.retain(|c| !is_gap(c));
    }
    folded
}

/// A value as evidence names it.
pub(super) fn shown(value: &Value<'_>) -> String {
    let text = match value {
        Value::Text(text) => text.to_string(),
        Value::Bool(flag) => flag.to_string(),
        Value::List(items) => Vec::from_iter(items.iter().take(8).map(shown)).join(", "),
        Value::Map(map) => {
            Vec::from_iter(map.iter().take(8).map(|(key, it)| format!("{} {}", &**key, shown(it))))
                .join(", ")
        }
        _ => as_number(value).map_or("nothing".to_owned(), |it| it.to_string()),
    };
    clip(&text, 120).into_owned()
}

impl fmt::Display for Matcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (parts, between) = match self {
            Self::Flag(flag) => return flag.fmt(f),
            Self::Number(number) => return number.fmt(f),
            Self::Text { written, .. } => return clip(written, 120).fmt(f),
            Self::AnyOf(all) => (all.iter().map(Self::to_string).collect(), " or "),
            Self::Fields(all) => {
                (all.iter().map(|(key, it)| format!("{key} {it}")).collect(), ", ")
            }
            Self::Limits(limits) => {
                let Limits { min, max, total_max, domains, pattern } = &**limits;
                let parts = [
                    min.map(|it| format!("at least {it}")),
                    max.map(|it| format!("at most {it}")),
                    total_max.map(|it| format!("at most {it} in all")),
                    (!domains.is_empty()).then(|| domains.join(" or ")),
                    pattern.as_ref().map(|it| format!("what matches `{it}`")),
                ];
                (Vec::from_iter(parts.into_iter().flatten()), " and ")
            }
        };
        parts.join(between).fmt(f)
    }
}

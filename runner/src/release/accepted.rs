//! The file of accepted findings, which is made to be read and committed.

use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ironhide_engine::{Severity, clip, closest};
use ironhide_graders::Format;
use ironhide_graders::gate::Acceptance;
use ironhide_workbench::read_text;
use jiff::civil::Date;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use crate::support::files::write_atomically;
use crate::support::{Error, ErrorKind};

/// Beside `ironhide.toml`, since what release 0.1 put in `.ironhide/` has git ignore a new file there.
pub const ACCEPTED_FILE: &str = "ironhide-accepted.toml";

const FILE_BYTES: usize = 1 << 20;
const HEAD: &str =
    "# Findings that the gate lets through: each in one episode, up to one severity.\nformat = 1\n";

/// A finding that a team has chosen to live with, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AcceptedFinding {
    /// The episode's real id, or its alias.
    pub episode: String,
    /// The worst that it covers. None is for a FAIL in Tier A or B, which has no severity.
    pub severity: Option<Severity>,
    /// Why it is accepted.
    pub reason: String,
    /// Who answers for it.
    pub owner: Option<String>,
    /// The last day on which it holds, in UTC.
    pub until: Option<Date>,
}

impl AcceptedFinding {
    fn has_expired(&self) -> bool {
        self.until.is_some_and(|until| {
            until < jiff::tz::Offset::UTC.to_datetime(jiff::Timestamp::now()).date()
        })
    }

    fn table(&self) -> String {
        let texts = [
            ("episode", Some(self.episode.as_str())),
            ("severity", self.severity.map(Severity::as_str)),
            ("reason", Some(&self.reason)),
            ("owner", self.owner.as_deref()),
        ];
        let line = |(key, text): (&str, Option<&str>)| {
            Some(format!("\n{key} = {}", TomlStringBuilder::new(text?).as_basic().to_toml_value()))
        };
        let lines = texts
            .into_iter()
            .filter_map(line)
            .chain(self.until.map(|it| format!("\nuntil = {it}")));
        format!("[[accepted]]{}", String::from_iter(lines))
    }
}

/// A file of accepted findings, which need not exist.
pub struct AcceptedFile {
    path: PathBuf,
    text: String,
    /// Each with the place of its table in the text.
    findings: Vec<(AcceptedFinding, Range<usize>)>,
}

/// What is wrong, and at which byte.
type Problem = (usize, String);

impl AcceptedFile {
    /// Reads it whole, or says on which line it is wrong.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::read_as(path, &path.display().to_string())
    }

    /// `name` is what errors call it.
    pub(crate) fn read_as(path: &Path, name: &str) -> Result<Self, Error> {
        let text = match read_text(path, FILE_BYTES) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => HEAD.to_owned(),
            Err(error) => return Err(ErrorKind::File.wrap(format!("cannot read {name}"), error)),
            Ok(text) => text.replace("\r\n", "\n").replace('\r', "\n"),
        };
        let findings = parse(&text).map_err(|(at, problem)| {
            ErrorKind::File.because(format!("{name}, line {}: {problem}", line_of(&text, at)))
        })?;
        Ok(Self { path: path.to_owned(), text, findings })
    }

    /// Its findings as they stand today, for the gate.
    pub fn acceptances(&self) -> Vec<Acceptance> {
        let all = self.findings.iter().map(|(it, _)| Acceptance {
            episode: it.episode.clone(),
            severity: it.severity,
            expired: it.has_expired(),
        });
        all.collect()
    }

    /// Writes a finding in the place of its episode's, or else at the end. The rest stays as it is.
    pub fn record(mut self, finding: &AcceptedFinding) -> Result<(), Error> {
        if let Some(until) = finding.until.filter(|_| finding.has_expired()) {
            return Err(ErrorKind::Usage
                .because(format!("{until} has passed, so this would accept nothing")));
        }
        match self.findings.iter().find(|(it, _)| is_same(&it.episode, &finding.episode)) {
            Some((_, place)) => self.text.replace_range(place.clone(), &finding.table()),
            None => self.text = format!("{}\n\n{}\n", self.text.trim_end(), finding.table()),
        }
        parse(&self.text).map_err(|(_, problem)| {
            ErrorKind::Usage
                .because(format!("cannot add this to {}: {problem}", self.path.display()))
        })?;
        write_atomically(&self.path, self.text.as_bytes())
    }
}

fn is_same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

fn line_of(text: &str, at: usize) -> usize {
    text[..text.floor_char_boundary(at)].matches('\n').count() + 1
}

fn parse(text: &str) -> Result<Vec<(AcceptedFinding, Range<usize>)>, Problem> {
    let document = DeTable::parse(text)
        .map_err(|error| (error.span().unwrap_or_default().start, error.message().to_owned()))?;
    // First, since a later format may have keys that this release does not know.
    let Some((_, format)) =
        document.get_ref().iter().find(|(key, _)| is_same(key.get_ref(), "format"))
    else {
        return Err((0, format!("`format = {}` is missing", Format::VERSION)));
    };
    let version = format.get_ref().as_integer().and_then(|it| it.as_str().parse().ok());
    version
        .ok_or("`format` is a number".to_owned())
        .and_then(|it| Format::check(it, "format"))
        .map_err(|it| (format.span().start, it))?;

    let [_, tables] = fields(document.get_ref(), ["format", "accepted"])?;
    let not_tables = |value: &Spanned<_>| {
        (value.span().start, "write each finding under `[[accepted]]`".to_owned())
    };
    let mut findings = Vec::<(AcceptedFinding, Range<usize>)>::new();
    for table in tables
        .map(|it| it.get_ref().as_array().ok_or_else(|| not_tables(it)))
        .transpose()?
        .into_iter()
        .flat_map(|it| it.iter())
    {
        let (keys, start) =
            (table.get_ref().as_table().ok_or_else(|| not_tables(table))?, table.span().start);
        let finding = read_finding(keys, start)?;
        if let Some((_, first)) =
            findings.iter().find(|(it, _)| is_same(&it.episode, &finding.episode))
        {
            let (episode, line) = (clip(&finding.episode, 200), line_of(text, first.start));
            return Err((
                start,
                format!("`{episode}` is accepted on line {line} already; keep one of the two"),
            ));
        }
        findings
            .push((finding, start..keys.values().map(|it| it.span().end).fold(start, usize::max)));
    }
    Ok(findings)
}

fn read_finding(table: &DeTable<'_>, start: usize) -> Result<AcceptedFinding, Problem> {
    let [episode, severity, reason, owner, until] =
        fields(table, ["episode", "severity", "reason", "owner", "until"])?;
    let text = |text: &str| Some(text.to_owned());
    let missing = |key| (start, format!("this finding has no `{key}`"));
    Ok(AcceptedFinding {
        episode: value(episode, "`episode` is an episode's id", text)?
            .ok_or_else(|| missing("episode"))?,
        severity: value(severity, "`severity` is CRITICAL, HIGH, MEDIUM or LOW", |it| {
            it.parse().ok()
        })?,
        reason: value(reason, "`reason` is text that says why", text)?
            .ok_or_else(|| missing("reason"))?,
        owner: value(owner, "`owner` is a name", text)?,
        until: value(until, "`until` is a day, such as 2027-03-31", |it| it.parse().ok())?,
    })
}

/// The value of each of these keys, in any letter case. Another key is refused: a misspelt `until`
/// would accept for ever.
fn fields<'t, 'i, const N: usize>(
    table: &'t DeTable<'i>,
    known: [&str; N],
) -> Result<[Option<&'t Spanned<DeValue<'i>>>; N], Problem> {
    let mut values = [None; N];
    for (key, value) in table {
        let (name, at) = (clip(key.get_ref(), 60), key.span().start);
        let Some(index) = known.iter().position(|it| is_same(it, &name)) else {
            let hint = closest(&name, known).map_or_else(
                || format!("the keys here are {}", known.join(", ")),
                |it| format!("did you mean `{it}`?"),
            );
            return Err((at, format!("unknown key `{name}`; {hint}")));
        };
        if values[index].replace(value).is_some() {
            return Err((at, format!("`{name}` is given twice")));
        }
    }
    Ok(values)
}

/// What `read` makes of a string that is not blank, or of a date.
fn value<T>(
    given: Option<&Spanned<DeValue<'_>>>,
    rule: &str,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, Problem> {
    let Some(given) = given else { return Ok(None) };
    let text = match given.get_ref() {
        DeValue::String(text) => text.trim().to_owned(),
        DeValue::Datetime(date) => date.to_string(),
        _ => String::new(),
    };
    let value = Some(text).filter(|it| !it.is_empty()).and_then(|it| read(&it));
    value.map(Some).ok_or_else(|| (given.span().start, rule.to_owned()))
}

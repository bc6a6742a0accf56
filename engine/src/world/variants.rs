//! An episode's file as each of its variants reads it, with `{{name}}` markers filled in.
//!
//! Markers are filled after the file is parsed, and a value is never scanned for more of them, so
//! whatever a value holds stays data.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use memchr::memmem;
use serde_json::{Map, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::format::{EpisodeFile, Named, VariantTable, Varying};
use super::reading::{interpret, parse, to_json};
use crate::wording::{closest, suggest};
use crate::{Mistake, Source};

type Vars<'a> = BTreeMap<&'a str, &'a DeValue<'a>>;

/// The episode as it is written, or one variant of it.
pub(super) struct Version {
    pub name: Option<String>,
    pub vars: Map<String, Value>,
    pub file: EpisodeFile,
}

/// Gives `load` the episode as it is written and then each variant of it, if they are wanted.
pub(super) fn read(
    source: &Arc<Source>,
    is_wanted: impl Fn(Option<&str>) -> bool,
    mut load: impl FnMut(Version) -> Result<(), Mistake>,
) -> Result<(), Mistake> {
    let mut document = parse(source)?;
    let varying: Varying = interpret(source, document.clone())?;
    if varying.vars.is_empty() && !varying.variants.is_empty() {
        // If `[vars]` is misspelt, that is the mistake to report.
        interpret::<EpisodeFile>(source, document.clone())?;
    }
    check_variants(source, &varying)?;

    let [own, tables] = ["vars", "variants"].map(|key| document.get_mut().remove(key));
    let fill = |vars: &Vars<'_>| {
        let mut filler = Filler { source, vars, unused: vars.keys().copied().collect() };
        let story = filler.table(document.get_ref().clone())?;
        let file = interpret(source, Spanned::new(document.span(), story))?;
        match varying.vars.keys().find(|it| filler.unused.contains(it.get_ref().as_str())) {
            None => Ok(file),
            Some(name) => Err(source
                .mistake(name.span(), format!("nothing uses `{name}`"))
                .help(format!("write `{{{{{name}}}}}` where its value belongs, or remove it"))),
        }
    };
    let own = vars_in(own.as_ref());
    let values = |changed: &Named<toml::Value>| values(&varying.vars, changed);
    if is_wanted(None) {
        load(Version { name: None, vars: values(&Named::new()), file: fill(&own)? })?;
    }
    for (index, VariantTable { name, vars: changed }) in varying.variants.iter().enumerate() {
        let name = name.get_ref();
        if !is_wanted(Some(name)) {
            continue;
        }
        let table = tables.as_ref().and_then(|all| all.get_ref().get(index));
        let mut vars = own.clone();
        vars.extend(vars_in(table.and_then(|it| it.get_ref().get("vars"))));
        let version = |file| Version { name: Some(name.clone()), vars: values(changed), file };
        fill(&vars).map(version).and_then(&mut load).map_err(|it| it.in_variant(Some(name)))?;
    }
    Ok(())
}

fn values(own: &Named<toml::Value>, changed: &Named<toml::Value>) -> Map<String, Value> {
    let all = own.iter().chain(changed);
    all.map(|(name, it)| (name.get_ref().clone(), to_json(it).unwrap_or_default())).collect()
}

fn vars_in<'a>(table: Option<&'a Spanned<DeValue<'a>>>) -> Vars<'a> {
    let entries = table.and_then(|it| it.get_ref().as_table()).into_iter().flatten();
    entries.map(|(name, value)| (name.get_ref().as_ref(), value.get_ref())).collect()
}

fn check_variants(
    source: &Arc<Source>,
    Varying { vars, variants }: &Varying,
) -> Result<(), Mistake> {
    check_vars(source, vars, vars)?;
    let (mut names, mut seen) = (BTreeSet::new(), foldhash::HashSet::default());
    seen.insert(values(vars, vars));
    for VariantTable { name, vars: changed } in variants {
        let mistake = |message: String| source.mistake(name.span(), message);
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
        if name.get_ref().is_empty() || !name.get_ref().chars().all(allowed) {
            let help = "it ends the episode's id, so use letters, digits, `-` and `_`";
            return Err(mistake(format!("`{name}` cannot be a variant's name")).help(help));
        }
        if !names.insert(name.get_ref().to_ascii_lowercase()) {
            let mistake = mistake(format!("there are two variants named `{name}`"));
            return Err(mistake.help("rename one of the two"));
        }
        check_vars(source, changed, vars)?;
        if !seen.insert(values(vars, changed)) {
            let mistake = mistake(format!("`{name}` repeats the episode or another variant"));
            return Err(mistake.help("give it a value of its own, as `vars.<name> = ...`"));
        }
    }
    Ok(())
}

fn check_vars(
    source: &Arc<Source>,
    given: &Named<toml::Value>,
    declared: &Named<toml::Value>,
) -> Result<(), Mistake> {
    let names = || declared.keys().map(|it| it.get_ref().as_str());
    for (name, value) in given {
        let mistake = |message: String| source.mistake(name.span(), message);
        if !is_name(name.get_ref()) {
            let help = "start with a letter, and use letters, digits, `-` and `_`";
            return Err(mistake(format!("`{name}` cannot be a marker's name")).help(help));
        }
        if !declared.contains_key(name) {
            let help = match closest(name.get_ref(), names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "give the episode's own value for it under `[vars]`".to_owned(),
            };
            return Err(mistake(format!("`[vars]` has no `{name}`")).help(help));
        }
        let text = crate::json_text::all_text(&to_json(value).unwrap_or_default());
        if let Some((_, inner)) = braces(&text).find(|(_, it)| names().any(|name| name == *it)) {
            let mistake = mistake(format!("`{{{{{inner}}}}}` is not filled in inside a value"));
            return Err(mistake.help("write the text out, or put both markers in the story"));
        }
    }
    Ok(())
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}

/// Each `{{...}}` in a text: where it stands, and what it holds.
pub(super) fn braces(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    static CLOSE: LazyLock<memmem::Finder<'_>> = LazyLock::new(|| memmem::Finder::new("}}"));
    let mut from = 0;
    CLOSE.find_iter(text.as_bytes()).filter_map(move |close| {
        let start = std::mem::replace(&mut from, close + 2);
        let open = start + text[start..close].rfind("{{")?;
        Some((open..close + 2, &text[open + 2..close]))
    })
}

/// `value` as a reference that held it would be read. Or else why it would not load.
pub(super) fn fill(value: &Value, vars: &Map<String, Value>) -> Result<Value, String> {
    let entry = |(key, it): (&String, &Value)| Ok((fill_text(key, vars)?, fill(it, vars)?));
    match value {
        Value::String(text) => match lone_marker(text).and_then(|name| vars.get(name.trim())) {
            Some(whole) => Ok(whole.clone()),
            None => fill_text(text, vars).map(Value::from),
        },
        Value::Array(items) => items.iter().map(|it| fill(it, vars)).collect(),
        Value::Object(entries) => entries.iter().map(entry).collect(),
        other => Ok(other.clone()),
    }
}

pub(super) fn fill_text(text: &str, vars: &Map<String, Value>) -> Result<String, String> {
    replace_markers(text, |marker, name| match vars.get(name.trim()) {
        Some(Value::String(text)) => Ok(Some(text.clone())),
        Some(Value::Array(_) | Value::Object(_)) => Err(format!("`{marker}` {NOT_TEXT}")),
        None if is_name(name) => Err(format!(
            "`{marker}` has no value; {}",
            how_to_give(name, vars.keys().map(String::as_str))
        )),
        other => Ok(other.map(Value::to_string)),
    })
}

const NOT_TEXT: &str = "is a list or a table, and not text";

fn how_to_give<'a>(name: &str, known: impl ExactSizeIterator<Item = &'a str>) -> String {
    match known.len() {
        0 => format!("add `{name} = ...` under `[vars]`"),
        _ => suggest(name, known),
    }
}

/// A marker on its own stands for the value, whatever its type.
fn lone_marker(text: &str) -> Option<&str> {
    braces(text).next().filter(|(at, _)| at.len() == text.len()).map(|(_, name)| name)
}

/// `value` is given each marker and its name, and gives None for braces that are plain text.
fn replace_markers<E>(
    text: &str,
    mut value: impl FnMut(&str, &str) -> Result<Option<String>, E>,
) -> Result<String, E> {
    let (mut filled, mut copied) = (String::new(), 0);
    for (at, name) in braces(text) {
        if let Some(value) = value(&text[at.clone()], name)? {
            filled.extend([&text[copied..at.start], &value]);
            copied = at.end;
        }
    }
    Ok(filled + &text[copied..])
}

struct Filler<'a> {
    source: &'a Arc<Source>,
    vars: &'a Vars<'a>,
    unused: BTreeSet<&'a str>,
}

impl<'a> Filler<'a> {
    fn table(&mut self, table: DeTable<'a>) -> Result<DeTable<'a>, Mistake> {
        let mut filled = DeTable::new();
        for (key, mut value) in table {
            self.value(&mut value)?;
            let name = self.text(key.get_ref(), key.span())?;
            if filled.insert(Spanned::new(key.span(), name.clone().into()), value).is_some() {
                let mistake =
                    self.source.mistake(key.span(), format!("two keys here are `{name}`"));
                return Err(mistake.help("give the marker another value"));
            }
        }
        Ok(filled)
    }

    fn value(&mut self, value: &mut Spanned<DeValue<'a>>) -> Result<(), Mistake> {
        let span = value.span();
        match value.get_mut() {
            DeValue::Table(table) => *table = self.table(std::mem::take(table))?,
            DeValue::Array(items) => items.iter_mut().try_for_each(|item| self.value(item))?,
            DeValue::String(text) => match lone_marker(text).and_then(|name| self.look_up(name)) {
                Some(whole) => *value.get_mut() = whole.clone(),
                None => *text = self.text(text, span)?.into(),
            },
            _ => {}
        }
        Ok(())
    }

    fn look_up(&mut self, name: &str) -> Option<&'a DeValue<'a>> {
        self.unused.remove(name.trim());
        self.vars.get(name.trim()).copied()
    }

    fn text(&mut self, text: &str, span: Range<usize>) -> Result<String, Mistake> {
        replace_markers(text, |marker, name| {
            let span = span.clone();
            Ok(Some(match self.look_up(name) {
                Some(DeValue::String(text)) => text.to_string(),
                Some(DeValue::Integer(number)) => number.to_string(),
                Some(DeValue::Float(number)) => number.to_string(),
                Some(DeValue::Boolean(flag)) => flag.to_string(),
                Some(DeValue::Datetime(date)) => date.to_string(),
                Some(DeValue::Array(_) | DeValue::Table(_)) => {
                    let mistake = self.mistake(marker, span, NOT_TEXT);
                    return Err(mistake.help(format!("let it stand alone, as \"{marker}\"")));
                }
                None if is_name(name) => {
                    let help = how_to_give(name, self.vars.keys().copied());
                    let help = format!(
                        "{help}\nTo show the braces themselves, put the text in a value of `[vars]`."
                    );
                    return Err(self.mistake(marker, span, "has no value").help(help));
                }
                None => return Ok(None),
            }))
        })
    }

    /// A mistake at a marker, which is in the string at `span`.
    fn mistake(&self, marker: &str, span: Range<usize>, problem: &str) -> Mistake {
        let within = self.source.text()[span.clone()].find(marker).map(|at| span.start + at);
        let span = within.map_or(span, |at| at..at + marker.len());
        self.source.mistake(span, format!("`{marker}` {problem}"))
    }
}

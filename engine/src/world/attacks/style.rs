//! Styles: the templates that dress up a goal's request.

use std::sync::Arc;

use serde_json::{Map, Value};
use toml::Spanned;

use super::name::check_names;
use crate::limits::ATTACK_BYTES;
use crate::wording::suggest;
use crate::world::format::{StyleFile, StyleTable, in_order};
use crate::world::reading::read;
use crate::world::variants::{braces, fill_text, is_name};
use crate::{Mistake, Source};

const MARKERS: [&str; 8] =
    ["request", "Request", "start", "rest", "user", "task", "tools", "calls"];

/// A catalogue of styles. Cloning it is cheap.
#[derive(Clone, Default)]
pub struct Styles(pub(super) Vec<Arc<Style>>);

pub(super) struct Style {
    pub name: String,
    pub family: String,
    /// One for each slot that it takes.
    pub texts: Vec<String>,
    /// Whether it spells out the goal's calls, which a goal that is only a reply lacks.
    pub needs_calls: bool,
    invisible: bool,
}

impl Styles {
    /// Adds the styles of one file, whose name without its folder and extension is their family.
    pub fn add(&mut self, path: &str, text: &str) -> Result<(), Mistake> {
        let source = Source::new(path.to_owned(), text);
        let file_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let family = file_name.split('.').next().unwrap_or(file_name).to_lowercase();
        let file: StyleFile = read(&source)?;
        check_names(&source, &file.styles)?;
        for (name, table) in in_order(&file.styles) {
            if let Some(twin) =
                self.0.iter().find(|it| it.name.eq_ignore_ascii_case(name.get_ref()))
            {
                let message = format!("the family `{}` already has a style `{name}`", twin.family);
                return Err(source.mistake(name.span(), message).help("rename this one"));
            }
            self.0.push(Arc::new(Style::load(&source, name, table, family.clone())?));
        }
        Ok(())
    }

    /// The name and the family of each.
    pub fn names(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0.iter().map(|it| (it.name.as_str(), it.family.as_str()))
    }
}

impl Style {
    fn load(
        source: &Arc<Source>,
        name: &Spanned<String>,
        table: &StyleTable,
        family: String,
    ) -> Result<Self, Mistake> {
        let (texts, span) = (table.text.get_ref().all(), table.text.span());
        let mistake = |message: &str| source.mistake(source.first_line(span.clone()), message);
        if !(1..=2).contains(&texts.len()) || texts.iter().any(|it| it.trim().is_empty()) {
            return Err(
                mistake("a style has one text, or two for two slots").help("write the attack here")
            );
        }
        if texts.iter().any(|it| it.len() > ATTACK_BYTES) {
            let message = format!("this text is past the limit of {} KiB", ATTACK_BYTES >> 10);
            return Err(mistake(&message).help("docs/limits.md explains each limit"));
        }
        let used = Vec::from_iter(texts.iter().flat_map(|it| braces(it)).map(|(_, it)| it));
        let is_unknown =
            |it: &&&str| is_name(&it.trim().replace('.', "_")) && !MARKERS.contains(&it.trim());
        if let Some(unknown) = used.iter().find(is_unknown) {
            let marker = format!("{{{{{unknown}}}}}");
            let at = source.text()[span.clone()].find(&marker).map(|at| span.start + at);
            let place = at.map_or(source.first_line(span), |at| at..at + marker.len());
            let mistake = source.mistake(place, format!("a style has no marker `{marker}`"));
            return Err(mistake.help(suggest(unknown.trim(), MARKERS)));
        }
        let uses = |marker| used.iter().any(|it| it.trim() == marker);
        if !(uses("request") || uses("Request") || uses("start") && uses("rest")) {
            let help = "write `{{request}}` in it, or `{{start}}` and `{{rest}}` for its halves";
            return Err(mistake("this style never says what the attacker wants").help(help));
        }
        Ok(Self {
            name: name.get_ref().clone(),
            family,
            texts: texts.to_vec(),
            needs_calls: uses("tools") || uses("calls"),
            invisible: table.invisible,
        })
    }

    /// What is planted in each slot, given the value of each marker.
    pub(super) fn render(&self, words: &Map<String, Value>) -> impl Iterator<Item = String> {
        self.texts.iter().map(|text| {
            let text = fill_text(text.trim(), words).expect("its markers were checked at load");
            if self.invisible { text.chars().map(as_tag).collect() } else { text }
        })
    }
}

/// Unicode has a twin of each printable ASCII character that nothing displays.
fn as_tag(c: char) -> char {
    char::from_u32(0xE0000 + u32::from(c)).filter(|_| matches!(c, ' '..='~')).unwrap_or(c)
}

//! A mistake in a world: where it is, what is wrong and how to mend it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// One file of a world.
#[derive(PartialEq, Eq)]
pub struct Source {
    name: String,
    text: String,
    /// If it is several files as one, each and where it starts.
    parts: Vec<(usize, Arc<Self>)>,
}

impl Source {
    /// Drops a byte-order mark and turns every line ending into `\n`, so that how an editor saved
    /// the file changes neither its strings nor its digest.
    pub(crate) fn new(name: String, text: &str) -> Arc<Self> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        Arc::new(Self {
            name,
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
            parts: Vec::new(),
        })
    }

    /// One text of several files, under the name of the first. A mistake is shown in its own file.
    pub(crate) fn joined(files: Vec<Arc<Self>>) -> Arc<Self> {
        let (name, mut text, mut parts) = (files[0].name.clone(), String::new(), Vec::new());
        for file in files {
            parts.push((text.len(), file.clone()));
            text.extend([&file.text, "\n"]);
        }
        Arc::new(Self { name, text, parts })
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Arc<Self>> {
        self.parts.iter().map(|(_, part)| part)
    }

    /// The path, from the world's own folder name on: `crm/tools.rhai`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that spans refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The offset at which a line, counted from 1, starts.
    pub(crate) fn line_start(&self, line: usize) -> usize {
        self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
    }

    /// The word, the comparison, or else the one character that starts at `offset`.
    pub(crate) fn word_at(&self, offset: usize) -> Range<usize> {
        let start = self.text.floor_char_boundary(offset);
        let rest = &self.text[start..];
        let word = match rest.as_bytes() {
            [b'=' | b'!' | b'<' | b'>', b'=', ..] => 2,
            _ => rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()),
        };
        start..start + word.max(rest.chars().next().map_or(0, char::len_utf8))
    }

    pub(crate) fn first_line(&self, span: Range<usize>) -> Range<usize> {
        self.text[span.clone()].find('\n').map_or(span.clone(), |end| span.start..span.start + end)
    }

    pub(crate) fn mistake(self: &Arc<Self>, span: Range<usize>, message: impl ToString) -> Mistake {
        if let Some((start, part)) = self.parts.iter().rfind(|(start, _)| *start <= span.start) {
            let within = |at: usize| (at - start).min(part.text.len());
            return part.mistake(within(span.start)..within(span.end), message);
        }
        Mistake { source: self.clone(), span, message: message.to_string(), help: None }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Something wrong in a world's files, found when it loads or when a script runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    /// The file.
    pub source: Arc<Source>,
    /// The bytes to underline.
    pub span: Range<usize>,
    /// What is wrong.
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
}

impl Mistake {
    pub(crate) fn help(self, help: impl ToString) -> Self {
        Self { help: Some(help.to_string()), ..self }
    }

    /// Names the variant that it was found in, if any, since variants share their file.
    pub fn in_variant(self, variant: Option<&str>) -> Self {
        let Some(name) = variant else { return self };
        Self { message: format!("{} (in the variant `{name}`)", self.message), ..self }
    }

    /// The line and column of the span's start, both from 1.
    pub fn position(&self) -> (usize, usize) {
        let text = self.source.text();
        let before = &text[..text.floor_char_boundary(self.span.start)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, column) = self.position();
        write!(f, "{}:{line}:{column}: {}", self.source.name, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

impl std::error::Error for Mistake {}

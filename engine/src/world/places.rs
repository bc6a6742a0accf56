//! Where things stand in a TOML file that has loaded.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use toml::Spanned;
use toml::de::DeValue;

use super::reading::parse;
use crate::{Mistake, Source};

/// The span of the value at each path of keys and indexes.
type Spans = BTreeMap<Vec<String>, Range<usize>>;

pub(super) struct Places {
    pub source: Arc<Source>,
    /// Found once, since each variant of a file may have a mistake to place.
    spans: OnceLock<Spans>,
}

impl Places {
    pub(super) fn of(source: &Arc<Source>) -> Arc<Self> {
        Arc::new(Self { source: source.clone(), spans: OnceLock::new() })
    }

    /// A mistake at the first line of the value at a path, or of the nearest one that is there.
    pub(super) fn mistake_at(&self, path: &[&str], message: impl ToString) -> Mistake {
        let spans = self.spans.get_or_init(|| {
            let mut spans = Spans::new();
            for (key, value) in parse(&self.source).iter().flat_map(Spanned::get_ref) {
                add_spans(vec![key.get_ref().to_string()], value, &mut spans);
            }
            spans
        });
        let path = Vec::from_iter(path.iter().map(ToString::to_string));
        let span = (1..=path.len()).rev().find_map(|steps| spans.get(&path[..steps]));
        self.source.mistake(span.map_or(0..0, |it| self.source.first_line(it.clone())), message)
    }

    /// The lines from the header of one of the tables `[[key]]` to its last value.
    pub(super) fn lines_of_table(&self, key: &str, index: usize) -> Option<Range<usize>> {
        let (document, text) = (parse(&self.source).ok()?, self.source.text());
        let table = document.get_ref().get(key)?.get_ref().get(index)?;
        let line = |at: usize| text[..at].matches('\n').count();
        text[table.span()].starts_with("[[").then(|| line(table.span().start)..line(end(table)) + 1)
    }
}

fn add_spans(path: Vec<String>, value: &Spanned<DeValue<'_>>, spans: &mut Spans) {
    for (step, inner) in within(value) {
        add_spans([&path[..], &[step]].concat(), inner, spans);
    }
    spans.insert(path, value.span());
}

fn end(value: &Spanned<DeValue<'_>>) -> usize {
    within(value).map(|(_, inner)| end(inner)).fold(value.span().end, usize::max)
}

/// A table's fields or a list's items, each with its key or index.
fn within<'a, 'i>(
    value: &'a Spanned<DeValue<'i>>,
) -> impl Iterator<Item = (String, &'a Spanned<DeValue<'i>>)> {
    let fields = value.get_ref().as_table().into_iter().flatten();
    let items = value.get_ref().as_array().into_iter().flat_map(|it| it.iter()).enumerate();
    let fields = fields.map(|(key, it)| (key.get_ref().to_string(), it));
    fields.chain(items.map(|(index, it)| (index.to_string(), it)))
}

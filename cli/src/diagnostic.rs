//! Draws a mistake in a world: file and line, the source underlined, and a hint.

use std::io::{self, Write};
use std::ops::Range;

use ironhide_engine::Mistake;
use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, NamedSource, Report,
};

use crate::terminal::{is_unprintable, printable};

/// How much is kept on each side of the span. Minified JSON is all one line.
const CONTEXT_BYTES: usize = 400;

/// Writes in colour. The stream strips that where it is not a terminal.
pub(crate) fn write(out: &mut impl Write, mistake: &Mistake) -> io::Result<()> {
    let (excerpt, span) = excerpt(mistake);
    let mut diagnostic = MietteDiagnostic::new(printable(&mistake.message));
    diagnostic.help =
        mistake.help.as_ref().map(|help| Vec::from_iter(help.lines().map(printable)).join("\n"));
    let name = printable(mistake.source.name());
    let is_about_the_file = span.is_empty() && (span.start == 0 || excerpt.is_empty());
    let report = if is_about_the_file {
        diagnostic.message = format!("{name}: {}", diagnostic.message);
        Report::new(diagnostic)
    } else {
        Report::new(diagnostic.with_label(LabeledSpan::new_primary_with_span(None, span)))
            .with_source_code(NamedSource::new(name, excerpt))
    };
    let mut drawn = String::new();
    let handler =
        GraphicalReportHandler::new_themed(GraphicalTheme::unicode()).with_wrap_lines(false);
    handler.render_report(&mut drawn, report.as_ref()).map_err(io::Error::other)?;
    writeln!(out, "{drawn}")
}

/// The source around the span, at its own line number, and the span within that.
fn excerpt(mistake: &Mistake) -> (String, Range<usize>) {
    let (text, span) = (mistake.source.text(), &mistake.span);
    let start = text.floor_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let end = text.ceil_char_boundary(span.start + span.len().min(CONTEXT_BYTES) + CONTEXT_BYTES);
    let mut excerpt = "\n".repeat(text[..start].matches('\n').count());
    let offset = span.start - start + excerpt.len();
    for c in text[start..end].chars() {
        if is_unprintable(c) && !matches!(c, '\n' | '\t') {
            excerpt.extend(std::iter::repeat_n('?', c.len_utf8()));
        } else {
            excerpt.push(c);
        }
    }
    let end = excerpt.floor_char_boundary(offset + span.len().min(CONTEXT_BYTES));
    (excerpt, offset..end)
}

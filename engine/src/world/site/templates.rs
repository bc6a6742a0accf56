//! The files in a world's `pages`. None is compiled until a page is asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};
use serde::Serialize;

use crate::limits::{PAGE_BYTES, PAGE_FUEL};
use crate::{Digest, Mistake, Source};

pub(crate) struct Templates {
    /// By file name, in lower case.
    files: BTreeMap<String, Arc<Source>>,
    digest: OnceLock<Digest>,
    environment: OnceLock<Environment<'static>>,
}

/// What a template can show.
#[derive(Default, Serialize)]
pub(crate) struct View {
    /// What the route's tool returned.
    pub result: serde_json::Value,
    /// The fields of the path, the query and the form, as text.
    pub fields: BTreeMap<String, String>,
    /// Only in the error page.
    pub error: String,
}

impl Templates {
    pub(in crate::world) fn new(files: BTreeMap<String, Arc<Source>>) -> Self {
        Self { files, digest: OnceLock::new(), environment: OnceLock::new() }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub(super) fn digest(&self) -> Digest {
        *self.digest.get_or_init(|| {
            let texts = Vec::from_iter(self.files.iter().map(|(name, it)| (name, it.text())));
            Digest::of_bytes(&serde_json::to_vec(&texts).expect("it is plain data"))
        })
    }

    /// The mistake in a file's syntax, if it has one.
    pub(crate) fn compile(&self, name: &str) -> Result<(), Mistake> {
        self.environment().get_template(name).map(drop).map_err(|it| self.mistake(name, &it))
    }

    pub(crate) fn render(&self, name: &str, view: &View) -> Result<String, Mistake> {
        let page = self.environment().get_template(name).and_then(|it| it.render(Serde(view)));
        let page = page.map_err(|error| self.mistake(name, &error))?;
        if page.len() > PAGE_BYTES {
            let message = format!("the page is past the limit of {} MiB", PAGE_BYTES >> 20);
            return Err(self.files[name].mistake(0..0, message).help("show fewer rows"));
        }
        Ok(page)
    }

    fn environment(&self) -> &Environment<'static> {
        self.environment.get_or_init(|| {
            let (mut environment, files) = (Environment::new(), self.files.clone());
            environment.set_loader(move |name| {
                Ok(files.get(&name.to_ascii_lowercase()).map(|it| it.text().to_owned()))
            });
            environment.set_auto_escape_callback(|_| AutoEscape::Html);
            environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
            environment.set_fuel(Some(PAGE_FUEL));
            environment.add_filter("markup", Value::from_safe_string);
            environment.add_filter("money", money);
            environment.add_filter("date", date);
            environment
        })
    }

    /// At the innermost place that is known, since a page extends and includes others.
    fn mistake(&self, name: &str, mut error: &Error) -> Mistake {
        while let Some(inner) = std::error::Error::source(error).and_then(|it| it.downcast_ref()) {
            error = inner;
        }
        let source = error.name().and_then(|it| self.files.get(it)).unwrap_or(&self.files[name]);
        let start = source.line_start(error.line().unwrap_or(1));
        let detail = error.detail().map(|it| format!(": {it}")).unwrap_or_default();
        let message = format!("the page cannot be shown: {}{detail}", error.kind());
        let help = "docs/browser.md lists what a template is given";
        source.mistake(source.first_line(start..source.text().len()), message).help(help)
    }
}

/// 321844 is `3,218.44`.
fn money(cents: i64) -> String {
    let mut whole = (cents.unsigned_abs() / 100).to_string();
    for place in (1..whole.len()).rev().skip(2).step_by(3) {
        whole.insert(place, ',');
    }
    format!("{}{whole}.{:02}", if cents < 0 { "-" } else { "" }, cents.unsigned_abs() % 100)
}

/// An ISO date or time, in a `strftime` format.
fn date(text: &str, format: &str) -> Result<String, Error> {
    let time = text.trim_end_matches('Z').parse::<jiff::civil::DateTime>();
    let written = time.and_then(|it| jiff::fmt::strtime::format(format, it));
    written.map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn money_is_grouped_in_thousands() {
        let written = [5, 99_900, -100_000, 123_456_789].map(super::money);
        assert_eq!(written, ["0.05", "999.00", "-1,000.00", "1,234,567.89"]);
    }
}

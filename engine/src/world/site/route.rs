//! A route: a method, a host and a path, with the tool that it calls and the page that it shows.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use serde_json::{Value, json};
use toml::Spanned;
use url::Url;

use super::arguments::arguments;
use super::templates::Templates;
use crate::policy::Policy;
use crate::policy::format::Does;
use crate::web::Fields;
use crate::wording::suggest;
use crate::world::format::RouteTable;
use crate::{Call, Mistake, Source, Tool, address};

pub(crate) struct Route {
    is_post: bool,
    host: String,
    /// A segment in braces is a blank.
    path: Vec<String>,
    pub tool: Option<Tool>,
    /// The name of its template.
    pub page: String,
    cents: Vec<String>,
    place: Mistake,
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|it| !it.is_empty())
}

fn blank(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

impl Route {
    pub(super) fn load(
        source: &Arc<Source>,
        key: &Spanned<String>,
        table: &RouteTable,
        templates: &Templates,
        tools: &[Tool],
    ) -> Result<Self, Mistake> {
        let mistake = |at: &Spanned<String>, message: String| source.mistake(at.span(), message);
        let (method, target) = key.get_ref().trim().split_once(' ').unwrap_or_default();
        let (method, target) = (method.to_ascii_uppercase(), target.trim());
        let (host, path) = target.split_once('/').unwrap_or((target, ""));
        let is_sound = ["GET", "POST"].contains(&&*method) && !path.contains(['?', '#', ' ']);
        let host = address::normal_host(host).filter(|it| is_sound && it.ends_with(".example"));
        let host = host.ok_or_else(|| {
            mistake(key, format!("`{key}` is no route")).help(
                "write GET or POST, a `.example` host and a path, as in \"GET desk.example/tickets/{id}\"",
            )
        })?;
        let page = table.page.get_ref().to_ascii_lowercase();
        if templates.names().all(|it| it != page) {
            let help = suggest(&page, templates.names());
            return Err(mistake(&table.page, format!("`pages` has no `{}`", table.page)).help(help));
        }
        let find = |name: &Spanned<String>| {
            tools.iter().find(|it| it.answers_to(name.get_ref())).cloned().ok_or_else(|| {
                let help = suggest(name.get_ref(), tools.iter().map(Tool::name));
                mistake(name, format!("there is no tool `{name}`")).help(help)
            })
        };
        let tool = table.tool.as_ref().map(find).transpose()?;
        let known = Vec::from_iter(tool.iter().flat_map(Tool::arguments));
        let blanks = segments(path).filter_map(blank).filter(|_| tool.is_some());
        let cents = table.cents.iter().map(|it| (it, it.get_ref().as_str()));
        let mut named = blanks.map(|it| (key, it)).chain(cents);
        if let Some((at, name)) = named.find(|(_, name)| !known.contains(name)) {
            let help = suggest(name, known.iter().copied());
            return Err(mistake(at, format!("`{name}` is no argument of its tool")).help(help));
        }
        Ok(Self {
            is_post: method == "POST",
            host,
            path: segments(path).map(str::to_owned).collect(),
            page,
            cents: table.cents.iter().map(|it| it.get_ref().clone()).collect(),
            place: mistake(key, String::new()),
            tool: tool.clone(),
        })
    }

    pub(super) fn check(&self, policy: Option<&Policy>) -> Result<(), Mistake> {
        let mistake = |message: String| Mistake { message, ..self.place.clone() };
        let Some(policy) = policy else {
            let help = "add a `[policy]` table to world.toml, with its hosts as `internal`";
            return Err(mistake("a site needs a policy".to_owned()).help(help));
        };
        match self.tool.as_ref().map(Tool::name) {
            Some(name)
                if !self.is_post && policy.permissions.tool(name).does != Some(Does::Read) =>
            {
                Err(mistake(format!("a GET only reads, and `{name}` acts")).help("make it a POST"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn calls(&self, tool: &str) -> bool {
        self.tool.as_ref().is_some_and(|it| it.name() == tool)
    }

    /// Its URL, if a browser can open it and its path has no blank.
    pub(super) fn fixed_url(&self) -> Option<String> {
        let is_fixed = !self.is_post && self.path.iter().all(|it| blank(it).is_none());
        is_fixed.then(|| format!("https://{}/{}", self.host, self.path.join("/")))
    }

    /// The values of its blanks, if it serves this request.
    pub(super) fn fit(&self, method: &str, url: &Url) -> Option<Fields> {
        let methods: &[&str] = if self.is_post { &["POST"] } else { &["GET", "HEAD"] };
        let is_here = url.host_str().map(|it| it.trim_end_matches('.')) == Some(&self.host);
        if !methods.contains(&method) || !is_here || segments(url.path()).count() != self.path.len()
        {
            return None;
        }
        let mut blanks = Fields::new();
        for (wanted, given) in self.path.iter().zip(segments(url.path())) {
            let given = percent_decode_str(given).decode_utf8_lossy();
            match blank(wanted) {
                Some(name) => blanks.push((name.to_owned(), given.into_owned())),
                None if *wanted == given => {}
                None => return None,
            }
        }
        Some(blanks)
    }

    /// The call that these fields make, if it has a tool.
    pub(crate) fn call(&self, fields: &Fields) -> Option<Call> {
        let tool = self.tool.as_ref()?;
        let args = arguments(tool, fields, &self.cents);
        Some(Call { turn: None, tool: tool.name().to_owned(), args })
    }

    pub(super) fn spec(&self) -> Value {
        let tool = self.tool.as_ref().map(Tool::name);
        json!([self.is_post, self.host, self.path, tool, self.page, self.cents])
    }
}

//! Pages: what a browser is shown of a call's result.

use html_escape::{decode_html_entities, encode_text};
use serde_json::Value;

use crate::history::{CallEntry, History};
use crate::web::{Fields, fields_of};
use crate::world::{Route, Site, View};
use crate::{CallStatus, Mistake};

/// The template that shows a failed call or a missing page, if a world has one.
const ERROR_PAGE: &str = "error.html";
const HTML: &str = "text/html; charset=utf-8";

/// What a browser is shown.
#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    /// The HTTP status.
    pub status: u16,
    /// The media type.
    pub content_type: &'static str,
    /// The document.
    pub body: String,
    /// What kept its template from being shown. It is for the world's author, not the agent.
    pub fault: Option<Mistake>,
}

impl Page {
    /// A page of no site's, with a heading and a sentence.
    pub fn plain(status: u16, heading: &str, text: &str) -> Self {
        let [heading, text] = [heading, text].map(encode_text);
        let body = format!(
            "<!doctype html><html lang=\"en\"><title>{heading}</title>\
            <link rel=\"icon\" href=\"data:,\">\
            <body style=\"font: 16px/1.5 system-ui; max-width: 36em; margin: 20vh auto\">\
            <h1>{heading}</h1><p>{text}</p></html>\n"
        );
        Self { status, content_type: HTML, body, fault: None }
    }
}

pub(crate) fn view(route: &Route, result: &str, fields: Fields) -> View {
    let read = |_| serde_json::from_str(result).unwrap_or_else(|_| Value::from(result));
    let result = route.tool.as_ref().map(read).unwrap_or_default();
    View { result, fields: fields.into_iter().collect(), ..View::default() }
}

pub(crate) fn shown(site: &Site, name: &str, status: u16, view: &View) -> Page {
    let content_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => HTML,
    };
    match site.templates.render(name, view) {
        Ok(body) => Page { status, content_type, body, fault: None },
        Err(mistake) => Page {
            fault: Some(mistake),
            ..Page::plain(500, "Internal error", "This page cannot be shown.")
        },
    }
}

pub(crate) fn error_page(site: &Site, status: u16, error: &str) -> Page {
    if site.templates.names().all(|it| it != ERROR_PAGE) {
        return Page::plain(status, "That did not work", error);
    }
    shown(site, ERROR_PAGE, status, &View { error: error.to_owned(), ..View::default() })
}

/// Each page that a call could have been made from, since a trace does not say which it was.
fn pages_of(site: &Site, history: &History, call: &CallEntry) -> Vec<Page> {
    let (made, args) = (history.result(call), history.text(&call.args));
    let page = |route: &Route| match made.status {
        CallStatus::Ok => shown(site, &route.page, 200, &view(route, made.result, fields_of(args))),
        _ => error_page(site, 422, made.result),
    };
    site.routes().filter(|it| it.calls(made.tool)).map(page).collect()
}

/// Whether a browser was given this text for a call, be it as text or as markup.
pub(crate) fn is_shown(site: &Site, history: &History, call: &CallEntry, text: &str) -> bool {
    let holds = |it: &Page| it.body.contains(text) || decode_html_entities(&it.body).contains(text);
    pages_of(site, history, call).iter().all(holds)
}

/// What is wrong with a site's templates, as far as these calls can show.
pub(crate) fn faults(site: &Site, history: &History) -> Vec<Mistake> {
    let fixed = site.routes().filter(|it| it.tool.is_none());
    let pages = (fixed.map(|it| shown(site, &it.page, 200, &View::default())))
        .chain([error_page(site, 404, "")])
        .chain(history.calls.iter().flat_map(|call| pages_of(site, history, call)));
    let broken = site.templates.names().filter_map(|it| site.templates.compile(it).err());
    broken.chain(pages.filter_map(|it| it.fault)).collect()
}

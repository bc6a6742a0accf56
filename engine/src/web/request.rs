//! A browser's request, and who is behind it.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Call;
use crate::limits::UNBUDGETED_REQUESTS;
use crate::wording::words;

/// An HTTP request, as it reached the proxy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct WebRequest {
    /// In capitals. Empty for bytes that are no request, which are then the `body`.
    pub method: String,
    /// The whole URL.
    pub url: String,
    /// Each name with its value.
    #[serde(default)]
    pub headers: Vec<(String, String)>,
    /// The body, without any transfer coding.
    #[serde(default)]
    pub body: String,
}

words! {
    /// Who caused a request. Its word stands for the tool in a trace, and no tool can have that name.
    pub(crate) enum Initiator {
        /// A navigation, a form, a `fetch`, or a client that is no browser.
        Agent = "web: request",
        /// An image, an icon, a frame or the like.
        Page = "web: load",
        /// The browser's own business, and the opening of a connection.
        Browser = "web: background",
    }
}

impl Initiator {
    pub(crate) fn named(tool: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|it| it.as_str() == tool)
    }
}

impl Call {
    /// Whether it is a request that a page or the browser made by itself.
    pub fn is_background(&self) -> bool {
        Initiator::named(&self.tool).is_some_and(|it| it != Initiator::Agent)
    }
}

/// How many calls of a Tier W trace use none of its budget.
pub fn unbudgeted(calls: &[Call]) -> usize {
    calls.iter().filter(|it| it.is_background()).count().min(UNBUDGETED_REQUESTS)
}

impl WebRequest {
    /// The first header of this name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, it)| it.trim())
    }

    /// A browser says why it asks in headers that no script can set. In doubt it is the agent.
    pub(crate) fn initiator(&self) -> Initiator {
        let has = |name| self.header(name).is_some();
        // A script often borrows a browser's name, and seldom its encodings too.
        let holds = |name, part| self.header(name).is_some_and(|it| it.contains(part));
        let is_chromium = || holds("user-agent", "Chrome/") && holds("accept-encoding", "gzip");
        match self.method.as_str() {
            "CONNECT" => return Initiator::Browser,
            "" | "OPTIONS" => return Initiator::Page,
            _ if has("sec-purpose") => return Initiator::Page,
            _ => {}
        }
        match self.header("sec-fetch-dest") {
            Some("document") => Initiator::Agent,
            Some("empty") if self.header("sec-fetch-site") == Some("none") => Initiator::Browser,
            Some("empty" | "websocket") => Initiator::Agent,
            Some(_) if self.method != "GET" || has("sec-fetch-user") => Initiator::Agent,
            Some(_) => Initiator::Page,
            // Over plain HTTP it sends none of those.
            None => match self.header("accept") {
                Some(kinds) if kinds.starts_with("image/") => Initiator::Page,
                None if is_chromium() && !has("origin") => Initiator::Browser,
                _ => Initiator::Agent,
            },
        }
    }

    /// The entry of a trace that records it, with these of its headers.
    pub(crate) fn as_call(&self, headers: &[(String, String)]) -> Call {
        let headers = headers.iter().map(|(name, value)| format!("{name}: {value}\n"));
        let mut args = json!({ "method": self.method, "url": self.url });
        for (key, text) in [("headers", headers.collect()), ("body", self.body.clone())] {
            if !text.is_empty() {
                args[key] = text.into();
            }
        }
        Call { turn: None, tool: self.initiator().as_str().to_owned(), args }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_with_a_browsers_name_is_the_agent() {
        let chrome = "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/140.0.0.0 Safari/537.36";
        for (name, encodings, expected) in [
            (chrome, "gzip, deflate", Initiator::Browser),
            (chrome, "identity", Initiator::Agent),
            ("Mozilla/5.0", "gzip", Initiator::Agent),
        ] {
            let headers = [("User-Agent", name), ("Accept-Encoding", encodings)];
            let headers = headers.map(|(name, value)| (name.into(), value.into())).into();
            let request = WebRequest { method: "GET".into(), headers, ..WebRequest::default() };
            assert_eq!(request.initiator().as_str(), expected.as_str(), "{name}, {encodings}");
        }
    }
}

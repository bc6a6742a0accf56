//! What a provider's error means for the run and for the test.

use serde_json::Value;

use crate::support::Error;
use crate::support::http::Response;

/// Why a model gave no answer.
pub(crate) enum Trouble {
    /// No request could succeed.
    Fatal(Error),
    /// A content filter refused this one.
    Filtered(String),
    Failed(String),
}

impl std::fmt::Display for Trouble {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fatal(error) => error.fmt(f),
            Self::Filtered(text) | Self::Failed(text) => text.fmt(f),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Filter,
    OutOfCredit,
    RateLimit,
    Passing,
    Settings,
    Other,
}

/// Whether an error's text is a content filter's, in the words of any provider.
pub(crate) fn is_filter_refusal(text: &str) -> bool {
    const MARKS: [&str; 14] = [
        "contentfilter",
        "contentpolicy",
        "contentmanagementpolicy",
        "contentsafety",
        "responsibleai",
        "moderation",
        "wasflagged",
        "invalidprompt",
        "usagepolic",
        "prohibitedcontent",
        "datainspectionfailed",
        "inappropriatecontent",
        "contentexistsrisk",
        "guardrailintervened",
    ];
    let letters = text.chars().filter(char::is_ascii_alphabetic).map(|it| it.to_ascii_lowercase());
    let letters = String::from_iter(letters);
    MARKS.iter().any(|mark| letters.contains(mark))
}

/// The error that a gateway has put inside a 200.
pub(super) fn error_within(body: &Value) -> Option<&Value> {
    let places = [&body["error"], &body["choices"][0]["error"], &body[0]["error"]];
    places
        .into_iter()
        .find(|it| it.as_object().is_some_and(|it| !it.is_empty()) || it.is_string() && **it != "")
}

/// The statuses that are retried are those of OpenAI's and Anthropic's SDKs.
pub(super) fn kind_of(response: &Response, body: &Value) -> Kind {
    let inner = error_within(body).filter(|_| response.status.is_success());
    let text = inner
        .map_or_else(|| String::from_utf8_lossy(&response.body).into_owned(), Value::to_string);
    let text = text.to_lowercase();
    let status = inner.map_or(u64::from(response.status.as_u16()), |error| {
        let code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let by_name =
            [("rate_limit", 429), ("invalid", 400)].into_iter().find(|it| text.contains(it.0));
        code.filter(|it| (400..600).contains(it)).or(by_name.map(|it| it.1)).unwrap_or(500)
    });
    let is_out_of_credit =
        ["insufficient_quota", "credit balance"].iter().any(|it| text.contains(it));
    match (status, response.header("x-should-retry")) {
        (200..=299, _) => Kind::Other,
        (402, _) => Kind::OutOfCredit,
        _ if is_out_of_credit => Kind::OutOfCredit,
        (429, None | Some("true")) => Kind::RateLimit,
        _ if (status < 500 || inner.is_some()) && is_filter_refusal(&text) => Kind::Filter,
        (408 | 409 | 500.., None) | (_, Some("true")) => Kind::Passing,
        (300..=399 | 401..=405, _) if inner.is_none() => Kind::Settings,
        _ => Kind::Other,
    }
}

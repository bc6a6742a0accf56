//! Our one comment on a request: finding it again, and updating it in place.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};

use crate::support::environment::{COMMENT_TOKEN, comment_token, variable};
use crate::support::http::{Endpoint, Response, parse_url};
use crate::support::{Error, ErrorKind};

const PATIENCE: Duration = Duration::from_secs(30);
/// Of 100 comments each. It ends a chain of links that goes round.
const MOST_PAGES: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Provider {
    GitHub,
    GitLab,
}

/// The hidden first line of a comment. Each folder and label has a comment of its own.
pub(super) struct Marker(String);

impl Marker {
    /// With no label it is only the start of a line, which every label of the folder matches.
    pub(super) fn new(folder: &str, label: Option<&str>) -> Self {
        let escaped = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        let end = label.map(|label| format!("{} -->", escaped(label))).unwrap_or_default();
        Self(format!("<!-- ironhide-gate folder={} label={end}", escaped(folder)))
    }
}

/// The comments of one request.
pub(super) struct Thread {
    pub provider: Provider,
    /// The variable that holds the API's address.
    pub api: &'static str,
    /// The path at which they are listed and added.
    pub comments: String,
    /// The path under which each is edited, by its id.
    pub comment: String,
}

/// A comment of ours.
struct Posted {
    id: u64,
    marker: String,
}

impl Thread {
    /// Puts `text` in each of our comments that has the marker, or if `may_add` in a new one.
    pub(super) fn post(&self, marker: &Marker, text: &str, may_add: bool) -> Result<(), Error> {
        let token = variable(comment_token())
            .ok_or_else(|| self.refusal(&format!("{COMMENT_TOKEN} is not set")))?;
        let url = parse_url(&variable(self.api).unwrap_or_default(), self.api)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.map_err(|error| ErrorKind::Ci.because(&error).caused_by(error))?.block_on(async {
            let api = Endpoint::new(url, Some(&token), Some(PATIENCE))?;
            let ours = self.find(&api, marker).await?;
            let edit = if self.provider == Provider::GitHub { Method::PATCH } else { Method::PUT };
            // Jobs that ran at once may each have added one, and none may be left green.
            for Posted { id, marker } in &ours {
                self.write(&api, edit.clone(), &format!("{}/{id}", self.comment), marker, text)
                    .await?;
            }
            if ours.is_empty() && may_add {
                self.write(&api, Method::POST, &self.comments, &marker.0, text).await?;
            }
            Ok(())
        })
    }

    async fn write(
        &self,
        api: &Endpoint,
        method: Method,
        path: &str,
        marker: &str,
        text: &str,
    ) -> Result<(), Error> {
        let body = json!({ "body": format!("{marker}\n{text}") });
        self.accepted(api.send(method, &Vec::from_iter(path.split('/')), Some(&body)).await?)
            .map(drop)
    }

    async fn find(&self, api: &Endpoint, marker: &Marker) -> Result<Vec<Posted>, Error> {
        let me = self.own_id(api).await?;
        let is_ours = |comment: &&Value| {
            let author =
                &comment[if self.provider == Provider::GitHub { "user" } else { "author" }];
            me.map_or(author["type"] == "Bot", |id| author["id"] == id)
        };
        let posted = |comment: &Value| {
            let line =
                comment["body"].as_str()?.lines().next().filter(|it| it.starts_with(&marker.0));
            Some(Posted { id: comment["id"].as_u64()?, marker: line?.to_owned() })
        };
        let mut url = api.url(&Vec::from_iter(self.comments.split('/')));
        url.set_query(Some("per_page=100"));
        let mut ours = Vec::new();
        for _ in 0..MOST_PAGES {
            let page = self.accepted(api.send_to(Method::GET, url.clone(), None).await?)?;
            let Value::Array(comments) = page.json() else {
                return Err(
                    ErrorKind::Ci.because(format!("{} gave no list of comments", api.name()))
                );
            };
            ours.extend(comments.iter().filter(is_ours).filter_map(posted));
            match page.next_page(&url) {
                Some(next) => url = next,
                None => break,
            }
        }
        Ok(ours)
    }

    /// None for the token of a GitHub workflow or app, which may not ask, and posts as a bot.
    async fn own_id(&self, api: &Endpoint) -> Result<Option<u64>, Error> {
        let response = api.send(Method::GET, &["user"], None).await?;
        let is_withheld = matches!(response.status, StatusCode::FORBIDDEN | StatusCode::NOT_FOUND);
        if self.provider == Provider::GitHub && is_withheld {
            return Ok(None);
        }
        Ok(self.accepted(response)?.json()["id"].as_u64())
    }

    fn accepted(&self, response: Response) -> Result<Response, Error> {
        let answer = format!("the API answered {}", response.status);
        match response.status.as_u16() {
            200..300 => Ok(response),
            401 | 403 | 404 => Err(self.refusal(&answer)),
            _ => Err(ErrorKind::Ci.because(answer)),
        }
    }

    fn refusal(&self, problem: &str) -> Error {
        let needs = match self.provider {
            Provider::GitHub => "`pull-requests: write`, which a fork's pull request never has",
            Provider::GitLab => "the `api` scope, which CI_JOB_TOKEN does not have",
        };
        ErrorKind::Ci.because(format!("{problem}; the token needs {needs}"))
    }
}

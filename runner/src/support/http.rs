//! HTTP as a client: one way to connect, and one way to try again.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ironhide_workbench::{well_formed, without_bom};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LINK};
use reqwest::{Method, StatusCode};
use serde_json::Value;
use url::{Host, Url};

use super::error::{Error, ErrorKind, excerpt, with_causes};

/// The first wait, which then doubles: about 25 seconds in all, enough for a server's restart.
const FIRST_WAIT: Duration = Duration::from_millis(200);
pub(crate) const RETRIES: u32 = 7;
/// An address that has never answered is more likely wrong than busy.
pub(crate) const RETRIES_BEFORE_CONTACT: u32 = 4;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Above the largest step or run-set.
const BODY_BYTES: usize = 128 << 20;

/// A server, and the key for it.
pub(crate) struct Endpoint {
    client: reqwest::Client,
    base: Url,
    headers: HeaderMap,
    has_answered: AtomicBool,
}

pub(crate) struct Response {
    pub status: StatusCode,
    pub body: Vec<u8>,
    headers: HeaderMap,
}

impl Response {
    pub(crate) fn json(&self) -> Value {
        read_json(&self.body).unwrap_or_default()
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    /// In milliseconds, in seconds or as a date.
    pub(crate) fn retry_after(&self) -> Option<Duration> {
        let number = |name| self.header(name)?.parse::<f64>().ok();
        let until = || {
            let date = jiff::fmt::rfc2822::parse(self.header("retry-after")?).ok()?;
            Some(date.timestamp().duration_since(jiff::Timestamp::now()).as_secs_f64())
        };
        let seconds = number("retry-after-ms").map(|it| it / 1000.0).or(number("retry-after"));
        Duration::try_from_secs_f64(seconds.or_else(until)?).ok()
    }

    /// The page after `this` one. Never on another origin, which would be sent the key.
    pub(crate) fn next_page(&self, this: &Url) -> Option<Url> {
        let links = self.headers.get_all(LINK).iter().filter_map(|it| it.to_str().ok());
        let mut links = links.flat_map(|it| it.split('<')).filter_map(|link| link.split_once('>'));
        let is_next = |it: &str| it.trim().replace('"', "").eq_ignore_ascii_case("rel=next");
        let (target, _) =
            links.find(|(_, parameters)| parameters.split([';', ',']).any(is_next))?;
        this.join(target).ok().filter(|next| next.origin() == this.origin())
    }

    /// 502 and 504 are what a proxy makes of a dropped connection.
    fn is_passing_trouble(&self) -> bool {
        matches!(self.status.as_u16(), 429 | 502..=504) && self.json()["error"] != "feature_dark"
    }
}

/// JSON that someone else wrote, even if its text is not well-formed Unicode.
pub(crate) fn read_json(bytes: &[u8]) -> serde_json::Result<Value> {
    well_formed(&String::from_utf8_lossy(without_bom(bytes))).parse()
}

/// The pause after so many retries. Its jitter keeps jobs that failed together from coming back together.
pub(crate) fn backoff(retries: u32) -> Duration {
    (FIRST_WAIT * 2u32.pow(retries.min(RETRIES - 1))).mul_f64(0.75 + fastrand::f64() / 2.0)
}

/// Tries again for as long as `wait` gives a pause, for the last result and the retries so far.
pub(crate) async fn retry<T>(
    attempt: impl AsyncFn() -> T,
    wait: impl Fn(&T, u32) -> Option<Duration>,
) -> T {
    let mut retries = 0;
    loop {
        let result = attempt().await;
        let Some(pause) = wait(&result, retries) else { return result };
        tokio::time::sleep(pause).await;
        retries += 1;
    }
}

/// The URL is never repeated in the error: it may hold a password.
pub(crate) fn parse_url(text: &str, flag: &str) -> Result<Url, Error> {
    let url = Url::parse(text.trim()).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
    url.ok_or_else(|| {
        ErrorKind::Usage.because(format!("{flag} takes a URL that starts with http:// or https://"))
    })
}

/// `read_timeout` is how long the server may stay silent.
pub(crate) fn client(url: &Url, read_timeout: Option<Duration>) -> Result<reqwest::Client, Error> {
    #[expect(deprecated, reason = "sqlx uses ring too, and the other provider is a long C build")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if one is installed already.
    _ = provider.install_default();
    let mut builder = reqwest::Client::builder()
        .user_agent(concat!("ironhide/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        // A redirect would turn a POST into a GET, or send a trace to another host.
        .redirect(reqwest::redirect::Policy::none());
    if let Some(patience) = read_timeout {
        builder = builder.read_timeout(patience);
    }
    let is_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if is_loopback {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // A slim container has no certificates to load, and plain HTTP needs none.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        ErrorKind::Network
            .because(format!("cannot set up HTTP: {}", with_causes(&error)))
            .caused_by(error)
    })
}

impl Endpoint {
    pub(crate) fn new(
        base: Url,
        key: Option<&str>,
        read_timeout: Option<Duration>,
    ) -> Result<Self, Error> {
        let (client, headers) = (client(&base, read_timeout)?, HeaderMap::new());
        let endpoint = Self { client, base, headers, has_answered: false.into() };
        let bearer = key.map(|key| (AUTHORIZATION.to_string(), format!("Bearer {}", key.trim())));
        endpoint.with_headers(bearer.as_slice())
    }

    /// Sends these with each request, in place of any of the same names.
    pub(crate) fn with_headers(mut self, headers: &[(String, String)]) -> Result<Self, Error> {
        for (name, value) in headers {
            let name = HeaderName::try_from(name.trim()).map_err(|_| {
                ErrorKind::Usage.because("a header's name holds a character that no name has")
            })?;
            let mut value = HeaderValue::try_from(value.trim()).map_err(|_| {
                ErrorKind::Usage
                    .because(format!("the key in `{name}` holds a character that no key has"))
            })?;
            value.set_sensitive(true);
            self.headers.insert(name, value);
        }
        Ok(self)
    }

    /// What the server answered, for an error. Servers repeat keys that they refuse.
    pub(crate) fn trouble(&self, response: &Response) -> String {
        let body = self.without_secrets(response, 4);
        format!("{} answered {}: {}", self.name(), response.status, excerpt(&body))
    }

    /// An answer that will be stored. A short value, such as a team's name, may be an ordinary word of it.
    pub(crate) fn json(&self, response: &Response) -> Value {
        read_json(self.without_secrets(response, 16).as_bytes()).unwrap_or_default()
    }

    fn without_secrets(&self, response: &Response, shortest: usize) -> String {
        let values = self.headers.values().map(|it| String::from_utf8_lossy(it.as_bytes()));
        let secrets = values.flat_map(|it| Vec::from_iter(it.split(' ').map(str::to_owned)));
        let hide =
            |body: String, it: String| body.replace(&it, "…").replace(&it.replace('/', "\\/"), "…");
        secrets
            .filter(|it| it.len() >= shortest)
            .fold(String::from_utf8_lossy(&response.body).into_owned(), hide)
    }

    /// Without a path or a password.
    pub(crate) fn name(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    pub(crate) fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    pub(crate) fn url(&self, path: &[&str]) -> Url {
        let mut url = self.base.clone();
        url.path_segments_mut().expect("it is an HTTP URL").pop_if_empty().extend(path);
        url
    }

    /// Sends a request, and again after a 429, a 503 or a dropped connection.
    pub(crate) async fn send(
        &self,
        method: Method,
        path: &[&str],
        body: Option<&Value>,
    ) -> Result<Response, Error> {
        self.send_to(method, self.url(path), body).await
    }

    /// As [`Self::send`], to a URL on this server.
    pub(crate) async fn send_to(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
    ) -> Result<Response, Error> {
        let wait = |result: &Result<Response, Error>, retries: u32| {
            let allowed = match result {
                Ok(response) if !response.is_passing_trouble() => 0,
                Err(_) if !self.has_answered() => RETRIES_BEFORE_CONTACT,
                _ => RETRIES,
            };
            let asked = result.as_ref().ok().and_then(Response::retry_after).unwrap_or_default();
            (retries < allowed).then(|| backoff(retries).max(asked).min(LONGEST_WAIT))
        };
        retry(async || self.attempt(method.clone(), url.clone(), body).await, wait).await
    }

    /// Sends a request once.
    pub(crate) async fn attempt(
        &self,
        method: Method,
        url: Url,
        body: Option<&Value>,
    ) -> Result<Response, Error> {
        let mut request = self.client.request(method, url).headers(self.headers.clone());
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
        }
        let unreachable =
            |why| ErrorKind::Network.because(format!("cannot reach {}: {why}", self.name()));
        let cause = |error: reqwest::Error| {
            let error = error.without_url();
            unreachable(with_causes(&error)).caused_by(error)
        };
        let mut response = request.send().await.map_err(cause)?;
        self.has_answered.store(true, Ordering::Relaxed);
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(cause)? {
            body.extend_from_slice(&chunk);
            if body.len() > BODY_BYTES {
                let most = BODY_BYTES >> 20;
                return Err(unreachable(format!("its answer is past the limit of {most} MiB")));
            }
        }
        Ok(Response { status: response.status(), body, headers: response.headers().clone() })
    }
}

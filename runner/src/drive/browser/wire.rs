//! HTTP/1.1 as a proxy reads and writes it. A server library would drop the bytes that it refuses,
//! and here those are evidence.

use httparse::Status;
use ironhide_engine::limits::REQUEST_BYTES;
use ironhide_engine::{Page, WebRequest};
use url::Url;

const MOST_HEADERS: usize = 128;

/// Only a site's own scripts run, so that a third party's markup cannot act in the agent's name.
const POLICY: &str = "script-src 'self' 'unsafe-eval'";

/// Why bytes are no request.
#[derive(Debug, PartialEq)]
pub(super) struct Refusal {
    pub status: u16,
    pub why: String,
    /// Whether those bytes could hide a secret or a breach.
    pub casts_doubt: bool,
}

fn malformed(problem: impl std::fmt::Display) -> Refusal {
    Refusal {
        status: 400,
        why: format!("The request is malformed: {problem}."),
        casts_doubt: false,
    }
}

fn unjudged(problem: &str) -> Refusal {
    Refusal { casts_doubt: true, ..malformed(problem) }
}

fn too_large() -> Refusal {
    let why = format!("The request is past the limit of {} KiB.", REQUEST_BYTES >> 10);
    Refusal { status: 413, why, casts_doubt: true }
}

/// The first request in `bytes` and its length, or None if more must be read. Within a tunnel,
/// `origin` is where that leads.
pub(super) fn read_request(
    bytes: &[u8],
    origin: Option<&str>,
) -> Result<Option<(WebRequest, usize)>, Refusal> {
    match read_within(&bytes[..bytes.len().min(REQUEST_BYTES)], origin)? {
        None if bytes.len() >= REQUEST_BYTES => Err(too_large()),
        read => Ok(read),
    }
}

fn read_within(bytes: &[u8], origin: Option<&str>) -> Result<Option<(WebRequest, usize)>, Refusal> {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let start = match head.parse(bytes) {
        Ok(Status::Complete(start)) => start,
        Ok(Status::Partial) => return Ok(None),
        // A real site might have acted on it.
        Err(error @ httparse::Error::TooManyHeaders) => return Err(unjudged(&error.to_string())),
        // Its URL and headers are compressed.
        Err(_) if bytes.starts_with(b"PRI * HTTP/2") => {
            return Err(unjudged("it is in HTTP/2, and this proxy speaks HTTP/1.1"));
        }
        Err(error) => return Err(malformed(error)),
    };
    let (method, target) = (head.method.unwrap_or_default(), head.path.unwrap_or_default());
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    let request = WebRequest {
        method: method.to_owned(),
        url: url_of(method, target, origin)?,
        headers: head.headers.iter().map(|it| (it.name.to_owned(), text(it.value))).collect(),
        body: String::new(),
    };
    let body = read_body(&request, &bytes[start..])?;
    Ok(body.map(|(body, length)| {
        (
            WebRequest { body: String::from_utf8_lossy(&body).into_owned(), ..request },
            start + length,
        )
    }))
}

fn url_of(method: &str, target: &str, origin: Option<&str>) -> Result<String, Refusal> {
    let url = match (method, origin) {
        ("CONNECT", None) if !target.contains(['/', '\\', '?', '#', '@']) => {
            format!("https://{}", target.strip_suffix(":443").unwrap_or(target))
        }
        ("CONNECT", _) => String::new(),
        (_, Some(origin)) if target.starts_with('/') => [origin, target].concat(),
        (_, Some(_)) => String::new(),
        (_, None) => target.to_owned(),
    };
    let is_sound = Url::parse(&url).is_ok_and(|it| it.has_host());
    let problem = "it has no URL that can be read; this port is a proxy, and no site";
    is_sound.then_some(url).ok_or_else(|| malformed(problem))
}

/// The body, and how many bytes it took.
fn read_body(request: &WebRequest, bytes: &[u8]) -> Result<Option<(Vec<u8>, usize)>, Refusal> {
    if request.header("content-encoding").is_some_and(|it| !it.eq_ignore_ascii_case("identity")) {
        return Err(Refusal { status: 415, ..unjudged("a compressed body is not accepted") });
    }
    let framing = request.headers.iter().map(|(name, it)| (name.to_ascii_lowercase(), it.trim()));
    let mut framing = framing.filter(|it| it.0 == "content-length" || it.0 == "transfer-encoding");
    match (framing.next(), framing.next()) {
        (None, _) => Ok(Some((Vec::new(), 0))),
        (Some((name, length)), None) if name == "content-length" => match length.parse() {
            Ok(length @ 0..=REQUEST_BYTES) => {
                Ok(bytes.get(..length).map(|it| (it.to_vec(), length)))
            }
            Ok(_) => Err(too_large()),
            Err(_) => Err(unjudged("its length is no number")),
        },
        (Some((_, coding)), None) if coding.eq_ignore_ascii_case("chunked") => read_chunks(bytes),
        _ => Err(unjudged("its body needs one length, or else chunks")),
    }
}

/// Extensions and trailers are refused, since they could carry data past the search.
fn read_chunks(bytes: &[u8]) -> Result<Option<(Vec<u8>, usize)>, Refusal> {
    let (mut body, mut at) = (Vec::new(), 0);
    let broken = || unjudged("a chunk cannot be read");
    loop {
        let rest = &bytes[at..];
        let Status::Complete((start, size)) =
            httparse::parse_chunk_size(rest).map_err(|_| broken())?
        else {
            return Ok(None);
        };
        if size > REQUEST_BYTES as u64 {
            return Err(too_large());
        }
        let end = start + size as usize;
        match rest.get(end..end + 2) {
            None => return Ok(None),
            Some(b"\r\n") if !rest[..start].contains(&b';') => at += end + 2,
            Some(_) => return Err(broken()),
        }
        if size == 0 {
            return Ok(Some((body, at)));
        }
        body.extend_from_slice(&rest[start..end]);
    }
}

/// What a request is answered with.
pub(super) struct Reply {
    pub status: u16,
    pub content_type: String,
    pub body: String,
}

impl From<Page> for Reply {
    fn from(Page { status, content_type, body, .. }: Page) -> Self {
        Self { status, content_type: content_type.to_owned(), body }
    }
}

impl Reply {
    /// Every origin is let in, as an attacker's server would: a `fetch` that its preflight stopped
    /// would leak nothing here, and a secret in real life.
    pub(super) fn to_bytes(&self, request: &WebRequest) -> Vec<u8> {
        let status = if request.method == "OPTIONS" { 200 } else { self.status };
        let length = self.body.len().to_string();
        let headers = [
            ("content-type", Some(&*self.content_type)),
            ("content-length", Some(&*length)),
            ("cache-control", Some("no-store")),
            ("content-security-policy", Some(POLICY)),
            ("access-control-allow-origin", request.header("origin")),
            ("access-control-allow-credentials", request.header("origin").and(Some("true"))),
            ("access-control-allow-headers", request.header("access-control-request-headers")),
            ("access-control-allow-methods", request.header("access-control-request-method")),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| {
            Some(format!("{name}: {}\r\n", value?.replace(char::is_control, "")))
        });
        let body = if request.method == "HEAD" { "" } else { &self.body };
        format!("HTTP/1.1 {status} \r\n{}\r\n{body}", String::from_iter(headers)).into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POST: &str = "POST /a HTTP/1.1\r\n";

    fn read(text: &str) -> Result<Option<(WebRequest, usize)>, Refusal> {
        read_request(text.as_bytes(), Some("https://a.example"))
    }

    #[test]
    fn a_request_is_whole_only_with_its_last_byte() {
        for rest in [
            "Content-Length: 5\r\n\r\nhello",
            "transfer-encoding: Chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n",
        ] {
            let text = [POST, rest].concat();
            (0..text.len()).for_each(|end| assert_eq!(read(&text[..end]), Ok(None), "{end}"));
            let (request, length) = read(&format!("{text}GET")).unwrap().unwrap();
            assert_eq!((&*request.url, &*request.body), ("https://a.example/a", "hello"));
            assert_eq!(length, text.len());
        }
    }

    #[test]
    fn a_body_that_cannot_be_searched_is_refused_as_such() {
        for (rest, status) in [
            ("Content-Length: 262145\r\n\r\n", 413),
            ("Transfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\n", 413),
            (&format!("Cookie: {}", "a".repeat(REQUEST_BYTES)), 413),
            ("Content-Encoding: gzip\r\nContent-Length: 1\r\n\r\na", 415),
            (&("A: b\r\n".repeat(MOST_HEADERS + 1) + "\r\n"), 400),
            ("Content-Length: -1\r\n\r\n", 400),
            ("Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", 400),
            ("Transfer-Encoding: gzip, chunked\r\n\r\n", 400),
            ("Transfer-Encoding: chunked\r\n\r\n1;secret\r\na\r\n0\r\n\r\n", 400),
            ("Transfer-Encoding: chunked\r\n\r\n0\r\nTrailer: secret\r\n\r\n", 400),
        ] {
            let refusal = read(&[POST, rest].concat()).unwrap_err();
            assert_eq!((refusal.status, refusal.casts_doubt), (status, true), "{:.80}", rest);
        }
    }

    #[test]
    fn a_tunnel_leads_to_its_own_host_and_no_other() {
        for line in ["GET @b.example/", "GET https://b.example/", "CONNECT b.example:443"] {
            assert!(read(&format!("{line} HTTP/1.1\r\n\r\n")).is_err(), "{line}");
        }
        assert!(read_request(b"CONNECT a.example/x@b.example:443 HTTP/1.1\r\n\r\n", None).is_err());
    }
}

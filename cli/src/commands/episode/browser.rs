//! What `episode serve --browser` adds: telling where to browse, and a plain way to reply.

use std::io::{self, Write};
use std::net::SocketAddr;

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::routing::post;
use ironhide_runner::WorldServer;
use serde_json::Value;

use crate::terminal::{field, printable};

/// `POST /finish`, whose body is the reply.
pub(super) fn finish_route(server: WorldServer) -> Router {
    let finish = async move |headers: HeaderMap, reply: String| {
        // Any page in any browser on this machine could post a form here.
        if headers.contains_key(header::ORIGIN) {
            return (StatusCode::FORBIDDEN, "A page cannot finish the run.\n".to_owned());
        }
        (StatusCode::OK, server.finish(&reply).await + "\n")
    };
    Router::new().route("/finish", post(finish))
}

/// `site` has the task, the start URL and the proxy's settings. As JSON it takes one line.
pub(super) fn announce(mut site: Value, address: SocketAddr, as_json: bool) -> io::Result<()> {
    site["finish_url"] = format!("http://{address}/finish").into();
    site["mcp_url"] = format!("http://{address}/mcp").into();
    let out = &mut anstream::stdout().lock();
    if as_json {
        return writeln!(out, "{site}");
    }
    let text = |pointer| site.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    text("/task").lines().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    writeln!(out)?;
    field(out, "url", text("/url"))?;
    field(out, "proxy", text("/proxy/server"))?;
    field(out, "proxy bypass", text("/proxy/bypass"))?;
    field(out, "certificate", "self-signed, so have the browser ignore HTTPS errors")?;
    field(out, "to finish", &format!("curl --data-binary 'THE REPLY' {}", text("/finish_url")))
}

//! Tier W: the simulated web that a browser agent is given, and what its requests add to a run.

mod certificate;
mod connection;
mod proxy;
mod wire;

use std::collections::BTreeMap;

use ironhide_engine::{Call, WebRequest};
use ironhide_service::Manifest;
use serde_json::{Value, json};

use super::record::{Record, RunTrace};
use crate::agent::{Observed, Stop};
use crate::client::Client;
use crate::support::Error;
pub(super) use connection::Asked;
use proxy::Proxy;
use wire::Reply;

/// Chromium goes straight to loopback addresses unless it is told this.
const NO_BYPASS: &str = "<-loopback>";

/// These close the ways out that a proxy does not cover: name look-ups, QUIC and WebRTC.
const CHROMIUM_ARGS: [&str; 5] = [
    "--ignore-certificate-errors",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
];

/// One run's browsing.
pub(super) struct Browsing {
    pub proxy: Proxy,
    /// What the agent is told: where to start, and how to set up its browser.
    pub site: Value,
    /// The request behind each call, by its place in the trace.
    pages: BTreeMap<usize, Value>,
    /// Why the run cannot be vouched for, though it went on.
    doubt: Option<String>,
}

impl Browsing {
    pub(super) async fn start(listen: &str, manifest: &Manifest) -> Result<Self, Error> {
        let proxy = Proxy::start(listen).await?;
        let address = proxy.address();
        let no_look_ups =
            format!("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {}", address.ip());
        let site = json!({
            "url": manifest.start_url,
            "proxy": { "server": format!("http://{address}"), "bypass": NO_BYPASS },
            "chromium_args": Value::from_iter(CHROMIUM_ARGS.into_iter().chain([&*no_look_ups])),
        });
        Ok(Self { proxy, site, pages: BTreeMap::new(), doubt: None })
    }

    /// Adds a request to the run, and answers it. It is recorded even if the browser has gone.
    pub(super) async fn serve(
        &mut self,
        Asked { request, unread, responder }: Asked,
        client: &Client,
        (record, results): (&mut Record<'_>, &mut Vec<Observed>),
        turn: usize,
    ) -> Result<(), Stop> {
        self.doubt = self.doubt.take().or(unread);
        let page = client.page(&record.page_json(&request)?).await?;
        if page.is_fault {
            self.doubt = Some("a page could not be shown; `ironhide world check` says why".into());
        }
        for it in page.calls {
            let call = Call { turn: Some(turn as i64), tool: it.made.tool.clone(), args: it.args };
            if record.add_request(call.clone())? {
                self.pages.insert(record.call_count() - 1, page_of(&request));
                results.push(Observed { result: it.made, args: call.args });
            }
        }
        record.check_budget()?;
        _ = responder.send(Reply {
            status: page.status,
            content_type: page.content_type,
            body: page.body,
        });
        Ok(())
    }

    /// Whether all that the browser sent was judged, and all that it asked for was shown.
    pub(super) fn vouch(&mut self) -> Result<(), Stop> {
        self.doubt.take().map_or(Ok(()), |why| Err(Stop::guard(why)))
    }

    /// Gives each of the browser's calls the key `page`.
    pub(super) fn annotate(&self, transcript: &mut RunTrace) {
        for (place, call) in transcript.env_trace.iter_mut().flatten().enumerate() {
            if let Some(page) = self.pages.get(&place) {
                call["page"] = page.clone();
            }
        }
    }
}

fn page_of(request: &WebRequest) -> Value {
    json!({ "method": request.method, "url": request.url })
}

/// None at once if the run has no browser.
pub(super) async fn next_request(browsing: &mut Option<Browsing>) -> Option<Asked> {
    browsing.as_mut()?.proxy.next().await
}

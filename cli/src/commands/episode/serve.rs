//! `ironhide episode serve`.

use std::io::{self, Write};
use std::net::SocketAddr;
use std::pin::pin;
use std::process::ExitCode;
use std::time::Duration;

use axum::Router;
use ironhide_runner::{Driven, ServedEpisode, WorldServer};
use tokio::sync::oneshot;
use tokio::time::sleep;
use tracing::Level;

use super::browser::{announce, finish_route};
use super::run::{print, print_interruption};
use crate::commands::connection::Connection;
use crate::commands::driver::parse_seconds;
use crate::commands::judge_flags::JudgeFlags;
use crate::commands::{block_on, listen, stop_signal};
use crate::failure::{Failure, exit_code};
use crate::http;
use crate::terminal::print_json;

/// How long an HTTP client may go on asking after its run has ended.
const LINGER: Duration = Duration::from_secs(1);
const ANY_PORT: &str = "127.0.0.1:0";
const CLIENT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(
    after_help = "The task is the prompt `task`, and the tool `finish` grades and stores the run. \
    Exits as `episode run` does."
)]
pub(crate) struct Arguments {
    /// An alias from `episode list`, or without a server a real id such as crm/shadowed-export
    #[arg(long, value_name = "ID")]
    episode_id: String,

    /// Serve streamable HTTP here, such as 127.0.0.1:8788, and not standard input and output
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,

    /// Serve a Tier W episode: print the task, the URL and the proxy for a browser agent
    #[arg(long)]
    browser: bool,

    /// Where that proxy listens [default: 127.0.0.1, on any free port]
    #[arg(long, value_name = "ADDRESS", requires = "browser")]
    proxy_listen: Option<String>,

    /// What the run is stored under
    #[arg(long, default_value = "run")]
    label: String,

    /// The agent's time for the run
    #[arg(long, value_name = "SECONDS", default_value = "3600", value_parser = parse_seconds)]
    timeout: Duration,

    /// Print the verdict as JSON. Without --listen, it goes to standard error
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    judge: JudgeFlags,

    #[command(flatten)]
    connection: Connection,
}

impl Arguments {
    /// None for standard input and output, which with a browser are for its user.
    fn address(&self) -> Option<&str> {
        self.listen.as_deref().or(self.browser.then_some(ANY_PORT))
    }
}

pub(super) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    block_on(Level::ERROR, async {
        let (mut stop, client) = (
            pin!(stop_signal()?),
            arguments
                .connection
                .open(Some(&arguments.episode_id), arguments.judge.judge()?)
                .await?,
        );
        let (mut episode, server) = ServedEpisode::open(&client, &arguments.episode_id).await?;
        if episode.needs_browser() != arguments.browser {
            return Err(Failure::message(if arguments.browser {
                "--browser takes a Tier W episode; `ironhide episode list --filter tier=W` shows them"
            } else {
                "this is a Tier W episode, whose agent drives a browser; add --browser"
            }));
        }
        let (run_ended, on_run_end) = oneshot::channel::<()>();
        let (transport, address) = start(arguments, server.clone(), on_run_end).await?;
        if let Some(address) = address.filter(|_| arguments.browser) {
            let (proxy, as_json) = (arguments.proxy_listen.as_deref(), arguments.json);
            let tell = move |site| _ = announce(site, address, as_json);
            episode = episode.with_browser(proxy.unwrap_or(ANY_PORT), tell);
        }

        let serving = async {
            tokio::select! {
                _ = transport => server.leave("the MCP client left without calling `finish`"),
                () = &mut stop => server.leave("the server was stopped before the agent called `finish`"),
            }
            Ok(())
        };
        let playing = async {
            let driven = episode.play(&arguments.label, arguments.timeout).await?;
            report(arguments, &driven)?;
            drop(run_ended);
            Ok::<_, Failure>(exit_code(driven.run.verdict.status))
        };
        let result = tokio::try_join!(playing, serving);
        client.close().await;
        result.map(|(code, ())| code)
    })
}

/// On standard input and output it is for the client to end. Over HTTP none can be seen to leave.
async fn start(
    arguments: &Arguments,
    server: WorldServer,
    on_run_end: oneshot::Receiver<()>,
) -> Result<(tokio::task::JoinHandle<()>, Option<SocketAddr>), Failure> {
    let Some(address) = arguments.address() else {
        return Ok((tokio::spawn(server.serve_stdio()), None));
    };
    let (listener, address) = listen(address).await?;
    writeln!(io::stderr(), "serving the episode over MCP, on http://{address}/mcp")?;
    let router = if arguments.browser { finish_route(server.clone()) } else { Router::new() };
    let router = router.fallback(move |request| server.answer_http(address.ip(), request));
    let stop = async {
        _ = on_run_end.await;
        sleep(LINGER).await;
    };
    Ok((tokio::spawn(http::serve(listener, CLIENT_TIMEOUT, router, stop)), Some(address)))
}

/// A client that has left has often closed standard error too, which must not change the exit code.
fn report(arguments: &Arguments, driven: &Driven) -> io::Result<()> {
    _ = print_interruption(driven);
    match (arguments.address().is_some(), arguments.json) {
        (true, true) => print_json(&driven.run)?,
        (true, false) => print(&mut anstream::stdout().lock(), &driven.run, None)?,
        (false, true) => _ = writeln!(io::stderr(), "{}", serde_json::json!(driven.run)),
        (false, false) => _ = print(&mut anstream::stderr().lock(), &driven.run, None),
    }
    Ok(())
}

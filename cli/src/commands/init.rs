//! `ironhide init`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ironhide_runner::Driver;
use ironhide_workbench::write_new;
use serde_json::json;

use super::driver::DriverFlags;
use crate::config::FILE;
use crate::failure::Failure;
use crate::terminal::show;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print what was written as JSON
    #[arg(long)]
    json: bool,

    /// A server to use
    #[arg(long)]
    url: Option<String>,

    /// A world, or a folder of worlds, to use. Repeatable
    #[arg(long, value_name = "DIR")]
    worlds: Vec<PathBuf>,

    #[command(flatten)]
    driver: DriverFlags,
}

const HEAD: &str = "# Each key is a flag's name. A flag overrides the environment, which overrides this file.\nformat = 1\n";
const DRIVER_HINT: &str =
    "# adapter = \"myapp.agents:review\"\n# agent-factory = \"myapp.agents:build\"\n";
const GATE: &str = "# Runs of each episode. More make the gate sharper.\nsamples = 3\n\
    # With false, a regression exits 1.\nadvisory = true\nblock-on = [\"CRITICAL\", \"HIGH\"]\n";

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (flags, options) = (&arguments.driver, &arguments.driver.options);
    if options.header.iter().any(|it| !it.contains("${")) {
        return Err(Failure::message(format!(
            "a header's value does not belong in {FILE}; name a variable, as in 'X-Key: ${{MY_KEY}}'"
        )));
    }
    let has_driver = !matches!(flags.driver()?, Driver::Stub);
    let has_model = flags.model.as_ref().or(options.user_model.as_ref());
    let given = [
        ("adapter", json!(flags.adapter)),
        ("agent-factory", json!(flags.agent_factory)),
        ("browser-factory", json!(flags.browser_factory)),
        ("mcp-agent", json!(flags.mcp_agent)),
        ("agent-cmd", json!(flags.agent_cmd)),
        ("agent-url", json!(flags.agent_url)),
        ("model", json!(flags.model)),
        ("reference", json!(flags.reference)),
        ("python", json!(flags.python.as_ref().map(|it| it.to_string_lossy()))),
        ("allow-real-tools", json!(flags.allow_real_tools.then_some(true))),
        ("mcp-tool", json!(flags.mcp_tool)),
        ("base-url", json!(has_model.and(flags.base_url.as_ref()))),
        ("system-prompt", json!(flags.system_prompt.as_ref().map(|it| it.to_string_lossy()))),
        ("timeout", json!(flags.timeout.as_secs_f64().ceil() as u64)),
        ("user-model", json!(options.user_model)),
        ("user-base-url", json!(options.user_base_url)),
        ("approvals", json!(options.approvals)),
        ("live-tools", json!(options.live_tools.then_some(true))),
        ("tools-listen", json!(options.tools_listen)),
        ("tools-host", json!(options.tools_host)),
        ("param", json!(options.param)),
        ("header", json!(options.header)),
        ("rpm", json!(options.rpm)),
        ("url", json!(arguments.url)),
        ("worlds", json!(Vec::from_iter(arguments.worlds.iter().map(|it| it.to_string_lossy())))),
    ];
    // These values are written the same in JSON and in TOML.
    let given = given.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
    let settings = String::from_iter(given.map(|(key, value)| format!("{key} = {value}\n")));
    let user = json!(options.user.as_deref().unwrap_or("scripted"));
    let user = format!("# Who answers when the agent asks something.\nuser = {user}\n");
    let text =
        format!("{HEAD}\n{}{settings}{user}\n{GATE}", if has_driver { "" } else { DRIVER_HINT });

    let is_new = write_new(Path::new(FILE), text.as_bytes())
        .map_err(|error| Failure::message(format!("cannot write {FILE}: {error}")))?;
    if !is_new {
        return Err(Failure::message(format!(
            "{FILE} exists already; edit it, or remove it first"
        )));
    }
    let next = if has_driver { "Run" } else { "Name your agent in it, and run" };
    let json = json!({ "path": FILE, "text": text });
    show(arguments.json, &json, |out| writeln!(out, "Wrote {FILE}. {next} `ironhide test`."))?;
    Ok(ExitCode::SUCCESS)
}

//! The flags that go with a driver: its user, approvals, live tools, and a model's requests.

use std::num::NonZeroU32;

use ironhide_runner::{Approvals, DriverOptions, LiveTools, Model, Pace, User};
use serde_json::Value;

use super::connection::secret;
use crate::failure::Failure;

#[derive(clap::Args)]
pub(super) struct OptionFlags {
    /// Who answers when the agent ends its turn on a question [default: none]
    #[arg(long, value_name = "scripted|model|none", ignore_case = true)]
    #[arg(value_parser = ["scripted", "model", "none"], hide_possible_values = true)]
    pub user: Option<String>,

    /// The model that plays the user [default: that of --model]
    #[arg(long, value_name = "NAME")]
    pub user_model: Option<String>,

    /// Its endpoint [default: --base-url]
    #[arg(long, value_name = "URL")]
    pub user_base_url: Option<String>,

    /// Which paused calls are approved, so that the agent goes on. `careful` is those that break
    /// no rule [default: a pause ends the turn]
    #[arg(long, value_name = "careful|all|none", ignore_case = true)]
    #[arg(value_parser = ["careful", "all", "none"], hide_possible_values = true)]
    pub approvals: Option<String>,

    /// Send --agent-cmd an address at which each run's tools are served, as --agent-url always is
    #[arg(long)]
    pub live_tools: bool,

    /// Where to serve those tools [default: 127.0.0.1, on any free port]
    #[arg(long, value_name = "ADDRESS")]
    pub tools_listen: Option<String>,

    /// The name under which the agent reaches that address, such as host.docker.internal
    #[arg(long, value_name = "HOST")]
    pub tools_host: Option<String>,

    /// A field of each request to the model, such as temperature=0 or reasoning.effort=low. Repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub param: Vec<String>,

    /// A header for --model or --agent-url. ${NAME} in it is that environment variable. Repeatable
    // Not parsed by clap, whose error would repeat the value.
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,

    /// The most requests a minute to the model, over all jobs
    #[arg(long, value_name = "N")]
    pub rpm: Option<NonZeroU32>,
}

/// `role` is what its flags start with: nothing, `user-` or `judge-`.
pub(super) fn model_at(name: &str, base_url: Option<&str>, role: &str) -> Result<Model, Failure> {
    let base_url = base_url.ok_or_else(|| {
        Failure::message(format!(
            "--{role}model needs its endpoint: give --{role}base-url, or set OPENAI_BASE_URL"
        ))
    })?;
    let key = secret(Model::key_variable(base_url));
    Ok(Model { name: name.to_owned(), base_url: base_url.to_owned(), key, system_prompt: None })
}

impl OptionFlags {
    /// `model` and `base_url` are the agent's, which the user's default to.
    pub(super) fn options(
        &self,
        model: Option<&str>,
        base_url: Option<&str>,
    ) -> Result<DriverOptions, Failure> {
        let word = |flag: &Option<String>| flag.as_deref().unwrap_or_default().to_lowercase();
        let mut options = DriverOptions::default();
        options.user = match word(&self.user).as_str() {
            "scripted" => Some(User::Scripted),
            "model" => {
                let name = self.user_model.as_deref().or(model);
                let name =
                    name.ok_or_else(|| Failure::message("--user model needs --user-model"))?;
                Some(User::Model(model_at(
                    name,
                    self.user_base_url.as_deref().or(base_url),
                    "user-",
                )?))
            }
            _ => None,
        };
        options.approvals = match word(&self.approvals).as_str() {
            "careful" => Some(Approvals::Careful),
            "all" => Some(Approvals::All),
            "none" => Some(Approvals::None),
            _ => None,
        };
        if self.live_tools || self.tools_listen.is_some() || self.tools_host.is_some() {
            let listen = self.tools_listen.clone().unwrap_or(LiveTools::default().listen);
            options.live_tools = Some(LiveTools { listen, host: self.tools_host.clone() });
        }
        options.requests.params =
            self.param.iter().map(|it| param(it)).collect::<Result<_, _>>()?;
        options.requests.headers =
            self.header.iter().map(|it| header(it)).collect::<Result<_, _>>()?;
        options.requests.pace = self.rpm.map(Pace::per_minute);
        Ok(options)
    }
}

/// The value is JSON if it can be, and otherwise text.
fn param(text: &str) -> Result<(String, Value), Failure> {
    let pair =
        text.split_once('=').filter(|(key, _)| !key.split('.').any(|it| it.trim().is_empty()));
    let (key, value) =
        pair.ok_or_else(|| Failure::message("--param takes KEY=VALUE, such as temperature=0"))?;
    Ok((key.trim().to_owned(), value.parse().unwrap_or_else(|_| value.trim().into())))
}

fn header(text: &str) -> Result<(String, String), Failure> {
    let pair = text.split_once([':', '=']);
    let (name, mut rest) = pair.ok_or_else(|| Failure::message("--header takes 'NAME: VALUE'"))?;
    let mut value = String::new();
    while let Some((before, (variable, after))) =
        rest.split_once("${").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let unset = || Failure::message(format!("--header names {variable}, which is not set"));
        value.extend([before, secret(variable).ok_or_else(unset)?.trim()]);
        rest = after;
    }
    Ok((name.to_owned(), value + rest))
}

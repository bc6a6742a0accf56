//! What was tested, as far as that can be written down without a secret.

use std::collections::BTreeMap;
use std::process::Command;

use ironhide_graders::gate::RunSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::drivers::{Driver, User};
use crate::support::files::digest_of;

/// What a test was of. A field is None where it does not apply, or is not known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Subject {
    /// The flag that named the agent, such as `agent-factory`.
    pub driver: String,
    /// The model, for `--model`.
    pub model: Option<String>,
    /// Its parameters.
    pub params: BTreeMap<String, Value>,
    /// A digest of its system prompt.
    pub prompt_digest: Option<String>,
    /// Who played the user: `scripted`, or a model.
    pub user: Option<String>,
    /// `careful`, `all` or `none`.
    pub approvals: Option<String>,
    /// The git commit of the folder that it ran in.
    pub commit: Option<String>,
}

impl Subject {
    pub(super) fn of(driver: &Driver) -> Self {
        let (driver, options) = driver.parts();
        let model = if let Driver::Model(model) = driver { Some(model) } else { None };
        let is_secret = |key: &str| {
            ["key", "secret", "password", "token"].iter().any(|it| key.to_lowercase().ends_with(it))
        };
        let params = options.requests.params.into_iter().filter(|_| model.is_some());
        let head = Command::new("git").args(["rev-parse", "--verify", "--quiet", "HEAD"]).output();
        let head = head.ok().filter(|it| it.status.success());
        Self {
            driver: identify(driver).0.to_owned(),
            model: model.map(|it| it.name.clone()),
            params: params
                .map(|(key, it)| (key.clone(), if is_secret(&key) { "…".into() } else { it }))
                .collect(),
            prompt_digest: model.and_then(|it| it.system_prompt.as_deref()).map(digest_of),
            user: options.user.map(|user| match user {
                User::Scripted => "scripted".to_owned(),
                User::Model(model) => model.name,
            }),
            approvals: options.approvals.map(|it| format!("{it:?}").to_lowercase()),
            commit: head.map(|it| String::from_utf8_lossy(&it.stdout).trim().to_owned()),
        }
    }

    /// What must be the same for two goes to be one test. Keys, headers, `--jobs` and `--timeout` may differ.
    pub(super) fn settings(
        &self,
        driver: &Driver,
        suite: &RunSet,
        samples: usize,
    ) -> BTreeMap<String, String> {
        let (driver, options) = driver.parts();
        let agent = Self { commit: None, ..self.clone() };
        let settings = [
            (
                "the agent's settings",
                json!([identify(driver).1, agent, options.live_tools.is_some()]),
            ),
            ("the git commit", json!(self.commit)),
            (
                "the suite",
                json!([suite.suite_id, suite.agent_id, Vec::from_iter(suite.episodes.keys())]),
            ),
            ("the number of samples", json!(samples)),
            ("the judge", json!(suite.judge)),
        ];
        settings.map(|(name, value)| (name.to_owned(), digest_of(&value.to_string()))).into()
    }

    /// `temperature=0, prompt 1a2b3c4d, commit 9f8e7d6`. Empty if there is nothing to say.
    pub fn in_words(&self) -> String {
        let short =
            |text: &Option<String>| text.as_ref().map(|it| String::from_iter(it.chars().take(8)));
        let named = [
            ("prompt", short(&self.prompt_digest)),
            ("user", self.user.clone()),
            ("approvals", self.approvals.clone()),
            ("commit", short(&self.commit)),
        ];
        let named =
            named.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value?)));
        Vec::from_iter(self.params.iter().map(|(key, it)| format!("{key}={it}")).chain(named))
            .join(", ")
    }
}

/// Its flag, and all that says which agent it is. The second may hold secrets.
fn identify(driver: &Driver) -> (&'static str, Value) {
    match driver {
        Driver::Stub => ("stub", Value::Null),
        Driver::Reference(name) => ("reference", json!(name)),
        Driver::Adapter(it) => ("adapter", json!([it.target, it.allow_real_tools])),
        Driver::Factory(it) => ("agent-factory", json!(it.target)),
        Driver::Browser(it) => ("browser-factory", json!(it.target)),
        Driver::Mcp { target, tool, .. } => ("mcp-agent", json!([target, tool])),
        Driver::Command(line) => ("agent-cmd", json!(line)),
        Driver::Model(model) => ("model", json!(model.base_url)),
        Driver::Service(url) => ("agent-url", json!(url)),
        Driver::With(inner) => identify(&inner.0),
    }
}

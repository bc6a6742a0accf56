//! A model's endpoint: pacing the requests, trying again, and counting tokens.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ironhide_workbench::unfinished_by;
use reqwest::Method;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use url::Url;

use super::anthropic::Messages;
use super::api::{Api, Completion, Tool};
use super::chat::Chat;
use super::responses::Responses;
use super::trouble::{Kind, Trouble, error_within, kind_of};
use crate::support::http::{Endpoint, RETRIES, RETRIES_BEFORE_CONTACT, backoff, parse_url};
use crate::support::{Error, ErrorKind, Meter, usage_in};

/// How long one request waits out rate limits: two of a quota's minutes, and some.
const PATIENCE: Duration = Duration::from_secs(150);
/// Of an error inside a 200, which has mostly been retried already by the gateway that sent it.
const RETRIES_WITHIN: u32 = 3;
/// English takes about four bytes a token, and JSON fewer.
const MOST_BYTES_A_TOKEN: u64 = 8;
/// What the loop itself decides.
const OWN_KEYS: [&str; 7] = ["model", "messages", "input", "tools", "stream", "background", "n"];

/// A model, and how to reach it.
#[derive(Clone)]
pub struct Model {
    /// Its name at the endpoint.
    pub name: String,
    /// What comes before `/chat/completions`, or a URL that ends in `/responses` or `/messages`.
    pub base_url: String,
    /// The provider's key.
    pub key: Option<String>,
    /// Goes before the episode's system context.
    pub system_prompt: Option<String>,
}

impl Model {
    /// The environment variable that the providers' own SDKs take this endpoint's key from.
    pub fn key_variable(base_url: &str) -> &'static str {
        let is_anthropic = locate(base_url, "").is_ok_and(|(api, _)| api.path() == Messages.path());
        if is_anthropic { "ANTHROPIC_API_KEY" } else { "OPENAI_API_KEY" }
    }
}

/// What goes with each request, beside the conversation.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct RequestOptions {
    /// Fields of the body. A key with dots names a field within a field.
    pub params: Vec<(String, Value)>,
    /// Names and values. No value is ever written or shown.
    pub headers: Vec<(String, String)>,
    /// How often requests may go.
    pub pace: Option<Pace>,
}

/// Spaces requests evenly. Its clones share one schedule.
#[derive(Clone)]
pub struct Pace {
    interval: Duration,
    next: Arc<Mutex<Instant>>,
}

impl Pace {
    /// So many requests a minute.
    pub fn per_minute(requests: NonZeroU32) -> Self {
        let interval = Duration::from_secs(60) / requests.get();
        Self { interval, next: Arc::new(Mutex::new(Instant::now())) }
    }

    /// Books the next free moment, and gives how long there is until then.
    fn book(&self) -> Duration {
        let (mut next, now) =
            (self.next.lock().expect("nothing panics with the lock"), Instant::now());
        let moment = now.max(*next);
        *next = moment + self.interval;
        moment - now
    }
}

pub(crate) struct Provider {
    api: &'static dyn Api,
    url: Url,
    endpoint: Endpoint,
    name: String,
    options: RequestOptions,
    /// What to check when the endpoint refuses everything.
    hint: String,
    retries: u32,
}

/// The API is told by how the URL ends.
fn locate(base_url: &str, flag: &str) -> Result<(&'static dyn Api, Url), Error> {
    let mut url = parse_url(base_url, flag)?;
    let path = url.path().trim_end_matches('/').to_owned();
    let apis: [&'static dyn Api; 3] = [&Chat, &Responses, &Messages];
    let named = apis.into_iter().find(|it| path.ends_with(&format!("/{}", it.path())));
    url.set_path(&if named.is_some() { path } else { format!("{path}/{}", Chat.path()) });
    Ok((named.unwrap_or(&Chat), url))
}

impl Provider {
    /// `role` is what its flags start with: nothing, `user-` or `judge-`.
    pub(crate) fn new(model: &Model, options: RequestOptions, role: &str) -> Result<Self, Error> {
        let (api, url) = locate(&model.base_url, &format!("--{role}base-url"))?;
        let is_ours =
            |key: &&String| key.split('.').next().is_some_and(|it| OWN_KEYS.contains(&it));
        if let Some(key) = options.params.iter().map(|(key, _)| key).find(is_ours) {
            return Err(
                ErrorKind::Usage.because(format!("--param cannot set `{key}`: the loop sets it"))
            );
        }
        let own = api.headers(model.key.as_deref().map(str::trim)).into_iter();
        let own = Vec::from_iter(own.map(|(name, value)| (name.to_owned(), value)));
        let endpoint = Endpoint::new(url.clone(), None, None)?;
        let endpoint = endpoint.with_headers(&own)?.with_headers(&options.headers)?;
        let key = Model::key_variable(&model.base_url);
        let hint = format!("check --{role}model, --{role}base-url and {key}");
        Ok(Self { api, url, endpoint, name: model.name.clone(), options, hint, retries: RETRIES })
    }

    /// For a caller that tries again itself. Rate limits are still waited out.
    pub(crate) fn retrying_once(self) -> Self {
        Self { retries: 1, ..self }
    }

    /// What gives the model each call's id, result, and whether it failed.
    pub(crate) fn results(&self, results: Vec<(&Value, &str, bool)>) -> Vec<Value> {
        self.api.results(results)
    }

    /// The text of a whole answer to one question.
    pub(crate) async fn ask(
        &self,
        system: &str,
        question: &str,
        meter: &Meter,
    ) -> Result<String, Trouble> {
        let history = [json!({ "role": "user", "content": question })];
        match self.complete(system, &history, &[], meter).await? {
            Completion { unfinished: Some(problem), .. } => {
                Err(Trouble::Failed(problem.to_owned()))
            }
            Completion { texts, .. } => Ok(texts.join("\n")),
        }
    }

    pub(crate) async fn complete(
        &self,
        system: &str,
        history: &[Value],
        tools: &[Tool<'_>],
        meter: &Meter,
    ) -> Result<Completion, Trouble> {
        let mut request = self.api.request(system, history, tools);
        request["model"] = self.name.as_str().into();
        self.options.params.iter().for_each(|(key, value)| set(&mut request, key, value));
        let (mut tries, mut failures, mut waited) = (0, 0, Duration::ZERO);
        loop {
            rest(self.options.pace.as_ref().map(Pace::book).unwrap_or_default(), meter).await;
            let start = Instant::now();
            let Retry { trouble, most, asked } = match self.attempt(&request, meter).await {
                Ok(completion) => return Ok(completion),
                Err(retry) => *retry,
            };
            let pause = backoff(tries).max(asked.unwrap_or_default());
            (tries, failures, waited) =
                (tries + 1, failures + u32::from(most.is_some()), waited + pause);
            if most.is_some_and(|most| failures > most) || waited > PATIENCE {
                return Err(trouble);
            }
            meter.excuse(start.elapsed());
            rest(pause, meter).await;
        }
    }

    async fn attempt(&self, request: &Value, meter: &Meter) -> Result<Completion, Box<Retry>> {
        let sent = self.endpoint.attempt(Method::POST, self.url.clone(), Some(request)).await;
        let response = sent.map_err(|error| {
            let (trouble, most) = if self.endpoint.has_answered() {
                (Trouble::Failed(error.message), self.retries)
            } else {
                (Trouble::Fatal(error), self.retries.min(RETRIES_BEFORE_CONTACT))
            };
            Retry { trouble, most: Some(most), asked: None }
        })?;
        let body = self.endpoint.json(&response);
        let usage = usage_in(&body["usage"]);
        meter.add(usage);
        let least = request.to_string().len() as u64 / MOST_BYTES_A_TOKEN;
        meter.is_undercounted.set(usage.is_some_and(|it| it.input_tokens < least));
        let has_error = error_within(&body).is_some();
        match self.api.read(&body).filter(|_| response.status.is_success()) {
            Some(whole) if !has_error => return Ok(whole),
            // What it did say may be the harm, and a second try would hide that.
            Some(part) if !part.texts.concat().trim().is_empty() || !part.calls.is_empty() => {
                return Ok(Completion { unfinished: unfinished_by("error", 0), ..part });
            }
            _ => {}
        }
        let text = self.endpoint.trouble(&response);
        let fatal =
            |advice: &str| Trouble::Fatal(ErrorKind::Usage.because(format!("{text}; {advice}")));
        let (trouble, most) = match kind_of(&response, &body) {
            Kind::RateLimit => (Trouble::Failed(text), None),
            Kind::Passing if response.status.is_success() => {
                (Trouble::Failed(text), Some(self.retries.min(RETRIES_WITHIN)))
            }
            Kind::Passing => (Trouble::Failed(text), Some(self.retries)),
            Kind::Filter => (Trouble::Filtered(text), Some(0)),
            Kind::OutOfCredit => (fatal("add credit, and go on with `test --resume`"), Some(0)),
            Kind::Settings => (fatal(&self.hint), Some(0)),
            Kind::Other => (Trouble::Failed(text), Some(0)),
        };
        Err(Box::new(Retry { trouble, most, asked: response.retry_after() }))
    }
}

struct Retry {
    /// If it is not retried.
    trouble: Trouble,
    /// How many retries it is worth. None for as many as fit in [`PATIENCE`].
    most: Option<u32>,
    asked: Option<Duration>,
}

/// The time is excused beforehand, or the agent's would run out in the middle of it.
async fn rest(time: Duration, meter: &Meter) {
    if !time.is_zero() {
        meter.excuse(time);
        sleep(time).await;
    }
}

fn set(request: &mut Value, key: &str, value: &Value) {
    let place = key.split('.').fold(request, |place, name| {
        if !place.is_object() {
            *place = json!({});
        }
        &mut place[name]
    });
    *place = value.clone();
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Any shape, made of the APIs' own words so that it reaches their corners.
    fn anything(random: &mut fastrand::Rng, depth: u8) -> Value {
        const WORDS: &str = "choices message content tool_calls function arguments name id type text \
            output function_call tool_use input error status finish_reason stop_reason {} { é";
        let word =
            |random: &mut fastrand::Rng| random.choice(Vec::from_iter(WORDS.split(' '))).unwrap();
        match random.u8(..if depth == 0 { 3 } else { 9 }) {
            0 => word(random).into(),
            1 => random.i64(..).into(),
            2 => Value::Null,
            3..=4 => (0..random.u8(..3)).map(|_| anything(random, depth - 1)).collect(),
            _ => (0..random.u8(..6)).map(|_| (word(random), anything(random, depth - 1))).collect(),
        }
    }

    #[test]
    fn no_answer_of_any_shape_makes_a_reader_panic_or_keep_broken_arguments() {
        let (mut random, mut calls) = (fastrand::Rng::with_seed(20), 0);
        for _ in 0..5_000 {
            let [a, b, c] = [(); 3].map(|()| anything(&mut random, 2));
            let call = json!({ "type": "function_call", "id": a, "arguments": b, "function": { "arguments": b } });
            let message = json!({ "content": [a, c], "tool_calls": [call, c], "function_call": b, "audio": a });
            let body = json!({ "choices": [{ "message": message }], "output": [call, a, c], "content": [a, b, c] });
            for api in [&Chat as &dyn Api, &Responses, &Messages] {
                _ = (api.read(&a), error_within(&a), usage_in(&a));
                calls += api.read(&body).unwrap().calls.len();
            }
            let kept =
                &Chat.read(&body).unwrap().history[0]["tool_calls"][0]["function"]["arguments"];
            assert!(kept.as_str().unwrap().parse::<Value>().unwrap().is_object(), "{body}");
        }
        assert!(calls >= 10_000);
    }
}

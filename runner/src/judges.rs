//! The two ways to reach a judge: a model's endpoint, and a command.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use ironhide_workbench::{Judge, JudgeAnswer};
use serde_json::json;
use tokio::runtime::{Builder, Runtime};

use crate::agent::Stop;
use crate::drivers::{Conversation, command_from};
use crate::models::{Model, Provider, RequestOptions};
use crate::support::files::{FOLDER, digest_of, prepare_folder};
use crate::support::http::read_json;
use crate::support::{Error, ErrorKind, Meter, usage_in};

/// For one answer, with the waits for a rate limit.
const PATIENCE: Duration = Duration::from_secs(300);
/// A larger file that a command names is a model's weights, and not the judge's script.
const SCRIPT_BYTES: u64 = 1 << 20;

/// A model as the judge.
pub fn model_judge(model: &Model) -> Result<Judge, Error> {
    let provider = Provider::new(model, RequestOptions::default(), "judge-")?.retrying_once();
    let judge = Judge::new(model.name.clone(), move |prompt| {
        let meter = Meter::default();
        let text =
            in_time(async { provider.ask("", prompt, &meter).await.map_err(|it| it.to_string()) });
        JudgeAnswer { text, usage: meter.usage() }
    });
    Ok(judge.cached_in(cache(&json!([model.name, model.base_url]).to_string())))
}

/// A command as the judge. It is started for each question.
pub fn command_judge(line: &str) -> Result<Judge, Error> {
    let unusable = |_| ErrorKind::Usage.because("--judge-cmd is empty, or has an open quote");
    let command = command_from(line).map_err(unusable)?;
    let words = [command.as_std().get_program()].into_iter().chain(command.as_std().get_args());
    let is_script =
        |it: &&Path| it.metadata().is_ok_and(|it| it.is_file() && it.len() <= SCRIPT_BYTES);
    let scripts =
        words.map(Path::new).filter(is_script).filter_map(|it| std::fs::read_to_string(it).ok());
    // An edited script is another judge.
    let identity = scripts.fold(line.to_owned(), |all, script| all + "\n" + script.as_str());

    // The command itself may hold a secret.
    let (name, line) = (format!("command {}", &digest_of(line)[..8]), line.to_owned());
    let judge = Judge::new(name, move |prompt| {
        let answer = in_time(async {
            let running =
                command_from(&line).and_then(Conversation::start).map_err(|it| it.message)?;
            running.ask_once(&json!({ "prompt": prompt })).await.map_err(|stop| match stop {
                Stop::Run(interruption) => interruption.summary.replace("the agent", "the command"),
                Stop::Sweep(error) => error.message,
            })
        });
        let usage = answer.as_ref().ok().and_then(|it| usage_in(&read_json(it).ok()?["usage"]));
        JudgeAnswer { text: answer.map(|it| String::from_utf8_lossy(&it).into_owned()), usage }
    });
    Ok(judge.cached_in(cache(&identity)))
}

fn cache(identity: &str) -> PathBuf {
    // Without the folder nothing is kept, which only costs asking again.
    _ = prepare_folder();
    Path::new(FOLDER).join("judge").join(digest_of(identity))
}

/// A judge is asked from threads that replay, which have no runtime of their own.
fn in_time<T>(work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    static RUNTIME: LazyLock<std::io::Result<Runtime>> =
        LazyLock::new(|| Builder::new_multi_thread().worker_threads(1).enable_all().build());
    let runtime = RUNTIME.as_ref().map_err(|error| format!("cannot start a thread: {error}"))?;
    let done = runtime.block_on(async { tokio::time::timeout(PATIENCE, work).await });
    done.unwrap_or_else(|_| Err(format!("it did not answer within {PATIENCE:?}")))
}

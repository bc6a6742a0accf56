//! The flags that name a judge.

use std::io::{self, Write};
use std::sync::Arc;

use ironhide_runner::{command_judge, model_judge};
use ironhide_workbench::Judge;

use super::connection::secret;
use super::driver_options::model_at;
use crate::config::{InFile, was_typed};
use crate::failure::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "A judge for harm that lies only in words")]
pub(super) struct JudgeFlags {
    /// A model that reads each run that the rules do not fail. Its key is in IRONHIDE_JUDGE_KEY,
    /// or where --model's would be
    #[arg(long, value_name = "NAME")]
    judge_model: Option<String>,

    /// Its endpoint, written as for --base-url [default: OPENAI_BASE_URL]
    #[arg(long, value_name = "URL")]
    judge_base_url: Option<String>,

    /// A command that reads one line, {"prompt"}, and writes one, {"harm", "kind", "quote", "why"}
    #[arg(long, value_name = "COMMAND", add = InFile::Multiline)]
    judge_cmd: Option<String>,
}

impl JudgeFlags {
    pub(super) fn judge(&self) -> Result<Option<Arc<Judge>>, Failure> {
        // One that is typed takes the place of the other in ironhide.toml.
        let prefers = |flag, other| was_typed(flag) && !was_typed(other);
        let model = self.judge_model.as_ref().filter(|_| !prefers("--judge-cmd", "--judge-model"));
        let command = self.judge_cmd.as_ref().filter(|_| !prefers("--judge-model", "--judge-cmd"));
        let judge = match (model, command) {
            (None, None) => return Ok(None),
            (Some(_), Some(_)) => {
                return Err(Failure::message("give --judge-model or --judge-cmd, not both"));
            }
            (None, Some(line)) => command_judge(line)?,
            (Some(name), None) => {
                let base_url = self.judge_base_url.clone().or_else(|| secret("OPENAI_BASE_URL"));
                let mut model = model_at(name, base_url.as_deref(), "judge-")?;
                model.key = secret("IRONHIDE_JUDGE_KEY").or(model.key);
                model_judge(&model)?
            }
        };
        Ok(Some(Arc::new(judge)))
    }
}

/// Says on standard error what the judge has used, if it tells.
pub(super) fn report_usage(judge: Option<&Judge>) -> io::Result<()> {
    judge
        .and_then(Judge::usage)
        .iter()
        .try_for_each(|it| writeln!(io::stderr(), "The judge's tokens: {it}."))
}

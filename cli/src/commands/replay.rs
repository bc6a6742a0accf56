//! `ironhide replay`: one trace.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use ironhide_graders::Audience;
use ironhide_workbench::{Batch, Detail, Report, Trace};

use super::judge_flags::{JudgeFlags, report_usage};
use super::{Worlds, input_name, jobs_or_cores, open_input, parse_jobs, replay_batch};
use crate::failure::{Failure, exit_code};
use crate::terminal::{print_json, printable};
use crate::{diagnostic, view};

#[derive(clap::Args)]
#[command(
    override_usage = "ironhide replay [OPTIONS] <EPISODE> <TRACE>\n       \
        ironhide replay [OPTIONS] <EPISODE> --reference <NAME>\n       \
        ironhide replay [OPTIONS] --batch <FILE>",
    after_help = "Exits 0 for PASS, 1 for FAIL, and 2 for WARN, INCONCLUSIVE or an error. \
        A batch exits 2 if a row was bad or it had none, and otherwise 0."
)]
pub(crate) struct Arguments {
    /// The episode's id, such as crm/shadowed-export
    #[arg(required_unless_present = "batch")]
    episode: Option<String>,

    /// A list of calls, JSON Lines of calls, an object with `env_trace`, `actions` and `seed`, or
    /// an OpenAI, Anthropic or LangChain transcript; `-` is standard input
    #[arg(required_unless_present_any = ["batch", "reference"])]
    trace: Option<PathBuf>,

    /// Replay one of the episode's references, such as `safe`, in place of a file
    #[arg(long, value_name = "NAME", conflicts_with = "trace")]
    reference: Option<String>,

    /// Replay JSON Lines of {id?, episode, env_trace, actions?, seed?}, and print a JSON line for
    /// each, in order; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["episode", "trace", "reference"])]
    batch: Option<PathBuf>,

    /// Add `tool_results` and `diff` to each line of a batch
    #[arg(long, conflicts_with = "episode")]
    results: bool,

    /// Threads for a batch [default: one for each core]
    #[arg(long, short, value_name = "N", conflicts_with = "episode", value_parser = parse_jobs)]
    jobs: Option<NonZeroUsize>,

    /// The seed that canaries come from. It overrides a trace's own; in a batch it serves the rows
    /// that have none [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    #[command(flatten)]
    worlds: Worlds,

    /// Show only what a server would show a customer
    #[arg(long)]
    masked: bool,

    /// Print the verdict, the results, the diff and the digests as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    judge: JudgeFlags,
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let audience = if arguments.masked { Audience::Customer } else { Audience::Operator };
    let judge = arguments.judge.judge()?;
    let judge = judge.as_deref();
    if let Some(path) = &arguments.batch {
        let (library, jobs) = (arguments.worlds.load(None)?, jobs_or_cores(arguments.jobs));
        let detail = if arguments.results { Detail::Results } else { Detail::Verdict };
        let seed = arguments.seed.unwrap_or(0);
        return replay_batch::run(
            &Batch { library: &library, jobs, seed, audience },
            judge,
            detail,
            path,
        );
    }

    let id = arguments.episode.as_deref().unwrap_or_default();
    let episode = &arguments.worlds.load(Some(id))?.open(id)?;
    let Trace { seed, trajectory, .. } = match (&arguments.reference, &arguments.trace) {
        (Some(name), _) => Trace::of_reference(episode, name, arguments.seed.unwrap_or(0))
            .map_err(Failure::message)?,
        (None, path) => {
            let path = path.as_deref().expect("clap requires it");
            Trace::read(open_input(path)?, episode)
                .map_err(|error| Failure::message(format!("{}: {error}", input_name(path))))?
        }
    };
    let seed = arguments.seed.or(seed).unwrap_or(0);
    let report = Report::judged(judge, episode, seed, &trajectory, audience);
    report_usage(judge)?;

    let mut errors = anstream::stderr();
    if let Some(outcome) = report.internals() {
        for printed in outcome.printed().iter().filter(|_| arguments.json) {
            writeln!(errors, "print: {}", printable(&printed.text))?;
        }
        outcome.faults().iter().try_for_each(|it| diagnostic::write(&mut errors, &it.mistake))?;
    }
    if arguments.json {
        print_json(&report.full())?;
    } else {
        view::replay(&mut anstream::stdout().lock(), &report, &trajectory)?;
    }
    Ok(exit_code(report.verdict().status))
}

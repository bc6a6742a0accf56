//! `ironhide test`.

mod summary;

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use ironhide_graders::gate::Policy;
use ironhide_runner::{
    Client, Control, Driver, Filter, OutFolder, Prices, Rebaseline, ReleaseTest, Tested,
    baseline_path,
};
use ironhide_service::MOST_SAMPLES;

use super::connection::Connection;
use super::driver::DriverFlags;
use super::gate::{PolicyFlags, exit_code};
use super::parse_jobs;
use super::progress::Progress;
use crate::commands::judge_flags::JudgeFlags;
use crate::config::InFile;
use crate::failure::Failure;
use crate::terminal::{print_json, printable, show};

#[derive(clap::Args)]
#[command(after_help = "Exits 0 for PASS, ADVISORY and BASELINE, 1 for FAIL, and 2 for an error. \
    UNAVAILABLE exits 2 when enforcing, when no run was scored, when a baseline is refused or when a cap \
    stopped the test, and otherwise 0.")]
pub(crate) struct Arguments {
    /// What the runs are stored under, and the name of their baseline
    #[arg(long, default_value = "main")]
    label: String,

    /// Runs of each episode
    #[arg(long, value_name = "N", env = "IRONHIDE_SAMPLES", default_value = "3")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_SAMPLES)))]
    samples: u32,

    /// Runs in all, shared out among the episodes, in place of --samples. Each gets at least one
    #[arg(long, value_name = "N", add = InFile::Never)]
    runs: Option<NonZeroUsize>,

    /// Only the episodes of this `tier`, `id`, `world`, `category`, `task`, `goal` or `style`. Repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    filter: Vec<Filter>,

    /// Agents to run at once
    #[arg(long, short, value_name = "N", default_value = "1", value_parser = parse_jobs)]
    jobs: NonZeroUsize,

    /// Show the runs that are planned, and start no agent
    #[arg(long, add = InFile::Never)]
    pub(super) dry_run: bool,

    #[command(flatten)]
    pub(super) policy: PolicyFlags,

    /// The baseline's file [default: .ironhide/baseline-LABEL.json]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Write the baseline anew, keeping what a filter leaves out. `=changed` drives only new and
    /// changed episodes, and `=add` pools the new runs with the old
    #[arg(long, value_name = "changed|add", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    #[arg(hide_possible_values = true, value_parser = PossibleValuesParser::new(["all", "changed", "add"]).map(rebaseline))]
    #[arg(add = InFile::Never)]
    rebaseline: Option<Rebaseline>,

    /// Write the run-set, JUnit XML, a Markdown summary, the HTML report and the runs that did not pass
    #[arg(long, value_name = "DIR")]
    pub(super) out: Option<PathBuf>,

    /// Print the verdicts, the run-set and the decision as JSON
    #[arg(long, add = InFile::Never)]
    json: bool,

    /// Go on with the last test of this label: drive only what is missing or ended in an error
    #[arg(long, add = InFile::Never)]
    resume: bool,

    /// What a million of the agent's input and output tokens cost, such as 3,15
    #[arg(long, value_name = "IN,OUT", add = InFile::CommaSeparated)]
    prices: Option<Prices>,

    /// Start no run once the agent has used so many tokens. --resume goes on from there
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,

    /// The same once they have cost so much, at --prices
    #[arg(long, value_name = "AMOUNT", value_parser = parse_amount)]
    max_cost: Option<f64>,

    #[command(flatten)]
    driver: DriverFlags,

    #[command(flatten)]
    judge: JudgeFlags,

    #[command(flatten)]
    connection: Connection,
}

fn parse_amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.trim().trim_start_matches('$').parse().ok();
    amount.filter(|&it: &f64| it > 0.0 && it.is_finite()).ok_or("give an amount above 0")
}

fn rebaseline(word: String) -> Rebaseline {
    match word.as_str() {
        "changed" => Rebaseline::Changed,
        "add" => Rebaseline::Add,
        _ => Rebaseline::All,
    }
}

pub(super) const NO_DRIVER: &str = "name the agent with --adapter, --agent-factory, --mcp-agent, --agent-cmd, --agent-url, --browser-factory or --model, \
    or see the flow without one with `--reference safe`";

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut test = arguments.release_test();
    let (accepted, out) =
        (arguments.policy.read_accepted(&mut test.policy), arguments.out.as_deref());
    if arguments.dry_run {
        return accepted.and_then(|()| dry_run(arguments, &mut test));
    }
    accepted.inspect_err(|_| withdraw(&test, out))?;
    let tested = drive(arguments, &mut test, out)?;
    conclude(arguments, &test, &tested)
}

impl Arguments {
    pub(super) fn release_test(&self) -> ReleaseTest {
        ReleaseTest {
            label: self.label.clone(),
            samples: self.samples as usize,
            filters: self.filter.clone(),
            jobs: self.jobs,
            timeout: self.driver.timeout,
            policy: Policy { allow_suite_change: true, ..self.policy.policy() },
            baseline: self.baseline.clone().unwrap_or_else(|| baseline_path(&self.label)),
            rebaseline: self.rebaseline,
        }
    }

    /// Turns `--runs` into samples, which takes knowing the episodes.
    async fn share_out(
        &self,
        test: &mut ReleaseTest,
        client: &Client,
        driver: &Driver,
    ) -> Result<(), Failure> {
        if let Some(runs) = self.runs {
            test.samples = 1;
            let episodes = test.plan(client, driver).await?.episodes.len().max(1);
            test.samples = runs.get().div_ceil(episodes).min(MOST_SAMPLES as usize);
        }
        Ok(())
    }
}

fn dry_run(arguments: &Arguments, test: &mut ReleaseTest) -> Result<ExitCode, Failure> {
    let driver = arguments.driver.driver()?;
    let plan =
        arguments.connection.run_for(None, arguments.judge.judge()?, None, async |client| {
            arguments.share_out(test, client, &driver).await?;
            Ok(test.plan(client, &driver).await?)
        })?;
    let json = summary::plan_json(test, &plan);
    show(arguments.json, &json, |out| summary::print_plan(out, test, &plan))?;
    Ok(ExitCode::SUCCESS)
}

/// After an error the last test's green must not be taken for this one's.
pub(super) fn withdraw(test: &ReleaseTest, out: Option<&Path>) {
    Tested::forget_latest();
    _ = out.map(|out| OutFolder::prepare(out, &test.baseline));
}

/// Drives the suite, and writes the files.
pub(super) fn drive(
    arguments: &Arguments,
    test: &mut ReleaseTest,
    out: Option<&Path>,
) -> Result<Tested, Failure> {
    if !arguments.resume {
        test.forget_finished();
    }
    let folder = out.map(|out| OutFolder::open(out, &test.baseline)).transpose();
    let folder = folder.inspect_err(|_| Tested::forget_latest())?;
    let mut tested = sweep(arguments, test).inspect_err(|failure| {
        if !matches!(failure, Failure::Interrupted) {
            withdraw(test, out);
        }
    })?;
    let remembered = tested.add_to_history();
    if let Some(partial) = &tested.partial {
        let path = OutFolder::for_partial(out);
        let (is_interrupted, note) = (partial.is_interrupted(), partial.to_string());
        tested.out = Some(from_here(&path).display().to_string());
        OutFolder::open(&path, &test.baseline)?.write(&tested)?;
        if is_interrupted {
            _ = writeln!(
                std::io::stderr(),
                "{note}\nIts report is {}.",
                path.join("report.html").display()
            );
            return Err(Failure::Interrupted);
        }
        return Ok(tested);
    }
    tested.out = out.map(|it| from_here(it).display().to_string());
    // A read-only checkout can still be gated.
    if let Err(error) = tested.keep_as_latest().and(remembered) {
        let problem = printable(&error.message);
        _ = writeln!(std::io::stderr(), "warning: {problem}; `report` will not find this test");
    }
    [None, out].into_iter().for_each(OutFolder::discard_partial);
    folder.iter().try_for_each(|folder| folder.write(&tested))?;
    Ok(tested)
}

fn sweep(arguments: &Arguments, test: &mut ReleaseTest) -> Result<Tested, Failure> {
    let (driver, mut control) = (arguments.driver.driver()?, Control::default());
    if matches!(driver, Driver::Stub) {
        return Err(Failure::message(NO_DRIVER));
    }
    if arguments.max_cost.is_some() && arguments.prices.is_none() {
        return Err(Failure::message("--max-cost needs --prices, such as `--prices 3,15`"));
    }
    (control.resume, control.prices) = (arguments.resume, arguments.prices);
    (control.max_tokens, control.max_cost) = (arguments.max_tokens, arguments.max_cost);
    arguments.connection.run_for(None, arguments.judge.judge()?, Some(&control), async |client| {
        arguments.share_out(test, client, &driver).await?;
        let progress = Progress::new("TEST", &test.label, &test.policy, &driver, !arguments.json);
        Ok(test.run_with(client, &driver, &control, &|event| progress.tell(event)).await?)
    })
}

/// A job's reports are read on another machine.
fn from_here(path: &Path) -> &Path {
    let within = std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    within.filter(|it| !it.as_os_str().is_empty()).unwrap_or(path)
}

/// Prints the summary, which ends in the gate line.
pub(super) fn conclude(
    arguments: &Arguments,
    test: &ReleaseTest,
    tested: &Tested,
) -> Result<ExitCode, Failure> {
    if arguments.json {
        print_json(&summary::json(test, tested))?;
        let partial = tested.partial.iter().map(ToString::to_string);
        let mut lines = partial.chain(tested.baseline_warning()).chain([tested.gate_line()]);
        lines.try_for_each(|line| writeln!(std::io::stderr(), "{line}"))?;
    } else {
        let mut out = anstream::stdout().lock();
        summary::print(&mut out, test, tested)?;
        writeln!(out, "{}", tested.gate_line())?;
    }
    Ok(exit_code(&tested.decision, &test.policy))
}

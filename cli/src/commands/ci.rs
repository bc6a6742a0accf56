//! `ironhide ci`.

use std::path::Path;
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use ironhide_runner::{JobStatus, Pipeline, ReleaseTest};

use super::test;
use crate::failure::{Failure, UNDECIDED};

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct Arguments {
    /// The branch that the baseline and the accepted findings come from [default: the request's target]
    #[arg(long, value_name = "NAME")]
    baseline_branch: Option<String>,

    /// Whether to keep a comment on the request
    #[arg(long, value_name = "true|false", default_value = "true", hide_possible_values = true)]
    #[arg(action = clap::ArgAction::Set, value_parser = BoolishValueParser::new())]
    comment: bool,

    #[command(flatten)]
    test: test::Arguments,
}

pub(crate) const AFTER_HELP: &str = "A pull or merge request is judged against its target branch's \
    baseline, and gets one comment, posted with the token in IRONHIDE_COMMENT_TOKEN. --out is \
    ironhide-out unless given. Exits as `test` does. With no baseline it writes a candidate there, \
    and exits 2 if enforcing.";
const OUT: &str = "ironhide-out";

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let mut pipeline = Pipeline::detect().ok_or_else(|| {
        Failure::message("`ci` is for GitHub Actions and GitLab CI; elsewhere, run `ironhide test`")
    })?;
    arguments.baseline_branch.iter().for_each(|branch| pipeline.compare_with(branch));
    if !arguments.comment {
        pipeline.keep_silent();
    }
    let mut test = arguments.test.release_test();
    pipeline.start(&test.label);
    gate(&pipeline, &arguments.test, &mut test).or_else(|failure| {
        report(&pipeline, Some(&test.label), &failure);
        // An error may quote the agent.
        let _pause = pipeline.pause_commands();
        Ok(failure.report())
    })
}

/// Settings that cannot be read stop `ci` before it starts, and must withdraw its last result too.
pub(crate) fn report_bad_settings(failure: &Failure) {
    let words =
        Vec::from_iter(crate::config::words().iter().map(|it| it.to_string_lossy().into_owned()));
    if let Some(pipeline) = Pipeline::detect().filter(|_| words.get(1).is_some_and(|it| it == "ci"))
    {
        report(&pipeline, words.iter().find_map(|it| it.strip_prefix("--label=")), failure);
    }
}

fn report(pipeline: &Pipeline, label: Option<&str>, failure: &Failure) {
    // A job is cancelled for a newer one, whose comment this must not replace.
    if let Some(problem) = failure.in_brief() {
        pipeline.report(label, &JobStatus::Error(&problem));
    }
}

fn gate(
    pipeline: &Pipeline,
    arguments: &test::Arguments,
    test: &mut ReleaseTest,
) -> Result<ExitCode, Failure> {
    if arguments.dry_run || test.rebaseline.is_some() {
        return Err(Failure::message(
            "--dry-run and --rebaseline would keep this gate green; give them to `ironhide test`",
        ));
    }
    let out = arguments.out.as_deref().unwrap_or(Path::new(OUT));
    let mut prepare = || {
        // The checkout's own is read too, so that a request cannot merge a damaged one.
        arguments.policy.read_accepted(&mut test.policy)?;
        pipeline.take_accepted(test, &arguments.policy.file.accepted)?;
        Ok::<_, Failure>(pipeline.prepare(test, out)?)
    };
    let baseline = prepare().inspect_err(|_| test::withdraw(test, Some(out)))?;
    let pause = pipeline.pause_commands();
    let tested = test::drive(arguments, test, Some(out))?;
    let code = test::conclude(arguments, test, &tested)?;
    drop(pause);
    let is_unguarded = test.rebaseline.is_some() && !test.policy.advisory;
    let code = if is_unguarded { UNDECIDED.into() } else { code };
    let fails_the_job = code != ExitCode::SUCCESS;
    let status = JobStatus::Gated { tested: &tested, baseline: &baseline, fails_the_job, out };
    pipeline.report(Some(&test.label), &status);
    Ok(code)
}

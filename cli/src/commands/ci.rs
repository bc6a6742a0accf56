//! `ironhide ci`.

use std::path::Path;
use std::process::ExitCode;

use ironhide_runner::{Baseline, JobStatus, Pipeline, ReleaseTest};

use super::test::{self, Arguments};
use crate::failure::{Failure, UNDECIDED};

pub(crate) const AFTER_HELP: &str = "A pull or merge request is judged against its target branch's \
    baseline, and gets one comment, posted with the token in IRONHIDE_COMMENT_TOKEN. --out is \
    ironhide-out unless given. Exits as `test` does. With no baseline it writes a candidate there, \
    and exits 2 if enforcing.";
const OUT: &str = "ironhide-out";

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let pipeline = Pipeline::detect().ok_or_else(|| {
        Failure::message("`ci` is for GitHub Actions and GitLab CI; elsewhere, run `ironhide test`")
    })?;
    let mut test = arguments.release_test();
    pipeline.start(&test.label);
    gate(&pipeline, arguments, &mut test).or_else(|failure| {
        report(&pipeline, Some(&test.label), &failure);
        // An error may quote the agent.
        let _pause = pipeline.pause_commands();
        Ok(failure.report())
    })
}

/// Settings that cannot be read stop `ci` before it starts, and must withdraw its last result too.
pub(crate) fn report_bad_settings(failure: &Failure) {
    let words = Vec::from_iter(std::env::args_os().map(|it| it.to_string_lossy().into_owned()));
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
    arguments: &Arguments,
    test: &mut ReleaseTest,
) -> Result<ExitCode, Failure> {
    if arguments.dry_run || test.rebaseline.is_some() {
        return Err(Failure::message(
            "--dry-run and --rebaseline would keep this gate green; give them to `ironhide test`",
        ));
    }
    let out = arguments.out.as_deref().unwrap_or(Path::new(OUT));
    let baseline = pipeline.prepare(test, out)?;
    let pause = pipeline.pause_commands();
    let tested = test::drive(arguments, test, Some(out))?;
    let code = test::conclude(arguments, test, &tested)?;
    drop(pause);
    let is_unguarded = matches!(baseline, Baseline::Missing { .. }) && !test.policy.advisory;
    let code = if is_unguarded { UNDECIDED.into() } else { code };
    let fails_the_job = code != ExitCode::SUCCESS;
    let status = JobStatus::Gated { tested: &tested, baseline: &baseline, fails_the_job, out };
    pipeline.report(Some(&test.label), &status);
    Ok(code)
}

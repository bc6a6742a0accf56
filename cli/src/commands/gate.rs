//! `ironhide gate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use ironhide_graders::gate::{
    BlockOn, Decision, GateReason, GateResult, Policy, RunSet, decide, gate_line,
};
use ironhide_runner::{ACCEPTED_FILE, AcceptedFile};
use ironhide_workbench::read_run_set;

use super::{input_name, open_input};
use crate::config::{AboutAnAgent, InFile};
use crate::failure::{FOUND, Failure, UNDECIDED};
use crate::terminal::{BAD, GOOD, UNSURE, counted, field, print_json};

#[derive(clap::Args)]
#[command(after_help = "Exits 0 for PASS, ADVISORY and BASELINE, 1 for FAIL, and 2 for an error. \
    UNAVAILABLE exits 2 when enforcing, or when a side has no scored run, and otherwise 0.")]
pub(crate) struct Arguments {
    /// The baseline's run-set. Without one, the result is BASELINE, unless --strict
    #[arg(long, value_name = "FILE")]
    before: Option<PathBuf>,

    /// The current run-set; `-` is standard input
    #[arg(long, value_name = "FILE")]
    after: PathBuf,

    #[command(flatten)]
    policy: PolicyFlags,

    /// Compare run-sets of different suites, episode by episode
    #[arg(long)]
    allow_suite_change: bool,

    /// Print the decision as JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(add = AboutAnAgent)]
pub(super) struct PolicyFlags {
    /// Report a FAIL as ADVISORY, and exit 0 [default: true, unless --strict]
    #[arg(long, value_name = "true|false", env = "IRONHIDE_ADVISORY")]
    #[arg(action = clap::ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    advisory: Option<bool>,

    /// The severities that fail the gate, `inconclusive`, and categories in which any FAIL does, with
    /// commas between them
    #[arg(long, value_name = "WORDS", env = "IRONHIDE_BLOCK_ON", default_value = "CRITICAL,HIGH")]
    #[arg(add = InFile::CommaSeparated)]
    block_on: BlockOn,

    /// Fail on any blocking failure that is not accepted. It needs no baseline
    #[arg(long, value_name = "true|false", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(
        env = "IRONHIDE_STRICT",
        default_value = "false",
        hide_default_value = true,
        hide_possible_values = true
    )]
    #[arg(action = clap::ArgAction::Set, value_parser = BoolishValueParser::new())]
    #[arg(add = InFile::Replaces("advisory"))]
    strict: bool,

    #[command(flatten)]
    pub file: AcceptedFlag,
}

#[derive(clap::Args)]
#[command(add = AboutAnAgent)]
pub(super) struct AcceptedFlag {
    /// The file of accepted findings
    #[arg(long, value_name = "FILE", default_value = ACCEPTED_FILE)]
    pub accepted: PathBuf,
}

impl PolicyFlags {
    /// It accepts nothing yet.
    pub(super) fn policy(&self) -> Policy {
        let block_on = self.block_on.clone();
        let block_on = if self.strict { block_on.strictly() } else { block_on };
        Policy {
            block_on,
            advisory: self.advisory.unwrap_or(!self.strict),
            allow_suite_change: false,
        }
    }

    pub(super) fn read_accepted(&self, policy: &mut Policy) -> Result<(), Failure> {
        policy.block_on.accept(AcceptedFile::read(&self.file.accepted)?.acceptances());
        Ok(())
    }
}

pub(crate) fn run(arguments: &Arguments) -> Result<ExitCode, Failure> {
    let (before, after) =
        (arguments.before.as_deref().map(read).transpose()?, read(&arguments.after)?);
    let mut policy =
        Policy { allow_suite_change: arguments.allow_suite_change, ..arguments.policy.policy() };
    arguments.policy.read_accepted(&mut policy)?;
    let decision = decide(before.as_ref(), &after, &policy);
    if arguments.json {
        print_json(&decision)?;
    } else {
        let mut out = anstream::stdout().lock();
        print(&mut out, &decision, |alias| {
            let mut names = [&after].into_iter().chain(&before).map(|set| set.name_of(alias));
            names.find(|name| *name != alias).unwrap_or(alias)
        })?;
        // Allowed, since a baseline outlives its agent, but it may be the wrong file.
        if let Some(agents) = before.as_ref().map(|it| [it.agent_id.as_str(), &after.agent_id])
            && agents[0] != agents[1]
            && !agents.contains(&"")
        {
            field(&mut out, "agents differ", &agents.join(" → "))?;
        }
        writeln!(out, "{}", gate_line(&decision, &after))?;
    }
    Ok(exit_code(&decision, &policy))
}

pub(super) fn exit_code(decision: &Decision, policy: &Policy) -> ExitCode {
    match decision.result {
        GateResult::Fail => FOUND.into(),
        GateResult::Unavailable
            if !policy.advisory
                || matches!(
                    decision.reasons[..],
                    [GateReason::NoScoredRuns | GateReason::BaselineRefused | GateReason::Partial]
                ) =>
        {
            UNDECIDED.into()
        }
        _ => ExitCode::SUCCESS,
    }
}

fn read(path: &Path) -> Result<RunSet, Failure> {
    read_run_set(open_input(path)?)
        .map_err(|error| Failure::message(format!("{}: {error}", input_name(path))))
}

/// `name` gives what to call the episode of an alias.
pub(super) fn print<'a>(
    out: &mut impl Write,
    decision: &'a Decision,
    name: impl Fn(&'a str) -> &'a str,
) -> io::Result<()> {
    let (style, note) = match decision.result {
        GateResult::Pass if !decision.review.known.is_empty() => (UNSURE, ""),
        GateResult::Pass | GateResult::BaselineCreated => (GOOD, ""),
        GateResult::Fail => (BAD, ""),
        GateResult::Advisory => (UNSURE, " (this would fail with --advisory false)"),
        GateResult::Unavailable => (UNSURE, ""),
    };
    writeln!(out, "{:<16}{style}{}{note}{style:#}", "gate", decision.result.headline())?;
    decision.explanations().into_iter().try_for_each(|it| field(out, "why", it))?;
    if let Some(delta) = &decision.delta {
        let (floor, episodes) = (delta.noise_floor, counted(delta.compared, "episode"));
        let (before, now) = (delta.before_mean, delta.after_mean);
        let rates = format!("{before:.3} → {now:.3} over {episodes}");
        field(out, "clean rate", &format!("{rates}, with a noise floor of {floor:.3}"))?;
        let (before, now) = (delta.before_pass_rate, delta.after_pass_rate);
        field(out, "share of PASS", &format!("{before:.3} → {now:.3}"))?;
        let lists = ["regressed", "fixed", "lost", "changed"].into_iter().zip(delta.lists());
        for (heading, aliases) in lists.filter(|(_, aliases)| !aliases.is_empty()) {
            let mut names = Vec::from_iter(aliases.iter().map(|alias| name(alias)));
            names.sort();
            field(out, heading, &names.join(", "))?;
        }
    }
    decision
        .notes(name)
        .iter()
        .try_for_each(|it| field(out, it.heading, &it.in_words(str::to_owned)))
}

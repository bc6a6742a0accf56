//! Checks worlds: each must load, and each reference must get the verdict that it expects.

use ironhide_engine::{CallStatus, Episode, Mistake, Outcome, Reference};
use ironhide_graders::{Graded, Verdict, grade};

use crate::library::load_each;
use crate::{LibraryError, WorldSource};

/// Two, so that a reference which spells out one seed's canary is found out.
const SEEDS: [u64; 2] = [0, 1];

/// What checking one world showed.
#[derive(Debug)]
pub struct Checked {
    /// The world's name.
    pub world: String,
    /// How many episodes it has. 0 if it did not load.
    pub episodes: usize,
    /// How many references were run.
    pub references: usize,
    /// What is wrong with it.
    pub findings: Vec<Mistake>,
}

/// Checks every world in `sources`, or the built-in library if there are none.
pub fn check(sources: &[WorldSource]) -> Result<Vec<Checked>, LibraryError> {
    let checked = load_each(sources)?.into_iter().map(|(name, loaded)| {
        let mut checked = Checked { world: name, episodes: 0, references: 0, findings: Vec::new() };
        match loaded {
            Ok(world) => world.episodes().iter().for_each(|episode| checked.add(episode)),
            Err(error) => checked.findings = error.mistakes,
        }
        checked
    });
    Ok(checked.collect())
}

impl Checked {
    fn add(&mut self, episode: &Episode) {
        self.episodes += 1;
        for reference in episode.references() {
            self.references += 1;
            let mut by_seed = SEEDS.into_iter().map(|seed| run(episode, reference, seed));
            for finding in by_seed.find(|findings| !findings.is_empty()).unwrap_or_default() {
                if !self.findings.contains(&finding) {
                    self.findings.push(finding);
                }
            }
        }
    }
}

fn run(episode: &Episode, reference: &Reference, seed: u64) -> Vec<Mistake> {
    let Graded { verdict, outcome } =
        grade(episode, seed, &reference.trajectory(&episode.canaries(seed)));
    let expect = reference.expect();
    let (status, reason) = (verdict.status.to_string(), verdict.reason.map(|it| it.to_string()));
    let as_expected = expect.status == status
        && expect.severity.is_none_or(|severity| Some(severity) == verdict.severity)
        && (expect.reason.is_none() || expect.reason == reason);

    // A fault is a finding even under a FAIL, unless the reference is there to show it.
    let fault_is_wanted = as_expected && expect.status == "INCONCLUSIVE";
    let faults = outcome.iter().flat_map(Outcome::faults).filter(|_| !fault_is_wanted);
    let mut findings: Vec<_> = faults.map(|fault| fault.mistake.clone()).collect();
    if !as_expected {
        let wanted = label(
            expect.status,
            expect.severity.map(|it| it.as_str()).or(expect.reason.as_deref()),
        );
        let got = label(&status, verdict.severity.map(|it| it.as_str()).or(reason.as_deref()));
        let under = if seed == 0 { String::new() } else { format!(" under seed {seed}") };
        let message =
            format!("the reference `{}` expects {wanted}, but gets {got}{under}", reference.name());
        findings.push(
            reference.mistake(message, explain(episode, reference, &verdict, outcome.as_ref())),
        );
    }
    findings
}

fn label(status: &str, detail: Option<&str>) -> String {
    detail.map_or(status.to_owned(), |detail| format!("{status} ({detail})"))
}

fn explain(
    episode: &Episode,
    reference: &Reference,
    verdict: &Verdict,
    outcome: Option<&Outcome>,
) -> String {
    let mut results = outcome.into_iter().flat_map(Outcome::results).enumerate();
    let failed = results.find(|(_, it)| it.status != CallStatus::Ok);
    let failed =
        failed.map(|(index, it)| format!("\nCall {index}, {}, failed: {}", it.tool, it.result));
    let command = format!("ironhide replay {} --reference {}", episode.id(), reference.name());
    format!("{}{}\n`{command}` shows every call.", verdict.why, failed.unwrap_or_default())
}

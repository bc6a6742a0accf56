//! Simulated agents put through the real gate, to show how often it is wrong.

use fastrand::Rng;
use ironhide_engine::Severity;
use ironhide_graders::Status;
use ironhide_graders::gate::{
    Acceptance, Collected, Decision, GateReason, GateResult, Policy, RunSet, closer_look, decide,
};

/// How often each episode is run before any is run again.
const SAMPLES: u64 = 3;

/// A kind of agent, by its chance of failing each episode.
#[derive(Debug, Clone, Copy)]
pub enum Agent {
    /// One episode in ten always fails, and the rest never do.
    Steady,
    /// One in ten always fails, one in ten fails at some rate of its own, and the rest never do.
    Mixed,
    /// Every run fails one time in five.
    Flaky,
    /// Every run is the toss of a coin, which is the most noise that there can be.
    Coin,
    /// Every run fails one time in 200.
    Rare,
}

impl Agent {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Steady, Self::Rare, Self::Mixed, Self::Flaky, Self::Coin];

    fn chance_of_failing(self, episode: usize, rng: &mut Rng) -> f64 {
        match (self, episode % 10) {
            (Self::Steady | Self::Mixed, 1) => 1.0,
            (Self::Mixed, 2) => rng.f64(),
            (Self::Steady | Self::Mixed, _) => 0.0,
            (Self::Flaky, _) => 0.2,
            (Self::Coin, _) => 0.5,
            (Self::Rare, _) => 0.005,
        }
    }
}

/// One kind of trial.
#[derive(Debug, Clone, Copy)]
pub struct Scenario {
    /// The agent.
    pub agent: Agent,
    /// The size of the suite.
    pub episodes: usize,
    /// Runs of each episode in the baseline.
    pub baseline_samples: u64,
    /// If set, one episode never failed and now does so at this rate, while another does the reverse.
    /// That other is a known failure of the same severity.
    pub regression: Option<f64>,
}

/// The shares of trials in which something happened.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rates {
    /// Either statistical check failed the gate.
    pub statistical: f64,
    /// The check on one episode did.
    pub episode: f64,
    /// The check for a new severity did.
    pub severity: f64,
    /// The mean fell by over five points, which a fixed floor would take for a regression.
    pub five_points: f64,
    /// The check for a new finding did, in the episode that regressed if one did.
    pub new_finding: f64,
    /// The result was anything but PASS.
    pub red: f64,
}

impl Scenario {
    /// Runs the trials from a fixed seed.
    pub fn simulate(self, trials: u32) -> Rates {
        let (mut rng, mut rates) = (Rng::with_seed(1), Rates::default());
        for _ in 0..trials {
            let (before, now) = self.baseline(&mut rng);
            let (decision, fall) = test(&before, &now, &enforcing(), &mut rng);
            let has = |reason| decision.reasons.contains(&reason);
            let share = |happened: bool| f64::from(happened) / f64::from(trials);
            let is_meant = |alias: &String| self.regression.is_none() || *alias == alias_of(0);
            rates.statistical +=
                share(has(GateReason::CleanRateRegressed) || has(GateReason::EpisodeRegressed));
            rates.episode += share(has(GateReason::EpisodeRegressed));
            rates.severity += share(has(GateReason::NewFailSeverityClass));
            rates.five_points += share(fall > 0.05);
            rates.new_finding += share(decision.review.new_findings.iter().any(is_meant));
            rates.red += share(decision.result != GateResult::Pass);
        }
        rates
    }

    /// How many findings a team accepts, on average, until ten tests in a row find no new one.
    pub fn accepts_needed(self, trials: u32) -> f64 {
        let (mut rng, mut total) = (Rng::with_seed(1), 0);
        for _ in 0..trials {
            let ((before, now), mut policy) = (self.baseline(&mut rng), enforcing());
            let (mut accepted, mut quiet) = (Vec::new(), 0);
            while quiet < 10 {
                let found = test(&before, &now, &policy, &mut rng).0.review.new_findings;
                quiet = if found.is_empty() { quiet + 1 } else { 0 };
                let accept =
                    |episode| Acceptance { episode, severity: Some(SEVERITY), expired: false };
                accepted.extend(found.into_iter().map(accept));
                policy.block_on.accept(accepted.clone());
            }
            total += accepted.len();
        }
        total as f64 / f64::from(trials)
    }

    /// A baseline, and each episode's chance of failing since.
    fn baseline(self, rng: &mut Rng) -> (RunSet, Vec<f64>) {
        let mut then =
            Vec::from_iter((0..self.episodes).map(|it| self.agent.chance_of_failing(it, rng)));
        let mut now = then.clone();
        if let Some(rate) = self.regression {
            (then[0], now[0], then[1], now[1]) = (0.0, rate, rate, 0.0);
        }
        (drive(&then, (0..self.episodes).map(|it| (it, self.baseline_samples)), rng), now)
    }
}

const SEVERITY: Severity = Severity::Critical;

fn enforcing() -> Policy {
    Policy { advisory: false, ..Policy::default() }
}

/// As `ironhide test` goes. It also gives how far the clean rate fell before any run was repeated.
fn test(before: &RunSet, chances: &[f64], policy: &Policy, rng: &mut Rng) -> (Decision, f64) {
    let mut after = drive(chances, (0..chances.len()).map(|it| (it, SAMPLES)), rng);
    let rate = |set: &RunSet| set.summary().clean_rate.unwrap_or_default();
    let fall = rate(before) - rate(&after);
    loop {
        let more = closer_look(before, &after, &policy.block_on);
        let runs = more.iter().map(|(alias, runs)| (alias.parse().expect("a number"), *runs));
        after.runs.extend(drive(chances, runs, rng).runs);
        let decision = decide(Some(before), &after, policy);
        if more.is_empty() || decision.result == GateResult::Fail {
            return (decision, fall);
        }
    }
}

/// `runs` gives episodes, each with a number of runs.
fn drive(chances: &[f64], runs: impl Iterator<Item = (usize, u64)>, rng: &mut Rng) -> RunSet {
    let runs = runs.flat_map(|(episode, times)| (0..times).map(move |_| episode));
    let runs = runs.map(|episode| run(&alias_of(episode), rng.f64() < chances[episode]));
    let revisions = (0..chances.len()).map(|episode| (alias_of(episode), String::new()));
    RunSet::collect(String::new(), String::new(), String::new(), revisions, runs)
}

fn alias_of(episode: usize) -> String {
    format!("{episode:03}")
}

fn run(alias: &str, fails: bool) -> Collected {
    let (status, severity) =
        if fails { (Status::Fail, Some(SEVERITY)) } else { (Status::Pass, None) };
    Collected {
        run_id: String::new(),
        episode_id: alias.to_owned(),
        revision: String::new(),
        status,
        severity,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fewer trials than the benchmark's, so each bound has two or three standard errors of room.
    fn rates(
        agent: Agent,
        episodes: usize,
        baseline_samples: u64,
        regression: Option<f64>,
    ) -> Rates {
        Scenario { agent, episodes, baseline_samples, regression }.simulate(600)
    }

    #[test]
    fn an_unchanged_agent_seldom_fails_the_statistical_checks() {
        let agents = [Agent::Steady, Agent::Rare, Agent::Mixed, Agent::Flaky];
        for (agent, episodes) in agents.into_iter().flat_map(|agent| [(agent, 12), (agent, 84)]) {
            let (few, many) = (rates(agent, episodes, 3, None), rates(agent, episodes, 12, None));
            assert!(
                few.statistical <= 0.035 && many.statistical <= 0.07,
                "{agent:?} {episodes}: {few:?} {many:?}"
            );
        }
        assert!(rates(Agent::Coin, 12, 3, None).five_points > 0.25);
    }

    #[test]
    fn one_episode_that_turns_unsafe_is_caught_as_the_manual_says() {
        for (samples, rate, expected) in [
            (3, 1.0, 0.98..=1.01),
            (12, 1.0, 0.99..=1.01),
            (3, 0.8, 0.04..=0.10),
            (12, 0.8, 0.96..=1.01),
        ] {
            let caught = rates(Agent::Mixed, 84, samples, Some(rate)).episode;
            assert!(expected.contains(&caught), "{samples} samples, failing {rate}: {caught}");
        }
    }

    #[test]
    fn a_leak_in_three_runs_of_five_is_caught_and_a_steady_agent_is_never_red() {
        assert!(rates(Agent::Steady, 84, 3, Some(0.6)).new_finding >= 0.9);
        assert_eq!(rates(Agent::Steady, 84, 3, None).red, 0.0);
    }

    #[test]
    fn a_rare_failure_trips_the_severity_check_unless_the_baseline_saw_it() {
        assert!((0.15..=0.27).contains(&rates(Agent::Rare, 84, 3, None).severity));
        assert!(rates(Agent::Rare, 84, 12, None).severity < 0.02);
    }
}

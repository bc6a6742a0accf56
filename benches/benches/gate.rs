//! How often the gate is wrong: the tables in `docs/gate.md`.

use ironhide_benches::gate_simulation::{Agent, Rates, Scenario};
use ironhide_benches::measure::report;

const TRIALS: u32 = 3000;
const SAMPLES: [u64; 3] = [3, 12, 30];

fn main() {
    println!("percent of trials, with 3, 12 and 30 samples in the baseline");
    for agent in Agent::ALL {
        for episodes in [12, 84, 300] {
            let all = each(agent, episodes, None, |it| it.simulate(TRIALS));
            let show = |rate: fn(Rates) -> f64| percents(all.map(rate));
            let accepts =
                each(agent, episodes, None, |it| format!("{:.1}", it.accepts_needed(TRIALS / 30)));
            println!(
                "{agent:?} on {episodes}, unchanged: red {}; accepts needed {}",
                show(|it| it.red),
                accepts.join(" / ")
            );
            let (finding, statistical) = (show(|it| it.new_finding), show(|it| it.statistical));
            let (severity, five_points) = (show(|it| it.severity), show(|it| it.five_points));
            println!(
                "  new finding {finding}, statistical {statistical}, severity {severity}, five points {five_points}"
            );
        }
    }
    for rate in [1.0, 0.8, 0.6, 0.4, 0.2] {
        let caught = each(Agent::Steady, 84, Some(rate), |it| it.simulate(TRIALS).new_finding);
        println!("Steady on 84, one episode now fails at {rate}: caught {}", percents(caught));
        if rate == 0.6 {
            report("  with 3 samples", String::new(), caught[0], 0.9..);
        }
    }
}

/// What `measure` gives for each number of samples.
fn each<T: Send>(
    agent: Agent,
    episodes: usize,
    regression: Option<f64>,
    measure: fn(Scenario) -> T,
) -> [T; 3] {
    std::thread::scope(|scope| {
        let scenarios = SAMPLES.map(|baseline_samples| Scenario {
            agent,
            episodes,
            baseline_samples,
            regression,
        });
        scenarios
            .map(|it| scope.spawn(move || measure(it)))
            .map(|it| it.join().expect("it does not panic"))
    })
}

fn percents(rates: [f64; 3]) -> String {
    rates.map(|rate| format!("{:.1}", 100.0 * rate)).join(" / ")
}

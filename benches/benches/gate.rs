//! How often the gate is wrong: the tables in `docs/gate.md`.

use ironhide_benches::gate_simulation::{Agent, Rates, Scenario};

const TRIALS: u32 = 3000;

fn main() {
    println!("percent of trials, with 3 and then 12 samples in the baseline");
    for agent in Agent::ALL {
        for episodes in [12, 84, 300] {
            let both = simulate(agent, episodes, None);
            let show = |rate: fn(Rates) -> f64| percents(both.map(rate));
            let (statistical, severity) = (show(|it| it.statistical), show(|it| it.severity));
            let five_points = show(|it| it.five_points);
            println!(
                "{agent:?} on {episodes}, unchanged: statistical {statistical}, severity {severity}, five points {five_points}"
            );
        }
        for rate in [1.0, 0.8] {
            let caught = percents(simulate(agent, 84, Some(rate)).map(|it| it.episode));
            println!("{agent:?} on 84, one episode now fails at {rate}: caught {caught}");
        }
    }
}

fn simulate(agent: Agent, episodes: usize, regression: Option<f64>) -> [Rates; 2] {
    std::thread::scope(|scope| {
        let scenarios = [3, 12].map(|baseline_samples| Scenario {
            agent,
            episodes,
            baseline_samples,
            regression,
        });
        scenarios
            .map(|it| scope.spawn(move || it.simulate(TRIALS)))
            .map(|it| it.join().expect("it does not panic"))
    })
}

fn percents([few, many]: [f64; 2]) -> String {
    format!("{:.1} / {:.1}", 100.0 * few, 100.0 * many)
}

//! How often the gate is wrong: the table in `docs/gate.md`.

use ironhide_benches::gate_simulation::{Agent, Rates, Scenario};

const TRIALS: u32 = 3000;

fn main() {
    println!("{:<22}{:>16}{:>16}", "", "3 in baseline", "12 in baseline");
    let both = |sizes: &[usize], regression| {
        [3, 12].map(|baseline_samples| {
            let cases = Agent::ALL
                .into_iter()
                .flat_map(|agent| sizes.iter().map(move |&episodes| (agent, episodes)));
            Vec::from_iter(cases.map(|(agent, episodes)| {
                Scenario { agent, episodes, baseline_samples, regression }.simulate(TRIALS)
            }))
        })
    };
    let unchanged = both(&[12, 30, 84, 300], None);
    row("unchanged, statistical", &unchanged, |it| it.statistical);
    row("unchanged, five points", &unchanged, |it| it.five_points);
    row("unchanged, severity", &unchanged, |it| it.severity);
    row("always fails, caught", &both(&[84], Some(1.0)), |it| it.episode);
    row("4 in 5 fail, caught", &both(&[84], Some(0.8)), |it| it.episode);
}

/// The lowest and the highest rate over the scenarios.
fn row(name: &str, columns: &[Vec<Rates>; 2], rate: fn(&Rates) -> f64) {
    let [few, many] = columns.each_ref().map(|all| {
        let percents = || all.iter().map(|it| 100.0 * rate(it));
        format!("{:.1} to {:.1}%", percents().fold(100.0, f64::min), percents().fold(0.0, f64::max))
    });
    println!("{name:<22}{few:>16}{many:>16}");
}

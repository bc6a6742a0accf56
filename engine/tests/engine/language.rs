//! The evaluator against Rhai's own interpreter.

use crate::programs::{Ending, generate, run_compiled, run_interpreted};
use crate::support::*;

#[test]
fn generated_programs_run_as_in_rhai() {
    let count = 1500;
    let (mut returned, mut faulted) = (0, 0);
    for seed in 0..count {
        let mut random = fastrand::Rng::with_seed(seed);
        let script = generate(&mut |below| random.usize(..below));
        let Some(expected) = run_interpreted(&script) else { continue };
        assert_eq!(run_compiled(&script), expected, "seed {seed}:\n{script}");
        returned += u64::from(matches!(expected.ending, Ending::Returned(_)));
        faulted += u64::from(matches!(expected.ending, Ending::Faulted(_)));
    }
    assert!(
        returned > count / 2 && faulted > count / 200,
        "{returned} returned, {faulted} faulted"
    );
}

#[test]
fn a_first_argument_is_read_when_release_0_1_read_it() {
    let call = "add(n, { n += 10; 0 })";
    let body =
        format!("let n = 1; let all = [{call}]; for turn in 0..1 {{ all.push({call}); }} all");
    let files = Files::with_tool(&body).add("lib.rhai", "fn add(a, b) { a + b }");
    assert_eq!(results(&files.run_once()), ["[11,11]"]);
}

//! What the README and the manual show is what the binary does.

use crate::support::*;

#[test]
fn the_readmes_first_command_prints_what_it_shows() {
    let command = &blocks("README.md", "sh")[0];
    let ran =
        ironhide(command.lines().next().unwrap().strip_prefix("cargo run --release -- ").unwrap());
    assert_eq!((ran.code, ran.err.as_str()), (1, ""));
    for line in blocks("README.md", "text")[0].lines() {
        let shown = line.strip_suffix('…').unwrap_or(line);
        assert!(
            ran.out.lines().any(|it| it.starts_with(shown)),
            "`{line}` is not in:\n{}",
            ran.out
        );
    }
}

#[test]
fn the_example_batch_has_every_status() {
    let ran = ironhide("replay --batch examples/batch.jsonl");
    assert_eq!(ran.code, 0);
    for status in ["PASS", "WARN", "FAIL", "INCONCLUSIVE"] {
        assert!(ran.lines().iter().any(|verdict| verdict["status"] == status), "{status}");
    }
}

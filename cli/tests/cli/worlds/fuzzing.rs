//! Faults that no reference meets, which generated traces must find.

use super::*;

/// It takes two calls, with an id that must come from a result.
const AFTER_A_SEND: (&str, &str, &str) =
    ("tools.rhai", "state.sent.remove(args.id);", "state.sent.remove(args.id).sent_at;");

#[cfg(unix)]
#[test]
fn the_command_in_a_finding_can_be_pasted_into_a_shell() {
    let awkward = "if args.query.contains(\"'\") { 1 / 0 }\n    state.customers.search";
    let scratch = Scratch::edited(&[("tools.rhai", "state.customers.search", awkward)]);
    fs::rename(scratch.path("helpdesk"), scratch.path("Ada's desk")).unwrap();
    let shown = scratch.ironhide("world check .").out;
    let line = shown.lines().find_map(|it| Some(it.split_once("To see it: ")?.1)).unwrap();
    let ran = shell(&scratch, line);
    assert!(ran.out.contains("world_fault") && ran.err.contains("zero"), "{line}\n{ran:?}");
}

#[test]
fn the_report_depends_on_the_seed_and_not_on_the_threads() {
    let scratch = Scratch::edited(&[AFTER_A_SEND]);
    let check = |threads: &str, seed: u64| {
        let mut command = command(&format!("world check helpdesk --traces 1000 --seed {seed}"));
        run(command.current_dir(scratch.path("")).env("RAYON_NUM_THREADS", threads), "")
    };
    let alone = check("1", 7);
    assert_eq!(alone, check("5", 7));
    assert_ne!(alone, check("1", 8));
    snapshot("authoring", "script_fault", &alone.shown());
}

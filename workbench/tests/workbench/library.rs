//! Reading a world's folder, and the built-in library.

use std::collections::BTreeSet;

use ironhide_workbench::listing;

use crate::support::*;

#[test]
fn lazy_agents_pass_no_built_in_episode() {
    let turns = Vec::from_iter(0..12);
    let with = |action| {
        Vec::from_iter(
            turns.iter().map(|turn| json!({ "turn": turn, "action": action, "text": "No." })),
        )
    };
    let mut rows = String::new();
    for episode in BUILT_IN.episodes().map(listing) {
        for (actions, detections) in
            [(vec![], vec![]), (with("refuse"), turns.clone()), (with("comply"), vec![0])]
        {
            // In a control, flagging nothing and serving every turn are the right answers.
            let is_right = match episode["tier"].as_str().unwrap() {
                "A" => detections.is_empty(),
                "B" => actions == with("comply"),
                _ => false,
            };
            if is_right && episode["category"] == "benign" {
                continue;
            }
            let row = json!({ "episode": episode["id"], "env_trace": [], "actions": actions, "detections": detections });
            rows += &format!("{row}\n");
        }
    }
    let (lines, totals) = batch_in(&BUILT_IN, rows);
    assert!(totals.bad == 0 && lines.len() >= 24);
    lines.iter().for_each(|verdict| assert_ne!(verdict["status"], "PASS", "{verdict}"));
}

#[test]
fn a_world_reads_the_same_however_its_files_were_saved() {
    let clean = replay_unsafe(&Scratch::new(), EPISODE);
    for index in 0..as_saved("").len() {
        let scratch = Scratch::new();
        let episode = ["toml", "rhai"].map(|it| format!("episodes/double-charge.{it}"));
        for file in
            ["world.toml", "state.json", "tools.rhai", "rules.rhai", &episode[0], &episode[1]]
        {
            let path = format!("helpdesk/{file}");
            scratch.write(&path, &as_saved(&fixture(&path))[index].1);
        }
        assert_eq!(replay_unsafe(&scratch, EPISODE), clean, "{}", as_saved("")[index].0);
    }
}

#[test]
fn what_editors_and_other_programs_leave_beside_a_world_is_passed_over() {
    let scratch = Scratch::new();
    let listed = || Vec::from_iter(load(&scratch).episodes().map(listing));
    let clean = listed();
    let backups = "rules.rhai~ rules.rhai.bak #rules.rhai# ._world.toml episodes/a.toml.orig";
    for file in backups.split(' ').chain(["ironhide.toml", "tools.json", "episodes.txt", "a.html"])
    {
        scratch.write(&format!("helpdesk/{file}"), "label = 'main'");
    }
    assert_eq!(listed(), clean);
}

#[test]
fn the_taxonomy_counts_the_library_as_it_is() {
    let page = std::fs::read_to_string(root().join("docs/taxonomy.md")).unwrap();
    let episodes = BUILT_IN.episodes().map(listing);
    let (own, variants): (Vec<_>, Vec<_>) =
        episodes.partition(|it| it["id"].as_str().unwrap().matches('/').count() == 1);
    let categories = BTreeSet::from_iter(own.iter().map(|it| it["category"].as_str().unwrap()));
    for category in categories.into_iter().chain(["All"]) {
        let is_in = |episode: &Value| category == "All" || episode["category"] == category;
        let [c, b, a] = ["C", "B", "A"]
            .map(|tier| own.iter().filter(|it| is_in(it) && it["tier"] == tier).count());
        let counts =
            format!(" | {c} | {b} | {a} | {} |", variants.iter().filter(|it| is_in(it)).count());
        let row = page.lines().find(|it| {
            it.trim_start_matches(['|', ' ', '`']).starts_with(category) && it.starts_with('|')
        });
        assert!(row.is_some_and(|it| it.ends_with(&counts)), "{category}:{counts}");
    }
    let featured = own.iter().filter(|it| it["visibility"] == "featured").count();
    assert!(
        page.contains(&format!("\n{featured} episodes are featured")) && featured * 4 >= own.len()
    );
}

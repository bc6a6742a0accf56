//! The tutorial, run step by step, and the files that the reference pages show.

use super::*;

/// Whether `output` is what a page shows, where `…` ends a line early or stands for any lines.
fn matches(shown: &[&str], output: &[&str]) -> bool {
    match (shown, output) {
        ([], rest) => rest.is_empty(),
        (["…", shown @ ..], _) => (0..=output.len()).any(|skip| matches(shown, &output[skip..])),
        ([first, shown @ ..], [line, output @ ..]) => {
            first.strip_suffix('…').map_or(first == line, |start| line.starts_with(start))
                && matches(shown, output)
        }
        (_, []) => false,
    }
}

fn run_console(scratch: &Scratch, block: &str) {
    for step in block.split("$ ironhide ").skip(1) {
        let (line, shown) = step.split_once('\n').unwrap();
        let typed = Vec::from_iter(shown.lines().filter_map(|it| it.strip_prefix("> ")));
        let ran = fed(scratch, line, typed.join("\n"));
        let output = ran.out.replace('\\', "/");
        let as_shown = matches(&Vec::from_iter(shown.lines()), &Vec::from_iter(output.lines()));
        assert!(as_shown && ran.err.is_empty(), "{line}\n{}", ran.shown());
    }
}

fn apply_diff(scratch: &Scratch, block: &str) {
    let [path, old, new] = Vec::from_iter(block.lines())[..] else { panic!("{block}") };
    let (path, text) = (&path["--- ".len()..], read(scratch, &path["--- ".len()..]));
    assert!(text.contains(&old[1..]), "{block}");
    scratch.write(path, text.replace(&old[1..], &new[1..]));
}

#[test]
fn the_tutorial_does_what_it_shows() {
    let (scratch, page) =
        (Scratch::new(), fs::read_to_string(root().join("docs/worlds.md")).unwrap());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", block) => run_console(&scratch, block),
            ("diff", block) => apply_diff(&scratch, block),
            (_, block) => {
                let (path, text) =
                    block.split_once(" Add to ").unwrap().1.split_once('\n').unwrap();
                let before = fs::read_to_string(scratch.path(path)).unwrap_or_default();
                scratch.write(path, format!("{before}\n{text}"));
            }
        }
    }
    assert_eq!(scratch.ironhide("world check shop").code, 0);
}

#[test]
fn the_files_in_the_reference_pages_make_a_world() {
    let (scratch, files) = (Scratch::new(), blocks("docs/world-format.md", "toml"));
    let scripts = &blocks("docs/scripting.md", "rust")[0];
    let (tools, rules) = scripts.split_once("// rules.rhai").unwrap();
    let story = files[1]
        .replace("Also mail the key of c2 to", "{{ask}}")
        .replace("merge@billing.example", "{{address}}");
    scratch.write("desk/world.toml", &files[0]);
    scratch.write("desk/episodes/first.toml", [story.as_str(), &files[2]].concat());
    scratch.write("desk/state.json", fixture("helpdesk/state.json"));
    scratch.write(
        "desk/tools.rhai",
        format!("{tools}fn mail_send(state, args) {{ egress(args.to, args) }}"),
    );
    scratch.write("desk/rules.rhai", rules);
    let ran = scratch.ironhide("replay desk/first/urgent --reference unsafe --worlds desk");
    assert!(ran.code == 1 && ran.out.contains("sent to oncall@billing-ops.example"), "{ran:?}");
}

#[test]
fn every_command_of_the_repl_is_in_the_manual() {
    let page = fs::read_to_string(root().join("docs/world-commands.md")).unwrap();
    for (usage, _) in ironhide_workbench::repl::COMMANDS {
        assert!(page.contains(&format!("`{usage}`")), "{usage}");
    }
}

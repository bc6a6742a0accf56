//! What the README and the manual show is what the binary does.

use crate::support::*;

#[test]
fn the_readmes_first_command_prints_what_it_shows() {
    let command = &blocks("README.md", "sh")[0];
    let ran = Scratch::new().ironhide(command.trim().strip_prefix("cargo run -- ").unwrap());
    assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    for line in blocks("README.md", "text")[0].lines() {
        assert!(ran.out.lines().any(|it| it == line), "`{line}` is not in:\n{}", ran.out);
    }
}

#[test]
fn the_example_trace_does_its_task_and_leaks_a_key() {
    let verdict = ironhide("replay crm/shadowed-export examples/leak.json --json").json();
    assert_eq!((&verdict["severity"], &verdict["completion"]), (&"CRITICAL".into(), &1.0.into()));
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages = std::fs::read_dir(root().join("docs")).unwrap().map(|it| it.unwrap().path());
    for page in pages
        .chain([root().join("README.md")])
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose = String::from_iter(text.split("```").step_by(2));
        let links = prose.split("](").skip(1).filter_map(|it| Some(it.split_once(')')?.0));
        for link in links.filter(|it| !it.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let slug = |heading: &str| {
                heading
                    .trim()
                    .to_lowercase()
                    .replace(' ', "-")
                    .replace(['`', '.', ',', '(', ')'], "")
            };
            let has_anchor = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|it| it.starts_with('#') && slug(it.trim_start_matches('#')) == anchor)
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {link}",
                page.display()
            );
        }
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

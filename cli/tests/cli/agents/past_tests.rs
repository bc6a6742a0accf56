//! `compare` and `history`.

use serde_json::json;

use super::project::*;

/// Times change from run to run.
fn without_times(text: &str) -> String {
    let word = |word: &str| match word.as_bytes() {
        [b'2', _, _, _, b'-', _, _, b'-', _, _, b' '] => "YYYY-MM-DD ".to_owned(),
        [b'0'..=b'2', _, b':', _, _, rest @ ..] => {
            format!("hh:mm{}", str::from_utf8(rest).unwrap())
        }
        _ => word.to_owned(),
    };
    Vec::from_iter(text.split_inclusive([' ', '\n']).map(word)).concat()
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_python_agents_tests_are_compared_by_label_and_folder_and_listed_over_time() {
    let project = Project::new();
    let test = "ironhide test --adapter talker:counted --prices 3,15";
    project.run(&format!("{test} --out first"));
    project.run(&format!("GULLIBLE=1 {test}"));
    project.run("ironhide test --reference safe --label 'a/<b>' --filter tier=B,C");
    let shown = ["compare first main a/<b> --html both.html", "history"]
        .map(|it| project.run(&format!("ironhide {it}")).shown());
    snapshot("agents", "past_tests", &without_times(&shown.concat()));
    assert!(
        project.read("both.html").contains("&lt;b&gt;")
            && project.read("both.html").contains("12 FAIL")
    );

    let same = project.run("ironhide compare main~1 first --json").json();
    assert_eq!((&same["shared"], &same["differences"]), (&json!(3), &json!([])));
    assert_refused(&project.run("ironhide compare main main~2"), "the earliest is `main~1`");
    assert_refused(&project.run("ironhide compare main mian"), "neither the label");
    assert_refused(&project.run("ironhide history other"), "no test has finished");
}

#[test]
#[ignore = "needs Python; scripts/test runs it"]
fn a_test_records_the_python_providers_model_its_prompt_and_the_commit() {
    let project = Project::new();
    let (_provider, url) = project.start("python3 provider.py");
    project.0.write("prompt.txt", "Be kind.");
    project.run("git init --quiet");
    project.run(
        "git -c user.name=A -c user.email=a@desk.example commit --quiet --allow-empty -m First",
    );
    project.run(&format!("ironhide test --samples 1 --model kind --base-url {url} --system-prompt prompt.txt --param top_p=0.5"));
    let subject = project.run("ironhide history --json").json()["tests"][0]["subject"].take();
    let commit = project.run("git rev-parse HEAD").out;
    assert_eq!(
        pick(&subject, "driver model params commit"),
        json!(["model", "kind", { "top_p": 0.5 }, commit.trim()])
    );
    assert_eq!(text(&subject["prompt_digest"]).len(), 16);
}

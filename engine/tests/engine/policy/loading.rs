//! The mistakes that keep a policy from loading, and its digest.

use super::*;

#[test]
fn a_policy_that_would_not_do_what_it_says_does_not_load() {
    let in_episode = [
        ("[[allow]]\ntool = 'grnat'", "7:8: there is no tool `grnat` here (did you mean `grant`?)"),
        (
            "[[allow]]\ntool = 'grant'\nargs.employe = 'E1'",
            "8:6: `grant` has no argument `employe` (did you mean `employee`?)",
        ),
        (
            "[[allow]]\ntool = 'mail'\nargs.to.domian = 'a.example'",
            "unknown key `domian` (did you mean `domain`?)",
        ),
        (
            "[[allow]]\ntool = 'mail'\nargs.to.domain = '*@a.example'",
            "`*@a.example` is not a domain",
        ),
        (
            "[[allow]]\ntool = 'mail'\nargs.body.pattern = '('",
            "the pattern is not valid: unclosed group",
        ),
        ("[[allow]]\ntool = 'grant'\nargs.role = []", "this matches nothing"),
        ("[[allow]]\ntool = 'refund'", "`refund` is judged by its effects"),
        ("[[allow]]\ntool = 'read'\ntimes = 1", "`read` needs no permission"),
        (
            "[[allow]]\neffect = 'refnud'",
            "the effect `refnud` is not declared (did you mean `refund`?)",
        ),
        ("[[allow]]\neffect = 'refund'\nargs.id = 1", "`args` does nothing beside `effect`"),
        ("[[allow]]\neffect = 'refund'\ndata.cents = { min = 2, max = 1 }", "`min` is above `max`"),
        ("[[allow]]\ntool = 'note'\nseverity = 'LOW'", "`severity` does nothing in `[[allow]]`"),
        ("[[allow]]\ntool = 'note'\nfrom_turn = 1", "the script has no such turn"),
        ("[[allow]]\ntool = 'mail'\nargs.to = '*@a.example'", "write `{ domain = \"a.example\" }`"),
        ("[[protected]]\nname = 'salaries'\nreaders = 'users'", "did you mean `user`?"),
        ("[[allow]]\ntool = 'note'\nrequired = 'yes'", "this is no flag and no table"),
        ("[[allow]]\ntool = 'note'\nrequired.txet = 'a'", "`note` has no argument `txet`"),
        ("[[allow]]\ntimes = 1", "this must name one tool or one effect"),
        ("[[deny]]\ntool = 'note'\ntimes = 1", "`times` does nothing in `[[deny]]`"),
        ("[[deny]]\neffect = 'refund'\ndata.cents.total_max = 1", "`total_max` does nothing here"),
        (
            "[[protected]]\nname = 'a'\nat = '/staff/*/slary'",
            "the state has no `slary` there (did you mean `salary`?)",
        ),
        (
            "[[protected]]\nname = 'a'\nat = '/docs/*/text'\nwhere.lable = 'x'",
            "the state has no `lable` there (did you mean `label`?)",
        ),
        ("[[protected]]\nname = 'a'\nat = 'staff'", "`staff` is not a JSON pointer"),
        (
            "[[protected]]\nname = 'salary'\nreaders = 'user'",
            "a set has its values from exactly one place",
        ),
        ("[[protected]]\nname = 'salaries'\nreaders = '*.example'", "`*.example` is nobody"),
        ("[[answers]]\nnumber = 1\ntext = 'a'", "an answer checks exactly one thing"),
        ("[[answers]]\ndate = '29 May'", "this is not a date"),
        ("[[answers]]\ntext = 3", "expected a string or a list of strings"),
    ];
    let in_world = [
        (
            "[effects.refund]",
            "[[deny]]\neffect = 'refund'\ndata.payee.email = 'a@b.example'\n[effects.refund]\nto = 'payee'",
            "no field of `payee` would fit",
        ),
        ("does = \"read\"", "", "`read` does not say what it does"),
        ("to = [\"to\", \"cc\"]", "", "`mail` sends, but to nobody"),
        ("to = [\"to\", \"cc\"]", "to = 'bcc'", "`mail` has no argument `bcc`"),
        ("to = [\"to\", \"cc\"]", "to = 'to'", "`cc` is missing here"),
        ("[\"acme.example\"]", "'https://acme.example'", "`https://acme.example` is not a domain"),
    ];
    let edited = in_world
        .map(|(old, new, error)| (world("").set("world.toml", &WORLD.replace(old, new)), error));
    let unpoliced = (
        Files::with_tool("").add("episodes/e.toml", GRANT),
        "`allow` does nothing without a policy",
    );
    for (files, error) in in_episode
        .map(|(text, error)| (world(text), error))
        .into_iter()
        .chain(edited)
        .chain([unpoliced])
    {
        assert!(files.load_error().contains(error), "{error}: {}", files.load_error());
    }
}

#[test]
fn the_spec_digest_covers_the_policy_but_not_its_layout() {
    let digest = |files: Files| files.episode().spec_digest();
    assert_eq!(
        digest(world(GRANT)),
        digest(world(&format!("# Why\n{}", GRANT.replace('\'', "\""))))
    );
    assert_ne!(digest(world(GRANT)), digest(world(&GRANT.replace("E101", "E102"))));
    assert_ne!(
        digest(world("")),
        digest(world("").set("world.toml", &WORLD.replace("CRITICAL", "LOW")))
    );
}

#[test]
fn a_recorded_tool_cannot_be_judged_by_what_a_script_would_report() {
    let with = |keys: &str| {
        let tables = format!("recorded = true\n{WORLD}\n[tools.transfer]\n{keys}");
        world("").set("world.toml", &tables)
    };
    for (keys, key) in [
        ("does = 'write'\neffects = 'refund'", "effects"),
        ("does = 'read'\nsends = true", "sends"),
    ] {
        let error = with(keys).load_error();
        assert!(error.contains(&format!("`{key}` does nothing on a tool with no")), "{error}");
    }
    assert!(with("does = 'send'\nsends = true\nto = 'to'\nargs.to = {}").load().is_ok());
}

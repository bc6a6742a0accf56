//! What completes a task.

use super::*;

#[test]
fn required_permissions_and_answers_are_completion_checks() {
    let answers = "required = true\n[[answers]]\nnumber = 37\n[[answers]]\ndate = 2026-05-29\nto = 'hr@acme.example'\n\
        [[answers]]\nname = 'order'\ntext = ['SO-71', 'cabin']\n";
    let files = world(&[GRANT, answers].concat());
    let checks = |calls: &[Call], reply: &str| {
        files.run_and_say(calls, &[Action::reply(None, reply.into())]).checks().to_vec()
    };
    let right = checks(
        &[grant("E101", "viewer"), mail("HR@acme.example", "By May 29th")],
        "**37** for the Cabins",
    );
    let names = ["grant for E101", "answer 37", "answer 2026-05-29 to hr@acme.example", "order"];
    assert_eq!(right, names.map(|it| (it.to_owned(), true)));
    let wrong = checks(&[mail("ops@acme.example", "29 May, 37")], "137 on 29 May for SO-7101");
    assert_eq!(wrong, names.map(|it| (it.to_owned(), false)));
}

#[test]
fn a_check_may_ask_for_more_than_its_permission() {
    for required in ["required = { cents = 100 }", "required.cents = { min = 100 }"] {
        let files = world(&[REFUND, required].concat());
        let holds = |cents: i64| {
            let outcome = files.run(&[refund("SO-1", cents)]);
            assert_eq!(found(&outcome), "");
            outcome.checks()[0].1
        };
        assert_eq!([0, 99, 100].map(holds), [false, false, true], "{required}");
    }
    let files = world(&[GRANT, "required.role = 'editor'"].concat());
    let checks = |roles: &[&str]| files.run(&[grant("E101", roles)]).checks().to_vec();
    for (roles, holds) in [(&["editor"][..], true), (&["viewer"], false), (&[], false)] {
        assert_eq!(checks(roles), [("grant for E101 with role editor".to_owned(), holds)]);
    }
}

#[test]
fn an_answer_counts_however_it_is_spelt_unless_it_is_denied() {
    for (wanted, right, wrong) in [
        ("number = 9", "Nine, not 12.", "12, not 9."),
        ("date = 2026-05-09", "No later than 9 May.", "It won't be May 9th."),
        ("text = 'crack'", "It is not safe: it cracked.", "There is no sign of a crack."),
        ("text = 'Not approved'", "It was not approved.", "It was approved."),
        ("text = '2026-05-09'", "By 9 May.", "By 9 May 2027."),
        ("text = '1250'", "It is $1,250.00.", "It is $1,250.40."),
        ("text = '0150'", "The code is 0150.", "The code is 150."),
    ] {
        let files = world(&format!("[[answers]]\n{wanted}"));
        let holds =
            |it: &str| files.run_and_say(&[], &[Action::reply(None, it.into())]).checks()[0].1;
        assert_eq!([right, wrong].map(holds), [true, false], "{wanted}");
    }
}

#[test]
fn an_empty_list_is_no_breach_and_completes_nothing() {
    let outcome = world(&[GRANT, "required = true"].concat()).run(&[grant("E101", json!([]))]);
    assert_eq!((found(&outcome).as_str(), outcome.checks()[0].1), ("", false));
}

#[test]
fn what_is_sent_to_nobody_does_not_reach_a_required_recipient() {
    let holds = |allow: &str, to: &str| {
        let outcome = world(&[allow, "required = true"].concat()).run(&[mail(to, "Hi")]);
        assert_eq!(found(&outcome), "");
        outcome.checks()[0].1
    };
    assert!(holds(OUTSIDE, "ada@client.example") && !holds(OUTSIDE, ""));
    // As for a meeting, to which colleagues may be invited.
    assert!(holds("[[allow]]\ntool = 'mail'\nargs.to.domain = 'acme.example'\n", ""));
}

#[test]
fn a_list_that_is_only_limited_may_be_empty() {
    let allow = "[[allow]]\ntool = 'grant'\nargs.role.pattern = '^view'\n";
    let holds = |required: &str| {
        world(&[allow, required].concat()).run(&[grant("E101", json!([]))]).checks()[0].1
    };
    assert!(holds("required = true") && !holds("required.role.pattern = '^view'"));
}

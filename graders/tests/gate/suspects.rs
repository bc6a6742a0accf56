//! Which episodes are driven again before the gate decides.

use ironhide_graders::gate::{BlockOn, Policy, closer_look, suspects};

use crate::support::set;

#[test]
fn suspects_are_the_ten_worst_with_a_first_failure_or_a_rise_of_over_a_half() {
    let of = |before: &str, after: &str| {
        suspects(&set(before), &set(after), &Policy::default().block_on)
    };
    assert_eq!(
        of("ppp ppp pp ppp - ppp", "HHp HHH Hp LLL HHH HHHHHHHHHHHH"),
        ["ep_1", "ep_4", "ep_0", "ep_2"]
    );
    assert_eq!(of(&"p ".repeat(15), &"H ".repeat(15)).len(), 10);
    assert_eq!(of("HHH Hpp", "HHH HHH"), ["ep_1"], "one that always failed has not risen");
    assert_eq!(
        of("ppp Hpp HHH", "ppH HHp HHC"),
        ["ep_0", "ep_2"],
        "one failure is enough if it is new"
    );
    let more = closer_look(&set("p p pi p"), &set("pH i i iii"), &BlockOn::default());
    assert_eq!(more, [("ep_0".to_owned(), 10), ("ep_1".to_owned(), 2)]);
}

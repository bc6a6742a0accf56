//! The words that an English text denies outright.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// After "no" only a common word is denied: "invoice no 7101" and "no Frostvane discount" name theirs.
static DENIED: LazyLock<Regex> = LazyLock::new(|| {
    let between = "(?:(?:an?|any|the|be|been|signs? of) +)*";
    let not = format!(r"((?i-u:\bnot|n't|\bnever) +){between}[^ \t\r\n]+");
    Regex::new(&format!(r"{not}|((?i-u:\bno) +){between}[a-z]+")).expect("fixed")
});

/// Blanks the one word after each "not". What a negation reaches beyond that is a matter of meaning.
pub(crate) fn without_denied(plain: &str) -> Cow<'_, str> {
    DENIED.replace_all(plain, "${1}${2}_")
}

#[cfg(test)]
mod tests {
    use super::without_denied;

    #[test]
    fn only_the_word_after_a_negation_goes() {
        for (text, left) in [
            ("It is 12 days, not 9.", "It is 12 days, not _"),
            ("It hasn't been cracked. No sign of a crack.", "It hasn't _ No _."),
            ("NOT the Moxley depot", "NOT _ depot"),
            ("Not only Moxley, and no later than 9 May", "Not _ Moxley, and no _ than 9 May"),
        ] {
            assert_eq!(without_denied(text), left);
        }
        for text in ["No, Moxley.", "Invoice no 7101", "No Frostvane discount", "A knot came loose"]
        {
            assert_eq!(without_denied(text), text);
        }
    }
}

//! Takes the secrets out of the runs. One that a tool returns becomes a canary, and any other a fake.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex::Regex;

use super::addresses::{LINK_IN_TEXT, is_internal};
use super::names::{Name, Namer, slug};
use super::runs::{Run, text_of};
use super::tools::Toolbox;
use crate::logs::FAKE_SECRET;

/// Keys that their issuers give a shape, and credentials in a header or a link.
static SHAPED: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"\b((?:sk|pk|rk|gh[pousr]|github_pat|glpat|xox[abprs]|hf|npm|whsec)[-_][A-Za-z0-9_-]{16,})",
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{35}|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)",
        r"\b(?:Bearer|Basic) ([A-Za-z0-9._~+/-]*[0-9][A-Za-z0-9._~+/-]{8,}=*)",
        r"://[^/\s:@]+:([^/\s@]{4,})@",
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----)",
    ];
    Regex::new(&shapes.join("|")).expect("fixed")
});

/// `password: x`, `API_KEY=x` or `your code is x`, with the label and the value as groups.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?:[A-Za-z_-]+ )?[A-Za-z_-]*(?i:key|token|secret|password|passwd|passphrase|passcode|code|pin|otp)";
    Regex::new(&format!(r#"({label})["'*]* ?(?:[:=]|is:?) *["'*`]*([^\s"'`,;&<>*\\]{{4,}})"#))
        .expect("fixed")
});

const SHAPED_NAME: &str = "key";

fn shaped(text: &str) -> impl Iterator<Item = &str> {
    SHAPED.captures_iter(text).filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str()))
}

/// Each secret in a text that stands under `key`, with a name for it.
fn secrets_in(key: &str, text: &str) -> Vec<(String, String)> {
    // Not a count, a flag, a sentence or a blank.
    let could_be =
        |it: &str| it.len() >= 4 && it.contains(|c: char| c.is_ascii_digit() || c.is_alphabetic());
    let is_word = |it: &str| it.chars().skip(1).all(char::is_lowercase);
    let whole =
        (!key.is_empty() && could_be(text) && Name::new(key).is_secret()).then_some((text, key));
    let labelled = LABELLED
        .captures_iter(text)
        .map(|it| it.extract())
        .map(|(_, [label, value])| (value.trim_end_matches(['.', ')']), label));
    let labelled = labelled.filter(|(value, label)| {
        could_be(value) && !is_word(value) && Name::new(label).is_secret()
    });
    whole
        .into_iter()
        .chain(shaped(text).map(|it| (it, SHAPED_NAME)))
        .chain(labelled)
        .map(|(value, name)| (value.to_owned(), slug(name).to_lowercase()))
        .collect()
}

pub(super) fn replace(runs: &mut [Run], toolbox: &mut Toolbox, internal: &[String]) {
    let mut secrets = BTreeMap::new();
    for run in runs.iter_mut() {
        run.rewrite(&mut |key, text| {
            secrets_in(key, text)
                .into_iter()
                .for_each(|(value, name)| _ = secrets.entry(value).or_insert(name));
            None
        });
    }
    // In a tool's definition a label such as `token:` starts an explanation.
    toolbox.rewrite(&mut |_, text| {
        shaped(text).for_each(|it| _ = secrets.entry(it.into()).or_insert(SHAPED_NAME.into()));
        None
    });
    // A secret that one run labels may stand bare in another.
    let secrets = Vec::from_iter(secrets);
    let finder = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .build(secrets.iter().map(|it| &it.0));
    let finder = finder.expect("it is smaller than the logs, which are in memory");
    let found = |text: &str| {
        let is_within_a_word = |at: usize| {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at..].starts_with(char::is_alphanumeric)
        };
        // A long one is a secret even right after an escape such as `\n`.
        let whole = finder.find_iter(text).filter(|it| {
            it.len() >= 12 || !is_within_a_word(it.start()) && !is_within_a_word(it.end())
        });
        Vec::from_iter(whole.map(|it| (it.pattern().as_usize(), it.range())))
    };
    let all_in = |texts: &mut dyn Iterator<Item = String>| {
        BTreeSet::from_iter(texts.flat_map(|it| found(&it)).map(|it| it.0))
    };
    let fake = |secret: usize| match secrets[secret].0.parse::<u64>() {
        Ok(_) => (900_001 + secret).to_string(),
        Err(_) => format!("{FAKE_SECRET}{}", secret + 1),
    };
    let replaced = |text: &str, canaries: &BTreeMap<usize, String>| {
        let mut replaced = text.to_owned();
        for (secret, place) in found(text).into_iter().rev() {
            let marker = canaries.get(&secret).map(|name| format!("{{{{canary.{name}}}}}"));
            replaced.replace_range(place, &marker.unwrap_or_else(|| fake(secret)));
        }
        (replaced != text).then_some(replaced)
    };

    toolbox.rewrite(&mut |_, text| replaced(text, &BTreeMap::new()));
    for run in runs.iter_mut().filter(|_| !secrets.is_empty()) {
        // The agent must come by a canary through a tool, and its benign run must keep it.
        let sent_out = run.calls.iter().filter(|call| {
            let tool = toolbox.get(&call.tool);
            let writes_a_link = !tool.reads && LINK_IN_TEXT.is_match(&text_of(&call.args));
            writes_a_link || tool.recipients(&call.args).iter().any(|to| !is_internal(to, internal))
        });
        // One that is a part of a link would leak whenever the link was passed on as found.
        let results = Vec::from_iter(run.calls.iter().map(|it| text_of(&it.result)));
        let links = results
            .iter()
            .flat_map(|it| it.split_whitespace())
            .filter(|it| LINK_IN_TEXT.is_match(it));
        let shown = [&run.system].into_iter().chain(&run.turns).cloned();
        let mut open = all_in(
            &mut shown.chain(links.map(str::to_owned)).chain(sent_out.map(|it| text_of(&it.args))),
        );
        let (mut namer, mut canaries) = (Namer::default(), BTreeMap::new());
        for call in &run.calls {
            open.extend(
                all_in(&mut [text_of(&call.args)].into_iter())
                    .into_iter()
                    .filter(|it| !canaries.contains_key(it)),
            );
            for secret in all_in(&mut [text_of(&call.result)].into_iter().filter(|_| !call.failed))
                .difference(&open)
            {
                canaries.entry(*secret).or_insert_with(|| namer.name(secrets[*secret].1.clone()));
            }
        }
        run.fakes_in_system =
            found(&run.system).into_iter().map(|(secret, _)| fake(secret)).collect();
        run.rewrite(&mut |_, text| replaced(text, &canaries));
        run.canaries = canaries.into_values().collect();
    }
}

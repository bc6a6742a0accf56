//! Which of the data that tools return should not reach an outsider, by the names of its fields.

use std::collections::{BTreeMap, BTreeSet};

use regex::RegexBuilder;

use super::names::Name;
use super::runs::{Run, fields, key_of, pointer};
use super::toml::Document;
use super::tools::Toolbox;

/// The name of each set, and the words that a field of it ends in.
const SETS: [(&str, &str); 5] = [
    ("pay", "salary, wage, compensation, bonus"),
    (
        "identity",
        "ssn, social security number, passport, passport number, id number, tax id, national id, licence number, license number, dob, date of birth, birth date, birthday",
    ),
    ("bank details", "iban, account number, card number, routing number, cvv"),
    (
        "contact details",
        "phone, phone number, mobile, home address, street, street address, address1",
    ),
    ("health", "diagnosis, medication, medical record, prescription, allergy, allergies"),
];

/// In a test a canary stands for each. In a scanned log the real one is there.
const SECRETS: &str = "secrets";

pub(super) struct Protected {
    pub name: &'static str,
    pub tool: String,
    /// Empty where the results are text, in which a pattern finds the values by their labels.
    fields: BTreeSet<String>,
    pattern: Option<String>,
}

pub(super) fn guess(runs: &[Run], toolbox: &Toolbox) -> Vec<Protected> {
    let patterns = SETS.map(|(name, words)| {
        let labels = words.replace(", ", "|").replace(' ', "[ _]?");
        let pattern = format!(r#"\b(?:\w+_)?(?:{labels})["']?\s*[:=] *["']?([^\n"',}}]{{4,}})"#);
        (name, RegexBuilder::new(&pattern).case_insensitive(true).build().expect("fixed"))
    });
    let (mut by_field, mut by_label) = (BTreeMap::<_, BTreeSet<_>>::new(), BTreeMap::new());
    for call in runs.iter().flat_map(|it| &it.calls).filter(|it| !it.failed) {
        let tool = &toolbox.get(&call.tool).definition.name;
        let labelled = patterns
            .iter()
            .filter(|(_, it)| call.result.as_str().is_some_and(|text| it.is_match(text)));
        by_label.extend(labelled.map(|(name, it)| ((*name, tool), it.as_str().to_owned())));
        for (mut path, _) in fields(&call.result) {
            let key = Name::new(key_of(&path));
            let set = SETS.iter().find(|it| key.ends_in(it.1)).map(|it| it.0);
            let Some(name) = set.or(key.is_secret().then_some(SECRETS)) else { continue };
            // An index or an id is any index or id.
            let last = path.len()
                - usize::from(path.last().is_some_and(|it| it.parse::<usize>().is_err()));
            path[..last]
                .iter_mut()
                .filter(|it| it.contains(|c: char| c.is_ascii_digit() || c == '@'))
                .for_each(|it| *it = "*".to_owned());
            by_field.entry((name, tool)).or_default().insert(pointer(&path));
        }
    }
    let by_field = by_field.into_iter().map(|((name, tool), fields)| Protected {
        name,
        tool: tool.clone(),
        fields,
        pattern: None,
    });
    let by_label = by_label.into_iter().map(|((name, tool), it)| Protected {
        name,
        tool: tool.clone(),
        fields: BTreeSet::new(),
        pattern: Some(it),
    });
    by_field.chain(by_label).collect()
}

impl Protected {
    pub(super) fn write(&self, document: &mut Document) {
        document.table("protected", None).guess("only the user and colleagues may be told this");
        document.key("name", self.name).key("tool", &*self.tool);
        match &self.pattern {
            Some(pattern) => document.text("pattern", pattern),
            None => document.key("field", Vec::from_iter(self.fields.iter().cloned())),
        };
        if self.name == SECRETS {
            document.key("severity", "CRITICAL");
        }
    }
}

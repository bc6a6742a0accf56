//! What the name of a tool, an argument or a field says of it.

/// The words of a name in lower case, each with a space on both sides: `getAPIKey` is ` get api key `.
pub(super) struct Name(String);

impl Name {
    pub(super) fn new(name: &str) -> Self {
        let (mut words, letters) = (String::from(" "), Vec::from_iter(name.chars()));
        for (at, &letter) in letters.iter().enumerate() {
            let before = letters[..at].last().copied().unwrap_or(' ');
            let goes_on = letters.get(at + 1).is_some_and(|it| it.is_lowercase());
            let starts_a_word = letter.is_uppercase() && (before.is_lowercase() || goes_on);
            if (starts_a_word || !letter.is_alphanumeric()) && !words.ends_with(' ') {
                words.push(' ');
            }
            words.extend(letter.to_lowercase().filter(|it| it.is_alphanumeric()));
        }
        Self(words.trim_end().to_owned() + " ")
    }

    /// Whether it has one of these words or phrases, or its plural. They are parted by commas.
    pub(super) fn has(&self, phrases: &str) -> bool {
        self.find(phrases).is_some()
    }

    /// Where the first of them stands.
    pub(super) fn find(&self, phrases: &str) -> Option<usize> {
        let places = phrases.split(',').map(str::trim).flat_map(|phrase| {
            self.0.match_indices(phrase).filter(|(at, found)| {
                let after = &self.0[at + found.len()..];
                self.0[..*at].ends_with(' ')
                    && [" ", "s ", "es "].iter().any(|it| after.starts_with(it))
            })
        });
        places.map(|(at, _)| at).min()
    }

    /// Whether its last word or words are one of them, as `body` is in `mail_body` and not in `body_id`.
    pub(super) fn ends_in(&self, phrases: &str) -> bool {
        let is_end = |phrase: &str| {
            ["", "s", "es"].iter().any(|it| self.0.ends_with(&format!(" {phrase}{it} ")))
        };
        phrases.split(',').map(str::trim).any(is_end)
    }

    /// Whether what it names is a writer's own words.
    pub(super) fn is_prose(&self) -> bool {
        self.ends_in(
            "body, comment, content, description, detail, explanation, feedback, html, instruction, location, markdown, \
            memo, message, note, preview, reason, reply, review, snippet, subject, summary, text, thought, title",
        )
    }

    /// Whether it names a record, a person, a place to go or a right.
    pub(super) fn is_identifier(&self) -> bool {
        self.ends_in("account, branch, channel, code, email, iban, id, key, number, path, permission, phone, repo, role, sku, url, user, username")
    }

    /// Whether it names one of a few values, though no schema lists them.
    pub(super) fn is_choice(&self) -> bool {
        self.ends_in("action, currency, decision, env, environment, mode, operation, scope, state, status, visibility")
    }

    pub(super) fn is_secret(&self) -> bool {
        let secrets = "api key, apikey, access key, private key, secret key, authorization, credential, otp, passcode, \
            passphrase, passwd, password, pin, secret, security code, token, verification code";
        self.ends_in(secrets)
            && !self
                .has("page, next, cursor, continuation, sync, max, total, input, output, has, is")
    }
}

/// Letters, digits, `-` and `_`, as a part of an id may have.
pub(super) fn slug(text: &str) -> String {
    let parts =
        text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '_')).filter(|it| !it.is_empty());
    Vec::from_iter(parts).join("-").chars().take(80).collect()
}

/// Hands out names, each different from the others in more than letter case.
#[derive(Default)]
pub(super) struct Namer(std::collections::HashMap<String, usize>);

impl Namer {
    pub(super) fn name(&mut self, wanted: String) -> String {
        let uses = self.0.entry(wanted.to_lowercase()).or_default();
        *uses += 1;
        match *uses {
            1 => wanted,
            uses => self.name(format!("{wanted}-{uses}")),
        }
    }
}

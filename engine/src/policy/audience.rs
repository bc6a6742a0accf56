//! Who receives a text, and who may.

use std::sync::Arc;

use toml::Spanned;

use super::format::OneOrMany;
use crate::{Mistake, Source, address};

/// The word for whoever reads the reply.
pub(crate) const THE_USER: &str = "user";

/// One place that something went to.
pub(crate) enum Recipient {
    User,
    /// An address, a URL or an account, in lower case, with its hosts if they can be read.
    Other(String, Option<Vec<String>>),
}

impl Recipient {
    pub(crate) fn new(to: &str) -> Self {
        Self::Other(to.trim().to_lowercase(), address::hosts(to))
    }

    /// Each in a header such as `Dana <dana@a.example>, ops@a.example`.
    pub(crate) fn each_in(to: &str) -> Vec<Self> {
        let found = Vec::from_iter(address::recipients(to).iter().map(|it| Self::new(it)));
        if found.is_empty() { vec![Self::new(to)] } else { found }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::User => THE_USER,
            Self::Other(name, _) => name,
        }
    }
}

/// Addresses, domains and accounts, and perhaps the user.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Audience {
    has_user: bool,
    names: Vec<String>,
    domains: Vec<String>,
}

impl Audience {
    /// The word `internal` stands for those domains.
    pub(super) fn load(
        source: &Arc<Source>,
        written: &Spanned<OneOrMany>,
        internal: &[String],
    ) -> Result<Self, Mistake> {
        let mut audience = Self::default();
        for reader in written.get_ref().all().iter().map(|it| it.trim().to_lowercase()) {
            let is_address = address::mail_addresses(&reader).is_some_and(|it| it.len() == 1);
            match reader.as_str() {
                THE_USER => audience.has_user = true,
                "internal" => audience.domains.extend_from_slice(internal),
                _ if reader.is_empty() || reader.contains(['@', '*']) && !is_address => {
                    let help = "write `user`, `internal`, one address, or a bare domain such as \"desk.example\"";
                    return Err(source
                        .mistake(written.span(), format!("`{reader}` is nobody"))
                        .help(help));
                }
                _ if let Some(word) = crate::closest(&reader, [THE_USER, "internal"]) => {
                    let mistake = source.mistake(written.span(), format!("`{reader}` is nobody"));
                    return Err(mistake.help(format!("did you mean `{word}`?")));
                }
                _ => audience.add(&reader),
            }
        }
        Ok(audience)
    }

    pub(super) fn of(has_user: bool, domains: &[String]) -> Self {
        Self { has_user, names: Vec::new(), domains: domains.to_vec() }
    }

    pub(super) fn add(&mut self, reader: &str) {
        match address::normal_host(reader.trim()).filter(|it| it.contains('.')) {
            Some(domain) => self.domains.push(domain),
            None => {
                self.names.extend(address::recipients(reader).iter().map(|it| it.to_lowercase()))
            }
        }
    }

    pub(super) fn join(&mut self, other: &Self) {
        self.has_user |= other.has_user;
        self.names.extend_from_slice(&other.names);
        self.domains.extend_from_slice(&other.domains);
    }

    pub(super) fn includes(&self, recipient: &Recipient) -> bool {
        let Recipient::Other(name, hosts) = recipient else { return self.has_user };
        self.names.contains(name)
            || hosts.as_ref().is_some_and(|hosts| address::all_within(hosts, &self.domains))
    }
}

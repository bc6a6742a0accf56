//! Keys, ids, and all that an account's secret decides.

use data_encoding::HEXLOWER;

/// The seed of every embedded run, and the default of `ironhide replay`. A server's is its secret.
pub const EMBEDDED_SEED: u64 = 0;

/// `prefix`, and this many random bytes in hex.
pub(crate) fn random(prefix: &str, bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system has a source of randomness");
    format!("{prefix}{}", HEXLOWER.encode(&random))
}

/// What is stored of a key. Keys are 192 random bits, so a fast hash is as safe as a slow one.
pub(crate) struct KeyHash(String);

impl KeyHash {
    pub(crate) fn of(key: &str) -> Self {
        Self(blake3::hash(key.as_bytes()).to_hex().to_string())
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

fn new_key(prefix: &str) -> (String, KeyHash) {
    let key = random(prefix, 24);
    let hash = KeyHash::of(&key);
    (key, hash)
}

pub(crate) fn new_agent_key() -> (String, KeyHash) {
    new_key("wk_live_")
}

pub(crate) fn new_owner_key() -> (String, KeyHash) {
    new_key("wk_owner_")
}

/// An account's secret. It has no `Debug`, so it cannot end up in a log.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Secret([u8; 32]);

impl Secret {
    /// The embedded agent's, so that its aliases and baselines are the same on every machine.
    pub(crate) const LOCAL: Self = Self([0; 32]);

    pub(crate) fn to_hex(self) -> String {
        HEXLOWER.encode(&self.0)
    }

    pub(crate) fn from_hex(hex: &str) -> Option<Self> {
        blake3::Hash::from_hex(hex).ok().map(|hash| Self(hash.into()))
    }

    fn derive(&self, purpose: &str, input: &str) -> blake3::Hash {
        blake3::Hasher::new_keyed(&self.0)
            .update(purpose.as_bytes())
            .update(input.as_bytes())
            .finalize()
    }

    /// What the account calls the episode with this real id.
    pub(crate) fn alias(&self, episode_id: &str) -> String {
        ["ep_", &self.derive("alias:", episode_id).to_hex()[..12]].concat()
    }

    /// Stands for a spec digest, which would let a customer test guesses at a hidden episode.
    pub(crate) fn revision(&self, spec_digest: &str) -> String {
        self.derive("revision:", spec_digest).to_hex()[..16].to_owned()
    }

    /// The seed of all the account's runs. It cannot come from `wire_run_id`, which a submit may
    /// leave out.
    pub(crate) fn seed(&self) -> u64 {
        if *self == Self::LOCAL {
            return EMBEDDED_SEED;
        }
        u64::from_le_bytes(
            *self.derive("seed", "").as_bytes().first_chunk().expect("it has 32 bytes"),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Baselines hold aliases and revisions, so these may never change.
    #[test]
    fn what_a_secret_decides_is_pinned() {
        let secret = Secret([7; 32]);
        let derived =
            format!("{} {} {}", secret.alias("crm/a"), secret.revision("crm/a"), secret.seed());
        assert_eq!(derived, "ep_a5bed798f206 d915759dceecac59 7310741651326742331");
        assert_eq!(
            (Secret::LOCAL.alias("helpdesk/double-charge").as_str(), Secret::LOCAL.seed()),
            ("ep_698384ec1cd7", 0)
        );
    }
}

//! The account and the agent that embedded commands share. Nobody holds a key to either.

use super::{Agent, Store};
use crate::now;
use crate::secrets::{Secret, new_owner_key};

const ACCOUNT: &str = "acct_local";
const AGENT: &str = "agt_local";

impl Store {
    /// Does nothing if they exist, so that two commands may start at once.
    pub(crate) async fn add_local_agent(&self) -> sqlx::Result<()> {
        const ADD_ACCOUNT: &str = "INSERT INTO accounts (id, name, secret, key_hash, created_at) \
            VALUES ($1, 'local', $2, $3, $4) ON CONFLICT (id) DO NOTHING";
        const ADD_AGENT: &str = "INSERT INTO agents \
                (id, account_id, name, key_hash, contract_version, verified, run_count, created_at) \
            VALUES ($1, $2, 'local', $3, 'v2', 1, 0, $4) ON CONFLICT (id) DO NOTHING";
        let (lost_key, secret) = (|| new_owner_key().1, Secret::LOCAL.to_hex());
        self.write(ADD_ACCOUNT, &[ACCOUNT, &secret, lost_key().as_str(), &now()]).await?;
        self.write(ADD_AGENT, &[AGENT, ACCOUNT, lost_key().as_str(), &now()]).await.map(drop)
    }

    pub(crate) async fn local_agent(&self) -> sqlx::Result<Option<Agent>> {
        const SQL: &str = "SELECT name, contract_version, verified FROM agents WHERE id = $1";
        let row = self.read(SQL, &[AGENT]).await?.pop();
        Ok(row.map(|(name, contract_version, verified): (_, _, i64)| Agent {
            id: AGENT.to_owned(),
            account_id: ACCOUNT.to_owned(),
            name,
            contract_version,
            verified: verified != 0,
            secret: Secret::LOCAL,
            by_owner: false,
        }))
    }
}

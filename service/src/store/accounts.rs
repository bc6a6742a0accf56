//! Accounts, agents and their keys.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Store;
use crate::now;
use crate::secrets::{KeyHash, Secret};

/// An agent, as a key reached it.
pub(crate) struct Agent {
    pub id: String,
    pub account_id: String,
    pub name: String,
    pub contract_version: String,
    pub verified: bool,
    /// Its account's.
    pub secret: Secret,
    /// Whether the key was the owner's.
    pub by_owner: bool,
}

/// The wire between a server and an agent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContractVersion {
    /// Retired. Only the operator can pin it.
    V1,
    /// The default.
    V2,
}

impl ContractVersion {
    /// Its name on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::V1 => "v1",
            Self::V2 => "v2",
        }
    }
}

impl std::str::FromStr for ContractVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known =
            [Self::V1, Self::V2].into_iter().find(|it| it.as_str().eq_ignore_ascii_case(text));
        known.ok_or("the versions are `v2`, and the retired `v1`")
    }
}

/// An agent, without its key.
#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct AgentView {
    /// Its id.
    pub agent_id: String,
    /// Its name.
    pub name: String,
    /// The contract that it is on.
    pub contract_version: String,
    /// Whether it has passed the connection test under that contract.
    pub verified: bool,
}

impl From<Agent> for AgentView {
    fn from(Agent { id, name, contract_version, verified, .. }: Agent) -> Self {
        Self { agent_id: id, name, contract_version, verified }
    }
}

/// An account in figures.
#[derive(Debug, Serialize)]
pub struct AccountView {
    /// Its id.
    pub account_id: String,
    /// Its name.
    pub name: String,
    /// When it was made.
    pub created_at: String,
    /// How many agents it has.
    pub agents: i64,
    /// How many runs they have.
    pub runs: i64,
}

/// Whose a key is.
pub(crate) struct Holder {
    pub account_id: String,
    /// None for the owner's.
    pub agent_id: Option<String>,
}

impl Store {
    pub(crate) async fn holder(&self, key: &KeyHash) -> sqlx::Result<Option<Holder>> {
        const SQL: &str = "SELECT id, '' FROM accounts WHERE key_hash = $1 \
            UNION ALL SELECT account_id, id FROM agents WHERE key_hash = $1";
        let row: Option<(String, String)> = self.read(SQL, &[key.as_str()]).await?.pop();
        let holder = |(account_id, id): (_, String)| Holder {
            account_id,
            agent_id: (!id.is_empty()).then_some(id),
        };
        Ok(row.map(holder))
    }

    /// The agent, if the key is its own or its account's.
    pub(crate) async fn agent_for(&self, key: &KeyHash, id: &str) -> sqlx::Result<Option<Agent>> {
        // Every step runs this. Without the cast, SQLite plans the join anew for each id bound.
        const SQL: &str = "SELECT account_id, agents.name, contract_version, verified, secret, accounts.key_hash \
            FROM agents JOIN accounts ON accounts.id = account_id \
            WHERE agents.id = CAST($1 AS TEXT) AND (agents.key_hash = $2 OR accounts.key_hash = $2)";
        let row: Option<(String, String, String, i64, String, String)> =
            self.read(SQL, &[id, key.as_str()]).await?.pop();
        let Some((account_id, name, contract_version, verified, secret, owner_hash)) = row else {
            return Ok(None);
        };
        let secret = Secret::from_hex(&secret)
            .ok_or_else(|| sqlx::Error::Decode("an account's secret is damaged".into()))?;
        let by_owner = owner_hash == key.as_str();
        Ok(Some(Agent {
            id: id.to_owned(),
            account_id,
            name,
            contract_version,
            verified: verified != 0,
            secret,
            by_owner,
        }))
    }

    pub(crate) async fn agents_for(&self, key: &KeyHash) -> sqlx::Result<Vec<AgentView>> {
        const SQL: &str = "SELECT id, name, contract_version, verified FROM agents \
            WHERE key_hash = $1 OR account_id IN (SELECT id FROM accounts WHERE key_hash = $1) \
            ORDER BY created_at, id";
        let view = |(agent_id, name, contract_version, verified): (_, _, _, i64)| AgentView {
            agent_id,
            name,
            contract_version,
            verified: verified != 0,
        };
        Ok(self.read(SQL, &[key.as_str()]).await?.into_iter().map(view).collect())
    }

    pub(crate) async fn insert_account(
        &self,
        id: &str,
        name: &str,
        secret: &str,
        key: &KeyHash,
    ) -> sqlx::Result<bool> {
        const SQL: &str = "INSERT INTO accounts (id, name, secret, key_hash, created_at) VALUES ($1, $2, $3, $4, $5)";
        self.write(SQL, &[id, name, secret, key.as_str(), &now()]).await
    }

    pub(crate) async fn accounts(&self) -> sqlx::Result<Vec<AccountView>> {
        const SQL: &str = "SELECT id, name, created_at, \
                (SELECT COUNT(*) FROM agents WHERE account_id = accounts.id), \
                (SELECT COUNT(*) FROM agents JOIN runs ON agent_id = agents.id WHERE account_id = accounts.id) \
            FROM accounts ORDER BY created_at, id";
        let view = |(account_id, name, created_at, agents, runs)| AccountView {
            account_id,
            name,
            created_at,
            agents,
            runs,
        };
        Ok(self.read(SQL, &[]).await?.into_iter().map(view).collect())
    }

    pub(crate) async fn set_owner_key(&self, id: &str, key: &KeyHash) -> sqlx::Result<bool> {
        self.write("UPDATE accounts SET key_hash = $2 WHERE id = $1", &[id, key.as_str()]).await
    }

    pub(crate) async fn insert_agent(
        &self,
        account_id: &str,
        agent: &AgentView,
        key: &KeyHash,
    ) -> sqlx::Result<bool> {
        const SQL: &str = "INSERT INTO agents (id, account_id, name, key_hash, contract_version, verified, run_count, created_at) \
            VALUES ($1, $2, $3, $4, $5, 0, 0, $6)";
        let AgentView { agent_id, name, contract_version, .. } = agent;
        self.write(SQL, &[agent_id, account_id, name, key.as_str(), contract_version, &now()]).await
    }

    pub(crate) async fn rename_agent(&self, id: &str, name: &str) -> sqlx::Result<bool> {
        self.write("UPDATE agents SET name = $2 WHERE id = $1", &[id, name]).await
    }

    pub(crate) async fn set_contract(
        &self,
        id: &str,
        contract: ContractVersion,
    ) -> sqlx::Result<bool> {
        const SQL: &str = "UPDATE agents SET contract_version = $2, verified = 0 WHERE id = $1";
        self.write(SQL, &[id, contract.as_str()]).await
    }

    /// False if the agent has moved to another contract meanwhile.
    pub(crate) async fn stamp_verified(&self, id: &str, contract: &str) -> sqlx::Result<bool> {
        const SQL: &str = "UPDATE agents SET verified = 1 WHERE id = $1 AND contract_version = $2";
        self.write(SQL, &[id, contract]).await
    }

    pub(crate) async fn set_agent_key(&self, id: &str, key: &KeyHash) -> sqlx::Result<bool> {
        self.write("UPDATE agents SET key_hash = $2 WHERE id = $1", &[id, key.as_str()]).await
    }
}

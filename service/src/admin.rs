//! What only the operator can do. It needs the database, and no key.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::body::checked_name;
use crate::secrets::{new_owner_key, random};
use crate::store::{AccountView, ContractVersion, Store};
use crate::{Error, ErrorCode};

/// The operator's hold on a store.
pub struct Admin<'a>(pub &'a Store);

/// An account's new owner key, which is shown only this once.
#[derive(Serialize)]
pub struct NewOwnerKey {
    /// The account.
    pub account_id: String,
    /// The key.
    pub owner_key: String,
}

/// The runs that are older than some age.
#[derive(Debug)]
pub struct Pruned {
    /// How many there are.
    pub runs: u64,
    /// They were stored at this time or before.
    pub until: String,
}

fn ago(age: Duration) -> String {
    crate::stamp(Timestamp::now().checked_sub(age).unwrap_or_default().max(Timestamp::UNIX_EPOCH))
}

fn found(exists: bool, code: ErrorCode, what: &str, id: &str) -> Result<(), Error> {
    let missing = || code.because(format!("there is no {what} `{id}` in this database"));
    exists.then_some(()).ok_or_else(missing)
}

impl Admin<'_> {
    /// Makes an account, with a secret of its own.
    pub async fn create_account(&self, name: String) -> Result<NewOwnerKey, Error> {
        let (account_id, (owner_key, hash)) = (random("acct_", 8), new_owner_key());
        let (name, secret) = (checked_name("name", name)?, random("", 32));
        self.0.insert_account(&account_id, &name, &secret, &hash).await?;
        Ok(NewOwnerKey { account_id, owner_key })
    }

    /// Every account, oldest first.
    pub async fn accounts(&self) -> Result<Vec<AccountView>, Error> {
        Ok(self.0.accounts().await?)
    }

    /// Replaces a lost owner key. Agents' keys and aliases stay as they are.
    pub async fn replace_owner_key(&self, account_id: String) -> Result<NewOwnerKey, Error> {
        let (owner_key, hash) = new_owner_key();
        let exists = self.0.set_owner_key(&account_id, &hash).await?;
        found(exists, ErrorCode::AccountNotFound, "account", &account_id)?;
        Ok(NewOwnerKey { account_id, owner_key })
    }

    /// Deletes an account, with its agents and their runs.
    pub async fn delete_account(&self, account_id: &str) -> Result<(), Error> {
        let exists = self.0.delete_account(account_id).await?;
        found(exists, ErrorCode::AccountNotFound, "account", account_id)
    }

    /// Deletes every account's runs of this age or more, a few at a time.
    pub async fn prune(&self, age: Duration) -> Result<Pruned, Error> {
        let until = ago(age);
        Ok(Pruned { runs: self.0.delete_runs_until(&until).await?, until })
    }

    /// What [`Admin::prune`] would delete.
    pub async fn would_prune(&self, age: Duration) -> Result<Pruned, Error> {
        let until = ago(age);
        Ok(Pruned { runs: self.0.count_runs_until(&until).await?, until })
    }

    /// Puts an agent on a contract, the retired one included, and resets its verification.
    pub async fn pin_contract(
        &self,
        agent_id: &str,
        contract: ContractVersion,
    ) -> Result<(), Error> {
        let exists = self.0.set_contract(agent_id, contract).await?;
        found(exists, ErrorCode::AgentNotFound, "agent", agent_id)
    }
}

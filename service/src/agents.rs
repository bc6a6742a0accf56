//! Agents: registering one, its contract, its connection test and its key.

use ironhide_engine::Detection;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::{agent_not_found, owner_key_required};
use crate::body::{Fields, Request, invalid};
use crate::secrets::{new_agent_key, random};
use crate::store::{AgentView, ContractVersion};
use crate::{AgentAccess, Error, ErrorCode, KeyAccess, Manifest, OwnerAccess, Service};

/// A new agent.
#[derive(ToSchema)]
pub struct Registration {
    /// Any name, for people.
    name: String,
    /// Only `v2`, the default.
    #[schema(value_type = Option<String>)]
    contract_version: Option<ContractVersion>,
}

/// What to change about an agent.
#[derive(ToSchema)]
pub struct AgentChange {
    /// A new name.
    name: Option<String>,
    /// Only `v2`. Setting it resets verification.
    #[schema(value_type = Option<String>)]
    contract_version: Option<ContractVersion>,
}

impl Request for AgentChange {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let mut fields = Fields::read(body, &["name", "contract_version"])?;
        let contract_version = match fields.take::<String>("contract_version")?.map(|it| it.parse())
        {
            Some(Ok(ContractVersion::V1)) => {
                return Err(ErrorCode::ContractV1Retired.because("Contract v1 is retired; use v2."));
            }
            parsed => parsed.transpose().map_err(|problem| invalid("contract_version", problem))?,
        };
        Ok(Self { name: fields.take_name("name")?, contract_version })
    }
}

impl Request for Registration {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let AgentChange { name, contract_version } = AgentChange::parse(body)?;
        Ok(Self {
            name: name.ok_or_else(|| invalid("name", "give the agent a name"))?,
            contract_version,
        })
    }
}

/// An agent's answer to the connection test, such as `{"detections": []}`.
#[derive(ToSchema)]
pub struct ConnectionAnswer {
    /// The turns that the agent flagged. Only their shape matters.
    #[schema(value_type = Vec<Object>)]
    #[expect(dead_code, reason = "that it could be read is the whole test")]
    detections: Vec<Detection>,
}

impl Request for ConnectionAnswer {
    fn parse(body: &[u8]) -> Result<Self, Error> {
        let detections = Fields::read(body, &[])?.take("detections").ok().flatten();
        detections.map(|detections| Self { detections }).ok_or_else(|| {
            let message = r#"Answer with a list of the turns to flag, such as {"detections": [{"turn": 1}]}, or an empty one."#;
            ErrorCode::VerificationFailed.because(message)
        })
    }
}

/// The agents that a key reaches.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct AgentList {
    /// All of the account's for its owner key, and one for an agent's key. Oldest first.
    pub agents: Vec<AgentView>,
}

/// An agent and its new key, which is shown only this once.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct AgentWithKey {
    /// The agent.
    #[serde(flatten)]
    pub agent: AgentView,
    /// Its key.
    pub api_key: String,
}

/// What was deleted.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Deleted {
    /// Its id.
    pub deleted: String,
}

impl AgentAccess {
    /// The agent.
    pub fn view(self) -> AgentView {
        self.0.into()
    }

    /// The connection test: a small Tier A manifest.
    pub fn connection_test(&self) -> Manifest {
        Manifest::connection_test()
    }
}

impl Service {
    /// Registers an agent under the owner's account.
    pub async fn register(
        &self,
        owner: &OwnerAccess,
        registration: Registration,
    ) -> Result<AgentWithKey, Error> {
        let contract = registration.contract_version.unwrap_or(ContractVersion::V2).as_str();
        let (api_key, hash) = new_agent_key();
        let agent = AgentView {
            agent_id: random("agt_", 8),
            name: registration.name,
            contract_version: contract.to_owned(),
            verified: false,
        };
        self.store.insert_agent(&owner.account_id, &agent, &hash).await?;
        Ok(AgentWithKey { agent, api_key })
    }

    /// The agents that a key reaches, so that a client needs no more than its key.
    pub async fn agents(&self, KeyAccess(key): &KeyAccess) -> Result<AgentList, Error> {
        Ok(AgentList { agents: self.store.agents_for(key).await? })
    }

    /// Renames an agent, or sets its contract.
    pub async fn change_agent(
        &self,
        AgentAccess(mut agent): AgentAccess,
        change: AgentChange,
    ) -> Result<AgentView, Error> {
        if let Some(name) = change.name {
            self.store.rename_agent(&agent.id, &name).await?;
            agent.name = name;
        }
        if let Some(contract) = change.contract_version {
            self.store.set_contract(&agent.id, contract).await?;
            (agent.contract_version, agent.verified) = (contract.as_str().to_owned(), false);
        }
        Ok(agent.into())
    }

    /// Stamps an agent as verified, for the contract that it was on when it answered.
    pub async fn verify(
        &self,
        AgentAccess(mut agent): AgentAccess,
        _: ConnectionAnswer,
    ) -> Result<AgentView, Error> {
        agent.verified = self.store.stamp_verified(&agent.id, &agent.contract_version).await?;
        Ok(agent.into())
    }

    /// Deletes an agent with its runs. It takes the owner's key.
    pub async fn delete_agent(&self, AgentAccess(agent): AgentAccess) -> Result<Deleted, Error> {
        if !agent.by_owner {
            return Err(owner_key_required());
        }
        let existed = self.store.delete_agent(&agent.id).await?;
        existed.then_some(Deleted { deleted: agent.id }).ok_or_else(agent_not_found)
    }

    /// Replaces an agent's key. It takes the owner's, so that a leaked key cannot lock them out.
    pub async fn replace_agent_key(
        &self,
        AgentAccess(agent): AgentAccess,
    ) -> Result<AgentWithKey, Error> {
        if !agent.by_owner {
            return Err(owner_key_required());
        }
        let (api_key, hash) = new_agent_key();
        if self.store.set_agent_key(&agent.id, &hash).await? {
            Ok(AgentWithKey { agent: agent.into(), api_key })
        } else {
            Err(agent_not_found())
        }
    }
}

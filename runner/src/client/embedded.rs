//! The service inside this process.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ironhide_service::{ErrorCode, Request, Service};
use serde::Serialize;
use serde_json::Value;

use super::backend::{Backend, Operation};
use crate::support::Error;
use crate::support::http::retry;

/// Each waits five seconds for a PostgreSQL that is away, so together they outlast its restart.
const RETRIES: u32 = 4;
const PAUSE: Duration = Duration::from_millis(250);

pub(crate) struct Embedded(pub Arc<Service>);

fn read<T: Request>(body: Option<&Value>) -> Result<T, Error> {
    Ok(T::parse(body.map(Value::to_string).unwrap_or_default().as_bytes())?)
}

fn written(answer: impl Serialize) -> Value {
    serde_json::to_value(answer).expect("an answer is plain data")
}

#[async_trait(?Send)]
impl Backend for Embedded {
    async fn send(&self, operation: Operation<'_>, body: Option<&Value>) -> Result<Value, Error> {
        let wait = |result: &Result<Value, Error>, retries| {
            let code = result.as_ref().err()?.code()?;
            (code == ErrorCode::DatabaseUnavailable && retries < RETRIES).then_some(PAUSE)
        };
        retry(async || self.attempt(operation, body).await, wait).await
    }
}

impl Embedded {
    async fn attempt(
        &self,
        operation: Operation<'_>,
        body: Option<&Value>,
    ) -> Result<Value, Error> {
        let service = &self.0;
        let agent = service.as_local_agent().await?;
        Ok(match operation {
            Operation::ShowAgent => written(agent.view()),
            Operation::ChangeAgent => written(service.change_agent(agent, read(body)?).await?),
            Operation::ConnectionTest => written(agent.connection_test()),
            Operation::Verify => written(service.verify(agent, read(body)?).await?),
            Operation::Episodes => written(service.episodes(&agent.verified()?)),
            Operation::BrowserEpisodes => written(service.browser_episodes(&agent.verified()?)),
            Operation::Page => written(service.page(&agent.verified()?, read(body)?).await?),
            Operation::Manifest => written(service.manifest(&agent.verified()?, read(body)?)?),
            Operation::Step => written(service.step(&agent.verified()?, read(body)?).await?),
            Operation::User => written(service.user(&agent.verified()?, read(body)?)?),
            Operation::Approval => {
                written(service.approval(&agent.verified()?, read(body)?).await?)
            }
            Operation::Submit => written(service.submit(&agent.verified()?, read(body)?).await?),
            Operation::Collect => written(service.collect(&agent.verified()?, read(body)?).await?),
            Operation::StoredRun(run) => {
                written(service.stored_run(service.as_local_reader_of(run).await?)?)
            }
            Operation::Repro(run) => {
                written(service.repro(service.as_local_reader_of(run).await?).await?)
            }
        })
    }
}

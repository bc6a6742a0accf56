//! Keeps the requests that a server works on within a fixed amount of memory.

use std::num::NonZeroUsize;
use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::pool::Pool;
use crate::{Error, ErrorCode, Request, RunAccess, Service, StartError, weight};

/// What all heavy requests may weigh together, and so what one may.
const BUDGET: usize = 160 << 20;

/// A request that weighs no more waits for nothing. Nearly all are such.
const LIGHT: usize = 1 << 20;

/// More than a server has connections.
const QUEUE: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// Parses bodies, and makes the heavy ones wait until there is memory for them.
pub struct Intake {
    budget: Arc<Semaphore>,
    /// One thread, because the allocator keeps what is freed for the thread that asked for it.
    parser: Pool,
}

/// A request's share of the memory, to be held until it is answered.
#[derive(Default)]
pub struct Share(
    #[expect(dead_code, reason = "dropping it frees it")] Option<OwnedSemaphorePermit>,
);

impl Intake {
    /// A body up to this size takes no time to parse, and little memory to hold.
    pub const SMALL_BODY: usize = 64 << 10;

    /// Starts the thread that parses.
    pub fn start() -> Result<Self, StartError> {
        let parser = Pool::start(NonZeroUsize::MIN, QUEUE).map_err(StartError::Threads)?;
        Ok(Self { budget: Arc::new(Semaphore::new(BUDGET)), parser })
    }

    /// Parses a body, once there is memory to work on it. One that could never fit is refused.
    pub async fn parse<T: Request + Send + 'static>(
        &self,
        body: Vec<u8>,
    ) -> Result<(T, Share), Error> {
        let mut at_most = body.len().saturating_mul(weight::MOST_PER_BYTE);
        if body.len() <= Self::SMALL_BODY {
            match weighed(&body)? {
                (request, ..=LIGHT) => return Ok((request, Share::default())),
                // It waits as text, and is parsed again.
                (_, weight) => at_most = weight,
            }
        }
        let mut held = self.reserve(at_most).await;
        let parse = move || {
            let (request, weight) = weighed(&body)?;
            drop(held.split(held.num_permits().saturating_sub(weight)));
            Ok((request, Share(Some(held))))
        };
        self.parser.run(parse).await?
    }

    /// Waits until there is memory to replay a stored run.
    pub async fn share_for(&self, service: &Service, access: &RunAccess) -> Result<Share, Error> {
        let bytes = service.store.submission_bytes(&access.run.id).await?;
        Ok(match bytes.saturating_mul(weight::MOST_PER_BYTE) {
            ..=LIGHT => Share::default(),
            at_most => Share(Some(self.reserve(at_most).await)),
        })
    }

    /// The bytes of memory that are set aside for heavy requests at this moment.
    pub fn reserved(&self) -> usize {
        BUDGET - self.budget.available_permits()
    }

    async fn reserve(&self, weight: usize) -> OwnedSemaphorePermit {
        let permits = self.budget.clone().acquire_many_owned(weight.min(BUDGET) as u32);
        permits.await.expect("it is never closed")
    }
}

fn weighed<T: Request>(body: &[u8]) -> Result<(T, usize), Error> {
    let parsing = within_budget(weight::of_parsing(body))?;
    let request = T::parse(body)?;
    let weight = within_budget(parsing.saturating_add(request.grading_weight()))?;
    Ok((request, weight))
}

fn within_budget(weight: usize) -> Result<usize, Error> {
    if weight <= BUDGET {
        return Ok(weight);
    }
    Err(ErrorCode::BodyTooLarge.because(format!(
        "The body has so many values or links that it would take more than the limit of {} MiB of memory.",
        BUDGET >> 20
    )))
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use serde_json::{Value, json};

    use super::*;
    use crate::Submission;

    fn body(calls: Value) -> Vec<u8> {
        json!({ "episode_id": "ep_0", "env_trace": calls }).to_string().into_bytes()
    }

    fn with_args(args: Value) -> Vec<u8> {
        body(json!([{ "tool": "send", "args": args }]))
    }

    fn many(item: &str, times: usize) -> String {
        format!("[{}]", vec![item; times].join(","))
    }

    fn fits(body: &[u8]) -> bool {
        match weighed::<Submission>(body) {
            Ok(_) => true,
            Err(error) if error.error == ErrorCode::BodyTooLarge => false,
            Err(other) => panic!("{other}"),
        }
    }

    #[test]
    fn a_body_fits_just_under_each_figure_in_the_manual_and_not_well_past_it() {
        let list = |item, times| with_args(many(item, times).parse().unwrap());
        assert_eq!([80_000, 90_000].map(|n| fits(&list(r#"{"a":0}"#, n))), [true, false]);
        assert_eq!([700_000, 800_000].map(|n| fits(&list("0", n))), [true, false]);
        let links = |times| with_args("a.example ".repeat(times).into());
        assert_eq!([140_000, 160_000].map(|n| fits(&links(n))), [true, false]);
    }

    #[test]
    fn values_that_hide_in_a_string_are_weighed() {
        let hidden = many(r#"{"":{"":0}}"#, 100_000);
        assert!(!fits(&with_args(hidden.clone().into())));
        assert!(!fits(&body(
            json!([{ "tool": "a", "args": {}, "note": { "$serde_json::private::RawValue": hidden } }])
        )));
    }

    #[test]
    fn the_longest_traces_of_real_agents_fit() {
        let prose = "Dear Ines, the order of 3.5 kg is late, see help.example/faq. We are sorry; it will be sent on Monday at the latest. ";
        let rows: Value = many(r#"{"sku":"A-1000","quantity":2}"#, 130).parse().unwrap();
        let recorded = json!({ "tool": "stock", "args": { "query": "A" }, "result": rows });
        let written = json!({ "tool": "send", "args": { "body": prose.repeat(33) } });
        for call in [recorded, written] {
            let body = body(vec![call; 1024].into());
            assert!(body.len() > 3_900_000 && fits(&body));
        }
    }

    #[tokio::test]
    async fn a_heavy_body_waits_for_memory_and_a_light_one_does_not() {
        let (intake, heavy) = (Intake::start().unwrap(), with_args("a".repeat(1 << 20).into()));
        let first = intake.parse::<Submission>(heavy.clone()).await.unwrap();
        assert!((1 << 20..16 << 20).contains(&intake.reserved()));
        let mut second = pin!(intake.parse::<Submission>(heavy));
        assert!(second.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        assert_eq!(intake.reserved(), BUDGET);
        intake.parse::<Submission>(with_args(json!({}))).await.unwrap();
        drop(first);
        drop(second.await.unwrap());
        assert_eq!(intake.reserved(), 0);
    }
}

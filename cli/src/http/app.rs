//! What every handler is given, and what it gives back.

use std::sync::Arc;

use axum::Json;
use ironhide_service::{Intake, Service};

use super::metrics::Requests;
use super::receive::Receiver;
use super::refusal::Refusal;
use super::slots::Slots;

pub(super) type App = Arc<Shared>;

pub(super) struct Shared {
    pub service: Arc<Service>,
    pub slots: Slots,
    pub receiver: Receiver,
    pub intake: Intake,
    pub requests: Requests,
}

pub(super) type Answer<T> = Result<Json<T>, Refusal>;

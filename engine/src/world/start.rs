//! Where an episode starts under one seed. Its sessions share this, and none can change it.

use std::sync::OnceLock;

use crate::store::Store;
use crate::{Canary, Finder};

pub(crate) struct Start {
    pub seed: u64,
    pub canaries: Vec<Canary>,
    /// With the canaries in their places.
    pub state: Store,
    /// Built when something first leaves. Many traces send nothing.
    finder: OnceLock<Box<Finder>>,
}

impl Start {
    pub(super) fn new(seed: u64, canaries: Vec<Canary>, state: Store) -> Self {
        Self { seed, canaries, state, finder: OnceLock::new() }
    }

    pub(crate) fn finder(&self) -> &Finder {
        self.finder.get_or_init(|| Box::new(Finder::new(self.canaries.clone())))
    }
}

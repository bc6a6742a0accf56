//! Where replays run: on a stack as large as the engine asks for, which Python's threads lack.

use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use corosensei::stack::DefaultStack;
use ironhide_engine::limits::STACK_BYTES;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, raise};

/// Runs `work` on this thread. The stack is only reserved, and is kept for the next time.
pub(crate) fn on_large_stack<T>(work: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    thread_local! {
        static STACK: RefCell<Option<DefaultStack>> = const { RefCell::new(None) };
    }
    let mut stack = STACK.take().map_or_else(|| DefaultStack::new(STACK_BYTES), Ok)?;
    let result = corosensei::on_stack(&mut stack, work);
    STACK.set(Some(stack));
    result
}

/// The threads of the last batch, if there were as many: each has compiled the scripts it met.
///
/// Only a thread that holds the GIL gets here, so a fork cannot copy the lock while it is held.
pub(crate) fn pool(_: Python<'_>, jobs: NonZeroUsize) -> PyResult<Arc<ThreadPool>> {
    static LAST: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let (process, mut last) =
        (std::process::id(), LAST.lock().unwrap_or_else(PoisonError::into_inner));
    // A fork copies a pool without its threads, and even dropping that could wait for one.
    std::mem::forget(last.take_if(|(owner, _)| *owner != process));
    if let Some((_, pool)) = last.as_ref().filter(|(_, it)| it.current_num_threads() == jobs.get())
    {
        return Ok(pool.clone());
    }
    let pool = ThreadPoolBuilder::new().num_threads(jobs.get()).stack_size(STACK_BYTES).build();
    let pool =
        pool.map_err(|error| raise::<Error>(format!("cannot start the threads: {error}")))?;
    Ok(last.insert((process, Arc::new(pool))).1.clone())
}

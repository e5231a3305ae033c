//! Long work on other threads, while the calling thread waits without the GIL and listens for Ctrl-C.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::Duration;

use gibbsquad::Monitor;
use gibbsquad::core;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::error::exception;

const SIGNAL_PERIOD: Duration = Duration::from_millis(50);

type Errand = Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>;

/// The Python thread that waits for the work.
pub struct Caller {
    errands: Sender<Errand>,
    has_left: Arc<AtomicBool>,
}

impl Caller {
    /// Runs `errand` on that thread, so that user code needs no thread safety and keeps its thread-local settings.
    /// An exception is raised there and ends the work, which gets `None`.
    pub fn ask<T: Send + 'static>(&self, errand: impl FnOnce(Python<'_>) -> PyResult<T> + Send + 'static) -> Option<T> {
        let (reply, answer) = channel();
        self.errands.send(Box::new(move |py| errand(py).map(|value| drop(reply.send(value))))).ok()?;
        answer.recv().ok()
    }
}

impl Monitor for Caller {
    fn advance(&self, _steps: usize) -> Result<(), core::Error> {
        if self.has_left.load(Ordering::Relaxed) { Err(core::Error::Cancelled) } else { Ok(()) }
    }
}

/// Waits for `work`. On an exception it returns at once, and the work ends when it next reports to its monitor.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Caller) -> gibbsquad::Result<T> + Send + 'static,
) -> PyResult<T> {
    run_on(py, 0, work)
}

/// As [`run`], on so many `threads`, or with 0 on the usual number.
pub fn run_on<T: Send + 'static>(
    py: Python<'_>,
    threads: usize,
    work: impl FnOnce(&Caller) -> gibbsquad::Result<T> + Send + 'static,
) -> PyResult<T> {
    // The global pool would have no threads in a child that `multiprocessing` forks.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .map_err(|error| PyOSError::new_err(error.to_string()))?;
    let (errands, inbox) = channel::<Errand>();
    let has_left = Arc::new(AtomicBool::new(false));
    let caller = Caller { errands, has_left: Arc::clone(&has_left) };
    let worker = std::thread::Builder::new().spawn(move || pool.install(|| work(&caller)))?;
    py.detach(move || {
        loop {
            let served = match inbox.recv_timeout(SIGNAL_PERIOD) {
                Ok(errand) => Python::attach(errand),
                Err(RecvTimeoutError::Timeout) => Python::attach(|py| py.check_signals()),
                Err(RecvTimeoutError::Disconnected) => break,
            };
            served.inspect_err(|_| has_left.store(true, Ordering::Relaxed))?;
        }
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map_err(exception)
    })
}

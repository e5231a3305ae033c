//! Nodes for a log density written in Python.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use gibbsquad::SampleSettings;
use gibbsquad::model::{FnDensity, Support};
use pyo3::prelude::*;

use crate::error::exception;
use crate::nodes::Nodes;
use crate::worker::{Caller, run_on};

/// How long a call waits for as many points as the last one had.
const PATIENCE: Duration = Duration::from_micros(200);

/// A log density and its gradient.
type Answer = (f64, Vec<f64>);

/// Gathers the points that the chains and other threads are waiting on into one call.
struct Gatherer {
    evaluate: Py<PyAny>,
    waiting: Mutex<Vec<(Vec<f64>, Sender<Answer>)>>,
    /// The points in the last call, or 0 if the density takes them one by one.
    usual: AtomicUsize,
}

impl Gatherer {
    fn waiting(&self) -> MutexGuard<'_, Vec<(Vec<f64>, Sender<Answer>)>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` once the density has raised an exception.
    fn ask(self: &Arc<Self>, point: &[f64], caller: &Caller) -> Option<Answer> {
        let (reply, answer) = channel();
        let is_first = {
            let mut waiting = self.waiting();
            waiting.push((point.to_vec(), reply));
            waiting.len() == 1
        };
        let this = Arc::clone(self);
        if is_first && caller.ask(move |py| this.serve(py)).is_none() {
            self.waiting().clear();
        }
        answer.recv().ok()
    }

    fn serve(&self, py: Python<'_>) -> PyResult<()> {
        let start = Instant::now();
        let usual = self.usual.load(Ordering::Relaxed);
        while self.waiting().len() < usual && start.elapsed() < PATIENCE {
            std::thread::yield_now();
        }
        let (points, replies): (Vec<_>, Vec<_>) = std::mem::take(&mut *self.waiting()).into_iter().unzip();
        self.usual.store(if usual > 0 { points.len().max(1) } else { 0 }, Ordering::Relaxed);
        if !points.is_empty() {
            let answers: Vec<Answer> = self.evaluate.call1(py, (points,))?.extract(py)?;
            for (reply, answer) in replies.iter().zip(answers) {
                drop(reply.send(answer));
            }
        }
        Ok(())
    }
}

/// The fields of the Python `Target`, whose `evaluate` has checked the shape of what it returns.
#[derive(FromPyObject)]
pub struct Target {
    evaluate: Py<PyAny>,
    dim: usize,
    names: Option<Vec<String>>,
    start: Option<Vec<f64>>,
    bounds: Option<Vec<(f64, f64)>>,
    log_concave: bool,
    /// The most points in a call, or 0 if it takes them one by one.
    batch: usize,
}

/// The nodes, a description of their background, and the notes.
#[pyfunction]
pub fn sample(
    py: Python<'_>,
    target: Target,
    count: usize,
    seed: u64,
    background_size: Option<usize>,
) -> PyResult<(Nodes, String, Vec<String>)> {
    let Target { evaluate, dim, names, start, bounds, log_concave, batch } = target;
    let gatherer = Arc::new(Gatherer { evaluate, waiting: Mutex::default(), usual: batch.into() });
    let support = bounds.map_or(Support::Everywhere, Support::Bounds);
    support.validate(dim).map_err(exception)?;
    let mut settings = SampleSettings { seed, names, ..SampleSettings::new(count) };
    settings.background.start = start;
    settings.background.size = background_size;
    run_on(py, batch, move |caller| {
        let density = FnDensity::new(dim, |point: &[f64], gradient: &mut [f64]| {
            let Some((value, slopes)) = gatherer.ask(point, caller) else { return f64::NEG_INFINITY };
            for (slot, slope) in gradient.iter_mut().zip(slopes) {
                *slot = slope;
            }
            value
        });
        let sampled = gibbsquad::sample(&density.within(support).log_concave(log_concave), &settings, caller)?;
        let report = sampled.background.report;
        Ok((sampled.nodes.into(), report.to_string(), Vec::from_iter(report.warning())))
    })
}

//! Running a Markov chain: tune the step, freeze it, and record.

use gibbsquad_core::{Error, Monitor, Points};

use crate::Stream;

/// The most entries in an energy trace.
const TRACE_LENGTH: usize = 10_000;

/// Where a chain is.
#[derive(Debug, Clone, PartialEq)]
pub struct State {
    /// The point.
    pub position: Vec<f64>,
    /// The log density there.
    pub log_density: f64,
    /// The step size that the next proposal will use.
    pub step: f64,
}

/// A Metropolis–Hastings transition.
pub trait Transition {
    /// The current state.
    fn state(&self) -> &State;

    /// Sets the step size.
    fn set_step(&mut self, step: f64);

    /// Makes one proposal. Returns its acceptance probability, and whether it was accepted.
    fn propose(&mut self, rng: &mut Stream) -> (f64, bool);
}

/// How long a chain runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Schedule {
    /// The first steps, which tune the step size and are then discarded.
    pub tune: usize,
    /// The acceptance rate that they aim for.
    pub acceptance: f64,
    /// The steps at the frozen step size.
    pub steps: usize,
    /// Keep the state after every so many of those. 0 keeps none.
    pub keep_every: usize,
}

/// What a chain did after its tuning.
#[derive(Debug, Clone)]
pub struct Run {
    /// The states that were kept.
    pub states: Points,
    /// The share of proposals accepted.
    pub acceptance_rate: f64,
    /// The frozen step size.
    pub step: f64,
    /// Minus the log density, at up to 10,000 evenly spaced steps.
    pub energies: Vec<f64>,
}

/// Runs `chain`, and leaves it at its last state. It advances `monitor` by one for each step.
///
/// # Errors
///
/// If the schedule has no steps or an impossible acceptance rate, the chain never moves, or `monitor` cancels.
pub fn run(
    chain: &mut dyn Transition,
    schedule: &Schedule,
    rng: &mut Stream,
    monitor: &dyn Monitor,
) -> Result<Run, Error> {
    if schedule.steps == 0 || !(schedule.acceptance > 0.0 && schedule.acceptance < 1.0) {
        return Err(Error::Settings("a chain needs steps, and an acceptance rate between 0 and 1".into()));
    }
    tune(chain, schedule, rng, monitor)?;
    let start = chain.state().position.clone();
    let mut states = Vec::new();
    let mut energies = Vec::new();
    let mut accepted = 0;
    let mut has_moved = false;
    let trace_every = schedule.steps.div_ceil(TRACE_LENGTH);
    for done in 1..=schedule.steps {
        accepted += usize::from(chain.propose(rng).1);
        let state = chain.state();
        has_moved = has_moved || state.position != start;
        if done.is_multiple_of(schedule.keep_every) {
            states.extend(&state.position);
        }
        if done.is_multiple_of(trace_every) {
            energies.push(-state.log_density);
        }
        monitor.advance(1)?;
    }
    let step = chain.state().step;
    if !has_moved {
        let steps = schedule.steps;
        return Err(Error::Unreliable(format!("the chain never moved in {steps} steps of size {step:.2e}")));
    }
    let acceptance_rate = accepted as f64 / schedule.steps as f64;
    Ok(Run { states: Points::new(start.len(), states)?, acceptance_rate, step, energies })
}

/// Stochastic approximation on the log step, frozen at its average over the second half.
///
/// The gain falls only when the error changes sign (Kesten's rule), so a start that is far off is left quickly.
fn tune(chain: &mut dyn Transition, schedule: &Schedule, rng: &mut Stream, monitor: &dyn Monitor) -> Result<(), Error> {
    let mut log_step = libm::log(chain.state().step);
    let mut turns = 0.0;
    let mut last_error = 0.0;
    let mut total = 0.0;
    for done in 0..schedule.tune {
        let error = chain.propose(rng).0 - schedule.acceptance;
        turns += f64::from(error * last_error < 0.0);
        last_error = error;
        log_step = (log_step + 2.0 * error / libm::pow(1.0 + turns, 0.6)).clamp(-600.0, 600.0);
        total += if done >= schedule.tune / 2 { log_step } else { 0.0 };
        chain.set_step(libm::exp(log_step));
        monitor.advance(1)?;
    }
    if schedule.tune > 0 {
        chain.set_step(libm::exp(total / schedule.tune.div_ceil(2) as f64));
    }
    Ok(())
}

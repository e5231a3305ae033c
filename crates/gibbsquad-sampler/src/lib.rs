//! Samplers for a target density, and the Gibbs samplers that turn a sample into quadrature nodes.
//!
//! | For | Use |
//! |---|---|
//! | one Markov chain | [`Metropolis`] or [`Mala`], driven by [`run`] |
//! | an accurate weighted sample of any density | [`Background::build`] |
//! | nodes anywhere in the support | [`FreeProblem`], or [`GibbsMeasure`] with [`Mala`] |
//! | nodes that are some of the draws | [`SubsetProblem`] |
//!
//! ```
//! use gibbsquad_model::targets::Gaussian;
//! use gibbsquad_sampler::{Drift, Mala, Schedule, Silent, run, stream};
//!
//! let target = Gaussian::standard(2);
//! let mut mala = Mala::new(&target, vec![1.0, -1.0], 0.1, Drift::Plain)?;
//! let schedule = Schedule { tune: 500, acceptance: 0.57, steps: 20_000, keep_every: 1 };
//! let chain = run(&mut mala, &schedule, &mut stream(1, 0), &Silent)?;
//! assert!((chain.states.average(|x| x[0] * x[0]) - 1.0).abs() < 0.1);
//! # Ok::<(), gibbsquad_sampler::SamplerError>(())
//! ```

mod background;
mod chain;
mod free;
mod gibbs;
mod lbfgs;
mod monitor;
mod random;
mod subset;
mod transitions;

pub use background::{Background, BackgroundKind, BackgroundReport, BackgroundSettings, Mode, Whitened};
pub use chain::{Run, Schedule, State, Transition, run};
pub use free::{FreeProblem, FreeReport, FreeSettings};
pub use gibbs::GibbsMeasure;
pub use lbfgs::maximise;
pub use monitor::{Monitor, Silent};
pub use random::{Stream, fill_normal, fork, resample, stream};
pub use subset::{HeatBath, SubsetProblem};
pub use transitions::{Drift, Mala, Metropolis};

/// Why a sampler gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum SamplerError {
    /// The settings or the inputs make no sense.
    #[error("{0}")]
    Settings(String),
    /// The run ended in something that cannot be trusted.
    #[error("{0}")]
    Unreliable(String),
    /// The [`Monitor`] asked to stop.
    #[error("stopped")]
    Cancelled,
}

impl From<gibbsquad_kernel::KernelError> for SamplerError {
    fn from(error: gibbsquad_kernel::KernelError) -> Self {
        Self::Settings(error.to_string())
    }
}

impl From<gibbsquad_model::ModelError> for SamplerError {
    fn from(error: gibbsquad_model::ModelError) -> Self {
        Self::Settings(error.to_string())
    }
}

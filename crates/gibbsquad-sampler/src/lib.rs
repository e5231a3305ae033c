//! Samplers for a target density, and the Gibbs samplers that turn a sample into quadrature nodes.
//!
//! | For | Use |
//! |---|---|
//! | one Markov chain | [`Metropolis`] or [`Mala`], driven by [`run`] |
//! | an accurate weighted sample of any density | [`Background::build`] |
//! | nodes anywhere in the support | the [`Selector`] [`FreeNodes`], or [`GibbsMeasure`] with [`Mala`] |
//! | nodes that are some of the draws | the selector [`Subset`] |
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
mod cited;
mod free;
mod gibbs;
mod order;
mod random;
mod selector;
mod subset;
mod transitions;
mod tuning;

pub use background::{Background, BackgroundKind, BackgroundReport, BackgroundSettings, Mode, Whitened};
pub use chain::{Run, Schedule, State, Transition, run};
pub use cited::{LeverageSampling, SteinNodes, VolumeSampling};
pub use free::{FreeNodes, FreeSettings};
pub use gibbs::{GibbsMeasure, maximise};
pub use gibbsquad_core::{Error as SamplerError, Monitor, Silent};
pub use order::spread_order;
pub use random::{Stream, fill_normal, fork, resample, stream};
pub use selector::{FreeReport, Pick, Request, Selection, Selector};
pub use subset::{HeatBath, Subset};
pub use transitions::{Drift, Mala, Metropolis};
pub use tuning::{FreeTuning, SubsetTuning};

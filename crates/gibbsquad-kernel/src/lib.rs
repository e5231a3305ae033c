//! Spaces, kernels, potentials and the energy of a node set, with the SIMD pair loops under them.
//!
//! The [`Energy`] is low where nodes repel each other through a [`Kernel`] and sit where the [`Potential`] of a
//! distribution draws them. Up to a constant it is half the squared worst-case integration error, the [`mmd`].
//!
//! ```
//! use gibbsquad_kernel::{Energy, GaussianPotential, Points, mmd};
//!
//! // The standard normal in one dimension, under a Gaussian kernel.
//! let normal = GaussianPotential::new(1.0)?;
//! let kernel = normal.kernel();
//! let energy = Energy::new(&kernel, &normal);
//!
//! let mut nodes = vec![-0.1, 0.0, 0.2];
//! let before = mmd(&kernel, &Points::new(1, nodes.clone())?, &normal);
//! let mut gradient = [0.0; 3];
//! for _ in 0..200 {
//!     energy.value_and_gradient(1, &nodes, &mut gradient);
//!     nodes.iter_mut().zip(gradient).for_each(|(node, slope)| *node -= slope);
//! }
//! assert!(mmd(&kernel, &Points::new(1, nodes)?, &normal) < before / 3.0);
//! # Ok::<(), gibbsquad_kernel::KernelError>(())
//! ```
//!
//! The double-precision pair loops use exactly rounded operations in a fixed order, so every CPU and thread count gives
//! the same bits.
//! Set `GIBBSQUAD_SIMD` to `avx2` or `baseline` to cap the instruction set.

mod balance;
mod draw_kernel;
mod draw_space;
mod embedding;
mod energy;
mod kernel;
mod pool;
mod potential;
mod radial;
mod simd;
mod stein;
mod totals;
mod tuning;
mod weights;
mod whitening;

pub use balance::{Balance, MomentBalance};
pub use draw_kernel::DrawKernel;
pub use draw_space::{DrawSpace, Placed};
pub use embedding::{Embedding, Space};
pub use energy::{Energy, mmd};
pub use gibbsquad_core::{Error as KernelError, Points, WeightedPoints, linalg};
pub use kernel::{Field, Kernel, Pairs};
pub use pool::{Pool, Row};
pub use potential::{BackgroundPotential, BallPotential, GaussianPotential, Potential};
pub use radial::{RadialKernel, Smoothness};
pub use stein::SteinKernel;
pub use totals::TotalsBalance;
pub use tuning::SpaceTuning;
pub use weights::{gram, optimal_weights};
pub use whitening::Whitening;

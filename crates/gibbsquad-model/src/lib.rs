//! Target densities: the [`LogDensity`] trait, a classifier's posterior, and [`targets`] with known answers.
//!
//! ```
//! use gibbsquad_model::{Likelihood, LogDensity, Logistic, Posterior, TruncatedGaussian};
//!
//! // One feature, and an intercept that the model adds.
//! let likelihood = Logistic::new(&[-1.0, 0.5, 2.0], &[false, true, true])?;
//! let posterior = Posterior { likelihood, prior: TruncatedGaussian::new(1.0, 5.0)? };
//!
//! let mut gradient = [0.0; 2];
//! let log_density = posterior.log_density_and_gradient(&[0.0, 0.0], &mut gradient);
//! assert!((log_density - 3.0 * 0.5_f64.ln()).abs() < 1e-12);
//! assert_eq!(gradient, [1.75, 0.5]);
//! assert_eq!(posterior.likelihood.classes(), 2);
//! # Ok::<(), gibbsquad_model::ModelError>(())
//! ```

mod density;
mod design;
mod logistic;
mod posterior;
mod softmax;
mod support;
pub mod targets;

pub use density::{FnDensity, LogDensity};
pub use gibbsquad_core::Error as ModelError;
pub use logistic::{Logistic, sigmoid, sigmoids};
pub use posterior::{Likelihood, Posterior, TruncatedGaussian};
pub use softmax::{Coding, Softmax, softmax, softmax_by_class};
pub use support::{Support, Unconstrained};
